//! Writes files atomically, so that a failed or interrupted write changes nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::files;
use crate::model::{Problem, Result};

/// A file's new content, fully written under a temporary name. Dropping it deletes it.
pub struct PendingFile {
    file: NamedTempFile,
    /// The final path, with links resolved so that a link stays a link.
    destination: PathBuf,
    /// The path to show in errors.
    path: PathBuf,
}

impl PendingFile {
    /// Writes new content for `path`, with the permissions of the file that is there now.
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::with_writer(path, |file| file.write_all(bytes))
    }

    /// Works like [`Self::new`], for content that is too large to hold in memory.
    pub fn with_writer(
        path: &Path,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<Self> {
        let create = |destination: &Path| {
            let file = temporary_beside(destination)?;
            if let Ok(old) = destination.metadata() {
                // Some file systems have no permissions to set.
                let _ = file.as_file().set_permissions(old.permissions());
            }
            Ok(file)
        };
        Self::fill(path, create, write)
    }

    /// Writes new content that only its owner can read. The temporary name starts with the file's,
    /// so a `.gitignore` pattern such as `members.key*` covers it.
    pub fn secret(path: &Path, bytes: &[u8]) -> Result<Self> {
        let create = |destination: &Path| {
            let name = destination.file_name().unwrap_or_default();
            tempfile::Builder::new().prefix(name).tempfile_in(folder_of(destination))
        };
        Self::fill(path, create, |file| file.write_all(bytes))
    }

    fn fill(
        path: &Path,
        create: impl FnOnce(&Path) -> io::Result<NamedTempFile>,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<Self> {
        let failed = |error| Problem::io("write", path, &error);
        let destination = files::resolve(path);
        let mut file = create(&destination).map_err(failed)?;
        write(file.as_file_mut()).and_then(|()| file.as_file().sync_all()).map_err(failed)?;
        Ok(Self { file, destination, path: path.into() })
    }

    /// Renames the temporary file to its final path.
    pub fn replace(self) -> Result<()> {
        let renamed = self.file.persist(&self.destination);
        renamed.map_err(|failure| Problem::io("write", &self.path, &failure.error))?;
        sync_folder_of(&self.destination);
        Ok(())
    }

    /// Works like [`Self::replace`], but fails if the file exists.
    pub fn create(self) -> Result<()> {
        let renamed = self.file.persist_noclobber(&self.destination);
        renamed.map_err(|failure| Problem::io("write", &self.path, &failure.error))?;
        sync_folder_of(&self.destination);
        Ok(())
    }
}

/// Creates a folder with all of these files, or else nothing.
pub fn create_folder(path: &Path, contents: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    let make = || {
        let temporary = temp_builder(0o777).tempdir_in(folder_of(path))?;
        for (name, text) in contents {
            let mut file = File::create(temporary.path().join(name))?;
            file.write_all(text.as_ref())?;
            file.sync_all()?;
        }
        fs::rename(temporary.path(), path)
    };
    make().map_err(|error| Problem::io("write", path, &error))?;
    sync_folder_of(path);
    Ok(())
}

/// Creates an empty temporary file next to `path`, and its folder if that is missing.
pub(super) fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    temp_builder(0o666).tempfile_in(folder_of(path))
}

/// Returns a builder that sets ordinary permissions, and a hidden name that builds ignore.
fn temp_builder(_mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".casebook-draft-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(_mode));
    builder
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Makes a rename survive a power cut. Windows cannot open a folder, and has no need to.
fn sync_folder_of(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}
