//! Step three: decide what one audience may see.
//!
//! ```text
//! entries ──> gates (who withholds what) ──> catalog ──> Listing    for pages about many cases
//!                                 case + evidence ────> Published  for the case's own files
//! ```
//!
//! `Listing` and `Published` can be made only here, and later steps accept nothing else. What is
//! withheld is gone before a template, an index or an export could ask for it.

mod catalog;
mod clashes;
mod gates;
mod listing;
mod published;
mod redact;
mod withheld;

pub use catalog::{Catalog, Category};
pub use clashes::{slug, warnings};
pub use listing::{Listing, Repair};
pub use published::{Published, PublishedStage};
pub use withheld::Withheld;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    /// Without withheld repairs or private cases
    #[default]
    Public,
    /// Everything, marked `noindex`
    Member,
}

impl Edition {
    pub fn name(self) -> &'static str {
        ["public", "member"][self as usize]
    }
}
