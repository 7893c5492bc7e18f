// "Run it here" on a case's page: says whether each stage's table comes out as it is printed.

import { caseIn } from "./case.js";
import { element, panel, paragraph } from "./dom.js";
import { startJob } from "./jobs.js";
import { Python } from "./python.js";
import { differenceList, rerun } from "./rerun.js";

/** @type {Python | undefined} */
let python;

/**
 * @param {URL} root
 * @param {HTMLElement} place
 */
export function runHere(root, place) {
  startJob(place, async (job) => {
    const bug = caseIn(document);
    python ??= new Python(root, bug.manifest);
    const items = [];
    let isAlike = true;
    for (const stage of bug.stages) {
      const differences = await rerun(python, job, bug, stage);
      const passes = stage.passed.filter(Boolean).length;
      const same = stage.passed.length ? `as printed, with ${passes} of ${stage.passed.length} passed` : "no table, as printed";
      const name = element("a", { href: `#${stage.name}` }, stage.heading);
      items.push(element("li", {}, name, `: ${differences.length ? "another table" : same}`, differences.length > 0 && differenceList(differences)));
      isAlike &&= !differences.length;
    }
    if (isAlike) return panel("good", "Every table came out as printed.", element("ul", {}, ...items));
    const why = "A browser's Python differs from the usual one: it has 32-bit sizes and hashes, no time zone data and no threads. The source bundle runs on your own.";
    return panel("unsure", "Not every table came out as printed.", element("ul", {}, ...items), paragraph(why));
  });
}
