//! The render cache: the files that each job's key gave in the last build, with their stamps. If a
//! key comes up again and its files are intact, nothing needs rendering.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::manifest::Line;
use crate::model::Digest;
use crate::system::stamp::Stamp;
use crate::system::{Lock, cache};

/// The files that one job rendered.
#[derive(Serialize, Deserialize)]
pub struct FileGroup {
    /// The job's key, or `None` for files that are rendered on every build.
    pub key: Option<Digest>,
    pub files: Vec<OutputFile>,
    /// Whether every file still had its stamp when the cache was loaded.
    #[serde(skip)]
    pub is_untouched: bool,
}

#[derive(Serialize, Deserialize)]
pub struct OutputFile {
    pub line: Line,
    /// The file's stamp, once it has been seen in place.
    pub stamp: Option<Stamp>,
    /// Whether this build wrote the file to the staging area.
    #[serde(skip)]
    pub staged: bool,
}

pub struct RenderCache {
    path: PathBuf,
    /// The last build's groups whose keys have not come up yet.
    old: Mutex<HashMap<Digest, FileGroup>>,
}

impl RenderCache {
    /// Creates a cache that is empty until [`Self::load`].
    pub fn new(path: PathBuf) -> Self {
        Self { path, old: Mutex::default() }
    }

    /// Reads the cache file, and checks the stamp of every file that it lists.
    pub fn load(&mut self, folder: &Path) {
        let check_stamps = |mut groups: Vec<FileGroup>| {
            let is_untouched =
                |file: &OutputFile| file.stamp.is_some() && file.stamp == stamp(folder, file);
            for group in &mut groups {
                group.is_untouched = group.files.iter().all(is_untouched);
            }
            groups
        };
        let pages = cache::load(&self.path, check_stamps);
        let mut old = HashMap::with_capacity(pages.iter().map(Vec::len).sum());
        old.extend(pages.into_iter().flatten().filter_map(|group| Some((group.key?, group))));
        self.old = Mutex::new(old);
    }

    /// Takes the group for `key` if its files are unchanged. A file with a new stamp is read and
    /// compared, since it may only have been copied.
    pub fn take_if_intact(&self, key: Digest, folder: &Path) -> Option<FileGroup> {
        let mut group = self.old.locked().remove(&key)?;
        if group.is_untouched {
            return Some(group);
        }
        for file in &mut group.files {
            let found = stamp(folder, file).filter(|found| found.size() == file.line.size)?;
            if file.stamp != Some(found) {
                let content = std::fs::read(folder.join(&*file.line.path)).ok()?;
                (Digest::sha256(content) == file.line.digest).then_some(())?;
                file.stamp = None;
            }
        }
        Some(group)
    }

    /// Saves the cache if it changed. Every file must be in place: a rename changes its stamp.
    pub fn save(self, groups: &mut [FileGroup], folder: &Path) {
        let is_new = |group: &FileGroup| {
            group.key.is_some() && group.files.iter().any(|file| file.stamp.is_none())
        };
        if !groups.iter().any(is_new) && self.old.locked().is_empty() {
            return;
        }
        drop(self.old);
        groups.par_iter_mut().filter(|group| is_new(group)).for_each(|group| {
            group.files.iter_mut().for_each(|file| file.stamp = stamp(folder, file));
        });
        cache::save(&self.path, groups.par_chunks(cache::PAGE_LENGTH));
    }
}

fn stamp(folder: &Path, file: &OutputFile) -> Option<Stamp> {
    Stamp::from_metadata(&folder.join(&*file.line.path).symlink_metadata().ok()?)
}
