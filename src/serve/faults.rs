//! All that a build would say about a mechanism, for the banner on each of its pages.

use std::collections::HashSet;

use super::preview::Preview;
use crate::archive::{MOST_VARIANTS, View};
use crate::edition::{Catalog, Listing};
use crate::model::Problem;
use crate::render::Renderer;

/// Those of the case that is shown come first.
pub fn of_mechanism(
    shown: &Listing,
    view: &View,
    preview: &Preview,
    renderer: &Renderer,
) -> Vec<Problem> {
    let others = shown.variants().filter(|case| case.id != shown.id);
    let variants: Vec<_> = [*shown].into_iter().chain(others).take(MOST_VARIANTS).collect();
    let mechanism = view.mechanism(&variants);
    let mut faults: Vec<_> = variants.iter().flat_map(|case| mechanism.problems(case)).collect();

    let kin = preview.with_archive(|archive| archive.kin(shown.family()));
    faults.extend(view.screened_errors.iter().filter(|error| kin.has(error)).cloned());
    let gating = preview.gating_problems(view.catalog.edition).into_iter();
    faults.extend(
        gating.filter(|problem| kin.has(problem) || is_in_group(problem, shown, &view.catalog)),
    );
    faults.extend(preview.image_leaks(&shown.notes_owner()));
    faults.extend(renderer.broken_note_links(variants.into_iter(), view));

    let mut told = HashSet::new();
    faults.retain(|fault| told.insert(fault.clone()));
    faults
}

fn is_in_group(problem: &Problem, shown: &Listing, catalog: &Catalog) -> bool {
    let blamed = problem.case_id().and_then(|blamed| catalog.case(&blamed));
    blamed.is_some_and(|blamed| shown.group().is_some() && blamed.group() == shown.group())
}
