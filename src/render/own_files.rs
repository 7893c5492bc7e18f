//! The files whose names the site chooses: its Markdown pages, their images, and its static files.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::pages::ProsePage;
use super::theme::Static;
use crate::model::{Kind, Problem, Route};
use crate::site::{PAGES, STATIC, Site};

#[derive(Default)]
pub struct OwnFiles {
    /// Both by path.
    pages: BTreeMap<String, ProsePage>,
    statics: BTreeMap<String, Static>,
    /// Some hosts and file systems ignore letter case.
    lower_case_paths: HashSet<String>,
    /// Beyond those that every site keeps for itself.
    reserved_folder: Option<&'static str>,
    /// One for each file that is left out, since it would overwrite another.
    pub collisions: Vec<Problem>,
}

impl OwnFiles {
    pub fn new(
        pages: Vec<ProsePage>,
        statics: Vec<Static>,
        site: &Site,
        reserved_folder: Option<&'static str>,
    ) -> Self {
        let mut own = Self { reserved_folder, ..Self::default() };
        let pages_folder = site.path(PAGES);
        let images = pages.iter().flat_map(|page| page.images(&pages_folder));
        let images: BTreeMap<_, _> = images.map(|image| (image.path.clone(), image)).collect();
        for page in pages {
            if own.reserve(&page.path, &page.source.file) {
                own.pages.insert(page.path.clone(), page);
            }
        }
        for file in statics {
            own.add_static(file, &site.path(STATIC));
        }
        for image in images.into_values() {
            // A link that a static file answers has always meant that file.
            if !own.statics.contains_key(&image.path) {
                own.add_static(image, &pages_folder);
            }
        }
        own
    }

    fn add_static(&mut self, file: Static, folder: &Path) {
        if self.reserve(&file.path, &folder.join(&file.path)) {
            self.statics.insert(file.path.clone(), file);
        }
    }

    /// Returns whether the path was free.
    fn reserve(&mut self, path: &str, origin: &Path) -> bool {
        let lower_case = path.to_lowercase();
        let is_reserved = Route::is_reserved(path)
            || self.reserved_folder.is_some_and(|folder| lower_case.starts_with(folder));
        let is_free = !is_reserved && self.lower_case_paths.insert(lower_case);
        if !is_free {
            let message = format!("its path `{path}` collides with another file of the site");
            self.collisions
                .push(Problem::error(Kind::Clash, message).file(origin).remedy("rename it"));
        }
        is_free
    }

    pub fn page(&self, path: &str) -> Option<&ProsePage> {
        self.pages.get(path)
    }

    pub fn pages(&self) -> impl Iterator<Item = &ProsePage> {
        self.pages.values()
    }

    pub fn static_file(&self, path: &str) -> Option<&Static> {
        self.statics.get(path)
    }

    pub fn static_routes(&self) -> impl Iterator<Item = Route> {
        self.statics.keys().map(|path| Route::in_site(path))
    }
}
