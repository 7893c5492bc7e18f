//! One mechanism's checks, ready for any number of candidates.
//!
//! Where it can, a candidate only answers the inputs, out of reach of the expected values, and is
//! judged afterwards. Otherwise it runs inside the case's program.

use serde::Serialize;

use crate::load::predictions;
use crate::model::words::clip;
use crate::model::{
    Answer, CallResult, Case, Digest, Fixture, Kind, Observation, Problem, Result, Run,
    SmallestFailing, Stage, Table,
};
use crate::solvers::{self, Solver};
use crate::verify::runner::{OnLimit, Runner, Solve};
use crate::verify::{self, Judge, Variant};

pub struct Trial<'p> {
    runner: Runner<'p>,
    solver: Option<&'static Solver>,
    parts: Vec<Part<'p>>,
    hidden: Table,
    /// It is public, and may be the only input that shows a slip at a boundary.
    smallest_failing: Option<Fixture>,
    /// Whether the mechanism has hidden checks that this copy of it lacks.
    pub lacks_hidden: bool,
}

struct Part<'p> {
    variant: Variant,
    /// Absent if the candidate has to run inside the program.
    judge: Option<Judge<'p>>,
}

#[derive(Serialize)]
pub struct Judged {
    pub variant: usize,
    /// From 1.
    pub position: usize,
    #[serde(rename = "check")]
    pub label: String,
    pub actual: String,
    pub expected: String,
    #[serde(skip)]
    pub passed: bool,
    /// Why it fails, where its values do not say.
    pub note: Option<String>,
}

/// How a candidate did beyond the fixtures.
#[derive(Default)]
pub struct Beyond {
    pub hidden: Vec<Judged>,
    /// How it falls short on the smallest failing input, if it passes the hidden checks.
    pub smallest_failure: Option<String>,
}

pub enum Tried {
    Judged(Vec<Judged>),
    /// The interpreter's words for why.
    Uncompilable(String),
}

impl<'p> Trial<'p> {
    pub fn new(cases: &[Case], runner: Runner<'p>) -> Result<Self> {
        let part = |variant: Variant| {
            let judge = Judge::new(&variant.failure, runner);
            Part { judge: judge.map(|judge| judge.in_variant(variant.number)), variant }
        };
        let parts: Vec<_> = verify::variants(cases).into_iter().map(part).collect();
        if parts.is_empty() {
            let message = "its fixtures are not known: the record has no `fixtures`";
            return Err(Problem::error(Kind::NoEvidence, message));
        }
        let saved = || cases.iter().filter_map(|case| case.hidden.as_ref());
        let can_judge = parts.iter().any(|part| part.judge.is_some());
        let usable = || saved().filter(|_| can_judge);
        let hidden = usable().find(|hidden| !hidden.checks.is_empty());
        let smallest_failing = usable().find_map(|hidden| hidden.smallest_failing.as_ref());
        Ok(Self {
            runner,
            solver: cases.iter().find_map(|case| case.solver).and_then(solvers::named),
            lacks_hidden: hidden.is_none() && saved().any(|own| own.count > own.checks.len()),
            hidden: hidden.map(|hidden| hidden.checks.clone()).unwrap_or_default(),
            smallest_failing: smallest_failing.map(SmallestFailing::to_fixture),
            parts,
        })
    }

    pub fn variants(&self) -> usize {
        self.parts.len()
    }

    pub fn hidden_checks(&self) -> &[Fixture] {
        &self.hidden
    }

    /// Covers all of the mechanism that decides a verdict.
    pub fn key(&self) -> Digest {
        let variants = self.parts.iter().map(|Part { variant, .. }| {
            (variant.number, variant.failure.digest, Fixture::key(&variant.fixtures))
        });
        Digest::key(&(
            variants.collect::<Vec<_>>(),
            [&self.hidden, self.smallest_failing.as_slice()].map(Fixture::key),
        ))
    }

    /// Whether `broken` passes each check, by variant and position.
    pub fn baseline(&self) -> Result<Vec<Judged>> {
        let mut judged = Vec::new();
        for part in &self.parts {
            let failure = &part.variant.failure;
            let code = predictions::code(&failure.source);
            let code = code.as_deref().unwrap_or(&failure.source);
            let Some(solve) = self.runner.stage(Stage::Broken, failure.language, code, self.solver)
            else {
                let message =
                    "its failure is not Python and has no solver, so there is no baseline";
                return Err(Problem::error(Kind::NoEvidence, message));
            };
            if let Tried::Judged(own) =
                self.try_parts(solve, std::slice::from_ref(part), OnLimit::Continue)?
            {
                judged.extend(own);
            }
        }
        Ok(judged)
    }

    pub fn visible(&self, source: &str, on_limit: OnLimit) -> Result<Tried> {
        let call = |part: &Part| part.judge.as_ref().map(|judge| judge.call);
        let mut judged = Vec::new();
        for parts in self.parts.chunk_by(|a, b| call(a).is_some() && call(a) == call(b)) {
            match self.try_parts(Solve::Python(source), parts, on_limit)? {
                Tried::Judged(more) => judged.extend(more),
                uncompilable @ Tried::Uncompilable(_) => return Ok(uncompilable),
            }
            if on_limit == OnLimit::Stop && judged.iter().any(|check| !check.passed) {
                break;
            }
        }
        Ok(Tried::Judged(judged))
    }

    /// In a process of its own, so that no visible answer can carry a hidden input out.
    pub fn beyond(&self, source: &str) -> Result<Beyond> {
        let judge = self.parts.iter().find_map(|part| part.judge.as_ref());
        let checks = [&self.hidden, self.smallest_failing.as_slice()].concat();
        let Some(judge) = judge.filter(|_| !checks.is_empty()) else {
            return Ok(Beyond::default());
        };
        let answers = self.runner.call(
            Solve::Python(source),
            judge.call,
            &[Fixture::inputs(&checks)],
            OnLimit::Stop,
        )?;
        let mut hidden = answered(0, &checks, &answers, &judge.rows(checks.iter().zip(&answers))?);
        let smallest =
            self.smallest_failing.as_ref().and_then(|check| Some((check, hidden.pop()?)));
        let is_only_failure =
            |(_, own): &(_, Judged)| !own.passed && hidden.iter().all(|check| check.passed);
        // Its answer is not shown: by then it had seen the hidden inputs.
        let smallest_failure = smallest.filter(is_only_failure).map(|(check, _)| {
            let input = clip(&check.input.to_string(), Judged::VALUE_WIDTH);
            format!("it fails on {input}, the smallest failing input on the case's page")
        });
        Ok(Beyond { hidden, smallest_failure })
    }

    /// They are called alike, so one process does for them all.
    fn try_parts(&self, solve: Solve, parts: &[Part], on_limit: OnLimit) -> Result<Tried> {
        let tables: Vec<_> =
            parts.iter().map(|part| Fixture::inputs(&*part.variant.fixtures)).collect();
        let answers = match parts.first().and_then(|part| part.judge.as_ref()) {
            Some(judge) => self.runner.call(solve, judge.call, &tables, on_limit)?,
            None => Vec::new(),
        };
        if let Some(CallResult::Uncompilable(cause)) = answers.first().map(|answer| &answer.result)
        {
            return Ok(Tried::Uncompilable(cause.clone()));
        }
        let (mut judged, mut answers) = (Vec::new(), answers.into_iter());
        for Part { variant, judge } in parts {
            let own: Vec<_> = answers.by_ref().take(variant.fixtures.len()).collect();
            judged.extend(match judge {
                Some(judge) => self.apart(solve, variant, judge, &own)?,
                None => {
                    self.together(solve, variant)?.unwrap_or_else(|run| no_results(&run, variant))
                }
            });
        }
        Ok(Tried::Judged(judged))
    }

    fn apart(
        &self,
        solve: Solve,
        variant: &Variant,
        judge: &Judge,
        answers: &[Answer],
    ) -> Result<Vec<Judged>> {
        let rows = judge.rows(variant.fixtures.iter().zip(answers))?;
        // A program with checks of its own may need the answer itself, and not a copy: a generator, say.
        let came_back = |answer: &Answer| {
            matches!(answer.result, CallResult::Returned { .. } | CallResult::Raised(_))
        };
        let lacks_a_row = rows.iter().any(Option::is_none) && answers.iter().all(came_back);
        if lacks_a_row
            && !judge.compares_values()
            && let Ok(judged) = self.together(solve, variant)?
        {
            return Ok(judged);
        }
        Ok(answered(variant.number, &variant.fixtures, answers, &rows))
    }

    /// Its rows, or else the run that printed none.
    fn together(&self, solve: Solve, variant: &Variant) -> Result<Result<Vec<Judged>, Run>> {
        let Solve::Python(source) = solve else { return Ok(Err(Run::default())) };
        let program = &variant.failure;
        // A program whose `N` is not understood keeps its own.
        let number = program.variant.map(|_| variant.number);
        let run = self.runner.run_with_solve(&program.source, number, source)?;
        Ok(if run.table.is_empty() { Err(run) } else { Ok(rows(variant.number, &run)) })
    }
}

fn answered(
    variant: usize,
    checks: &[Fixture],
    answers: &[Answer],
    rows: &[Option<Observation>],
) -> Vec<Judged> {
    let judged = |(position, ((check, answer), row)): (
        usize,
        ((&Fixture, &Answer), &Option<Observation>),
    )| Judged {
        variant,
        position,
        label: check.label.to_label(),
        actual: answer.to_string(),
        expected: check.expected.to_string(),
        passed: row.as_ref().is_some_and(|row| row.passed),
        note: match (row, &answer.result) {
            (Some(row), _) => row.explanation().map(String::from),
            (None, CallResult::Returned { value: None, .. }) => {
                Some("The answer cannot be compared: it is no plain value.".into())
            }
            (None, CallResult::Returned { .. }) => {
                Some("The case's own check crashes on it.".into())
            }
            (None, _) => None,
        },
    };
    (1..).zip(checks.iter().zip(answers).zip(rows)).map(judged).collect()
}

fn rows(variant: usize, run: &Run) -> Vec<Judged> {
    let judged = |(position, row): (usize, &Observation)| Judged {
        variant,
        position,
        label: row.label(),
        actual: row.actual.text().into(),
        expected: row.expected.text().into(),
        passed: row.passed,
        note: row.explanation().map(String::from),
    };
    (1..).zip(run.table.iter()).map(judged).collect()
}

/// For a program that printed no table: each known fixture, or else one check for them all.
fn no_results(run: &Run, variant: &Variant) -> Vec<Judged> {
    let (mishap, last_words) =
        (run.mishap().unwrap_or_default(), run.last_words().unwrap_or_default());
    let no_result = |position, label, expected| Judged {
        variant: variant.number,
        position,
        label,
        actual: "no result".into(),
        expected,
        passed: false,
        note: Some(format!("The case's program {mishap}. {last_words}").trim_end().into()),
    };
    if variant.fixtures.is_empty() {
        return vec![no_result(1, "every check".into(), "a table".into())];
    }
    let known = (1..).zip(variant.fixtures.iter());
    known
        .map(|(at, check)| no_result(at, check.label.to_label(), check.expected.to_string()))
        .collect()
}

impl Judged {
    const VALUE_WIDTH: usize = 200;

    pub fn place(&self) -> String {
        format!("variant {}, fixture {} ({})", self.variant, self.position, self.label)
    }

    /// How its answer falls short.
    pub fn shortfall(&self) -> String {
        let [actual, expected] =
            [&self.actual, &self.expected].map(|text| clip(text, Self::VALUE_WIDTH));
        let note = self.note.iter().map(|note| format!(". {}", clip(note, Self::VALUE_WIDTH)));
        format!("{actual}, expected {expected}{}", note.collect::<String>())
    }

    /// The same for a hidden check, with its input. It is for members alone.
    pub fn hidden_shortfall(&self, check: &Fixture) -> String {
        let input = clip(&check.input.to_string(), Self::VALUE_WIDTH);
        format!("hidden check {}, on {input}: {}", self.position, self.shortfall())
    }
}
