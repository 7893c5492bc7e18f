//! Collects the problems for the banner on a case's page.

use std::collections::HashSet;

use super::preview::Preview;
use crate::archive::{MOST_VARIANTS, View};
use crate::edition::{Catalog, Listing};
use crate::model::{Problem, Prose};
use crate::render::Renderer;

/// Returns all that a build would report about a case's mechanism, that case's problems first,
/// and about the files that belong to no case.
pub fn problems(
    shown: &Listing,
    view: &View,
    preview: &Preview,
    renderer: &Renderer,
) -> Vec<Problem> {
    let others = shown.variants().filter(|case| case.id != shown.id);
    let variants: Vec<_> = [*shown].into_iter().chain(others).take(MOST_VARIANTS).collect();
    let mechanism = view.mechanism(&variants);
    let mut problems: Vec<_> = variants.iter().flat_map(|case| mechanism.problems(case)).collect();

    let related = preview.with_archive(|archive| archive.problem_filter(shown.family()));
    problems.extend(view.redacted_errors.iter().filter(|error| related.matches(error)).cloned());
    problems.extend(preview.build_problems(view.catalog.edition).into_iter().filter(|problem| {
        problem.case.is_none()
            || related.matches(problem)
            || is_in_group(problem, shown, &view.catalog)
    }));
    // Only the member edition has notes that the public build does not check.
    let has_withheld_notes =
        |case: &Listing| case.marker().is_some_and(|marker| marker.covers(Prose::Notes.key()));
    problems
        .extend(renderer.broken_note_links(variants.into_iter().filter(has_withheld_notes), view));

    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

/// Tells whether `problem` is about a case in the same group as `shown`.
fn is_in_group(problem: &Problem, shown: &Listing, catalog: &Catalog) -> bool {
    let blamed = problem.case_id().and_then(|blamed| catalog.case(&blamed));
    blamed.is_some_and(|blamed| shown.group().is_some() && blamed.group() == shown.group())
}
