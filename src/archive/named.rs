//! Cases as a command line names them.

use std::path::{Path, PathBuf};

use super::Archive;
use crate::load;
use crate::load::authored::{self, CASE_FILE, Folder};
use crate::model::names::slug;
use crate::model::{CaseId, Entry, Kind, Problem, Problems, Result, Source};
use crate::site::{CASES, Site};
use crate::system::files;

pub enum Named {
    /// Or the family of that name.
    Id(CaseId),
    Source(Source),
    /// One that is no mechanism's, and may hold any sources.
    Folder(PathBuf),
}

impl Named {
    /// `given` is an ID, a mechanism's name, or a path from here or from the site's root.
    pub fn find(given: &Path, site: &Site) -> Result<Self> {
        let words = given.to_str().filter(|text| !text.contains(['/', '\\', '.']));
        // As `new` names a folder.
        let name = words.filter(|text| text.contains(char::is_alphanumeric)).map(slug);
        let folder = name.iter().map(|name| site.path(CASES).join(name));
        let folder =
            folder.filter(|folder| Folder::holding(&folder.join(CASE_FILE)).is_a_mechanisms());
        let existing = [given.to_owned(), site.path(given)]
            .into_iter()
            .chain(folder)
            .find(|path| path.exists());
        let Some(path) = existing else {
            let id = words.into_iter().chain(name.as_deref()).find_map(|text| text.parse().ok());
            let refusal =
                || Problem::error(Kind::Usage, "there is no such file, and this is no ID");
            return id.map(Self::Id).ok_or_else(|| refusal().file(given));
        };
        let path = as_indexed(&path, site);
        let part = if path.is_dir() { path.join(CASE_FILE) } else { path.clone() };
        let mechanism = || Folder::holding(&part).case_file().map(Source::Authored);
        match load::source_at(path.clone()).filter(|_| path.is_file()).or_else(mechanism) {
            Some(source) => Ok(Self::Source(source)),
            None if Folder::holding(&part).lacks_case_file()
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

    pub fn covers(&self, entry: &Entry) -> bool {
        match self {
            Self::Id(id) => {
                let is_family = |family: &str| family.eq_ignore_ascii_case(id.as_str());
                entry.finding.id() == Some(id) || entry.finding.family().is_some_and(is_family)
            }
            _ => self.path().is_some_and(|path| entry.source.path().starts_with(path)),
        }
    }

    /// The problem, if nothing turns out to be covered. [`Archive::absence`] knows more.
    pub fn absence(&self) -> Problem {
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
    /// The problem of a name that covers none of its cases.
    pub fn absence(&self, name: &Named) -> Problem {
        match name {
            Named::Id(_) if self.has_nameless() => name
                .absence()
                .remedy("it may be in a file that does not load; `casebook check` says why"),
            _ => name.absence(),
        }
    }

    /// Whether some file gives no ID, as a mechanism that does not load.
    fn has_nameless(&self) -> bool {
        self.index.entries().any(|entry| entry.finding.id().is_none())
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
