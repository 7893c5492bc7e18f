// The search page. What is asked lives in the URL's query, as q, category and repair, and how far
// the reader has come lives in the history.

import { findIds, goTo, isNumber } from "./search/ids.js";
import { element, quoted, result } from "./search/results.js";
import { findWords, restart } from "./search/words.js";

/**
 * `arrival` is by a link or the header's box, and `return` by Back or a reload.
 * @typedef {"arrival" | "return" | "typing" | "enter"} Cause
 * @typedef {{ shown: number, top: number }} Place
 */

const PAGE_SIZE = 10;
const TYPING_PAUSE = 200;
/** A search that takes longer says that it is under way. */
const PATIENCE = 200;
const FILTERS = ["category", "repair"];

const root = new URL(".", location.href);
const form = /** @type {HTMLFormElement} */ (document.getElementById("search"));
const list = /** @type {HTMLElement} */ (document.getElementById("results"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const more = /** @type {HTMLElement} */ (document.getElementById("more"));
const box = field("q");
const offers = Object.assign(element("p", "go-to"), { id: "go-to", role: "status" });
const retry = element("button", "copy", "Try again");

/** @type {import("./search/words.js").Hit[]} */
let hits = [];
/** Counts searches, so that a slow one cannot overwrite a later one. */
let latest = 0;
let pause = 0;
/** Whether the history's current entry is a search that the reader may still be typing. */
let isDraft = false;

/**
 * @param {string} name
 * @returns {HTMLInputElement}
 */
function field(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/**
 * @param {number} count
 * @returns {Promise<void>}
 */
async function show(count) {
  const search = latest;
  const entries = await Promise.all(hits.slice(0, count).map((hit) => hit.data()));
  if (search !== latest) return;
  list.replaceChildren(...entries.map(result));
  more.hidden = count >= hits.length;
}

/** @returns {string} such as "3 mechanisms and 1 page" */
function countOfHits() {
  const pages = hits.filter((hit) => hit.isPage).length;
  const counts = Object.entries({ mechanism: hits.length - pages, page: pages }).filter(([, count]) => count);
  return counts.map(([noun, count]) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`).join(" and ");
}

/**
 * @param {string[]} absent
 * @returns {string}
 */
function verdict(absent) {
  const leftOut = hits[0]?.leftOut ?? [];
  if (leftOut.length) return `${countOfHits()} with some of the words. The best match leaves out ${quoted(leftOut, "and")}.`;
  if (hits.length) return countOfHits();
  if (offers.hasChildNodes()) return "";
  if (absent.length) return `Nothing matches ${quoted(absent, "or")}.`;
  return "Nothing matches. Try other words, or clear a filter.";
}

/**
 * @param {Cause} cause
 * @param {Place | null} place
 * @returns {Promise<void>}
 */
async function search(cause, place) {
  const number = latest;
  const query = box.value.trim();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, field(name).value]).filter(([, value]) => value));
  const tables = Number(form.dataset.idTables);
  const ids = await findIds(query, root, tables);
  const mentioned = ids.length ? ids : await findIds(/\b[a-z]+[-_]\d+\b/i.exec(query)?.[0] ?? "", root, tables);
  if (number !== latest) return;
  const links = mentioned.map((id) => goTo(id, root));
  offers.replaceChildren(...links);
  const onlyCase = ids.length === 1 ? links[0].href : null;
  // A number may as well be a word, so it is only offered.
  if (onlyCase && !isNumber(query) && cause === "arrival") return location.replace(onlyCase);

  const isAsked = query !== "" || Object.keys(filters).length > 0;
  const hasIndex = form.dataset.longestId !== "0" || Number(form.dataset.pages) > 0;
  const answer = isAsked && hasIndex ? await findWords(query, filters) : { hits: [], absent: [] };
  if (number !== latest) return;
  // A part of an ID means nothing.
  hits = ids.length ? answer.hits.filter((hit) => !hit.leftOut.length) : answer.hits;
  await show(place?.shown || PAGE_SIZE);
  if (number !== latest) return;
  status.textContent = isAsked ? verdict(answer.absent) : "";
  if (place) scrollTo(0, place.top);
  if (onlyCase && cause === "enter" && !(isNumber(query) && hits.length)) location.assign(onlyCase);
}

/**
 * Gives a new search an entry of its own in the history. Typing on only changes the current one.
 * @param {Cause} cause
 */
function writeAddress(cause) {
  const [before, address] = [new URL(location.href), new URL(location.href)];
  for (const name of ["q", ...FILTERS]) {
    address.searchParams.delete(name);
    if (field(name).value.trim()) address.searchParams.append(name, field(name).value.trim());
  }
  const asked = (/** @type {URL} */ url, /** @type {string} */ name) => url.searchParams.get(name) ?? "";
  const [earlier, query] = [asked(before, "q"), asked(address, "q")];
  const hasSameFilters = FILTERS.every((name) => asked(before, name) === asked(address, name));
  const isSame = hasSameFilters && query === earlier;
  const isTypingOn = hasSameFilters && isDraft && (query.startsWith(earlier) || earlier.startsWith(query));
  if (isSame || isTypingOn || !before.search) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  isDraft = cause === "typing" && (isDraft || !isSame);
}

function readAddress() {
  const given = new URLSearchParams(location.search);
  box.value = given.get("q") ?? "";
  for (const name of FILTERS) {
    const [menu, value] = [field(name), given.get(name)?.trim() ?? ""];
    const listed = [...menu.querySelectorAll("option")].find((option) => option.value.toLowerCase() === value.toLowerCase());
    // The menu lists only so many categories, and a link may name any.
    if (listed) menu.value = listed.value;
    else menu.append(new Option(value, value, true, true));
  }
}

/** @returns {Place} */
function currentPlace() {
  return { shown: list.children.length, top: scrollY };
}

/**
 * Tries twice, since the first failure may only mean that the site has been published again.
 * @param {Cause} cause
 * @param {Place | null} place
 * @returns {Promise<void>}
 */
async function start(cause, place = null) {
  // There `site.js` says what to do instead.
  if (location.protocol === "file:") return;
  clearTimeout(pause);
  const number = ++latest;
  if (cause === "typing" || cause === "enter") writeAddress(cause);
  list.ariaBusy = "true";
  const slow = setTimeout(() => number === latest && (status.textContent = "Searching…"), PATIENCE);
  try {
    await search(cause, place).catch(() => {
      restart();
      return number === latest ? search(cause, place) : undefined;
    });
  } catch {
    restart();
    if (number === latest) showFailure();
  }
  clearTimeout(slow);
  if (number === latest) list.ariaBusy = "false";
}

function showFailure() {
  list.replaceChildren();
  more.hidden = true;
  status.replaceChildren("The search index could not be loaded. Check the connection. ", retry);
}

form.addEventListener("input", () => {
  clearTimeout(pause);
  offers.replaceChildren();
  pause = setTimeout(start, TYPING_PAUSE, "typing");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  start("enter");
});
more.addEventListener("click", async () => {
  const { shown, top } = currentPlace();
  await show(shown + PAGE_SIZE).catch(() => start("return", { shown: shown + PAGE_SIZE, top }));
  list.children[shown]?.querySelector("a")?.focus();
});
addEventListener("popstate", () => {
  isDraft = false;
  readAddress();
  start("return", history.state);
});
retry.addEventListener("click", () => start("return"));
addEventListener("online", () => retry.isConnected && start("return"));
// Not on leaving: a browser may ignore that, or keep the page out of its cache for it.
for (const move of ["click", "scrollend"]) {
  addEventListener(move, () => history.replaceState(currentPlace(), ""));
}
addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [box, ...offers.querySelectorAll("a"), ...list.querySelectorAll("a")];
  const at = stops.findIndex((stop) => stop === document.activeElement);
  if (step && at >= 0 && stops[at + step]) {
    event.preventDefault();
    stops[at + step].focus();
  }
});

const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const isArrival = navigation?.type === "navigate";
status.before(offers);
readAddress();
box.focus({ preventScroll: true });
start(isArrival ? "arrival" : "return", isArrival ? null : history.state);
