//! A folder as a target.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::transfer::Store;
use super::{Remote, Upload};
use crate::console::Progress;
use crate::model::{Digest, Kind, Problem, Result};
use crate::output::{OutputKind, manifest, receipt};
use crate::site::Site;
use crate::system::files;

/// Inside the target, since a rename cannot cross file systems.
const DRAFTS: &str = ".casebook-drafts";

pub struct Folder {
    path: PathBuf,
    lock: Option<File>,
}

impl Folder {
    pub fn open(site: &Site, path: &Path) -> Result<Self> {
        site.refuse_overlap(path)?;
        let resolved = files::resolve(path);
        let is_built = |kind: OutputKind| {
            let built = files::resolve(&site.path(kind.default_folder()));
            resolved.starts_with(&built) || built.starts_with(&resolved)
        };
        if OutputKind::ALL.into_iter().any(is_built)
            || resolved.ancestors().any(|folder| manifest::kind_in(folder).is_some())
        {
            return Err(Problem::error(
                Kind::Target,
                "this folder overlaps one that Casebook builds in",
            )
            .file(path)
            .remedy("publish to another folder"));
        }
        Ok(Self { path: path.into(), lock: None })
    }

    fn write(&self, relative: &str, bytes: &[u8]) -> Result<()> {
        let draft = self.path.join(DRAFTS).join(Digest::sha256(relative).to_string());
        let path = self.path.join(relative);
        if path.ancestors().skip(1).take_while(|folder| *folder != self.path).any(Path::is_symlink)
        {
            return Err(Problem::error(
                Kind::Target,
                "a link stands where the site needs a folder",
            )
            .file(path));
        }
        let placed = files::write(&draft, bytes)
            .and_then(|()| files::in_folder(&path, || fs::rename(&draft, &path)));
        placed.map_err(|error| Problem::io("write", &path, &error))
    }
}

impl Store for Folder {
    fn inspect(&mut self) -> Result<Remote> {
        if !self.path.exists() {
            return Ok(Remote::default());
        }
        // Locking the folder itself leaves nothing in it. Windows cannot, and goes without.
        self.lock = File::open(&self.path).ok();
        if let Some(Err(fs::TryLockError::WouldBlock)) = self.lock.as_ref().map(File::try_lock) {
            return Err(Problem::error(Kind::Target, "another publish is writing to this folder")
                .file(&self.path)
                .remedy("wait for it to finish"));
        }
        let mut remote = Remote::default();
        // A folder that cannot be read is not ours; writing there would fail, and say so.
        let entries = walkdir::WalkDir::new(&self.path).into_iter().flatten();
        for entry in entries.filter(|entry| !entry.file_type().is_dir()) {
            let name = entry.path().strip_prefix(&self.path).ok().and_then(files::slashed);
            if let (Some(name), Ok(metadata)) = (name, entry.metadata()) {
                remote.sizes.insert(name, metadata.len());
            }
        }
        let path = self.path.join(receipt::NAME);
        if path.exists() {
            remote.receipt =
                Some(fs::read(&path).map_err(|error| Problem::io("read", &path, &error))?);
        }
        Ok(remote)
    }

    fn prepare(&mut self) -> Result<()> {
        let _ = fs::remove_dir_all(self.path.join(DRAFTS));
        Ok(())
    }

    fn put_receipt(&self, bytes: Vec<u8>) -> Result<()> {
        self.write(receipt::NAME, &bytes).inspect(|()| drop(fs::remove_dir(self.path.join(DRAFTS))))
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
