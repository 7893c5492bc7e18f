//! Gives members access without a server: the public site carries its gated repairs encrypted.
//!
//! ```text
//! site key ─┬─ + a member's ID ──> invitation ──> that member's slot, which holds the epoch key
//!           └─ + the list's salt ──> epoch key ──> one sealed payload for each mechanism
//! ```
//!
//! `docs/formats.md` has the format, and `static/assets/members/seal.js` reads it.

pub mod key_file;
mod list;
mod payload;
mod scheme;

pub use list::{FILE as LIST_FILE, Member, MemberList};
pub use payload::SealPayload;
pub use scheme::{Invitation, SiteKey};

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::model::{Digest, Edition, File, Problem, Result, Route};
use crate::site::Site;
use scheme::Epoch;

/// Whether a site's gated repairs can be sealed.
pub enum Membership {
    /// There is no member list, or this is the member edition.
    NoList,
    /// The list is empty and there is no usable key, which locks no one out.
    EmptyList,
    /// There are members, but the key is missing or wrong, as the problem says.
    NoKey(Problem),
    Sealing(Arc<Seals>),
}

/// All that a build needs to seal a site.
pub struct Seals {
    epoch: Epoch,
    /// Each member's invitation, by the name of their slot.
    invitations: BTreeMap<String, Invitation>,
}

/// The values that no public file may contain: the site key, each invitation, and each member's ID,
/// which would show that the list and its names have leaked.
#[derive(Default)]
pub struct MemberSecrets(HashSet<Digest>);

impl Membership {
    /// Loads the list and the key, unless this is the member edition, which has nothing to seal.
    pub fn load(site: &Site, edition: Edition) -> Result<Self> {
        if edition == Edition::Member {
            return Ok(Self::NoList);
        }
        Ok(match MemberList::load(site)? {
            None => Self::NoList,
            Some(list) => match key_file::load_for(site, &list) {
                Ok(key) => Self::Sealing(Arc::new(Seals::new(&key, &list))),
                Err(_) if list.members.is_empty() => Self::EmptyList,
                Err(problem) => Self::NoKey(problem),
            },
        })
    }

    pub fn seals(&self) -> Option<Arc<Seals>> {
        if let Self::Sealing(seals) = self { Some(seals.clone()) } else { None }
    }

    /// Returns the notice to print when a command goes on without the key.
    pub fn notice(&self) -> Option<String> {
        let Self::NoKey(problem) = self else { return None };
        let (cause, remedy) = (&problem.message, problem.remedy.as_deref().unwrap_or_default());
        Some(format!("going on without seals, so no member can sign in: {cause}; {remedy}"))
    }
}

impl Seals {
    fn new(key: &SiteKey, list: &MemberList) -> Self {
        let invitations = list.members.iter().map(|member| key.invitation(&member.id));
        Self {
            epoch: key.epoch(&list.salt),
            invitations: invitations
                .map(|invitation| (invitation.slot_name(), invitation))
                .collect(),
        }
    }

    /// Returns a public ID that changes whenever every sealed file would.
    pub fn epoch_id(&self) -> String {
        hex::encode(self.epoch.id())
    }

    pub fn slots(&self) -> impl Iterator<Item = Route> {
        self.invitations.keys().cloned().map(Route::Slot)
    }

    /// Builds the slot file called `name`, or returns `None` if no member has that slot.
    pub fn slot(&self, name: &str) -> Option<Result<File>> {
        let route = Route::Slot(name.into());
        let bytes = self.epoch.slot_for(self.invitations.get(name)?, &route.path());
        Some(bytes.map(|bytes| File { route, bytes }))
    }

    /// Builds the file at [`Route::epoch`].
    pub fn epoch_file(&self) -> Result<File> {
        let route = Route::epoch();
        Ok(File { bytes: self.epoch.seal(&route.path(), Vec::new())?, route })
    }

    pub fn seal(&self, route: Route, payload: SealPayload) -> Result<File> {
        Ok(File { bytes: self.epoch.seal(&route.path(), payload.into_bytes()?)?, route })
    }
}

impl MemberSecrets {
    /// Loads whichever secrets can be read. Errors are left to the commands that need the key.
    pub fn load(site: &Site) -> Self {
        let list = MemberList::load(site).ok().flatten();
        let members = || list.iter().flat_map(|list| &list.members);
        let mut secrets: HashSet<_> = members().map(|member| Digest(member.id.0)).collect();
        for key in key_file::all_keys(site) {
            secrets.extend(members().map(|member| key.invitation(&member.id).as_digest()));
            secrets.insert(key.as_digest());
        }
        Self(secrets)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Tells whether `digest` is one of the secrets, each of which is written as 64 hex digits too.
    pub fn contains(&self, digest: &Digest) -> bool {
        self.0.contains(digest)
    }
}
