// A search result, as an element.

import { passagesOf } from "./excerpts.js";
import { pathOf } from "./ids.js";

/** @type {Record<string, string>} */
const REPAIRS = { open: "Open repair", gated: "Gated repair", missing: "No repair yet" };

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * @param {string[]} words
 * @param {"and" | "or"} conjunction
 * @returns {string} such as: “a”, “b” and “c”
 */
export function quoted(words, conjunction) {
  const all = words.map((word) => `“${word}”`);
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} ${conjunction} ${all.at(-1)}` : all.join("");
}

/**
 * @param {import("./excerpts.js").Passage} passage
 * @returns {HTMLElement}
 */
function excerpt({ label, variant, field, words }) {
  const marked = words.flatMap(({ text, terms }) => [" ", terms.size ? element("mark", "", text) : text]);
  const text = Object.assign(element("p", field, ...marked.slice(1)), { dir: "auto" });
  const place = [label, variant?.toUpperCase()].filter(Boolean).join(", ");
  return element("div", "match", ...(place ? [element("span", "where", place)] : []), text);
}

/**
 * @param {import("./words.js").MatchedEntry} entry
 * @returns {HTMLElement}
 */
export function result(entry) {
  const passages = passagesOf(entry);
  const variant = passages[0]?.variant;
  const path = variant ? pathOf(variant) : entry.raw_url;
  const title = Object.assign(element("h2", "", Object.assign(element("a", "", entry.meta.title), { href: path })), { dir: "auto" });
  const [repair] = entry.filters.repair;
  const facts = repair
    ? [
        element("span", `tag ${repair}`, REPAIRS[repair]),
        element("span", "", entry.filters.category.join(", ")),
        element("span", "id", path.replace(/^.*\/|\.html$/g, "").toUpperCase()),
      ]
    : [element("span", "tag", "Page")];
  if (entry.leftOut.length) facts.push(element("span", "left-out", `Without ${quoted(entry.leftOut, "or")}`));
  return element("li", "", title, ...passages.map(excerpt), element("p", "facts", ...facts));
}
