//! Prints an audit's report as text.

use std::collections::BTreeMap;

use super::report::{
    MechanismReport, Report, ReportedInput, ReportedSolver, ReportedSurvivor, Skipped, Summary,
};
use crate::audit::{Change, Counterexample};
use crate::cli;
use crate::console::say;
use crate::model::words::{count, thousands};
use crate::model::{CaseId, DomainKind};

/// The most skipped mechanisms that are listed for each cause.
const MAX_LISTED: usize = 5;

pub fn print(report: &Report, args: &cli::Audit) {
    report.mechanisms.iter().for_each(|audited| print_mechanism(audited, args));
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
    if let unreached @ 1.. = report.summary.unreached_mutants {
        say(format!(
            "  Not tested at all: {} in lines that no fixture reaches",
            count(unreached, "mutant")
        ));
    }
    let checks = count(report.summary.hidden_checks, "hidden check");
    let has_saved = args.write || args.renew;
    if has_saved {
        say(format!("  {checks} in all; {} written", count(report.summary.files_written, "file")));
    }
    if uncaught_survivors > 0 {
        let remedy = if has_saved {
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

fn print_mechanism(audited: &MechanismReport, args: &cli::Audit) {
    let MechanismReport { family, survivors, .. } = audited;
    let (fixtures, inputs) =
        (count(audited.fixtures, "fixture"), count(audited.inputs, "new input"));
    let mutants = audited.mutants.map_or("a solver, so no mutants".into(), |mutants| {
        format!("{}, {}", count(mutants, "mutant"), count(survivors.len(), "survivor"))
    });
    say(format!("{} {family}: {fixtures}, {inputs}, {mutants}", id(&audited.id)));
    if audited.examples == audited.fixtures {
        say("  Doctest examples suggest no new inputs, and so no hidden checks");
        print_untold(audited, args);
        return say("");
    }
    print_domain(audited, args);
    survivors.iter().for_each(print_survivor);
    print_untold(audited, args);
    let attempt = audited.has_attempt.then_some(("attempt", &audited.attempt));
    for (stage, smallest) in [("broken", &audited.broken)].into_iter().chain(attempt) {
        match smallest {
            Some(input) => {
                say(format!("  Smallest input on which {stage} fails: {}", describe(input)))
            }
            None => say(format!("  Found no single input on which {stage} fails")),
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
        say(if args.renew {
            format!("  Replaced {removed} that had been saved before")
        } else {
            format!("  Removed {removed} that had become public, or that `valid` refuses")
        });
    }
    for stage in audited.uncaught_stages.iter().filter(|_| audited.hidden_checks > 0) {
        say(format!(
            "  No hidden check fails {stage}: add one by hand. The audit makes none that expects an exception"
        ));
    }
    say("");
}

/// Prints which inputs count as valid, and which of those can be no checks.
fn print_domain(audited: &MechanismReport, args: &cli::Audit) {
    let (file, id) = (audited.valid_file.display(), id(&audited.id));
    match audited.domain {
        Some(DomainKind::Stated) => say(format!("  Valid inputs are stated in {file}")),
        Some(DomainKind::Inferred) if audited.has_valid => {
            say(format!("  Valid inputs are inferred: nobody has corrected the draft in {file}"));
        }
        Some(DomainKind::Inferred) => say("  Valid inputs are inferred from the fixtures"),
        None => say("  Without Python, valid inputs are all those that the solver accepts"),
    }
    // The draft's first line is a comment for the file.
    let inferred = audited.inferred_valid.iter().flat_map(|source| source.lines().skip(1));
    inferred.filter(|line| !line.is_empty()).for_each(|line| say(format!("    {line}")));
    if !audited.odd_inputs.is_empty() {
        say("  Some unusual inputs that this accepts:");
        audited.odd_inputs.iter().for_each(|input| say(format!("    {input}")));
    }
    if audited.drafted {
        say(format!("  Saved it in {file}: correct it there, to match the contract"));
    } else if audited.has_valid && args.draft {
        say(format!("  No draft was saved, since {file} exists"));
    } else if audited.inferred_valid.is_some() {
        say(format!("  To correct it, run `casebook audit --draft {id}` and edit {file}"));
    }
    if let refused @ 1.. = audited.refused_fixtures {
        say(format!("  {file} refuses {} that the repair answers", count(refused, "fixture")));
    }
    if audited.has_varying_answers {
        say(
            "  The repair's answer to some inputs varies between runs, so no check uses those inputs",
        );
    }
    if audited.has_unsettled_tolerance {
        say("  The fixtures do not settle on one `approx` tolerance, so no check expects a number");
    }
}

/// Prints the lines that no fixture runs, and the mutants that no input told from the repair.
fn print_untold(audited: &MechanismReport, args: &cli::Audit) {
    let list = |changes: &[Option<Change>]| {
        for Change { line, after, .. } in changes.iter().flatten().filter(|_| args.list_equivalent)
        {
            say(format!("    line {line}: {after}"));
        }
    };
    let range = |&[first, last]: &[usize; 2]| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let lines: Vec<_> = audited.unreached_lines.iter().flatten().map(range).collect();
    if !lines.is_empty() {
        say(format!("  No fixture reaches these lines of the repair: {}", lines.join(", ")));
    }
    if let unreached @ 1.. = audited.unreached_mutants.len() {
        say(format!(
            "  Not tested at all: {} in unreached lines; add fixtures for those",
            count(unreached, "mutant")
        ));
        list(&audited.unreached_mutants);
    }
    if let equivalent @ 1.. = audited.perhaps_equivalent.len() {
        let advice = if args.list_equivalent { "" } else { " (--list-equivalent shows them)" };
        say(format!(
            "  Perhaps equivalent, since they answered every input as the repair did: {equivalent}{advice}"
        ));
        list(&audited.perhaps_equivalent);
    }
}

/// Describes an input, with the wrong answer and the repair's answer to it.
fn describe(input: &ReportedInput) -> String {
    match &input.counterexample {
        Some(Counterexample { input, actual, expected, .. }) => {
            format!("{input} -> {actual}; the repair -> {expected}")
        }
        None => "(shown with --edition member)".into(),
    }
}

fn print_survivor(ReportedSurvivor { change, counterexample, caught }: &ReportedSurvivor) {
    let caught = if *caught { ", caught by the saved checks" } else { "" };
    match change {
        Some(Change { line, before, after, .. }) => {
            say(format!("  Survivor in line {line}{caught}"));
            say(format!("    - {before}"));
            say(format!("    + {after}"));
        }
        None => say(format!("  Survivor in a withheld repair{caught}")),
    }
    if let Some(found) = &counterexample.counterexample {
        say(format!("    {}", describe(counterexample)));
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
