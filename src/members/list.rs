//! The member list, `members.toml`. It holds no key, but its names are private.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::scheme::{RandomBytes, SiteKey};
use crate::model::{Kind, Problem, Result, names};
use crate::site::{Site, config};
use crate::system::atomic::PendingFile;
use crate::system::files;

pub const FILE: &str = "members.toml";
const FORMAT: u32 = 1;
const HEADING: &str =
    "# `casebook members` writes this file. Commit it, and keep it off the published site.\n";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemberList {
    format: u32,
    pub key_fingerprint: String,
    pub salt: RandomBytes,
    #[serde(default, rename = "member", skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    pub id: RandomBytes,
}

/// The list's format number alone, read first so that a later format gets a clear error.
#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl MemberList {
    pub fn new(key: &SiteKey) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            key_fingerprint: key.fingerprint(),
            salt: RandomBytes::new()?,
            members: Vec::new(),
        })
    }

    pub fn load(site: &Site) -> Result<Option<Self>> {
        let path = site.path(FILE);
        if !path.exists() && !path.is_symlink() {
            return Ok(None);
        }
        let refused = |message: &str| Problem::error(Kind::Shape, message).file(&path);
        // Drop the parser's message and excerpt, which could show a member's name.
        let damaged = |problem: Problem| {
            Problem { line: problem.line, ..refused("the member list cannot be read") }
                .remedy("restore it from git; after a merge conflict, keep one version of the file, and repeat the changes that the other made")
        };
        let text = files::read_text(&path).map_err(damaged)?;
        let Version { format } = config::from_toml(&text, 0..text.len()).map_err(damaged)?;
        if format != FORMAT {
            return Err(
                refused("the member list comes from a later Casebook").remedy("upgrade Casebook")
            );
        }
        let list: Self = config::from_toml(&text, 0..text.len()).map_err(damaged)?;
        let (mut ids, mut names) = (BTreeSet::new(), HashSet::new());
        let is_repeated = |member: &Member| {
            !ids.insert(member.id) || !names.insert(names::fold_lookalikes(&member.name))
        };
        match list.members.iter().position(is_repeated) {
            None => Ok(Some(list)),
            Some(at) => {
                Err(refused(&format!("member {} has the name or the ID of an earlier one", at + 1))
                    .remedy("remove one of the two"))
            }
        }
    }

    pub fn save(&self, site: &Site) -> Result<()> {
        self.write_pending(site)?.replace()
    }

    /// Writes the list to a temporary file, ready to replace `members.toml`.
    pub fn write_pending(&self, site: &Site) -> Result<PendingFile> {
        let text =
            toml::to_string_pretty(self).map_err(|error| Problem::error(Kind::System, error))?;
        PendingFile::new(&site.path(FILE), format!("{HEADING}{text}").as_bytes())
    }

    pub fn was_made_with(&self, key: &SiteKey) -> bool {
        key.fingerprint().eq_ignore_ascii_case(self.key_fingerprint.trim())
    }

    /// Finds the member whose name looks the same as `name`.
    pub fn find(&self, name: &str) -> Option<&Member> {
        let name = names::fold_lookalikes(name);
        self.members.iter().find(|member| names::fold_lookalikes(&member.name) == name)
    }

    /// Adds a member, and returns their new ID.
    pub fn add(&mut self, name: &str) -> Result<RandomBytes> {
        let id = RandomBytes::new()?;
        self.members.push(Member { name: name.trim().into(), id });
        Ok(id)
    }

    /// Removes a member, and begins a new epoch so that their key opens nothing new.
    pub fn remove(&mut self, id: RandomBytes) -> Result<()> {
        self.members.retain(|member| member.id != id);
        self.begin_epoch()
    }

    pub fn rekey(&mut self, key: &SiteKey) -> Result<()> {
        self.key_fingerprint = key.fingerprint();
        self.begin_epoch()
    }

    /// Changes the salt, so that everything is sealed under a new key from now on.
    pub fn begin_epoch(&mut self) -> Result<()> {
        self.salt = RandomBytes::new()?;
        Ok(())
    }
}
