//! An audit's findings, less what their reader may not see.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::audit::{
    Catch, Change, Findings, Obstacle, SolverComparison, Subject, Survivor, Witness,
};
use crate::edition;
use crate::model::{CaseId, Edition, Entry, Fixture, Problem, Problems, Stage};

#[derive(Serialize)]
pub struct Report {
    format: u32,
    pub ok: bool,
    seed: u64,
    pub summary: Summary,
    pub mechanisms: Vec<Audited>,
    pub skipped: Vec<Skipped>,
    problems: Vec<Problem>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub mechanisms: usize,
    pub mutants: usize,
    pub survivors: usize,
    /// Those that no hidden check fails either.
    pub uncaught_survivors: usize,
    pub perhaps_equivalent: usize,
    pub solver_disagreements: usize,
    pub hidden_checks: usize,
    pub files_written: usize,
}

#[derive(Serialize)]
pub struct Audited {
    pub id: Option<CaseId>,
    pub family: String,
    pub fixtures: usize,
    pub inputs: usize,
    /// Where its `valid` is, or would be.
    pub valid_file: PathBuf,
    pub has_valid: bool,
    pub has_precondition: bool,
    pub refused_fixtures: usize,
    pub mutants: Option<usize>,
    pub survivors: Vec<ShownSurvivor>,
    pub perhaps_equivalent: Vec<Option<Change>>,
    pub broken: Option<Shown>,
    pub attempt: Option<Shown>,
    pub solver: Option<ShownSolver>,
    pub hidden_checks: usize,
    /// Those that `--write` took out.
    pub removed_checks: usize,
    /// Failing stages that no input is known to make a hidden check for.
    pub uncaught_stages: Vec<Stage>,
    pub written: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct ShownSurvivor {
    /// Absent if the repair is withheld from this reader.
    pub change: Option<Change>,
    #[serde(flatten)]
    pub witness: Shown,
    /// By a hidden check.
    pub caught: bool,
}

#[derive(Serialize)]
pub struct Shown {
    pub withheld: bool,
    #[serde(flatten)]
    pub witness: Option<Witness>,
}

#[derive(Serialize)]
pub struct ShownSolver {
    pub name: String,
    pub refused: usize,
    pub disagreements: usize,
    pub smallest: Option<Shown>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub id: Option<CaseId>,
    pub cause: Obstacle,
    pub reason: &'static str,
}

/// The hidden checks as they stand once this run is over.
pub struct Saved {
    inputs: HashSet<String>,
    has_proposal: bool,
    written: Option<PathBuf>,
}

impl Saved {
    pub fn new(
        subject: &Subject,
        findings: &Findings,
        has_proposal: bool,
        written: Option<PathBuf>,
    ) -> Self {
        let written_input = |check: &Fixture| check.input.to_string();
        let proposal = &findings.proposal;
        let inputs = if has_proposal {
            let added = proposal.added.iter().map(|check| check.input.clone());
            proposal.kept(&subject.hidden).map(written_input).chain(added).collect()
        } else {
            subject.hidden.iter().map(written_input).collect()
        };
        Self { inputs, has_proposal, written }
    }
}

#[derive(Clone, Copy)]
pub struct Discretion {
    shows_repair: bool,
    shows_hidden: bool,
    /// Those that are no check yet, and may become one.
    shows_new_inputs: bool,
}

impl Discretion {
    /// With no edition, the reader is the author.
    pub fn new(edition: Option<Edition>, is_open: bool) -> Self {
        let is_public = edition == Some(Edition::Public);
        Self {
            shows_repair: is_open || !is_public,
            shows_hidden: edition == Some(Edition::Member),
            shows_new_inputs: !is_public,
        }
    }

    pub fn screen(edition: Option<Edition>, problem: Problem) -> Problem {
        if edition == Some(Edition::Public) { edition::screened(problem) } else { problem }
    }
}

impl Audited {
    pub fn new(
        first: &Entry,
        subject: &Subject,
        findings: Findings,
        valid_file: PathBuf,
        saved: Saved,
        discretion: Discretion,
    ) -> Self {
        let shown = |witness: Witness| {
            let is_shown = if saved.inputs.contains(&witness.input) {
                discretion.shows_hidden
            } else {
                discretion.shows_new_inputs
            };
            Shown { withheld: !is_shown, witness: is_shown.then_some(witness) }
        };
        let change = |change: Change| discretion.shows_repair.then_some(change);
        let survivor = |survivor: Survivor| ShownSurvivor {
            change: change(survivor.change),
            witness: shown(survivor.witness),
            caught: survivor.catch == Catch::Saved
                || (survivor.catch == Catch::Proposed && saved.has_proposal),
        };
        let solver = |SolverComparison { name, refused, disagreements, smallest }| ShownSolver {
            name,
            refused,
            disagreements,
            smallest: smallest.map(shown),
        };
        Self {
            id: first.finding.id().cloned(),
            family: subject.family.into(),
            fixtures: findings.fixtures,
            inputs: findings.inputs,
            valid_file,
            has_valid: subject.valid.is_some(),
            has_precondition: findings.has_precondition,
            refused_fixtures: findings.refused_fixtures,
            mutants: findings.mutants,
            survivors: findings.survivors.into_iter().map(survivor).collect(),
            perhaps_equivalent: findings.equivalent.into_iter().map(change).collect(),
            broken: findings.broken.map(shown),
            attempt: findings.attempt.map(shown),
            solver: findings.solver.map(solver),
            hidden_checks: saved.inputs.len(),
            removed_checks: if saved.has_proposal { findings.proposal.dropped.len() } else { 0 },
            uncaught_stages: findings.uncaught_stages,
            written: saved.written,
        }
    }
}

impl Report {
    pub fn new(seed: u64) -> Self {
        Self {
            format: 1,
            ok: true,
            seed,
            summary: Summary::default(),
            mechanisms: Vec::new(),
            skipped: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn add(&mut self, audited: Audited) {
        let summary = &mut self.summary;
        summary.mechanisms += 1;
        summary.mutants += audited.mutants.unwrap_or(0);
        summary.survivors += audited.survivors.len();
        summary.uncaught_survivors +=
            audited.survivors.iter().filter(|survivor| !survivor.caught).count();
        summary.perhaps_equivalent += audited.perhaps_equivalent.len();
        summary.solver_disagreements +=
            audited.solver.as_ref().map_or(0, |solver| solver.disagreements);
        summary.hidden_checks += audited.hidden_checks;
        summary.files_written += usize::from(audited.written.is_some());
        self.mechanisms.push(audited);
    }

    pub fn skip(&mut self, first: &Entry, cause: Obstacle) {
        self.skipped.push(Skipped {
            id: first.finding.id().cloned(),
            cause,
            reason: cause.reason(),
        });
    }

    pub fn conclude(&mut self, problems: &Problems, is_denied: bool) {
        self.ok = problems.is_empty() && !is_denied;
        self.problems = problems.0.clone();
    }
}
