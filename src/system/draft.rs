//! Replaces a file in one step, so that a failed or interrupted write changes nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::files;
use crate::model::{Problem, Result};

/// A file's new content, complete on disk under a name of its own. Dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    /// Where it goes, with links resolved so that a link stays a link.
    destination: PathBuf,
    /// The path that the user knows it by.
    path: PathBuf,
}

impl Draft {
    /// Writes a draft for `path`, with the permissions of the file that is there now.
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::written_by(path, |file| file.write_all(bytes))
    }

    /// As [`Self::new`], for content that is too large to hold in memory.
    pub fn written_by(
        path: &Path,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<Self> {
        let destination = files::resolve(path);
        let make = || {
            let file = temporary_beside(&destination)?;
            if let Ok(old) = destination.metadata() {
                // Some file systems have no permissions to set.
                let _ = file.as_file().set_permissions(old.permissions());
            }
            Ok(file)
        };
        Self::fill(make(), path, write)
    }

    /// Writes a draft that only its owner can read. Its name starts with the file's, so a
    /// `.gitignore` pattern such as `members.key*` covers it.
    pub fn secret(path: &Path, bytes: &[u8]) -> Result<Self> {
        let destination = files::resolve(path);
        let file = tempfile::Builder::new()
            .prefix(destination.file_name().unwrap_or_default())
            .tempfile_in(folder_of(&destination));
        Self::fill(file, path, |file| file.write_all(bytes))
    }

    fn fill(
        file: io::Result<NamedTempFile>,
        path: &Path,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<Self> {
        let filled = file.and_then(|mut file| {
            write(file.as_file_mut())?;
            file.as_file().sync_all()?;
            Ok(file)
        });
        let file = filled.map_err(|error| Problem::io("write", path, &error))?;
        Ok(Self { file, destination: files::resolve(path), path: path.into() })
    }

    /// Puts the draft in the file's place.
    pub fn replace(self) -> Result<()> {
        let renamed = self.file.persist(&self.destination);
        renamed.map_err(|failure| Problem::io("write", &self.path, &failure.error))?;
        sync_folder_of(&self.destination);
        Ok(())
    }

    /// As [`Self::replace`], but fails if the file exists.
    pub fn create(self) -> Result<()> {
        let renamed = self.file.persist_noclobber(&self.destination);
        renamed.map_err(|failure| Problem::io("write", &self.path, &failure.error))?;
        sync_folder_of(&self.destination);
        Ok(())
    }
}

/// Makes a folder with all of these files, or else nothing.
pub fn create_folder(path: &Path, contents: &[(&str, &str)]) -> Result<()> {
    let make = || {
        let draft = visible_to_others(0o777).tempdir_in(folder_of(path))?;
        for (name, text) in contents {
            let mut file = File::create(draft.path().join(name))?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
        }
        fs::rename(draft.path(), path)
    };
    make().map_err(|error| Problem::io("write", path, &error))?;
    sync_folder_of(path);
    Ok(())
}

/// Makes an empty file in the folder of `path`, and that folder if it is missing.
pub(super) fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    visible_to_others(0o666).tempfile_in(folder_of(path))
}

/// Gives a draft the mode of any new file, and a hidden name, which a build passes over.
fn visible_to_others(_mode: u32) -> tempfile::Builder<'static, 'static> {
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
