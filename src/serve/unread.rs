//! The large files that have not been read in full since they were saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::archive::Glanced;

#[derive(Default)]
pub struct Unread {
    last_saves: BTreeMap<PathBuf, Save>,
    saves: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Save {
    number: u64,
    glanced: Glanced,
}

impl Unread {
    pub fn add(&mut self, path: &Path, glanced: Glanced) {
        self.saves += 1;
        self.last_saves.insert(path.into(), Save { number: self.saves, glanced });
    }

    pub fn last_save(&self, path: &Path) -> Option<Save> {
        self.last_saves.get(path).copied()
    }

    /// Once everything at or under a path has been read.
    pub fn remove_under(&mut self, path: &Path) {
        self.last_saves.retain(|unread, _| !unread.starts_with(path));
    }

    /// Whether a file has changed in an unknown way, which may be a new marker.
    pub fn hides_an_edit(&self) -> bool {
        self.last_saves.values().any(|save| save.glanced == Glanced::EditUnknown)
    }
}
