//! `casebook build`, which runs the whole pipeline.

mod staging;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::tally;
use super::verifying::{self, OnLoadErrors};
use crate::archive::{Archive, Scope, View};
use crate::cli::{self, Common};
use crate::console;
use crate::members::Membership;
use crate::model::words::{count, thousands};
use crate::model::{Edition, Kind, Problem, Problems, Route, UrlStyle};
use crate::output::{Changes, Committed, Output, OutputKind, manifest};
use crate::render::{self, PracticeRuntime, Renderer, Review};
use crate::site::{BaseUrl, Site};
use staging::Stager;

const UNSEALED_FOLDER: &str = "public-unsealed";

pub struct Request<'r> {
    pub common: &'r Common,
    pub out: Option<&'r Path>,
    pub render: render::Options,
    pub keep_going: bool,
}

pub struct Built {
    pub output: Committed,
    pub archive: Archive,
    pub view: View,
    /// The errors that `--keep-going` skipped.
    pub skipped: Problems,
    pub base_url: Option<BaseUrl>,
    rendered_pages: usize,
    duration: Duration,
}

pub fn run(args: &cli::Build) -> Result<(), Problems> {
    let site = Site::open(&args.common.root).map_err(|mut problems| {
        problems.extend(Archive::unverified(&Site::unconfigured(&args.common.root)).errors());
        problems
    })?;
    let membership = Membership::load(&site, args.edition)?;
    membership.notice().into_iter().for_each(console::notice);
    let out = match membership {
        Membership::NoKey(_) => folder_without_seals(&site, args.out.as_deref())?,
        _ => args.out.clone(),
    };
    let request = Request {
        common: &args.common,
        out: out.as_deref(),
        render: render::Options {
            edition: args.edition,
            base_url: args.base_url.clone(),
            addresses: UrlStyle::Files,
            search: !args.no_search,
            seals: membership.seals(),
            practice: PracticeRuntime::load_or_warn(&site),
        },
        keep_going: args.keep_going,
    };
    let built = build(&site, &request)?;
    built.report();
    // Freeing all that is known of 100,000 cases would take a twentieth of a rebuild.
    built.output.unlock_and_forget();
    built.archive.drop_without_freeing();
    built.skipped.or(())
}

/// Chooses the output folder for a build without the site key, or `None` for the default. It never
/// replaces a sealed site, which may be served from there: its members would be locked out.
fn folder_without_seals(site: &Site, asked: Option<&Path>) -> Result<Option<PathBuf>, Problem> {
    let usual = site.path(OutputKind::Site(Edition::Public).default_folder());
    let folder = asked.unwrap_or(&usual);
    let built = manifest::read(&folder.join(manifest::MANIFEST))?;
    let is_slot = |path: &str| {
        path.starts_with(Route::SEALED_FOLDER) && matches!(Route::from_path(path), Route::Slot(_))
    };
    if !built.is_some_and(|built| built.paths.iter().any(|path| is_slot(path))) {
        return Ok(asked.map(PathBuf::from));
    }
    if asked.is_some() {
        let message = "this folder holds a sealed site, and a build without seals would replace it";
        let problem = Problem::error(Kind::Output, message);
        return Err(problem.file(folder).remedy("provide the site key, or name another folder"));
    }
    let other = site.path(UNSEALED_FOLDER);
    console::notice(format!(
        "{} holds a sealed site, and stays as it was; building in {}",
        usual.display(),
        other.display()
    ));
    Ok(Some(other))
}

pub fn build(site: &Site, request: &Request) -> Result<Built, Problems> {
    let verifier = request.common.verifier(site)?;
    let started = Instant::now();
    let edition = request.render.edition;
    let mut output = Output::open(site, request.out, OutputKind::Site(edition))?;
    let mut problems = Problems::default();
    let renderer = problems.keep(Renderer::new(site, &request.render));

    let open = || Archive::open(site, verifier, Scope::All);
    let (mut archive, ()) = rayon::join(open, || output.load_cache());
    let stager = renderer.as_ref().map(|renderer| Stager::new(renderer, &output));
    let on_errors = if request.keep_going { OnLoadErrors::Continue } else { OnLoadErrors::Stop };
    if verifying::may_verify(&mut archive, edition, on_errors) {
        match &stager {
            Some(stager) => stager.verify_and_render(&mut archive, edition),
            None => archive.verify(),
        }
    }
    let view = archive.view(edition);
    let review = Review::new(site, &archive, &view, renderer.as_ref());
    console::report(&[review.record_warnings, review.warnings].concat());
    // A file that leaks stops the build even with `--keep-going`.
    let must_stop = !review.leaks.is_empty() || !request.keep_going;
    problems.extend(view.errors.iter().cloned().chain(review.leaks).chain(review.errors));
    if view.catalog.blocked && request.keep_going {
        console::notice(
            "a file's gating markers are unknown, so no public output is written even with --keep-going",
        );
    }
    let (Some(renderer), Some(stager), false) = (&renderer, stager, view.catalog.blocked) else {
        return Err(problems);
    };
    if renderer.base_url.is_none() && edition == Edition::Public {
        console::notice(
            "there is no base URL, so sitemaps, the feed and canonical links are left out; set `base_url` or --base-url",
        );
    }
    if !problems.is_empty() && must_stop {
        // A run that fails anyway reports the theme's errors too.
        problems.extend(renderer.template_errors(&view));
        return Err(problems);
    }

    let Some(rendered_pages) = problems.keep(stager.stage(&view)) else { return Err(problems) };
    let Some(output) = problems.keep(output.commit()) else { return Err(problems) };
    let (base_url, duration) = (renderer.base_url.clone(), started.elapsed());
    Ok(Built { output, archive, view, skipped: problems, base_url, rendered_pages, duration })
}

impl Built {
    pub fn report(&self) {
        let (catalog, rendered_pages) = (&self.view.catalog, self.rendered_pages);
        let (kind, folder) =
            (OutputKind::Site(catalog.edition).name(), self.output.folder.display());
        let (cases, seconds) = (count(catalog.case_count(), "case"), self.duration.as_secs_f64());
        console::say(format!("Built the {kind} in {folder}: {cases}, {seconds:.2} s"));
        let pages = catalog.case_count() + catalog.withdrawals().count();
        let [verified, rendered, reused] =
            [self.archive.examined(), rendered_pages, pages - rendered_pages].map(thousands);
        console::say(format!(
            "  cases: {verified} verified anew, {rendered} rendered, {reused} reused"
        ));
        tally::report(&self.archive);
        let Changes { written, unchanged, removed } = self.output.changes;
        let [written, unchanged, removed] = [written, unchanged, removed].map(thousands);
        console::say(format!(
            "  files: {written} written, {unchanged} unchanged, {removed} removed"
        ));
    }
}
