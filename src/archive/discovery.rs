//! Lists the sources on disk and their files' metadata, without reading them.

use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::load;
use crate::model::{Problems, Source};
use crate::system::stamp::Stamp;

pub struct Discovery<'p> {
    pub path: &'p Path,
    /// The sources, in path order.
    pub found: Vec<DiscoveredSource>,
    pub problems: Problems,
}

pub struct DiscoveredSource {
    pub source: Source,
    /// The stamps of the source's files, or `None` if a file could change without its stamp
    /// changing.
    pub stamps: Option<Box<[Stamp]>>,
    pub bytes: u64,
}

impl<'p> Discovery<'p> {
    /// Discovers the sources at or under `path`.
    pub fn at(path: &'p Path) -> Self {
        let (mut problems, now) = (Problems::default(), SystemTime::now());
        let sources = load::discover(path, &mut problems).into_par_iter();
        Self {
            path,
            found: sources.map(|source| DiscoveredSource::new(source, now)).collect(),
            problems,
        }
    }
}

impl DiscoveredSource {
    fn new(source: Source, now: SystemTime) -> Self {
        let stamps =
            load::files_of(&source).map(|file| Stamp::from_metadata(&file.metadata().ok()?));
        let stamps: Box<[Stamp]> = stamps.collect::<Option<_>>().unwrap_or_default();
        let bytes = stamps.iter().map(Stamp::size).sum();
        let are_settled = !stamps.is_empty() && stamps.iter().all(|stamp| stamp.is_settled(now));
        Self { source, stamps: are_settled.then_some(stamps), bytes }
    }
}
