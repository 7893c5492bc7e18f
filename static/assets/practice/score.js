// Scores a reader's code on a mechanism, as `casebook score` does.

import { asCode, caseIn, fetchPage } from "./case.js";
import { LIMITS } from "./python.js";
import { rerun } from "./rerun.js";

/**
 * @typedef {import("./case.js").Case} Case
 * @typedef {import("./case.js").Check} Check
 * @typedef {import("./python.js").Job} Job
 * @typedef {{ text: string, line: number | null }} Fault
 *
 * @typedef {object} Table one list of checks, as `practice.py` takes it
 * @property {number} number the variant's
 * @property {number | null} n the value for the program's `N`
 * @property {Check[]} checks
 * @property {import("./case.js").Judge | null} judge absent if the code has to run inside the program
 * @property {string} program
 *
 * @typedef {Table & { failure: string, passedBefore: boolean[] }} Variant
 *
 * @typedef {object} Result
 * @property {string} label
 * @property {string} [input]
 * @property {string} expected
 * @property {string} [actual] absent if the check was not run
 * @property {boolean} passed
 * @property {string | null} [note]
 * @property {Fault | null} [fault]
 * @property {string} [output]
 * @property {"mended" | "broke" | "still failing" | "still passing"} [change]
 *
 * @typedef {object} Results
 * @property {Result[][]} tables
 * @property {string} loadingOutput
 * @property {import("./python.js").Limit | null} limit the one that ended the run early
 * @property {{ not_loaded: Fault, is_invalid: boolean } | null} refusal
 *
 * @typedef {object} Score
 * @property {"repaired" | "overfit" | "failed" | "invalid" | null} verdict none if this Python differs
 * @property {Results} visible
 * @property {number[]} numbers the variant of each table
 * @property {Result[]} hidden
 * @property {Result | null} smallest
 * @property {import("./rerun.js").Difference[]} differences in the failure's tables
 */

export class Scorer {
  /** @type {{ variants: Variant[], differences: import("./rerun.js").Difference[] } | null} */
  #baseline = null;

  /**
   * @param {import("./python.js").Python} python
   * @param {Case} bug
   */
  constructor(python, bug) {
    this.python = python;
    this.bug = bug;
  }

  /**
   * @param {string} source
   * @param {Job} job
   * @returns {Promise<Score>}
   */
  async score(source, job) {
    const { variants, differences } = (this.#baseline ??= await this.#runFailure(job));
    const visible = await this.#run(source, variants, job, "stop");
    variants.forEach((variant, at) => noteChanges(visible.tables[at], variant.passedBefore));
    const passesAll = (/** @type {Result[]} */ results) => results.every((result) => result.passed);
    const passesVisible = !visible.refusal && visible.tables.every(passesAll);

    const { hidden_checks: hiddenChecks, smallest_failing: smallestFailing } = this.bug;
    const judged = variants.find((variant) => variant.judge);
    const checks = hiddenChecks.concat(smallestFailing ?? []);
    const isTried = judged && checks.length && !visible.refusal && !visible.limit;
    const further = isTried ? (await this.#run(source, [{ ...judged, checks }], job, "stop")).tables[0] : [];

    /** @type {Score["verdict"]} */
    let verdict = "failed";
    if (visible.refusal?.is_invalid) verdict = "invalid";
    else if (differences.length) verdict = null;
    else if (passesVisible) verdict = passesAll(further) ? "repaired" : "overfit";
    const [hidden, smallest] = [further.slice(0, hiddenChecks.length), further[hiddenChecks.length] ?? null];
    return { verdict, visible, numbers: variants.map((variant) => variant.number), hidden, smallest, differences };
  }

  /**
   * Collects the variants, finds which checks the failure passes, and whether it runs here as on its pages.
   * @param {Job} job
   */
  async #runFailure(job) {
    const { bug, python } = this;
    job.say("Loading the variants…");
    const load = async (/** @type {import("./case.js").Link} */ { id, path }) =>
      id === bug.id ? bug : caseIn(await fetchPage(new URL(path, python.root), job.signal));
    const cases = await Promise.all(bug.siblings.map(load));
    const differences = [];
    for (const sibling of cases.filter((own) => own.language === "python")) {
      const [failure] = sibling.stages;
      differences.push(...(await rerun(python, job, sibling, failure, failure.lost)));
    }
    const variants = variantsOf(bug, cases);
    for (const variant of variants.filter((own) => !own.passedBefore.length)) {
      const { tables } = await this.#run(variant.failure, [variant], job, "continue");
      variant.passedBefore = tables[0].map((result) => result.passed);
    }
    return { variants, differences };
  }

  /**
   * @param {string} source
   * @param {Table[]} tables
   * @param {Job} job
   * @param {"stop" | "continue"} onLimit
   * @returns {Promise<Results>}
   */
  async #run(source, tables, job, onLimit) {
    /** @type {Results} */
    const results = { tables: tables.map(notRun), loadingOutput: "", limit: null, refusal: null };
    const steps = tables.flatMap(({ judge, checks }, table) => (judge ? checks.map((_, at) => ({ table, at })) : [{ table, at: 0 }]));
    /**
     * @param {number} step
     * @param {Partial<Result>[]} found
     * @param {string | undefined} output
     */
    const record = (step, found, output) => {
      const { table, at } = steps[step];
      const rows = results.tables[table];
      if (found.length && !tables[table].judge) rows.length = found.length;
      found.forEach((row, more) => (rows[at + more] = { ...rows[at + more], ...row, output: more ? undefined : output }));
    };

    for (let first = 0; first < steps.length && !results.limit; ) {
      const request = { action: "score", code: asCode(this.bug, source), tables, first };
      const { reports, loadingOutput, outputs, step, limit } = await this.python.run(request, job, "Running…");
      results.loadingOutput = loadingOutput;
      results.refusal = reports.find((report) => report.not_loaded) ?? null;
      reports.filter(Array.isArray).forEach((found, at) => {
        record(first + at, found.length ? found : [{ actual: "no result", note: "The case's program printed no table." }], outputs.get(first + at));
      });
      if (!limit) break;
      if (step !== null && step < steps.length) record(step, [{ actual: LIMITS[limit] }], outputs.get(step));
      if (step === null || onLimit === "stop") results.limit = limit;
      first = (step ?? 0) + 1;
    }
    return results;
  }
}

/**
 * @param {Table} table
 * @returns {Result[]}
 */
function notRun({ checks }) {
  const known = checks.length ? checks : [{ label: "every check", input: undefined, expected: "a table" }];
  return known.map(({ label, input, expected }) => ({ label, input, expected, passed: false }));
}

/**
 * @param {Result[]} results
 * @param {boolean[]} passedBefore
 */
function noteChanges(results, passedBefore) {
  results.forEach((result, at) => {
    if (result.actual === undefined) return;
    if (passedBefore[at]) result.change = result.passed ? "still passing" : "broke";
    else result.change = result.passed ? "mended" : "still failing";
  });
}

/**
 * Returns the variants by number: those in the case's program, overridden by each page.
 * @param {Case} bug
 * @param {Case[]} cases
 */
function variantsOf(bug, cases) {
  /** @type {Map<number, Variant>} */
  const variants = new Map();
  /**
   * @param {number} number
   * @param {Case} own
   * @param {Check[]} checks
   * @param {boolean[]} passedBefore
   */
  const add = (number, { stages: [failure], judge, has_n: hasN, runner }, checks, passedBefore) => {
    const program = runner ? "" : failure.source;
    variants.set(number, { number, n: hasN ? number : null, checks, judge, program, failure: failure.solve ?? "", passedBefore });
  };
  Object.entries(bug.other_tables).forEach(([number, checks]) => add(Number(number), bug, checks, []));
  cases.forEach((own, at) => add(own.variant ?? at + 1, own, own.checks, own.stages[0].passed));
  return [...variants.values()].sort((a, b) => a.number - b.number);
}
