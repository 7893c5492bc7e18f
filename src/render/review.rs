//! Finds what a build reports besides the errors in records. `build` and the preview share it.

use super::Renderer;
use crate::archive::{Archive, View, leaks};
use crate::model::{Edition, Problem};
use crate::site::Site;

#[derive(Default)]
pub struct Review {
    /// The errors about files that hold something withheld. Not even `--keep-going` passes them.
    pub leaks: Vec<Problem>,
    /// The other errors in the site's pages and files.
    pub errors: Vec<Problem>,
    /// The warnings about those.
    pub warnings: Vec<Problem>,
    /// The warnings about records and hidden checks, which may quote what is withheld.
    pub record_warnings: Vec<Problem>,
}

impl Review {
    /// Reviews the edition that `view` shows. A site whose theme is broken has no `renderer`.
    pub fn new(site: &Site, archive: &Archive, view: &View, renderer: Option<&Renderer>) -> Self {
        let mut review = Self { record_warnings: archive.warnings(), ..Self::default() };
        if view.catalog.blocked {
            return review;
        }
        if view.catalog.edition == Edition::Public {
            let found = leaks::scan_site_files(site, &view.catalog, &archive.secrets());
            review.leaks = review.keep_warnings(found);
        }
        if let Some(renderer) = renderer {
            review.errors = review.keep_warnings(renderer.site_problems(&view.catalog));
            review.warnings.extend(renderer.broken_note_links(view.catalog.cases(), view));
        }
        review
    }

    /// Takes the warnings among `problems`, and returns the errors.
    fn keep_warnings(&mut self, problems: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
        let (errors, warnings): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(Problem::is_error);
        self.warnings.extend(warnings);
        errors
    }
}
