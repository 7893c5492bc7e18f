//! Finding the files that hold cases.

use std::path::{Path, PathBuf};

use super::authored::{CASE_FILE, Folder, runs};
use crate::model::{Problems, Source};
use crate::system::files;

/// What a file is, if it holds records.
pub fn source_at(path: PathBuf) -> Option<Source> {
    let is_saved_runs =
        files::is_named(&path, runs::FILE) && Folder::holding(&path).case_file().is_some();
    if is_saved_runs {
        None
    } else if files::has_extension(&path, "json") {
        Some(Source::Json(path))
    } else if files::has_extension(&path, "jsonl") || files::has_extension(&path, "ndjson") {
        Some(Source::Lines(path))
    } else {
        files::is_named(&path, CASE_FILE).then_some(Source::Authored(path))
    }
}

/// Every source at or under `path`, in path order.
pub fn discover(path: &Path, problems: &mut Problems) -> Vec<Source> {
    files::walk(path, problems).into_iter().filter_map(source_at).collect()
}
