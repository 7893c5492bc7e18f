// The hints, from the least to the most telling. None is in the page until it is asked for.

import { code, element, paragraph } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const PLACES = { line: "changes line", before: "adds code before line", after: "adds code after line" };

/**
 * @param {string} name
 * @param {() => Child[]} content
 */
function hint(name, content) {
  const button = element("button", { type: "button", className: "button plain" });
  const body = element("div");
  const show = (/** @type {boolean} */ isShown) => {
    const verb = isShown ? "Hide" : "Show";
    Object.assign(button, { textContent: verb, ariaLabel: `${verb} ${name.toLowerCase()}`, ariaExpanded: String(isShown) });
    body.replaceChildren(isShown ? element("div", {}, ...content()) : "");
  };
  button.onclick = () => show(button.ariaExpanded !== "true");
  show(false);
  return element("li", {}, element("h3", {}, name, button), body);
}

/** @param {string | undefined} text */
const prose = (text) => text && element("p", { dir: "auto" }, text);

/** @param {import("./case.js").Case} bug */
export function hints({ prose: texts, marked, stages }) {
  const found = [];
  if (texts.root_cause) found.push(hint("The root cause", () => [prose(texts.root_cause)]));
  if (marked) {
    const subject = marked.by === "fixed" ? "The repair" : "The unsuccessful fix";
    const line = (/** @type {import("./case.js").MarkedLine} */ { number, change, text }) => [
      paragraph(`${subject} ${PLACES[change]} ${number} of the failing code:`),
      element("pre", {}, code(text.trim())),
    ];
    // A line that is rewritten says more than a place where others are inserted, such as an import.
    const rewritten = marked.lines.filter(({ change }) => change === "line");
    found.push(hint("The marked line", () => (rewritten.length ? rewritten : marked.lines).flatMap(line)));
  }
  for (const { name, diff, solve, source } of stages.slice(1)) {
    const [title, text] = name === "fixed" ? ["The repair", texts.repair] : ["The unsuccessful fix", texts.failed_approach];
    found.push(hint(title, () => [prose(text), diff ? document.importNode(diff, true) : element("pre", {}, code(solve ?? source))]));
  }
  return found;
}
