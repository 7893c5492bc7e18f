//! Renders the pages that lead to cases: home, the index of categories, and each category.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use serde::{Serialize, Serializer};

use super::case::example::{Example, example};
use super::{Page, Renderer, map};
use crate::archive::View;
use crate::edition::{Catalog, Category, Listing, Repair};
use crate::model::{CaseId, Digest, File, Result, Route};

const MECHANISMS_PER_PAGE: usize = 25;
const CATEGORIES_PER_PAGE: usize = 120;
const HOME_CATEGORIES: usize = 18;
const HOME_NEWEST: usize = 5;
/// The number of pages that a pager links to on each side of the current one.
const NEAR_PAGES: usize = 2;

#[derive(Hash, Serialize)]
pub struct Link<'c> {
    id: &'c str,
    path: PagePath<'c>,
    variant: Option<i64>,
    /// The title to show. A link to a variant has none, and only one to a mechanism has `repair`.
    title: Option<&'c str>,
    repair: Option<Repair>,
}

/// The path of a case's page, computed only when it is serialised. Most links are only hashed into
/// a key, which the ID already covers.
struct PagePath<'c>(&'c CaseId);

impl Hash for PagePath<'_> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Serialize for PagePath<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Route::case_page(self.0).path())
    }
}

impl<'c> Link<'c> {
    pub fn to_variant(case: Listing<'c>) -> Self {
        let (id, path) = (case.id.as_str(), PagePath(case.id));
        Self { id, path, variant: case.variant(), title: None, repair: None }
    }

    pub fn with_own_title(case: Listing<'c>) -> Self {
        Self { title: Some(case.title()), ..Self::to_variant(case) }
    }

    pub fn to_mechanism(case: Listing<'c>) -> Self {
        Self {
            title: Some(case.mechanism_title()),
            repair: Some(case.repair()),
            ..Self::to_variant(case)
        }
    }
}

/// A mechanism in a list, with links to its variants.
#[derive(Hash, Serialize)]
struct MechanismRow<'c> {
    first: Link<'c>,
    lead: Option<&'c str>,
    variants: Vec<Link<'c>>,
}

impl<'c> MechanismRow<'c> {
    fn new(cases: Vec<Listing<'c>>) -> Option<Self> {
        let first = *cases.first()?;
        Some(Self {
            first: Link::to_mechanism(first),
            lead: first.lead(),
            variants: cases.into_iter().map(Link::to_variant).collect(),
        })
    }
}

#[derive(Hash, Serialize)]
struct CategoryLink<'c> {
    name: &'c str,
    path: String,
    cases: usize,
    mechanisms: usize,
    shares: Vec<map::Share>,
}

impl<'c> CategoryLink<'c> {
    fn new(category: &'c Category) -> Self {
        Self {
            name: &category.name,
            path: Route::category(&category.slug).path(),
            cases: category.cases,
            mechanisms: category.mechanisms,
            shares: map::shares(category),
        }
    }
}

#[derive(Hash, Serialize)]
struct Pager {
    number: usize,
    total: usize,
    previous: Option<String>,
    next: Option<String>,
    /// The number and path of the first page, the last, and those near this one.
    near: Vec<(usize, String)>,
}

impl Pager {
    fn new(page: usize, total: usize, route: impl Fn(usize) -> Route) -> Self {
        let path = |page| route(page).path();
        let mut near = vec![0];
        near.extend(page.saturating_sub(NEAR_PAGES)..total.min(page + NEAR_PAGES + 1));
        near.push(total - 1);
        near.dedup();
        Self {
            number: page + 1,
            total,
            previous: page.checked_sub(1).map(path),
            next: (page + 1 < total).then(|| path(page + 1)),
            near: near.into_iter().map(|page| (page + 1, path(page))).collect(),
        }
    }
}

fn numbered_heading(heading: &str, page: usize) -> String {
    if page == 0 { heading.into() } else { format!("{heading}, page {}", page + 1) }
}

fn page_range(page: usize, per_page: usize, total: usize) -> Range<usize> {
    total.min(page * per_page)..total.min((page + 1) * per_page)
}

fn category_pages(category: &Category) -> usize {
    category.row_count().div_ceil(MECHANISMS_PER_PAGE).max(1)
}

/// Returns the routes of a category's pages under one of its slugs.
pub fn category_routes(category: &Category, slug: &str) -> impl Iterator<Item = Route> {
    (0..category_pages(category)).map(move |page| Route::Category { slug: slug.into(), page })
}

/// Returns the page of its category that lists `case`.
pub fn category_page_of(case: &Listing) -> Route {
    Route::Category { slug: case.category().slug.clone(), page: case.row() / MECHANISMS_PER_PAGE }
}

pub fn index_pages(catalog: &Catalog) -> usize {
    catalog.categories.len().div_ceil(CATEGORIES_PER_PAGE).max(1)
}

#[derive(Hash, Serialize)]
struct CategoryView<'c> {
    summary: CategoryLink<'c>,
    shelves: Vec<MechanismRow<'c>>,
    pager: Pager,
}

impl<'c> CategoryView<'c> {
    fn new(catalog: &'c Catalog, category: &'c Category, page: usize) -> Self {
        let route = |page| Route::Category { slug: category.slug.clone(), page };
        let shelves = page_range(page, MECHANISMS_PER_PAGE, category.row_count());
        Self {
            summary: CategoryLink::new(category),
            shelves: shelves
                .filter_map(|at| MechanismRow::new(category.row(at, catalog)))
                .collect(),
            pager: Pager::new(page, category_pages(category), route),
        }
    }
}

#[derive(Serialize)]
struct IndexView<'c> {
    total: usize,
    categories: Vec<CategoryLink<'c>>,
    pager: Pager,
}

#[derive(Serialize)]
struct HomeView<'c> {
    cases: usize,
    mechanisms: usize,
    open_repairs: usize,
    category_count: usize,
    example: Option<Example<'c>>,
    map: Vec<map::Tile>,
    /// The kinds of repair that some case has.
    repairs: Vec<Repair>,
    newest: Vec<MechanismRow<'c>>,
    /// The largest categories.
    categories: Vec<CategoryLink<'c>>,
    /// The categories by name: all, or as many of the largest as one page of the index holds.
    by_name: Vec<CategoryLink<'c>>,
}

impl Renderer {
    /// Returns the key of a category's page. `slug` is either of the category's slugs.
    pub(super) fn category_key(
        &self,
        catalog: &Catalog,
        slug: &str,
        page: usize,
    ) -> Option<Digest> {
        let view = CategoryView::new(catalog, catalog.category(slug)?, page);
        Some(Digest::key(&(self.key, slug, view)))
    }

    pub(super) fn category(
        &self,
        catalog: &Catalog,
        category: &Category,
        page: usize,
    ) -> Result<File> {
        let route = Route::Category { slug: category.slug.clone(), page };
        let view = CategoryView::new(catalog, category, page);
        let heading = numbered_heading(&category.name, page);
        let summary = format!("Small, executable bug cases in {}.", category.name);
        let page = Page::new(route, "category.html", "category", &view).with_heading(&heading);
        self.page(Page { summary: Some(&summary), ..page })
    }

    pub(super) fn categories(&self, catalog: &Catalog, page: usize) -> Result<File> {
        let total = catalog.categories.len();
        let shown = &catalog.categories[page_range(page, CATEGORIES_PER_PAGE, total)];
        let categories = shown.iter().map(CategoryLink::new).collect();
        let pager = Pager::new(page, index_pages(catalog), |page| Route::Categories { page });
        let view = IndexView { total, categories, pager };
        let heading = numbered_heading("Categories", page);
        let page = Page::new(Route::Categories { page }, "categories.html", "index", &view);
        self.page(page.with_heading(&heading))
    }

    pub(super) fn home<'v>(&self, view: &'v View) -> Result<File> {
        let catalog = &*view.catalog;
        let mut by_size: Vec<_> = catalog.categories.iter().collect();
        by_size.sort_by_key(|category| Reverse(category.cases));
        let mut by_name: Vec<_> = by_size.iter().copied().take(CATEGORIES_PER_PAGE).collect();
        by_name.sort_by_key(|category| &category.slug);
        let is_in_use =
            |repair: &Repair| by_size.iter().any(|category| category.cases_with(*repair) > 0);
        let is_open = |first: &Listing| first.repair() == Repair::Open;
        let to_row = |first: Listing<'v>| MechanismRow::new(first.siblings().collect());
        let largest = by_size.iter().copied().take(HOME_CATEGORIES);
        let view = HomeView {
            cases: catalog.case_count(),
            mechanisms: catalog.mechanisms().count(),
            open_repairs: catalog.mechanisms().filter(is_open).count(),
            category_count: by_size.len(),
            example: example(view),
            map: map::tiles(&by_size),
            repairs: Repair::ALL.into_iter().filter(is_in_use).collect(),
            by_name: by_name.into_iter().map(CategoryLink::new).collect(),
            newest: newest(catalog, HOME_NEWEST).into_iter().filter_map(to_row).collect(),
            categories: largest.map(CategoryLink::new).collect(),
        };
        self.page(Page::new(Route::Home, "home.html", "home", &view))
    }
}

/// Returns the first case of each of the latest mechanisms that have a date, newest first.
pub fn newest(catalog: &Catalog, limit: usize) -> Vec<Listing<'_>> {
    let mut dated: Vec<_> = catalog.mechanisms().filter(|case| case.date().is_some()).collect();
    dated.sort_by_cached_key(|case| Reverse((case.date(), case.id)));
    dated.truncate(limit);
    dated
}
