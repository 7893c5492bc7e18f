//! Step two: find out what each stage really does.
//!
//! ```text
//! a mechanism's cases ──> gather (solver, program, recording) ──> Stages<Evidence> for each
//!                     ──> judge: agreement (of the witnesses), reach (of the bug), soundness
//!                     ──> hidden checks, through a Runner
//! ```

mod agreement;
mod doubts;
mod gather;
mod hidden;
mod judge;
pub mod python;
mod quote;
mod reach;
mod real_values;
pub mod runner;
mod soundness;
mod variants;

pub use agreement::{Account, difference};
pub use judge::Judge;
pub use variants::{Variant, variants};

use std::ffi::OsStr;

use crate::model::{
    Case, Digest, Evidence, HiddenEvidence, Kind, Problem, Problems, Result, Stages, Witness,
};
use crate::site::Site;
use hidden::HiddenRuns;
use python::{Confinement, Programs, Python};
use runner::{Caching, Runner};

/// What verifying one case found.
#[derive(Default)]
pub struct Verification {
    /// Absent if some stage has none.
    pub evidence: Option<Stages<Evidence>>,
    pub hidden: HiddenEvidence,
    /// Errors and warnings.
    pub problems: Vec<Problem>,
    /// Whether a time-out that may not happen again had a part in it.
    pub is_provisional: bool,
}

pub struct Verifier {
    pub programs: Programs,
    deny_recorded_only: bool,
    key: Digest,
}

impl Verifier {
    /// `python` is `auto`, `off` or a path.
    pub fn new(site: &Site, python: &OsStr, confinement: Confinement) -> Result<Self> {
        Ok(Self::with(Programs::find(site, python, confinement)?, site))
    }

    pub fn without_python(site: &Site) -> Self {
        Self::with(Programs::off(), site)
    }

    fn with(programs: Programs, site: &Site) -> Self {
        let deny_recorded_only = site.config.deny_recorded_only;
        let key = Digest::key(&(programs.python().map(|python| python.key), deny_recorded_only));
        Self { programs, deny_recorded_only, key }
    }

    pub fn python(&self) -> Option<&Python> {
        self.programs.python()
    }

    /// Covers all that decides a finding, apart from the record.
    pub fn key(&self) -> Digest {
        self.key
    }

    /// For a command that is nothing without running programs.
    pub fn require_python(&self, command: &str) -> Result<&Python> {
        match &self.programs {
            Programs::Run(python) => Ok(python),
            Programs::Skipped { cause } => Err(Problem::error(
                Kind::Interpreter,
                format!("`{command}` has to run programs, but {cause}"),
            )),
        }
    }

    /// Gives a runner that stores nothing.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(self.python(), Caching::Never)
    }

    /// Runs and judges cases of one mechanism, and gives a result for each.
    pub fn verify(&self, cases: &[&Case]) -> Vec<Verification> {
        let mut hidden_runs = HiddenRuns::new(self);
        let verify = |(&case, gathered)| match gathered {
            Ok(evidence) => verify_case(case, evidence, &mut hidden_runs),
            Err(Problems(problems)) => Verification { problems, ..Verification::default() },
        };
        cases.iter().zip(self.gather(cases)).map(verify).collect()
    }
}

fn verify_case<'c>(
    case: &'c Case,
    evidence: Stages<Evidence>,
    hidden_runs: &mut HiddenRuns<'c>,
) -> Verification {
    let mut is_provisional = case.stages.iter().zip(evidence.iter()).any(|(stage, evidence)| {
        evidence
            .seen_by(Witness::Program)
            .is_some_and(|run| agreement::is_unrecorded_time_out(stage, run))
    });
    let (mut problems, mut hidden) = (judge(case, &evidence), HiddenEvidence::default());
    if !problems.iter().any(Problem::is_error) {
        let found;
        (hidden, found) = hidden_runs.check(case);
        // A time-out may be behind any of these.
        is_provisional |= found.iter().any(|problem| problem.kind != Kind::Shape);
        problems.extend(found);
    }
    Verification { evidence: Some(evidence), hidden, problems, is_provisional }
}

/// Every error and warning that the evidence gives.
pub fn judge(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut problems = agreement::contradictions(case, evidence);
    // Each question means little while the one before it is unsettled.
    if problems.is_empty() {
        let stages = case.stages.iter().zip(evidence.iter());
        problems.extend(stages.filter_map(|(stage, evidence)| reach::shortfall(stage, evidence)));
    }
    if !problems.iter().any(Problem::is_error) {
        problems.extend(soundness::faults(case, evidence));
    }
    problems.extend(doubts::doubts(case, evidence));
    problems
}
