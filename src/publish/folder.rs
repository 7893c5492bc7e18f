//! Publishes to a local folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::transfer::{self, FileTarget};
use super::{Destination, NestedSite, PublishPlan, Remote, Upload, target_error};
use crate::console::Progress;
use crate::model::{Digest, Edition, Problem, Result, Route};
use crate::output::receipt::{self, Receipt};
use crate::output::{OutputKind, manifest, placement};
use crate::site::Site;
use crate::system::files;

/// The folder for temporary files. It is inside the target, as renames cannot cross file systems.
const TEMP_FOLDER: &str = ".casebook-drafts";

pub struct Folder {
    site: Site,
    path: PathBuf,
    edition: Edition,
    /// Whether `inspect` found the folder, and so has locked it.
    existed: bool,
    /// The lock, held until dropped. Windows cannot lock a folder, and goes without.
    lock: Option<File>,
}

impl Folder {
    /// Checks that `path` overlaps neither the site nor a build, and suits the edition.
    pub fn open(site: &Site, path: &Path, edition: Edition) -> Result<Self> {
        site.refuse_overlap(path)?;
        let resolved = files::resolve(path);
        let is_built = |kind: OutputKind| {
            let built = files::resolve(&site.path(kind.default_folder()));
            resolved.starts_with(&built) || built.starts_with(&resolved)
        };
        if OutputKind::ALL.into_iter().any(is_built)
            || resolved.ancestors().any(|folder| manifest::kind_in(folder).is_some())
        {
            let message = "this folder overlaps one that Casebook builds in";
            return Err(target_error(message).file(path).remedy("publish to another folder"));
        }
        if edition == Edition::Member {
            placement::refuse_public_folder(site, path)?;
        }
        Ok(Self { site: site.clone(), path: path.into(), edition, existed: false, lock: None })
    }

    /// Locks the folder itself, so that no lock file is left in it.
    fn lock(&mut self) -> Result<()> {
        let lock = File::open(&self.path).ok();
        if let Some(Err(fs::TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(self.busy_error());
        }
        self.lock = lock;
        Ok(())
    }

    fn busy_error(&self) -> Problem {
        target_error("another publish is writing to this folder")
            .file(&self.path)
            .remedy("wait for it to finish")
    }

    /// Adds the files under `folder` to `remote`. A link is followed only if it stands for one of
    /// Casebook's folders; any other counts as a file.
    fn list(&self, folder: &Path, ours: &Receipt, remote: &mut Remote) -> Result<()> {
        // A folder that cannot be read is not ours; writing there would fail, and say so.
        let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
        for entry in entries.filter(|entry| !entry.file_type().is_dir()) {
            let name = entry.path().strip_prefix(&self.path).ok().and_then(files::to_slash_path);
            let (Some(name), Ok(metadata)) = (name, entry.metadata()) else { continue };
            let is_ours = || {
                (Route::is_reserved(&name) && name.matches('/').count() < 2)
                    || ours.has_files_under(&name)
            };
            if entry.path_is_symlink() && entry.path().is_dir() && is_ours() {
                placement::check_link(&self.site, entry.path(), self.edition)?;
                self.list(entry.path(), ours, remote)?;
            } else {
                remote.sizes.insert(name, metadata.len());
            }
        }
        Ok(())
    }

    /// Tells whether the file system finds a listed file under a spelling that is not listed.
    fn ignores_case(&self, listed: &Remote) -> bool {
        let names = || listed.sizes.keys();
        let unlisted = (names().map(|name| name.to_ascii_uppercase()))
            .chain(names().map(|name| name.to_ascii_lowercase()))
            .find(|name| !listed.sizes.contains_key(name));
        unlisted.is_some_and(|name| self.path.join(name).symlink_metadata().is_ok())
    }

    /// Replaces one file atomically.
    fn write(&self, relative: &str, bytes: &[u8]) -> Result<()> {
        let temporary = self.path.join(TEMP_FOLDER).join(Digest::sha256(relative).to_string());
        let path = self.path.join(relative);
        if path.is_dir() {
            remove_empty_folders(&path);
        }
        let placed = files::write(&temporary, bytes)
            .and_then(|()| files::creating_parent(&path, || files::move_file(&temporary, &path)));
        placed.map_err(|error| Problem::io("write", &path, &error))
    }
}

fn remove_empty_folders(top: &Path) {
    let walk = WalkDir::new(top).follow_root_links(false).contents_first(true);
    for entry in walk.into_iter().flatten() {
        let _ = fs::remove_dir(entry.path());
    }
}

impl Destination for Folder {
    fn inspect(&mut self) -> Result<Remote> {
        self.existed = self.path.exists();
        if !self.existed {
            return Ok(Remote::default());
        }
        self.lock()?;
        let path = self.path.join(receipt::NAME);
        let read = || fs::read(&path).map_err(|error| Problem::io("read", &path, &error));
        let receipt = path.exists().then(read).transpose()?;
        let ours = receipt.as_deref().map(Receipt::parse).transpose()?.unwrap_or_default();
        let mut remote = Remote::default();
        self.list(&self.path, &ours, &mut remote)?;
        let nested =
            NestedSite::find(&remote, |list| Ok(placement::read_header(&self.path.join(list))))?;
        Ok(Remote { receipt, nested, ignores_case: self.ignores_case(&remote), ..remote })
    }

    fn apply(&mut self, plan: &PublishPlan) -> Result<()> {
        placement::check_removals(&self.path, &plan.removed, |path| plan.sent_digest(path))?;
        if !self.existed {
            fs::create_dir_all(&self.path)
                .map_err(|error| Problem::io("make this folder", &self.path, &error))?;
            self.lock()?;
            // Another publish has created and filled the folder since `inspect` found it missing.
            if self.path.join(receipt::NAME).exists() {
                return Err(self.busy_error());
            }
        }
        let _ = fs::remove_dir_all(self.path.join(TEMP_FOLDER));
        transfer::apply(self, plan)
    }
}

impl FileTarget for Folder {
    fn put_receipt(&self, bytes: Vec<u8>) -> Result<()> {
        self.write(receipt::NAME, &bytes)
            .inspect(|()| drop(fs::remove_dir(self.path.join(TEMP_FOLDER))))
    }

    fn put(&self, uploads: &[&Upload], progress: &Progress) -> Result<()> {
        uploads.par_iter().try_for_each(|upload| {
            self.write(upload.path, &upload.bytes()?).inspect(|()| progress.advance(1))
        })
    }

    fn delete(&self, paths: &[&str]) -> Result<()> {
        paths.iter().try_for_each(|path| files::remove(&self.path, path))
    }
}
