// Finds and ranks the entries for a query. Each term is looked up alone: given several, Pagefind
// finds only entries that have them all, and it answers a word with any other that starts alike.

import { entryCount, isOutdated, withEngine } from "./engine.js";
import { asIndexed, partsOf, spellings, term, termsOf } from "./query.js";

export { restart } from "./engine.js";

/**
 * @typedef {import("./engine.js").Pagefind} Pagefind
 * @typedef {import("./engine.js").Result} Result
 * @typedef {import("./query.js").Term} Term
 * @typedef {(words: string | null) => ReturnType<Pagefind["search"]>} Search with the reader's filters
 *
 * @typedef {object} Lookup what the index has for one term
 * @property {Term} term
 * @property {number} count how many entries have it, whatever the filters
 * @property {Map<string, Result>} results by the entry's name
 *
 * @typedef {object} Match where an entry has one term
 * @property {string} typed
 * @property {number[]} positions in its prose
 * @property {string[]} fields its other fields that have the term
 *
 * @typedef {Record<"raised" | "required" | "optional" | "inProse" | "score", number>} Weights
 * @typedef {import("./engine.js").Entry & { matches: Match[], leftOut: string[] }} MatchedEntry
 * @typedef {{ isPage: boolean, isWhole: boolean, leftOut: string[], data: () => Promise<MatchedEntry> }} Hit
 * @typedef {{ hits: Hit[], absent: string[] }} Answer `absent` has the words that no entry has
 */

/** Each term can cost a download. An exception's type and the last terms are kept, since an error ends with its message. */
const MOST_TERMS = 12;
/** A partial match is shown if its terms weigh this much of the best one's. */
const LEAST_SHARE = 0.5;

/**
 * @param {string} text
 * @returns {string} its words, as the index spells them
 */
function indexedWords(text) {
  return text.split(/\s+/).map(asIndexed).filter(Boolean).join(" ");
}

/**
 * Looks for a word in any of its forms, or for a phrase.
 * @param {Search} search
 * @param {Term} term
 * @returns {Promise<Lookup>}
 */
async function lookUp(search, term) {
  const words = indexedWords(term.typed);
  // A quoted search is exact, but gives no scores.
  const exact = await search(`"${words}"`);
  const scored = new Map(exact.results.length ? (await search(words)).results.map((result) => [result.id, result]) : []);
  const results = new Map();
  for (const result of exact.results) {
    const { score, matchedMetaFields } = scored.get(result.id) ?? result;
    results.set(result.id, { ...result, score, matchedMetaFields });
  }
  return { term, count: exact.unfilteredResultCount, results };
}

/**
 * Looks for words that start with the term, which the reader may still be typing.
 * @param {Search} search
 * @param {Term} term
 * @returns {Promise<Lookup>}
 */
async function lookUpStart(search, term) {
  const start = asIndexed(term.typed);
  const { results, unfilteredResultCount } = await search(start);
  // If no word starts so, Pagefind offers those that start with less of it.
  const best = await results[0]?.data();
  const words = best ? [best.content, ...Object.values(best.meta)].join(" ").split(/\s+/) : [];
  if (!words.flatMap(spellings).some((spelling) => spelling.startsWith(start))) return { term, count: 0, results: new Map() };
  return { term, count: unfilteredResultCount, results: new Map(results.map((result) => [result.id, result])) };
}

/**
 * Looks for a term whole, or else for its parts: `half-cent` also finds "half a cent".
 * @param {Search} search
 * @param {Term} whole
 * @param {boolean} isLast
 * @returns {Promise<Lookup[]>}
 */
async function lookUpAnyhow(search, whole, isLast) {
  const found = await lookUp(search, whole);
  if (found.count || /\s/.test(whole.typed)) return [found];
  const parts = partsOf(whole.typed).slice(-MOST_TERMS);
  if (parts.length <= 1) return [isLast && !whole.isOptional ? await lookUpStart(search, whole) : found];
  const ofPart = (/** @type {string} */ part, /** @type {number} */ at) => lookUpAnyhow(search, term(part), isLast && at === parts.length - 1);
  return (await Promise.all(parts.map(ofPart))).flat();
}

/**
 * Adds up the weights of the terms that an entry has. A rarer term weighs more.
 * @param {string} name the entry's
 * @param {Lookup[]} lookups
 * @param {number} entries how many the index has
 * @returns {Weights}
 */
function weightsOf(name, lookups, entries) {
  const weights = { raised: 0, required: 0, optional: 0, inProse: 0, score: 0 };
  for (const { term, count, results } of lookups) {
    const result = results.get(name);
    if (!result) continue;
    const weight = Math.log(1 + entries / count);
    weights[term.isOptional ? "optional" : "required"] += weight;
    if (term.isException && result.matchedMetaFields?.includes("exceptions")) weights.raised += weight;
    if (result.words.length || result.matchedMetaFields?.includes("title")) weights.inProse += weight;
    weights.score += result.score;
  }
  return weights;
}

/**
 * @param {Result} any one of the entry's results
 * @param {Lookup[]} lookups
 * @returns {Hit}
 */
function hitOf(any, lookups) {
  const missing = lookups.filter(({ results }) => !results.has(any.id)).map(({ term }) => term);
  const leftOut = missing.map(({ typed }) => typed);
  const matches = lookups.flatMap(({ term, results }) => {
    const result = results.get(any.id);
    return result ? [{ typed: term.typed, positions: result.words, fields: result.matchedMetaFields ?? [] }] : [];
  });
  return {
    isPage: any.id.startsWith(":"),
    isWhole: missing.every(({ isOptional }) => isOptional),
    leftOut,
    data: async () => ({ ...(await any.data()), matches, leftOut }),
  };
}

/**
 * Returns the entries that have every required term or, if none has, the best of the others. Those that
 * raise a pasted exception come first, since its message is often the reader's own.
 * @param {Lookup[]} lookups
 * @param {Set<string>} withPhrase
 * @returns {Hit[]}
 */
function ranked(lookups, withPhrase) {
  const candidates = new Map(lookups.flatMap(({ term, results }) => (term.isOptional ? [] : [...results])));
  const entries = entryCount();
  const all = [...candidates.values()].map((any) => {
    const hit = hitOf(any, lookups);
    const { raised, required, optional, inProse, score } = weightsOf(any.id, lookups, entries);
    return { hit, raised, required, rank: [Number(hit.isWhole), raised, required, optional, Number(withPhrase.has(any.id)), inProse, score] };
  });
  all.sort((a, b) => b.rank.map((value, at) => value - a.rank[at]).find(Boolean) ?? 0);
  const heaviest = all.reduce((most, { required }) => Math.max(most, required), 0);
  const kept = all.filter(({ hit, raised, required }) => (all[0].hit.isWhole ? hit.isWhole : raised || required >= heaviest * LEAST_SHARE));
  return kept.map(({ hit }) => hit);
}

/**
 * @param {Search} search
 * @param {string} query
 * @returns {Promise<Answer>}
 */
async function answer(search, query) {
  if (!query) return { hits: (await search(null)).results.map((result) => hitOf(result, [])), absent: [] };
  const typed = termsOf(query);
  const distinct = [...new Map(typed.map((term) => [indexedWords(term.typed), term])).values()];
  const hasRequired = distinct.some(({ isOptional }) => !isOptional);
  const terms = distinct.map((term) => (hasRequired ? term : { ...term, isOptional: false }));

  const exception = terms.filter(({ isException }) => isException).at(-1);
  const isWanted = (/** @type {Term} */ term, /** @type {number} */ at) => term === exception || at >= terms.length - MOST_TERMS;
  const [skipped, wanted] = [terms.filter((term, at) => !isWanted(term, at)), terms.filter(isWanted)];
  const found = (await Promise.all(wanted.map((term, at) => lookUpAnyhow(search, term, at === wanted.length - 1)))).flat();
  const isPhrasePossible = found.length > 1 && !skipped.length && found.every(({ count }) => count);
  const withPhrase = isPhrasePossible ? (await search(`"${indexedWords(query)}"`)).results : [];
  const lookups = [...skipped.map((term) => ({ term, count: 0, results: new Map() })), ...found];
  const absent = found.filter(({ term, count }) => !count && !term.isOptional).map(({ term }) => term.typed);
  return { hits: ranked(lookups, new Set(withPhrase.map(({ id }) => id))), absent };
}

/**
 * Throws if any of the index that it needs cannot be loaded, or has been replaced.
 * @param {string} query
 * @param {Record<string, string>} filters
 * @returns {Promise<Answer>}
 */
export async function findWords(query, filters) {
  if (query && !termsOf(query).length) return { hits: [], absent: [query] };
  const found = await withEngine((pagefind) => answer((words) => pagefind.search(words, { filters }), query));
  if (!found.hits[0]?.isWhole && (await isOutdated())) throw new Error("The site has been published again");
  return found;
}
