// Reloads the page when the site changes, and keeps the reader's place across it.

const given = new URL(import.meta.url).searchParams;
const PLACE = "casebook-place";
// An error page is short, and must not make us forget the place in the page that it stands for.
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
    sessionStorage.setItem(PLACE, JSON.stringify({ top: scrollY, open }));
  }
  // The browser would put back an old place of its own, after ours.
  history.scrollRestoration = "manual";
  history.replaceState(history.state, "", address);
  location.reload();
}

/** @returns {void} */
function restorePlace() {
  const saved = sessionStorage.getItem(PLACE);
  if (saved === null || isErrorPage) return;
  sessionStorage.removeItem(PLACE);
  /** @type {{ top: number, open: boolean[] }} */
  const place = JSON.parse(saved);
  document.querySelectorAll("details").forEach((details, at) => {
    details.open = place.open[at] ?? details.open;
  });
  scrollTo(0, place.top);
  addEventListener("pagehide", () => (history.scrollRestoration = sessionStorage.getItem(PLACE) ? "manual" : "auto"));
}

/**
 * A hidden tab lets go of its connection: a browser allows only six to one server.
 * @returns {Promise<URL>} where this page is now: a new ID or base URL moves it
 */
async function waitForChange() {
  const generation = given.get("generation");
  let failures = 0;
  for (;;) {
    const hidden = new AbortController();
    document.onvisibilitychange = () => hidden.abort();
    try {
      const path = document.hidden ? "/_preview/generation" : `/_preview/generation?after=${generation}`;
      const response = await fetch(path, { signal: hidden.signal });
      if ((await response.text()) !== generation) return await presentAddress();
      failures = 0;
    } catch {
      // Leaving the page fails a request too, once.
      if (!hidden.signal.aborted && ++failures === 2) document.body.append(stopped);
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

/** @returns {Promise<URL>} */
async function presentAddress() {
  const [address, page] = [new URL(location.href), given.get("page")];
  if (page !== null) address.pathname = await (await fetch(`/_preview/follow?${new URLSearchParams({ page })}`)).text();
  return address;
}

for (const link of document.querySelectorAll(".preview-switch a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const address = new URL(location.href);
    address.searchParams.set("view", new URLSearchParams(link.getAttribute("href") ?? "").get("view") ?? "");
    reloadAt(address);
  });
}
restorePlace();
waitForChange().then(reloadAt);
