//! What an edition may say about a case on other pages than its own.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::catalog::{Catalog, Mechanism};
use super::{Edition, Published};
use crate::digest::Digest;
use crate::load::{Case, CaseId, Marker};
use crate::problem::{Problem, Problems, clip};
use crate::survey::{Entry, SEARCHED, Summary};
use crate::verify::{self, Evidence, Verifier};

/// Siblings and related mechanisms that one page links to.
const NEIGHBOURS: usize = 12;
/// Characters of one field that are indexed.
const SEARCHED_LENGTH: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Repair {
    Open,
    Gated,
    /// The record has no repair, and no marker.
    Missing,
}

impl Repair {
    pub fn name(self) -> &'static str {
        ["open", "gated", "missing"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Listing<'c> {
    pub id: &'c CaseId,
    catalog: &'c Catalog,
    at: usize,
    entry: &'c Entry,
    summary: &'c Summary,
    mechanism: &'c Mechanism,
}

impl<'c> Listing<'c> {
    pub(super) fn new(catalog: &'c Catalog, at: usize) -> Option<Self> {
        let slot = catalog.cases.get(at)?;
        let (entry, finding) = (&slot.entry, &slot.entry.finding);
        let mechanism = catalog.mechanisms.get(slot.mechanism)?;
        Some(Self {
            id: finding.id.as_ref()?,
            catalog,
            at,
            entry,
            summary: finding.summary.as_ref()?,
            mechanism,
        })
    }

    pub fn title(&self) -> &'c str {
        &self.summary.title
    }

    /// The title less its " · case 01".
    pub fn mechanism_title(&self) -> &'c str {
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        self.title()
            .rsplit_once(" · case ")
            .filter(|(_, number)| is_number(number))
            .map_or(self.title(), |(head, _)| head)
    }

    pub fn category(&self) -> &'c str {
        &self.summary.category
    }

    /// Of all the mechanism's cases, which need not agree.
    pub fn categories(&self) -> Vec<&'c str> {
        let names = self
            .mechanism
            .cases
            .iter()
            .filter_map(|&at| self.catalog.listing(at))
            .map(|case| case.category());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// In lower case.
    pub fn family(&self) -> &'c str {
        self.entry.finding.claim.as_ref().map_or("", |claim| &claim.family)
    }

    pub fn withdrawn(&self) -> Option<&'c str> {
        self.summary.withdrawn.as_deref()
    }

    pub fn variant(&self) -> Option<i64> {
        self.summary.variant
    }

    pub fn lead(&self) -> Option<&'c str> {
        self.summary.lead.as_deref().filter(|_| self.shows("abstract"))
    }

    pub fn group(&self) -> Option<&'c str> {
        self.summary.group.as_deref().filter(|_| self.shows("evaluation_group"))
    }

    pub fn date(&self) -> Option<Timestamp> {
        self.summary.date.filter(|_| self.shows("provenance.generated_at"))
    }

    pub fn repair(&self) -> Repair {
        match (self.marker(), self.summary.repair) {
            (Some(Marker { repair: true, .. }), _) => Repair::Gated,
            (_, Some(_)) => Repair::Open,
            (_, None) => Repair::Missing,
        }
    }

    pub fn marker(&self) -> Option<&'c Marker> {
        self.mechanism.marker.as_ref()
    }

    fn shows(&self, field: &str) -> bool {
        self.catalog.edition == Edition::Member
            || !self.marker().is_some_and(|marker| marker.covers(field))
    }

    /// The mechanism's nearest variants, this one included.
    pub fn siblings(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        let catalog = self.catalog;
        around(&self.mechanism.cases, self.at).iter().filter_map(move |&at| catalog.listing(at))
    }

    /// The first cases of the nearest other mechanisms in the evaluation group.
    pub fn related(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        let (catalog, own) = (self.catalog, self.catalog.cases[self.at].mechanism);
        let group = self.mechanism.group.map_or(&[][..], |group| &catalog.groups[group]);
        let others = around(group, own).iter().filter(move |&&at| at != own);
        others.filter_map(move |&at| catalog.listing(*catalog.mechanisms[at].cases.first()?))
    }

    /// The text that a search finds this case by.
    pub fn prose(&self) -> Result<String, Problem> {
        let record = self.entry.record()?;
        let shown = SEARCHED
            .into_iter()
            .filter(|field| self.shows(field))
            .filter_map(|field| record.text(field));
        Ok(shown.map(|text| clip(text.trim(), SEARCHED_LENGTH)).collect::<Vec<_>>().join(" "))
    }

    /// Changes whenever [`Self::prose`] would.
    pub fn prose_key(&self) -> Digest {
        Digest::key(&(self.summary.prose, SEARCHED.map(|field| self.shows(field))))
    }

    /// Reads the record again, and redacts it for the edition.
    pub fn publish(&self, verifier: &Verifier) -> Result<Published, Problems> {
        let (case, evidence) = self.gather(verifier)?;
        // The first pass has judged every run but one that the store has lost since.
        if evidence.iter().flat_map(Evidence::witnesses).any(|(_, run)| run.fresh) {
            Problems(self.entry.locate(&verify::judge(&case, &evidence))).or(())?;
        }
        Ok(self.publish_with(case, evidence))
    }

    /// As [`Self::publish`], for an author: an unsound case comes with its faults, not instead of them.
    pub fn preview(&self, verifier: &Verifier) -> Result<(Published, Vec<Problem>), Problems> {
        let (case, evidence) = self.gather(verifier)?;
        let mut faults = verify::judge(&case, &evidence);
        if !self.shows("implementations.fixed") {
            for fault in faults.iter_mut().filter(|fault| fault.message.contains("stage fixed")) {
                *fault = Problem::new("something is wrong with the withheld repair")
                    .remedy("switch to the member view");
            }
        }
        Ok((self.publish_with(case, evidence), self.entry.locate(&faults)))
    }

    fn gather(&self, verifier: &Verifier) -> Result<(Case, Vec<Evidence>), Problems> {
        let case = self.entry.case()?;
        let evidence =
            verifier.gather(&case).map_err(|problems| Problems(self.entry.locate(&problems.0)))?;
        Ok((case, evidence))
    }

    fn publish_with(&self, case: Case, evidence: Vec<Evidence>) -> Published {
        Published::new(case, evidence, self.marker(), self.catalog.edition)
    }

    /// Changes whenever [`Self::publish`] would give something else. A case that timed out has none.
    pub fn key(&self, verifier: &Verifier) -> Option<Digest> {
        (!self.entry.finding.timed_out)
            .then(|| Digest::key(&(self.entry.digest, self.marker(), verifier.key())))
    }
}

/// A bounded window of a sorted list, around one of its members.
fn around(sorted: &[usize], member: usize) -> &[usize] {
    let position = sorted.binary_search(&member).unwrap_or(0);
    let start =
        position.saturating_sub(NEIGHBOURS / 2).min(sorted.len().saturating_sub(NEIGHBOURS + 1));
    &sorted[start..sorted.len().min(start + NEIGHBOURS + 1)]
}
