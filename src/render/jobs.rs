//! Divides a site into jobs, each of which can be rendered or skipped by itself.

use std::collections::HashSet;
use std::mem::discriminant;

use serde_json::json;

use super::case::{NoticeView, images};
use super::site_files::SiteFiles;
use super::{Page, Renderer, listing, search};
use crate::archive::{MOST_VARIANTS, Mechanism, View, WithErrors};
use crate::console::Reporting;
use crate::edition::{Catalog, Listing, WithdrawalNotice};
use crate::model::{CaseFile, Digest, Edition, File, Kind, Problem, Problems, Result, Route};

pub enum Job<'c> {
    /// The files of some cases of one mechanism.
    Cases(Vec<Listing<'c>>),
    /// The files of all cases of one mechanism, and its sealed file.
    Sealed(Vec<Listing<'c>>),
    /// The page of a withdrawn case.
    Notice(WithdrawalNotice<'c>),
    /// The images that this case's notes link to.
    Images(Listing<'c>),
    SearchIndex,
    /// Any other file.
    Single(Route),
}

impl<'c> Job<'c> {
    /// Returns the cases whose files the job renders.
    pub(super) fn cases(&self) -> &[Listing<'c>] {
        if let Self::Cases(cases) | Self::Sealed(cases) = self { cases } else { &[] }
    }

    /// Returns how many case pages the job renders, counting that of a withdrawn case.
    pub fn case_pages(&self) -> usize {
        if let Self::Notice(_) = self { 1 } else { self.cases().len() }
    }
}

impl Renderer {
    /// Returns every job of a build.
    pub fn jobs<'c>(&self, catalog: &'c Catalog) -> Vec<Job<'c>> {
        let mut jobs: Vec<_> =
            catalog.mechanisms().flat_map(|first| self.case_jobs(&first)).collect();
        jobs.extend(catalog.cases().filter(Listing::owns_note_links).map(Job::Images));
        jobs.extend(catalog.withdrawals().map(Job::Notice));
        jobs.extend(self.single_routes(catalog).into_iter().map(Job::Single));
        jobs.extend(self.search.then_some(Job::SearchIndex));
        jobs
    }

    /// Returns the jobs for the mechanism of `case`: one, unless the mechanism is very large.
    fn case_jobs<'c>(&self, case: &Listing<'c>) -> Vec<Job<'c>> {
        let cases: Vec<_> = case.variants().collect();
        if self.seals_mechanism(case) {
            return vec![Job::Sealed(cases)];
        }
        cases.chunks(MOST_VARIANTS).map(|part| Job::Cases(part.into())).collect()
    }

    /// Returns the job that needs only cases that `mechanism` holds, if there is one.
    pub fn job_within<'c>(&self, mechanism: &Mechanism, catalog: &'c Catalog) -> Option<Job<'c>> {
        let first = mechanism.cases().find_map(|case| catalog.case(&case.id))?;
        let is_loaded = |job: &Job| job.cases().iter().all(|case| mechanism.holds(case));
        self.case_jobs(&first).into_iter().find(is_loaded)
    }

    /// Returns the job that renders `route`, if the site has such a file.
    pub fn job_for<'c>(&self, route: &Route, catalog: &'c Catalog) -> Option<Job<'c>> {
        match route {
            Route::Case(id, file) => match catalog.case(id) {
                Some(listing) => self.offers(*file).then(|| Job::Cases(vec![listing])),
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
                let first = sealed.find(|first| Route::sealed(first.family()) == *route)?;
                Some(Job::Sealed(first.variants().collect()))
            }
            _ => self.single_routes(catalog).into_iter().find(|own| own == route).map(Job::Single),
        }
    }

    /// Returns the route of every [`Job::Single`].
    pub(super) fn single_routes(&self, catalog: &Catalog) -> Vec<Route> {
        let mut routes = self.content_routes(catalog);
        let crawler_routes = self.crawler_routes(routes.len() + catalog.case_count());
        routes.extend(crawler_routes);
        routes.push(Route::NotFound);
        for category in &catalog.categories {
            if let Some(slug) = &category.short_slug {
                routes.extend(listing::category_routes(category, slug));
            }
        }
        routes.extend(self.member_routes());
        routes.extend(self.practice.as_ref().map(|_| Route::practice()));
        routes.extend(self.search.then_some(Route::Search));
        // `crawler_routes` already lists `robots.txt`, even if the site has its own.
        let statics = self.site_files.statics.keys().map(|path| Route::from_path(path));
        routes.extend(statics.filter(|route| *route != Route::Robots));
        routes
    }

    /// Returns the pages worth indexing, other than cases, in path order.
    pub(super) fn content_routes(&self, catalog: &Catalog) -> Vec<Route> {
        let mut routes = vec![Route::Home];
        routes.extend((0..listing::index_pages(catalog)).map(|page| Route::Categories { page }));
        for category in &catalog.categories {
            routes.extend(listing::category_routes(category, &category.slug));
        }
        routes.extend(self.site_files.pages.keys().cloned().map(Route::Named));
        routes.sort_by_cached_key(Route::path);
        routes
    }

    /// Returns the errors and warnings about the site's own pages and files.
    pub(super) fn site_problems(&self, catalog: &Catalog) -> Vec<Problem> {
        let SiteFiles { pages, collisions, not_in_header, .. } = &self.site_files;
        let warnings = pages.values().filter_map(|page| page.source.warning.clone()).collect();
        [warnings, not_in_header.clone(), collisions.clone(), self.broken_links(catalog)].concat()
    }

    /// Renders one page of each kind without writing it, and returns the errors in the templates.
    pub fn template_errors(&self, view: &View) -> Vec<Problem> {
        let catalog = &view.catalog;
        let verified = catalog.mechanisms().filter(|first| view.is_verified(first));
        let of_case = (verified.flat_map(|first| self.case_jobs(&first)))
            .find(|job| job.cases().iter().all(|case| view.is_verified(case)));
        let mut kinds = HashSet::new();
        // Named pages do not share a template, and their number does not grow with the archive.
        let is_new_kind =
            |route: &Route| matches!(route, Route::Named(_)) || kinds.insert(discriminant(route));
        let pages = self.single_routes(catalog).into_iter().filter(Route::is_html);
        let singles = pages.filter(is_new_kind).map(Job::Single);
        let mut places = HashSet::new();
        (of_case.into_iter().chain(singles))
            .filter_map(|job| self.render(&job, view, Reporting::Silent).err())
            .flatten()
            .filter(|problem| problem.kind == Kind::Template && places.insert(problem.location()))
            .collect()
    }

    /// Returns a key that changes whenever the job's files would. A job without one is always done.
    pub fn key(&self, job: &Job, view: &View) -> Option<Digest> {
        match job {
            Job::Cases(cases) => self.cases_key(cases, view),
            Job::Sealed(cases) => self.sealed_key(cases, view),
            Job::Notice(notice) => Some(Digest::key(&(self.key, NoticeView::new(notice)))),
            Job::SearchIndex => Some(self.search_key(&view.catalog)),
            // A site's own file takes the place of any page.
            Job::Single(route) if self.site_files.statics.contains_key(&route.path()) => None,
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
    ) -> Result<WithErrors<Vec<File>>, Problems> {
        let files = match job {
            Job::Cases(_) | Job::Sealed(_) => {
                return self.mechanism_files(job, |cases| view.mechanism(cases));
            }
            Job::Notice(notice) => vec![self.notice(notice)?],
            Job::Images(listing) => images(listing, listing.note_links())?,
            Job::SearchIndex => self.search_index(view, reporting)?,
            Job::Single(route) => self.single(route, view)?.into_iter().collect(),
        };
        Ok(WithErrors::without_errors(files))
    }

    /// Renders a job that [`Self::job_within`] returned for `mechanism`, without loading it again.
    pub fn render_loaded(
        &self,
        job: &Job,
        mechanism: &Mechanism,
    ) -> Result<WithErrors<Vec<File>>, Problems> {
        self.mechanism_files(job, |_| mechanism)
    }

    /// Returns the static file at `route`, if any. It needs no case to have been read.
    pub fn static_file(&self, route: &Route) -> Option<Result<File>> {
        // A site's own `robots.txt` is meant for the public edition.
        if *route == Route::Robots && self.edition == Edition::Member {
            return None;
        }
        let bytes = self.site_files.statics.get(&route.path())?.bytes();
        Some(bytes.map(|bytes| File { route: route.clone(), bytes }))
    }

    pub fn not_found(&self, catalog: &Catalog) -> Result<File> {
        let id_tables = if self.search { search::id_table_count(catalog) } else { 0 };
        let view = json!({ "id_tables": id_tables });
        self.page(
            Page::new(Route::NotFound, "404.html", "missing", &view).with_heading("Not found"),
        )
    }

    /// Renders the file of a [`Job::Single`], if the site has it.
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
                // Under its short slug it is the same page, with the same canonical link.
                file.map(|file| Ok(File { route: route.clone(), ..file? }))
            }
            Route::Slot(name) => self.seals.as_ref().and_then(|seals| seals.slot(name)),
            Route::Named(_) if self.seals.is_some() && *route == Route::epoch() => {
                self.seals.as_ref().map(|seals| seals.epoch_file())
            }
            Route::Named(_) if self.seals.is_some() && *route == Route::sign_in() => {
                Some(self.sign_in_page())
            }
            Route::Named(_) if self.practice.is_some() && *route == Route::practice() => {
                let page = Page::new(route.clone(), "practice.html", "practice", &self.practice);
                Some(self.page(page.with_heading("Practice")))
            }
            Route::Named(path) => {
                self.site_files.pages.get(path).map(|page| self.markdown_page(page))
            }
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
