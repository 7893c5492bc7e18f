// Builds elements. Text always goes in as text.

/** @typedef {Node | string | false | null | undefined} Child one that is false or absent is left out */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/** @param {Child[]} children */
export const paragraph = (...children) => element("p", {}, ...children);

/** @param {string} text */
export const code = (text) => element("code", {}, text);

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/**
 * @param {"good" | "bad" | "unsure"} tone
 * @param {string} heading
 * @param {Child[]} children
 */
export function panel(tone, heading, ...children) {
  return element("div", { className: `outcome ${tone}` }, paragraph(element("strong", {}, heading)), ...children);
}

/** An error whose message is written for the reader. */
export class ReaderError extends Error {}
