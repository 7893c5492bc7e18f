//! All that the public edition must not hold: gated repairs, those of private cases, hidden checks
//! and members' keys.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::checks::{self, HiddenChecks};
use super::repairs::WithheldRepairs;
use crate::edition::Gates;
use crate::edition::copies::{Excerpt, Giveaway, plain};
use crate::load::hidden::HiddenFolder;
use crate::members::Confidences;
use crate::model::{CaseId, Digest, Entry, Kind, Problem, Problems, Result, keys};

/// Searches a text for every kind of secret. Each kind is indexed when it is first needed.
pub struct Secrets<'a> {
    exposure: Exposure<'a>,
    confidences: &'a Confidences,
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

pub enum Leak<'a> {
    /// What some text gives away, and of which case's repair.
    Repair { giveaway: Giveaway, id: &'a CaseId },
    /// The site key, an invitation or the member list.
    Confidence,
    /// A file or a record of them.
    HiddenChecks,
}

impl Exposure<'_> {
    /// Tells whether a record gets a page. `--keep-going` leaves out those with errors.
    pub fn has_page(&self, entry: &Entry) -> bool {
        let finding = &entry.finding;
        let is_left_out = |family| self.left_out.contains(family) || self.gates.bars(family);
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
    /// `place` is the subject of the sentence.
    pub fn problem(&self, place: &str) -> Problem {
        let (message, remedy) = match self {
            Self::Repair { giveaway, id } => (
                format!("{place} holds the {} of the withheld repair of {id}", giveaway.name()),
                "take it out",
            ),
            Self::Confidence => (
                format!("{place} holds a site key, a member's invitation or the member list"),
                "take it out; if others have seen it, run `casebook members rekey` or `relink`",
            ),
            Self::HiddenChecks => (format!("{place} holds hidden checks"), "take them out"),
        };
        Problem::error(Kind::Gating, message).remedy(remedy)
    }
}

impl<'a> Secrets<'a> {
    pub fn new(
        entries: &'a [Arc<Entry>],
        gates: &'a Gates,
        confidences: &'a Confidences,
        hidden: &'a HiddenFolder,
    ) -> Self {
        Self {
            exposure: Exposure { entries, gates, left_out: HashSet::default() },
            confidences,
            hidden,
            checks: OnceLock::new(),
            digests: OnceLock::new(),
            repairs: OnceLock::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        let has_secret = |entry: &Arc<Entry>| {
            self.exposure.withholds_repair(entry)
                || entry.finding.summary().is_some_and(|summary| summary.has_hidden_checks)
        };
        self.confidences.is_empty()
            && self.hidden.is_empty()
            && !self.exposure.entries.iter().any(has_secret)
    }

    pub fn without_pages_of(self, left_out: HashSet<String>) -> Self {
        Self { exposure: Exposure { left_out, ..self.exposure }, ..self }
    }

    /// For 64 hexadecimal digits, which may be a key as well as a digest.
    pub fn spelt_as(&self, digest: &Digest) -> Option<Leak<'a>> {
        if self.confidences.contains(digest) {
            return Some(Leak::Confidence);
        }
        self.with_digest(digest).map(|id| Leak::Repair { giveaway: Giveaway::Digest, id })
    }

    /// The case whose withheld repair has this digest, unless an open one has it too.
    fn with_digest(&self, digest: &Digest) -> Option<&'a CaseId> {
        let digests = self.digests.get_or_init(|| {
            let named = |entry: &'a Arc<Entry>| {
                Some((entry.finding.repair_traces()?.digest, entry.finding.id()?))
            };
            let (withheld, open): (Vec<_>, Vec<_>) = self
                .exposure
                .entries
                .iter()
                .partition(|entry| self.exposure.withholds_repair(entry));
            let mut digests: HashMap<_, _> = withheld.into_iter().rev().filter_map(named).collect();
            for (digest, _) in
                open.into_iter().filter(|entry| self.exposure.has_page(entry)).filter_map(named)
            {
                digests.remove(&digest);
            }
            digests
        });
        digests.get(digest).copied()
    }

    pub fn find_in_text(&self, text: &str) -> Result<Option<Leak<'a>>, Problems> {
        self.find(Excerpt::whole(text.as_bytes()))
    }

    pub fn find(&self, excerpt: Excerpt) -> Result<Option<Leak<'a>>, Problems> {
        if checks::is_file_of_checks(excerpt.text) {
            return Ok(Some(Leak::HiddenChecks));
        }
        let checks =
            self.checks.get_or_init(|| HiddenChecks::new(self.exposure.entries, self.hidden));
        let checks = checks.as_ref().map_err(Clone::clone)?;
        let repairs = self.repairs.get_or_init(|| WithheldRepairs::new(&self.exposure));
        let repairs = repairs.as_ref().map_err(Clone::clone)?;
        for text in &plain::readings(excerpt.text) {
            if let Some(id) = repairs.copied_in(Excerpt { text, ..excerpt }, &self.exposure)? {
                return Ok(Some(Leak::Repair { giveaway: Giveaway::Source, id }));
            }
            if checks.are_in(text)? {
                return Ok(Some(Leak::HiddenChecks));
            }
            // A build that lacks the key can still tell it, and a link, by their form.
            let key = || keys::are_in(text).then_some(Leak::Confidence);
            if let Some(leak) =
                plain::digests(text).find_map(|digest| self.spelt_as(&digest)).or_else(key)
            {
                return Ok(Some(leak));
            }
        }
        Ok(None)
    }
}
