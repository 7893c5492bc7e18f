//! Decides what each audience may see. This module reads no file and runs nothing.
//!
//! ```text
//! entries ──> Gates (who withholds what) ──> Catalog ──> Listing     for pages about many cases
//! Case + Evidence + Marker ──> Split (public, secret) ──> Published  for the case's own files
//! ```
//!
//! `Listing` and `Published` can be made only here, and rendering accepts nothing else. What is
//! withheld is gone before a template, an index or an export could ask for it.

mod catalog;
mod categories;
mod clashes;
pub mod copies;
mod free_ids;
mod gates;
mod listing;
mod open_copies;
mod published;
mod redact;
mod searchable;
mod split;

pub use catalog::Catalog;
pub use categories::Category;
pub use clashes::without_clashes;
pub use free_ids::{RESERVED_IDS, highest_id, next_free_id, next_free_id_with};
pub use gates::Gates;
pub use listing::{Listing, Repair, WithdrawalNotice};
pub use open_copies::{open_copies, partly_gated_groups, repair_keys};
pub use published::{Published, VerifiedStage};
pub use redact::redact_problem;
pub use searchable::Searchable;
pub use split::Split;
