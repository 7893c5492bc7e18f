//! The work that makes a site, cut into pieces that can be done, or skipped, one by one.

use serde_json::json;

use super::case::{NoticeView, Packing, images};
use super::{Page, Renderer, listing, search};
use crate::archive::{Shown, View};
use crate::console::Reporting;
use crate::edition::{Catalog, Listing, Notice};
use crate::model::{CaseFile, Digest, Edition, File, Problem, Problems, Result, Route};

pub enum Job<'c> {
    Case(Listing<'c>),
    /// The mechanism that this is the first case of.
    Sealed(Listing<'c>),
    Notice(Notice<'c>),
    /// Those that this case's notes link to.
    Images(Listing<'c>),
    SearchIndex,
    Single(Route),
}

impl Job<'_> {
    /// How many pages of cases it makes.
    pub fn case_pages(&self) -> usize {
        match self {
            Self::Case(_) | Self::Notice(_) => 1,
            Self::Sealed(first) => first.variants().count(),
            Self::Images(_) | Self::SearchIndex | Self::Single(_) => 0,
        }
    }
}

impl Renderer {
    /// Every job of a build.
    pub fn jobs<'c>(&self, catalog: &'c Catalog) -> Vec<Job<'c>> {
        let mut jobs = Vec::with_capacity(catalog.case_count());
        for first in catalog.mechanisms() {
            if self.seals_mechanism(&first) {
                jobs.push(Job::Sealed(first));
            } else {
                jobs.extend(first.variants().map(Job::Case));
            }
        }
        jobs.extend(catalog.cases().filter(Listing::owns_note_links).map(Job::Images));
        jobs.extend(catalog.withdrawals().map(Job::Notice));
        jobs.extend(self.single_routes(catalog).into_iter().map(Job::Single));
        jobs.extend(self.search.then_some(Job::SearchIndex));
        jobs
    }

    /// The job that would give this file, if the site has it.
    pub fn job_for<'c>(&self, route: &Route, catalog: &'c Catalog) -> Option<Job<'c>> {
        match route {
            Route::Case(id, file) => match catalog.case(id) {
                Some(listing) => self.offers(*file).then_some(Job::Case(listing)),
                None => catalog.withdrawal(id).filter(|_| *file == CaseFile::Page).map(Job::Notice),
            },
            Route::Image(id, _) => {
                catalog.case(id).filter(Listing::owns_note_links).map(Job::Images)
            }
            Route::SearchEntry | Route::SearchPart(_) | Route::IdTable(_) => {
                self.search.then_some(Job::SearchIndex)
            }
            Route::Sealed(_) if self.seals.is_some() => {
                let mut sealed = catalog.mechanisms().filter(|first| self.seals_mechanism(first));
                sealed.find(|first| Route::sealed(first.family()) == *route).map(Job::Sealed)
            }
            _ => self.single_routes(catalog).into_iter().find(|own| own == route).map(Job::Single),
        }
    }

    /// Every file that is a job by itself.
    pub(super) fn single_routes(&self, catalog: &Catalog) -> Vec<Route> {
        let mut routes = self.content_routes(catalog);
        let crawler_routes = self.crawler_routes(routes.len() + catalog.case_count());
        routes.extend(crawler_routes);
        routes.push(Route::NotFound);
        for category in &catalog.categories {
            routes.extend(
                category
                    .short_slug
                    .iter()
                    .flat_map(|slug| listing::category_routes(category, slug)),
            );
        }
        routes.extend(self.member_routes());
        routes.extend(self.search.then_some(Route::Search));
        // A site's own `robots.txt` is rendered under the crawlers' route.
        routes.extend(self.own_files.static_routes().filter(|route| *route != Route::Robots));
        routes
    }

    /// The pages that are worth indexing, besides the cases, in path order.
    pub(super) fn content_routes(&self, catalog: &Catalog) -> Vec<Route> {
        let mut routes = vec![Route::Home];
        routes.extend((0..listing::index_pages(catalog)).map(|page| Route::Categories { page }));
        for category in &catalog.categories {
            routes.extend(listing::category_routes(category, &category.slug));
        }
        routes.extend(self.own_files.pages().map(|page| Route::Named(page.path.clone())));
        routes.sort_by_cached_key(Route::path);
        routes
    }

    /// Errors and warnings about the site's own pages and files.
    pub fn faults(&self, catalog: &Catalog) -> Vec<Problem> {
        let warnings = self.own_files.pages().filter_map(|page| page.source.warning.clone());
        [warnings.collect(), self.own_files.collisions.clone(), self.broken_links(catalog)].concat()
    }

    /// Changes whenever any of the job's files would. A job without one is done on every build.
    pub fn key(&self, job: &Job, view: &View) -> Option<Digest> {
        match job {
            Job::Case(listing) => self.case_key(listing, view),
            Job::Sealed(first) => self.mechanism_key(first, view),
            Job::Notice(notice) => Some(Digest::key(&(self.key, NoticeView::new(notice)))),
            Job::SearchIndex => Some(search::key(&view.catalog)),
            // A site's own file takes the place of any page.
            Job::Single(route) if self.own_files.static_file(&route.path()).is_some() => None,
            Job::Single(Route::Category { slug, page }) => {
                self.category_key(&view.catalog, slug, *page)
            }
            Job::Single(Route::SitemapPart(part)) => Some(self.sitemap_key(&view.catalog, *part)),
            Job::Images(_) | Job::Single(_) => None,
        }
    }

    pub fn render(
        &self,
        job: &Job,
        view: &View,
        reporting: Reporting,
    ) -> Result<Shown<Vec<File>>, Problems> {
        let files = match job {
            Job::Case(listing) => {
                let Shown { content: case, faults } = view.case(listing)?;
                let content =
                    self.case_files(listing, &case, faults.is_empty(), Packing::Deflated)?;
                return Ok(Shown { content, faults });
            }
            Job::Sealed(first) => return self.sealed_mechanism(first, view),
            Job::Notice(notice) => vec![self.notice(notice)?],
            Job::Images(listing) => images(listing, listing.note_links())?,
            Job::SearchIndex => self.search_index(view, reporting)?,
            Job::Single(route) => self.single(route, view)?.into_iter().collect(),
        };
        Ok(Shown::faultless(files))
    }

    /// A static file needs no case, so the preview can serve it before any has been read.
    pub fn static_file(&self, route: &Route) -> Option<Result<File>> {
        // A site's own `robots.txt` is meant for the public edition.
        if *route == Route::Robots && self.edition == Edition::Member {
            return None;
        }
        let bytes = self.own_files.static_file(&route.path())?.bytes();
        Some(bytes.map(|bytes| File { route: route.clone(), bytes }))
    }

    pub fn not_found(&self, catalog: &Catalog) -> Result<File> {
        self.page(Page {
            route: Route::NotFound,
            template: "404.html",
            heading: Some("Not found"),
            summary: None,
            variable: "missing",
            view: &json!({ "id_tables": if self.search { search::id_table_count(catalog) } else { 0 } }),
        })
    }

    fn single(&self, route: &Route, view: &View) -> Result<Option<File>> {
        let catalog = &*view.catalog;
        if let Some(file) = self.static_file(route) {
            return file.map(Some);
        }
        let text = |text: String| Some(Ok(File { route: route.clone(), bytes: text.into() }));
        let file = match route {
            Route::Home => Some(self.home(view)),
            Route::NotFound => Some(self.not_found(catalog)),
            Route::Search => Some(self.search_page(catalog)),
            Route::Categories { page } => Some(self.categories(catalog, *page)),
            Route::Category { slug, page } => {
                let file =
                    catalog.category(slug).map(|category| self.category(catalog, category, *page));
                // At its second address it is the same page, with the same canonical link.
                file.map(|file| Ok(File { route: route.clone(), ..file? }))
            }
            Route::Slot(name) => self.seals.as_ref().and_then(|seals| seals.slot(name)),
            Route::Named(_) if self.seals.is_some() && *route == Route::sign_in() => {
                Some(self.sign_in_page())
            }
            Route::Named(path) => self.own_files.page(path).map(|page| self.prose_page(page)),
            Route::Robots => text(self.robots()),
            Route::Sitemap => text(self.sitemap(catalog)),
            Route::SitemapPart(part) => text(self.sitemap_part(catalog, *part)),
            Route::Feed => text(self.feed(catalog)),
            Route::Case(..)
            | Route::Image(..)
            | Route::Sealed(_)
            | Route::SearchEntry
            | Route::SearchPart(_)
            | Route::IdTable(_)
            | Route::Shard { .. }
            | Route::DatasetCard
            | Route::DatasetSums => None,
        };
        file.transpose()
    }
}
