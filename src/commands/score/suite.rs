//! Runs candidates against one mechanism's checks.
//!
//! Where possible, a candidate only answers the inputs, with no access to the expected values, and
//! is judged afterwards. Otherwise it runs inside the case's program.

use serde::Serialize;

use crate::load::predictions::{self, Base};
use crate::model::words::clip;
use crate::model::{
    Answer, CallResult, Case, Digest, DomainKind, Edition, Fixture, Implementation, Kind, Module,
    Observation, Problem, Result, Run, SmallestFailing, Table,
};
use crate::solvers::{self, Solver};
use crate::verify::runner::{OnLimit, PythonCode, Runner, Solve};
use crate::verify::{self, Judge, VariantFixtures};

/// All the checks of one mechanism, ready for any number of candidates.
pub struct CheckSuite<'p> {
    runner: Runner<'p>,
    solver: Option<&'static Solver>,
    variants: Vec<VariantChecks<'p>>,
    /// The failing stage. A candidate is loaded and called as this is.
    failure: Implementation,
    /// Its definitions, which an answer may build on.
    base: Base,
    /// The modules that a candidate may import.
    modules: Vec<Module>,
    hidden: Table,
    /// The smallest failing input. It is public, and may be the only one to show a boundary error.
    smallest_failing: Option<Fixture>,
    /// Whether the mechanism has hidden checks that this copy of it lacks.
    pub lacks_hidden: bool,
    /// What the hidden checks rest on, if there are any and their file says so.
    pub domain: Option<DomainKind>,
}

struct VariantChecks<'p> {
    variant: VariantFixtures,
    /// The judge of the answers, or `None` if the candidate has to run inside the program.
    judge: Option<Judge<'p>>,
}

/// A candidate's result on one check.
#[derive(Serialize)]
pub struct CheckResult {
    pub variant: usize,
    /// The check's position in its variant, counted from 1.
    pub position: usize,
    #[serde(rename = "check")]
    pub label: String,
    pub actual: String,
    pub expected: String,
    #[serde(skip)]
    pub passed: bool,
    /// The reason for a failure that the values do not explain.
    pub note: Option<String>,
    /// Whether a busy machine may be the reason for a failure.
    #[serde(skip)]
    pub may_be_timed_out: bool,
}

/// A candidate's results on the hidden checks and the smallest failing input.
#[derive(Default)]
pub struct HiddenResults {
    pub hidden: Vec<CheckResult>,
    /// A message, if it passes the hidden checks but fails on the smallest failing input.
    pub smallest_failure: Option<String>,
    /// Whether a busy machine may be the reason for a failure.
    pub may_be_timed_out: bool,
}

/// A candidate's results on the fixtures.
pub enum VisibleResults {
    Ran(Vec<CheckResult>),
    /// The candidate does not compile. This holds the interpreter's message.
    Uncompilable(String),
}

impl<'p> CheckSuite<'p> {
    pub fn new(cases: &[Case], edition: Edition, runner: Runner<'p>) -> Result<Self> {
        let checks = |variant: VariantFixtures| {
            let judge = Judge::new(&variant.failure, runner);
            VariantChecks { judge: judge.map(|judge| judge.in_variant(variant.number)), variant }
        };
        let variants: Vec<_> = verify::fixtures_by_variant(cases).into_iter().map(checks).collect();
        let Some(first) = cases.first().filter(|_| !variants.is_empty()) else {
            let message = "its fixtures are not known: the record has no `fixtures`";
            return Err(Problem::error(Kind::NoEvidence, message));
        };
        let saved = || cases.iter().filter_map(|case| case.hidden.as_ref());
        let can_judge = variants.iter().any(|checks| checks.judge.is_some());
        let usable = || saved().filter(|_| can_judge);
        let hidden = usable().find(|hidden| !hidden.checks.is_empty());
        let smallest_failing = usable().find_map(|hidden| hidden.smallest_failing.as_ref());
        // A candidate could print a module that only a gated repair imports.
        let is_gated = |case: &Case| case.marker.as_ref().is_some_and(|marker| marker.repair);
        let mut shown = first.stages.clone();
        shown.fixed.take_if(|_| edition == Edition::Public && cases.iter().any(is_gated));
        Ok(Self {
            runner,
            failure: first.stages.broken.clone(),
            base: Base::new(&first.stages.broken),
            domain: hidden.and_then(|hidden| hidden.domain),
            modules: shown.modules(),
            solver: cases.iter().find_map(|case| case.solver).and_then(solvers::by_name),
            lacks_hidden: hidden.is_none()
                && saved().any(|hidden| hidden.count > hidden.checks.len()),
            hidden: hidden.map(|hidden| hidden.checks.clone()).unwrap_or_default(),
            smallest_failing: smallest_failing.map(SmallestFailing::to_fixture),
            variants,
        })
    }

    /// Extracts a candidate's code from a file or a model's answer.
    pub fn code_in(&self, solution: &str) -> Result<String> {
        predictions::code(solution, &self.base)
    }

    fn candidate<'c>(&'c self, source: &'c str) -> Solve<'c> {
        Solve::Python(PythonCode {
            modules: &self.modules,
            ..PythonCode::like(&self.failure, source)
        })
    }

    pub fn variant_count(&self) -> usize {
        self.variants.len()
    }

    pub fn hidden_checks(&self) -> &[Fixture] {
        &self.hidden
    }

    /// Returns a cache key that covers everything in the mechanism that decides a verdict.
    pub fn key(&self) -> Digest {
        let variants = self.variants.iter().map(|VariantChecks { variant, .. }| {
            (variant.number, variant.failure.digest, Fixture::key(&variant.fixtures))
        });
        Digest::key(&(
            variants.collect::<Vec<_>>(),
            self.failure.runner.as_ref().map(|settings| settings.to_value().to_string()),
            Vec::from_iter(self.modules.iter().map(|module| (&module.name, &module.source))),
            [&self.hidden, self.smallest_failing.as_slice()].map(Fixture::key),
        ))
    }

    /// Runs the `broken` stage on the fixtures, for comparison with a candidate.
    pub fn baseline(&self) -> Result<Vec<CheckResult>> {
        let mut results = Vec::new();
        for checks in &self.variants {
            let failure = &checks.variant.failure;
            let code = predictions::code(&failure.source, &Base::new(failure));
            let code = code.as_deref().unwrap_or(&failure.source);
            let Some(solve) = self.runner.solve_for_stage(failure, code, self.solver) else {
                let message =
                    "its failure is not Python and has no solver, so there is no baseline";
                return Err(Problem::error(Kind::NoEvidence, message));
            };
            if let VisibleResults::Ran(more) =
                self.run_variants(solve, std::slice::from_ref(checks), OnLimit::Continue)?
            {
                results.extend(more);
            }
        }
        Ok(results)
    }

    /// Runs a candidate on the fixtures of every variant.
    pub fn run_visible(&self, source: &str, on_limit: OnLimit) -> Result<VisibleResults> {
        let call = |checks: &VariantChecks| checks.judge.as_ref().map(|judge| judge.call);
        let mut results = Vec::new();
        for variants in self.variants.chunk_by(|a, b| call(a).is_some() && call(a) == call(b)) {
            match self.run_variants(self.candidate(source), variants, on_limit)? {
                VisibleResults::Ran(more) => results.extend(more),
                uncompilable @ VisibleResults::Uncompilable(_) => return Ok(uncompilable),
            }
            if on_limit == OnLimit::Stop && results.iter().any(|check| !check.passed) {
                break;
            }
        }
        Ok(VisibleResults::Ran(results))
    }

    /// Runs a candidate on the hidden checks and the smallest failing input. It gets a process of
    /// its own, so that no visible answer can leak a hidden input.
    pub fn run_hidden(&self, source: &str) -> Result<HiddenResults> {
        let judge = self.variants.iter().find_map(|checks| checks.judge.as_ref());
        let checks = [&self.hidden, self.smallest_failing.as_slice()].concat();
        let Some(judge) = judge.filter(|_| !checks.is_empty()) else {
            return Ok(HiddenResults::default());
        };
        let inputs = [Fixture::inputs(&checks)];
        let answers =
            self.runner.call(self.candidate(source), judge.call, &inputs, OnLimit::Stop)?;
        let mut hidden =
            answer_results(0, &checks, &answers, &judge.rows(checks.iter().zip(&answers))?);
        let mut smallest_failure = None;
        if let Some(check) = &self.smallest_failing
            && hidden.pop().is_some_and(|result| !result.passed)
            && hidden.iter().all(|result| result.passed)
        {
            // The answer is not shown, since the candidate had seen the hidden inputs by then.
            let input = clip(&check.input.to_string(), CheckResult::VALUE_WIDTH);
            smallest_failure =
                Some(format!("it fails on {input}, the smallest failing input on the case's page"));
        }
        let may_be_timed_out = answers.iter().any(Answer::may_be_timed_out);
        Ok(HiddenResults { hidden, smallest_failure, may_be_timed_out })
    }

    /// Runs `solve` on variants that call it in the same way, so that one process serves them all.
    fn run_variants(
        &self,
        solve: Solve,
        variants: &[VariantChecks],
        on_limit: OnLimit,
    ) -> Result<VisibleResults> {
        let tables: Vec<_> =
            variants.iter().map(|checks| Fixture::inputs(&*checks.variant.fixtures)).collect();
        let answers = match variants.first().and_then(|checks| checks.judge.as_ref()) {
            Some(judge) => self.runner.call(solve, judge.call, &tables, on_limit)?,
            None => Vec::new(),
        };
        if let Some(CallResult::Uncompilable(cause)) = answers.first().map(|answer| &answer.result)
        {
            return Ok(VisibleResults::Uncompilable(cause.clone()));
        }
        let (mut results, mut answers) = (Vec::new(), answers.into_iter());
        for VariantChecks { variant, judge } in variants {
            let batch: Vec<_> = answers.by_ref().take(variant.fixtures.len()).collect();
            results.extend(match judge {
                Some(judge) => self.judge_answers(solve, variant, judge, &batch)?,
                None => self
                    .run_in_program(solve, variant)?
                    .unwrap_or_else(|run| no_results(&run, variant)),
            });
        }
        Ok(VisibleResults::Ran(results))
    }

    /// Judges the answers that `solve` gave outside the case's program.
    fn judge_answers(
        &self,
        solve: Solve,
        variant: &VariantFixtures,
        judge: &Judge,
        answers: &[Answer],
    ) -> Result<Vec<CheckResult>> {
        let rows = judge.rows(variant.fixtures.iter().zip(answers))?;
        // A program's own checks may need the original answer, such as a generator, and not a copy.
        let has_finished = |answer: &Answer| {
            matches!(answer.result, CallResult::Returned { .. } | CallResult::Raised(_))
        };
        let lacks_a_row = rows.iter().any(Option::is_none) && answers.iter().all(has_finished);
        if lacks_a_row
            && !judge.compares_values()
            && let Ok(results) = self.run_in_program(solve, variant)?
        {
            return Ok(results);
        }
        Ok(answer_results(variant.number, &variant.fixtures, answers, &rows))
    }

    /// Runs `solve` inside the case's program. The inner error is a run that printed no table.
    fn run_in_program(
        &self,
        solve: Solve,
        variant: &VariantFixtures,
    ) -> Result<Result<Vec<CheckResult>, Run>> {
        let Solve::Python(PythonCode { source, .. }) = solve else {
            return Ok(Err(Run::default()));
        };
        let program = &variant.failure;
        // A program whose `N` is not understood keeps its own.
        let number = program.variant.map(|_| variant.number);
        let run = self.runner.run_with_solve(&program.source, number, source)?;
        Ok(if run.table.is_empty() { Err(run) } else { Ok(table_results(variant.number, &run)) })
    }
}

/// Combines each check with its answer and the judge's row for it.
fn answer_results(
    variant: usize,
    checks: &[Fixture],
    answers: &[Answer],
    rows: &[Option<Observation>],
) -> Vec<CheckResult> {
    let mut results = Vec::new();
    for ((check, answer), row) in checks.iter().zip(answers).zip(rows) {
        let note = match (row, &answer.result) {
            (Some(row), _) => row.explanation().map(String::from),
            (None, CallResult::Returned { value: None, .. }) => {
                Some("The answer cannot be compared: it is not a plain value.".into())
            }
            (None, CallResult::Returned { .. }) => {
                Some("The case's own check crashes on it.".into())
            }
            (None, _) => None,
        };
        results.push(CheckResult {
            variant,
            position: results.len() + 1,
            label: check.label.to_label(),
            actual: answer.to_string(),
            expected: check.expected.to_string(),
            passed: row.as_ref().is_some_and(|row| row.passed),
            note,
            may_be_timed_out: answer.may_be_timed_out(),
        });
    }
    results
}

/// Converts the table that a program printed into results.
fn table_results(variant: usize, run: &Run) -> Vec<CheckResult> {
    let result = |(position, row): (usize, &Observation)| CheckResult {
        variant,
        position,
        label: row.label(),
        actual: row.actual.text().into(),
        expected: row.expected.text().into(),
        passed: row.passed,
        note: row.explanation().map(String::from),
        may_be_timed_out: run.timed_out(),
    };
    (1..).zip(run.table.iter()).map(result).collect()
}

/// Returns the failures of a program that printed no table: one per known fixture, or else one.
fn no_results(run: &Run, variant: &VariantFixtures) -> Vec<CheckResult> {
    let (mishap, last_words) =
        (run.no_table_reason().unwrap_or_default(), run.last_error_line().unwrap_or_default());
    let no_result = |position, label, expected| CheckResult {
        variant: variant.number,
        position,
        label,
        actual: "no result".into(),
        expected,
        passed: false,
        note: Some(format!("The case's program {mishap}. {last_words}").trim_end().into()),
        may_be_timed_out: run.timed_out(),
    };
    if variant.fixtures.is_empty() {
        return vec![no_result(1, "every check".into(), "a table".into())];
    }
    let known = (1..).zip(variant.fixtures.iter());
    known
        .map(|(at, check)| no_result(at, check.label.to_label(), check.expected.to_string()))
        .collect()
}

impl CheckResult {
    const VALUE_WIDTH: usize = 200;

    /// Names the check by its variant, position and label.
    pub fn location(&self) -> String {
        format!("variant {}, fixture {} ({})", self.variant, self.position, self.label)
    }

    /// Describes how the answer differs from the expected value.
    pub fn describe_failure(&self) -> String {
        let [actual, expected] =
            [&self.actual, &self.expected].map(|text| clip(text, Self::VALUE_WIDTH));
        let note = self.note.iter().map(|note| format!(". {}", clip(note, Self::VALUE_WIDTH)));
        format!("{actual}, expected {expected}{}", note.collect::<String>())
    }

    /// Describes the failure of a hidden check, with its input. Only members may see this.
    pub fn describe_hidden_failure(&self, check: &Fixture) -> String {
        let input = clip(&check.input.to_string(), Self::VALUE_WIDTH);
        format!("hidden check {}, on {input}: {}", self.position, self.describe_failure())
    }
}
