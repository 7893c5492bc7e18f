// Reads a case from its page. `render/case/practice.rs` writes the data, and describes its fields.

import { ReaderError } from "./dom.js";

/**
 * @typedef {{ label: string, input: string, expected: string, literal: string, is_judged_by_program: boolean }} Check
 * @typedef {{ call: string, keeps_input: boolean, literal_name: string | null }} Judge
 * @typedef {{ id: string, path: string, title: string | null }} Link
 * @typedef {{ number: number, change: "line" | "before" | "after", text: string }} MarkedLine
 *
 * @typedef {object} Stage
 * @property {"broken" | "attempt" | "fixed"} name
 * @property {string} heading
 * @property {string | null} solve
 * @property {string} table
 * @property {boolean[]} passed
 * @property {Record<string, string>} lost
 * @property {string} source as the page shows it
 * @property {Element | null} diff as the page shows it
 *
 * @typedef {object} Case
 * @property {number} format
 * @property {string} manifest
 * @property {string} id
 * @property {string} family
 * @property {string} title
 * @property {Record<string, string | undefined>} prose
 * @property {"python" | "rust"} language
 * @property {string | null} call
 * @property {{ entry: string | null, modules: Record<string, string> } | null} runner
 * @property {string[]} shown_modules
 * @property {Judge | null} judge
 * @property {Stage[]} stages
 * @property {{ by: string, lines: MarkedLine[] } | null} marked
 * @property {number | null} variant
 * @property {boolean} has_n
 * @property {Check[]} checks
 * @property {Record<string, Check[]>} other_tables
 * @property {number} hidden_count
 * @property {Check[]} hidden_checks
 * @property {Check | null} smallest_failing
 * @property {Link[]} siblings
 * @property {boolean} has_more_siblings
 * @property {Link | null} next
 */

const FORMAT = 1;

/**
 * @param {Document} page
 * @returns {Case}
 */
export function caseIn(page) {
  const data = page.querySelector("script[data-practice]")?.textContent;
  if (!data) throw new ReaderError("This site has no such case to practise on. It may have been withdrawn.");
  /** @type {Case} */
  const found = JSON.parse(data);
  if (found.format !== FORMAT) throw new ReaderError("The site has changed. Reload this page.");
  for (const stage of found.stages) {
    const section = page.querySelector(`[data-stage="${stage.name}"]`);
    const source = section?.querySelector(".source pre code");
    if (!source) throw new ReaderError("This site's theme does not show the source where it is looked for.");
    stage.source = source.textContent ?? "";
    stage.diff = section?.querySelector(".diff") ?? null;
  }
  return found;
}

/** @param {string} html */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/**
 * @param {URL} address
 * @param {AbortSignal} [signal]
 */
export async function fetchPage(address, signal) {
  try {
    const response = await fetch(address, { signal });
    // A page that says "not found" has no case in it, which `caseIn` reports.
    if (response.status < 500) return parse(await response.text());
  } catch {
    // Whatever went wrong on the way, it is the same to a reader.
  }
  throw new ReaderError("A download failed. Check your connection, and try again.");
}

/**
 * Returns the page as members get it, if it has a sealed part and this browser is signed in.
 * @param {Document} page
 */
export async function unsealed(page) {
  const { sealed, page: path } = /** @type {HTMLElement | null} */ (page.querySelector("script[data-sealed]"))?.dataset ?? {};
  /** @type {((sealed: string) => Promise<((path: string) => Blob | null) | null>) | undefined} */
  const unseal = Reflect.get(globalThis, "casebookUnseal");
  const file = sealed && path && unseal && (await unseal(sealed))?.(path);
  return file ? parse(await file.text()) : null;
}

/**
 * Returns the `code` argument of the Python scripts.
 * @param {Case} bug
 * @param {string} source
 */
export function asCode(bug, source) {
  return { source, ...bug.runner };
}
