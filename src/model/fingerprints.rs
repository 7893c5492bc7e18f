//! Fingerprints of a case's text, which let the leak scan skip most records without reading them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Digest;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprints {
    pub repair: Option<RepairFingerprint>,
    /// The code key of each failing stage, which is public and may be another mechanism's repair.
    pub failing_code: [Option<Digest>; 2],
    /// Keywords of the hidden checks. Text with none of them contains no hidden check.
    pub check_keywords: Box<[Keyword]>,
    /// The paths of the case's own fields that contain a hidden check.
    pub fields_with_checks: Box<[String]>,
    /// The digests that appear in the case's public fields, its stages aside.
    pub digests: Vec<Digest>,
    /// Whether those fields may hold code, or more digests.
    pub may_quote_repairs: bool,
}

/// Digests and keywords by which a copy of a repair is recognised.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RepairFingerprint {
    /// The digest of the whole source.
    pub digest: Digest,
    /// The digest of the source's lines, without the fixtures.
    pub program: Digest,
    /// The digest of `solve` and all that it needs, without comments.
    pub code: Digest,
    /// The digest of the functions that no failing stage has.
    pub functions: Option<Digest>,
    /// The digest of those functions without their comments.
    pub bare_functions: Option<Digest>,
    /// Keywords of the repair. Text with none of them contains no copy of it.
    pub keywords: Arc<[Keyword]>,
    /// Whether the repair also appears in a field that would stay public if the case were gated.
    pub is_in_other_fields: bool,
}

/// A short run of letters from one line, searched for before any costlier comparison.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Keyword {
    #[serde(with = "serde_bytes")]
    letters: [u8; Self::MAX_LENGTH],
    length: u8,
}

impl Keyword {
    const MAX_LENGTH: usize = 23;
    /// The fewest letters that make a keyword distinctive. Shorter ones match almost any text.
    pub const DISTINCTIVE_LENGTH: usize = 12;

    /// Makes a keyword of the last of `letters`, since many lines start alike.
    pub fn from_suffix(letters: &[u8]) -> Option<Self> {
        let kept = &letters[letters.len().saturating_sub(Self::MAX_LENGTH)..];
        let mut keyword = Self { letters: [0; Self::MAX_LENGTH], length: kept.len() as u8 };
        keyword.letters[..kept.len()].copy_from_slice(kept);
        (!kept.is_empty()).then_some(keyword)
    }
}

impl AsRef<[u8]> for Keyword {
    fn as_ref(&self) -> &[u8] {
        self.letters.get(..self.length.into()).unwrap_or_default()
    }
}
