//! The site's Markdown pages, and the links in them.

use std::collections::HashSet;

use serde::Serialize;

use super::markdown::{self, InternalLink, Rendered, Setting};
use super::{Page, Renderer};
use crate::edition::Catalog;
use crate::load;
use crate::model::{File, Kind, Problem, Result, Route};

/// Finding a link's line costs a pass over the page.
const BROKEN_LINKS_PER_PAGE: usize = 100;
/// Every page has these.
const COMMON_ANCHORS: [&str; 3] = ["", "main", "top"];

pub struct ProsePage {
    pub source: load::pages::Page,
    pub path: String,
    pub title: String,
    body: Rendered,
}

#[derive(Serialize)]
struct PageView<'p> {
    title: &'p str,
    html: &'p str,
}

impl ProsePage {
    pub fn new(source: load::pages::Page) -> Self {
        let path = markdown::page_path(&source.name);
        let body = markdown::render(&source.text[source.body_start..], &path, Setting::OwnPage);
        let title = source.settings.title.as_ref().or(body.title.as_ref()).unwrap_or(&source.name);
        Self { title: title.clone(), source, path, body }
    }

    fn has_anchor(&self, anchor: &str) -> bool {
        COMMON_ANCHORS.contains(&anchor) || self.body.anchors.contains(anchor)
    }
}

impl Renderer {
    pub(super) fn prose_page(&self, page: &ProsePage) -> Result<File> {
        self.page(Page {
            route: Route::Named(page.path.clone()),
            template: "page.html",
            heading: Some(&page.title),
            summary: page.source.settings.description.as_deref(),
            variable: "page",
            view: &PageView { title: &page.title, html: &page.body.html },
        })
    }

    /// Links in Markdown pages that lead to nothing in this edition.
    pub(super) fn broken_links(&self, catalog: &Catalog) -> Vec<Problem> {
        let singles: HashSet<_> = self.single_routes(catalog).iter().map(Route::path).collect();
        let leads_somewhere = |link: &InternalLink| {
            let Some(path) = &link.path else { return false };
            match (self.own_files.page(path), &link.fragment, Route::in_site(path)) {
                (Some(page), Some(fragment), _) => page.has_anchor(fragment),
                (.., route @ Route::Case(..)) => self.job_for(&route, catalog).is_some(),
                _ => singles.contains(path),
            }
        };
        let mut problems = Vec::new();
        for page in self.own_files.pages() {
            let broken = page.body.links.iter().filter(|link| !leads_somewhere(link));
            problems.extend(broken.take(BROKEN_LINKS_PER_PAGE).map(|link| self.broken(page, link)));
        }
        problems
    }

    fn broken(&self, ProsePage { source, .. }: &ProsePage, link: &InternalLink) -> Problem {
        let (written, edition) = (&link.written, self.edition.name());
        let message = format!("broken link: `{written}` leads to nothing in the {edition} edition");
        Problem::error(Kind::Link, message)
            .at(source.text.as_bytes(), source.body_start + link.offset)
            .file(&source.file)
            .remedy("link to a page as other.md, or to any file from the root, as /cases/fa-79/fa-79866.html")
    }
}
