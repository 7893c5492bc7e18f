// Downloads and opens a sealed file with a member's invitation, or finds out why that fails.

import { TimedOut, download, isPage } from "../download.js";

/**
 * @typedef {object} Reader
 * @property {URL} root the site's
 * @property {string | null} invitation
 * @property {typeof import("./seal.js")} scheme
 *
 * @typedef {object} Answer the host's, for one file
 * @property {Uint8Array<ArrayBuffer>} [bytes]
 * @property {string} [instead] what it gave in place of the file
 */

const MESSAGES = {
  refused: "This invitation is wrong, or has been revoked. A new one works only once the site has been published.",
  malformed: "That is not a whole invitation link. Copy all of it, to its last character.",
  download: "A download failed. Check your connection, and try again.",
  timeOut: "The site sent nothing for ten seconds. Check your connection, and try again.",
  host: "The site's host answers with INSTEAD in place of the members' files, so your invitation could not be checked. Try again, or tell the site's maintainer.",
  oldSlot: "The site's host or a cache gives an old copy of your key. Try again later, or tell the site's maintainer.",
  damaged: "A sealed file is damaged, so nothing of it is shown. Try again, or tell the site's maintainer.",
  changed: "The site is changing, and its files do not match yet. Try again in a minute.",
  missing: "This page's sealed file is missing from the site. Try again, or tell the site's maintainer.",
  insecure: "This page is not on HTTPS, and a browser opens sealed repairs only there.",
  tooOld: "This browser is too old to open members' pages. They need Chrome 103, Firefox 113, Safari 16.4 or later.",
  storage: "This browser lets the site store nothing, so it cannot stay signed in.",
};
/** A sealed file with nothing in it, which every site with members has. */
const EPOCH_FILE = "sealed/epoch.bin";
/** A file that no site has. */
const ABSENT_FILE = "sealed/absent.bin";
/** Milliseconds to wait while a publish is under way, before each further try. */
const RETRIES = [300, 1000, 2000, 4000];

export class Failure extends Error {
  /**
   * @param {keyof typeof MESSAGES} kind
   * @param {string} [instead]
   */
  constructor(kind, instead = "") {
    super(MESSAGES[kind].replace("INSTEAD", instead));
    this.kind = kind;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Failure ? error : new Failure("damaged");
  }
}

/** Throws if this browser cannot open a sealed file here. */
export function requireSupport() {
  if (!isSecureContext) throw new Failure("insecure");
  if (!globalThis.crypto?.subtle || !globalThis.DecompressionStream) throw new Failure("tooOld");
}

/**
 * @param {Reader} reader
 * @param {string} path
 * @param {"fresh" | "revalidated"} copy a fresh one has an address that no cache has seen
 * @returns {Promise<Answer>}
 */
async function get({ root }, path, copy) {
  const address = new URL(copy === "fresh" ? `${path}?t=${Date.now()}` : path, root);
  const { response, content } = await download(address, { cache: "no-cache" }).catch((error) => {
    throw new Failure(error instanceof TimedOut ? "timeOut" : "download");
  });
  if (response.status >= 500 || response.status === 429) throw new Failure("download");
  if (!response.ok) return { instead: `status ${response.status}` };
  return isPage(response) ? { instead: "a web page" } : { bytes: new Uint8Array(await content.arrayBuffer()) };
}

/**
 * Tells a revoked invitation from a host's fault. For a missing file, a bucket that cannot be listed
 * says 403 and some hosts send the home page, so the slot is compared with two files that are known.
 * @param {Reader} reader
 * @param {Answer} slot
 */
async function whyNoSlot(reader, slot) {
  const [present, absent] = await Promise.all([EPOCH_FILE, ABSENT_FILE].map((path) => get(reader, path, "fresh")));
  const isMissing = [absent.instead, "status 404", "status 410"].includes(slot.instead);
  return present.bytes && isMissing ? new Failure("refused") : new Failure("host", slot.instead);
}

/**
 * Returns the key to the sealed files. It is never stored, so a revoked invitation ends with the next page.
 * @param {Reader} reader
 */
async function epochKey(reader) {
  const { scheme, invitation } = reader;
  const slot = await get(reader, await scheme.slotPath(invitation ?? ""), "fresh");
  if (!slot.bytes) throw await whyNoSlot(reader, slot);
  const key = await scheme.openSlot(invitation ?? "", slot.bytes);
  if (!key) throw new Failure("damaged");
  return key;
}

/**
 * A publish replaces slots and sealed files one by one, so for a while they may not match.
 * @param {Reader} reader
 * @param {string} path
 * @returns {Promise<Uint8Array<ArrayBuffer> | null>} nothing if the site has no such file
 */
async function openSealed(reader, path) {
  requireSupport();
  for (const wait of [0, ...RETRIES]) {
    if (wait) await new Promise((resolve) => setTimeout(resolve, wait));
    const [key, { bytes }] = await Promise.all([epochKey(reader), get(reader, path, wait ? "fresh" : "revalidated")]);
    if (!bytes) return null;
    const opened = await reader.scheme.unseal(key, path, bytes);
    if (opened === "damaged") throw new Failure("damaged");
    if (opened !== "other epoch") return opened;
  }
  const [key, { bytes }] = await Promise.all([epochKey(reader), get(reader, EPOCH_FILE, "fresh")]);
  const isSlotOld = bytes && (await reader.scheme.unseal(key, EPOCH_FILE, bytes)) === "other epoch";
  throw new Failure(isSlotOld ? "oldSlot" : "changed");
}

/**
 * Throws unless the invitation opens the site as it is now.
 * @param {Reader} reader
 */
export async function checkInvitation(reader) {
  await openSealed(reader, EPOCH_FILE);
}

/**
 * Returns a mechanism's files as members get them, or nothing if the site has no such sealed file.
 * @param {Reader & { sealed?: string }} reader
 */
export async function openMechanism(reader) {
  const parcel = await openSealed(reader, reader.sealed ?? "");
  return parcel && reader.scheme.unpack(parcel);
}
