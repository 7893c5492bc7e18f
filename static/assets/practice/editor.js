// Makes a textarea fit for Python: line numbers, and keys that keep the indentation.

import { element } from "./dom.js";

const INDENT = "    ";
const SPARE_ROWS = 2;

export class Editor {
  /** Until the reader types or clicks, Tab passes through, so that the editor is no trap. */
  #takesTab = false;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} numbers
   */
  constructor(area, numbers) {
    this.area = area;
    this.numbers = numbers;
    area.addEventListener("input", () => this.#renumber());
    area.addEventListener("scroll", () => (numbers.scrollTop = area.scrollTop));
    area.addEventListener("pointerdown", () => (this.#takesTab = true));
    area.addEventListener("blur", () => (this.#takesTab = false));
    area.addEventListener("keydown", (event) => this.#onKey(event));
    // A phone's keyboard does not name its keys.
    area.addEventListener("beforeinput", (event) => this.#beforeInput(event));
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.#renumber();
  }

  /**
   * Replaces all of the text, in a way that can be undone.
   * @param {string} text
   */
  replace(text) {
    this.#edit(0, this.text.length, text);
  }

  /** @param {number | null} line */
  markFault(line) {
    this.numbers.querySelector(".at-fault")?.classList.remove("at-fault");
    if (line) this.numbers.children[line - 1]?.classList.add("at-fault");
  }

  /** @param {number} line */
  goTo(line) {
    const lines = this.text.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, before) => sum + before.length + 1, 0);
    this.area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.area.focus();
    this.area.scrollTop = (this.area.scrollHeight * (line - 1)) / lines.length - this.area.clientHeight / 2;
    this.markFault(line);
  }

  /**
   * Indents the lines that the selection touches.
   * @param {"more" | "less"} direction
   */
  indent(direction) {
    const { selectionStart, selectionEnd } = this.area;
    const start = this.#lineStart(selectionStart);
    const lineBreak = this.text.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
    const before = this.text.slice(start, lineBreak < 0 ? undefined : lineBreak);
    const unit = this.#unit();
    const after = direction === "more" ? before.replace(/^/gm, unit) : before.replace(/^(\t| {1,4})/gm, "");
    if (after === before) return this.area.focus();
    this.#edit(start, start + before.length, after);
    const end = Math.max(start, selectionEnd + after.length - before.length);
    this.area.setSelectionRange(selectionStart === selectionEnd ? end : start, end);
  }

  /** Python refuses code that mixes tabs and spaces. */
  #unit() {
    return /^\t/m.test(this.text) ? "\t" : INDENT;
  }

  /** @param {number} offset */
  #lineStart(offset) {
    return offset && this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Tab") {
      if (!this.#takesTab || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.indent(event.shiftKey ? "less" : "more");
    } else if (event.key !== "Shift") {
      this.#takesTab = event.key !== "Escape";
    }
  }

  /** @param {InputEvent} event */
  #beforeInput(event) {
    const { selectionStart: start, selectionEnd: end } = this.area;
    const before = this.text.slice(this.#lineStart(start), start);
    if (event.inputType === "insertLineBreak") {
      event.preventDefault();
      const opensBlock = /^[^#]*:\s*$/.test(before);
      this.#edit(start, end, `\n${/^[ \t]*/.exec(before)?.[0]}${opensBlock ? this.#unit() : ""}`);
    } else if (event.inputType === "deleteContentBackward" && start === end && /^( {4})+$/.test(before)) {
      this.area.selectionStart = start - INDENT.length;
    }
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} text
   */
  #edit(start, end, text) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    // Only this old command keeps the undo history.
    if (document.execCommand("insertText", false, text)) return;
    this.area.setRangeText(text, start, end, "end");
    this.area.dispatchEvent(new Event("input"));
  }

  #renumber() {
    const lines = this.text.split("\n").length;
    while (this.numbers.childElementCount > lines) this.numbers.lastElementChild?.remove();
    for (let number = this.numbers.childElementCount + 1; number <= lines; number++) {
      this.numbers.append(element("span", {}, String(number)));
    }
    this.area.rows = lines + SPARE_ROWS;
    this.markFault(null);
  }
}
