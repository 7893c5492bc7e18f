//! Prints an audit's report as text.

use std::collections::BTreeMap;

use super::report::{
    MechanismReport, Report, ReportedInput, ReportedSolver, ReportedSurvivor, Skipped, Summary,
};
use crate::audit::{Change, Witness};
use crate::cli;
use crate::console::say;
use crate::model::CaseId;
use crate::model::words::{count, thousands};

/// The most skipped mechanisms that are listed for each cause.
const MAX_LISTED: usize = 5;

pub fn print(report: &Report, args: &cli::Audit) {
    report.mechanisms.iter().for_each(print_mechanism);
    print_skipped(&report.skipped);
    let Summary { mechanisms, mutants, survivors, uncaught_survivors, perhaps_equivalent, .. } =
        report.summary;
    say(format!(
        "Audited {}: of {}, {} survived the fixtures, and {} more may be equivalent",
        count(mechanisms, "mechanism"),
        count(mutants, "mutant"),
        thousands(survivors),
        thousands(perhaps_equivalent),
    ));
    let checks = count(report.summary.hidden_checks, "hidden check");
    if args.write {
        say(format!("  {checks} saved; {} written", count(report.summary.files_written, "file")));
    }
    if uncaught_survivors > 0 {
        let remedy = if args.write {
            "paste their fixtures"
        } else {
            "paste their fixtures, or run `casebook audit --write`"
        };
        let survivors = count(uncaught_survivors, "survivor");
        say(format!("  No hidden check catches {survivors}: {remedy}"));
    }
}

fn id(id: &Option<CaseId>) -> &str {
    id.as_ref().map_or("", CaseId::as_str)
}

fn print_mechanism(audited: &MechanismReport) {
    let MechanismReport { family, survivors, perhaps_equivalent, .. } = audited;
    let (fixtures, inputs) =
        (count(audited.fixtures, "fixture"), count(audited.inputs, "new input"));
    let mutants = audited.mutants.map_or("a solver, so no mutants".into(), |mutants| {
        format!("{}, {}", count(mutants, "mutant"), count(survivors.len(), "survivor"))
    });
    say(format!("{} {family}: {fixtures}, {inputs}, {mutants}", id(&audited.id)));
    if audited.examples == audited.fixtures {
        return print_examples_only(perhaps_equivalent);
    }
    let valid_file = audited.valid_file.display();
    match (audited.has_valid, audited.refused_fixtures) {
        (true, refused @ 1..) => say(format!(
            "  {valid_file} refuses {} that the repair answers",
            count(refused, "fixture")
        )),
        (false, _) if audited.inputs == 0 => {
            say(format!(
                "  The fixtures leave room for no new input; `valid(input)` in {valid_file} can make some"
            ));
        }
        (false, _) if audited.has_precondition => {
            say(format!(
                "  The contract may have a rule that new inputs break: read them, or define `valid(input)` in {valid_file}"
            ));
        }
        _ => {}
    }
    survivors.iter().for_each(print_survivor);
    if !audited.has_valid && survivors.iter().any(|survivor| !survivor.caught) {
        say(format!(
            "  If an input is outside the contract, define `valid(input)` in {valid_file}"
        ));
    }
    if !perhaps_equivalent.is_empty() {
        let total = perhaps_equivalent.len();
        say(format!("  Perhaps equivalent, since no input was found to tell them apart: {total}"));
    }
    print_changes(perhaps_equivalent);
    let attempt = audited.has_attempt.then_some(("attempt", &audited.attempt));
    for (stage, smallest) in [("broken", &audited.broken)].into_iter().chain(attempt) {
        match smallest {
            Some(input) => say(format!("  Smallest input that {stage} fails: {}", describe(input))),
            None => say(format!("  No single input was found that {stage} fails")),
        }
    }
    audited.solver.iter().for_each(print_solver);
    let checks = count(audited.hidden_checks, "hidden check");
    match &audited.written {
        Some(path) => say(format!("  Saved {checks} in {}", path.display())),
        None if audited.hidden_checks > 0 => say(format!("  It has {checks}")),
        None => {}
    }
    if audited.removed_checks > 0 {
        let removed = thousands(audited.removed_checks);
        say(format!("  Removed {removed} that had become public, or that `valid` refuses"));
    }
    for stage in audited.uncaught_stages.iter().filter(|_| audited.hidden_checks > 0) {
        say(format!(
            "  No hidden check fails {stage}: add one by hand, such as one that expects an exception"
        ));
    }
    say("");
}

/// Prints the rest of the report for a mechanism that has only doctest examples.
fn print_examples_only(passing: &[Option<Change>]) {
    say("  Doctest examples suggest no new inputs, and so no hidden checks");
    if !passing.is_empty() {
        let mutants = count(passing.len(), "mutant");
        say(format!("  No example catches {mutants}; add one for each that is really wrong"));
    }
    print_changes(passing);
    say("");
}

fn print_changes(changes: &[Option<Change>]) {
    for Change { line, after, .. } in changes.iter().flatten() {
        say(format!("    line {line}: {after}"));
    }
}

/// Describes an input, with the wrong answer and the repair's answer to it.
fn describe(input: &ReportedInput) -> String {
    match &input.witness {
        Some(Witness { input, actual, expected, .. }) => {
            format!("{input} -> {actual}; the repair -> {expected}")
        }
        None => "(shown with --edition member)".into(),
    }
}

fn print_survivor(ReportedSurvivor { change, witness, caught }: &ReportedSurvivor) {
    let caught = if *caught { ", caught by the saved checks" } else { "" };
    match change {
        Some(Change { line, before, after, .. }) => {
            say(format!("  Survivor in line {line}{caught}"));
            say(format!("    - {before}"));
            say(format!("    + {after}"));
        }
        None => say(format!("  Survivor in a withheld repair{caught}")),
    }
    if let Some(found) = &witness.witness {
        say(format!("    {}", describe(witness)));
        say(format!("    fixture: {}", found.fixture));
    }
}

fn print_solver(ReportedSolver { name, refused, disagreements, smallest }: &ReportedSolver) {
    let refusals = match *refused {
        0 => String::new(),
        refused => format!(", and refuses {}", count(refused, "input")),
    };
    say(match smallest {
        Some(input) => format!(
            "  The solver {name} disagrees on {}{refusals}: {}",
            count(*disagreements, "input"),
            describe(input)
        ),
        None => format!("  The solver {name} agrees with the repair{refusals}"),
    });
}

fn print_skipped(skipped: &[Skipped]) {
    let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
    skipped.iter().for_each(|one| by_cause.entry(one.cause).or_default().push(id(&one.id)));
    for (cause, ids) in by_cause {
        let named = ids[..ids.len().min(MAX_LISTED)].join(", ");
        let more = if ids.len() > MAX_LISTED { ", …" } else { "" };
        let mechanisms = count(ids.len(), "mechanism");
        say(format!("Skipped {mechanisms} ({named}{more}): {}", cause.reason()));
    }
}
