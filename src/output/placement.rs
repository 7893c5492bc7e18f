//! Checks on where an edition's files may go. Members' files never land where the public is served.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{OutputKind, manifest, receipt};
use crate::model::{Digest, Edition, Kind, Problem, Result};
use crate::site::Site;
use crate::system::files;

/// Checks that `kind` may be built or exported in `folder`. A folder holds only one kind.
pub fn check_output(site: &Site, folder: &Path, kind: OutputKind) -> Result<()> {
    site.refuse_overlap(folder)?;
    let resolved = files::resolve(folder);
    let lies_in_default_folder = |other: &OutputKind| {
        *other != kind && resolved.starts_with(files::resolve(&site.path(other.default_folder())))
    };
    let enclosing = || resolved.ancestors().skip(1).find_map(manifest::kind_in);
    match OutputKind::ALL.into_iter().find(lies_in_default_folder).or_else(enclosing) {
        Some(other) => Err(folder_taken(folder, other)),
        None if kind.edition() == Edition::Member => refuse_public_folder(site, folder),
        None => Ok(()),
    }
}

/// Checks that a symlink in place of a folder of an output or target is safe to follow.
pub fn check_link(site: &Site, link: &Path, edition: Edition) -> Result<()> {
    site.refuse_overlap(link)?;
    if edition == Edition::Member {
        return refuse_public_folder(site, link);
    }
    let is_for_members = |folder| edition_of_folder(folder) == Some(Edition::Member);
    if files::resolve(link).ancestors().any(is_for_members) {
        return Err(folder_taken(link, OutputKind::Site(Edition::Member)));
    }
    Ok(())
}

/// Fails if `folder` is, or lies inside, a public output or target. A target counts as soon as it
/// is configured, before anything is published to it.
pub fn refuse_public_folder(site: &Site, folder: &Path) -> Result<()> {
    let public_targets = site.config.publish.values().filter(|target| !target.private);
    let public_kinds = OutputKind::ALL.into_iter().filter(|kind| kind.edition() == Edition::Public);
    let public_folders: HashSet<_> = (public_targets.filter_map(|target| target.folder.as_deref()))
        .chain(public_kinds.map(|kind| Path::new(kind.default_folder())))
        .flat_map(|public| with_linked_folders(&site.path(public)))
        .collect();
    let is_public = |folder: &PathBuf| {
        public_folders.contains(folder) || edition_of_folder(folder) == Some(Edition::Public)
    };
    if enclosing_folders(folder).iter().any(is_public) {
        return Err(folder_taken(folder, OutputKind::Site(Edition::Public)));
    }
    Ok(())
}

/// Returns `folder` and every folder that encloses it, both as written and with links resolved.
fn enclosing_folders(folder: &Path) -> BTreeSet<PathBuf> {
    // A folder before a `..` does not enclose it.
    let as_written = folder.ancestors().take_while(|folder| folder.file_name().is_some());
    let resolved: Vec<_> = as_written.chain([folder]).map(files::resolve).collect();
    resolved.iter().flat_map(|folder| folder.ancestors()).map(PathBuf::from).collect()
}

/// Returns `folder` and the folders that it links to, resolved. It looks two levels down, which is
/// as deep as a site's own folders go.
fn with_linked_folders(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).max_depth(2).into_iter().flatten();
    let links = entries.filter(|entry| entry.path_is_symlink() && entry.file_type().is_dir());
    links.map(|link| files::resolve(link.path())).chain([files::resolve(folder)]).collect()
}

/// Checks that `paths` are safe to remove. Behind a link there may be someone else's file of the
/// same name, or a disk that is not mounted. `digest_of` returns the digest of what Casebook wrote
/// at a path, if it is known.
pub fn check_removals(
    root: &Path,
    paths: &[&str],
    digest_of: impl Fn(&str) -> Option<Digest>,
) -> Result<()> {
    let links = files::linked_folders(root, paths.iter().copied());
    if let Some(link) = links.iter().find(|link| !link.exists()) {
        let problem =
            Problem::error(Kind::Output, "old files lie behind this link, and it leads nowhere");
        return Err(problem.file(link).remedy("restore what it led to, or remove it"));
    }
    for path in
        paths.iter().filter(|path| links.iter().any(|link| root.join(path).starts_with(link)))
    {
        let found = std::fs::read(root.join(path)).ok().map(Digest::sha256);
        if found.zip(digest_of(path)).is_some_and(|(found, written)| found != written) {
            let message = "this file is due to be removed, but it lies behind a link and is not as Casebook wrote it";
            return Err(Problem::error(Kind::Output, message)
                .file(root.join(path))
                .remedy("remove it, or move it away for one run"));
        }
    }
    Ok(())
}

/// The names of the file lists that mark a folder as written by Casebook.
pub const LISTS: [&str; 3] = [receipt::NAME, manifest::MANIFEST, manifest::JOURNAL];
/// A length that covers the header line of any of the [`LISTS`].
pub const HEADER_BYTES: u64 = 64;

/// Returns the edition named in the header of one of the [`LISTS`].
pub fn listed_edition(list: &[u8]) -> Option<Edition> {
    let header = str::from_utf8(list.split(|&byte| byte == b'\n').next()?).ok()?.trim_end();
    receipt::parse_edition(header).or_else(|| manifest::parse_kind(header).map(OutputKind::edition))
}

pub fn read_header(list: &Path) -> Option<Vec<u8>> {
    let mut header = Vec::new();
    File::open(list).ok()?.take(HEADER_BYTES).read_to_end(&mut header).ok()?;
    Some(header)
}

fn edition_of_folder(folder: &Path) -> Option<Edition> {
    LISTS.iter().find_map(|list| listed_edition(&read_header(&folder.join(list))?))
}

/// Returns the error for a folder that belongs to another kind of output.
pub(super) fn folder_taken(folder: &Path, by: OutputKind) -> Problem {
    let message = format!("this is the folder of the {}, or lies inside it", by.name());
    Problem::error(Kind::Output, message)
        .file(folder)
        .remedy("give each edition a folder of its own")
}
