//! Step six: bring a host in line with a complete build.
//!
//! ```text
//! build ──> gate (no repair in static files) ──> host (its files, its limits)
//!       ──> plan (against the target's manifest) ──> transfer (folder, S3), or git
//! ```

mod folder;
pub mod gate;
mod git;
pub mod host;
mod manifest;
mod plan;
mod s3;
mod target;
mod transfer;
mod upload;

pub use plan::Plan;
pub use target::{Settings, Target};
pub use upload::{Upload, uploads};

use std::collections::HashMap;
use std::path::Path;

use crate::edition::Edition;
use crate::problem::Result;

/// What a target holds before a publish.
#[derive(Default)]
pub struct Remote {
    /// Every file there, ours or not, with its size.
    sizes: HashMap<String, u64>,
    manifest: Option<Vec<u8>>,
}

/// A place that a site can be published to.
pub trait Destination {
    /// Changes nothing at the target.
    fn inspect(&mut self) -> Result<Remote>;
    fn apply(&mut self, plan: &Plan) -> Result<()>;
}

/// Whether the public edition has been published to this folder.
pub fn serves_the_public(folder: &Path) -> bool {
    let bytes = std::fs::read(folder.join(manifest::NAME)).unwrap_or_default();
    manifest::Manifest::parse(&bytes).is_ok_and(|manifest| manifest.edition == Edition::Public)
}
