//! A validated record, with each stage's source and fixtures resolved.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CaseId, Digest, Fields, Hidden, Marker, Outline, Record, Run, Stage, Stages, Table};

pub struct Case {
    pub id: CaseId,
    pub fields: Fields,
    pub stages: Stages<Implementation>,
    /// The name of the case's built-in solver.
    pub solver: Option<&'static str>,
    /// The fixtures in the record's `fixtures` field, as opposed to those in a stage's source.
    pub listed_fixtures: Option<Table>,
    /// The record's own marker. The merged marker of its family may withhold more.
    pub marker: Option<Marker>,
    /// The hidden checks of the case's mechanism.
    pub hidden: Option<Hidden>,
    /// The original record, kept for republishing.
    pub record: Record,
}

impl Case {
    pub fn has_hidden_checks(&self) -> bool {
        let has_checks = self.hidden.as_ref().is_some_and(|hidden| !hidden.checks.is_empty());
        has_checks || self.record.has_hidden_checks()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Python,
    Rust,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Python => "py",
            Self::Rust => "rs",
        }
    }
}

/// One stage's source, taken from the record or from its solver.
#[derive(Clone)]
pub struct Implementation {
    pub stage: Stage,
    pub language: Language,
    pub source: Arc<str>,
    pub digest: Digest,
    /// The parsed structure of a Python source. Empty for Rust.
    pub outline: Arc<Outline>,
    /// The value of `N`.
    pub variant: Option<usize>,
    /// The fixtures in the source, or else those that the record lists.
    pub fixtures: Option<Table>,
    pub recording: Option<Recording>,
}

impl Implementation {
    /// Returns the fixtures that the source itself holds for this variant.
    pub fn written_fixtures(&self) -> Option<&Table> {
        self.outline.tables.as_ref()?.get(self.variant?.checked_sub(1)?)
    }

    /// Returns the value of `N` as written in the source.
    pub fn variant_digits(&self) -> Option<&str> {
        self.source.get(self.outline.variant_digits.clone()?)
    }

    /// Tells whether two sources of one loaded mechanism differ at most in the value of `N`.
    pub fn is_same_program(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outline, &other.outline)
    }
}

impl Stages<Implementation> {
    /// Tells whether two cases have the same stages, apart from the value of `N`.
    pub fn are_same_programs(&self, other: &Self) -> bool {
        self.fixed.is_some() == other.fixed.is_some()
            && self.iter().zip(other.iter()).all(|(own, other)| own.is_same_program(other))
    }
}

/// A past run, as stored in the record.
#[derive(Clone)]
pub struct Recording {
    pub run: Run,
    pub stdout: Option<Arc<str>>,
}
