//! Finds the files that hold cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::authored::{CASE_FILE, FIXTURES_FILE, MechanismFolder, missing_case_file, runs};
use crate::model::{CaseId, Problem, Problems, Severity, Source};
use crate::system::files;

/// Returns the source that a file is, or `None` if it holds no records.
pub fn source_at(path: PathBuf) -> Option<Source> {
    let is_saved_runs = files::is_named(&path, runs::FILE)
        && MechanismFolder::containing(&path).case_file().is_some();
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

/// Returns all the files that a source's records are made from.
pub fn files_of(source: &Source) -> impl Iterator<Item = PathBuf> {
    let files = match source {
        Source::Authored(case_file) => MechanismFolder::containing(case_file).into_input_files(),
        Source::Json(path) | Source::Lines(path) => vec![path.clone()],
    };
    files.into_iter()
}

/// Finds every source at or under `path`, in path order. Warns of fixtures without a `case.md`.
pub fn discover(path: &Path, problems: &mut Problems) -> Vec<Source> {
    let found = files::walk(path, problems);
    let fixtures: Vec<_> =
        found.iter().filter(|file| files::is_named(file, FIXTURES_FILE)).cloned().collect();
    let sources: Vec<_> = found.into_iter().filter_map(source_at).collect();
    if !fixtures.is_empty() {
        let with_cases: HashSet<_> = sources.iter().map(|source| source.path().parent()).collect();
        let orphans = fixtures.iter().filter(|file| !with_cases.contains(&file.parent()));
        problems.extend(orphans.map(|file| Problem {
            severity: Severity::Warning,
            ..missing_case_file(&file.with_file_name(CASE_FILE))
        }));
    }
    sources
}

/// Guesses the case IDs in a source from its words, for when it cannot be parsed.
pub fn apparent_ids(source: &Source) -> Vec<CaseId> {
    let text = files::read_text(source.path()).unwrap_or_default();
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let words: Vec<_> = text.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let after_key = words.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("id"));
    after_key.filter_map(|pair| pair[1].parse().ok()).collect()
}
