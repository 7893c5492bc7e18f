// Pagefind, kept from guessing. Left to itself it answers an absent word with the longest start of
// it that it knows, and takes a part of the index that did not load for an empty one.

/**
 * @typedef {{
 *   raw_url: string, content: string, excerpt: string, locations: number[],
 *   meta: { title: string }, filters: Record<string, string[]>,
 * }} Entry
 * @typedef {{ data: () => Promise<Entry> }} Hit
 * @typedef {{ search: (term: string | null, options?: object) => Promise<{ results: Hit[] }> }} Pagefind
 * @typedef {{ hits: Hit[], absent: string[] }} Answer
 */

const folder = new URL("pagefind/", location.href);
const ENTRY = "pagefind-entry.json";
/** The index leaves these out of a word. `render/search/part.rs` names the symbols that it keeps. */
const UNINDEXED = /[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}_+#]+/gu;

/** @type {Promise<Pagefind> | undefined} */
let engine;
let restarts = 0;
let failedLoads = 0;
/** The text of the file that names the index's parts, as the engine got it. */
let loadedEntry = "";

// Pagefind has no other way of telling that a load failed.
const plainFetch = fetch;
globalThis.fetch = async (/** @type {RequestInfo | URL} */ address, /** @type {RequestInit=} */ options) => {
  if (!`${address}`.startsWith(folder.pathname)) return plainFetch(address, options);
  try {
    const response = await plainFetch(address, restarts ? { cache: "no-cache" } : options);
    // Some hosts answer any missing file with a page.
    if (!response.ok || response.headers.get("Content-Type")?.includes("html")) throw new Error(`No ${address}`);
    const content = await response.blob();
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
  const { createInstance } = await import(new URL(`pagefind.js${restarts ? `?${restarts}` : ""}`, folder).href);
  return createInstance({ basePath: folder.pathname, noWorker: true, excerptLength: 28 });
}

/** The next search reads the index afresh: a new publish may have replaced it. */
export function restart() {
  engine = undefined;
  restarts++;
}

/** @returns {Promise<boolean>} false if there is no telling */
async function isOutdated() {
  const response = await plainFetch(new URL(ENTRY, folder), { cache: "no-cache" }).catch(() => null);
  return response?.ok === true && (await response.text()) !== loadedEntry;
}

/**
 * @param {string} word
 * @returns {string}
 */
function asIndexed(word) {
  return word.normalize("NFD").replace(/\p{M}/gu, "").replace(UNINDEXED, "").toLowerCase();
}

/**
 * Whether some case has the word, another form of it, or a word that starts so.
 * @param {Pagefind} pagefind
 * @param {string} word
 * @returns {Promise<boolean>}
 */
async function isKnown(pagefind, word) {
  if ((await pagefind.search(`"${word}"`)).results.length) return true;
  // If the word is absent, all of the hits are guesses.
  const entry = await (await pagefind.search(word)).results[0]?.data();
  if (!entry) return false;
  const words = entry.content.split(/\s+/);
  const matched = [...entry.locations.map((at) => words[at] ?? ""), ...entry.meta.title.split(/\s+/)];
  return matched.some((found) => asIndexed(found).includes(asIndexed(word)));
}

/**
 * What to look for in place of a typed word: `half-cent` also finds "half a cent".
 * @param {Pagefind} pagefind
 * @param {string} typed
 * @returns {Promise<string[] | null>} null if no case has it
 */
async function termsFor(pagefind, typed) {
  const parts = typed.split(UNINDEXED).filter(Boolean);
  if (parts.length && (await isKnown(pagefind, parts.join("")))) return [parts.join("")];
  const known = await Promise.all(parts.map((part) => isKnown(pagefind, part)));
  return known.every(Boolean) ? parts : null;
}

/**
 * Throws if any of the index that it needs cannot be loaded, or has been replaced.
 * @param {string} query
 * @param {Record<string, string>} filters
 * @returns {Promise<Answer>}
 */
export async function findWords(query, filters) {
  const failedBefore = failedLoads;
  const pagefind = await (engine ??= loadEngine());
  const typed = query.split(/\s+/).filter(Boolean);
  const terms = await Promise.all(typed.map((word) => termsFor(pagefind, word)));
  const absent = typed.filter((_, at) => !terms[at]);
  const words = terms.flat().join(" ");
  const asked = /^["“].+["”]$/.test(query) ? `"${words}"` : words;
  const found = absent.length ? undefined : await pagefind.search(query ? asked : null, { filters });
  if (failedLoads !== failedBefore) throw new Error("A part of the search index did not load");
  const hits = found?.results ?? [];
  if (!hits.length && (await isOutdated())) throw new Error("The site has been published again");
  return { hits, absent };
}
