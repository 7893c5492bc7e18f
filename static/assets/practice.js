// The practice page: a reader edits a case's failing code, and has it scored in their browser.

import { caseIn, fetchPage, unsealed } from "./practice/case.js";
import { ReaderError, code, element, paragraph } from "./practice/dom.js";
import { Editor } from "./practice/editor.js";
import { hints } from "./practice/hints.js";
import { startJob } from "./practice/jobs.js";
import { Progress } from "./practice/progress.js";
import { Python } from "./practice/python.js";
import { resultsTable, tables, verdictPanel } from "./practice/report.js";
import { Scorer } from "./practice/score.js";
import { tryInput } from "./practice/try-input.js";
import { pathOf } from "./search/ids.js";

/** @typedef {import("./practice/case.js").Case} Case */

const RUST_START = 'def solve(value):\n    """Write the repair in Python, from the contract and the fixtures."""\n';

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const root = new URL(byId("practice").dataset.root ?? "", location.href);
const progress = new Progress(root);

/** @param {string} id */
const practiceLink = (id) => `?${new URLSearchParams({ id })}`;
const solvedTag = () => element("span", { className: "tag open" }, "Solved");

function showOverview() {
  const item = (/** @type {import("./practice/progress.js").Saved} */ { id, title, is_solved: isSolved }) => {
    const tag = isSolved ? solvedTag() : element("span", { className: "tag" }, "Draft");
    return element("li", {}, element("a", { href: practiceLink(id), dir: "auto" }, title), " ", tag);
  };
  byId("progress").replaceChildren(...progress.all().map(item));
  byId("overview").hidden = false;
}

/**
 * A member whose sealed file does not open is told so, and practises as a visitor.
 * @param {URL} address
 */
async function loadCase(address) {
  const page = await fetchPage(address);
  try {
    return caseIn((await unsealed(page)) ?? page);
  } catch (error) {
    const bug = caseIn(page);
    byId("notice").textContent = `The members' part of this case did not open. ${error instanceof Error ? error.message : ""}`;
    return bug;
  }
}

/**
 * @param {string} name
 * @param {string} source
 * @param {boolean} open
 */
function listing(name, source, open) {
  return element("details", { className: "source", open }, element("summary", {}, name), element("pre", { tabIndex: 0 }, code(source)));
}

/**
 * @param {Case} bug
 * @param {URL} address its page's
 */
function showCase(bug, address) {
  document.title = `${bug.id}: ${document.title}`;
  Object.assign(byId("case-link"), { href: address.href, textContent: bug.id, hidden: false });
  byId("title").textContent = bug.title;
  byId("contract").textContent = bug.prose.contract ?? "";
  const task = bug.language === "rust" ? "The failure is in Rust. Write a correct version in Python." : "The code below breaks this contract. Repair it.";
  byId("task").append(task, ...(bug.call ? [" Each fixture is run as ", code(bug.call), "."] : []));
  if (bug.language === "rust") byId("sources").append(listing("The failure, in Rust", bug.stages[0].source, true));
  for (const name of bug.shown_modules) byId("sources").append(listing(`${name}.py, which your code can import`, bug.runner?.modules[name] ?? "", false));
  byId("hints").append(...hints(bug));
  byId("exercise").hidden = false;
}

/** @param {Case} bug */
function showIfSolved(bug) {
  if (progress.get(bug.family)?.is_solved && !byId("title").querySelector(".tag")) byId("title").append(" ", solvedTag());
}

/** @param {Case} bug */
function startEditor(bug) {
  const [failure] = bug.stages;
  const start = bug.language === "rust" ? RUST_START : (failure.solve ?? failure.source);
  const editor = new Editor(/** @type {HTMLTextAreaElement} */ (byId("code")), byId("line-numbers"));
  editor.text = progress.get(bug.family)?.draft ?? start;
  editor.area.addEventListener("input", () => {
    const isKept = progress.update(bug, { draft: editor.text === start ? null : editor.text });
    if (!isKept) byId("notice").textContent = "This browser lets the site store nothing, so your draft will not be kept.";
  });
  byId("reset").onclick = () => editor.replace(start);
  byId("indent").onclick = () => editor.indent("more");
  byId("outdent").onclick = () => editor.indent("less");
  return editor;
}

/** @param {Case} bug */
function nextStep({ next }) {
  if (!next) return paragraph("This is the last bug. ", element("a", { href: "?" }, "See what you have solved"));
  return paragraph(element("a", { className: "button", href: practiceLink(next.id) }, "Next: ", element("bdi", {}, next.title)));
}

/**
 * @param {Case} bug
 * @param {Editor} editor
 * @param {Python} python
 */
function enableRun(bug, editor, python) {
  const scorer = new Scorer(python, bug);
  const goToLine = editor.goTo.bind(editor);
  const fixtures = bug.checks.map((check) => ({ ...check, passed: false }));
  byId("tables").append(fixtures.length ? resultsTable(fixtures, goToLine) : paragraph("This case makes its checks in code. Run it to see them."));

  const run = () =>
    startJob(byId("verdict"), async (job) => {
      const score = await scorer.score(editor.text, job);
      const verdict = verdictPanel(score, bug, goToLine);
      byId("tables").replaceChildren(...tables(score, goToLine));
      editor.markFault(score.visible.refusal?.not_loaded.line ?? null);
      if (score.verdict === "repaired") {
        progress.update(bug, { is_solved: true });
        showIfSolved(bug);
        verdict.append(nextStep(bug));
      }
      return verdict;
    });
  byId("run").onclick = run;
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
    event.preventDefault();
    if (event.target === byId("input")) /** @type {HTMLFormElement} */ (byId("try")).requestSubmit();
    else run();
  });
}

/**
 * @param {Case} bug
 * @param {Editor} editor
 * @param {Python} python
 */
function enableTry(bug, editor, python) {
  const [input, onStages] = /** @type {[HTMLTextAreaElement, HTMLInputElement]} */ ([byId("input"), byId("on-stages")]);
  const stages = bug.stages.flatMap(({ heading, solve }) => (solve ? [{ name: heading, source: solve, goToLine: null }] : []));
  input.value = bug.checks[0]?.input ?? "";
  input.rows = Math.min(8, input.value.split("\n").length);
  byId("input-help").append(...(bug.call ? ["A Python value, for ", code(bug.call), "."] : ["Python code, with ", code(">>>"), " before each statement."]));
  /** @type {HTMLElement} */ (onStages.closest("p")).hidden = !stages.length;
  byId("try").hidden = false;
  byId("try").onsubmit = (event) => {
    event.preventDefault();
    const own = { name: "Your code", source: editor.text, goToLine: editor.goTo.bind(editor) };
    const subjects = [own, ...(onStages.checked ? stages : [])];
    startJob(byId("answers"), (job) => tryInput(python, job, bug, subjects, input.value.trim()));
  };
}

async function main() {
  const id = new URLSearchParams(location.search).get("id")?.trim().toLowerCase();
  if (!id) return showOverview();
  try {
    if (!/^[\w-]+$/.test(id)) throw new ReaderError("That is not a case's ID.");
    const address = new URL(pathOf(id), root);
    const bug = await loadCase(address);
    showCase(bug, address);
    showIfSolved(bug);
    const [editor, python] = [startEditor(bug), new Python(root, bug.manifest)];
    enableRun(bug, editor, python);
    if (bug.judge) enableTry(bug, editor, python);
  } catch (error) {
    byId("notice").textContent = error instanceof ReaderError ? error.message : `Something went wrong: ${error}`;
    showOverview();
  }
}

// The members' script comes later in the page.
addEventListener("DOMContentLoaded", main);
