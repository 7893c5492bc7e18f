//! Finds broken links. One is an error in a page, and a warning in a case's notes.

use std::collections::HashSet;

use super::Renderer;
use super::markdown::{self, InternalLink};
use super::pages::MarkdownPage;
use crate::archive::View;
use crate::edition::{Catalog, Listing};
use crate::load::images;
use crate::model::{FaultyPart, Kind, Problem, Route};
use crate::site::config;

/// The most broken links reported for one file. Finding each one's line costs a pass over the file.
const REPORTED_PER_FILE: usize = 100;

/// Everything that a link can lead to in one edition.
struct LinkTargets<'t> {
    renderer: &'t Renderer,
    catalog: &'t Catalog,
    /// The path of every file that is a job by itself.
    singles: HashSet<String>,
}

impl LinkTargets<'_> {
    fn contains(&self, link: &InternalLink) -> bool {
        let Some(path) = &link.path else { return false };
        match (self.renderer.site_files.pages.get(path), &link.fragment, Route::from_path(path)) {
            (Some(page), Some(fragment), _) => page.has_anchor(fragment),
            (.., route @ Route::Case(..)) => self.renderer.job_for(&route, self.catalog).is_some(),
            (.., Route::Image(id, name)) => {
                let Some(case) = self.catalog.case(&id) else { return false };
                let images = images::in_notes(&case.entry().source, case.note_links());
                images.iter().any(|image| image.name == name)
            }
            _ => self.singles.contains(path),
        }
    }
}

impl Renderer {
    fn targets<'t>(&'t self, catalog: &'t Catalog) -> LinkTargets<'t> {
        let singles = self.single_routes(catalog).iter().map(Route::path).collect();
        LinkTargets { renderer: self, catalog, singles }
    }

    /// Returns the broken links in the Markdown pages and the header.
    pub(super) fn broken_links(&self, catalog: &Catalog) -> Vec<Problem> {
        let targets = self.targets(catalog);
        let mut problems = Vec::new();
        for MarkdownPage { source, body, .. } in self.site_files.pages.values() {
            let broken = body.links.iter().filter(|link| !targets.contains(link));
            problems.extend(broken.take(REPORTED_PER_FILE).map(|link| {
                Problem::error(Kind::Link, self.broken_link_message(link))
                    .at(source.text.as_bytes(), source.body_start + body.offset_as_written(link))
                    .file(&source.file)
                    .remedy("link to a page as other.md, or to any file from the root, as /cases/fa-79/fa-79866.html")
            }));
        }
        let internal = self.site.config.link_targets().filter(|link| link.is_internal);
        let in_header = internal.map(|link| InternalLink::from_root(&link.url));
        problems.extend(in_header.filter(|link| !targets.contains(link)).map(|link| {
            Problem::warning(Kind::Link, self.broken_link_message(&link))
                .file(config::FILE)
                .remedy("give the built file's path, as /about.html, or a whole https:// address")
        }));
        problems
    }

    /// Returns the broken links in the notes of these cases, as far as this edition shows them.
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
                _ => !targets.contains(link),
            };
            problems.extend(notes.links.iter().filter(is_broken).take(REPORTED_PER_FILE).map(|link| {
                let problem = Problem::warning(Kind::Link, self.broken_link_message(link))
                    .about(FaultyPart::Notes(link.written.clone()))
                    .remedy("keep an image in the mechanism's folder, and link to anything else from the root, as /about.html");
                // Its line may hold a comment, which no edition shows.
                Problem { excerpt: None, ..view.locate_problem(&case, problem) }
            }));
        }
        problems
    }

    fn broken_link_message(&self, link: &InternalLink) -> String {
        let (written, edition) = (&link.written, self.edition.name());
        format!("broken link: `{written}` leads to nothing in the {edition} edition")
    }
}
