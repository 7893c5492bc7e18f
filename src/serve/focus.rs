//! What a preview opens on.

use std::path::Path;

use crate::load;
use crate::load::authored::{CASE_FILE, Folder};
use crate::model::{CaseId, Kind, Problem, Result, Source};
use crate::site::{CASES, Site};
use crate::system::files;

pub enum Focus {
    Home,
    Id(CaseId),
    Source(Source),
}

impl Focus {
    /// `given` is an ID, or a path from here or from the site's root.
    pub fn find(given: Option<&Path>, site: &Site) -> Result<Self> {
        let Some(given) = given else { return Ok(Self::Home) };
        let refused = |message| Problem::error(Kind::Usage, message).file(given);
        match [given.to_owned(), site.path(given)].into_iter().find(|path| path.exists()) {
            Some(path) => source_holding(&path, site).map(Self::Source).ok_or_else(|| {
                refused("this holds no case")
                    .remedy("name a .json or .jsonl file, or a mechanism's folder")
            }),
            None => match given.to_str().map(str::parse) {
                Some(Ok(id)) => Ok(Self::Id(id)),
                _ => Err(refused("there is no such file, and this is no ID")),
            },
        }
    }

    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }

    /// The named source, if it lies outside the site.
    pub fn draft(&self, site: &Site) -> Option<&Source> {
        self.source().filter(|source| !source.path().starts_with(site.path(CASES)))
    }
}

/// The source that a file is, or that a file or folder is a part of.
fn source_holding(path: &Path, site: &Site) -> Option<Source> {
    // A file of the archive is known by the path at which the scan will find it.
    let (cases, resolved) = (site.path(CASES), files::resolve(path));
    let path = match resolved.strip_prefix(files::resolve(&cases)) {
        Ok(inside) => cases.join(inside),
        Err(_) => resolved,
    };
    let part = if path.is_dir() { path.join(CASE_FILE) } else { path.clone() };
    load::source_at(path).or_else(|| Folder::holding(&part).case_file().map(Source::Authored))
}
