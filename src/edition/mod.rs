//! Step three: decide what each audience may see. This step reads no file and runs nothing.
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
mod giveaways;
mod listing;
mod published;
mod screen;
mod split;

pub use catalog::Catalog;
pub use categories::Category;
pub use clashes::settle;
pub use free_ids::{KEPT_IDS, highest, next_free_id};
pub use gates::Gates;
pub use giveaways::{open_beside_gated, open_copies, repair_keys};
pub use listing::{Listing, Notice, Repair};
pub use published::{Published, VerifiedStage};
pub use screen::screened;
pub use split::Split;
