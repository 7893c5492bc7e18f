// Version 1 of the sealing scheme, from the reader's side. It fetches nothing and shows nothing.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const MAGIC = "CBS1";
const EPOCH_ID_BYTES = 8;
const HEADER_BYTES = MAGIC.length + EPOCH_ID_BYTES;
const NONCE_BYTES = 12;
const NAME_BYTES = 16;

/** @param {string} text */
const encoded = (text) => new TextEncoder().encode(text);

/** @param {Bytes} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * @param {Bytes} secret
 * @param {string} purpose
 * @returns {Promise<Bytes>}
 */
async function derive(secret, purpose) {
  const key = await crypto.subtle.importKey("raw", secret, "HKDF", false, ["deriveBits"]);
  const parameters = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: encoded(`casebook 1 ${purpose}`) };
  return new Uint8Array(await crypto.subtle.deriveBits(parameters, key, 256));
}

/**
 * @param {Bytes} key
 * @param {Bytes} header what the file's own should be
 * @param {string} path
 * @param {Bytes} file
 * @returns {Promise<Bytes | null>} nothing unless it is whole, and was sealed for this path
 */
async function decrypt(key, header, path, file) {
  const iv = file.subarray(HEADER_BYTES, HEADER_BYTES + NONCE_BYTES);
  const additionalData = new Uint8Array([...header, ...encoded(path)]);
  const aes = await crypto.subtle.importKey("raw", key, "AES-GCM", false, ["decrypt"]);
  try {
    const parameters = { name: "AES-GCM", iv, additionalData };
    return new Uint8Array(await crypto.subtle.decrypt(parameters, aes, file.subarray(HEADER_BYTES + NONCE_BYTES)));
  } catch {
    return null;
  }
}

/**
 * The invitation in a link, however a mail program has wrapped or escaped it.
 * @param {string} link
 * @returns {string | null}
 */
export function invitationIn(link) {
  // Whatever follows its last digit is the rest of the mail.
  return /1\.[0-9a-f]{64}/.exec(link.toLowerCase().replace(/\s|>/g, ""))?.[0] ?? null;
}

/** @param {string} invitation */
function secretOf(invitation) {
  return Uint8Array.from(invitation.slice("1.".length).match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** @param {string} invitation */
export async function slotPath(invitation) {
  const name = await derive(secretOf(invitation), "slot name");
  return `sealed/slots/${hex(name.subarray(0, NAME_BYTES))}.bin`;
}

/**
 * @param {string} invitation
 * @param {Bytes} slot
 * @returns {Promise<Bytes | null>} the epoch key
 */
export async function openSlot(invitation, slot) {
  const key = await derive(secretOf(invitation), "slot key");
  return decrypt(key, slot.subarray(0, HEADER_BYTES), await slotPath(invitation), slot);
}

/**
 * @param {Bytes} epochKey
 * @param {string} path
 * @param {Bytes} file
 * @returns {Promise<Bytes | "damaged" | "other epoch">}
 */
export async function unseal(epochKey, path, file) {
  const epochId = (await derive(epochKey, "epoch id")).subarray(0, EPOCH_ID_BYTES);
  const header = new Uint8Array([...encoded(MAGIC), ...epochId]);
  const plaintext = await decrypt(await derive(epochKey, "seal key"), header, path, file);
  if (hex(file.subarray(0, HEADER_BYTES)) === hex(header)) return plaintext ?? "damaged";
  const isOurs = hex(file.subarray(0, MAGIC.length)) === hex(encoded(MAGIC)) && file.length > HEADER_BYTES;
  // If it opens under the right header, it is only its own header that is wrong.
  return isOurs && !plaintext ? "other epoch" : "damaged";
}

/**
 * @param {Bytes} parcel
 * @returns {Promise<(path: string) => Blob | null>} each of its files, by its path in the site
 */
export async function unpack(parcel) {
  const length = new DataView(parcel.buffer, parcel.byteOffset).getUint32(0);
  const packed = new Blob([parcel.subarray(4, 4 + length)]).stream();
  const bytes = new Uint8Array(await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
  const lineBreak = bytes.indexOf(10);
  const pool = bytes.subarray(lineBreak + 1);
  /** @type {Map<string, [number, number][]>} */
  const stretches = new Map(Object.entries(JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineBreak)))));
  return (path) => {
    const parts = stretches.get(path)?.map(([start, end]) => pool.subarray(start, end));
    return parts ? new Blob(parts) : null;
  };
}
