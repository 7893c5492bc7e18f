//! Renders the current content of one route.

use super::banner;
use super::preview::{Preview, SearchIndex};
use crate::archive::{View, WithErrors};
use crate::console::Reporting;
use crate::model::{CaseId, Edition, File, Kind, Problem, Problems, Route};
use crate::render::{Job, Renderer};
use crate::system::Lock;

pub enum Reply {
    File(WithErrors<Vec<u8>>),
    /// No such file. Holds the site's own 404 page, if it has one.
    Missing(Option<Vec<u8>>),
    /// The problems that keep the file from being built.
    Broken(Vec<Problem>),
}

impl Reply {
    /// Tells whether rendering hit a changed file that the watcher has not reported yet.
    pub fn is_stale(&self) -> bool {
        matches!(self, Self::Broken(problems) if problems.iter().any(|found| found.kind == Kind::Changed))
    }
}

/// Renders `route`. It is only looked up among the site's jobs, and never joined to a folder.
pub fn respond(preview: &Preview, edition: Edition, route: &Route) -> Reply {
    let loaded = preview.loaded();
    let reply = loaded.renderer(edition).and_then(|renderer| {
        let request = Request { preview, renderer, edition, route };
        // A stylesheet must not wait for the scan.
        match (renderer.static_file(route).filter(|_| !route.is_html()), route) {
            (Some(file), _) => Ok(Reply::File(WithErrors::without_errors(file?.bytes))),
            (None, Route::Case(id, _)) => request.case_file(id),
            (None, _) => request.site_file(),
        }
    });
    reply.unwrap_or_else(|problems| Reply::Broken(problems.0))
}

struct Request<'r> {
    preview: &'r Preview,
    renderer: &'r Renderer,
    edition: Edition,
    route: &'r Route,
}

impl Request<'_> {
    fn case_file(&self, id: &CaseId) -> Result<Reply, Problems> {
        let partial = (self.edition == Edition::Member).then(|| self.preview.partial_member_view());
        let view = partial
            .filter(|view| view.catalog.case(id).is_some())
            .unwrap_or_else(|| self.preview.full_view(self.edition));
        if let Some(job) = self.renderer.job_for(self.route, &view.catalog) {
            let WithErrors { content: files, errors: mut banner } = self.render(&job, &view)?;
            if let Some(shown) = view.catalog.case(id).filter(|_| self.route.is_html()) {
                self.preview.record_shown(shown.entry());
                banner = banner::problems(&shown, &view, self.preview, self.renderer);
            }
            return Ok(self.pick(&files, banner));
        }
        let mut reasons = reasons_for_absence(id, &view);
        if reasons.is_empty() {
            reasons.extend(self.preview.reasons_for_removal(id, &view));
        }
        reasons.or(self.missing(&view))
    }

    fn site_file(&self) -> Result<Reply, Problems> {
        let view = self.preview.full_view(self.edition);
        if view.catalog.blocked {
            return Err(view.redacted_errors.to_vec().into());
        }
        match self.renderer.job_for(self.route, &view.catalog) {
            None => Ok(self.missing(&view)),
            Some(job @ Job::Images(owner)) => {
                let leaks = self.preview.image_leaks(&owner).into_iter().filter(Problem::is_error);
                leaks.filter(|_| self.edition == Edition::Public).collect::<Problems>().or(())?;
                Ok(self.pick(&self.render(&job, &view)?.content, Vec::new()))
            }
            Some(job @ Job::SearchIndex) => self.search_file(&job, &view),
            Some(job) => {
                let mut banner = view.redacted_errors.to_vec();
                banner.extend(self.preview.build_problems(self.edition));
                Ok(self.pick(&self.render(&job, &view)?.content, banner))
            }
        }
    }

    /// Returns a file of the search index. The whole index is cached, since one search requests
    /// many of its files and they can only be built together.
    fn search_file(&self, job: &Job, view: &View) -> Result<Reply, Problems> {
        let key = self.renderer.key(job, view);
        let mut indexes = self.preview.search_indexes.locked();
        let index = match indexes.remove(&self.edition) {
            Some(last) if last.key == key => last,
            _ => SearchIndex { key, files: self.render(job, view)?.content },
        };
        let reply = self.pick(&index.files, Vec::new());
        indexes.insert(self.edition, index);
        Ok(reply)
    }

    fn render(&self, job: &Job, view: &View) -> Result<WithErrors<Vec<File>>, Problems> {
        self.renderer.render(job, view, Reporting::Silent)
    }

    /// Replies with the requested one of a job's files.
    fn pick(&self, files: &[File], banner: Vec<Problem>) -> Reply {
        match files.iter().find(|file| file.route == *self.route) {
            Some(file) => Reply::File(WithErrors { content: file.bytes.clone(), errors: banner }),
            None => Reply::Missing(None),
        }
    }

    fn missing(&self, view: &View) -> Reply {
        Reply::Missing(self.renderer.not_found(&view.catalog).ok().map(|page| page.bytes))
    }
}

/// Returns the errors that may explain why a case is not in the catalog, its own first.
fn reasons_for_absence(id: &CaseId, view: &View) -> Problems {
    let is_own = |problem: &Problem| problem.case_id().as_ref() == Some(id);
    let (mut reasons, others): (Vec<_>, Vec<_>) =
        view.redacted_errors.iter().cloned().partition(is_own);
    // A file that does not parse has no ID, and may well be this case.
    // A gating error keeps its whole mechanism out of the catalog.
    let may_explain = |problem: &Problem| {
        problem.case.is_none() || problem.kind == Kind::Gating || view.catalog.blocked
    };
    reasons.extend(others.into_iter().filter(may_explain));
    reasons.into()
}
