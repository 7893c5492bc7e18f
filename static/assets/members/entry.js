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
  const marker = document.querySelector("[data-member-only]");

  const offerSignIn = () => {
    if (!marker || !page || marker.querySelector(".member-sign-in")) return;
    const link = marker.appendChild(document.createElement("p")).appendChild(document.createElement("a"));
    link.className = "button member-sign-in";
    link.href = new URL(`sealed/sign-in.html?next=${page}`, root).href;
    link.textContent = "Sign in with your invitation";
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
  addEventListener("hashchange", () => isInvited() && location.reload());

  const form = document.getElementById("sign-in");
  if (fragment && !form) {
    location.replace(new URL(`sealed/sign-in.html?next=${page ?? ""}${fragment}`, root));
  } else if (invitation || form) {
    const modules = Promise.all([session, seal].map((path) => import(new URL(path ?? "", root).href)));
    /** For the practice page, which opens the sealed file of the case that it shows. */
    const casebookUnseal = (/** @type {string} */ file) =>
      modules.then(([{ openMechanism }, scheme]) => openMechanism({ root, sealed: file, invitation, scheme }));
    Object.assign(globalThis, { casebookUnseal });
    modules.then(
      ([{ start }, scheme]) => start({ root, page, sealed, invitation, fragment, scheme, remember, offerSignIn }),
      () => (marker ?? document.getElementById("member-status"))?.append("A download failed. Check your connection, and reload."),
    );
  } else {
    offerSignIn();
  }
}
