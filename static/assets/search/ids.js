// From an ID or a number, however it is typed, to the cases that it may mean.

import { download } from "../download.js";

const MOST_OFFERED = 12;

/**
 * Without the punctuation that a sentence leaves around it, or the rest of its address.
 * @param {string} typed
 * @returns {string}
 */
function trimmed(typed) {
  const plain = typed.normalize("NFKC").toLowerCase().replace(/\p{Pd}/gu, "-");
  const withoutAddress = plain.replace(/^\S*\/([\w-]+\d)\b\S*$|^([\w-]+)\.(?:html|json|zip)$/, "$1$2");
  return withoutAddress.replace(/^[\s\p{P}`<]+|[\s\p{P}`>]+$/gu, "");
}

/**
 * @param {string} id
 * @returns {string}
 */
function withoutPadding(id) {
  return id.replace(/0*(\d+)$/, "$1").replace(/[-_ #]/g, "");
}

/**
 * @param {string} typed
 * @returns {boolean}
 */
export function isNumber(typed) {
  return /^\d+$/.test(trimmed(typed));
}

/**
 * @param {string} id in lower case
 * @returns {string} from the site's root
 */
export function pathOf(id) {
  return `cases/${id.slice(0, -3) || "_"}/${id}.html`;
}

/**
 * In lower case, withdrawn ones included. Throws if the table of IDs cannot be loaded.
 * @param {string} typed
 * @param {URL} root
 * @param {number} tables how many the site has
 * @returns {Promise<string[]>}
 */
export async function findIds(typed, root, tables) {
  const wanted = trimmed(typed);
  if (!/^[\w-]+( #?\d+)?$/.test(wanted)) return [];
  const digits = /\d{1,6}$/.exec(wanted)?.[0] ?? "0";
  const { content } = await download(new URL(`pagefind/ids/${Number(digits) % tables}.json`, root));
  /** @type {string[]} */
  const ids = JSON.parse(await content.text());
  if (ids.includes(wanted) && !isNumber(wanted)) return [wanted];
  const plain = withoutPadding(wanted);
  return ids.filter((id) => withoutPadding(id) === plain || /0*(\d+)$/.exec(id)?.[1] === plain).slice(0, MOST_OFFERED);
}

/**
 * @param {string} id
 * @param {URL} root
 * @returns {HTMLAnchorElement}
 */
export function goTo(id, root) {
  const link = { className: "button", href: new URL(pathOf(id), root).href, textContent: `Go to ${id.toUpperCase()}` };
  return Object.assign(document.createElement("a"), link);
}
