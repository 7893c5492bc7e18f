//! The data in a case's page from which a browser runs the case, and lets a reader try a repair.
//!
//! It is made of a [`Published`] case, so it holds nothing that the edition withholds.
//! `static/assets/practice/case.js` reads it, and takes each stage's source from the page itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::diff::LineChange;
use super::source_views::{ChangedBy, SourceViews};
use crate::edition::{Listing, Published, VerifiedStage};
use crate::load::python::StandaloneSolve;
use crate::model::value::{json, repr};
use crate::model::{
    Fixture, Implementation, Language, Limit, Observation, Prose, Route, Stage, Value,
};
use crate::render::listing::Link;
use crate::verify::runner::{Caching, Runner};
use crate::verify::{Judge, JudgeSettings};

/// The `case.practice` variable of `case.html`.
#[derive(Serialize)]
pub struct PracticeView {
    /// The practice page's address for this case, from the site's root.
    path: String,
    /// The JSON of the data, safe inside a script element.
    data: String,
}

#[derive(Serialize)]
struct PracticeData<'c> {
    format: u8,
    manifest: &'c str,
    id: &'c str,
    family: &'c str,
    title: &'c str,
    prose: BTreeMap<&'static str, &'c str>,
    language: &'static str,
    /// The function that fixtures are passed to, written as a call.
    call: Option<String>,
    /// How a stage is loaded, if Casebook's runner calls it.
    runner: Option<RunnerData<'c>>,
    /// The names of the modules that the failure imports. The others would be hints.
    shown_modules: Vec<&'c str>,
    judge: Option<JudgeSettings>,
    stages: Vec<StageData>,
    marked: Option<MarkedLines<'c>>,
    variant: Option<usize>,
    /// Whether the program chooses its table by the value of `N`.
    has_n: bool,
    checks: Vec<Check>,
    /// The other tables in the program, for the variants that have no page.
    other_tables: BTreeMap<usize, Vec<Check>>,
    hidden_count: usize,
    hidden_checks: Vec<Check>,
    smallest_failing: Option<Check>,
    siblings: Vec<Link<'c>>,
    has_more_siblings: bool,
    next: Option<Link<'c>>,
}

#[derive(Serialize)]
struct RunnerData<'c> {
    entry: Option<&'c str>,
    modules: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct StageData {
    name: Stage,
    heading: &'static str,
    /// The stage's code without its checks, if it is Python and has a `solve`.
    solve: Option<String>,
    /// The page's table as Python's JSON, which may hold `NaN`.
    table: String,
    passed: Vec<bool>,
    /// The limit that each fixture hit, by position.
    lost: BTreeMap<usize, Limit>,
}

/// The lines of the failure that a later stage changes.
#[derive(Serialize)]
struct MarkedLines<'c> {
    by: Stage,
    lines: Vec<MarkedLine<'c>>,
}

#[derive(Serialize)]
struct MarkedLine<'c> {
    /// Its number in the editor.
    number: usize,
    change: LineChange,
    text: &'c str,
}

#[derive(Serialize)]
struct Check {
    label: String,
    input: String,
    expected: String,
    /// The whole fixture as source for the runner.
    literal: String,
    is_judged_by_program: bool,
}

/// `manifest` is the runtime's, and `changed_by` is the failure's.
pub fn practice(
    listing: &Listing,
    case: &Published,
    manifest: &str,
    changed_by: &[ChangedBy],
    sources: &mut SourceViews,
) -> PracticeView {
    let failure = &case.stages.broken.implementation;
    let judge = Judge::new(failure, Runner::new(None, Caching::Never));
    let check = |fixture: &Fixture| Check::new(fixture, judge.as_ref());
    let checks = |fixtures: &[Fixture]| fixtures.iter().map(check).collect::<Vec<_>>();
    let solves = case.stages.map(|stage| sources.solve_of(&stage.implementation));
    let variant = failure.variant.or(case.fields.variant.and_then(|own| own.try_into().ok()));
    let has_page = |number: usize| {
        Some(number) == variant
            || listing.siblings().any(|sibling| sibling.variant() == number.try_into().ok())
    };
    let in_program = failure.outline.tables.as_deref().filter(|_| failure.variant.is_some());
    let other_tables = (1..).zip(in_program.unwrap_or_default()).filter(|(at, _)| !has_page(*at));
    let prose = [Prose::Contract, Prose::RootCause, Prose::FailedApproach, Prose::Repair];
    let hidden = case.hidden.as_ref();
    let smallest_failing = hidden.and_then(|hidden| hidden.smallest_failing.as_ref());
    let siblings: Vec<_> = listing.siblings().map(Link::to_variant).collect();
    let data = PracticeData {
        format: 1,
        manifest,
        id: case.id.as_str(),
        family: listing.family(),
        title: listing.mechanism_title(),
        prose: (prose.into_iter())
            .filter_map(|field| Some((field.key(), case.fields.text(field)?)))
            .collect(),
        language: case.language().name(),
        call: case.called_entry().zip(failure.call()).map(|(entry, call)| call.as_python(entry)),
        runner: RunnerData::new(case),
        shown_modules: failure.modules.iter().map(|module| &*module.name).collect(),
        judge: judge.as_ref().map(Judge::settings),
        stages: case.stages.iter().zip(solves.iter()).map(StageData::new).collect(),
        marked: MarkedLines::new(failure, solves.broken.as_deref(), changed_by),
        variant,
        has_n: failure.variant.is_some(),
        checks: checks(failure.fixtures.as_deref().unwrap_or_default()),
        other_tables: other_tables.map(|(number, table)| (number, checks(table))).collect(),
        hidden_count: hidden.map_or(0, |hidden| hidden.count),
        hidden_checks: hidden.map(|hidden| checks(&hidden.checks)).unwrap_or_default(),
        smallest_failing: smallest_failing.map(|smallest| check(&smallest.to_fixture())),
        has_more_siblings: listing.has_more_variants_than_siblings(),
        siblings,
        next: listing.next_mechanism().map(Link::to_mechanism),
    };
    PracticeView {
        path: format!("{}?id={}", Route::practice().path(), case.id),
        // Inside a script element only `<` can end the text early.
        data: serde_json::to_string(&data).unwrap_or_default().replace('<', "\\u003c"),
    }
}

impl<'c> RunnerData<'c> {
    fn new(case: &'c Published) -> Option<Self> {
        let settings = case.stages.broken.implementation.runner.as_ref()?;
        let modules = case.stages.map(|stage| stage.implementation.clone()).modules();
        let modules = modules.iter().map(|own| (own.name.to_string(), own.source.to_string()));
        Some(Self { entry: settings.entry.as_deref(), modules: modules.collect() })
    }
}

impl StageData {
    fn new((stage, solve): (&VerifiedStage, &Option<Arc<StandaloneSolve>>)) -> Self {
        let table = &stage.evidence.run().table;
        let is_python = stage.implementation.language == Language::Python;
        let rows: Value = table.iter().filter(|_| is_python).map(Observation::to_value).collect();
        let lost = table.iter().enumerate().filter_map(|(at, row)| Some((at, row.limit?)));
        Self {
            name: stage.stage(),
            heading: stage.stage().heading(),
            solve: solve.as_ref().filter(|_| is_python).map(|solve| solve.text.clone()),
            table: String::from_utf8_lossy(&json::to_vec(&rows)).into(),
            passed: table.iter().map(|row| row.passed).collect(),
            lost: lost.collect(),
        }
    }
}

impl<'c> MarkedLines<'c> {
    /// Takes the changes of the last published stage, which is the best guide to the fault.
    fn new(
        failure: &'c Implementation,
        solve: Option<&StandaloneSolve>,
        changed_by: &[ChangedBy],
    ) -> Option<Self> {
        let ChangedBy { stage, lines, .. } = changed_by.last()?;
        let lines = lines.iter().filter_map(|line| {
            let text = failure.source.lines().nth(line.number.checked_sub(1)?)?;
            Some(MarkedLine { number: solve?.own_line(line.number)?, change: line.change, text })
        });
        Some(Self { by: *stage, lines: lines.collect() }).filter(|own| !own.lines.is_empty())
    }
}

impl Check {
    fn new(fixture: &Fixture, judge: Option<&Judge>) -> Self {
        Self {
            label: fixture.label.to_label(),
            input: repr::text(&fixture.input),
            expected: repr::text(&fixture.expected),
            literal: repr::source(&fixture.to_tuple()),
            is_judged_by_program: judge.is_some_and(|judge| judge.follows_program(fixture)),
        }
    }
}
