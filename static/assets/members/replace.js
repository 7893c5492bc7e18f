// Puts the members' version of a page in place of the public one, and keeps the reader's place.

/** @typedef {{ top: number, unfolded: boolean[] }} Place */

const PLACE_KEY = `casebook-member-place:${location.pathname}`;

/** @returns {[Element, "open" | "checked"][]} each thing that folds, with its property */
function folds() {
  const all = document.querySelectorAll("main details, main input[type=checkbox]");
  return [...all].map((fold) => [fold, fold.matches("details") ? "open" : "checked"]);
}

function savePlace() {
  const unfolded = folds().map(([fold, property]) => Reflect.get(fold, property));
  sessionStorage.setItem(PLACE_KEY, JSON.stringify({ top: scrollY, unfolded }));
}

/** A browser restores its own place too early, while the page is still the shorter public one. */
function restorePlace() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  /** @type {Place | null} */
  const place = JSON.parse(sessionStorage.getItem(PLACE_KEY) ?? "null");
  if (!place || navigation?.type === "navigate") return;
  folds().forEach(([fold, property], at) => Reflect.set(fold, property, place.unfolded[at] ?? false));
  scrollTo(0, place.top);
}

function showTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  // The old element was the page's `:target`, and only a navigation makes the new one so.
  location.replace(location.hash);
  target.setAttribute("tabindex", "-1");
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

/**
 * @param {URL} root
 * @param {string} html the same page, as members get it
 * @param {(path: string) => Blob | null} file
 */
export function replacePage(root, html, file) {
  const opened = new DOMParser().parseFromString(html, "text/html");
  const [shown, whole] = [document, opened].map((page) => page.querySelector("main") ?? page.body);
  const sealedAt = (/** @type {string} */ address) => {
    if (!address.startsWith(root.href)) return null;
    const path = decodeURIComponent(new URL(address).pathname.slice(root.pathname.length));
    const content = !path.endsWith(".html") && file(path);
    // A browser tells every other image by its bytes.
    const type = /\.svg$/i.test(path) ? "image/svg+xml" : "";
    return content ? new File([content], path.replace(/.*\//, ""), { type }) : null;
  };
  // Before they are in the page, where they would be asked of the host.
  for (const image of whole.querySelectorAll("img")) {
    const sealed = sealedAt(image.src);
    if (sealed) image.src = URL.createObjectURL(sealed);
  }
  const held = new Set([...shown.querySelectorAll("[data-held]")].map((link) => link.getAttribute("href")));
  shown.replaceChildren(...whole.childNodes);

  for (const link of shown.querySelectorAll("a")) {
    const [download, wasClicked] = [sealedAt(link.href), held.delete(link.getAttribute("href"))];
    if (download) Object.assign(link, { href: URL.createObjectURL(download), download: download.name });
    if (wasClicked) link.click();
  }
  shown.dispatchEvent(new Event("casebook:replaced", { bubbles: true }));
  showTarget();
  restorePlace();
  addEventListener("pagehide", savePlace);
}
