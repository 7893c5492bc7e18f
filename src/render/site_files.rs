//! The files that the site itself names: its Markdown pages, their images, and its static files.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::navigation;
use super::pages::MarkdownPage;
use super::theme::StaticFile;
use crate::model::{Kind, Problem, Route};
use crate::site::{PAGES, STATIC, Site};

/// The site's pages and static files, by path.
#[derive(Default)]
pub struct SiteFiles {
    pub pages: BTreeMap<String, MarkdownPage>,
    pub statics: BTreeMap<String, StaticFile>,
    /// Every path in use, in lower case, since some hosts and file systems ignore letter case.
    lower_case_paths: HashSet<String>,
    /// The folders and files that are reserved in addition to those of [`Route::is_reserved`].
    reserved: Vec<String>,
    /// An error for each file that is left out because it would overwrite another.
    pub collisions: Vec<Problem>,
    /// The warnings about pages that the header has no room for.
    pub not_in_header: Vec<Problem>,
}

impl SiteFiles {
    pub fn new(
        pages: Vec<MarkdownPage>,
        statics: Vec<StaticFile>,
        site: &Site,
        reserved: Vec<String>,
    ) -> Self {
        let not_in_header = navigation::warnings(&pages, &site.config.links);
        let mut files = Self { reserved, not_in_header, ..Self::default() };
        let pages_folder = site.path(PAGES);
        let images = pages.iter().flat_map(|page| page.images(&pages_folder));
        let images: BTreeMap<_, _> = images.map(|image| (image.path.clone(), image)).collect();
        for page in pages {
            if files.reserve(&page.path, &page.source.file) {
                files.pages.insert(page.path.clone(), page);
            }
        }
        for file in statics {
            files.add_static(file, &site.path(STATIC));
        }
        for image in images.into_values() {
            // A static file at the same path takes precedence over an image.
            if !files.statics.contains_key(&image.path) {
                files.add_static(image, &pages_folder);
            }
        }
        files
    }

    fn add_static(&mut self, file: StaticFile, folder: &Path) {
        if self.reserve(&file.path, &folder.join(&file.path)) {
            self.statics.insert(file.path.clone(), file);
        }
    }

    /// Claims `path` and returns true, or records a collision and returns false.
    fn reserve(&mut self, path: &str, origin: &Path) -> bool {
        let lower_case = path.to_lowercase();
        let is_reserved = Route::is_reserved(path)
            || self.reserved.iter().any(|reserved| lower_case.starts_with(reserved));
        let is_free = !is_reserved && self.lower_case_paths.insert(lower_case);
        if !is_free {
            let message = format!("its path `{path}` collides with another file of the site");
            self.collisions
                .push(Problem::error(Kind::Clash, message).file(origin).remedy("rename it"));
        }
        is_free
    }
}
