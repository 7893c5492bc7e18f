//! The site's Markdown pages.

use std::path::Path;

use serde::Serialize;

use super::markdown::{self, COMMON_ANCHORS, Rendered};
use super::theme::StaticFile;
use super::{Page, Renderer};
use crate::load::{self, images};
use crate::model::{File, Result, Route};

pub struct MarkdownPage {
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

impl MarkdownPage {
    pub fn new(source: load::pages::Page) -> Self {
        let path = markdown::page_path(&source.name);
        let body = markdown::page(&source.text[source.body_start..], &path);
        let title = source.settings.title.as_ref().or(body.title.as_ref()).unwrap_or(&source.name);
        Self { title: title.clone(), source, path, body }
    }

    /// Returns the images in the pages' `folder` that this page links to, each at its link's path.
    pub fn images(&self, folder: &Path) -> impl Iterator<Item = StaticFile> {
        self.body.links.iter().filter_map(move |link| {
            let found = images::find(folder, images::name(&link.written, &self.source.name)?)?;
            Some(StaticFile::from_file(link.path.clone()?, found.path))
        })
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        COMMON_ANCHORS.contains(&anchor) || self.body.anchors.contains(anchor)
    }
}

impl Renderer {
    pub(super) fn markdown_page(&self, page: &MarkdownPage) -> Result<File> {
        let view = PageView { title: &page.title, html: &page.body.html };
        let summary = page.source.settings.description.as_deref();
        let base = Page::new(Route::Named(page.path.clone()), "page.html", "page", &view);
        self.page(Page { summary, ..base.with_heading(&page.title) })
    }
}
