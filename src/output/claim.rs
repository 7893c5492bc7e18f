//! Making sure that a folder is ours to write, and that no other build is writing it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::manifest::{self, JOURNAL, MANIFEST};
use crate::digest::Digest;
use crate::edition::Edition;
use crate::files;
use crate::problem::{Problem, Result};
use crate::site::Site;

const LOCK: &str = ".casebook-lock";

/// What a folder holds. A folder never changes kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Site(Edition),
    Dataset(Edition),
}

impl Kind {
    pub const ALL: [Self; 4] = [
        Self::Site(Edition::Public),
        Self::Site(Edition::Member),
        Self::Dataset(Edition::Public),
        Self::Dataset(Edition::Member),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Site(Edition::Public) => "public edition",
            Self::Site(Edition::Member) => "member edition",
            Self::Dataset(Edition::Public) => "public dataset",
            Self::Dataset(Edition::Member) => "member dataset",
        }
    }

    pub fn default_folder(self) -> &'static str {
        match self {
            Self::Site(Edition::Public) => "public",
            Self::Site(Edition::Member) => "members",
            Self::Dataset(Edition::Public) => "dataset",
            Self::Dataset(Edition::Member) => "dataset-members",
        }
    }
}

pub struct Claim {
    pub folder: PathBuf,
    pub kind: Kind,
    /// Files that an earlier build wrote or may have written, in path order.
    pub known: Vec<Box<str>>,
    /// The digest of the manifest that was found.
    pub manifest: Option<Digest>,
    pub interrupted: bool,
    /// Nothing was ever built here, so a build that fails should leave no trace.
    pub fresh: bool,
    created: bool,
    _lock: File,
}

impl Claim {
    pub fn knows(&self, path: &str) -> bool {
        self.known.binary_search_by(|known| (**known).cmp(path)).is_ok()
    }

    pub fn take(site: &Site, folder: &Path, kind: Kind) -> Result<Self> {
        site.refuse_overlap(folder)?;
        refuse_other_kinds(site, folder, kind)?;
        let is_foreign =
            |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with(".casebook-");
        let is_ours = || folder.join(JOURNAL).exists() || folder.join(MANIFEST).exists();
        if fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_foreign)) && !is_ours()
        {
            let problem = Problem::new("this folder is not empty, and Casebook did not write it")
                .file(folder);
            return Err(problem.remedy("name an empty or new folder with --out"));
        }
        let created = !folder.exists();
        let lock = lock(folder)?;
        let (manifest, journal) =
            (manifest::read(&folder.join(MANIFEST))?, manifest::read(&folder.join(JOURNAL))?);
        let (digest, interrupted) = (manifest.as_ref().map(|list| list.digest), journal.is_some());
        let mut known = Vec::new();
        for list in manifest.into_iter().chain(journal) {
            if list.kind != kind {
                return Err(taken(folder, list.kind));
            }
            known.extend(list.paths);
        }
        known.sort_unstable();
        known.dedup();
        let fresh = digest.is_none() && !interrupted;
        Ok(Self {
            folder: folder.to_owned(),
            kind,
            known,
            manifest: digest,
            interrupted,
            fresh,
            created,
            _lock: lock,
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.fresh {
            let _ = fs::remove_file(self.folder.join(LOCK));
        }
        if self.fresh && self.created {
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn refuse_other_kinds(site: &Site, folder: &Path, kind: Kind) -> Result<()> {
    let resolved = files::resolve(folder);
    let is_for_members =
        matches!(kind, Kind::Site(Edition::Member) | Kind::Dataset(Edition::Member));
    if is_for_members && resolved.ancestors().any(crate::publish::serves_the_public) {
        return Err(taken(folder, Kind::Site(Edition::Public)));
    }
    let in_default = |other: &Kind| {
        *other != kind && resolved.starts_with(files::resolve(&site.path(other.default_folder())))
    };
    let around = || resolved.ancestors().skip(1).find_map(manifest::kind_of);
    Kind::ALL
        .into_iter()
        .find(in_default)
        .or_else(around)
        .map_or(Ok(()), |other| Err(taken(folder, other)))
}

fn taken(folder: &Path, by: Kind) -> Problem {
    Problem::new(format!("this is the folder of the {}, or lies inside it", by.name()))
        .file(folder)
        .remedy("give each edition a folder of its own")
}

/// The system releases the lock however the process ends.
fn lock(folder: &Path) -> Result<File> {
    let failed = |error| Problem::io("write here", folder, &error);
    fs::create_dir_all(folder).map_err(failed)?;
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(folder.join(LOCK))
        .map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(failed(error)),
        Err(TryLockError::WouldBlock) => {
            Err(Problem::new("another build is writing to this folder")
                .file(folder)
                .remedy("wait for it to finish, then run again"))
        }
    }
}
