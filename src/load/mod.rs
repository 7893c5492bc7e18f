//! Step one: files become cases.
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
pub mod dataset;
mod fixtures;
mod front_matter;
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
pub mod schema;
mod shape;
mod source;
mod triage;

pub use marker::can_be_withheld;
pub use records::{RawRecord, Unread, read, reread_all};
pub use source::{apparent_ids, discover, files_of, source_at};
pub use triage::{Loaded, Outcome, Skimmed, note_links, skim, triage};

use crate::model::{Case, Entry, Fields, Marker, Problem, Result};
use records::reread;

/// Its fields alone, which spares parsing its programs.
pub fn fields_at(entry: &Entry) -> Result<Fields> {
    reread(entry).map(|record| Fields::read(&record))
}

/// Nothing if the record lacks what a case needs, as a withdrawn one may.
pub fn case_if_whole(entry: &Entry) -> Result<Option<Case>> {
    reread(entry).map(|record| case::case(record, &mut Default::default()).ok())
}

/// A path of a sibling's marker that nearly matches one of this record's fields.
pub fn near_miss_at(entry: &Entry, marker: &Marker) -> Result<Option<Problem>> {
    reread(entry).map(|record| near_miss::near_miss(&record, marker))
}
