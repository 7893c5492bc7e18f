//! An audit's report: its findings, without what the reader may not see.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::audit::{
    Catch, Change, Counterexample, Findings, Obstacle, SolverComparison, Subject, Survivor,
};
use crate::model::{CaseId, DomainKind, Edition, Entry, Fixture, Problem, Stage};

#[derive(Default, Serialize)]
pub struct Report {
    format: u32,
    pub ok: bool,
    seed: u64,
    pub summary: Summary,
    pub mechanisms: Vec<MechanismReport>,
    pub skipped: Vec<Skipped>,
    pub problems: Vec<Problem>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub mechanisms: usize,
    pub mutants: usize,
    pub survivors: usize,
    /// The survivors that pass the hidden checks too.
    pub uncaught_survivors: usize,
    pub perhaps_equivalent: usize,
    /// The mutants in lines that no fixture runs, which no new input told from the repair either.
    pub unreached_mutants: usize,
    pub solver_disagreements: usize,
    pub hidden_checks: usize,
    pub files_written: usize,
}

#[derive(Serialize)]
pub struct MechanismReport {
    pub id: Option<CaseId>,
    pub family: String,
    pub fixtures: usize,
    /// How many of the fixtures are doctest examples.
    pub examples: usize,
    pub has_attempt: bool,
    pub inputs: usize,
    /// The path of the file that defines `valid(input)`, whether or not it exists.
    pub valid_file: PathBuf,
    pub has_valid: bool,
    /// Whether `--draft` has just saved that file.
    pub drafted: bool,
    pub domain: Option<DomainKind>,
    /// The source of the inferred `valid`, if there is no file.
    pub inferred_valid: Option<String>,
    /// A few unusual inputs that `valid` admits, unless the reader may not see new inputs.
    pub odd_inputs: Vec<String>,
    /// Whether the contract may have a rule that new inputs break, because nobody stated it.
    pub has_precondition: bool,
    pub has_varying_answers: bool,
    pub has_unsettled_tolerance: bool,
    pub refused_fixtures: usize,
    pub mutants: Option<usize>,
    pub survivors: Vec<ReportedSurvivor>,
    pub perhaps_equivalent: Vec<Option<Change>>,
    pub unreached_mutants: Vec<Option<Change>>,
    /// The first and last line of each part of the repair that no fixture runs. `None` if the repair
    /// is withheld from this reader.
    pub unreached_lines: Option<Vec<[usize; 2]>>,
    pub broken: Option<ReportedInput>,
    pub attempt: Option<ReportedInput>,
    pub solver: Option<ReportedSolver>,
    pub hidden_checks: usize,
    /// The number of hidden checks that `--write` removed.
    pub removed_checks: usize,
    /// The failing stages for which no hidden check could be made from any known input.
    pub uncaught_stages: Vec<Stage>,
    pub written: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct ReportedSurvivor {
    /// The mutation. `None` if the repair is withheld from this reader.
    pub change: Option<Change>,
    #[serde(flatten)]
    pub counterexample: ReportedInput,
    /// Whether a hidden check catches it.
    pub caught: bool,
}

/// An input on which a program differs from the repair, unless it is withheld from the reader.
#[derive(Serialize)]
pub struct ReportedInput {
    pub withheld: bool,
    #[serde(flatten)]
    pub counterexample: Option<Counterexample>,
}

/// How the built-in solver compares with the repair.
#[derive(Serialize)]
pub struct ReportedSolver {
    pub name: String,
    pub refused: usize,
    pub disagreements: usize,
    pub smallest: Option<ReportedInput>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub id: Option<CaseId>,
    pub cause: Obstacle,
    pub reason: &'static str,
}

/// A mechanism's file for `valid` at the end of this command.
pub struct ValidOnDisk {
    pub path: PathBuf,
    /// Whether this command saved it.
    pub is_new: bool,
}

/// A mechanism's hidden checks at the end of this command.
pub struct ChecksOnDisk {
    inputs: HashSet<String>,
    /// Whether the audit's proposal has been applied.
    is_applied: bool,
    /// The file of checks, if it changed.
    written: Option<PathBuf>,
}

impl ChecksOnDisk {
    pub fn new(
        subject: &Subject,
        findings: &Findings,
        is_applied: bool,
        written: Option<PathBuf>,
    ) -> Self {
        let input_text = |check: &Fixture| check.input.to_string();
        let proposal = &findings.proposal;
        let inputs = if is_applied {
            let added = proposal.added.iter().map(|check| check.input.clone());
            proposal.kept(&subject.hidden).map(input_text).chain(added).collect()
        } else {
            subject.hidden.iter().map(input_text).collect()
        };
        Self { inputs, is_applied, written }
    }
}

/// What the report's reader may see.
#[derive(Clone, Copy)]
pub struct Visibility {
    shows_repair: bool,
    shows_hidden: bool,
    /// Whether to show inputs that are not hidden checks yet, but may become so.
    shows_new_inputs: bool,
}

impl Visibility {
    /// Decides what an edition's reader may see. With no edition, the reader is the author.
    pub fn new(edition: Option<Edition>, is_open: bool) -> Self {
        let is_public = edition == Some(Edition::Public);
        Self {
            shows_repair: is_open || !is_public,
            shows_hidden: edition == Some(Edition::Member),
            shows_new_inputs: !is_public,
        }
    }
}

impl MechanismReport {
    pub fn new(
        first: &Entry,
        subject: &Subject,
        findings: Findings,
        valid: ValidOnDisk,
        saved: ChecksOnDisk,
        visibility: Visibility,
    ) -> Self {
        let may_show = |input: &str| {
            if saved.inputs.contains(input) {
                visibility.shows_hidden
            } else {
                visibility.shows_new_inputs
            }
        };
        let redact = |counterexample: Counterexample| {
            let is_shown = may_show(&counterexample.input);
            ReportedInput {
                withheld: !is_shown,
                counterexample: is_shown.then_some(counterexample),
            }
        };
        let change = |change: Change| visibility.shows_repair.then_some(change);
        let survivor = |survivor: Survivor| ReportedSurvivor {
            change: change(survivor.change),
            counterexample: redact(survivor.counterexample),
            caught: survivor.catch == Catch::Saved
                || (survivor.catch == Catch::Proposed && saved.is_applied),
        };
        let solver = |SolverComparison { name, refused, disagreements, smallest }| ReportedSolver {
            name,
            refused,
            disagreements,
            smallest: smallest.map(redact),
        };
        Self {
            id: first.finding.id().cloned(),
            family: subject.family.into(),
            fixtures: findings.fixtures,
            examples: subject.examples.len(),
            has_attempt: subject.attempt.is_some(),
            inputs: findings.inputs,
            valid_file: valid.path,
            has_valid: subject.valid.is_some(),
            drafted: valid.is_new,
            domain: findings.domain,
            inferred_valid: findings.draft.filter(|_| visibility.shows_new_inputs),
            odd_inputs: findings.odd_inputs.into_iter().filter(|input| may_show(input)).collect(),
            has_precondition: findings.domain == Some(DomainKind::Inferred),
            has_varying_answers: findings.has_varying_answers,
            has_unsettled_tolerance: findings.has_unsettled_tolerance,
            refused_fixtures: findings.refused_fixtures,
            mutants: findings.mutants,
            survivors: findings.survivors.into_iter().map(survivor).collect(),
            perhaps_equivalent: findings.equivalent.into_iter().map(change).collect(),
            unreached_mutants: findings.unreached_mutants.into_iter().map(change).collect(),
            unreached_lines: visibility.shows_repair.then(|| {
                findings
                    .unreached_lines
                    .iter()
                    .map(|lines| [*lines.start(), *lines.end()])
                    .collect()
            }),
            broken: findings.broken.map(redact),
            attempt: findings.attempt.map(redact),
            solver: findings.solver.map(solver),
            hidden_checks: saved.inputs.len(),
            removed_checks: if saved.is_applied { findings.proposal.dropped.len() } else { 0 },
            uncaught_stages: findings.uncaught_stages,
            written: saved.written,
        }
    }
}

impl Report {
    pub fn new(seed: u64) -> Self {
        Self { format: 1, seed, ..Self::default() }
    }

    pub fn add(&mut self, audited: MechanismReport) {
        let summary = &mut self.summary;
        summary.mechanisms += 1;
        summary.mutants += audited.mutants.unwrap_or(0);
        summary.survivors += audited.survivors.len();
        summary.uncaught_survivors +=
            audited.survivors.iter().filter(|survivor| !survivor.caught).count();
        summary.perhaps_equivalent += audited.perhaps_equivalent.len();
        summary.unreached_mutants += audited.unreached_mutants.len();
        summary.solver_disagreements +=
            audited.solver.as_ref().map_or(0, |solver| solver.disagreements);
        summary.hidden_checks += audited.hidden_checks;
        summary.files_written += usize::from(audited.written.is_some());
        self.mechanisms.push(audited);
    }

    pub fn skip(&mut self, first: &Entry, cause: Obstacle) {
        let id = first.finding.id().cloned();
        self.skipped.push(Skipped { id, cause, reason: cause.reason() });
    }
}
