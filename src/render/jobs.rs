//! The work that makes a site, cut into pieces that can be done, or skipped, one by one.

use super::case::Packing;
use super::{Page, Renderer, listing, search};
use crate::archive::{Shown, View};
use crate::console::Reporting;
use crate::edition::{Catalog, Listing};
use crate::model::{CaseFile, Digest, Edition, File, Problem, Problems, Result, Route, Withdrawal};

pub enum Job<'c> {
    Case(Listing<'c>),
    /// The mechanism that this is the first case of.
    Sealed(Listing<'c>),
    Notice(&'c Withdrawal),
    SearchIndex,
    Single(Route),
}

impl Job<'_> {
    /// How many pages of cases it makes.
    pub fn case_pages(&self) -> usize {
        match self {
            Self::Case(_) | Self::Notice(_) => 1,
            Self::Sealed(first) => first.variants().count(),
            Self::SearchIndex | Self::Single(_) => 0,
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
            let pages = 0..listing::category_pages(category);
            routes.extend(pages.map(|page| Route::Category { slug: category.slug.clone(), page }));
        }
        routes.extend(self.own_files.pages().map(|page| Route::Named(page.path.clone())));
        routes.sort_by_cached_key(Route::path);
        routes
    }

    /// Pages and static files that are left out for overwriting another, and broken links.
    pub fn faults(&self, catalog: &Catalog) -> Vec<Problem> {
        [self.own_files.collisions.clone(), self.broken_links(catalog)].concat()
    }

    /// Changes whenever any of the job's files would. A job without one is done on every build.
    pub fn key(&self, job: &Job, view: &View) -> Option<Digest> {
        match job {
            Job::Case(listing) => self.case_key(listing, view),
            Job::Sealed(first) => self.mechanism_key(first, view),
            Job::Notice(notice) => {
                Some(Digest::key(&(self.key, notice.id.as_str(), &notice.reason)))
            }
            Job::SearchIndex => Some(search::key(&view.catalog)),
            Job::Single(_) => None,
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
            Job::Notice(withdrawal) => vec![self.notice(withdrawal)?],
            Job::SearchIndex => search::index(view, reporting)?,
            Job::Single(route) => self.single(route, &view.catalog)?.into_iter().collect(),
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

    pub fn not_found(&self) -> Result<File> {
        self.page(Page {
            route: Route::NotFound,
            template: "404.html",
            heading: Some("Not found"),
            summary: None,
            variable: "missing",
            view: &true,
        })
    }

    fn single(&self, route: &Route, catalog: &Catalog) -> Result<Option<File>> {
        if let Some(file) = self.static_file(route) {
            return file.map(Some);
        }
        let text = |text: String| Some(Ok(File { route: route.clone(), bytes: text.into() }));
        let file = match route {
            Route::Home => Some(self.home(catalog)),
            Route::NotFound => Some(self.not_found()),
            Route::Search => Some(self.search_page(catalog)),
            Route::Categories { page } => Some(self.categories(catalog, *page)),
            Route::Category { slug, page } => {
                catalog.category(slug).map(|category| self.category(catalog, category, *page))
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
