//! The cases of one edition, arranged by mechanism, category and evaluation group.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Category, Gates, Listing, Notice, categories};
use crate::model::{CaseId, Content, Edition, Entry, Marker, Problem};

/// A number in any of these types is a position in `cases`, `mechanisms`, `groups` or `categories`.
#[derive(Default)]
pub struct Catalog {
    pub edition: Edition,
    /// In ID order.
    pub(super) cases: Vec<Slot>,
    /// In ID order.
    withdrawn: Vec<Slot>,
    /// In the order of their first records.
    pub(super) mechanisms: Vec<Mechanism>,
    /// Each holds mechanisms.
    pub(super) groups: Vec<Vec<usize>>,
    /// In slug order.
    pub categories: Vec<Category>,
    /// Cases left out for clashing with others.
    pub clashes: Vec<Problem>,
    /// Some marker is unknown, so this public catalog is empty, and nothing may be written from it.
    pub blocked: bool,
}

pub(super) struct Slot {
    pub entry: Arc<Entry>,
    pub mechanism: usize,
    /// Where a case is listed. A withdrawn one is not.
    pub category: usize,
    pub shelf: usize,
}

pub(super) struct Mechanism {
    pub marker: Option<Marker>,
    pub cases: Vec<usize>,
    pub group: Option<usize>,
}

impl Catalog {
    /// From the entries that are [settled](super::settle) and may be shown, with the clashes of the rest.
    pub fn new(
        settled: &[&Arc<Entry>],
        clashes: Vec<Problem>,
        gates: &Gates,
        edition: Edition,
    ) -> Self {
        let blocked = gates.incomplete && edition == Edition::Public;
        let mut catalog = Self { edition, blocked, clashes, ..Self::default() };
        if !blocked {
            catalog.admit(settled, gates);
            catalog.group();
            catalog.categorise();
        }
        catalog
    }

    fn admit(&mut self, entries: &[&Arc<Entry>], gates: &Gates) {
        let mut mechanism_numbers = HashMap::default();
        for &entry in entries {
            let finding = &entry.finding;
            let Some(family) = finding.family().filter(|_| !finding.has_errors()) else { continue };
            if self.edition == Edition::Public && (!finding.is_public() || gates.bars(family)) {
                continue;
            }
            let mechanism = *mechanism_numbers.entry(family).or_insert_with(|| {
                let marker = gates.marker(family).cloned();
                self.mechanisms.push(Mechanism { marker, cases: Vec::new(), group: None });
                self.mechanisms.len() - 1
            });
            let slot = Slot { entry: entry.clone(), mechanism, category: 0, shelf: 0 };
            match finding.content {
                Content::Case(_) => {
                    self.mechanisms[mechanism].cases.push(self.cases.len());
                    self.cases.push(slot);
                }
                Content::Withdrawn(_) => self.withdrawn.push(slot),
                Content::Nameless | Content::Invalid(_) => {}
            }
        }
    }

    /// A mechanism is in the first group that one of its cases shows.
    fn group(&mut self) {
        let mut group_numbers = HashMap::default();
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (at, mechanism) in self.mechanisms.iter().enumerate() {
            if let Some(name) = self.listings(&mechanism.cases).find_map(|case| case.group()) {
                let group = *group_numbers.entry(name).or_insert_with(|| {
                    groups.push(Vec::new());
                    groups.len() - 1
                });
                groups[group].push(at);
            }
        }
        for (group, mechanisms) in groups.iter().enumerate() {
            for &mechanism in mechanisms {
                self.mechanisms[mechanism].group = Some(group);
            }
        }
        self.groups = groups;
    }

    fn categorise(&mut self) {
        self.categories = categories::categorise(self);
        for (number, category) in self.categories.iter().enumerate() {
            for (shelf, listed) in category.shelves.iter().enumerate() {
                for &case in &listed.cases {
                    (self.cases[case].category, self.cases[case].shelf) = (number, shelf);
                }
            }
        }
    }

    pub(super) fn listings<'c>(&'c self, cases: &'c [usize]) -> impl Iterator<Item = Listing<'c>> {
        cases.iter().filter_map(|&at| Listing::new(self, at))
    }

    /// In ID order.
    pub fn cases(&self) -> impl Iterator<Item = Listing<'_>> {
        (0..self.cases.len()).filter_map(|at| Listing::new(self, at))
    }

    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// The first case of each mechanism.
    pub fn mechanisms(&self) -> impl Iterator<Item = Listing<'_>> {
        self.mechanisms.iter().filter_map(|mechanism| self.listings(&mechanism.cases).next())
    }

    pub fn withdrawals(&self) -> impl Iterator<Item = Notice<'_>> {
        self.withdrawn.iter().filter_map(|slot| Notice::new(self, slot))
    }

    pub fn case(&self, id: &CaseId) -> Option<Listing<'_>> {
        Listing::new(self, self.position(id)?)
    }

    pub fn withdrawal(&self, id: &CaseId) -> Option<Notice<'_>> {
        let at = self.withdrawn.binary_search_by_key(&Some(id), |slot| slot.entry.finding.id());
        Notice::new(self, &self.withdrawn[at.ok()?])
    }

    /// At either of its addresses.
    pub fn category(&self, slug: &str) -> Option<&Category> {
        match self.categories.binary_search_by_key(&slug, |category| &category.slug) {
            Ok(at) => self.categories.get(at),
            Err(_) => {
                self.categories.iter().find(|found| found.short_slug.as_deref() == Some(slug))
            }
        }
    }

    fn position(&self, id: &CaseId) -> Option<usize> {
        self.cases.binary_search_by_key(&Some(id), |slot| slot.entry.finding.id()).ok()
    }
}
