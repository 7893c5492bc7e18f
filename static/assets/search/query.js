// Cuts what a reader typed or pasted into the terms to look for.

/**
 * @typedef {object} Term
 * @property {string} typed
 * @property {boolean} isOptional whether a result that lacks it still counts as a whole match
 * @property {boolean} [isException] whether it is the type in a line such as `KeyError: 'a'`
 */

/** The index leaves these out of a word. `render/search/part.rs` names the symbols that it keeps. */
const UNINDEXED = /[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}_+#]+/gu;
const SEPARATORS = /[\s()[\]{},;"“”`]+/u;
const EDGE_PUNCTUATION = /^[.:!?'‘’<>]+|[.:!?'‘’<>]+$/gu;
const DOTTED_NAME = /^[a-z_]\w*(\.[a-z_]\w*)+$/i;
const NUMBER = /^-?[\d.]+$/;
const EXCEPTION_TYPE = /\b[A-Z]\w*(?=:)/g;

/**
 * Returns a word as the index spells it, before it is reduced to its stem.
 * @param {string} word
 * @returns {string}
 */
export function asIndexed(word) {
  return word.normalize("NFD").replace(/\p{M}/gu, "").replace(UNINDEXED, "").toLowerCase();
}

/**
 * Returns the parts of a word such as `half-cent`.
 * @param {string} word
 * @returns {string[]}
 */
export function partsOf(word) {
  return NUMBER.test(word) ? [word] : word.split(UNINDEXED).filter(Boolean);
}

/**
 * Returns the spellings under which the index has a word: all of it, and each of its parts.
 * @param {string} word
 * @returns {string[]}
 */
export function spellings(word) {
  const parts = partsOf(word.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replaceAll("_", " "));
  return [word, ...partsOf(word), ...parts].map(asIndexed);
}

/**
 * A number is optional, since it is the reader's own value, as in `round(2.5)`.
 * @param {string} typed
 * @returns {Term}
 */
export function term(typed) {
  return { typed, isOptional: NUMBER.test(typed) };
}

/**
 * Returns the terms of a query, in order. Quotes around all of it make it one term.
 * @param {string} query
 * @returns {Term[]}
 */
export function termsOf(query) {
  if (/^["“][^"“”]+["”]$/.test(query)) return [{ typed: query.slice(1, -1).trim(), isOptional: false }];
  const words = query.split(SEPARATORS).map((word) => word.replace(EDGE_PUNCTUATION, ""));
  const terms = words.filter(asIndexed).flatMap((word) => {
    if (!DOTTED_NAME.test(word)) return [term(word)];
    // Code that calls `str.isdigit` seldom says `str`.
    return word.split(".").map((typed, at, names) => ({ typed, isOptional: at < names.length - 1 }));
  });
  const types = new Set(query.match(EXCEPTION_TYPE));
  return terms.map((found) => ({ ...found, isException: types.has(found.typed) }));
}
