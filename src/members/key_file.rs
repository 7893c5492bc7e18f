//! Where the site key is kept: in the environment, or in a file that git ignores. Never under
//! `.casebook/`, which users delete.

use std::io::Write;

use super::{List, SiteKey};
use crate::model::{Kind, Problem, Result};
use crate::site::Site;
use crate::system::files;
use crate::system::git::Git;

pub const VARIABLE: &str = "CASEBOOK_MEMBERS_KEY";
pub const FILE: &str = "members.key";
const IF_LOST: &str = "if it is lost, `casebook members rekey` makes a new one, and new links";

/// The variable's key if it is set, and otherwise the file's.
pub fn load(site: &Site) -> Result<Option<SiteKey>> {
    from_variable().or_else(|| from_file(site)).transpose()
}

pub fn load_for(site: &Site, list: &List) -> Result<SiteKey> {
    let Some(key) = load(site)? else {
        let message =
            format!("members are listed, and there is no site key in {VARIABLE} or {FILE}");
        return Err(Problem::error(Kind::Usage, message).remedy(format!("provide it; {IF_LOST}")));
    };
    if !key.fingerprint().eq_ignore_ascii_case(list.key_fingerprint.trim()) {
        let place = if is_in_environment() { VARIABLE } else { FILE };
        let message =
            format!("the site key in {place} is not the one that the member list was made with");
        return Err(Problem::error(Kind::Usage, message)
            .remedy(format!("provide the right one; {IF_LOST}")));
    }
    Ok(key)
}

/// Both keys, where there are two.
pub(super) fn at_hand(site: &Site) -> impl Iterator<Item = SiteKey> {
    from_variable().into_iter().chain(from_file(site)).flatten()
}

pub fn is_in_environment() -> bool {
    from_variable().is_some()
}

/// A CI secret that is not set arrives as an empty variable.
fn from_variable() -> Option<Result<SiteKey>> {
    let text = std::env::var_os(VARIABLE)?.to_string_lossy().into_owned();
    (!text.trim().is_empty()).then(|| SiteKey::parse(&text).ok_or_else(|| malformed(VARIABLE)))
}

/// An error in reading it could quote it, so none is passed on.
fn from_file(site: &Site) -> Option<Result<SiteKey>> {
    let path = site.path(FILE);
    let read = || files::read_text(&path).ok().and_then(|text| SiteKey::parse(&text));
    path.exists().then(|| read().ok_or_else(|| malformed(FILE)))
}

fn malformed(place: &str) -> Problem {
    Problem::error(Kind::Usage, format!("no site key can be read from {place}"))
        .remedy(format!("it is one line, which starts with casebook-key-1-; {IF_LOST}"))
}

/// Git is told to ignore it first, and only its owner can ever read it.
pub fn save(site: &Site, key: &SiteKey) -> Result<()> {
    keep_out_of_git(site)?;
    let path = site.path(FILE);
    let save = || {
        // The old one is the only way back from a `rekey` that was a mistake.
        if let Some(Ok(old)) = from_file(site) {
            std::fs::rename(
                &path,
                path.with_added_extension(format!("{}.old", old.fingerprint())),
            )?;
        }
        // Its name is one that git has just been told to ignore, too.
        let mut draft = tempfile::Builder::new().prefix(FILE).tempfile_in(site.home())?;
        writeln!(draft, "{}", key.to_text())?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    save().map_err(|error| Problem::io("write", &path, &error))
}

pub fn keep_out_of_git(site: &Site) -> Result<()> {
    if Git::around(&site.home())
        .text(&["ls-files", "--", FILE])
        .is_ok_and(|listed| !listed.is_empty())
    {
        return Err(Problem::error(
            Kind::Usage,
            "git tracks this file, so a key in it would be committed",
        )
        .file(site.path(FILE))
        .remedy(format!("run `git rm --cached {FILE}` first")));
    }
    let (path, pattern) = (site.path(".gitignore"), format!("/{FILE}*"));
    let text = if path.exists() { files::read_text(&path)? } else { String::new() };
    if text.lines().any(|line| line.trim_end() == pattern) {
        return Ok(());
    }
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let file = std::fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "{line_break}{pattern}"))
        .map_err(|error| Problem::io("write", &path, &error))
}
