// Reloads the page when the site changes, and restores the scroll position and open <details>.

const params = new URL(import.meta.url).searchParams;
const POSITION_KEY = "casebook-place";
// An error page is short, so it must not overwrite the position saved for the real page.
const isErrorPage = document.body.classList.contains("preview-page");
const stopped = Object.assign(document.createElement("p"), {
  className: "preview-stopped",
  role: "alert",
  textContent: "The preview has stopped, so this page may be out of date. It reloads once “casebook serve” runs again.",
});

/** @param {URL} address */
function reloadAt(address) {
  if (!isErrorPage) {
    const open = [...document.querySelectorAll("details")].map((details) => details.open);
    sessionStorage.setItem(POSITION_KEY, JSON.stringify({ top: scrollY, open }));
  }
  // Otherwise the browser would restore its own, older position after ours.
  history.scrollRestoration = "manual";
  history.replaceState(history.state, "", address);
  location.reload();
}

/** @returns {void} */
function restorePosition() {
  const saved = sessionStorage.getItem(POSITION_KEY);
  if (saved === null || isErrorPage) return;
  sessionStorage.removeItem(POSITION_KEY);
  /** @type {{ top: number, open: boolean[] }} */
  const position = JSON.parse(saved);
  document.querySelectorAll("details").forEach((details, at) => {
    details.open = position.open[at] ?? details.open;
  });
  scrollTo(0, position.top);
  addEventListener("pagehide", () => {
    history.scrollRestoration = sessionStorage.getItem(POSITION_KEY) ? "manual" : "auto";
  });
}

/**
 * Waits for the site to change. A hidden tab does not hold a connection open, since a browser
 * allows only six to one server.
 * @returns {Promise<URL>} this page's current URL, which a new ID or base URL changes
 */
async function waitForChange() {
  const generation = params.get("generation");
  let failures = 0;
  for (;;) {
    const hidden = new AbortController();
    document.onvisibilitychange = () => hidden.abort();
    try {
      const path = document.hidden ? "/_preview/generation" : `/_preview/generation?after=${generation}`;
      const response = await fetch(path, { signal: hidden.signal });
      if ((await response.text()) !== generation) return await currentAddress();
      failures = 0;
    } catch {
      // Leaving the page fails a request too, once.
      if (!hidden.signal.aborted && ++failures === 2) document.body.append(stopped);
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

/** @returns {Promise<URL>} */
async function currentAddress() {
  const [address, page] = [new URL(location.href), params.get("page")];
  if (page !== null) address.pathname = await (await fetch(`/_preview/follow?${new URLSearchParams({ page })}`)).text();
  return address;
}

/**
 * @param {URL} address
 * @param {Element | null} link the switch's link to the wanted view
 */
function reloadInView(address, link) {
  address.searchParams.set("view", new URLSearchParams(link?.getAttribute("href") ?? "").get("view") ?? "");
  reloadAt(address);
}

for (const link of document.querySelectorAll(".preview-switch a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    reloadInView(new URL(location.href), link);
  });
}
restorePosition();
// The view is named even if it is the default, since the server may have restarted with another.
waitForChange().then((address) => reloadInView(address, document.querySelector(".preview-switch [aria-current]")));
