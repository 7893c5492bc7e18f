// Runs a reader's own input on their code, and on the published stages.

import { asCode } from "./case.js";
import { code, element, panel, paragraph } from "./dom.js";
import { LIMITS } from "./python.js";
import { faultLine, printed } from "./report.js";

/** @typedef {{ name: string, source: string, goToLine: import("./report.js").GoToLine | null }} Subject */

/**
 * @param {import("./python.js").Python} python
 * @param {import("./python.js").Job} job
 * @param {import("./case.js").Case} bug
 * @param {Subject[]} subjects
 * @param {string} text
 */
export async function tryInput(python, job, bug, subjects, text) {
  const answers = element("dl", { className: "smallest answers" });
  for (const { name, source, goToLine } of subjects) {
    const request = { action: "try", code: asCode(bug, source), text, call: bug.judge?.call };
    const { reports, limit, loadingOutput } = await python.run(request, job, `Running ${name.toLowerCase()}…`);
    const [report = {}] = reports;
    if (report.bad_input) return panel("bad", "This input is no Python value.", paragraph(code(report.bad_input)));
    const fault = report.not_loaded ?? report.fault;
    const answer = element(
      "dd",
      {},
      code(limit ? LIMITS[limit] : (report.actual ?? "cannot be run")),
      fault && paragraph(faultLine(fault, goToLine)),
      report.note && paragraph(report.note),
      loadingOutput && printed(loadingOutput, !fault),
    );
    answers.append(element("dt", {}, name), answer);
  }
  return answers;
}
