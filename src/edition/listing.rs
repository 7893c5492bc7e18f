//! What an edition may say about a case on other pages than its own.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::Category;
use super::catalog::{Catalog, Mechanism, Slot};
use crate::model::words::clip;
use crate::model::{
    CaseId, Correction, Digest, Edition, Entry, Fields, Marker, Problem, Prose, Provenance,
    Summary, Withdrawal,
};

/// Siblings and related mechanisms that one page links to.
const NEIGHBOURS: usize = 12;
/// Characters of one field that are indexed.
const SEARCHED_LENGTH: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Repair {
    Open,
    Gated,
    /// The record has no repair, and no marker.
    Missing,
}

impl Repair {
    pub const ALL: [Self; 3] = [Self::Open, Self::Gated, Self::Missing];

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Gated => "gated",
            Self::Missing => "missing",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Listing<'c> {
    pub id: &'c CaseId,
    /// Its position in the catalog.
    pub(super) at: usize,
    catalog: &'c Catalog,
    entry: &'c Entry,
    summary: &'c Summary,
    mechanism: &'c Mechanism,
}

impl<'c> Listing<'c> {
    pub(super) fn new(catalog: &'c Catalog, at: usize) -> Option<Self> {
        let slot = catalog.cases.get(at)?;
        let summary = slot.entry.finding.summary()?;
        let mechanism = catalog.mechanisms.get(slot.mechanism)?;
        Some(Self { id: &summary.id, at, catalog, entry: &slot.entry, summary, mechanism })
    }

    /// For the archive, which reads the case from there. It is not redacted.
    pub fn entry(&self) -> &'c Entry {
        self.entry
    }

    pub fn title(&self) -> &'c str {
        &self.summary.title
    }

    /// The title less its " · case 01".
    pub fn mechanism_title(&self) -> &'c str {
        match self.title().rsplit_once(" · case ") {
            Some((head, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => head,
            _ => self.title(),
        }
    }

    pub(super) fn category_as_written(&self) -> &'c str {
        &self.summary.category
    }

    pub fn category(&self) -> &'c Category {
        &self.catalog.categories[self.catalog.cases[self.at].category]
    }

    /// Which entry of its category's listing holds it.
    pub fn shelf(&self) -> usize {
        self.catalog.cases[self.at].shelf
    }

    /// Of all the mechanism's cases, which need not agree.
    pub fn categories(&self) -> Vec<&'c str> {
        let names = self.variants().map(|case| case.category().name.as_str());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// As families are matched.
    pub fn family(&self) -> &'c str {
        self.entry.finding.family().unwrap_or_default()
    }

    pub fn variant(&self) -> Option<i64> {
        self.summary.variant
    }

    pub fn lead(&self) -> Option<&'c str> {
        self.summary.lead.as_deref().filter(|_| self.shows(Prose::Abstract.key()))
    }

    pub fn group(&self) -> Option<&'c str> {
        self.summary.group.as_deref().filter(|_| self.shows(Prose::EvaluationGroup.key()))
    }

    pub fn date(&self) -> Option<Timestamp> {
        self.summary.date.filter(|_| self.shows(Provenance::DATE_PATH))
    }

    /// None if a marker withholds any part of them.
    pub fn corrections(&self) -> &'c [Correction] {
        let mut withheld = self.withheld().into_iter().flat_map(Marker::paths);
        let is_withheld = withheld.any(|path| path.split('.').next() == Some(Correction::KEY));
        if is_withheld { &[] } else { &self.summary.corrections }
    }

    pub fn repair(&self) -> Repair {
        match (self.marker(), self.summary.repair_language) {
            (Some(Marker { repair: true, .. }), _) => Repair::Gated,
            (_, Some(_)) => Repair::Open,
            (_, None) => Repair::Missing,
        }
    }

    /// The family's.
    pub fn marker(&self) -> Option<&'c Marker> {
        self.mechanism.marker.as_ref()
    }

    /// What this edition leaves out of the case.
    pub fn withheld(&self) -> Option<&'c Marker> {
        self.marker().filter(|_| self.catalog.edition == Edition::Public)
    }

    /// Whether something is withheld that the record has: it may have come without its repair.
    pub fn can_be_sealed(&self) -> bool {
        let has_what_it_marks =
            |marker: &Marker| !marker.repair || self.summary.repair_language.is_some();
        self.withheld().is_some_and(has_what_it_marks)
            || (self.summary.has_hidden_checks && self.catalog.edition == Edition::Public)
    }

    fn shows(&self, path: &str) -> bool {
        !self.withheld().is_some_and(|marker| marker.covers(path))
    }

    /// All of the mechanism's cases, this one included.
    pub fn variants(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        self.catalog.listings(&self.mechanism.cases)
    }

    /// The mechanism's nearest variants, this one included.
    pub fn siblings(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        self.catalog.listings(around(&self.mechanism.cases, self.at))
    }

    /// The first cases of the nearest other mechanisms in the evaluation group.
    pub fn related(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        let (catalog, own) = (self.catalog, self.catalog.cases[self.at].mechanism);
        let group = self.mechanism.group.map_or(&[][..], |group| &catalog.groups[group]);
        let others = around(group, own).iter().filter(move |&&mechanism| mechanism != own);
        others.filter_map(move |&other| catalog.listings(&catalog.mechanisms[other].cases).next())
    }

    /// Its notes, given its record's fields.
    pub fn notes<'f>(&self, fields: &'f Fields) -> Option<&'f str> {
        fields.text(Prose::Notes).filter(|_| self.shows(Prose::Notes.key()))
    }

    /// Where its notes lead, within the site.
    pub fn note_links(&self) -> &'c [String] {
        if self.shows(Prose::Notes.key()) { &self.summary.note_links } else { &[] }
    }

    pub fn withholds_note_links(&self) -> bool {
        self.note_links().len() < self.summary.note_links.len()
    }

    /// The variants of an authored mechanism share their notes, and the first has their images.
    pub fn notes_owner(&self) -> Self {
        let source = &self.entry.source;
        let sharing =
            source.is_authored().then(|| self.variants().find(|case| case.entry.source == *source));
        sharing.flatten().unwrap_or(*self)
    }

    pub fn owns_note_links(&self) -> bool {
        !self.note_links().is_empty() && self.notes_owner().at == self.at
    }

    /// The text that a search finds this case by, given its record's fields.
    pub fn search_text(&self, fields: &Fields) -> String {
        let shown = Prose::SEARCHED.into_iter().filter(|field| self.shows(field.key()));
        let texts = shown.filter_map(|field| fields.verbatim(field));
        texts.map(|text| clip(text.trim(), SEARCHED_LENGTH)).collect::<Vec<_>>().join(" ")
    }

    /// Changes whenever [`Self::search_text`] would.
    pub fn search_key(&self) -> Digest {
        Digest::key(&(self.summary.prose_key, Prose::SEARCHED.map(|field| self.shows(field.key()))))
    }

    /// A problem with this case, in words that this edition's reader may see.
    pub fn screen(&self, problem: Problem) -> Problem {
        if self.withheld().is_some() { super::screened(problem) } else { problem }
    }
}

/// What stands at a withdrawn case's address.
#[derive(Clone, Copy)]
pub struct Notice<'c> {
    pub withdrawal: &'c Withdrawal,
    catalog: &'c Catalog,
    mechanism: &'c Mechanism,
}

impl<'c> Notice<'c> {
    pub(super) fn new(catalog: &'c Catalog, slot: &'c Slot) -> Option<Self> {
        let mechanism = catalog.mechanisms.get(slot.mechanism)?;
        Some(Self { withdrawal: slot.entry.finding.withdrawal()?, catalog, mechanism })
    }

    /// The first variants that its mechanism still has.
    pub fn survivors(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        self.catalog.listings(&self.mechanism.cases).take(NEIGHBOURS)
    }
}

/// A bounded window of a sorted list, around one of its members.
fn around(sorted: &[usize], member: usize) -> &[usize] {
    let length = sorted.len().min(NEIGHBOURS + 1);
    let centre = sorted.binary_search(&member).unwrap_or(0);
    let start = centre.saturating_sub(NEIGHBOURS / 2).min(sorted.len() - length);
    &sorted[start..start + length]
}
