// Loads Pagefind and its index. Left to itself, Pagefind waits for ever on a download, and takes a
// part of the index that did not load for an empty one.

import { download, inTime, isPage } from "../download.js";

/**
 * A section is its field, its number of words, its label, and the ID of the variant that has it.
 * @typedef {"prose" | "exceptions" | "code"} Field
 * @typedef {{
 *   raw_url: string, content: string, sections: [Field, number, string, string | null][],
 *   meta: { title: string, exceptions: string, code: string }, filters: Record<string, string[]>,
 * }} Entry
 * @typedef {{ id: string, score: number, words: number[], matchedMetaFields?: string[], data: () => Promise<Entry> }} Result
 * @typedef {{ results: Result[], unfilteredResultCount: number }} Results
 * @typedef {{ search: (term: string | null, options?: object) => Promise<Results> }} Pagefind
 */

const folder = new URL("pagefind/", location.href);
const ENTRY = "pagefind-entry.json";

/** @type {Promise<Pagefind> | undefined} */
let engine;
let restarts = 0;
let failedLoads = 0;
/** The text of the file that names the index's parts, as the engine got it. */
let loadedEntry = "";

// Pagefind has no other way of limiting a load, or of telling that one failed.
const plainFetch = fetch;
globalThis.fetch = async (/** @type {RequestInfo | URL} */ address, /** @type {RequestInit=} */ options) => {
  if (!`${address}`.startsWith(folder.pathname)) return plainFetch(address, options);
  try {
    const { response, content } = await download(address, { cache: restarts ? "no-cache" : "default" });
    if (!response.ok || isPage(response)) throw new Error(`No ${address}`);
    if (`${address}`.includes(ENTRY)) loadedEntry = await content.text();
    return new Response(content);
  } catch (error) {
    failedLoads++;
    throw error;
  }
};

/** @returns {Promise<Pagefind>} */
async function loadEngine() {
  // A browser remembers a failed import by its address.
  const { createInstance } = await inTime(import(new URL(`pagefind.js${restarts ? `?${restarts}` : ""}`, folder).href));
  const pagefind = createInstance({ basePath: folder.pathname, noWorker: true });
  await pagefind.init();
  return pagefind;
}

/**
 * Runs `work` with the engine, and throws if any part of the index failed to load meanwhile.
 * @template T
 * @param {(pagefind: Pagefind) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withEngine(work) {
  const failedBefore = failedLoads;
  const outcome = await work(await (engine ??= loadEngine()));
  if (failedLoads !== failedBefore) throw new Error("A part of the search index did not load");
  return outcome;
}

/** Makes the next search read the index afresh: a new publish may have replaced it. */
export function restart() {
  engine = undefined;
  restarts++;
}

/** @returns {number} how many entries the loaded index has */
export function entryCount() {
  return JSON.parse(loadedEntry).languages.en.page_count;
}

/** @returns {Promise<boolean>} whether the site has another index by now; false if there is no telling */
export async function isOutdated() {
  const latest = await download(new URL(ENTRY, folder), { cache: "no-cache" }).catch(() => null);
  return latest?.response.ok === true && (await latest.content.text()) !== loadedEntry;
}
