// Keeps a reader's drafts, and which mechanisms they have solved, in their browser.

/** @typedef {{ format: 1, id: string, title: string, draft: string | null, is_solved: boolean }} Saved */

export class Progress {
  /** @param {URL} root several sites can share an origin */
  constructor(root) {
    this.prefix = `casebook-practice:${root.pathname}:`;
  }

  /**
   * @param {string} family
   * @returns {Saved | null}
   */
  get(family) {
    try {
      const saved = JSON.parse(localStorage.getItem(this.prefix + family) ?? "null");
      return saved?.format === 1 ? saved : null;
    } catch {
      return null;
    }
  }

  /** @returns {Saved[]} */
  all() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      return keys.flatMap((key) => this.get(key.slice(this.prefix.length)) ?? []).sort((a, b) => a.id.localeCompare(b.id));
    } catch {
      return [];
    }
  }

  /**
   * @param {import("./case.js").Case} bug
   * @param {Partial<Saved>} change
   * @returns {boolean} whether the browser let it be stored
   */
  update({ family, id, title }, change) {
    const saved = { format: 1, draft: null, is_solved: false, ...this.get(family), id, title, ...change };
    try {
      localStorage.setItem(this.prefix + family, JSON.stringify(saved));
      return true;
    } catch {
      return false;
    }
  }
}
