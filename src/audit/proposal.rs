//! The hidden checks to save: one or two for each survivor and failing stage, and a varied rest.

use std::collections::HashSet;

use super::arena::{Arena, Contender, Miss};
use super::choose;
use super::contract::{Contract, Probe};
use super::findings::{Catch, Proposal, ProposedCheck};
use super::search::{self, Suspect};
use super::second_solver;
use crate::load::hidden::text;
use crate::model::{Fixture, Result, Stage, Value};
use crate::verify::runner::TracedAnswer;

/// How many a mechanism gets, unless its survivors need more.
const CHECKS: usize = 40;
const VARIED_AT_LEAST: usize = 16;
const PER_STAGE: usize = 2;

pub struct Proposer<'p> {
    arena: &'p Arena<'p>,
    /// Inputs that are public, or a check's already.
    taken: HashSet<String>,
    /// No check, though `score` tries it with them.
    smallest_failing: Option<Value>,
    kept: Vec<Fixture>,
    added: Vec<Fixture>,
    proposal: Proposal,
}

impl<'p> Proposer<'p> {
    /// Pages show the smallest failing input, so it is no check.
    pub fn new(arena: &'p Arena<'p>, smallest_failing: Option<&Miss>) -> Result<Self> {
        let subject = arena.subject;
        let shown = subject.fixtures.iter().chain(smallest_failing.map(|miss| &miss.check));
        let mut proposer = Self {
            arena,
            taken: shown.map(|shown| shown.input.to_string()).collect(),
            smallest_failing: smallest_failing.map(|miss| miss.check.input.clone()),
            kept: Vec::new(),
            added: Vec::new(),
            proposal: Proposal::default(),
        };
        if subject.hidden.is_empty() {
            return Ok(proposer);
        }
        let saved = Fixture::inputs(&*subject.hidden);
        let are_valid = subject.valid.as_ref().map(|valid| valid.verdicts(&saved)).transpose()?;
        let passes = proposer.repair_passes(&subject.hidden)?;
        for (at, (check, is_passed)) in subject.hidden.iter().zip(passes).enumerate() {
            let is_valid = are_valid.as_ref().is_none_or(|verdicts| verdicts[at]);
            match (is_valid && proposer.taken.insert(check.input.to_string()), is_passed) {
                (false, _) => proposer.proposal.dropped.push(at),
                (true, false) => proposer.proposal.contradicted.push(at),
                (true, true) => proposer.kept.push(check.clone()),
            }
        }
        Ok(proposer)
    }

    fn repair_passes(&self, checks: &[Fixture]) -> Result<Vec<bool>> {
        let answers = self.arena.call(Contender::Stage(Stage::Fixed), Fixture::inputs(checks))?;
        self.arena.subject.judge.passes(checks.iter().zip(&answers))
    }

    /// Notes which of them the saved checks that stay catch already.
    pub fn try_saved(&self, suspects: &mut [&mut Suspect<'p>]) -> Result<()> {
        let misses = self.arena.misses_among(&search::contenders(suspects), &self.kept, 1)?;
        for (suspect, misses) in suspects.iter_mut().zip(misses) {
            suspect.failed_check = misses.and_then(|mut misses| misses.pop());
        }
        Ok(())
    }

    pub fn catch_survivor(&mut self, survivor: &Suspect, label: &str) -> Catch {
        let misses = || survivor.smallest.iter().chain(&survivor.failed_probes);
        if survivor.failed_check.is_some() {
            return Catch::Saved;
        }
        if self.include(misses(), 1, label) {
            return Catch::Proposed;
        }
        let is_missed = |input: &&Value| misses().any(|miss| miss.check.input.same(input));
        match (self.smallest_failing.as_ref().filter(is_missed), &self.arena.subject.saved_smallest)
        {
            (Some(input), Some(saved)) if saved.input.same(input) => Catch::Saved,
            (Some(_), _) => Catch::Proposed,
            (None, _) => Catch::Never,
        }
    }

    /// A lookup table may fall back on a failing stage. Its smallest input comes last, so that
    /// reports can go on showing that one. Returns whether any check fails the stage.
    pub fn catch_stage(&mut self, stage: Stage, suspect: &Suspect) -> bool {
        let smallest = suspect.smallest.iter();
        let is_other =
            |miss: &&Miss| smallest.clone().all(|own| !own.check.input.same(&miss.check.input));
        let label = format!("{stage} fails here");
        let is_caught = suspect.failed_check.is_some()
            || self.include(suspect.failed_probes.iter().filter(is_other), PER_STAGE, &label)
            || self.include(smallest.clone(), 1, &label);
        self.taken.extend(smallest.map(|miss| miss.check.input.to_string()));
        is_caught
    }

    /// Sees that up to `count` of the misses are checks. Returns whether any is.
    fn include<'m>(
        &mut self,
        misses: impl Iterator<Item = &'m Miss>,
        count: usize,
        label: &str,
    ) -> bool {
        let mut included = 0;
        let solver = self.arena.subject.second_solver;
        let is_undisputed =
            |miss: &&Miss| solver.is_none_or(|solver| second_solver::agrees(solver, miss));
        for Miss { check, .. } in misses.filter(is_undisputed) {
            if included == count {
                break;
            }
            if self.taken.insert(check.input.to_string()) {
                self.added.push(Fixture { label: label.into(), ..check.clone() });
            }
            included += usize::from(self.added.iter().any(|added| added.input.same(&check.input)));
        }
        included > 0
    }

    /// A file that its author has pruned is not filled up again.
    pub fn finish(
        mut self,
        probes: &[Probe],
        fixtures: &[TracedAnswer],
        contract: &Contract,
    ) -> Result<Proposal> {
        let subject = self.arena.subject;
        let wanted = if subject.hidden.is_empty() {
            CHECKS.saturating_sub(self.added.len()).max(VARIED_AT_LEAST)
        } else {
            self.proposal.dropped.len()
        };
        let (taken, free): (Vec<_>, Vec<_>) =
            probes.iter().partition(|probe| self.taken.contains(&probe.input.to_string()));
        let covered = (subject.fixtures.iter().map(|fixture| &fixture.input).zip(fixtures))
            .chain(taken.iter().map(|probe| (&probe.input, &probe.repair)));
        let chosen = choose::varied(&free, covered, wanted, &contract.domain);
        let answered: Vec<_> =
            chosen.iter().map(|probe| (&probe.input, &probe.repair.answer)).collect();
        let varied = self.arena.checks(&answered)?.into_iter().flatten();
        self.added.extend(varied.map(|check| Fixture { label: "a new input".into(), ..check }));

        // A build will call the repair like this, and a repair with a memory might then differ.
        let passes =
            if self.added.is_empty() { Vec::new() } else { self.repair_passes(&self.added)? };
        let sound = self.added.iter().zip(passes).filter(|(_, is_passed)| *is_passed);
        let proposed = |(check, _): (&Fixture, _)| ProposedCheck {
            input: check.input.to_string(),
            row: text::row(check),
        };
        Ok(Proposal { added: sound.map(proposed).collect(), ..self.proposal })
    }
}
