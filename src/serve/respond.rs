//! What a path of the site holds right now.

use super::archive::View;
use super::preview::{Preview, Setup};
use crate::console::Progress;
use crate::edition::{Catalog, Edition, Listing};
use crate::load::CaseId;
use crate::output::File;
use crate::problem::{Problem, Problems};
use crate::render::{Renderer, Route, Routes, paths, search};
use crate::sync::Lock;

pub enum Reply {
    File {
        bytes: Vec<u8>,
        /// What is wrong with this case or page, for a banner.
        faults: Vec<Problem>,
    },
    /// With the site's own page for that, if it has one.
    Missing(Option<Vec<u8>>),
    Broken(Vec<Problem>),
}

/// `path` is only ever looked up among the site's routes, and never joined to a folder.
pub fn respond(preview: &Preview, edition: Edition, path: &str) -> Reply {
    let setup = preview.setup();
    let replied = setup.renderers.as_ref().map_err(Clone::clone).and_then(|renderers| {
        let renderer = &renderers[edition as usize];
        match paths::parse_case(path) {
            Some((id, _)) => case(preview, &setup, renderer, edition, &id, path),
            None => route(preview, renderer, edition, path),
        }
    });
    replied.unwrap_or_else(|problems| Reply::Broken(problems.0))
}

fn case(
    preview: &Preview,
    setup: &Setup,
    renderer: &Renderer,
    edition: Edition,
    id: &CaseId,
    path: &str,
) -> Result<Reply, Problems> {
    // The public view of any case depends on every marker; the member view needs only the case.
    let mut view = preview.view(edition, edition == Edition::Public);
    if view.catalog.find(id).is_none() {
        view = preview.view(edition, true);
    }
    match view.catalog.find(id) {
        Some(listing) => case_file(setup, renderer, &listing, path),
        None => {
            let (own, others): (Vec<_>, Vec<_>) =
                view.problems.iter().cloned().partition(|problem| {
                    problem
                        .case
                        .as_deref()
                        .is_some_and(|case| case.eq_ignore_ascii_case(id.as_str()))
                });
            // A file that does not parse has no ID, and may well be this case.
            Problems(
                own.into_iter()
                    .chain(
                        others
                            .into_iter()
                            .filter(|problem| problem.case.is_none() || view.catalog.blocked),
                    )
                    .collect(),
            )
            .or(())?;
            Ok(missing(renderer))
        }
    }
}

fn case_file(
    setup: &Setup,
    renderer: &Renderer,
    listing: &Listing,
    path: &str,
) -> Result<Reply, Problems> {
    let (files, faults) = match listing.withdrawn() {
        Some(reason) => (renderer.notice(listing.id, reason)?, Vec::new()),
        None => {
            let (case, faults) = listing.preview(&setup.verifier)?;
            (renderer.case_files(listing, &case)?, faults)
        }
    };
    Ok(pick(&files, path, faults))
}

fn route(
    preview: &Preview,
    renderer: &Renderer,
    edition: Edition,
    path: &str,
) -> Result<Reply, Problems> {
    // A stylesheet must not wait for the scan.
    let empty = Catalog::default();
    let early = renderer.routes(&empty, &mut Problems::default());
    if let Some(&route @ Route::Static { .. }) = early.get(path) {
        return Ok(Reply::File {
            bytes: renderer.route(path, route, &empty, &early)?,
            faults: Vec::new(),
        });
    }
    let View { catalog, problems } = preview.view(edition, true);
    let mut faults = Problems(problems.to_vec());
    if catalog.blocked {
        return Err(faults);
    }
    if path.starts_with(search::FOLDER) {
        let (key, mut index) = (search::key(&catalog), preview.search[edition as usize].locked());
        if index.0 != key {
            *index = (key, search::index(&catalog, &Progress::silent())?);
        }
        return Ok(pick(&index.1, path, Vec::new()));
    }
    let routes = renderer.routes(&catalog, &mut faults);
    match routes.get(path) {
        Some(route) => Ok(Reply::File {
            bytes: renderer.route(path, *route, &catalog, &routes)?,
            faults: faults.0,
        }),
        None => Ok(missing(renderer)),
    }
}

fn pick(files: &[File], path: &str, faults: Vec<Problem>) -> Reply {
    let found = files.iter().find(|file| file.path == path);
    found.map_or(Reply::Missing(None), |file| Reply::File { bytes: file.bytes.clone(), faults })
}

fn missing(renderer: &Renderer) -> Reply {
    Reply::Missing(
        renderer.route(paths::NOT_FOUND, Route::NotFound, &Catalog::default(), &Routes::new()).ok(),
    )
}
