// A search result, as an element.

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
 * An excerpt is a record's text with marks in it, and only the marks may become elements.
 * @param {string} excerpt
 * @returns {(Node | string)[]}
 */
function marked(excerpt) {
  return excerpt.split(/<\/?mark>/).map((part, at) => {
    const text = part.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
    return at % 2 ? element("mark", "", text) : text;
  });
}

/**
 * @param {import("./words.js").Entry} entry
 * @returns {HTMLElement}
 */
export function result(entry) {
  const link = Object.assign(element("a", "", entry.meta.title), { href: entry.raw_url });
  const repair = entry.filters.repair[0];
  const id = entry.raw_url.replace(/^.*\/|\.html$/g, "").toUpperCase();
  const facts = [element("span", `tag ${repair}`, REPAIRS[repair]), element("span", "", entry.filters.category.join(", "))];
  const prose = [element("h2", "", link), element("p", "", ...marked(entry.excerpt))];
  prose.forEach((part) => (part.dir = "auto"));
  return element("li", "", ...prose, element("p", "facts", ...facts, element("span", "id", id)));
}
