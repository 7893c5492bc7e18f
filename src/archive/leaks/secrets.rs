//! Searches a text for all that the public edition must not hold: gated repairs, those of private
//! cases, hidden checks and members' keys.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::Leaks;
use super::checks::{self, HiddenChecks};
use super::repairs::WithheldRepairs;
use crate::edition::Gates;
use crate::edition::copies::{Excerpt, LeakForm, plain};
use crate::load::hidden::HiddenFolder;
use crate::members::MemberSecrets;
use crate::model::{CaseId, Digest, Entry, Kind, Problem, Problems, Result, keys};

/// A searcher for every kind of secret. Each kind is indexed when it is first needed.
pub struct Secrets<'a> {
    pub(super) exposure: Exposure<'a>,
    member_secrets: &'a MemberSecrets,
    hidden: &'a HiddenFolder,
    digests: OnceLock<HashMap<Digest, &'a CaseId>>,
    repairs: OnceLock<Result<WithheldRepairs<'a>>>,
    checks: OnceLock<Result<HiddenChecks<'a>>>,
}

/// Which records the public edition shows, and which repairs it withholds.
pub(super) struct Exposure<'a> {
    pub entries: &'a [Arc<Entry>],
    pub gates: &'a Gates,
    /// Families that leak, and so have no pages.
    left_out: HashSet<String>,
}

/// A secret that was found in a text.
pub enum Leak<'a> {
    /// The source or the digest of a case's repair.
    Repair { form: LeakForm, id: &'a CaseId },
    /// The site key, an invitation or the member list.
    MemberSecret,
    /// A hidden check, or a file of them.
    HiddenChecks,
}

impl<'a> Exposure<'a> {
    /// Maps the digest of each withheld repair to its first case, unless an open repair has it too.
    fn withheld_digests(&self) -> HashMap<Digest, &'a CaseId> {
        let (mut withheld, mut open) = (HashMap::default(), Vec::new());
        for entry in self.entries {
            let finding = &entry.finding;
            let (Some(repair), Some(id)) = (finding.repair_fingerprint(), finding.id()) else {
                continue;
            };
            if self.withholds_repair(entry) {
                withheld.entry(repair.digest).or_insert(id);
            } else if self.has_page(entry) {
                open.push(repair.digest);
            }
        }
        for digest in open {
            withheld.remove(&digest);
        }
        withheld
    }

    /// Tells whether a record gets a page. `--keep-going` leaves out those with errors.
    pub fn has_page(&self, entry: &Entry) -> bool {
        let finding = &entry.finding;
        let is_left_out =
            |family| self.left_out.contains(family) || self.gates.has_unclear_marker(family);
        finding.is_public()
            && finding.summary().is_some()
            && !finding.has_errors()
            && !finding.family().is_some_and(is_left_out)
    }

    pub fn withholds_repair(&self, entry: &Entry) -> bool {
        !entry.finding.is_public() || self.gates.withholds_repair(&entry.finding)
    }
}

impl Leak<'_> {
    /// Returns the error for this leak. `subject` says where it is, and starts the message.
    pub fn problem(&self, subject: &str) -> Problem {
        let (message, remedy) = match self {
            Self::Repair { form, id } => {
                let form = if *form == LeakForm::Source { "source" } else { "digest" };
                (format!("{subject} holds the {form} of the withheld repair of {id}"), "remove it")
            }
            Self::MemberSecret => (
                format!("{subject} holds a site key, a member's invitation or the member list"),
                "remove it; if others have seen it, run `casebook members rekey`, which ends every link",
            ),
            Self::HiddenChecks => (format!("{subject} holds hidden checks"), "take them out"),
        };
        Problem::error(Kind::Gating, message).remedy(remedy)
    }
}

impl<'a> Secrets<'a> {
    /// Creates a searcher for the entries' secrets. The families in `leaks` count as unpublished.
    pub fn new(
        entries: &'a [Arc<Entry>],
        gates: &'a Gates,
        member_secrets: &'a MemberSecrets,
        hidden: &'a HiddenFolder,
        leaks: &Leaks,
    ) -> Self {
        Self {
            exposure: Exposure { entries, gates, left_out: leaks.families.clone() },
            member_secrets,
            hidden,
            checks: OnceLock::new(),
            digests: OnceLock::new(),
            repairs: OnceLock::new(),
        }
    }

    /// Tells whether the site has no secret to look for.
    pub fn is_empty(&self) -> bool {
        let has_secret = |entry: &Arc<Entry>| {
            self.exposure.withholds_repair(entry)
                || entry.finding.summary().is_some_and(|summary| summary.has_hidden_checks)
        };
        self.member_secrets.is_empty()
            && self.hidden.is_empty()
            && !self.exposure.entries.iter().any(has_secret)
    }

    /// Returns the secret that 64 hexadecimal digits spell, which may be a key or a repair's
    /// digest.
    pub fn find_digest(&self, digest: &Digest) -> Option<Leak<'a>> {
        if self.member_secrets.contains(digest) {
            return Some(Leak::MemberSecret);
        }
        let digests = self.digests.get_or_init(|| self.exposure.withheld_digests());
        digests.get(digest).map(|&id| Leak::Repair { form: LeakForm::Digest, id })
    }

    pub fn find_in_text(&self, text: &str) -> Result<Option<Leak<'a>>, Problems> {
        self.find(Excerpt::whole(text.as_bytes()))
    }

    /// Returns the first secret in any decoding of the excerpt.
    pub fn find(&self, excerpt: Excerpt) -> Result<Option<Leak<'a>>, Problems> {
        if checks::is_file_of_checks(excerpt.text) {
            return Ok(Some(Leak::HiddenChecks));
        }
        let checks =
            self.checks.get_or_init(|| HiddenChecks::new(self.exposure.entries, self.hidden));
        let checks = checks.as_ref().map_err(Clone::clone)?;
        let repairs = self.repairs.get_or_init(|| WithheldRepairs::new(&self.exposure));
        let repairs = repairs.as_ref().map_err(Clone::clone)?;
        for text in &plain::decodings(excerpt.text) {
            if let Some(id) = repairs.copied_in(Excerpt { text, ..excerpt }, &self.exposure)? {
                return Ok(Some(Leak::Repair { form: LeakForm::Source, id }));
            }
            if checks.are_in(text)? {
                return Ok(Some(Leak::HiddenChecks));
            }
            // A build without the site key can still recognise a key or an invitation by its form.
            let key = || keys::appear_in(text).then_some(Leak::MemberSecret);
            if let Some(leak) =
                plain::digests(text).find_map(|digest| self.find_digest(&digest)).or_else(key)
            {
                return Ok(Some(leak));
            }
        }
        Ok(None)
    }
}
