//! Members without a server: the public site carries its gated repairs sealed.
//!
//! ```text
//! site key ─┬─ + a member's ID ──> invitation ──> that member's slot, which holds the epoch key
//!           └─ + the list's salt ──> epoch key ──> one sealed Parcel for each mechanism
//! ```
//!
//! `docs/members.md` has the format, and `static/assets/members/seal.js` reads it.

pub mod key_file;
mod list;
mod parcel;
mod scheme;

pub use list::{List, Member};
pub use parcel::Parcel;
pub use scheme::{Invitation, SiteKey};

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::model::{Digest, Edition, File, Problem, Result, Route};
use crate::site::Site;
use scheme::Epoch;

pub const LIST_FILE: &str = list::FILE;

/// Whether a site's gated repairs can be sealed.
pub enum Membership {
    NoList,
    /// The list is empty, so no one minds that there is no key.
    Nobody,
    /// There are members, and this says what is wrong with the key.
    Keyless(Problem),
    Sealing(Arc<Seals>),
}

/// All that a build needs to seal a site.
pub struct Seals {
    epoch: Epoch,
    /// By the name of their slots.
    invitations: BTreeMap<String, Invitation>,
}

/// What no public file may spell out: the site key, each invitation, and the members' IDs,
/// which stand for the list and its names.
#[derive(Default)]
pub struct Confidences(HashSet<Digest>);

impl Membership {
    /// The member edition has nothing to seal.
    pub fn load(site: &Site, edition: Edition) -> Result<Self> {
        if edition == Edition::Member {
            return Ok(Self::NoList);
        }
        Ok(match List::load(site)? {
            None => Self::NoList,
            Some(list) => match key_file::load_for(site, &list) {
                Ok(key) => Self::Sealing(Arc::new(Seals::new(&key, &list))),
                Err(_) if list.members.is_empty() => Self::Nobody,
                Err(problem) => Self::Keyless(problem),
            },
        })
    }

    pub fn seals(&self) -> Option<Arc<Seals>> {
        if let Self::Sealing(seals) = self { Some(seals.clone()) } else { None }
    }

    /// For a command that goes on without the key.
    pub fn notice(&self) -> Option<String> {
        let Self::Keyless(problem) = self else { return None };
        let (cause, remedy) = (&problem.message, problem.remedy.as_deref().unwrap_or_default());
        Some(format!("going on without seals, so no member can sign in: {cause}; {remedy}"))
    }
}

impl Seals {
    fn new(key: &SiteKey, list: &List) -> Self {
        let invitations = list.members.iter().map(|member| key.invitation(&member.id));
        Self {
            epoch: key.epoch(&list.salt),
            invitations: invitations
                .map(|invitation| (invitation.slot_name(), invitation))
                .collect(),
        }
    }

    /// Changes whenever every sealed file would. It is no secret.
    pub fn epoch_id(&self) -> String {
        hex::encode(self.epoch.id())
    }

    pub fn slots(&self) -> impl Iterator<Item = Route> {
        self.invitations.keys().cloned().map(Route::Slot)
    }

    pub fn slot(&self, name: &str) -> Option<Result<File>> {
        let route = Route::Slot(name.into());
        let bytes = self.epoch.slot_for(self.invitations.get(name)?, &route.path());
        Some(bytes.map(|bytes| File { route, bytes }))
    }

    pub fn seal(&self, route: Route, parcel: Parcel) -> Result<File> {
        Ok(File { bytes: self.epoch.seal(&route.path(), parcel.into_bytes()?)?, route })
    }
}

impl Confidences {
    /// As far as the list and the key can be read. A command that needs them says why they cannot.
    pub fn load(site: &Site) -> Self {
        let list = List::load(site).ok().flatten();
        let members = || list.iter().flat_map(|list| &list.members);
        let mut secrets: HashSet<_> = members().map(|member| Digest(member.id.0)).collect();
        for key in key_file::at_hand(site) {
            secrets.extend(members().map(|member| key.invitation(&member.id).as_digest()));
            secrets.insert(key.as_digest());
        }
        Self(secrets)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each of them is spelt as a digest is.
    pub fn contains(&self, digest: &Digest) -> bool {
        self.0.contains(digest)
    }
}
