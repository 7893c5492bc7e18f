//! Where an edition's files may go. Members' files never land where the public is served.

use std::path::Path;

use super::{OutputKind, manifest, receipt};
use crate::model::{Edition, Kind, Problem, Result};
use crate::site::Site;
use crate::system::files;

/// For a folder to build or export in, which keeps to one kind of output.
pub fn check_output(site: &Site, folder: &Path, kind: OutputKind) -> Result<()> {
    site.refuse_overlap(folder)?;
    let resolved = files::resolve(folder);
    let lies_in_default_folder = |other: &OutputKind| {
        *other != kind && resolved.starts_with(files::resolve(&site.path(other.default_folder())))
    };
    let enclosing = || resolved.ancestors().skip(1).find_map(manifest::kind_in);
    match OutputKind::ALL.into_iter().find(lies_in_default_folder).or_else(enclosing) {
        Some(other) => Err(taken(folder, other)),
        None if kind.edition() == Edition::Member => refuse_public_place(site, folder),
        None => Ok(()),
    }
}

/// For a link that stands in place of a folder of some output or target, and is to be followed.
pub fn check_link(site: &Site, link: &Path, edition: Edition) -> Result<()> {
    site.refuse_overlap(link)?;
    match edition {
        Edition::Member => refuse_public_place(site, link),
        Edition::Public
            if files::resolve(link)
                .ancestors()
                .any(|folder| edition_in(folder) == Some(Edition::Member)) =>
        {
            Err(taken(link, OutputKind::Site(Edition::Member)))
        }
        Edition::Public => Ok(()),
    }
}

/// A public target counts from when it is configured, before anything has been published to it.
pub fn refuse_public_place(site: &Site, folder: &Path) -> Result<()> {
    let resolved = files::resolve(folder);
    let public_targets = site.config.publish.values().filter(|target| !target.private);
    let public_kinds = OutputKind::ALL.into_iter().filter(|kind| kind.edition() == Edition::Public);
    let mut public_folders = (public_targets.filter_map(|target| target.folder.as_deref()))
        .chain(public_kinds.map(|kind| Path::new(kind.default_folder())));
    let is_public = public_folders
        .any(|public| resolved.starts_with(files::resolve(&site.path(public))))
        || resolved.ancestors().any(|folder| edition_in(folder) == Some(Edition::Public));
    if is_public { Err(taken(folder, OutputKind::Site(Edition::Public))) } else { Ok(()) }
}

/// The edition that has been built in a folder, or published to it.
pub fn edition_in(folder: &Path) -> Option<Edition> {
    let published = || receipt::edition_in(&std::fs::read(folder.join(receipt::NAME)).ok()?);
    manifest::kind_in(folder).map(OutputKind::edition).or_else(published)
}

pub(super) fn taken(folder: &Path, by: OutputKind) -> Problem {
    let message = format!("this is the folder of the {}, or lies inside it", by.name());
    Problem::error(Kind::Output, message)
        .file(folder)
        .remedy("give each edition a folder of its own")
}
