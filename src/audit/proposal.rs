//! Chooses the hidden checks to save: one or two for each survivor and failing stage, and a varied
//! rest.

use std::collections::HashSet;

use super::domain::{Domain, Sample};
use super::findings::{Catch, Proposal, ProposedCheck};
use super::oracle::{Failure, Oracle, Program, Thoroughness};
use super::search::{self, Target};
use super::{SavedChecks, choose, second_solver};
use crate::load::hidden::text;
use crate::model::{
    Answer, AuditLabel, DomainKind, Fixture, Result, SmallestFailing, Stage, Value,
};
use crate::verify::runner::TracedAnswer;

/// How many checks a mechanism gets, unless its survivors need more.
const CHECKS: usize = 40;
const VARIED_AT_LEAST: usize = 16;
const PER_STAGE: usize = 2;
/// How many unusual inputs the report shows.
const ODD_INPUTS: usize = 3;

pub struct Proposer<'p> {
    oracle: &'p Oracle<'p>,
    domain: &'p Domain<'p>,
    saved: SavedChecks,
    /// Inputs that are public, or a check's already.
    taken: HashSet<String>,
    /// The smallest failing input. It is no check, though `score` tries it with them.
    smallest_failing: Option<Failure>,
    kept: Vec<Fixture>,
    /// The new checks, each with the repair's answer.
    added: Vec<(Fixture, Answer)>,
    proposal: Proposal,
}

impl<'p> Proposer<'p> {
    /// Starts a proposal, by deciding which of the saved checks stay.
    pub fn new(
        oracle: &'p Oracle<'p>,
        domain: &'p Domain<'p>,
        saved: SavedChecks,
        smallest_failing: Option<Failure>,
    ) -> Result<Self> {
        let subject = oracle.subject;
        let shown =
            subject.fixtures.iter().chain(smallest_failing.iter().map(|failure| &failure.check));
        let mut proposer = Self {
            oracle,
            domain,
            saved,
            taken: shown.map(|shown| shown.input.to_string()).collect(),
            smallest_failing,
            kept: Vec::new(),
            added: Vec::new(),
            proposal: Proposal::default(),
        };
        proposer.sort_saved()?;
        Ok(proposer)
    }

    fn sort_saved(&mut self) -> Result<()> {
        let checks = &self.oracle.subject.hidden;
        let admitted = self.domain.admits(&Fixture::inputs(&**checks))?;
        // An inferred domain is too narrow to overrule a check that somebody has kept.
        let is_stated = self.domain.kind == Some(DomainKind::Stated);
        let mut staying = Vec::new();
        for (at, (check, is_admitted)) in checks.iter().zip(admitted).enumerate() {
            let is_refused = is_stated && !is_admitted && check.expects_a_value();
            let is_renewed = self.saved == SavedChecks::Renew && AuditLabel::is_on(check);
            if is_refused || is_renewed || !self.taken.insert(check.input.to_string()) {
                self.proposal.dropped.push(at);
            } else {
                staying.push(at);
            }
        }
        let staying_checks = Vec::from_iter(staying.iter().map(|at| checks[*at].clone()));
        let passes = self.oracle.passes(Program::Stage(Stage::Fixed), &staying_checks)?;
        for (at, is_passed) in staying.into_iter().zip(passes) {
            if is_passed {
                self.kept.push(checks[at].clone());
            } else {
                self.proposal.contradicted.push(at);
            }
        }
        Ok(())
    }

    /// Notes which of the targets the saved checks that stay catch already.
    pub fn try_saved(&self, targets: &mut [&mut Target]) -> Result<()> {
        let found = self.oracle.failed_checks(&search::programs(targets), &self.kept, 1)?;
        for (target, failures) in targets.iter_mut().zip(found) {
            target.failed_check = failures.and_then(|mut failures| failures.pop());
        }
        Ok(())
    }

    /// Adds a check that a survivor fails, if it needs one, and tells what catches it.
    pub fn catch_survivor(&mut self, survivor: &Target, label: AuditLabel) -> Catch {
        let failures = || survivor.smallest.iter().chain(&survivor.failed_samples);
        if survivor.failed_check.is_some() {
            return Catch::Saved;
        }
        if self.include(failures(), 1, label) {
            return Catch::Proposed;
        }
        let is_failed = |input: &&Value| failures().any(|failure| failure.check.input.same(input));
        let smallest_failing = self.smallest_failing.as_ref().map(|failure| &failure.check.input);
        match (smallest_failing.filter(is_failed), &self.oracle.subject.saved_smallest) {
            (Some(input), Some(saved)) if saved.input.same(input) => Catch::Saved,
            (Some(_), _) => Catch::Proposed,
            (None, _) => Catch::Never,
        }
    }

    /// Adds checks that a failing stage fails, since a lookup table may fall back on that stage. Its
    /// smallest input comes last, so that reports can go on showing it. Tells whether any check is
    /// known to fail the stage.
    pub fn catch_stage(&mut self, stage: Stage, target: &Target) -> bool {
        let smallest = target.smallest.iter();
        let is_other = |failure: &&Failure| {
            smallest.clone().all(|own| !own.check.input.same(&failure.check.input))
        };
        let label = AuditLabel::FailingStage(stage);
        let is_caught = target.failed_check.is_some()
            || self.include(target.failed_samples.iter().filter(is_other), PER_STAGE, label)
            || self.include(smallest.clone(), 1, label);
        self.taken.extend(smallest.map(|failure| failure.check.input.to_string()));
        is_caught
    }

    /// Makes checks of up to `count` of the failures, and tells whether any of them is a check.
    fn include<'f>(
        &mut self,
        failures: impl Iterator<Item = &'f Failure>,
        count: usize,
        label: AuditLabel,
    ) -> bool {
        let mut included = 0;
        let solver = self.oracle.subject.second_solver;
        let is_undisputed =
            |failure: &&Failure| solver.is_none_or(|solver| second_solver::agrees(solver, failure));
        for Failure { check, repairs_answer, .. } in failures.filter(is_undisputed) {
            if included == count {
                break;
            }
            self.add(check, repairs_answer, label);
            included +=
                usize::from(self.added.iter().any(|(added, _)| added.input.same(&check.input)));
        }
        included > 0
    }

    fn add(&mut self, check: &Fixture, repairs_answer: &Answer, label: AuditLabel) {
        if self.taken.insert(check.input.to_string()) {
            let check = Fixture { label: label.to_string().into(), ..check.clone() };
            self.added.push((check, repairs_answer.clone()));
        }
    }

    /// Fills the proposal up with varied checks. Returns a few more of the unusual inputs, which are
    /// no checks and so can be shown.
    pub fn add_varied(
        &mut self,
        samples: &[Sample],
        fixtures: &[TracedAnswer],
    ) -> Result<Vec<String>> {
        let subject = self.oracle.subject;
        let is_newly_stated = self.domain.kind == Some(DomainKind::Stated)
            && subject.saved_domain != self.domain.kind;
        let wanted = if subject.hidden.is_empty() || self.saved == SavedChecks::Renew {
            CHECKS.saturating_sub(self.added.len()).max(VARIED_AT_LEAST)
        } else if is_newly_stated {
            self.proposal.dropped.len() + VARIED_AT_LEAST
        } else {
            // A file that its author has pruned is not filled up again.
            self.proposal.dropped.len()
        };
        let (taken, free): (Vec<_>, Vec<_>) =
            samples.iter().partition(|sample| self.taken.contains(&sample.input.to_string()));
        let covered = (subject.fixtures.iter().map(|fixture| &fixture.input).zip(fixtures))
            .chain(taken.iter().map(|sample| (&sample.input, &sample.repair)));
        let mut chosen = choose::varied(&free, covered, wanted + ODD_INPUTS);
        let odd: Vec<_> = chosen.drain(..chosen.len().saturating_sub(wanted)).collect();
        let answered =
            Vec::from_iter(chosen.iter().map(|sample| (&sample.input, &sample.repair.answer)));
        for (check, (_, answer)) in self.oracle.checks(&answered)?.iter().zip(answered) {
            check.iter().for_each(|check| self.add(check, answer, AuditLabel::NewInput));
        }
        Ok(odd.iter().map(|sample| sample.input.to_string()).collect())
    }

    /// Drops the new checks, and the smallest failing input, unless the repair passes them every time.
    pub fn drop_unsteady(&mut self) -> Result<()> {
        let mut answered =
            Vec::from_iter(self.added.iter().map(|(check, answer)| (&check.input, answer)));
        let smallest = self
            .smallest_failing
            .as_ref()
            .filter(|failure| failure.repairs_answer.returned().is_some());
        answered.extend(smallest.map(|failure| (&failure.check.input, &failure.repairs_answer)));
        let are_steady = self.oracle.are_steady(&answered, Thoroughness::Thorough)?;
        if are_steady.get(self.added.len()) == Some(&false) {
            self.smallest_failing = None;
        }
        // A build will call the repair like this, and a repair with a memory might then differ.
        let checks = Vec::from_iter(self.added.iter().map(|(check, _)| check.clone()));
        let passes = self.oracle.passes(Program::Stage(Stage::Fixed), &checks)?;
        let mut verdicts = are_steady.into_iter().zip(passes);
        self.added.retain(|_| verdicts.next() == Some((true, true)));
        Ok(())
    }

    /// Tells whether a stage passes every check, when it has the site's own time limit for each.
    pub fn is_passed_by(&self, stage: Stage) -> Result<bool> {
        let checks = self.kept.iter().chain(self.added.iter().map(|(check, _)| check));
        Ok(!self
            .oracle
            .passes(Program::Stage(stage), &Vec::from_iter(checks.cloned()))?
            .contains(&false))
    }

    pub fn finish(self) -> Proposal {
        let proposed = |(check, _): &(Fixture, Answer)| ProposedCheck {
            input: check.input.to_string(),
            row: text::row(check),
        };
        let entry = |Failure { check, answer, .. }| {
            text::smallest_failing_entry(&SmallestFailing {
                input: check.input,
                actual: answer.brief(),
                expected: check.expected,
                code: SmallestFailing::code_digest(&self.oracle.subject.broken.text),
            })
        };
        Proposal {
            added: self.added.iter().map(proposed).collect(),
            smallest_failing: self.smallest_failing.map(entry),
            ..self.proposal
        }
    }
}
