//! Links that lead to nothing: an error in a page, and a warning in a case's notes.

use std::collections::HashSet;

use super::Renderer;
use super::markdown::{self, InternalLink};
use super::pages::ProsePage;
use crate::archive::View;
use crate::edition::{Catalog, Listing};
use crate::load::images;
use crate::model::{Kind, Part, Problem, Route};
use crate::site::config;

/// Finding a link's line costs a pass over the file.
const REPORTED_PER_FILE: usize = 100;

/// All that a link can lead to in one edition.
struct Targets<'t> {
    renderer: &'t Renderer,
    catalog: &'t Catalog,
    singles: HashSet<String>,
}

impl Targets<'_> {
    fn hold(&self, link: &InternalLink) -> bool {
        let Some(path) = &link.path else { return false };
        match (self.renderer.own_files.page(path), &link.fragment, Route::in_site(path)) {
            (Some(page), Some(fragment), _) => page.has_anchor(fragment),
            (.., route @ Route::Case(..)) => self.renderer.job_for(&route, self.catalog).is_some(),
            (.., Route::Image(id, name)) => {
                let found =
                    |case: Listing| images::in_notes(&case.entry().source, case.note_links());
                self.catalog
                    .case(&id)
                    .is_some_and(|case| found(case).iter().any(|image| image.name == name))
            }
            _ => self.singles.contains(path),
        }
    }
}

impl Renderer {
    fn targets<'t>(&'t self, catalog: &'t Catalog) -> Targets<'t> {
        let singles = self.single_routes(catalog).iter().map(Route::path).collect();
        Targets { renderer: self, catalog, singles }
    }

    /// In the Markdown pages and the header.
    pub(super) fn broken_links(&self, catalog: &Catalog) -> Vec<Problem> {
        let targets = self.targets(catalog);
        let mut problems = Vec::new();
        for ProsePage { source, body, .. } in self.own_files.pages() {
            let broken = body.links.iter().filter(|link| !targets.hold(link));
            problems.extend(broken.take(REPORTED_PER_FILE).map(|link| {
                Problem::error(Kind::Link, self.leads_nowhere(link))
                    .at(source.text.as_bytes(), source.body_start + body.offset_as_written(link))
                    .file(&source.file)
                    .remedy("link to a page as other.md, or to any file from the root, as /cases/fa-79/fa-79866.html")
            }));
        }
        let in_header = self.header_links.iter().filter(|link| !targets.hold(link));
        problems.extend(in_header.map(|link| {
            Problem::warning(Kind::Link, self.leads_nowhere(link))
                .file(config::FILE)
                .remedy("give the built file's path, as /about.html, or a whole https:// address")
        }));
        problems
    }

    /// In the notes of these cases, as far as this edition shows them.
    pub fn broken_note_links<'c>(
        &self,
        cases: impl Iterator<Item = Listing<'c>>,
        view: &View,
    ) -> Vec<Problem> {
        let linking: Vec<_> = cases.filter(Listing::owns_note_links).collect();
        if linking.is_empty() {
            return Vec::new();
        }
        let targets = self.targets(&view.catalog);
        let mut problems = Vec::new();
        for case in linking {
            let notes = markdown::notes(&view.notes(&case).unwrap_or_default(), &case);
            let own_page = Route::case_page(case.id).path();
            let is_broken = |link: &&InternalLink| match &link.fragment {
                Some(anchor) if link.path.as_ref() == Some(&own_page) => {
                    !notes.has_case_anchor(anchor)
                }
                _ => !targets.hold(link),
            };
            problems.extend(notes.links.iter().filter(is_broken).take(REPORTED_PER_FILE).map(|link| {
                let problem = Problem::warning(Kind::Link, self.leads_nowhere(link))
                    .about(Part::Notes(link.written.clone()))
                    .remedy("keep an image in the mechanism's folder, and link to anything else from the root, as /about.html");
                // Its line may hold a comment, which no edition shows.
                Problem { excerpt: None, ..view.blame(&case, problem) }
            }));
        }
        problems
    }

    fn leads_nowhere(&self, link: &InternalLink) -> String {
        let (written, edition) = (&link.written, self.edition.name());
        format!("broken link: `{written}` leads to nothing in the {edition} edition")
    }
}
