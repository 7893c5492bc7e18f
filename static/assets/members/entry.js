// All that a visitor who is not signed in downloads of the members' code.
"use strict";

{
  const { root: wayUp, session, seal = "", page, sealed } = document.currentScript?.dataset ?? {};
  const root = new URL(wayUp || "./", location.href);
  // Several sites can share an origin.
  const storageKey = `casebook-invitation:${root.pathname}`;
  const stored = () => {
    try {
      return localStorage.getItem(storageKey);
    } catch {
      return null;
    }
  };
  const invitation = stored();
  const signInPage = (next = "") => `${root}sealed/sign-in.html?next=${encodeURIComponent(next)}`;

  const offerSignIn = () => {
    const marker = document.querySelector("[data-member-only]");
    // An older template has no link of its own.
    if (page && marker && !marker.querySelector(".member-sign-in")) {
      const link = marker.appendChild(document.createElement("p")).appendChild(document.createElement("a"));
      Object.assign(link, { className: "button member-sign-in", textContent: "Sign in with your invitation" });
    }
    for (const link of document.querySelectorAll(".member-sign-in")) {
      const place = location.hash || (marker?.contains(link) ? "#fixed" : "#");
      link.setAttribute("href", signInPage(location.pathname + location.search + place));
    }
  };

  // Another tab has signed in or out, perhaps while this page was in the back/forward cache.
  let known = invitation;
  const follow = () => stored() !== known && location.reload();
  addEventListener("storage", follow);
  addEventListener("pageshow", follow);

  /** @param {string | null} next */
  const remember = (next) => {
    if (next === null) localStorage.removeItem(storageKey);
    else localStorage.setItem(storageKey, next);
    known = next;
  };

  // At once, so that a failure below cannot leave a link's secret in the address bar.
  const isInvited = () => /^#invite(=|%3d)/i.test(location.hash);
  const fragment = isInvited() ? location.hash : "";
  if (fragment) history.replaceState(null, "", location.pathname + location.search);
  addEventListener("hashchange", () => (isInvited() ? location.reload() : invitation || offerSignIn()));

  const form = document.getElementById("sign-in");
  if (fragment && !form) {
    location.replace(signInPage(page) + fragment);
  } else if (invitation || form) {
    // Until the page has opened, these are the public files. `session.js` follows a held link.
    const downloads = sealed ? [...document.querySelectorAll("main :is([href$='.zip'], [href$='.json']):not([href*='/'])")] : [];
    for (const link of downloads) {
      link.addEventListener("click", (event) => {
        if (link.hasAttribute("data-public")) return;
        event.preventDefault();
        link.toggleAttribute("data-held", true);
      });
    }
    const markDownloadsPublic = () => {
      for (const link of downloads) {
        if (!link.hasAttribute("data-public")) link.append(" (public version)");
        link.toggleAttribute("data-public", true);
        link.removeAttribute("data-held");
      }
    };
    const hideForVisitors = (/** @type {boolean} */ isHidden) => document.querySelectorAll(".for-visitors").forEach((part) => part.toggleAttribute("hidden", isHidden));
    if (invitation) hideForVisitors(true);
    const modules = Promise.all([session, seal].map((path) => import(new URL(path ?? "", root).href)));
    /** For the practice page, which opens the sealed file of the case that it shows. */
    const casebookUnseal = (/** @type {string} */ file) =>
      modules.then(([{ openMechanism }, scheme]) => openMechanism({ root, sealed: file, invitation, scheme }));
    Object.assign(globalThis, { casebookUnseal });

    const failure = Object.assign(document.createElement("p"), { className: "member-failure", role: "alert" });
    const fail = (/** @type {unknown} */ error) => {
      failure.textContent = error instanceof SyntaxError ? "This browser is too old to open members' pages." : "A download failed. Check your connection, and reload.";
      document.querySelector("main")?.prepend(failure);
      hideForVisitors(false);
      offerSignIn();
      markDownloadsPublic();
    };
    const timer = setTimeout(fail, 10_000);
    modules.finally(() => clearTimeout(timer)).then(([{ start }, scheme]) => {
      failure.remove();
      start({ root, page, sealed, invitation, fragment, scheme, remember, offerSignIn, markDownloadsPublic });
    }, fail);
  } else {
    offerSignIn();
  }
}
