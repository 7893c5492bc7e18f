//! Reads, finds and replaces files, with errors that name them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::{atomic, checkout};
use crate::model::{Kind, Problem, Problems, Result};

pub const MB: u64 = 1 << 20;
pub const BOM: &[u8] = b"\xef\xbb\xbf";
/// The size limit for config, templates, pages and the files of an authored mechanism.
const TEXT_LIMIT_MB: u64 = 8;

/// Returns the metadata of a regular file. Fails for anything else, since opening a pipe, for
/// example, could block for ever.
pub fn regular_metadata(path: &Path) -> Result<fs::Metadata> {
    let metadata = fs::metadata(path).map_err(|error| Problem::io("read", path, &error))?;
    if !metadata.is_file() {
        return Err(Problem::error(Kind::Shape, "this is not a regular file").file(path));
    }
    Ok(metadata)
}

/// Reads a regular file, refusing one that is over the limit or is a Git LFS pointer.
pub fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let failed = |error| Problem::io("read", path, &error);
    let limit = limit_mb.saturating_mul(MB);
    let metadata = regular_metadata(path)?;
    if metadata.len() > limit {
        let message = format!("the file is over the limit of {limit_mb} MB");
        return Err(Problem::error(Kind::Limit, message)
            .file(path)
            .remedy("split it, or move it out of the site"));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len() + 1).unwrap_or(0));
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(failed)?;
    checkout::refuse_lfs_pointer(&bytes, path)?;
    Ok(bytes)
}

/// Reads a hand-written UTF-8 file, dropping its BOM and normalizing its line endings.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path, TEXT_LIMIT_MB)?;
    let bytes = bytes.strip_prefix(BOM).unwrap_or(&bytes);
    let text = str::from_utf8(bytes).map_err(|error| Problem::not_utf8(bytes, error).file(path))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes a file, creating its folder if needed.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    creating_parent(path, || fs::write(path, bytes))
}

/// Runs `act`. If that fails with "not found", creates the folder of `path` and runs it again.
pub fn creating_parent(path: &Path, act: impl Fn() -> io::Result<()>) -> io::Result<()> {
    match (act(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| act())
        }
        (result, _) => result,
    }
}

/// Renames a file, or copies it where a link leads to another file system. Either way a reader sees
/// the old bytes or the new.
pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let copy = atomic::temporary_beside(to)?;
            fs::copy(from, &copy)?;
            copy.persist(to)?;
            fs::remove_file(from)
        }
        renamed => renamed,
    }
}

/// Removes `root/relative` if it is there, and the folders that this leaves empty.
pub fn remove(root: &Path, relative: &str) -> Result<()> {
    let path = root.join(relative);
    if let Err(error) = fs::remove_file(&path)
        && path.is_file()
    {
        return Err(Problem::io("remove", &path, &error));
    }
    let folders = path.ancestors().skip(1).take_while(|folder| *folder != root);
    folders.for_each(|folder| drop(fs::remove_dir(folder)));
    Ok(())
}

/// Returns the folders that a `/`-separated path passes through, outermost first.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// Returns those folders of `paths`, under `root`, that are symlinks.
pub fn linked_folders<'p>(root: &Path, paths: impl Iterator<Item = &'p str>) -> Vec<PathBuf> {
    let folders: BTreeSet<_> = paths.flat_map(folders_of).collect();
    folders.into_iter().map(|folder| root.join(folder)).filter(|path| path.is_symlink()).collect()
}

/// Tells whether a file, already known to be of the same size, holds `bytes`. It compares in
/// chunks, so that a large file is not in memory twice.
pub fn has_content(path: &Path, bytes: &[u8]) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    let mut found = vec![0; bytes.len().min(MB as usize)];
    bytes.chunks(MB as usize).all(|piece| {
        let found = &mut found[..piece.len()];
        file.read_exact(found).is_ok() && found == piece
    })
}

/// Tells whether a file or folder is a dot-file, or private to another program.
pub fn is_hidden(name: &OsStr) -> bool {
    let is = |known: &str| name.eq_ignore_ascii_case(known);
    (name.as_encoded_bytes().starts_with(b".") && !is(".well-known"))
        || is("__pycache__")
        || is("__macosx")
}

/// Tells whether a file is hidden, or is left behind by an editor or a file manager. It is not for
/// folders, which may well have such names.
pub fn is_junk(file_name: &OsStr) -> bool {
    let name = file_name.to_string_lossy().to_ascii_lowercase();
    let endings = ["~", ".swp", ".swo", ".bak", ".orig", ".rej", ".tmp", "___"];
    is_hidden(file_name)
        || name.starts_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || endings.iter().any(|ending| name.ends_with(ending))
        || ["thumbs.db", "desktop.ini", "4913"].contains(&name.as_str())
}

/// Lists the files under `folder` in path order, following links and skipping hidden and junk
/// files. A missing folder has none.
pub fn walk(folder: &Path, problems: &mut Problems) -> Vec<PathBuf> {
    if !folder.exists() && !folder.is_symlink() {
        return Vec::new();
    }
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    let mut entries = entries
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
        .peekable();
    let mut found = Vec::new();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {
                let has_content =
                    matches!(entries.peek(), Some(Ok(next)) if next.depth() > entry.depth());
                if !has_content {
                    problems.keep(checkout::refuse_unfetched_submodule(entry.path()));
                }
            }
            Ok(entry) if is_junk(entry.file_name()) => {}
            Ok(entry) => found.push(entry.into_path()),
            // An editor's lock file is a link to nowhere.
            Err(error) if error.path().and_then(Path::file_name).is_some_and(is_hidden) => {}
            Err(error) => {
                let cause = error
                    .io_error()
                    .map_or("a link leads in a circle".into(), io::Error::to_string);
                let problem = Problem::error(Kind::System, format!("cannot read: {cause}"));
                let path = error.path().unwrap_or(folder);
                problems.keep(checkout::refuse_link_into_unfetched_submodule(path));
                problems.push(problem.file(path));
            }
        }
    }
    found.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

/// A file found by [`walk_within`].
pub struct WalkedFile {
    /// The `/`-separated path from the folder that was walked.
    pub name: String,
    pub path: PathBuf,
}

/// Works like [`walk`], for files that are published unchanged. It refuses a link out of the
/// folder, which could publish anything on the machine.
pub fn walk_within(folder: &Path, problems: &mut Problems) -> Vec<WalkedFile> {
    let home = resolve(folder);
    let named = |path: PathBuf| {
        if !resolve(&path).starts_with(&home) {
            return Err(Problem::error(Kind::Shape, "this is a link to a file outside its folder")
                .file(&path)
                .remedy("copy the file here if it is meant to be published"));
        }
        let relative = path.strip_prefix(folder).unwrap_or(&path);
        match to_slash_path(relative).filter(|name| is_plain_path(name)) {
            Some(name) => Ok(WalkedFile { name, path }),
            None => Err(Problem::error(Kind::Shape, "this name cannot be a web path")
                .file(&path)
                .remedy("rename the file")),
        }
    };
    walk(folder, problems).into_iter().filter_map(|path| problems.keep(named(path))).collect()
}

/// Joins a path's parts with `/`. Returns `None` if it is not UTF-8.
pub fn to_slash_path(path: &Path) -> Option<String> {
    Some(path.iter().map(OsStr::to_str).collect::<Option<Vec<_>>>()?.join("/"))
}

/// Tells whether a `/`-separated path stays inside whichever folder it is joined to.
pub fn is_plain_path(path: &str) -> bool {
    !path.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
        && path
            .split('/')
            .all(|part| !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git"))
}

/// Tells whether the path's file name is `name`, ignoring ASCII case.
pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|found| found.eq_ignore_ascii_case(name))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Returns the absolute path with links resolved, even if its last parts do not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
            }
            part => {
                resolved.push(part);
                // On Windows the standard library gives a `\\?\` path, which git does not take.
                resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
            }
        }
    }
    resolved
}
