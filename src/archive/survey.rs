//! The sources that are on disk, and how their files look, without reading any.

use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::load;
use crate::model::{Problems, Source};
use crate::system::stamp::Stamp;

pub struct Survey<'p> {
    pub path: &'p Path,
    /// In path order.
    pub found: Vec<Found>,
    pub problems: Problems,
}

pub struct Found {
    pub source: Source,
    /// Of its files. Absent if they could change without showing it.
    pub stamps: Option<Box<[Stamp]>>,
    pub bytes: u64,
}

impl<'p> Survey<'p> {
    /// Of all that is at or under `path`.
    pub fn take(path: &'p Path) -> Self {
        let (mut problems, now) = (Problems::default(), SystemTime::now());
        let sources = load::discover(path, &mut problems).into_par_iter();
        Self { path, found: sources.map(|source| Found::new(source, now)).collect(), problems }
    }
}

impl Found {
    fn new(source: Source, now: SystemTime) -> Self {
        let stamps =
            load::files_of(&source).map(|file| Stamp::from_metadata(&file.metadata().ok()?));
        let stamps: Box<[Stamp]> = stamps.collect::<Option<_>>().unwrap_or_default();
        let bytes = stamps.iter().map(Stamp::size).sum();
        let are_settled = !stamps.is_empty() && stamps.iter().all(|stamp| stamp.is_settled(now));
        Self { source, stamps: are_settled.then_some(stamps), bytes }
    }
}
