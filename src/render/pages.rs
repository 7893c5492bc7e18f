//! The site's Markdown pages.

use std::path::Path;

use serde::Serialize;

use super::markdown::{self, COMMON_ANCHORS, Rendered};
use super::theme::Static;
use super::{Page, Renderer};
use crate::load::{self, images};
use crate::model::{File, Result, Route};

pub struct ProsePage {
    pub source: load::pages::Page,
    pub path: String,
    pub title: String,
    pub body: Rendered,
}

#[derive(Serialize)]
struct PageView<'p> {
    title: &'p str,
    html: &'p str,
}

impl ProsePage {
    pub fn new(source: load::pages::Page) -> Self {
        let path = markdown::page_path(&source.name);
        let body = markdown::page(&source.text[source.body_start..], &path);
        let title = source.settings.title.as_ref().or(body.title.as_ref()).unwrap_or(&source.name);
        Self { title: title.clone(), source, path, body }
    }

    /// Those that it links to in the folder of all pages, each at the address that the link gives.
    pub fn images(&self, folder: &Path) -> impl Iterator<Item = Static> {
        self.body.links.iter().filter_map(move |link| {
            let found = images::find(folder, images::name(&link.written, &self.source.name)?)?;
            Some(Static::from_file(link.path.clone()?, found.path))
        })
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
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
}
