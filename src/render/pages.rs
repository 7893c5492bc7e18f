//! The site's Markdown pages, ready for `page.html`.

use serde::Serialize;

use super::markdown::{self, InternalLink, Rendered};
use super::{Renderer, Route, Routes, paths};
use crate::edition::Catalog;
use crate::load::pages::Page;
use crate::problem::Problem;

/// Finding a link's line costs a pass over the page.
const BROKEN_LINKS_PER_PAGE: usize = 100;

pub struct ProsePage {
    pub source: Page,
    pub path: String,
    pub title: String,
    pub body: Rendered,
}

#[derive(Serialize)]
pub struct PageView<'p> {
    title: &'p str,
    html: &'p str,
}

impl ProsePage {
    pub fn of(source: Page) -> Self {
        let path = markdown::page_path(&source.name);
        let body = markdown::render(&source.text[source.body_start..], &path, 0);
        let title = source
            .settings
            .title
            .clone()
            .or(body.title.clone())
            .unwrap_or_else(|| source.name.clone());
        Self { source, path, title, body }
    }

    pub fn view(&self) -> PageView<'_> {
        PageView { title: &self.title, html: &self.body.html }
    }
}

impl Renderer {
    /// Links in Markdown pages that lead to nothing in this edition.
    pub(super) fn broken_links(&self, catalog: &Catalog, routes: &Routes) -> Vec<Problem> {
        let is_case_file = |path: &str| {
            let found = paths::parse_case(path)
                .and_then(|(id, extension)| Some((catalog.find(&id)?, extension)));
            found.is_some_and(|(case, extension)| {
                extension == "html" || (case.withdrawn().is_none() && self.offers(extension))
            })
        };
        let leads_somewhere = |link: &InternalLink| match (
            link.path.as_deref().map(|path| (path, routes.get(path))),
            &link.fragment,
        ) {
            (Some((_, Some(Route::Page { at }))), Some(fragment)) => {
                ["", "main", "top"].contains(&fragment.as_str())
                    || self.pages[*at].body.anchors.contains(fragment)
            }
            (Some((path, route)), _) => route.is_some() || is_case_file(path),
            (None, _) => false,
        };
        let mut problems = Vec::new();
        for ProsePage { source, body, .. } in &self.pages {
            problems.extend(body.links.iter().filter(|link| !leads_somewhere(link)).take(BROKEN_LINKS_PER_PAGE).map(|link| {
                Problem::new(format!("broken link: `{}` leads to nothing in the {} edition", link.written, self.edition.name()))
                    .at(source.text.as_bytes(), source.body_start + link.offset)
                    .file(&source.file)
                    .remedy("link to a page as other.md, or to any file from the root, as /cases/fa-79/fa-79866.html")
            }));
        }
        problems
    }
}
