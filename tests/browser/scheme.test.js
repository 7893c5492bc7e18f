// The scheme of docs/formats.md, worked through with WebCrypto alone, against the vectors that Rust must meet.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { invitationIn, openSlot, slotPath, unseal } from "../../static/assets/members/seal.js";

const vectors = JSON.parse(readFileSync(new URL("../../src/members/vectors.json", import.meta.url)));
const bytes = (hex) => Buffer.from(hex, "hex");
const { subtle } = crypto;

async function derive(secret, salt, purpose) {
  const key = await subtle.importKey("raw", secret, "HKDF", false, ["deriveBits"]);
  const info = Buffer.from(`casebook 1 ${purpose}`);
  return Buffer.from(await subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt: bytes(salt), info }, key, 256));
}

const siteKey = bytes(vectors.site_key.slice(-64));
const invitation = await derive(siteKey, vectors.member_id, "invitation");
const epochKey = await derive(siteKey, vectors.salt, "epoch key");

async function encrypt(key, path, plaintext) {
  const header = Buffer.concat([Buffer.from("CBS1"), (await derive(epochKey, "", "epoch id")).subarray(0, 8)]);
  const nonceKey = await derive(siteKey, vectors.salt, "nonce key");
  const hmac = await subtle.importKey("raw", nonceKey, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const iv = Buffer.from(await subtle.sign("HMAC", hmac, Buffer.concat([Buffer.from(`${path}\0`), plaintext]))).subarray(0, 12);
  const aes = await subtle.importKey("raw", key, "AES-GCM", false, ["encrypt"]);
  const additionalData = Buffer.concat([header, Buffer.from(path)]);
  const sealed = await subtle.encrypt({ name: "AES-GCM", iv, additionalData }, aes, plaintext);
  return Buffer.concat([header, iv, Buffer.from(sealed)]).toString("hex");
}

test("WebCrypto gives the fixed vectors", async () => {
  const name = async (secret, purpose) => (await derive(secret, "", purpose)).toString("hex", 0, 16);
  const slot_path = `sealed/slots/${await name(invitation, "slot name")}.bin`;
  const computed = {
    fingerprint: await name(siteKey, "fingerprint"),
    fragment: `#invite=1.${invitation.toString("hex")}`,
    slot_path,
    slot: await encrypt(await derive(invitation, "", "slot key"), slot_path, epochKey),
    sealed: await encrypt(await derive(epochKey, "", "seal key"), vectors.path, Buffer.from(vectors.plaintext)),
  };
  assert.deepEqual(vectors, { ...vectors, ...computed });
});

test("the site's own script opens them, and nothing that differs by a bit or a byte", async () => {
  const held = invitationIn(`<https://example.org/sealed/sign-in.html${vectors.fragment.toUpperCase().replace(/.{40}/, "$&\n> ")}>.`);
  assert.equal(await slotPath(held), vectors.slot_path);
  for (const closing of ["\n\nBest regards", "Dear 1.", " face"]) assert.equal(invitationIn(vectors.fragment + closing), held);
  const key = await openSlot(held, bytes(vectors.slot));
  const open = (file, path = vectors.path) => unseal(key, path, file);
  assert.equal(Buffer.from(await open(bytes(vectors.sealed))).toString(), vectors.plaintext);
  assert.equal(await open(bytes(vectors.sealed), vectors.path.replace("0", "1")), "damaged");
  for (const [hex, opens, refusal] of [[vectors.sealed, open, "damaged"], [vectors.slot, (slot) => openSlot(held, slot), null]]) {
    for (let at = 0; at < hex.length / 2; at++) {
      const altered = bytes(hex);
      altered[at] ^= 1;
      assert.equal(await opens(altered), refusal, `byte ${at} altered`);
      assert.equal(await opens(bytes(hex).subarray(0, at)), refusal, `cut at ${at}`);
    }
  }
});
