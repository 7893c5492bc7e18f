// Runs a published stage again, and compares its table with the page's.

import { asCode } from "./case.js";
import { code, element } from "./dom.js";
import { LIMITS } from "./python.js";

/** @typedef {{ label: string, here: string, page: string }} Difference */

const MOST_LISTED = 5;

/**
 * @param {import("./python.js").Python} python
 * @param {import("./python.js").Job} job
 * @param {import("./case.js").Case} bug
 * @param {import("./case.js").Stage} stage
 * @param {Record<string, string>} skipped the limits of fixtures that are taken on trust, by position
 * @returns {Promise<Difference[]>}
 */
export async function rerun(python, job, bug, stage, skipped = {}) {
  const lost = { ...skipped };
  const request = { action: "rerun", code: asCode(bug, stage.source), table: bug, on_page: stage.table, lost };
  for (;;) {
    const { reports, limit, step } = await python.run(request, job, `Running ${stage.heading.toLowerCase()}…`);
    if (!limit) return reports.at(-1) ?? [];
    // As in a build, a fixture that hits a limit fails alone.
    if (step === null || step >= stage.passed.length || step in lost) {
      return stage.passed.length ? [{ label: "The program", here: LIMITS[limit], page: "a table" }] : [];
    }
    lost[step] = limit;
  }
}

/** @param {Difference[]} differences */
export function differenceList(differences) {
  const item = (/** @type {Difference} */ { label, here, page }) =>
    element("li", {}, element("bdi", {}, label), ": ", code(here), " here, and ", code(page), " on the page");
  const more = differences.length - MOST_LISTED;
  return element("ul", {}, ...differences.slice(0, MOST_LISTED).map(item), more > 0 && element("li", {}, `and ${more} more`));
}
