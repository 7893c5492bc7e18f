//! Where the site key is kept: in the environment, or in a file that git ignores. Never under
//! `.casebook/`, which users delete.

use std::path::Path;

use super::{List, SiteKey};
use crate::model::{Digest, Kind, Problem, Result};
use crate::site::Site;
use crate::system::draft::Draft;
use crate::system::files;
use crate::system::git::Git;

pub const VARIABLE: &str = "CASEBOOK_MEMBERS_KEY";
pub const FILE: &str = "members.key";
const SIZE_LIMIT_MB: u64 = 8;
const IF_LOST: &str = "if it is lost, `casebook members rekey` makes a new one, and new links";

/// The variable's key if it is set, and otherwise the file's.
pub fn load(site: &Site) -> Result<Option<SiteKey>> {
    from_variable().or_else(|| from_file(site)).transpose()
}

/// Loads the key that the list was made with. If that one was set aside, the error says how to
/// restore it.
pub fn load_for(site: &Site, list: &List) -> Result<SiteKey> {
    let refusal = |message: String| Problem::error(Kind::Usage, message);
    let problem = match load(site) {
        Ok(Some(key)) if list.was_made_with(&key) => return Ok(key),
        Ok(Some(_)) => {
            let place = if is_in_environment() { VARIABLE } else { FILE };
            refusal(format!(
                "the site key in {place} is not the one that the member list was made with"
            ))
            .remedy(format!("provide the right one; {IF_LOST}"))
        }
        Ok(None) => {
            refusal(format!("members are listed, and there is no site key in {VARIABLE} or {FILE}"))
                .remedy(format!("provide it; {IF_LOST}"))
        }
        Err(problem) => problem,
    };
    Err(match way_to_restore(site, list) {
        Some(remedy) => problem.remedy(remedy),
        None => problem,
    })
}

/// Says which of the site's files holds the list's key, and how to use it without losing another.
fn way_to_restore(site: &Site, list: &List) -> Option<String> {
    let holds_it = |name: &str| read(&site.path(name)).is_some_and(|key| list.was_made_with(&key));
    if holds_it(FILE) {
        return Some(format!("{FILE} holds the right one: run `unset {VARIABLE}`"));
    }
    let backup = Some(backup_name(&list.key_fingerprint.trim().to_ascii_lowercase()));
    let backup = backup.filter(|name| holds_it(name))?;
    let mut steps = Vec::new();
    steps.extend(is_in_environment().then(|| format!("unset {VARIABLE}")));
    if let Some(current) = Backup::of_current_key(site).ok()? {
        steps.push(format!("mv {FILE} {}", current.name));
    }
    steps.push(format!("cp {backup} {FILE}"));
    Some(format!("{backup} holds the right one: in the site's root, run `{}`", steps.join(" && ")))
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

fn from_file(site: &Site) -> Option<Result<SiteKey>> {
    let path = site.path(FILE);
    path.exists().then(|| read(&path).ok_or_else(|| malformed(FILE)))
}

/// An error in reading a key could quote it, so none is passed on.
fn read(path: &Path) -> Option<SiteKey> {
    SiteKey::parse(&files::read_text(path).ok()?)
}

fn malformed(place: &str) -> Problem {
    Problem::error(Kind::Usage, format!("no site key can be read from {place}"))
        .remedy(format!("it is one line, which starts with casebook-key-1-; {IF_LOST}"))
}

/// A copy of the key file, which is the only way back from a `rekey`.
struct Backup {
    name: String,
    bytes: Vec<u8>,
}

impl Backup {
    /// Even a file that does not parse is kept: it may be the right key in the wrong encoding.
    fn of_current_key(site: &Site) -> Result<Option<Self>> {
        let path = site.path(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = files::read(&path, SIZE_LIMIT_MB)?;
        let label =
            read(&path).map_or_else(|| Digest::sha256(&bytes).short(), |key| key.fingerprint());
        Ok(Some(Self { name: backup_name(&label), bytes }))
    }
}

fn backup_name(fingerprint: &str) -> String {
    format!("{FILE}.{fingerprint}.old")
}

/// Saves a new key together with the list that was made with it.
///
/// Every file is drafted before any is replaced, so a full disk changes nothing. The list goes
/// last: if the process is killed before that, [`load_for`] finds the old list's key in the backup.
pub fn save_with_list(site: &Site, key: &SiteKey, list: &List) -> Result<()> {
    let list = list.draft(site)?;
    keep_out_of_git(site)?;
    let key = Draft::secret(&site.path(FILE), format!("{}\n", key.to_text()).as_bytes())?;
    if let Some(Backup { name, bytes }) = Backup::of_current_key(site)? {
        Draft::secret(&site.path(name), &bytes)?.replace()?;
    }
    key.replace()?;
    list.replace()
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
    let old = if path.exists() { files::read(&path, SIZE_LIMIT_MB)? } else { Vec::new() };
    let mut lines = old.strip_prefix(files::BOM).unwrap_or(&old).split(|&byte| byte == b'\n');
    if lines.any(|line| line.trim_ascii_end() == pattern.as_bytes()) {
        return Ok(());
    }
    let line_break = if old.is_empty() || old.ends_with(b"\n") { "" } else { "\n" };
    Draft::new(&path, &[old, format!("{line_break}{pattern}\n").into()].concat())?.replace()
}
