//! A record that has been checked, with each stage's source and fixtures settled.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CaseId, Digest, Fields, Hidden, Marker, Outline, Record, Run, Stage, Stages, Table};

pub struct Case {
    pub id: CaseId,
    pub fields: Fields,
    pub stages: Stages<Implementation>,
    /// The name of the built-in solver that serves it.
    pub solver: Option<&'static str>,
    /// Those that its record lists, apart from any source.
    pub listed_fixtures: Option<Table>,
    /// Its own. Its family's may withhold more.
    pub marker: Option<Marker>,
    /// Its mechanism's.
    pub hidden: Option<Hidden>,
    /// As it came, for republishing.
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

/// One stage's source: the record's own, or its solver's.
#[derive(Clone)]
pub struct Implementation {
    pub stage: Stage,
    pub language: Language,
    pub source: Arc<str>,
    pub digest: Digest,
    /// Empty for Rust.
    pub outline: Arc<Outline>,
    /// The value of `N`.
    pub variant: Option<usize>,
    /// Those in its own source, or else the record's.
    pub fixtures: Option<Table>,
    pub recording: Option<Recording>,
}

impl Implementation {
    /// Gives the fixtures that its own source holds for this variant.
    pub fn written_fixtures(&self) -> Option<&Table> {
        self.outline.tables.as_ref()?.get(self.variant?.checked_sub(1)?)
    }

    /// Gives the value of `N` as the source writes it.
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

/// A run that the record says once happened.
#[derive(Clone)]
pub struct Recording {
    pub run: Run,
    pub stdout: Option<Arc<str>>,
}
