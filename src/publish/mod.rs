//! Makes a target (a folder, an S3 bucket or a git branch) match a complete build.
//!
//! ```text
//! build ──> uploads (plus the host's files, checked against its limits)
//!       ──> PublishPlan (against the target's receipt) ──> transfer (folder, S3), or git
//! ```

mod folder;
mod gates;
mod git;
pub mod host;
mod phase;
mod plan;
mod s3;
mod target;
mod transfer;
mod upload;

pub use gates::{GateChanges, OpenReason, OpenedRepair};
pub use git::History;
pub use plan::PublishPlan;
pub use target::Target;
pub use upload::{Upload, uploads};

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use crate::model::{Edition, Kind, Problem, Result, names};
use crate::output::placement;

/// What a target holds before a publish.
#[derive(Default)]
pub struct Remote {
    /// The size of every file at the target, whoever put it there.
    sizes: HashMap<String, u64>,
    receipt: Option<Vec<u8>>,
    nested: Vec<NestedSite>,
    /// Whether `Logo.png` and `logo.png` are one file there.
    ignores_case: bool,
}

impl Remote {
    /// Returns `path` as the target compares it: case-folded if the target ignores case.
    fn normalize<'p>(&self, path: &'p str) -> Cow<'p, str> {
        if self.ignores_case { names::case_folded(path).into() } else { path.into() }
    }
}

/// Another Casebook build or publish target, in a subfolder of this target.
struct NestedSite {
    /// Its path within the target, ending in a slash.
    folder: String,
    edition: Edition,
}

impl NestedSite {
    /// Finds all nested sites. `read` returns a file of the target, or at least its header.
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

/// An open target, which can be read and written.
pub trait Destination {
    /// Lists what the target holds, without changing it.
    fn inspect(&mut self) -> Result<Remote>;
    /// Carries out the plan.
    fn apply(&mut self, plan: &PublishPlan) -> Result<()>;
}

fn target_error(message: impl Display) -> Problem {
    Problem::error(Kind::Target, message)
}
