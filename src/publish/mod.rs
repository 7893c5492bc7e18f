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

use std::borrow::Cow;
use std::collections::HashMap;

use crate::model::{Edition, Result, names};
use crate::output::placement;

/// What a target holds before a publish.
#[derive(Default)]
pub struct Remote {
    /// Every file there, ours or not, with its size.
    sizes: HashMap<String, u64>,
    receipt: Option<Vec<u8>>,
    nested: Vec<Nested>,
    /// Whether `Logo.png` and `logo.png` are one file there.
    ignores_case: bool,
}

impl Remote {
    /// Gives the form of a path by which the target tells its files apart.
    fn key<'p>(&self, path: &'p str) -> Cow<'p, str> {
        if self.ignores_case { names::case_folded(path).into() } else { path.into() }
    }
}

/// Other output of Casebook's, somewhere inside a target.
struct Nested {
    /// It ends in a slash.
    folder: String,
    edition: Edition,
}

impl Nested {
    /// `read` gives a file of the target, or at least its header.
    fn find(remote: &Remote, read: impl Fn(&str) -> Result<Option<Vec<u8>>>) -> Result<Vec<Self>> {
        let mut nested = Vec::new();
        for path in remote.sizes.keys() {
            if let Some((folder, name)) = path.rsplit_once('/')
                && placement::LISTS.contains(&name)
                && let Some(edition) = read(path)?.as_deref().and_then(placement::listed_edition)
            {
                nested.push(Self { folder: format!("{folder}/"), edition });
            }
        }
        Ok(nested)
    }
}

/// A place that a site can be published to.
pub trait Destination {
    /// Changes nothing at the target.
    fn inspect(&mut self) -> Result<Remote>;
    fn apply(&mut self, difference: &Difference) -> Result<()>;
}
