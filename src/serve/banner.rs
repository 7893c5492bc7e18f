//! Collects the problems for the banner on a case's page.

use std::collections::HashSet;

use super::preview::Preview;
use crate::archive::{MOST_VARIANTS, View};
use crate::edition::{Catalog, Listing};
use crate::model::Problem;
use crate::render::Renderer;

/// Returns all that a build would report about a case's mechanism, that case's problems first.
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
    let gating = preview.gating_problems(view.catalog.edition).into_iter();
    problems.extend(
        gating.filter(|problem| {
            related.matches(problem) || is_in_group(problem, shown, &view.catalog)
        }),
    );
    problems.extend(preview.image_leaks(&shown.notes_owner()));
    problems.extend(renderer.broken_note_links(variants.into_iter(), view));

    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

/// Tells whether `problem` is about a case in the same group as `shown`.
fn is_in_group(problem: &Problem, shown: &Listing, catalog: &Catalog) -> bool {
    let blamed = problem.case_id().and_then(|blamed| catalog.case(&blamed));
    blamed.is_some_and(|blamed| shown.group().is_some() && blamed.group() == shown.group())
}
