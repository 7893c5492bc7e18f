//! The cases of one edition, arranged by mechanism, category and evaluation group.

use std::collections::HashMap;
use std::sync::Arc;

use super::gates::Gates;
use super::{Edition, Listing, clashes};
use crate::load::{CaseId, Marker};
use crate::problem::Problem;
use crate::survey::Entry;

/// Variants folded into one entry of a listing; a larger family takes several.
const SHELF_LENGTH: usize = 20;

#[derive(Default)]
pub struct Catalog {
    pub edition: Edition,
    /// In ID order.
    pub(super) cases: Vec<Slot>,
    /// In the order of their first cases.
    pub(super) mechanisms: Vec<Mechanism>,
    /// Each holds mechanisms.
    pub(super) groups: Vec<Vec<usize>>,
    /// In slug order.
    pub categories: Vec<Category>,
    /// Cases left out for clashing with others.
    pub problems: Vec<Problem>,
    /// Some marker is unknown, so this public catalog is empty, and nothing may be written from it.
    pub blocked: bool,
}

pub(super) struct Slot {
    pub entry: Arc<Entry>,
    pub mechanism: usize,
}

pub(super) struct Mechanism {
    pub marker: Option<Marker>,
    pub cases: Vec<usize>,
    pub group: Option<usize>,
}

pub struct Category {
    pub name: String,
    pub slug: String,
    pub cases: usize,
    pub mechanisms: usize,
    /// The entries of its listing: each holds variants of one mechanism.
    shelves: Vec<Vec<usize>>,
}

impl Catalog {
    pub fn of(entries: &[Arc<Entry>], edition: Edition) -> Self {
        let gates = Gates::of(entries);
        let mut problems = Vec::new();
        let mut sound = clashes::unique_ids(entries, &mut problems);
        clashes::unique_slugs(&mut sound, &mut problems);
        clashes::unique_folders(&sound, &mut problems);
        let mut catalog = Self {
            edition,
            problems,

            blocked: gates.incomplete && edition == Edition::Public,
            ..Self::default()
        };
        if !catalog.blocked {
            catalog.admit(&sound, &gates);
            catalog.group();
            catalog.categorise();
        }
        catalog
    }

    /// Puts an edited record in its old place, which spares a preview arranging the whole archive
    /// again. Returns false, having changed nothing, if the edit could move or gate any case.
    pub fn swap(&mut self, old: &Entry, new: &Arc<Entry>) -> bool {
        fn placing(entry: &Entry) -> Option<impl PartialEq + '_> {
            let (finding, summary) = (&entry.finding, entry.finding.summary.as_ref()?);
            let shelving =
                (&summary.category, &summary.group, summary.public, summary.withdrawn.is_some());
            finding.problems.is_empty().then_some((
                &finding.id,
                &finding.claim,
                summary.repair_is_rust,
                shelving,
            ))
        }
        if placing(old).is_none() || placing(old) != placing(new) {
            return false;
        }
        if let Some(at) = new.finding.id.as_ref().and_then(|id| self.position(id)) {
            self.cases[at].entry = new.clone();
        }
        true
    }

    fn admit(&mut self, entries: &[&Arc<Entry>], gates: &Gates) {
        let mut families = HashMap::new();
        for &entry in entries.iter().filter(|entry| entry.finding.problems.is_empty()) {
            let (Some(summary), Some(claim)) = (&entry.finding.summary, &entry.finding.claim)
            else {
                continue;
            };
            if self.edition == Edition::Public && (!summary.public || gates.bars(claim)) {
                continue;
            }
            let mechanism = *families.entry(&claim.family).or_insert_with(|| {
                self.mechanisms.push(Mechanism {
                    marker: gates.marker(claim).cloned(),
                    cases: Vec::new(),
                    group: None,
                });
                self.mechanisms.len() - 1
            });
            self.mechanisms[mechanism]
                .cases
                .extend(summary.withdrawn.is_none().then_some(self.cases.len()));
            self.cases.push(Slot { entry: entry.clone(), mechanism });
        }
    }

    fn group(&mut self) {
        let mut names = HashMap::new();
        let mut number = |name| {
            let next = names.len();
            *names.entry(name).or_insert(next)
        };
        let named = |mechanism: &Mechanism| {
            mechanism.cases.iter().find_map(|&at| self.listing(at)?.group())
        };
        let numbers: Vec<_> =
            self.mechanisms.iter().map(|mechanism| named(mechanism).map(&mut number)).collect();
        self.groups = vec![Vec::new(); names.len()];
        for (at, group) in numbers.into_iter().enumerate() {
            self.mechanisms[at].group = group;
            if let Some(group) = group {
                self.groups[group].push(at);
            }
        }
    }

    fn categorise(&mut self) {
        let mut by_name: HashMap<&str, Category> = HashMap::new();
        for (number, mechanism) in self.mechanisms.iter().enumerate() {
            for (at, listing) in
                mechanism.cases.iter().filter_map(|&at| Some((at, self.listing(at)?)))
            {
                let name = listing.category();
                let category = by_name.entry(name).or_insert_with(|| Category {
                    name: name.into(),
                    slug: clashes::slug(name),
                    cases: 0,
                    mechanisms: 0,
                    shelves: Vec::new(),
                });
                category.cases += 1;
                match category
                    .shelves
                    .last_mut()
                    .filter(|shelf| self.cases[shelf[0]].mechanism == number)
                {
                    Some(shelf) if shelf.len() < SHELF_LENGTH => shelf.push(at),
                    full => {
                        category.mechanisms += usize::from(full.is_none());
                        category.shelves.push(vec![at]);
                    }
                }
            }
        }
        let mut categories: Vec<_> = by_name.into_values().collect();
        categories.sort_by(|a, b| a.slug.cmp(&b.slug));
        self.categories = categories;
    }

    pub(super) fn listing(&self, at: usize) -> Option<Listing<'_>> {
        Listing::new(self, at)
    }

    /// In ID order, less the withdrawn.
    pub fn cases(&self) -> impl Iterator<Item = Listing<'_>> {
        self.pages().filter(|case| case.withdrawn().is_none())
    }

    /// Every ID that has a page.
    pub fn pages(&self) -> impl Iterator<Item = Listing<'_>> {
        (0..self.cases.len()).filter_map(|at| self.listing(at))
    }

    /// The first case of each mechanism.
    pub fn mechanisms(&self) -> impl Iterator<Item = Listing<'_>> {
        self.mechanisms.iter().filter_map(|mechanism| self.listing(*mechanism.cases.first()?))
    }

    pub fn find(&self, id: &CaseId) -> Option<Listing<'_>> {
        self.listing(self.position(id)?)
    }

    fn position(&self, id: &CaseId) -> Option<usize> {
        self.cases.binary_search_by(|slot| slot.entry.finding.id.as_ref().cmp(&Some(id))).ok()
    }
}

impl Category {
    pub fn shelf_count(&self) -> usize {
        self.shelves.len()
    }

    pub fn shelf<'c>(&self, at: usize, catalog: &'c Catalog) -> Vec<Listing<'c>> {
        self.shelves
            .get(at)
            .into_iter()
            .flatten()
            .filter_map(|&case| catalog.listing(case))
            .collect()
    }
}
