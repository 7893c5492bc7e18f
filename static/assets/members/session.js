// Signing in and out, and showing a member what a gated page withholds.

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
 */

const MESSAGES = {
  refused: "This invitation is wrong, or has been revoked. A new one works only once the site has been published.",
  malformed: "That is not a whole invitation link. Copy all of it, to its last character.",
  download: "A download failed. Check your connection, and try again.",
  damaged: "A sealed file is damaged, so nothing of it is shown. Try again, or tell the site's maintainer.",
  changed: "The site is changing, and its files do not match yet. Try again in a minute.",
  missing: "This page's sealed file is missing from the site. Try again, or tell the site's maintainer.",
  insecure: "This page is not on HTTPS, and a browser opens sealed repairs only there.",
  storage: "This browser lets the site store nothing, so it cannot stay signed in.",
};
/** Milliseconds to wait while a publish is under way, before each further try. */
const RETRIES = [300, 1000, 2000, 4000];
const RELOADED = "casebook-reloaded";

class Failure extends Error {
  /** @param {keyof typeof MESSAGES} kind */
  constructor(kind) {
    super(MESSAGES[kind]);
    this.kind = kind;
  }
}

/** @param {Context} context */
export function start(context) {
  if (context.invitation) showSignedIn(context);
  const form = document.getElementById("sign-in");
  if (form instanceof HTMLFormElement) takeInvitations(context, form);
  else if (context.sealed) showRepair(context, statusLine());
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** @param {Context} context */
function showSignedIn({ remember }) {
  if (document.getElementById("member-session")) return;
  const signOut = element("button", { type: "button", className: "sign-out", textContent: "Sign out" });
  signOut.addEventListener("click", () => {
    remember(null);
    location.reload();
  });
  const session = element("span", { id: "member-session", className: "facts" });
  session.append(element("span", { className: "tag gated", textContent: "Signed in" }), signOut);
  (document.querySelector(".masthead .bar") ?? document.querySelector("header") ?? document.body).append(session);
}

/**
 * @param {Context} context
 * @param {string} path
 * @returns {Promise<Uint8Array<ArrayBuffer> | null>} nothing if the site has no such file
 */
async function download({ root }, path) {
  try {
    const response = await fetch(new URL(path, root), { cache: "no-cache" });
    // For a missing file, a bucket that cannot be listed says 403, and some hosts send the home page.
    const isPage = response.ok && response.headers.get("Content-Type")?.startsWith("text/html");
    if ([403, 404, 410].includes(response.status) || isPage) return null;
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
  } catch {
    // Whatever went wrong on the way, it is the same to a reader.
  }
  throw new Failure("download");
}

/**
 * It is never stored, so a revoked invitation ends with the next page.
 * @param {Context} context
 * @param {string} invitation
 */
async function epochKey(context, invitation) {
  if (!isSecureContext) throw new Failure("insecure");
  const slot = await download(context, await context.scheme.slotPath(invitation));
  if (!slot) throw new Failure("refused");
  const key = await context.scheme.openSlot(invitation, slot);
  if (!key) throw new Failure("damaged");
  return key;
}

/**
 * @param {Context} context
 * @param {HTMLFormElement} form
 */
function takeInvitations(context, form) {
  const status = document.getElementById("member-status") ?? statusLine();
  const box = form.querySelector("input");

  /** @param {string} link */
  const take = async (link) => {
    status.textContent = "Checking the invitation…";
    try {
      await signIn(context, link);
    } catch (error) {
      status.textContent = error instanceof Failure ? error.message : MESSAGES.damaged;
      // The address bar no longer has it, and it may be worth another try.
      if (box) box.value = link;
      return;
    }
    const next = new URL(new URLSearchParams(location.search).get("next") ?? "", context.root);
    const isInSite = next.href.startsWith(context.root.href) && next.href !== context.root.href;
    if (isInSite) return location.replace(`${next.href.split("#")[0]}#fixed`);
    form.hidden = true;
    showSignedIn(context);
    const home = element("a", { href: new URL("index.html", context.root).href, textContent: "Go to the archive" });
    status.replaceChildren("You are signed in, and every gated page now shows its repair. ", home);
    status.focus();
  };

  form.hidden = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    take(box?.value ?? "");
  });
  if (context.fragment) take(context.fragment);
  else if (!isSecureContext) status.textContent = MESSAGES.insecure;
  else box?.focus();
}

/**
 * @param {Context} context
 * @param {string} link
 */
async function signIn(context, link) {
  const invitation = context.scheme.invitationIn(link);
  if (!invitation) throw new Failure("malformed");
  await epochKey(context, invitation);
  try {
    context.remember(invitation);
  } catch {
    throw new Failure("storage");
  }
}

function statusLine() {
  const status = element("p", { id: "member-status", role: "status" });
  const marker = document.querySelector("[data-member-only]");
  if (marker) marker.append(status);
  else (document.querySelector("main") ?? document.body).prepend(status);
  return status;
}

/**
 * @param {Context} context
 * @param {HTMLElement} status
 */
async function showRepair(context, status) {
  const isGated = document.querySelector("[data-member-only]");
  status.textContent = isGated ? "Opening the repair…" : "Opening the members' part of this page…";
  try {
    const file = await openMechanism(context);
    const page = file?.(context.page ?? "");
    if (!file || !page) return reloadOnce();
    sessionStorage.removeItem(RELOADED);
    replacePage(context, await page.text(), file);
    // A theme with no main element has just had its header replaced too.
    showSignedIn(context);
  } catch (error) {
    const failure = error instanceof Failure ? error : new Failure("damaged");
    status.replaceChildren(element("strong", { textContent: failure.message }), " ");
    // The invitation is kept: a host can refuse a file by mistake, too.
    if (failure.kind === "refused") context.offerSignIn();
    const again = element("button", { type: "button", className: "button", textContent: "Try again" });
    again.addEventListener("click", () => showRepair(context, status));
    status.append(again);
  }
}

/**
 * A publish replaces slots and sealed files one by one, so for a while they may not match.
 * @param {Context} context
 */
export async function openMechanism(context) {
  const { scheme, sealed = "", invitation } = context;
  for (const wait of [0, ...RETRIES]) {
    if (wait) await new Promise((resolve) => setTimeout(resolve, wait));
    const [key, file] = await Promise.all([epochKey(context, invitation ?? ""), download(context, sealed)]);
    if (!file) return null;
    const parcel = await scheme.unseal(key, sealed, file);
    if (parcel === "damaged") throw new Failure("damaged");
    if (parcel !== "other epoch") return scheme.unpack(parcel);
  }
  throw new Failure("changed");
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

/**
 * @param {Context} context
 * @param {string} html the same page, as members get it
 * @param {(path: string) => Blob | null} file
 */
function replacePage({ root }, html, file) {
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
  shown.replaceChildren(...whole.childNodes);

  for (const link of shown.querySelectorAll("a")) {
    const download = sealedAt(link.href);
    if (download) Object.assign(link, { href: URL.createObjectURL(download), download: download.name });
  }
  shown.dispatchEvent(new Event("casebook:replaced", { bubbles: true }));

  const target = document.getElementById(location.hash.slice(1));
  target?.setAttribute("tabindex", "-1");
  target?.focus({ preventScroll: true });
  target?.scrollIntoView();
}
