//! The site's Markdown pages, ready for `page.html`.

use serde::Serialize;

use super::markdown::{self, Rendered};
use crate::load::pages::Page;

pub struct ProsePage {
    pub source: Page,
    pub path: String,
    pub title: String,
    pub body: Rendered,
}

#[derive(Serialize)]
pub struct PageView<'p> {
    title: &'p str,
    description: Option<&'p str>,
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
        PageView {
            title: &self.title,
            description: self.source.settings.description.as_deref(),
            html: &self.body.html,
        }
    }
}
