//! Cases as a command line names them.

use std::path::{Path, PathBuf};

use crate::load;
use crate::load::authored::{CASE_FILE, Folder};
use crate::model::{CaseId, Entry, Kind, Problem, Result, Source};
use crate::site::{CASES, Site};
use crate::system::files;

pub enum Named {
    Id(CaseId),
    Source(Source),
    /// One that is no mechanism's, and may hold any sources.
    Folder(PathBuf),
}

impl Named {
    /// `given` is an ID, or a path from here or from the site's root.
    pub fn find(given: &Path, site: &Site) -> Result<Self> {
        let existing = [given.to_owned(), site.path(given)].into_iter().find(|path| path.exists());
        let Some(path) = existing else {
            let id = given.to_str().and_then(|text| text.parse().ok());
            let refusal =
                || Problem::error(Kind::Usage, "there is no such file, and this is no ID");
            return id.map(Self::Id).ok_or_else(|| refusal().file(given));
        };
        let path = as_indexed(&path, site);
        let part = if path.is_dir() { path.join(CASE_FILE) } else { path.clone() };
        let mechanism = || Folder::holding(&part).case_file().map(Source::Authored);
        match load::source_at(path.clone()).filter(|_| path.is_file()).or_else(mechanism) {
            Some(source) => Ok(Self::Source(source)),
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

    pub fn covers(&self, entry: &Entry) -> bool {
        match self {
            Self::Id(id) => entry.finding.id() == Some(id),
            _ => self.path().is_some_and(|path| entry.source.path().starts_with(path)),
        }
    }

    /// The problem, if nothing turns out to be covered.
    pub fn absence(&self) -> Problem {
        match self {
            Self::Id(id) => Problem::error(Kind::Usage, format!("there is no case {id}"))
                .remedy("check the ID, and that --root names the right site"),
            _ => holds_no_case(self.path().unwrap_or(Path::new(""))),
        }
    }
}

fn holds_no_case(path: &Path) -> Problem {
    Problem::error(Kind::Usage, "this holds no case")
        .file(path)
        .remedy("name a .json or .jsonl file, or a mechanism's folder")
}

/// A file of the archive is known by the path at which the index has it, and a folder around the
/// archive stands for all of it.
fn as_indexed(path: &Path, site: &Site) -> PathBuf {
    let (cases, resolved) = (site.path(CASES), files::resolve(path));
    let resolved_cases = files::resolve(&cases);
    match resolved.strip_prefix(&resolved_cases) {
        _ if resolved_cases.starts_with(&resolved) => cases,
        Ok(inside) => cases.join(inside),
        Err(_) => resolved,
    }
}
