// Runs what a button sets off, and meanwhile shows its progress and a Stop button.

import { ReaderError, element, panel } from "./dom.js";

/** @type {{ controller: AbortController, ended: Promise<void> } | null} */
let current = null;

/**
 * Stops the job before it, if that is still running, and shows this one's result in `place`.
 * @param {HTMLElement} place
 * @param {(job: import("./python.js").Job) => Promise<Node>} work
 */
export function startJob(place, work) {
  const [previous, controller] = [current, new AbortController()];
  previous?.controller.abort();
  current = { controller, ended: Promise.resolve(previous?.ended).then(() => runJob(place, work, controller)) };
}

/**
 * @param {HTMLElement} place
 * @param {(job: import("./python.js").Job) => Promise<Node>} work
 * @param {AbortController} controller
 */
async function runJob(place, work, controller) {
  const [text, bar] = [element("span"), element("progress", { ariaLabel: "Progress" })];
  const stop = element("button", { type: "button", className: "button plain", onclick: () => controller.abort() }, "Stop");
  /** @type {import("./python.js").Job["say"]} */
  const say = (words, fraction) => {
    text.textContent = words;
    if (fraction === undefined) bar.removeAttribute("value");
    else bar.value = fraction;
  };
  const starter = document.activeElement;
  // A screen reader announces the result, and not each step of a download.
  Object.assign(place, { role: "status", ariaLive: "polite" });
  place.replaceChildren(element("div", { className: "outcome running", ariaLive: "off" }, text, bar, stop));
  let shown;
  try {
    shown = await work({ signal: controller.signal, say });
  } catch (error) {
    const cause = error instanceof ReaderError ? error.message : `Something went wrong: ${error}`;
    shown = panel("unsure", controller.signal.aborted ? "Stopped." : cause);
  }
  if (document.activeElement === stop && starter instanceof HTMLElement) starter.focus();
  place.replaceChildren(shown);
}
