// Draws a score: its verdict, and a table for each variant.

import { code, count, element, panel, paragraph } from "./dom.js";
import { LIMITS } from "./python.js";
import { differenceList } from "./rerun.js";

/**
 * @typedef {import("./score.js").Result} Result
 * @typedef {import("./score.js").Score} Score
 * @typedef {(line: number) => void} GoToLine
 */

const LONG_VALUE = 240;
const OUTCOMES = { mended: "Mended", broke: "Broken", "still failing": "Still fails", "still passing": "Passed" };
const HEADINGS = {
  repaired: "Repaired.",
  overfit: "Not yet: it passes the fixtures, and fails beyond them.",
  failed: "Not repaired yet.",
  invalid: "Your code cannot be run.",
};

/**
 * @param {import("./score.js").Fault} fault
 * @param {GoToLine | null} goToLine absent if the fault is not in the reader's code
 */
export function faultLine({ text, line }, goToLine) {
  const link = line && goToLine && element("button", { type: "button", className: "line-link", onclick: () => goToLine(line) }, `Line ${line}`);
  return element("span", {}, link || null, link ? ": " : "", code(text));
}

/**
 * @param {string} output
 * @param {boolean} open
 */
export function printed(output, open) {
  return element("details", { className: "printed", open }, element("summary", {}, "Printed output"), element("pre", { tabIndex: 0 }, output));
}

/**
 * Returns a value's text. A long one scrolls, so the keyboard has to be able to reach it.
 * @param {string | undefined} text
 */
const value = (text = "") => (text.length > LONG_VALUE ? element("span", { className: "value", tabIndex: 0 }, text) : text);

/**
 * @param {string[]} columns
 * @param {HTMLElement[]} bodies
 */
function table(columns, bodies) {
  const head = element("thead", {}, element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name))));
  const made = element("table", { className: "checks" }, head);
  bodies.forEach((body) => made.append(body));
  return made;
}

/**
 * @param {Result[]} results
 * @param {GoToLine} goToLine
 */
export function resultsTable(results, goToLine) {
  const body = (/** @type {Result} */ { label, input, actual, expected, passed, change, note, fault, output }) => {
    const wide = (/** @type {string} */ className, /** @type {(Node | string)[]} */ ...children) =>
      element("tr", { className }, element("td", { colSpan: 4 }, ...children));
    const plainOutcome = passed ? "Passed" : "Failed";
    const outcome = actual === undefined ? "Not run" : change ? OUTCOMES[change] : plainOutcome;
    const cells = [value(actual), value(expected), outcome].map((content) => element("td", {}, content));
    const shownInput = element("code", {}, value(input));
    const row = element("tr", {}, element("td", { dir: "auto" }, label), ...cells);
    row.dataset.outcome = (actual === undefined ? outcome : plainOutcome).toLowerCase();
    return element(
      "tbody",
      {},
      row,
      fault && wide("note", faultLine(fault, goToLine)),
      note && wide("note", note),
      input && (input.startsWith(">>>") ? wide("input doctest", shownInput) : wide("input", "Input ", shownInput)),
      output && wide("note", printed(output, !fault)),
    );
  };
  return table(["Fixture", "Actual", "Expected", "Outcome"], results.map(body));
}

/**
 * Returns a folded table for each variant, and for the hidden checks. The first that fails is open.
 * @param {Score} score
 * @param {GoToLine} goToLine
 */
export function tables({ visible, numbers, hidden }, goToLine) {
  const name = (/** @type {number} */ at) => (numbers.length > 1 ? `Variant ${numbers[at]}` : "Fixtures");
  const named = visible.tables.map((results, at) => ({ name: name(at), results }));
  if (hidden.length) named.push({ name: "Hidden checks", results: hidden });
  const opened = named.find(({ results }) => results.some((result) => !result.passed)) ?? named[0];
  return named.map(({ name, results }) => {
    const passes = results.filter((result) => result.passed).length;
    const wasRun = results.some((result) => result.actual !== undefined);
    const tone = passes === results.length ? "open" : "failing";
    const tag = element("span", { className: `tag ${wasRun ? tone : ""}` }, wasRun ? `${passes} of ${results.length} passed` : "Not run");
    const summary = element("summary", {}, element("b", {}, name), " ", tag);
    return element("details", { className: "variant", open: results === opened.results }, summary, resultsTable(results, goToLine));
  });
}

/**
 * @param {Score} score
 * @param {import("./case.js").Case} bug
 */
function tally({ visible, numbers }, bug) {
  const results = visible.tables.flat();
  const total = (/** @type {Result["change"]} */ change) => results.filter((result) => result.change === change).length;
  const variants = numbers.length > 1 ? ` in ${bug.has_more_siblings ? "the nearest " : ""}${numbers.length} variants` : "";
  const notRun = total(undefined) ? `, ${total(undefined)} not run` : "";
  return `Of ${count(results.length, "check")}${variants}: ${total("mended")} mended, ${total("broke")} broken, ${total("still failing")} still failing${notRun}.`;
}

/**
 * @param {Score} score
 * @param {import("./case.js").Case} bug
 */
function beyondFixtures({ hidden, smallest, verdict }, bug) {
  const passes = hidden.filter((result) => result.passed).length;
  const isWithheld = bug.hidden_count > bug.hidden_checks.length;
  const failsSmallest = verdict === "overfit" && smallest?.actual !== undefined && !smallest.passed;
  return [
    hidden.length > 0 && paragraph(`It passes ${passes} of ${count(hidden.length, "hidden check")}.`),
    failsSmallest &&
      paragraph("On ", code(smallest.input ?? ""), ", the smallest failing input, it gives ", code(smallest.actual ?? ""), " in place of ", code(smallest.expected), "."),
    isWithheld && paragraph(`This bug also has ${count(bug.hidden_count, "hidden check")}. Only signed-in members are judged on those.`),
  ];
}

/**
 * @param {Score} score
 * @param {import("./case.js").Case} bug
 * @param {GoToLine} goToLine
 */
export function verdictPanel(score, bug, goToLine) {
  const { verdict, visible, differences } = score;
  const fault = visible.refusal?.not_loaded ?? visible.tables.flat().find((result) => result.fault)?.fault;
  const details = [
    !visible.refusal && paragraph(tally(score, bug)),
    fault && paragraph(faultLine(fault, goToLine)),
    visible.limit && paragraph(`It ${LIMITS[visible.limit]}, so the run was stopped there.`),
    visible.limit === "crash" && paragraph("Deep recursion can cause that, since a browser has a smaller stack than Python usually gets."),
    visible.loadingOutput && printed(visible.loadingOutput, !fault),
  ];
  const why = "This browser's Python gives another table for the failure than its page has, so a verdict could be wrong. Use “casebook score” on the case's download.";
  const made = verdict
    ? panel(verdict === "repaired" ? "good" : "bad", HEADINGS[verdict], ...details, ...(visible.refusal ? [] : beyondFixtures(score, bug)))
    : panel("unsure", "No verdict.", paragraph(why), differenceList(differences), ...details);
  made.dataset.verdict = verdict ?? "none";
  return made;
}
