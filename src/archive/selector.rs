//! Resolves the arguments with which a command line selects cases.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Archive;
use crate::load;
use crate::load::authored::{self, CASE_FILE, MechanismFolder};
use crate::model::names::slug;
use crate::model::{CaseId, Entry, Kind, Problem, Problems, Result, Source};
use crate::site::{CASES, Site};
use crate::system::files;

/// An argument that selects cases.
pub enum CaseSelector {
    /// The case with this ID, or the family with this name.
    Id(CaseId),
    Source(Source),
    /// A folder that is not a mechanism's, and may hold any sources.
    Folder(PathBuf),
}

impl CaseSelector {
    /// Resolves an ID, a mechanism's name, or a path from the working directory or the site's root.
    pub fn find(given: &Path, site: &Site) -> Result<Self> {
        let words = given.to_str().filter(|text| !text.contains(['/', '\\', '.']));
        // `casebook new` names a mechanism's folder by this slug.
        let name = words.filter(|text| text.contains(char::is_alphanumeric)).map(slug);
        let folder = name.iter().map(|name| site.path(CASES).join(name));
        let is_mechanism =
            |folder: &PathBuf| MechanismFolder::containing(&folder.join(CASE_FILE)).is_mechanism();
        // A mechanism may be named like one of the site's own folders, such as `public`.
        let paths = [given.to_owned(), site.path(given)];
        let mechanism = paths.iter().cloned().chain(folder).find(is_mechanism);
        let existing =
            mechanism.filter(|_| name.is_some()).or(paths.into_iter().find(|path| path.exists()));
        let Some(path) = existing else {
            let id = words.into_iter().chain(name.as_deref()).find_map(|text| text.parse().ok());
            let refusal = || Problem::error(Kind::Usage, "this is neither a file nor a case's ID");
            return id.map(Self::Id).ok_or_else(|| refusal().file(given));
        };
        let path = as_indexed(&path, site);
        let part = if path.is_dir() { path.join(CASE_FILE) } else { path.clone() };
        let mechanism = || MechanismFolder::containing(&part).case_file().map(Source::Authored);
        match load::source_at(path.clone()).filter(|_| path.is_file()).or_else(mechanism) {
            Some(source) => Ok(Self::Source(source)),
            None if MechanismFolder::containing(&part).lacks_case_file()
                && load::discover(&path, &mut Problems::default()).is_empty() =>
            {
                Err(authored::missing_case_file(&part.with_file_name(CASE_FILE)))
            }
            None if path.is_dir() => Ok(Self::Folder(path)),
            None => Err(holds_no_case(given)),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Id(_) => None,
            Self::Source(source) => Some(source.path()),
            Self::Folder(path) => Some(path),
        }
    }

    /// Tells whether this selects the entry.
    pub fn covers(&self, entry: &Entry) -> bool {
        match self {
            Self::Id(id) => {
                let is_family = |family: &str| family.eq_ignore_ascii_case(id.as_str());
                entry.finding.id() == Some(id) || entry.finding.family().is_some_and(is_family)
            }
            _ => self.path().is_some_and(|path| entry.source.path().starts_with(path)),
        }
    }

    /// Returns the error for a selector that matches no case. The archive's method adds a better
    /// remedy.
    pub fn not_found_error(&self) -> Problem {
        match self {
            Self::Id(id) => Problem::error(
                Kind::Usage,
                format!("there is no case {id}, and no mechanism of that name"),
            )
            .remedy("check the spelling, and that --root names the right site"),
            _ => holds_no_case(self.path().unwrap_or(Path::new(""))),
        }
    }
}

impl Archive {
    /// Returns the error for a selector that matches none of the archive's cases.
    pub fn not_found_error(&self, selector: &CaseSelector) -> Problem {
        let has_no_id = |entry: &Arc<Entry>| entry.finding.id().is_none();
        let error = selector.not_found_error();
        if matches!(selector, CaseSelector::Id(_)) && self.index.entries().any(has_no_id) {
            return error
                .remedy("it may be in a file that does not load; `casebook check` says why");
        }
        error
    }
}

fn holds_no_case(path: &Path) -> Problem {
    Problem::error(Kind::Usage, "this holds no case")
        .file(path)
        .remedy("name a .json or .jsonl file, or a mechanism's folder")
}

/// Returns a path as the index spells it. A folder that contains the archive stands for all of it.
fn as_indexed(path: &Path, site: &Site) -> PathBuf {
    let (cases, resolved) = (site.path(CASES), files::resolve(path));
    let resolved_cases = files::resolve(&cases);
    match resolved.strip_prefix(&resolved_cases) {
        _ if resolved_cases.starts_with(&resolved) => cases,
        Ok(inside) => cases.join(inside),
        Err(_) => resolved,
    }
}
