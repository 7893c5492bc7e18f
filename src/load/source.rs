//! Finding the files that hold cases.

use std::path::{Path, PathBuf};

use super::authored;
use crate::files;
use crate::problem::Problems;

/// Something that yields records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// One record, or an array of them.
    Json(PathBuf),
    /// One record a line.
    Lines(PathBuf),
    /// The `case.md` of an authored mechanism.
    Authored(PathBuf),
}

impl Source {
    pub fn of(path: PathBuf) -> Option<Self> {
        if files::is_named(&path, authored::runs::FILE)
            && authored::Folder::of(&path).part(authored::CASE_FILE).exists()
        {
            None
        } else if files::has_extension(&path, "json") {
            Some(Self::Json(path))
        } else if files::has_extension(&path, "jsonl") || files::has_extension(&path, "ndjson") {
            Some(Self::Lines(path))
        } else {
            files::is_named(&path, authored::CASE_FILE).then_some(Self::Authored(path))
        }
    }

    pub fn path(&self) -> &Path {
        let (Self::Json(path) | Self::Lines(path) | Self::Authored(path)) = self;
        path
    }
}

/// Every source under `folder`, in path order.
pub fn discover(folder: &Path, problems: &mut Problems) -> Vec<Source> {
    files::walk(folder, problems).into_iter().filter_map(Source::of).collect()
}
