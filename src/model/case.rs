//! A record that has been checked, with each stage's source and fixtures settled.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Call, CaseId, Digest, Fields, Marker, Record, Run, Stage, Stages, Table};

pub struct Case {
    pub id: CaseId,
    pub fields: Fields,
    pub stages: Stages<Implementation>,
    /// The name of the built-in solver that serves it.
    pub solver: Option<&'static str>,
    /// How its programs call `solve`.
    pub call: Call,
    /// Its own. Its family's may withhold more.
    pub marker: Option<Marker>,
    /// As it came, for republishing.
    pub record: Record,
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
    pub outline: Outline,
    /// Those in its own source, or else the record's.
    pub fixtures: Option<Table>,
    pub recording: Option<Recording>,
}

/// A run that the record says once happened.
#[derive(Clone)]
pub struct Recording {
    pub run: Run,
    pub stdout: Option<Arc<str>>,
}

/// What parsing a Python program tells, without running it.
#[derive(Clone, Default)]
pub struct Outline {
    /// Where the `fixtures` literal is.
    pub literal: Option<Range<usize>>,
    /// Every variant's fixtures, if the literal has the published shape.
    pub tables: Option<Arc<[Table]>>,
    /// The value of `N`.
    pub variant: Option<usize>,
    /// Those outside the literal, in order.
    pub tokens: Arc<[Token]>,
}

impl Outline {
    /// The fixtures that this variant runs.
    pub fn table(&self) -> Option<Table> {
        self.tables.as_ref()?.get(self.variant?.checked_sub(1)?).cloned()
    }
}

/// A part of a source that a page colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub range: Range<usize>,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Keyword,
    String,
    /// A number, or a constant such as `None`.
    Number,
    Comment,
    /// The name of a function or class, where it is defined.
    Definition,
}
