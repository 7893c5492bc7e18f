//! Digests: SHA-256 for those that others check, and the much faster BLAKE3 for internal ones.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Digest(#[serde(with = "serde_bytes")] pub [u8; 32]);

impl Digest {
    pub fn sha256(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Returns the BLAKE3 digest of `bytes`, for detecting changes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// Returns the BLAKE3 digest of a stream, which need not fit in memory.
    pub fn of_reader(reader: impl Read) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(reader)?.finalize().into()))
    }

    /// Returns a cache key that changes whenever any part of `value` does.
    ///
    /// It uses `Hash`, which cannot fail, so no two values share a fallback key. Keys may differ
    /// between compilers and must not be published.
    pub fn key(value: &impl Hash) -> Self {
        let mut hasher = KeyHasher(Vec::with_capacity(1024));
        value.hash(&mut hasher);
        Self::of_bytes(&hasher.0)
    }

    pub fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text, &mut bytes).ok().map(|()| Self(bytes))
    }

    pub fn to_hex(self) -> [u8; 64] {
        let mut text = [0; 64];
        // This fails only if the buffer has the wrong length.
        let _ = hex::encode_to_slice(self.0, &mut text);
        text
    }

    /// Returns the first ten hex digits, which are enough to tell file names apart.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..5])
    }

    /// Returns the first four bytes as a uniformly distributed number.
    pub fn number(&self) -> u32 {
        let [a, b, c, d, ..] = self.0;
        u32::from_be_bytes([a, b, c, d])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::str::from_utf8(&self.to_hex()).map_err(|_| fmt::Error)?)
    }
}

struct KeyHasher(Vec<u8>);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        Digest::of_bytes(&self.0).number().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_tells_apart_values_that_differ_only_in_their_boundaries() {
        assert_ne!(Digest::key(&("ab", "c")), Digest::key(&("a", "bc")));
        assert_ne!(Digest::key(&[vec![1u8], vec![]]), Digest::key(&[vec![], vec![1u8]]));
        assert_ne!(Digest::key(&Some("")), Digest::key(&None::<&str>));
        assert_eq!(Digest::key(&("ab", 1)), Digest::key(&("ab".to_owned(), 1)));
    }
}
