//! `casebook build`: the whole pipeline, in two passes.

use std::path::PathBuf;
use std::time::Instant;

use rayon::prelude::*;

use super::tally;
use crate::cli;
use crate::console::{self, Progress};
use crate::edition::{Catalog, Edition, Listing};
use crate::output::{Committed, File, Kind, Output};
use crate::problem::{Problem, Problems, count, thousands};
use crate::render::{self, Renderer, Routes, search};
use crate::site::Site;
use crate::survey::{Scope, Survey};
use crate::verify::Verifier;

pub struct Plan {
    pub out: Option<PathBuf>,
    pub render: render::Options,
    pub keep_going: bool,
}

pub struct Built {
    pub output: Committed,
    pub catalog: Catalog,
    pub survey: Survey,
    /// What `--keep-going` went past.
    pub skipped: Problems,
}

pub fn run(args: &cli::Build) -> Result<(), Problems> {
    let site = &Site::open(&args.common.root).map_err(|mut problems| {
        problems.0.extend(
            Survey::take(&Site::unconfigured(&args.common.root), Scope::Nothing).problems(),
        );
        problems
    })?;
    let render = render::Options {
        edition: args.edition,
        base_url: args.base_url.clone(),
        search: !args.no_search,
    };
    build(
        site,
        &args.common.verifier(site)?,
        &Plan { out: args.out.clone(), render, keep_going: args.keep_going },
    )?
    .skipped
    .or(())
}

pub fn build(site: &Site, verifier: &Verifier, plan: &Plan) -> Result<Built, Problems> {
    let started = Instant::now();
    let kind = Kind::Site(plan.render.edition);
    let output = Output::open(
        site,
        &plan.out.clone().unwrap_or_else(|| site.path(kind.default_folder())),
        kind,
    )?;
    let mut problems = Problems::default();
    let renderer = problems.keep(Renderer::new(site, &plan.render));

    let survey = Survey::take(site, Scope::All(verifier));
    let catalog = Catalog::of(&survey.entries, plan.render.edition);
    console::warnings(&crate::edition::warnings(&survey));
    problems.0.extend(survey.problems().into_iter().chain(catalog.problems.clone()));
    if catalog.blocked && plan.keep_going {
        console::notice(
            "a file's gating markers are unknown, so no public output is written even with --keep-going",
        );
    }
    let Some(renderer) = renderer.filter(|_| !catalog.blocked) else { return Err(problems) };
    if renderer.base_url.is_none() && plan.render.edition == Edition::Public {
        console::notice(
            "there is no base URL, so sitemaps, the feed and canonical links are left out; set `base_url` or --base-url",
        );
    }
    let routes = renderer.routes(&catalog, &mut problems);
    if !problems.0.is_empty() && !plan.keep_going {
        problems.keep(rehearse(&renderer, verifier, &catalog, &routes));
        return Err(problems);
    }

    let committed = write(&renderer, verifier, &catalog, &routes, &output)
        .and_then(|rendered| Ok((rendered, output.commit()?)));
    let Some((rendered, output)) = problems.keep(committed) else { return Err(problems) };
    let (cases, seconds) =
        (count(catalog.cases().count(), "case"), started.elapsed().as_secs_f64());
    console::say(format!(
        "Built the {} in {}: {cases}, {seconds:.2} s",
        kind.name(),
        output.folder.display()
    ));
    let [verified, rendered, reused] =
        [survey.examined, rendered, catalog.pages().count() - rendered].map(thousands);
    console::say(format!(
        "  cases: {verified} verified anew, {rendered} rendered, {reused} reused"
    ));
    tally::report(&survey.entries, verifier);
    let [written, kept, removed] =
        [output.written, output.files().count() - output.written, output.removed].map(thousands);
    console::say(format!("  files: {written} written, {kept} unchanged, {removed} removed"));
    Ok(Built { output, catalog, survey, skipped: problems })
}

/// The second pass. Returns how many cases had to be rendered. An error here is the template's or
/// the disk's, and would only repeat.
fn write(
    renderer: &Renderer,
    verifier: &Verifier,
    catalog: &Catalog,
    routes: &Routes,
    output: &Output,
) -> Result<usize, Problems> {
    let keyed = catalog
        .pages()
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|listing| (listing, renderer.case_key(&listing, verifier)));
    let changed: Vec<_> =
        keyed.filter(|(_, key)| !key.is_some_and(|key| output.reuse(key))).collect();
    let progress = Progress::start("Rendering", changed.len() as u64);
    let failed_case = changed.par_iter().find_map_first(|(listing, key)| {
        progress.advance(1);
        let written =
            case_files(renderer, verifier, listing).and_then(|files| Ok(output.put(*key, &files)?));
        written
            .err()
            .map(|problems| problems.0.into_iter().map(|problem| problem.case(listing.id.as_str())))
    });
    let failed_route = routes.par_iter().find_map_first(|(path, route)| {
        let bytes = renderer.route(path, *route, catalog, routes);
        bytes.and_then(|bytes| output.put(None, &[File { path: path.clone(), bytes }])).err()
    });
    distinct(failed_case.into_iter().flatten().chain(failed_route)).or(())?;
    drop(progress);
    if let Some(key) =
        renderer.search.then(|| search::key(catalog)).filter(|key| !output.reuse(*key))
    {
        let progress = Progress::start("Indexing", catalog.mechanisms().count() as u64);
        output.put(Some(key), &search::index(catalog, &progress)?)?;
    }
    Ok(changed.len())
}

fn case_files(
    renderer: &Renderer,
    verifier: &Verifier,
    listing: &Listing,
) -> Result<Vec<File>, Problems> {
    Ok(match listing.withdrawn() {
        Some(reason) => renderer.notice(listing.id, reason)?,
        None => renderer.case_files(listing, &listing.publish(verifier)?)?,
    })
}

/// Tries the templates without writing, so that a run that fails anyway reports their errors too.
fn rehearse(
    renderer: &Renderer,
    verifier: &Verifier,
    catalog: &Catalog,
    routes: &Routes,
) -> Result<(), Problems> {
    let case = catalog
        .cases()
        .next()
        .and_then(|listing| renderer.case_files(&listing, &listing.publish(verifier).ok()?).err());
    let route = routes
        .par_iter()
        .find_map_first(|(path, route)| renderer.route(path, *route, catalog, routes).err());
    distinct(case.into_iter().chain(route)).or(())
}

fn distinct(problems: impl Iterator<Item = Problem>) -> Problems {
    let mut problems: Vec<_> = problems.collect();
    problems.dedup_by(|a, b| a.message == b.message && a.line == b.line);
    Problems(problems)
}
