// Signing in and out, and showing a member what a gated page withholds.

import { Failure, checkInvitation, openMechanism, requireSupport } from "./open.js";
import { replacePage } from "./replace.js";

export { openMechanism };

/**
 * @typedef {object} Context
 * @property {URL} root the site's
 * @property {string} [page] this page's path, if it has a sealed part
 * @property {string} [sealed] the path of its mechanism's sealed file
 * @property {string | null} invitation the one that this browser holds
 * @property {string} fragment of the link that led here, if that was an invitation
 * @property {typeof import("./seal.js")} scheme
 * @property {(invitation: string | null) => void} remember
 * @property {() => void} offerSignIn
 * @property {() => void} [markDownloadsPublic] an entry script that a site has overridden may lack it
 */

/** What the header says of the invitation that this browser holds. */
const STATES = { checking: "Checking your invitation…", valid: "Signed in", revoked: "Invitation revoked", unknown: "Sign-in failed" };
const RELOADED = "casebook-reloaded";

/** @param {Context} context */
export function start(context) {
  const form = document.getElementById("sign-in");
  if (form instanceof HTMLFormElement) takeInvitations(context, form);
  else openPage(context);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * Shows the state in the header, and the parts of the page that go with it.
 * @param {Context} context
 * @param {keyof typeof STATES} state
 */
function showState({ remember, offerSignIn }, state) {
  const signOut = element("button", { type: "button", className: "sign-out", textContent: "Sign out" });
  signOut.addEventListener("click", () => {
    remember(null);
    location.reload();
  });
  const hasFailed = state === "revoked" || state === "unknown";
  const session = document.getElementById("member-session") ?? element("span", { id: "member-session", className: "facts" });
  session.replaceChildren(element("span", { className: `tag ${hasFailed ? "failing" : "gated"}`, textContent: STATES[state] }), signOut);
  (document.querySelector(".masthead .bar") ?? document.querySelector("header") ?? document.body).append(session);

  document.querySelectorAll(".for-visitors").forEach((part) => part.toggleAttribute("hidden", state !== "revoked"));
  document.querySelectorAll(".for-members").forEach((part) => part.toggleAttribute("hidden", state !== "valid"));
  // The invitation is kept, since a later publish may bring it back.
  if (state === "revoked") offerSignIn();
}

/**
 * @param {Context} context
 * @param {Failure} failure
 */
function showFailedState(context, failure) {
  showState(context, failure.kind === "refused" ? "revoked" : "unknown");
}

/**
 * @param {Context} context
 * @param {HTMLFormElement} form
 */
function takeInvitations(context, form) {
  const status = document.getElementById("member-status") ?? form.insertAdjacentElement("beforebegin", element("p", { role: "status" }));
  if (!(status instanceof HTMLElement)) return;
  const box = form.querySelector("input");

  /** @param {string} link */
  const take = async (link) => {
    const isStored = link === context.invitation;
    status.textContent = "Checking the invitation…";
    try {
      await signIn(context, link);
    } catch (error) {
      status.textContent = Failure.from(error).message;
      if (isStored) showFailedState(context, Failure.from(error));
      // The address bar no longer has it, and it may be worth another try.
      else if (box) box.value = link;
      return box?.focus();
    }
    const next = nextPage(context.root);
    if (next) return location.replace(next);
    // A member who came here signed in may have another link to try.
    form.hidden = !isStored;
    showState(context, "valid");
    const home = element("a", { href: new URL("index.html", context.root).href, textContent: "Go to the archive" });
    status.replaceChildren("You are signed in, and every gated page now shows its repair. ", home);
    status.focus();
  };

  form.hidden = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    take(box?.value ?? "");
  });
  const link = context.fragment || context.invitation;
  if (link) return take(link);
  try {
    requireSupport();
    box?.focus();
  } catch (error) {
    status.textContent = Failure.from(error).message;
  }
}

/**
 * Returns the page of this site that the reader was on, at its repair unless they were elsewhere in it.
 * @param {URL} root
 */
function nextPage(root) {
  const given = new URLSearchParams(location.search).get("next");
  const next = given && element("a", { href: /^\/(?![/\\])/.test(given) ? given : `${root}${given}` });
  if (!next || !next.href.startsWith(root.href) || next.pathname === location.pathname) return null;
  return next.href.includes("#") ? next.href.replace(/#$/, "") : `${next.href}#fixed`;
}

/**
 * @param {Context} context
 * @param {string} link
 */
async function signIn(context, link) {
  const invitation = context.scheme.invitationIn(link);
  if (!invitation) throw new Failure("malformed");
  await checkInvitation({ ...context, invitation });
  try {
    context.remember(invitation);
  } catch {
    throw new Failure("storage");
  }
}

/**
 * Checks the invitation and, if the page has a sealed part, opens it.
 * @param {Context} context
 */
async function openPage(context) {
  const progress = element("p", { role: "status", textContent: "Opening the repair…" });
  if (context.sealed) document.querySelector("[data-member-only]")?.append(progress);
  document.getElementById("member-status")?.remove();
  showState(context, "checking");
  try {
    if (context.sealed) await showMemberVersion(context);
    else await checkInvitation(context);
    showState(context, "valid");
  } catch (error) {
    progress.remove();
    showFailure(context, Failure.from(error));
  }
}

/** @param {Context} context */
async function showMemberVersion(context) {
  const file = await openMechanism(context);
  const page = file?.(context.page ?? "");
  if (!file || !page) return reloadOnce();
  sessionStorage.removeItem(RELOADED);
  replacePage(context.root, await page.text(), file);
}

/**
 * Says at the top of the page why it is the public one, and that its downloads are too.
 * @param {Context} context
 * @param {Failure} failure
 */
function showFailure(context, failure) {
  showFailedState(context, failure);
  const again = element("button", { type: "button", className: "button", textContent: "Try again" });
  again.addEventListener("click", () => openPage(context));
  const status = element("p", { id: "member-status", className: "member-failure", role: "alert" });
  const consequence = context.sealed ? " This is the public page. " : " ";
  status.append(element("strong", { textContent: failure.message }), consequence, again);
  (document.querySelector("main") ?? document.body).prepend(status);
  context.markDownloadsPublic?.();
}

/** The site no longer seals this page as it did when the page was loaded. */
function reloadOnce() {
  if (sessionStorage.getItem(RELOADED) === location.pathname) {
    sessionStorage.removeItem(RELOADED);
    throw new Failure("missing");
  }
  sessionStorage.setItem(RELOADED, location.pathname);
  location.reload();
}
