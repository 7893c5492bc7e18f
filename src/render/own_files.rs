//! The files whose names the site chooses: its Markdown pages and its static files.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::pages::ProsePage;
use super::theme::Static;
use crate::model::{Kind, Problem, Route};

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
        static_folder: &Path,
        reserved_folder: Option<&'static str>,
    ) -> Self {
        let mut own = Self { reserved_folder, ..Self::default() };
        for page in pages {
            if own.reserve(&page.path, &page.source.file) {
                own.pages.insert(page.path.clone(), page);
            }
        }
        for file in statics {
            if own.reserve(&file.path, &static_folder.join(&file.path)) {
                own.statics.insert(file.path.clone(), file);
            }
        }
        own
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
