//! Every file of a site that is not one case's own, by path.

use std::collections::{BTreeMap, HashSet};

use super::{Head, Renderer, listing, paths, search};
use crate::edition::Catalog;
use crate::problem::{Problem, Problems, Result};

#[derive(Clone, Copy)]
pub enum Route {
    Home,
    Categories { page: usize },
    Category { at: usize, page: usize },
    Page { at: usize },
    Static { at: usize },
    Search,
    NotFound,
    Robots,
    Sitemap { part: usize },
    SitemapIndex { parts: usize },
    Feed,
}

pub type Routes = BTreeMap<String, Route>;

impl Renderer {
    /// A page or static file that would overwrite another file is left out, and reported, as is
    /// a broken link in a page.
    pub fn routes(&self, catalog: &Catalog, problems: &mut Problems) -> Routes {
        let mut routes = Routes::from([
            ("index.html".into(), Route::Home),
            (paths::NOT_FOUND.into(), Route::NotFound),
        ]);
        routes.extend(self.search.then(|| ("search.html".into(), Route::Search)));
        routes.extend(
            (0..listing::index_pages(catalog))
                .map(|page| (paths::categories(page), Route::Categories { page })),
        );
        for (at, category) in catalog.categories.iter().enumerate() {
            let pages = 0..listing::category_pages(category);
            routes.extend(
                pages.map(|page| {
                    (paths::category(&category.slug, page), Route::Category { at, page })
                }),
            );
        }
        let pages = self
            .pages
            .iter()
            .enumerate()
            .map(|(at, page)| (&page.path, Route::Page { at }, page.source.file.clone()));
        let statics = (self.theme.statics.iter().enumerate()).map(|(at, file)| {
            (&file.path, Route::Static { at }, self.static_folder.join(&file.path))
        });
        let mut taken: HashSet<_> = routes.keys().cloned().collect();
        for (path, route, file) in pages.chain(statics) {
            // Some hosts and file systems ignore letter case.
            let lower = path.to_lowercase();
            if is_reserved(&lower) || !taken.insert(lower) {
                let problem = Problem::new(format!(
                    "its path `{path}` collides with another file of the site"
                ));
                problems.0.push(problem.file(file).remedy("rename it"));
            } else {
                routes.insert(path.clone(), route);
            }
        }
        self.add_crawler_routes(catalog, &mut routes);
        problems.0.extend(self.broken_links(catalog, &routes));
        routes
    }

    pub fn route(
        &self,
        path: &str,
        route: Route,
        catalog: &Catalog,
        routes: &Routes,
    ) -> Result<Vec<u8>> {
        let head = |heading, summary| Head { path, heading, summary };
        let numbered = |name: &str, page| {
            if page == 0 { name.into() } else { format!("{name}, page {}", page + 1) }
        };
        match route {
            Route::Home => {
                self.page("home.html", head(None, None), ("home", &listing::home(catalog)))
            }
            Route::Categories { page } => {
                let heading = numbered("Categories", page);
                self.page(
                    "categories.html",
                    Head { heading: Some(&heading), ..head(None, None) },
                    ("index", &listing::index(catalog, page)),
                )
            }
            Route::Category { at, page } => {
                let category = &catalog.categories[at];
                let (heading, summary) = (
                    numbered(&category.name, page),
                    format!("Small, executable bug cases in {}.", category.name),
                );
                let head = Head { path, heading: Some(&heading), summary: Some(&summary) };
                self.page(
                    "category.html",
                    head,
                    ("category", &listing::category(catalog, category, page)),
                )
            }
            Route::Page { at } => {
                let page = &self.pages[at];
                self.page(
                    "page.html",
                    head(Some(&page.title), page.source.settings.description.as_deref()),
                    ("page", &page.view()),
                )
            }
            Route::Search => self.page(
                "search.html",
                head(Some("Search"), None),
                ("search", &search::view(catalog)),
            ),
            Route::NotFound => {
                self.page("404.html", head(Some("Not found"), None), ("missing", &true))
            }
            Route::Static { at } => self.theme.statics[at].bytes(),
            Route::Robots => Ok(self.robots().into()),
            Route::Sitemap { part } => Ok(self.sitemap(catalog, routes, part).into()),
            Route::SitemapIndex { parts } => Ok(self.sitemap_index(parts).into()),
            Route::Feed => Ok(self.feed(catalog).into()),
        }
    }
}

/// Paths that a build may write, depending on its cases and flags.
fn is_reserved(path: &str) -> bool {
    matches!(
        path.split('/').next(),
        Some("cases" | "categories" | "pagefind" | "search.html" | "feed.xml")
    ) || (path.starts_with("sitemap") && path.ends_with(".xml"))
}
