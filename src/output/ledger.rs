//! Which files each key gave in the last build, and how they looked once in place. If a key comes
//! up again and its files are as they were, nothing needs rendering.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::manifest::Line;
use crate::model::Digest;
use crate::system::stamp::Stamp;
use crate::system::{Lock, cache};

/// Files that are rendered together.
#[derive(Serialize, Deserialize)]
pub struct Unit {
    /// Absent for files that are rendered on every build.
    pub key: Option<Digest>,
    pub files: Vec<Placed>,
    /// Whether this build has found every file with its stamp.
    #[serde(skip)]
    pub is_untouched: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Placed {
    pub line: Line,
    /// Absent until the file has been seen in place.
    pub stamp: Option<Stamp>,
    #[serde(skip)]
    pub staged: bool,
}

pub struct Ledger {
    path: PathBuf,
    /// Emptied as keys come up.
    old: Mutex<HashMap<Digest, Unit>>,
}

impl Ledger {
    /// It knows no key before [`Self::recall`].
    pub fn at(path: PathBuf) -> Self {
        Self { path, old: Mutex::default() }
    }

    /// Reads what the last build left, and looks at each of its files.
    pub fn recall(&mut self, folder: &Path) {
        let look_over = |mut units: Vec<Unit>| {
            let is_untouched =
                |file: &Placed| file.stamp.is_some() && file.stamp == stamp(folder, file);
            for unit in &mut units {
                unit.is_untouched = unit.files.iter().all(is_untouched);
            }
            units
        };
        let pages = cache::load(&self.path, look_over);
        let mut old = HashMap::with_capacity(pages.iter().map(Vec::len).sum());
        old.extend(pages.into_iter().flatten().filter_map(|unit| Some((unit.key?, unit))));
        self.old = Mutex::new(old);
    }

    /// A file that has been touched is read, since it may only have been copied.
    pub fn intact(&self, key: Digest, folder: &Path) -> Option<Unit> {
        let mut unit = self.old.locked().remove(&key)?;
        if unit.is_untouched {
            return Some(unit);
        }
        for file in &mut unit.files {
            let found = stamp(folder, file).filter(|found| found.size() == file.line.size)?;
            if file.stamp != Some(found) {
                let content = std::fs::read(folder.join(&*file.line.path)).ok()?;
                (Digest::sha256(content) == file.line.digest).then_some(())?;
                file.stamp = None;
            }
        }
        Some(unit)
    }

    /// To be called once every file is in place, since a rename changes its stamp.
    pub fn save(self, units: &mut [Unit], folder: &Path) {
        let is_new =
            |unit: &Unit| unit.key.is_some() && unit.files.iter().any(|file| file.stamp.is_none());
        if !units.iter().any(is_new) && self.old.locked().is_empty() {
            return;
        }
        drop(self.old);
        units.par_iter_mut().filter(|unit| is_new(unit)).for_each(|unit| {
            unit.files.iter_mut().for_each(|file| file.stamp = stamp(folder, file));
        });
        cache::save(&self.path, units.par_chunks(cache::PAGE_LENGTH));
    }
}

fn stamp(folder: &Path, file: &Placed) -> Option<Stamp> {
    Stamp::from_metadata(&folder.join(&*file.line.path).symlink_metadata().ok()?)
}
