//! An audit's report, for a terminal.

use std::collections::BTreeMap;

use super::report::{Audited, Report, Shown, ShownSolver, ShownSurvivor, Skipped, Summary};
use crate::audit::{Change, Witness};
use crate::cli;
use crate::console::say;
use crate::model::CaseId;
use crate::model::words::{count, thousands};

/// Skipped mechanisms that are named, for each cause.
const NAMED: usize = 5;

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
        say(format!(
            "  No hidden check catches {}: {remedy}",
            count(uncaught_survivors, "survivor")
        ));
    }
}

fn id(id: &Option<CaseId>) -> &str {
    id.as_ref().map_or("", CaseId::as_str)
}

fn print_mechanism(audited: &Audited) {
    let Audited { family, survivors, perhaps_equivalent, .. } = audited;
    let (fixtures, inputs) =
        (count(audited.fixtures, "fixture"), count(audited.inputs, "new input"));
    let mutants = audited.mutants.map_or("a solver, so no mutants".into(), |mutants| {
        format!("{}, {}", count(mutants, "mutant"), count(survivors.len(), "survivor"))
    });
    say(format!("{} {family}: {fixtures}, {inputs}, {mutants}", id(&audited.id)));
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
        say(format!(
            "  Perhaps equivalent, since no input was found to tell them apart: {}",
            perhaps_equivalent.len()
        ));
    }
    for Change { line, after, .. } in perhaps_equivalent.iter().flatten() {
        say(format!("    line {line}: {after}"));
    }
    for (stage, smallest) in [("broken", &audited.broken), ("attempt", &audited.attempt)] {
        match smallest {
            Some(shown) => say(format!("  Smallest input that {stage} fails: {}", answers(shown))),
            None => say(format!("  No single input was found that {stage} fails")),
        }
    }
    audited.solver.iter().for_each(print_solver);
    match &audited.written {
        Some(path) => say(format!(
            "  Saved {} in {}",
            count(audited.hidden_checks, "hidden check"),
            path.display()
        )),
        None if audited.hidden_checks > 0 => {
            say(format!("  It has {}", count(audited.hidden_checks, "hidden check")))
        }
        None => {}
    }
    if audited.removed_checks > 0 {
        say(format!(
            "  Removed {} that had become public, or that `valid` refuses",
            thousands(audited.removed_checks)
        ));
    }
    for stage in audited.uncaught_stages.iter().filter(|_| audited.hidden_checks > 0) {
        say(format!(
            "  No hidden check fails {stage}: add one by hand, such as one that expects an exception"
        ));
    }
    say("");
}

fn answers(shown: &Shown) -> String {
    match &shown.witness {
        Some(Witness { input, actual, expected, .. }) => {
            format!("{input} -> {actual}; the repair -> {expected}")
        }
        None => "(shown with --edition member)".into(),
    }
}

fn print_survivor(ShownSurvivor { change, witness, caught }: &ShownSurvivor) {
    let place = change
        .as_ref()
        .map_or("a withheld repair".into(), |change| format!("line {}", change.line));
    say(format!(
        "  Survivor in {place}{}",
        if *caught { ", caught by the saved checks" } else { "" }
    ));
    if let Some(Change { before, after, .. }) = change {
        say(format!("    - {before}"));
        say(format!("    + {after}"));
    }
    if let Some(found) = &witness.witness {
        say(format!("    {}", answers(witness)));
        say(format!("    fixture: {}", found.fixture));
    }
}

fn print_solver(ShownSolver { name, refused, disagreements, smallest }: &ShownSolver) {
    let refusals = if *refused > 0 {
        format!(", and refuses {}", count(*refused, "input"))
    } else {
        String::new()
    };
    say(match smallest {
        Some(shown) => format!(
            "  The solver {name} disagrees on {}{refusals}: {}",
            count(*disagreements, "input"),
            answers(shown)
        ),
        None => format!("  The solver {name} agrees with the repair{refusals}"),
    });
}

fn print_skipped(skipped: &[Skipped]) {
    let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
    skipped.iter().for_each(|one| by_cause.entry(one.cause).or_default().push(id(&one.id)));
    for (cause, ids) in by_cause {
        let named = ids[..ids.len().min(NAMED)].join(", ");
        let more = if ids.len() > NAMED { ", …" } else { "" };
        say(format!(
            "Skipped {} ({named}{more}): {}",
            count(ids.len(), "mechanism"),
            cause.reason()
        ));
    }
}
