//! The cases of one edition, arranged by mechanism, category and evaluation group.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Category, Gates, Listing, WithdrawalNotice, categories};
use crate::model::{CaseId, Content, Edition, Entry, Marker, Problem};

/// The cases of one edition. Each `usize` in it indexes `cases`, `mechanisms`, `groups`,
/// `categories` or a category's rows.
#[derive(Default)]
pub struct Catalog {
    pub edition: Edition,
    /// The listed cases, in ID order.
    pub(super) cases: Vec<CatalogCase>,
    /// The withdrawn cases, in ID order.
    withdrawn: Vec<CatalogCase>,
    /// The mechanisms, in the order of their first records.
    pub(super) mechanisms: Vec<CatalogMechanism>,
    /// The mechanisms of each evaluation group.
    pub(super) groups: Vec<Vec<usize>>,
    /// The categories, in slug order.
    pub categories: Vec<Category>,
    /// The errors of the cases that were left out for clashing with others.
    pub clashes: Vec<Problem>,
    /// Whether an unknown marker has left this public catalog empty. Nothing may be written from
    /// it.
    pub blocked: bool,
}

pub(super) struct CatalogCase {
    pub entry: Arc<Entry>,
    pub mechanism: usize,
    /// The category that lists the case, and its row there. Both are 0 for a withdrawn case.
    pub category: usize,
    pub row: usize,
}

pub(super) struct CatalogMechanism {
    pub marker: Option<Marker>,
    pub cases: Vec<usize>,
    pub group: Option<usize>,
}

impl Catalog {
    /// Arranges the entries that `edition` may show. They come from [`super::without_clashes`].
    pub fn new(
        entries: &[&Arc<Entry>],
        clashes: Vec<Problem>,
        gates: &Gates,
        edition: Edition,
    ) -> Self {
        let blocked = gates.incomplete && edition == Edition::Public;
        let mut catalog = Self { edition, blocked, clashes, ..Self::default() };
        if !blocked {
            catalog.add_entries(entries, gates);
            catalog.assign_groups();
            catalog.categorise();
        }
        catalog
    }

    /// Adds the entries that have no errors and that the edition may show.
    fn add_entries(&mut self, entries: &[&Arc<Entry>], gates: &Gates) {
        let mut mechanism_numbers = HashMap::default();
        for &entry in entries {
            let finding = &entry.finding;
            let Some(family) = finding.family().filter(|_| !finding.has_errors()) else { continue };
            if self.edition == Edition::Public
                && (!finding.is_public() || gates.has_unclear_marker(family))
            {
                continue;
            }
            let mechanism = *mechanism_numbers.entry(family).or_insert_with(|| {
                let marker = gates.marker(family).cloned();
                self.mechanisms.push(CatalogMechanism { marker, cases: Vec::new(), group: None });
                self.mechanisms.len() - 1
            });
            let case = CatalogCase { entry: entry.clone(), mechanism, category: 0, row: 0 };
            match finding.content {
                Content::Case(_) => {
                    self.mechanisms[mechanism].cases.push(self.cases.len());
                    self.cases.push(case);
                }
                Content::Withdrawn(_) => self.withdrawn.push(case),
                Content::Unidentified | Content::Invalid(_) => {}
            }
        }
    }

    /// Puts each mechanism in the first evaluation group that one of its cases shows.
    fn assign_groups(&mut self) {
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
            for (row, listed) in category.rows.iter().enumerate() {
                for &case in &listed.cases {
                    (self.cases[case].category, self.cases[case].row) = (number, row);
                }
            }
        }
    }

    pub(super) fn listings<'c>(&'c self, cases: &'c [usize]) -> impl Iterator<Item = Listing<'c>> {
        cases.iter().filter_map(|&at| Listing::new(self, at))
    }

    /// Returns the cases in ID order.
    pub fn cases(&self) -> impl Iterator<Item = Listing<'_>> {
        (0..self.cases.len()).filter_map(|at| Listing::new(self, at))
    }

    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// Returns the first case of each mechanism.
    pub fn mechanisms(&self) -> impl Iterator<Item = Listing<'_>> {
        self.mechanisms.iter().filter_map(|mechanism| self.listings(&mechanism.cases).next())
    }

    pub fn withdrawals(&self) -> impl Iterator<Item = WithdrawalNotice<'_>> {
        self.withdrawn.iter().filter_map(|case| WithdrawalNotice::new(self, case))
    }

    pub fn case(&self, id: &CaseId) -> Option<Listing<'_>> {
        let at = self.cases.binary_search_by_key(&Some(id), |case| case.entry.finding.id());
        Listing::new(self, at.ok()?)
    }

    pub fn withdrawal(&self, id: &CaseId) -> Option<WithdrawalNotice<'_>> {
        let at = self.withdrawn.binary_search_by_key(&Some(id), |case| case.entry.finding.id());
        WithdrawalNotice::new(self, &self.withdrawn[at.ok()?])
    }

    /// Finds a category by its slug or its short slug.
    pub fn category(&self, slug: &str) -> Option<&Category> {
        match self.categories.binary_search_by_key(&slug, |category| &category.slug) {
            Ok(at) => self.categories.get(at),
            Err(_) => {
                self.categories.iter().find(|found| found.short_slug.as_deref() == Some(slug))
            }
        }
    }
}
