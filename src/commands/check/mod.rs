//! `casebook check`: the first pass alone.

mod record;
mod repeat;
mod tables;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;

use super::tally::{self, Tally};
use crate::cli::{self, Format};
use crate::console;
use crate::edition::{Catalog, Edition};
use crate::load::CaseId;
use crate::problem::{Problem, Problems, count};
use crate::site::Site;
use crate::survey::{Entry, Scope, Survey};
use crate::verify::Verifier;

pub fn run(site: &Site, args: &cli::Check) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let ids: BTreeSet<_> = args.ids.iter().cloned().collect();
    let mut problems = Problems::default();
    if args.record {
        let saved = record::save(site, &verifier, &ids)?;
        saved.iter().for_each(|path| console::notice(format!("recorded {}", path.display())));
    }
    let mut survey = Survey::take(
        site,
        if ids.is_empty() { Scope::All(&verifier) } else { Scope::Only(&verifier, &ids) },
    );
    if !ids.is_empty() {
        narrow(&mut survey, &ids, &mut problems);
    }
    let catalog = Catalog::of(&survey.entries, Edition::Member);
    let flaky = match args.repeat {
        Some(times) => {
            repeat::flaky(&survey.entries, verifier.require_python("check --repeat")?, times)?
        }
        None => Vec::new(),
    };
    let warnings = crate::edition::warnings(&survey);
    problems.0.extend([survey.problems(), catalog.problems, flaky.clone()].concat());
    let evidence = (ids.len() == 1).then(|| evidence_of(&survey.entries, &verifier)).flatten();

    if args.format == Format::Text {
        evidence.iter().flatten().for_each(tables::print);
        console::warnings(&warnings);
        console::say(format!(
            "Checked {}: {}",
            count(survey.entries.len(), "case"),
            count(problems.0.len(), "problem")
        ));
        tally::report(&survey.entries, &verifier);
        return problems.or(());
    }
    let python = verifier.python.as_ref().ok();
    console::emit_json(&json!({
        "ok": problems.0.is_empty(),
        "cases": survey.entries.len(),
        "stages": Tally::of(&survey.entries),
        "interpreter": python.map(|python| &python.name),
        "programs_run": python.map_or(0, |python| python.runs()),
        "problems": problems.0,
        "warnings": warnings,
        "flaky": flaky.iter().map(|problem| &problem.case).collect::<Vec<_>>(),
        "tables": evidence.iter().flatten().map(tables::to_json).collect::<Vec<_>>(),
    }));
    problems.or(()).map_err(|_| Problems::default())
}

/// Keeps the named cases. If one is missing, it may be in a file that could not be read, so those stay.
fn narrow(survey: &mut Survey, ids: &BTreeSet<CaseId>, problems: &mut Problems) {
    let found: BTreeSet<_> =
        survey.entries.iter().filter_map(|entry| entry.finding.id.as_ref()).collect();
    problems.0.extend(ids.iter().filter(|id| !found.contains(id)).map(no_such_case));
    survey.entries.retain(|entry| {
        entry.finding.id.as_ref().map_or(!problems.0.is_empty(), |id| ids.contains(id))
    });
}

pub fn no_such_case(id: &CaseId) -> Problem {
    Problem::new(format!("there is no case {id}"))
        .remedy("check the ID, and that --root names the right site")
}

fn evidence_of(
    entries: &[Arc<Entry>],
    verifier: &Verifier,
) -> Option<Vec<crate::verify::Evidence>> {
    verifier.gather(&entries.iter().find_map(|entry| entry.case().ok())?).ok()
}
