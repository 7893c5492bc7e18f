// Reloads the page when the site changes, and keeps the reader's place across it.

const generation = new URL(import.meta.url).searchParams.get("generation");
const placeKey = `casebook-place:${location.pathname}`;
// An error page is short, and must not make us forget the place in the page that it stands for.
const isErrorPage = document.body.classList.contains("preview-page");

/** @returns {void} */
function reload() {
  if (!isErrorPage) {
    const open = [...document.querySelectorAll("details")].map((details) => details.open);
    sessionStorage.setItem(placeKey, JSON.stringify({ top: scrollY, open }));
  }
  // The browser would put back an old place of its own, after ours.
  history.scrollRestoration = "manual";
  location.reload();
}

/** @returns {void} */
function restorePlace() {
  const saved = sessionStorage.getItem(placeKey);
  if (saved === null || isErrorPage) return;
  sessionStorage.removeItem(placeKey);
  /** @type {{ top: number, open: boolean[] }} */
  const place = JSON.parse(saved);
  document.querySelectorAll("details").forEach((details, at) => {
    details.open = place.open[at] ?? details.open;
  });
  scrollTo(0, place.top);
  addEventListener("pagehide", () => (history.scrollRestoration = sessionStorage.getItem(placeKey) ? "manual" : "auto"));
}

/**
 * A hidden tab lets go of its connection: a browser allows only six to one server.
 * @returns {Promise<void>}
 */
async function waitForChange() {
  for (;;) {
    const hidden = new AbortController();
    document.onvisibilitychange = () => hidden.abort();
    try {
      const path = document.hidden ? "/_preview/generation" : `/_preview/generation?after=${generation}`;
      const response = await fetch(path, { signal: hidden.signal });
      if ((await response.text()) !== generation) return;
    } catch {
      // The server is restarting, or the tab changed sides; ask again shortly.
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

for (const link of document.querySelectorAll(".preview-switch a")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    await fetch(`/_preview/generation${link.getAttribute("href")}`);
    const url = new URL(location.href);
    url.searchParams.delete("view");
    history.replaceState(null, "", url);
    reload();
  });
}
restorePlace();
waitForChange().then(reload);
