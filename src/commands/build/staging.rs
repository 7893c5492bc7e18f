//! Runs a build's jobs, and stages the files that differ from those in the output.

use std::collections::HashSet;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::archive::{Archive, Mechanism, View};
use crate::console::{Progress, Reporting};
use crate::model::{Digest, Edition, Problem, Problems, Result, Status};
use crate::output::Output;
use crate::render::{Job, Renderer};
use crate::system::Lock;

pub struct Stager<'s> {
    renderer: &'s Renderer,
    output: &'s Output,
    /// The keys of the jobs that were done while their mechanism was verified.
    done_early: Mutex<HashSet<Digest>>,
    /// The first error in staging the files of those jobs.
    early_failure: Mutex<Option<Problem>>,
}

/// A job, and the key that changes whenever its files would.
struct KeyedJob<'c> {
    job: Job<'c>,
    /// `None` for a job that is done on every build.
    key: Option<Digest>,
}

impl<'s> Stager<'s> {
    pub fn new(renderer: &'s Renderer, output: &'s Output) -> Self {
        Self { renderer, output, done_early: Mutex::default(), early_failure: Mutex::default() }
    }

    /// Verifies the archive, and renders each sound mechanism while it is in memory.
    ///
    /// Those files are provisional. [`Self::stage`] keeps them only if the finished archive gives
    /// their job the same key, so a later error or leak cannot leave a wrong page behind.
    pub fn verify_and_render(&self, archive: &mut Archive, edition: Edition) {
        // No leak scan has passed these files yet, so a web server must not be able to reach them.
        match archive.provisional_view(edition).filter(|_| self.output.is_staging_private()) {
            Some(view) => archive.verify_and(|mechanism| self.render_early(mechanism, &view)),
            None => archive.verify(),
        }
        self.output.mark_all_provisional();
    }

    /// Renders and stages the job of a mechanism that has just been verified.
    fn render_early(&self, mechanism: &Mechanism, view: &View) {
        let is_cacheable =
            mechanism.entries().all(|entry| entry.finding.status == Status::Verified);
        let job = self.renderer.job_within(mechanism, &view.catalog);
        let Some(job) = job.filter(|_| is_cacheable) else { return };
        let Some(key) = self.renderer.key(&job, view) else { return };
        if self.output.keep_if_present(key) {
            return;
        }
        // A job that fails here is done again, and reports its errors then.
        let Ok(rendered) = self.renderer.render_loaded(&job, mechanism) else { return };
        let Ok(files) = rendered.into_result() else { return };
        match self.output.put(Some(key), &files) {
            Ok(()) => drop(self.done_early.locked().insert(key)),
            Err(problem) => drop(self.early_failure.locked().get_or_insert(problem)),
        }
    }

    /// Runs every job whose files are not there yet, and returns how many cases this build
    /// rendered. It stops at the first error, which is the template's or the disk's and would only
    /// repeat.
    pub fn stage(self, view: &View) -> Result<usize, Problems> {
        if let Some(problem) = self.early_failure.locked().take() {
            return Err(problem.into());
        }
        let keyed = |job| KeyedJob { key: self.renderer.key(&job, view), job };
        let jobs = self.renderer.jobs(&view.catalog).into_par_iter().map(keyed);
        let (reused, due): (Vec<_>, Vec<_>) =
            jobs.partition(|job| job.key.is_some_and(|key| self.output.keep_if_present(key)));
        self.output.discard_provisional()?;

        // The search index goes last and alone: it shows its own progress, and needs most memory.
        let (index, pages): (Vec<_>, Vec<_>) =
            due.iter().partition(|due| matches!(due.job, Job::SearchIndex));
        let progress = Progress::start("Rendering", pages.len() as u64);
        let failure = pages.par_iter().find_map_first(|page| {
            progress.advance(1);
            self.render(page, view).err()
        });
        drop(progress);
        if let Some(problems) = failure {
            return Err(problems);
        }
        index.into_iter().try_for_each(|index| self.render(index, view))?;

        let done_early = self.done_early.locked();
        let early =
            reused.iter().filter(|job| job.key.is_some_and(|key| done_early.contains(&key)));
        Ok(early.chain(&due).map(|done| done.job.case_pages()).sum())
    }

    fn render(&self, KeyedJob { job, key }: &KeyedJob, view: &View) -> Result<(), Problems> {
        let files = self.renderer.render(job, view, Reporting::Shown)?.into_result()?;
        Ok(self.output.put(*key, &files)?)
    }
}
