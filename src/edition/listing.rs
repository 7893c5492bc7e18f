//! What an edition may say about a case on pages other than its own.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::Category;
use super::catalog::{Catalog, CatalogCase, CatalogMechanism};
use crate::model::{
    CaseId, Correction, Edition, Entry, Fields, Marker, Problem, Prose, Provenance, Summary,
    Withdrawal,
};

/// The most siblings, or related mechanisms, that one page links to.
const NEIGHBOURS: usize = 12;

/// Whether the public can see a case's repair.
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

/// A case in a catalog. Its methods leave out what the edition withholds.
#[derive(Clone, Copy)]
pub struct Listing<'c> {
    pub id: &'c CaseId,
    /// The case's position in the catalog.
    pub(super) at: usize,
    catalog: &'c Catalog,
    entry: &'c Entry,
    pub(super) summary: &'c Summary,
    mechanism: &'c CatalogMechanism,
}

impl<'c> Listing<'c> {
    pub(super) fn new(catalog: &'c Catalog, at: usize) -> Option<Self> {
        let case = catalog.cases.get(at)?;
        let summary = case.entry.finding.summary()?;
        let mechanism = catalog.mechanisms.get(case.mechanism)?;
        Some(Self { id: &summary.id, at, catalog, entry: &case.entry, summary, mechanism })
    }

    /// Returns the unredacted entry, from which the archive reads the case.
    pub fn entry(&self) -> &'c Entry {
        self.entry
    }

    pub fn title(&self) -> &'c str {
        &self.summary.title
    }

    /// Returns the title without a suffix such as " · case 01".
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

    /// Returns the row of its category's page that lists the case.
    pub fn row(&self) -> usize {
        self.catalog.cases[self.at].row
    }

    /// Returns the category names of all the mechanism's cases, which may differ.
    pub fn categories(&self) -> Vec<&'c str> {
        let names = self.variants().map(|case| case.category().name.as_str());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Returns the family's name, normalised for comparison.
    pub fn family(&self) -> &'c str {
        self.entry.finding.family().unwrap_or_default()
    }

    pub fn variant(&self) -> Option<i64> {
        self.summary.variant
    }

    /// Returns the start of the abstract.
    pub fn lead(&self) -> Option<&'c str> {
        self.summary.lead.as_deref().filter(|_| self.shows(Prose::Abstract.key()))
    }

    pub fn group(&self) -> Option<&'c str> {
        self.summary.group.as_deref().filter(|_| self.shows(Prose::EvaluationGroup.key()))
    }

    pub fn date(&self) -> Option<Timestamp> {
        self.summary.date.filter(|_| self.shows(Provenance::DATE_PATH))
    }

    /// Returns the corrections, or none if a marker withholds any part of them.
    pub fn corrections(&self) -> &'c [Correction] {
        if self.withholds_part_of(Correction::KEY) { &[] } else { &self.summary.corrections }
    }

    /// Tells whether this edition withholds a top-level field, or anything in it.
    pub(super) fn withholds_part_of(&self, key: &str) -> bool {
        let mut withheld = self.withheld().into_iter().flat_map(Marker::paths);
        withheld.any(|path| path.split('.').next() == Some(key))
    }

    pub fn repair(&self) -> Repair {
        match (self.marker(), self.summary.repair_language) {
            (Some(Marker { repair: true, .. }), _) => Repair::Gated,
            (_, Some(_)) => Repair::Open,
            (_, None) => Repair::Missing,
        }
    }

    /// Returns the merged marker of the case's family.
    pub fn marker(&self) -> Option<&'c Marker> {
        self.mechanism.marker.as_ref()
    }

    /// Returns the marker if this edition applies it.
    pub fn withheld(&self) -> Option<&'c Marker> {
        self.marker().filter(|_| self.catalog.edition == Edition::Public)
    }

    /// Tells whether this edition withholds something that the record really has. A gated record
    /// may have come without its repair.
    pub fn can_be_sealed(&self) -> bool {
        let has_what_it_marks =
            |marker: &Marker| !marker.repair || self.summary.repair_language.is_some();
        self.withheld().is_some_and(has_what_it_marks)
            || (self.summary.has_hidden_checks && self.catalog.edition == Edition::Public)
    }

    pub(super) fn shows(&self, path: &str) -> bool {
        !self.withheld().is_some_and(|marker| marker.covers(path))
    }

    /// Returns all of the mechanism's cases, this one included.
    pub fn variants(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        self.catalog.listings(&self.mechanism.cases)
    }

    /// Returns the mechanism's nearest variants, this one included.
    pub fn siblings(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        self.catalog.listings(around(&self.mechanism.cases, self.at))
    }

    pub fn has_more_variants_than_siblings(&self) -> bool {
        self.mechanism.cases.len() > NEIGHBOURS + 1
    }

    /// Returns the first case of the mechanism that precedes this one in ID order.
    pub fn previous_mechanism(&self) -> Option<Listing<'c>> {
        let earlier = &self.catalog.mechanisms[..self.catalog.cases[self.at].mechanism];
        earlier.iter().rev().find_map(|mechanism| self.catalog.listings(&mechanism.cases).next())
    }

    /// Returns the first case of the mechanism that follows this one in ID order.
    pub fn next_mechanism(&self) -> Option<Listing<'c>> {
        let later = &self.catalog.mechanisms[self.catalog.cases[self.at].mechanism + 1..];
        later.iter().find_map(|mechanism| self.catalog.listings(&mechanism.cases).next())
    }

    /// Returns the first cases of the nearest other mechanisms in the evaluation group.
    pub fn related(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        let (catalog, own) = (self.catalog, self.catalog.cases[self.at].mechanism);
        let group = self.mechanism.group.map_or(&[][..], |group| &catalog.groups[group]);
        let others = around(group, own).iter().filter(move |&&mechanism| mechanism != own);
        others.filter_map(move |&other| catalog.listings(&catalog.mechanisms[other].cases).next())
    }

    /// Returns the notes from the case's `fields`, unless they are withheld.
    pub fn notes<'f>(&self, fields: &'f Fields) -> Option<&'f str> {
        fields.text(Prose::Notes).filter(|_| self.shows(Prose::Notes.key()))
    }

    /// Returns the links in the notes that point within the site.
    pub fn note_links(&self) -> &'c [String] {
        if self.shows(Prose::Notes.key()) { &self.summary.note_links } else { &[] }
    }

    pub fn withholds_note_links(&self) -> bool {
        self.note_links().len() < self.summary.note_links.len()
    }

    /// Returns the case that publishes the images in these notes. The variants of an authored
    /// mechanism share their notes, so there it is the first variant.
    pub fn notes_owner(&self) -> Self {
        let source = &self.entry.source;
        let sharing =
            source.is_authored().then(|| self.variants().find(|case| case.entry.source == *source));
        sharing.flatten().unwrap_or(*self)
    }

    pub fn owns_note_links(&self) -> bool {
        !self.note_links().is_empty() && self.notes_owner().at == self.at
    }

    /// Redacts a problem about this case, if the edition withholds any of the case.
    pub fn redact_problem(&self, problem: Problem) -> Problem {
        if self.withheld().is_some() { super::redact_problem(problem) } else { problem }
    }
}

/// The notice that replaces a withdrawn case's page.
#[derive(Clone, Copy)]
pub struct WithdrawalNotice<'c> {
    pub withdrawal: &'c Withdrawal,
    catalog: &'c Catalog,
    mechanism: &'c CatalogMechanism,
}

impl<'c> WithdrawalNotice<'c> {
    pub(super) fn new(catalog: &'c Catalog, case: &'c CatalogCase) -> Option<Self> {
        let mechanism = catalog.mechanisms.get(case.mechanism)?;
        Some(Self { withdrawal: case.entry.finding.withdrawal()?, catalog, mechanism })
    }

    /// Returns the first few variants that the mechanism still has.
    pub fn remaining_variants(&self) -> impl Iterator<Item = Listing<'c>> + use<'c> {
        self.catalog.listings(&self.mechanism.cases).take(NEIGHBOURS)
    }
}

/// Returns a bounded window of a sorted list, around one of its members.
fn around(sorted: &[usize], member: usize) -> &[usize] {
    let length = sorted.len().min(NEIGHBOURS + 1);
    let centre = sorted.binary_search(&member).unwrap_or(0);
    let start = centre.saturating_sub(NEIGHBOURS / 2).min(sorted.len() - length);
    &sorted[start..start + length]
}
