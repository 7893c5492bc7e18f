//! Step six: bring a host in line with a complete build.
//!
//! ```text
//! build ──> host (its files, its limits)
//!       ──> Difference and Openings (against the target's receipt) ──> transfer (folder, S3), or git
//! ```

mod difference;
mod folder;
mod git;
pub mod host;
mod opening;
mod s3;
mod target;
mod transfer;
mod upload;
mod wave;

pub use difference::Difference;
pub use git::History;
pub use opening::{Cause, Opening, Openings};
pub use target::Target;
pub use upload::{Upload, uploads};

use std::collections::HashMap;

use crate::model::{Edition, Result};
use crate::output::{manifest, receipt};

/// What a target holds before a publish.
#[derive(Default)]
pub struct Remote {
    /// Every file there, ours or not, with its size.
    sizes: HashMap<String, u64>,
    receipt: Option<Vec<u8>>,
    nested: Vec<Nested>,
}

/// Other output of Casebook's, somewhere inside a target.
struct Nested {
    /// It ends in a slash.
    folder: String,
    edition: Edition,
}

impl Nested {
    fn find(remote: &Remote, edition_in: impl Fn(&str) -> Option<Edition>) -> Vec<Self> {
        let nested = |path: &String| {
            let lists = [receipt::NAME, manifest::MANIFEST, manifest::JOURNAL];
            let folder = lists
                .iter()
                .find_map(|list| path.strip_suffix(list))
                .filter(|folder| folder.ends_with('/'))?;
            Some(Self { edition: edition_in(folder)?, folder: folder.into() })
        };
        remote.sizes.keys().filter_map(nested).collect()
    }
}

/// A place that a site can be published to.
pub trait Destination {
    /// Changes nothing at the target.
    fn inspect(&mut self) -> Result<Remote>;
    fn apply(&mut self, difference: &Difference) -> Result<()>;
}
