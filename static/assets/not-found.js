// The 404 page offers the case whose ID is in the address.

import { findIds, goTo, pathOf } from "./search/ids.js";

const offers = /** @type {HTMLElement} */ (document.getElementById("go-to"));
const root = new URL(offers.dataset.root ?? "/", location.href);
const tables = Number(offers.dataset.idTables);

/**
 * A site without search has no table of IDs, and there only a whole ID is found.
 * @param {string} typed
 * @returns {Promise<string[]>}
 */
async function idsFor(typed) {
  if (tables) return findIds(typed, root, tables);
  const page = await fetch(new URL(pathOf(typed), root), { method: "HEAD" });
  return page.ok ? [typed] : [];
}

/**
 * From the end backwards: folders are named after the start of an ID.
 * @returns {string[]}
 */
function candidates() {
  const address = `${location.pathname.slice(root.pathname.length)}/${location.search}`.toLowerCase();
  const words = address.replaceAll("%20", "-").replace(/%\w\w/g, " ").match(/[\w-]*\d[\w-]*/g) ?? [];
  const withInnerId = words.reverse().flatMap((word) => [word, ...(word.match(/[a-z]+[-_]?\d+/g) ?? [])]);
  const isFolder = (/** @type {string} */ word) => words.some((other) => other !== word && other.startsWith(word) && /\d/.test(other[word.length]));
  return [...new Set(withInnerId)].filter((word) => !isFolder(word) && word !== "404").slice(0, 4);
}

for (const typed of candidates()) {
  const ids = await idsFor(typed).catch(() => []);
  offers.replaceChildren(...ids.map((id) => goTo(id, root)));
  if (ids.length) break;
}
