//! Step six: bring a host in line with a complete build.
//!
//! ```text
//! build ──> leaks (no repair in static files) ──> host (its files, its limits)
//!       ──> Difference (against the target's receipt) ──> transfer (folder, S3), or git
//! ```

mod difference;
mod folder;
mod git;
pub mod host;
pub mod leaks;
mod s3;
mod target;
mod transfer;
mod upload;
mod wave;

pub use difference::Difference;
pub use git::History;
pub use target::Target;
pub use upload::{Upload, uploads};

use std::collections::HashMap;

use crate::model::Result;

/// What a target holds before a publish.
#[derive(Default)]
pub struct Remote {
    /// Every file there, ours or not, with its size.
    sizes: HashMap<String, u64>,
    receipt: Option<Vec<u8>>,
}

/// A place that a site can be published to.
pub trait Destination {
    /// Changes nothing at the target.
    fn inspect(&mut self) -> Result<Remote>;
    fn apply(&mut self, difference: &Difference) -> Result<()>;
}
