//! Every file of a site that is not one case's own, by path.

use std::collections::{BTreeMap, HashSet};

use super::{Renderer, listing, paths};
use crate::edition::Catalog;
use crate::problem::{Problem, Problems, Result};

#[derive(Clone, Copy)]
pub enum Route {
    Home,
    Categories { page: usize },
    Category { at: usize, page: usize },
    Page { at: usize },
    Static { at: usize },
}

pub type Routes = BTreeMap<String, Route>;

impl Renderer {
    /// A page or static file that would overwrite another file is left out, and reported.
    pub fn routes(&self, catalog: &Catalog, problems: &mut Problems) -> Routes {
        let mut routes = Routes::from([("index.html".into(), Route::Home)]);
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
            let is_reserved = matches!(lower.split('/').next(), Some("cases" | "categories"));
            if is_reserved || !taken.insert(lower) {
                let problem = Problem::new(format!(
                    "its path `{path}` collides with another file of the site"
                ));
                problems.0.push(problem.file(file).remedy("rename it"));
            } else {
                routes.insert(path.clone(), route);
            }
        }
        routes
    }

    pub fn route(&self, path: &str, route: Route, catalog: &Catalog) -> Result<Vec<u8>> {
        match route {
            Route::Home => self.page("home.html", path, ("home", &listing::home(catalog))),
            Route::Categories { page } => {
                self.page("categories.html", path, ("index", &listing::index(catalog, page)))
            }
            Route::Category { at, page } => self.page(
                "category.html",
                path,
                ("category", &listing::category(catalog, &catalog.categories[at], page)),
            ),
            Route::Page { at } => self.page("page.html", path, ("page", &self.pages[at].view())),
            Route::Static { at } => self.theme.statics[at].bytes(),
        }
    }
}
