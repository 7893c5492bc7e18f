// Picks the passages of an entry that show where it matched.

import { asIndexed, spellings } from "./query.js";

/**
 * @typedef {import("./words.js").MatchedEntry} MatchedEntry
 * @typedef {import("./engine.js").Field} Field
 *
 * @typedef {object} Word
 * @property {string} text
 * @property {Set<string>} terms the terms that it matches
 *
 * @typedef {{ label: string, variant: string | null, field: Field, words: Word[] }} Passage
 */

const WORDS_SHOWN = 28;
const WORDS_BEFORE = 8;
const MOST_PASSAGES = 3;

/**
 * Returns the spelling that is most like a typed word. Forms of a word differ in their endings.
 * @param {Word[]} candidates
 * @param {string} typed
 * @returns {string | undefined}
 */
function closestSpelling(candidates, typed) {
  const sharedStart = (/** @type {string} */ other) => [...`${typed}\0`].findIndex((letter, at) => letter !== [...other][at]);
  const all = [...new Set(candidates.flatMap(({ text }) => spellings(text)))].filter((spelling) => sharedStart(spelling) > 0);
  return all.sort((a, b) => sharedStart(b) - sharedStart(a) || a.length - b.length)[0];
}

/**
 * Returns a field's words. The index gives a position only for a term's first use in prose.
 * @param {MatchedEntry} entry
 * @param {Field} field
 * @returns {Word[]}
 */
function wordsOf(entry, field) {
  const text = field === "prose" ? entry.content : entry.meta[field];
  const words = text.split(" ").map((text) => ({ text, terms: new Set() }));
  for (const { typed, positions, fields } of entry.matches) {
    if (field === "prose" ? !positions.length : !fields.includes(field)) continue;
    const candidates = field === "prose" ? positions.flatMap((at) => words[at] ?? []) : words;
    const wanted = typed.split(/\s+/).map((word) => closestSpelling(candidates, asIndexed(word)));
    // A phrase's words count only where they stand together.
    const matching = field === "prose" && wanted.length > 1 ? candidates : words.filter((word) => spellings(word.text).some((spelling) => wanted.includes(spelling)));
    matching.forEach((word) => word.terms.add(typed));
  }
  return words;
}

/**
 * Cuts a passage down to the stretch that has most terms.
 * @param {Passage} passage
 * @returns {Passage}
 */
function shortened(passage) {
  const { words } = passage;
  const termsFrom = (/** @type {number} */ start) => new Set(words.slice(start, start + WORDS_SHOWN).flatMap(({ terms }) => [...terms])).size;
  const latest = Math.max(0, words.length - WORDS_SHOWN);
  const starts = words.flatMap(({ terms }, at) => (terms.size ? [Math.min(latest, Math.max(0, at - WORDS_BEFORE))] : []));
  const start = starts.reduce((best, other) => (termsFrom(other) > termsFrom(best) ? other : best), starts[0] ?? 0);
  const ellipsis = (/** @type {boolean} */ isCut) => (isCut ? [{ text: "…", terms: new Set() }] : []);
  return { ...passage, words: [...ellipsis(start > 0), ...words.slice(start, start + WORDS_SHOWN), ...ellipsis(start < latest)] };
}

/**
 * Returns the few passages that between them show most terms, or else the entry's opening.
 * @param {MatchedEntry} entry
 * @returns {Passage[]}
 */
export function passagesOf(entry) {
  const rest = { prose: wordsOf(entry, "prose"), exceptions: wordsOf(entry, "exceptions"), code: wordsOf(entry, "code") };
  const all = entry.sections.map(([field, length, label, variant]) => shortened({ field, label, variant, words: rest[field].splice(0, length) }));
  const [chosen, shown] = [/** @type {Passage[]} */ ([]), new Set()];
  const newTerms = (/** @type {Passage} */ { words }) => new Set(words.flatMap(({ terms }) => [...terms]).filter((term) => !shown.has(term)));
  while (chosen.length < MOST_PASSAGES && all.some((passage) => newTerms(passage).size)) {
    const best = all.reduce((best, other) => (newTerms(other).size > newTerms(best).size ? other : best));
    newTerms(best).forEach((term) => shown.add(term));
    chosen.push(best);
  }
  return chosen.length ? chosen : all.slice(0, 1).map((opening) => ({ ...opening, label: "" }));
}
