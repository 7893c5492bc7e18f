//! What a route of the site holds right now.

use super::faults;
use super::preview::{Preview, SearchIndex};
use crate::archive::{Shown, View};
use crate::console::Reporting;
use crate::model::{CaseId, Edition, File, Kind, Problem, Problems, Route};
use crate::render::{Job, Renderer};
use crate::system::Lock;

pub enum Reply {
    File(Shown<Vec<u8>>),
    /// With the site's own page for that, if it has one.
    Missing(Option<Vec<u8>>),
    Broken(Vec<Problem>),
}

impl Reply {
    /// Whether it met a file that the watcher has yet to take in.
    pub fn is_stale(&self) -> bool {
        matches!(self, Self::Broken(problems) if problems.iter().any(|found| found.kind == Kind::Changed))
    }
}

/// A route is only ever looked up among the site's jobs, and never joined to a folder.
pub fn respond(preview: &Preview, edition: Edition, route: &Route) -> Reply {
    let setup = preview.setup();
    let reply = setup.renderer(edition).and_then(|renderer| {
        let request = Request { preview, renderer, edition, route };
        // A stylesheet must not wait for the scan.
        match (renderer.static_file(route), route) {
            (Some(file), _) => Ok(Reply::File(Shown::faultless(file?.bytes))),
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
        let early = (self.edition == Edition::Member).then(|| self.preview.member_view_so_far());
        let view = early
            .filter(|view| view.catalog.case(id).is_some())
            .unwrap_or_else(|| self.preview.whole_view(self.edition));
        if let Some(job) = self.renderer.job_for(self.route, &view.catalog) {
            let Shown { content: files, mut faults } = self.render(&job, &view)?;
            if let Some(shown) = view.catalog.case(id).filter(|_| self.route.is_html()) {
                self.preview.remember(shown.entry());
                faults = faults::of_mechanism(&shown, &view, self.preview, self.renderer);
            }
            return Ok(self.pick(&files, faults));
        }
        let mut reasons = reasons_for_absence(id, &view);
        if reasons.is_empty() {
            reasons.extend(self.preview.why_gone(id, &view));
        }
        reasons.or(self.missing(&view))
    }

    fn site_file(&self) -> Result<Reply, Problems> {
        let view = self.preview.whole_view(self.edition);
        if view.catalog.blocked {
            return Err(view.screened_errors.to_vec().into());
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
                let mut faults = view.screened_errors.to_vec();
                faults.extend(self.renderer.faults(&view.catalog));
                faults.extend(self.preview.gating_problems(self.edition));
                Ok(self.pick(&self.render(&job, &view)?.content, faults))
            }
        }
    }

    /// One search asks for many of the index's files, and making any means making all.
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

    fn render(&self, job: &Job, view: &View) -> Result<Shown<Vec<File>>, Problems> {
        self.renderer.render(job, view, Reporting::Silent)
    }

    fn pick(&self, files: &[File], faults: Vec<Problem>) -> Reply {
        match files.iter().find(|file| file.route == *self.route) {
            Some(file) => Reply::File(Shown { content: file.bytes.clone(), faults }),
            None => Reply::Missing(None),
        }
    }

    fn missing(&self, view: &View) -> Reply {
        Reply::Missing(self.renderer.not_found(&view.catalog).ok().map(|page| page.bytes))
    }
}

/// The case's own errors, and then those that may be why it is not in the catalog.
fn reasons_for_absence(id: &CaseId, view: &View) -> Problems {
    let is_own = |problem: &Problem| problem.case_id().as_ref() == Some(id);
    let (mut reasons, others): (Vec<_>, Vec<_>) =
        view.screened_errors.iter().cloned().partition(is_own);
    // A file that does not parse has no ID, and may well be this case.
    // A gating error keeps a whole mechanism out.
    let may_be_why = |problem: &Problem| {
        problem.case.is_none() || problem.kind == Kind::Gating || view.catalog.blocked
    };
    reasons.extend(others.into_iter().filter(may_be_why));
    reasons.into()
}
