//! Version 1 of the sealing scheme, built on WebCrypto's HKDF-SHA-256, HMAC-SHA-256 and
//! AES-256-GCM.
//!
//! No secret here is `Debug` or `Display`, so none can reach a message by accident.

use ring::rand::{SecureRandom, SystemRandom};
use ring::{aead, hmac};
use serde::{Deserialize, Serialize};

use crate::model::keys::{INVITATION_PREFIX, SITE_KEY_PREFIX};
use crate::model::{Digest, Kind, Problem, Result};

const MAGIC: &[u8] = b"CBS1";
const EPOCH_ID_BYTES: usize = 8;
/// The length of a slot's name and of a key's fingerprint.
const NAME_BYTES: usize = 16;

type Key = [u8; 32];

/// 32 random bytes that need not be kept secret: a member's ID, or a salt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RandomBytes(pub Key);

/// The secret from which every other key is derived.
pub struct SiteKey(Key);

/// The secret in one member's link, which opens their slot.
pub struct Invitation(Key);

/// The keys in use from one removal of a member to the next.
pub struct Epoch {
    /// The key that each member's slot holds.
    key: Key,
    /// The key from which nonces are derived. Members never get it.
    nonce_key: hmac::Key,
}

impl RandomBytes {
    pub fn new() -> Result<Self> {
        let mut bytes = Key::default();
        let filled = SystemRandom::new().fill(&mut bytes);
        filled
            .map(|()| Self(bytes))
            .map_err(|_| Problem::error(Kind::System, "the system gives no random numbers"))
    }
}

impl TryFrom<String> for RandomBytes {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Digest::parse(text.trim())
            .map(|digest| Self(digest.0))
            .ok_or("expected 64 hexadecimal digits")
    }
}

impl From<RandomBytes> for String {
    fn from(random: RandomBytes) -> Self {
        hex::encode(random.0)
    }
}

impl SiteKey {
    pub fn generate() -> Result<Self> {
        RandomBytes::new().map(|random| Self(random.0))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.trim_start_matches('\u{feff}').trim().to_ascii_lowercase();
        Digest::parse(digits.strip_prefix(SITE_KEY_PREFIX)?).map(|digest| Self(digest.0))
    }

    pub fn to_text(&self) -> String {
        format!("{SITE_KEY_PREFIX}{}", hex::encode(self.0))
    }

    pub(super) fn as_digest(&self) -> Digest {
        Digest(self.0)
    }

    pub fn fingerprint(&self) -> String {
        hex::encode(&derive(&self.0, b"", "fingerprint")[..NAME_BYTES])
    }

    pub fn invitation(&self, member: &RandomBytes) -> Invitation {
        Invitation(derive(&self.0, &member.0, "invitation"))
    }

    pub(super) fn epoch(&self, RandomBytes(salt): &RandomBytes) -> Epoch {
        let nonce_key = hmac::Key::new(hmac::HMAC_SHA256, &derive(&self.0, salt, "nonce key"));
        Epoch { key: derive(&self.0, salt, "epoch key"), nonce_key }
    }
}

impl Invitation {
    /// Returns the URL fragment of the member's link. Browsers never send a fragment to a server.
    pub fn fragment(&self) -> String {
        format!("#{INVITATION_PREFIX}{}", hex::encode(self.0))
    }

    pub(super) fn as_digest(&self) -> Digest {
        Digest(self.0)
    }

    pub(super) fn slot_name(&self) -> String {
        hex::encode(&derive(&self.0, b"", "slot name")[..NAME_BYTES])
    }
}

impl Epoch {
    /// Returns the epoch's public ID, which tells a file of another epoch from a damaged one.
    pub fn id(&self) -> Vec<u8> {
        derive(&self.key, b"", "epoch id")[..EPOCH_ID_BYTES].into()
    }

    /// Encrypts the epoch key for one member.
    pub fn slot_for(&self, invitation: &Invitation, path: &str) -> Result<Vec<u8>> {
        self.encrypt(&derive(&invitation.0, b"", "slot key"), path, self.key.into())
    }

    pub fn seal(&self, path: &str, plaintext: Vec<u8>) -> Result<Vec<u8>> {
        self.encrypt(&derive(&self.key, b"", "seal key"), path, plaintext)
    }

    /// Encrypts `text` for the file at `path`. Builds must be reproducible, so the nonce is a keyed
    /// hash of all that is encrypted and authenticated: it repeats only for an identical file.
    fn encrypt(&self, key: &Key, path: &str, mut text: Vec<u8>) -> Result<Vec<u8>> {
        let header = [MAGIC, &self.id()].concat();
        let mut hash = hmac::Context::with_key(&self.nonce_key);
        [path.as_bytes(), b"\0", &text].into_iter().for_each(|part| hash.update(part));
        let hash = hash.sign();
        let nonce = &hash.as_ref()[..aead::NONCE_LEN];

        let mut encrypt = || {
            let key = aead::LessSafeKey::new(aead::UnboundKey::new(&aead::AES_256_GCM, key)?);
            let bound_to = aead::Aad::from([&header, path.as_bytes()].concat());
            key.seal_in_place_append_tag(
                aead::Nonce::try_assume_unique_for_key(nonce)?,
                bound_to,
                &mut text,
            )
        };
        encrypt()
            .map_err(|_| Problem::error(Kind::Limit, format!("{path} is too large to seal")))?;
        Ok([&header, nonce, &text].concat())
    }
}

/// Derives a key with HKDF. Each purpose has its own label, so the results are independent.
fn derive(secret: &Key, salt: &[u8], purpose: &str) -> Key {
    let extracted = ring::hkdf::Salt::new(ring::hkdf::HKDF_SHA256, salt).extract(secret);
    let (label, mut key) = ([b"casebook 1 ", purpose.as_bytes()], Key::default());
    let expanded =
        extracted.expand(&label, ring::hkdf::HKDF_SHA256).and_then(|output| output.fill(&mut key));
    // It fails only for a wrong length, whatever the input. A key of zeros must never come of that.
    assert!(expanded.is_ok(), "HKDF-SHA-256 gives 32 bytes");
    key
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Route;

    /// `tests/browser/scheme.test.js` checks the same vectors with WebCrypto.
    #[test]
    fn matches_the_test_vectors() {
        let vectors: serde_json::Value =
            serde_json::from_str(include_str!("vectors.json")).unwrap();
        let text = |name: &str| vectors[name].as_str().unwrap();
        let random = |name| RandomBytes::try_from(text(name).to_owned()).unwrap();
        let key = SiteKey::parse(text("site_key")).unwrap();
        let (invitation, epoch) =
            (key.invitation(&random("member_id")), key.epoch(&random("salt")));
        let slot_path = Route::Slot(invitation.slot_name()).path();
        assert_eq!(key.fingerprint(), text("fingerprint"));
        assert_eq!(invitation.fragment(), text("fragment"));
        assert_eq!(slot_path, text("slot_path"));
        assert_eq!(hex::encode(epoch.slot_for(&invitation, &slot_path).unwrap()), text("slot"));
        assert_eq!(
            hex::encode(epoch.seal(text("path"), text("plaintext").into()).unwrap()),
            text("sealed")
        );
    }
}
