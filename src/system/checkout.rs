//! Recognises the parts of a git checkout that were never fetched. Each looks like content: an
//! empty folder, or a small text file.

use std::fs;
use std::path::Path;

use super::files;
use super::git::Git;
use crate::model::{Kind, Problem, Result};

/// The length of the longest pointer that Git LFS writes.
const LONGEST_LFS_POINTER: usize = 1024;
const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/";
/// How `git ls-files --stage` starts a submodule's line.
const SUBMODULE_MODE: &str = "160000 ";
/// What the folder of an unfetched submodule may still hold.
const LEFTOVERS: [&str; 2] = [".git", ".DS_Store"];

/// Refuses a file's content if it is only the pointer that Git LFS leaves in a file's place.
pub fn refuse_lfs_pointer(content: &[u8], path: &Path) -> Result<()> {
    if content.len() > LONGEST_LFS_POINTER || !content.starts_with(LFS_POINTER_START) {
        return Ok(());
    }
    let message = "this is a Git LFS pointer, and not the file that it stands for";
    Err(Problem::error(Kind::Shape, message)
        .file(path)
        .remedy("run `git lfs pull`; with actions/checkout, set `lfs: true`"))
}

/// Refuses a folder that stands for a submodule which was not fetched.
pub fn refuse_unfetched_submodule(folder: &Path) -> Result<()> {
    let is_content = |entry: fs::DirEntry| !LEFTOVERS.iter().any(|name| entry.file_name() == *name);
    let is_empty = fs::read_dir(folder).is_ok_and(|entries| !entries.flatten().any(is_content));
    let resolved = files::resolve(folder);
    if !is_empty || !(is_in_gitmodules(&resolved)? || is_submodule_in_index(&resolved)) {
        return Ok(());
    }
    let fetch = "run `git submodule update --init --recursive`; with actions/checkout, set `submodules: recursive`";
    let remedy = match LEFTOVERS.map(|name| folder.join(name).exists()) {
        [true, _] => {
            "in that folder, run `git sparse-checkout disable && git checkout --force`".into()
        }
        [false, true] => format!("remove the .DS_Store in it, and {fetch}"),
        [false, false] => fetch.into(),
    };
    Err(Problem::error(Kind::Shape, "this git submodule has not been fetched")
        .file(folder)
        .remedy(remedy))
}

/// Refuses a link that is broken because it points into an unfetched submodule.
pub fn refuse_link_into_unfetched_submodule(link: &Path) -> Result<()> {
    let Ok(target) = fs::read_link(link) else { return Ok(()) };
    let target = files::resolve(&link.with_file_name(target));
    target.ancestors().find(|folder| folder.exists()).map_or(Ok(()), refuse_unfetched_submodule)
}

/// Tells whether a `.gitmodules` lists `folder`. An exported repository has that file but no index.
fn is_in_gitmodules(folder: &Path) -> Result<bool> {
    for top in folder.ancestors().skip(1).filter(|top| top.join(".gitmodules").is_file()) {
        let settings = Git::at(top).run_text(&["config", "--file=.gitmodules", "--list", "-z"]);
        let settings = settings.map_err(|problem| problem.file(top.join(".gitmodules")))?;
        let mut settings = settings.split('\0').filter_map(|setting| setting.split_once('\n'));
        if settings.any(|(key, value)| key.ends_with(".path") && top.join(value) == folder) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Tells whether the index has `folder` as a submodule. One added by `git add` is in no
/// `.gitmodules`.
fn is_submodule_in_index(folder: &Path) -> bool {
    let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else { return false };
    let only_this = format!(":(literal){}", name.to_string_lossy());
    let listed = Git::at(parent).run_text(&["ls-files", "--stage", "-z", "--", &only_this]);
    listed.is_ok_and(|lines| {
        let first = lines.split(['\t', '\0']).collect::<Vec<_>>();
        matches!(first[..], [metadata, path, ..] if metadata.starts_with(SUBMODULE_MODE) && name == path)
    })
}

/// Refuses a sparse checkout that leaves out any file in these folders of `root`.
pub fn refuse_sparse(root: &Path, folders: &[&str]) -> Result<()> {
    // Outside a repository nothing can have been left out.
    let listed = Git::at(root).run_text(&[&["ls-files", "-t", "-z", "--"], folders].concat());
    let listed = listed.unwrap_or_default();
    let mut skipped = listed.split('\0').filter_map(|line| line.strip_prefix("S "));
    match skipped.find(|path| root.join(path).symlink_metadata().is_err()) {
        None => Ok(()),
        Some(path) => {
            Err(Problem::error(Kind::Shape, format!("this sparse checkout leaves out {path}"))
                .remedy("run `git sparse-checkout disable`"))
        }
    }
}
