//! Runs each stage of a case, and checks that it does what the case claims.
//!
//! ```text
//! a mechanism's cases ──> gather (solver, program, recording) ──> Stages<Evidence> for each
//!                     ──> check_evidence: agreement, reachability, soundness, warnings
//!                     ──> hidden checks, through a Runner
//! ```

mod agreement;
mod gather;
mod hidden;
mod judge;
pub mod python;
mod quote;
mod reachability;
mod reprs;
pub mod runner;
mod soundness;
mod valid;
mod variant_fixtures;
mod warnings;

pub use agreement::{NamedRun, first_disagreement};
pub use judge::{Judge, JudgeSettings};
pub use valid::Valid;
pub use variant_fixtures::{VariantFixtures, fixtures_by_variant};

use std::ffi::OsStr;
use std::iter::zip;

use crate::model::{
    Case, Digest, Evidence, HiddenEvidence, Kind, Problem, Problems, Result, Stages, ValidFile,
    Witness,
};
use crate::site::Site;
use hidden::HiddenChecker;
use python::{Confinement, Execution, Python};
use runner::{Caching, Runner};

/// The result of verifying one case.
#[derive(Default)]
pub struct Verification {
    /// The evidence for each stage, unless some stage has none.
    pub evidence: Option<Stages<Evidence>>,
    pub hidden: HiddenEvidence,
    pub problems: Vec<Problem>,
    /// Whether the result may depend on a time-out that might not happen again.
    pub may_not_recur: bool,
}

/// Verifies cases under one site's settings, with or without Python.
pub struct Verifier {
    pub programs: Execution,
    deny_recorded_only: bool,
    key: Digest,
}

impl Verifier {
    /// Creates a verifier with the interpreter that `python` selects: `auto`, `off` or a path.
    pub fn new(site: &Site, python: &OsStr, confinement: Confinement) -> Result<Self> {
        Ok(Self::with(Execution::find(site, python, confinement)?, site))
    }

    pub fn without_python(site: &Site) -> Self {
        Self::with(Execution::off(), site)
    }

    fn with(programs: Execution, site: &Site) -> Self {
        let deny_recorded_only = site.config.deny_recorded_only;
        let key = Digest::key(&(programs.python().map(|python| python.key), deny_recorded_only));
        Self { programs, deny_recorded_only, key }
    }

    pub fn python(&self) -> Option<&Python> {
        self.programs.python()
    }

    /// Returns a digest of everything that decides a finding, apart from the record.
    pub fn key(&self) -> Digest {
        self.key
    }

    /// Returns the interpreter, or an error that says why `command` cannot run without one.
    pub fn require_python(&self, command: &str) -> Result<&Python> {
        match &self.programs {
            Execution::Run(python) => Ok(python),
            Execution::Skipped { cause } => Err(Problem::error(
                Kind::Interpreter,
                format!("`{command}` has to run programs, but {cause}"),
            )),
        }
    }

    /// Returns a runner that caches nothing.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(self.python(), Caching::Never)
    }

    /// Runs and judges cases of one mechanism, and returns a result for each.
    pub fn verify(&self, cases: &[&Case], valid: &Result<Option<ValidFile>>) -> Vec<Verification> {
        let mut hidden_checker = HiddenChecker::new(self, valid);
        let verify = |(&case, gathered)| match gathered {
            Ok(evidence) => verify_case(case, evidence, &mut hidden_checker),
            Err(Problems(problems)) => Verification { problems, ..Verification::default() },
        };
        cases.iter().zip(self.gather(cases)).map(verify).collect()
    }
}

fn verify_case<'c>(
    case: &'c Case,
    evidence: Stages<Evidence>,
    hidden_checker: &mut HiddenChecker<'c>,
) -> Verification {
    let mut may_not_recur = zip(case.stages.iter(), evidence.iter()).any(|(stage, evidence)| {
        let run = evidence.run_by(Witness::Program);
        run.is_some_and(|run| agreement::is_unrecorded_time_out(stage, run))
    });
    let mut problems = check_evidence(case, &evidence);
    let mut hidden = HiddenEvidence::default();
    if !problems.iter().any(Problem::is_error) {
        let hidden_problems;
        (hidden, hidden_problems) = hidden_checker.check(case);
        // A time-out may have caused any kind but `Shape`.
        may_not_recur |= hidden_problems.iter().any(|problem| problem.kind != Kind::Shape);
        problems.extend(hidden_problems);
    }
    Verification { evidence: Some(evidence), hidden, problems, may_not_recur }
}

/// Returns every error and warning that follows from a case's evidence.
pub fn check_evidence(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut problems = agreement::check(case, evidence);
    // Each check means little unless the one before it passed.
    if problems.is_empty() {
        let stages = zip(case.stages.iter(), evidence.iter());
        problems.extend(stages.filter_map(|(stage, seen)| reachability::check(stage, seen)));
    }
    if !problems.iter().any(Problem::is_error) {
        problems.extend(soundness::check(case, evidence));
    }
    problems.extend(warnings::check(case, evidence));
    problems
}
