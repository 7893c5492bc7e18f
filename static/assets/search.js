// The search page. Its whole state is the URL's query: q, category and repair.

/**
 * @typedef {{ raw_url: string, excerpt: string, meta: { title: string }, filters: Record<string, string[]> }} Entry
 * @typedef {{ data: () => Promise<Entry> }} Hit
 * @typedef {{
 *   options: (options: object) => Promise<void>,
 *   search: (term: string | null, options: object) => Promise<{ results: Hit[] }>,
 * }} Pagefind
 */

const PAGE_SIZE = 10;
const TYPING_PAUSE = 200;
const FILTERS = ["category", "repair"];
/** @type {Record<string, string>} */
const REPAIRS = { open: "Open repair", gated: "Gated repair", missing: "No repair yet" };

const form = /** @type {HTMLFormElement} */ (document.getElementById("search"));
const list = /** @type {HTMLElement} */ (document.getElementById("results"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const more = /** @type {HTMLElement} */ (document.getElementById("more"));
const box = field("q");
const folder = new URL("pagefind/", location.href);

/** @type {Promise<Pagefind> | undefined} */
let engine;
/** @type {Hit[]} */
let hits = [];
/** Counts searches, so that a slow one cannot overwrite a later one. */
let latest = 0;

/**
 * @param {string} name
 * @returns {HTMLInputElement}
 */
function field(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/** @returns {Promise<Pagefind>} */
async function loadEngine() {
  /** @type {Pagefind} */
  const pagefind = await import(new URL("pagefind.js", folder).href);
  await pagefind.options({ basePath: folder.pathname, noWorker: true, excerptLength: 28 });
  return pagefind;
}

/**
 * The page of the case that has this ID or number, if exactly one does.
 * @param {string} query
 * @returns {Promise<string | undefined>}
 */
async function findCase(query) {
  /** @type {(id: string) => string} */
  const plain = (id) => id.replace(/[-_ #]/g, "").replace(/0*(\d+)$/, "$1");
  const typed = query.toLowerCase();
  if (!/^#?[\w-]+( \d+)?$/.test(typed)) return undefined;
  const digits = /\d{1,6}$/.exec(typed)?.[0] ?? "0";
  const response = await fetch(new URL(`ids/${Number(digits) % Number(form.dataset.idTables)}.json`, folder));
  /** @type {string[]} */
  const ids = await response.json();
  const wanted = plain(typed);
  const alike = ids.filter((id) => plain(id) === wanted || /0*(\d+)$/.exec(id)?.[1] === wanted);
  const id = ids.includes(typed) ? typed : alike.length === 1 ? alike[0] : undefined;
  return id && `cases/${id.slice(0, -3) || "_"}/${id}.html`;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * An excerpt is a record's text with marks in it, and only the marks may become elements.
 * @param {string} excerpt
 * @returns {(Node | string)[]}
 */
function marked(excerpt) {
  return excerpt.split(/<\/?mark>/).map((part, at) => {
    const text = part.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
    return at % 2 ? element("mark", "", text) : text;
  });
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function result(entry) {
  const link = Object.assign(element("a", "", entry.meta.title), { href: entry.raw_url });
  const repair = entry.filters.repair[0];
  const id = entry.raw_url.replace(/^.*\/|\.html$/g, "").toUpperCase();
  const facts = [element("span", `tag ${repair}`, REPAIRS[repair]), element("span", "", entry.filters.category.join(", "))];
  return element(
    "li",
    "",
    element("h2", "", link),
    element("p", "", ...marked(entry.excerpt)),
    element("p", "facts", ...facts, element("span", "id", id)),
  );
}

/**
 * @param {number} from
 * @returns {Promise<HTMLElement[]>}
 */
async function showFrom(from) {
  const search = latest;
  const entries = await Promise.all(hits.slice(from, from + PAGE_SIZE).map((hit) => hit.data()));
  if (search !== latest) return [];
  const items = entries.map(result);
  list.replaceChildren(...[...list.children].slice(0, from), ...items);
  more.hidden = from + PAGE_SIZE >= hits.length;
  return items;
}

/**
 * @param {"load" | "typing" | "enter"} cause
 * @returns {Promise<void>}
 */
async function search(cause) {
  const number = ++latest;
  const query = box.value.trim();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, field(name).value]).filter(([, value]) => value));
  const isWhole = cause !== "typing" || query.length >= Number(form.dataset.longestId);
  const page = isWhole ? await findCase(query) : undefined;
  if (number !== latest) return;
  // An ID never stays in this page's URL, or the Back button would jump forward again.
  const state = new URLSearchParams({ ...(query && !page && { q: query }), ...filters }).toString();
  history.replaceState(null, "", state ? `?${state}` : location.pathname);
  if (page) return cause === "load" ? location.replace(page) : location.assign(page);

  const canSearch = state !== "" && form.dataset.longestId !== "0";
  const found = canSearch ? await (await (engine ??= loadEngine())).search(query || null, { filters }) : undefined;
  if (number !== latest) return;
  hits = found?.results ?? [];
  await showFrom(0);
  const total = `${hits.length.toLocaleString("en")} mechanism${hits.length === 1 ? "" : "s"}`;
  status.textContent = !state ? "" : hits.length ? total : "Nothing matches. Try fewer words, or clear a filter.";
}

/**
 * @param {"load" | "typing" | "enter"} cause
 * @returns {void}
 */
function start(cause) {
  clearTimeout(pause);
  search(cause).catch(() => {
    status.textContent = "The search index could not be loaded. Reload the page, or browse by category.";
  });
}

let pause = 0;
form.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(start, TYPING_PAUSE, "typing");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  start("enter");
});
more.addEventListener("click", async () => {
  (await showFrom(list.children.length))[0]?.querySelector("a")?.focus();
});
addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [box, ...list.querySelectorAll("a")];
  const at = stops.findIndex((stop) => stop === document.activeElement);
  if (step && at >= 0 && stops[at + step]) {
    event.preventDefault();
    stops[at + step].focus();
  }
});

const given = new URLSearchParams(location.search);
for (const name of ["q", ...FILTERS]) {
  const [control, value] = [field(name), given.get(name) ?? ""];
  control.value = value;
  // The menu lists only so many categories, and a link may name any.
  if (control.value !== value) control.append(new Option(value, value, true, true));
}
box.focus();
start("load");
