//! The pages that lead to cases: home, the index of categories, and each category.

use std::ops::Range;

use serde::Serialize;

use super::{map, paths};
use crate::edition::{Catalog, Category, Listing, Repair};

const MECHANISMS_PER_PAGE: usize = 25;
const CATEGORIES_PER_PAGE: usize = 120;
const HOME_CATEGORIES: usize = 18;
const HOME_NEWEST: usize = 5;

#[derive(Serialize)]
pub struct Link<'c> {
    id: &'c str,
    path: String,
    variant: Option<i64>,
    /// These two are set for a link to a whole mechanism.
    title: Option<&'c str>,
    repair: Option<Repair>,
}

impl<'c> Link<'c> {
    pub fn to_variant(case: Listing<'c>) -> Self {
        Self {
            id: case.id.as_str(),
            path: paths::case(case.id, "html"),
            variant: case.variant(),
            title: None,
            repair: None,
        }
    }

    pub fn to_mechanism(case: Listing<'c>) -> Self {
        Self {
            title: Some(case.mechanism_title()),
            repair: Some(case.repair()),
            ..Self::to_variant(case)
        }
    }
}

/// A mechanism in a listing, with its variants folded in.
#[derive(Serialize)]
struct Shelf<'c> {
    first: Link<'c>,
    lead: Option<&'c str>,
    variants: Vec<Link<'c>>,
}

impl<'c> Shelf<'c> {
    fn of(cases: Vec<Listing<'c>>) -> Option<Self> {
        let first = *cases.first()?;
        Some(Self {
            first: Link::to_mechanism(first),
            lead: first.lead(),
            variants: cases.into_iter().map(Link::to_variant).collect(),
        })
    }
}

#[derive(Serialize)]
struct CategoryLink<'c> {
    name: &'c str,
    path: String,
    cases: usize,
    mechanisms: usize,
}

impl<'c> CategoryLink<'c> {
    fn of(category: &'c Category) -> Self {
        Self {
            name: &category.name,
            path: paths::category(&category.slug, 0),
            cases: category.cases,
            mechanisms: category.mechanisms,
        }
    }
}

#[derive(Serialize)]
struct Pager {
    number: usize,
    total: usize,
    previous: Option<String>,
    next: Option<String>,
    /// The first, the last and those near this one, with their numbers.
    near: Vec<(usize, String)>,
}

impl Pager {
    fn new(page: usize, total: usize, path: impl Fn(usize) -> String) -> Self {
        let mut near: Vec<_> = [0]
            .into_iter()
            .chain(page.saturating_sub(2)..total.min(page + 3))
            .chain([total - 1])
            .collect();
        near.dedup();
        Self {
            number: page + 1,
            total,
            previous: page.checked_sub(1).map(&path),
            next: (page + 1 < total).then(|| path(page + 1)),
            near: near.into_iter().map(|page| (page + 1, path(page))).collect(),
        }
    }
}

fn slice(page: usize, per_page: usize, total: usize) -> Range<usize> {
    total.min(page * per_page)..total.min((page + 1) * per_page)
}

pub fn category_pages(category: &Category) -> usize {
    category.shelf_count().div_ceil(MECHANISMS_PER_PAGE).max(1)
}

pub fn index_pages(catalog: &Catalog) -> usize {
    catalog.categories.len().div_ceil(CATEGORIES_PER_PAGE).max(1)
}

#[derive(Serialize)]
pub struct CategoryView<'c> {
    summary: CategoryLink<'c>,
    shelves: Vec<Shelf<'c>>,
    pager: Pager,
}

pub fn category<'c>(catalog: &'c Catalog, category: &'c Category, page: usize) -> CategoryView<'c> {
    let shelves = slice(page, MECHANISMS_PER_PAGE, category.shelf_count());
    CategoryView {
        summary: CategoryLink::of(category),
        shelves: shelves.filter_map(|at| Shelf::of(category.shelf(at, catalog))).collect(),
        pager: Pager::new(page, category_pages(category), |page| {
            paths::category(&category.slug, page)
        }),
    }
}

#[derive(Serialize)]
pub struct IndexView<'c> {
    total: usize,
    categories: Vec<CategoryLink<'c>>,
    pager: Pager,
}

pub fn index(catalog: &Catalog, page: usize) -> IndexView<'_> {
    let total = catalog.categories.len();
    IndexView {
        total,
        categories: catalog.categories[slice(page, CATEGORIES_PER_PAGE, total)]
            .iter()
            .map(CategoryLink::of)
            .collect(),
        pager: Pager::new(page, index_pages(catalog), paths::categories),
    }
}

#[derive(Serialize)]
pub struct HomeView<'c> {
    cases: usize,
    mechanisms: usize,
    open_repairs: usize,
    category_count: usize,
    map: Vec<map::Tile>,
    newest: Vec<Shelf<'c>>,
    /// The largest.
    categories: Vec<CategoryLink<'c>>,
}

pub fn home(catalog: &Catalog) -> HomeView<'_> {
    let mut by_size: Vec<_> = catalog.categories.iter().collect();
    by_size.sort_by_key(|category| std::cmp::Reverse(category.cases));
    HomeView {
        cases: by_size.iter().map(|category| category.cases).sum(),
        mechanisms: catalog.mechanisms().count(),
        open_repairs: catalog.mechanisms().filter(|first| first.repair() == Repair::Open).count(),
        category_count: by_size.len(),
        map: map::tiles(&by_size),
        newest: newest(catalog, HOME_NEWEST)
            .into_iter()
            .filter_map(|(_, first)| Shelf::of(first.siblings().collect()))
            .collect(),
        categories: by_size
            .iter()
            .take(HOME_CATEGORIES)
            .map(|category| CategoryLink::of(category))
            .collect(),
    }
}

/// The first cases of the latest mechanisms that have a date.
pub fn newest(catalog: &Catalog, most: usize) -> Vec<(jiff::Timestamp, Listing<'_>)> {
    let mut dated: Vec<_> =
        catalog.mechanisms().filter_map(|first| Some((first.date()?, first))).collect();
    dated.sort_by_key(|(date, first)| std::cmp::Reverse((*date, first.id)));
    dated.truncate(most);
    dated
}
