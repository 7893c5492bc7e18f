//! Loading, the first step of the pipeline: reads files, and turns them into cases.
//!
//! ```text
//! source ──> records  (.json, .jsonl) ──┬──> a record ──> shape ──> Case
//!        └─> authored (case.md folder) ─┘
//! ```
//!
//! An authored mechanism is turned into records of the published format, so that no later step
//! knows two kinds of input.

pub mod authored;
mod case;
mod classify;
pub mod dataset;
pub mod download;
mod fixtures;
mod front_matter;
pub mod frozen;
pub mod hidden;
pub mod images;
pub mod markdown;
mod marker;
mod near_miss;
pub mod pages;
pub mod predictions;
pub mod python;
mod records;
pub mod rewrite;
mod runner;
pub mod schema;
mod shape;
mod source;

pub use classify::{LoadOutcome, Loaded, Skimmed, classify, note_links, skim};
pub use marker::can_be_withheld;
pub use records::{RawRecord, ReadFailure, read, reread_all};
pub use source::{apparent_ids, discover, files_of, source_at};

use crate::model::{Case, Entry, Fields, Marker, Problem, Result};
use records::reread;

/// Reads an entry's fields again, without the cost of parsing its programs.
pub fn fields_at(entry: &Entry) -> Result<Fields> {
    reread(entry).map(|record| Fields::read(&record))
}

/// Loads an entry's case again, or `None` if its record is incomplete, as a withdrawn one may be.
pub fn case_if_valid(entry: &Entry) -> Result<Option<Case>> {
    reread(entry).map(|record| case::case(record, &mut Default::default()).ok())
}

/// Checks whether a sibling's `marker` has a path that nearly matches a field of an entry's record.
pub fn near_miss_at(entry: &Entry, marker: &Marker) -> Result<Option<Problem>> {
    reread(entry).map(|record| near_miss::near_miss(&record, marker))
}
