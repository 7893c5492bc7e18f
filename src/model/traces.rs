//! What is remembered of a case's text, to tell without reading it whether it may be in a leak.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Digest;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Traces {
    pub repair: Option<RepairTraces>,
    /// The code key of each failing stage, which is public and may be another mechanism's repair.
    pub failing_code: [Digest; 2],
    /// Text that has none of these holds none of its hidden checks.
    pub check_clues: Box<[Clue]>,
    /// The paths of its own fields that hold any of those checks.
    pub fields_with_checks: Box<[String]>,
    /// Those that its other fields spell out.
    pub digests: Vec<Digest>,
    /// Whether those fields may hold code, or more digests.
    pub may_quote_repairs: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RepairTraces {
    pub digest: Digest,
    /// Of its lines, less its fixtures.
    pub program: Digest,
    /// Of `solve` and all that it needs, less comments.
    pub code: Digest,
    /// Of the functions that no failing stage has.
    pub functions: Option<Digest>,
    /// The same, less their comments.
    pub bare_functions: Option<Digest>,
    /// Text that has none of these holds no copy of it.
    pub clues: Arc<[Clue]>,
    /// Whether its record holds it outside what the record's own marker, or gating it, withholds.
    pub is_in_other_fields: bool,
}

/// Some letters of one line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Clue {
    #[serde(with = "serde_bytes")]
    letters: [u8; Self::LONGEST],
    length: u8,
}

impl Clue {
    const LONGEST: usize = 23;
    /// Fewer letters than this are found all over.
    pub const TELLING: usize = 12;

    /// The last are taken, since many lines open alike.
    pub fn ending(letters: &[u8]) -> Option<Self> {
        let kept = &letters[letters.len().saturating_sub(Self::LONGEST)..];
        let mut clue = Self { letters: [0; Self::LONGEST], length: kept.len() as u8 };
        clue.letters[..kept.len()].copy_from_slice(kept);
        (!kept.is_empty()).then_some(clue)
    }
}

impl AsRef<[u8]> for Clue {
    fn as_ref(&self) -> &[u8] {
        self.letters.get(..self.length.into()).unwrap_or_default()
    }
}
