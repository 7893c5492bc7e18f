//! Loads and saves the site key. It is kept in the environment or in a file that git ignores, and
//! never under `.casebook/`, which users delete.

use std::path::Path;

use super::{MemberList, SiteKey};
use crate::model::{Digest, Kind, Problem, Result};
use crate::site::Site;
use crate::system::atomic::PendingFile;
use crate::system::files;
use crate::system::git::Git;

pub const VARIABLE: &str = "CASEBOOK_MEMBERS_KEY";
pub const FILE: &str = "members.key";
const SIZE_LIMIT_MB: u64 = 8;
const IF_LOST: &str = "if it is lost, `casebook members rekey` makes a new one, and new links";

/// Loads the key from the environment variable if that is set, and otherwise from the file.
pub fn load(site: &Site) -> Result<Option<SiteKey>> {
    from_variable().or_else(|| from_file(site)).transpose()
}

/// Loads the key that the list was made with. If that key is in a backup or is hidden by the
/// variable, the error says how to restore it.
pub fn load_for(site: &Site, list: &MemberList) -> Result<SiteKey> {
    let problem = match load(site) {
        Ok(Some(key)) if list.was_made_with(&key) => return Ok(key),
        Ok(Some(_)) => {
            let origin = if is_in_environment() { VARIABLE } else { FILE };
            usage_error(format!(
                "the site key in {origin} is not the one that the member list was made with"
            ))
            .remedy(format!("provide the right one; {IF_LOST}"))
        }
        Ok(None) => usage_error(format!(
            "members are listed, and there is no site key in {VARIABLE} or {FILE}"
        ))
        .remedy(format!("provide it; {IF_LOST}")),
        Err(problem) => problem,
    };
    Err(match restore_remedy(site, list) {
        Some(remedy) => problem.remedy(remedy),
        None => problem,
    })
}

/// Returns a remedy that names the file with the list's key, and how to use it and lose no other.
fn restore_remedy(site: &Site, list: &MemberList) -> Option<String> {
    let has_list_key =
        |name: &str| read(&site.path(name)).is_some_and(|key| list.was_made_with(&key));
    if has_list_key(FILE) {
        return Some(format!("{FILE} holds the right one: run `unset {VARIABLE}`"));
    }
    let backup = backup_name(&list.key_fingerprint.trim().to_ascii_lowercase());
    if !has_list_key(&backup) {
        return None;
    }
    let mut steps = Vec::new();
    steps.extend(is_in_environment().then(|| format!("unset {VARIABLE}")));
    if let Some(current) = Backup::of_current_key(site).ok()? {
        steps.push(format!("mv {FILE} {}", current.name));
    }
    steps.push(format!("cp {backup} {FILE}"));
    Some(format!("{backup} holds the right one: in the site's root, run `{}`", steps.join(" && ")))
}

/// Returns every valid key: the variable's, the file's, or both.
pub(super) fn all_keys(site: &Site) -> impl Iterator<Item = SiteKey> {
    from_variable().into_iter().chain(from_file(site)).flatten()
}

pub fn is_in_environment() -> bool {
    from_variable().is_some()
}

/// Parses the variable. An empty one counts as unset, since an unset CI secret arrives as one.
fn from_variable() -> Option<Result<SiteKey>> {
    let text = std::env::var_os(VARIABLE)?.to_string_lossy().into_owned();
    (!text.trim().is_empty()).then(|| SiteKey::parse(&text).ok_or_else(|| malformed(VARIABLE)))
}

fn from_file(site: &Site) -> Option<Result<SiteKey>> {
    let path = site.path(FILE);
    path.exists().then(|| read(&path).ok_or_else(|| malformed(FILE)))
}

/// Reads a key file. Errors are dropped, since they could quote the key.
fn read(path: &Path) -> Option<SiteKey> {
    SiteKey::parse(&files::read_text(path).ok()?)
}

fn usage_error(message: impl std::fmt::Display) -> Problem {
    Problem::error(Kind::Usage, message)
}

fn malformed(origin: &str) -> Problem {
    usage_error(format!("no site key can be read from {origin}"))
        .remedy(format!("it is one line, which starts with casebook-key-1-; {IF_LOST}"))
}

/// A copy of the key file, which is the only way to undo a `rekey`.
struct Backup {
    name: String,
    bytes: Vec<u8>,
}

impl Backup {
    /// Copies the key file, even if it does not parse: it may be the right key in the wrong
    /// encoding.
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
/// Every file is written before any is replaced, so a full disk changes nothing. The list goes
/// last: if the process is killed before that, [`load_for`] finds the old list's key in the backup.
pub fn save_with_list(site: &Site, key: &SiteKey, list: &MemberList) -> Result<()> {
    let list = list.write_pending(site)?;
    keep_out_of_git(site)?;
    let key = PendingFile::secret(&site.path(FILE), format!("{}\n", key.to_text()).as_bytes())?;
    if let Some(Backup { name, bytes }) = Backup::of_current_key(site)? {
        PendingFile::secret(&site.path(name), &bytes)?.replace()?;
    }
    key.replace()?;
    list.replace()
}

/// Adds the key file and its backups to `.gitignore`. Fails if git already tracks the file.
pub fn keep_out_of_git(site: &Site) -> Result<()> {
    let tracked = Git::at(&site.absolute_root()).run_text(&["ls-files", "--", FILE]);
    if tracked.is_ok_and(|listed| !listed.is_empty()) {
        return Err(usage_error("git tracks this file, so a key in it would be committed")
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
    PendingFile::new(&path, &[old, format!("{line_break}{pattern}\n").into()].concat())?.replace()
}
