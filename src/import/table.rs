//! Chooses a small table of fixtures from the calls that a bug's tests made.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::Bug;
use super::capture::{RecordedCall, RecordedResult};
use crate::load::authored::EXAMPLES_FILE;
use crate::load::python::literal;
use crate::model::value::{Expectation, Tolerance};
use crate::model::words::{clip, count};
use crate::model::{
    Answer, Call, CallResult, Fixture, Kind, Module, Problem, Result, RunnerSettings, Stage, Value,
};
use crate::verify::Judge;
use crate::verify::python::Python;
use crate::verify::runner::{Caching, OnLimit, PythonCode, Runner, Solve};

/// The most fixtures that the failure gets wrong, and the most that it gets right.
const FAILING: usize = 6;
const PASSING: usize = 3;
/// The most calls that are tried. The shortest are taken.
const MOST_TRIED: usize = 5000;
/// How many calls of one stage may hit a limit before the rest are given up. Each costs that limit.
const MOST_LIMIT_HITS: usize = 2;

pub struct ChosenTable {
    pub fixtures: Vec<Fixture>,
    pub settings: RunnerSettings,
    /// How many of the fixtures the failure gets wrong.
    pub failing: usize,
    /// How many calls the tests made.
    pub recorded: usize,
    pub left_out: LeftOut,
}

/// Why no table could be made.
pub enum NoTable {
    EntryIsClass,
    NeverCalled,
    /// The repair cannot run in the sandbox. This holds what happened to it.
    RepairDoesNotRun(String),
    OnlyUnusableCalls(LeftOut),
    PassesEverything(Stage, LeftOut),
}

/// Why a call is no fixture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    NotPlain,
    Unfinished,
    TooLong,
    NotReproduced,
    Repeated,
    NotNeeded,
}

/// How many calls were left out for each reason.
#[derive(Clone, Default)]
pub struct LeftOut {
    counts: BTreeMap<Reason, usize>,
    /// What was wrong with the first value that was not plain, and in which test.
    first_not_plain: Option<String>,
}

/// A call that the repair reproduces, and how the failing stages do on it.
struct TriedCall {
    fixture: Fixture,
    failure: Outcome,
    attempt: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    HitLimit,
    Untried,
}

/// Tries the calls on each stage, and keeps a few.
pub fn choose(
    bug: &Bug,
    calls: &[RecordedCall],
    python: &Python,
) -> Result<Result<ChosenTable, NoTable>> {
    let (call, runner) = (Call::Mixed, Runner::new(Some(python), Caching::Never));
    if calls.is_empty() {
        return Ok(Err(NoTable::NeverCalled));
    }
    let mut left_out = LeftOut::default();
    let fixtures = distinct_fixtures(calls, &mut left_out);
    let mut settings =
        RunnerSettings { entry: Some(bug.entry.as_str().into()), call, keeps_input: false };
    let answers = |stage, fixtures: &[Fixture]| answers_of(bug, stage, fixtures, &settings, runner);

    let by_repair = answers(Stage::Fixed, &fixtures)?;
    let reproduces =
        Judge::of_values(call, false, runner).passes(fixtures.iter().zip(&by_repair))?;
    if let Some(cause) = why_it_cannot_run(&by_repair).filter(|_| !reproduces.contains(&true)) {
        return Ok(Err(NoTable::RepairDoesNotRun(cause)));
    }
    let kept = fixtures
        .into_iter()
        .zip(reproduces)
        .filter_map(|(fixture, is_same)| is_same.then_some(fixture));
    let fixtures: Vec<_> = kept.collect();
    left_out.add(Reason::NotReproduced, by_repair.len() - fixtures.len());
    if fixtures.is_empty() {
        return Ok(Err(NoTable::OnlyUnusableCalls(left_out)));
    }

    let (by_failure, by_attempt) =
        (answers(Stage::Broken, &fixtures)?, answers(Stage::Attempt, &fixtures)?);
    // If only the failure changes its arguments, that is a part of the bug.
    let changes_input =
        |answers: &[Answer]| answers.iter().any(|answer| answer.changed_input.is_some());
    settings.keeps_input = changes_input(&by_failure) && !changes_input(&by_repair);
    let judge = Judge::of_values(call, settings.keeps_input, runner);
    let (failure, attempt) =
        (outcomes(&judge, &fixtures, &by_failure)?, outcomes(&judge, &fixtures, &by_attempt)?);
    let tried = fixtures.into_iter().zip(failure).zip(attempt);
    let tried: Vec<_> = tried
        .map(|((fixture, failure), attempt)| TriedCall { fixture, failure, attempt })
        .collect();

    if !tried.iter().any(|call| call.failure.is_wrong()) {
        return Ok(Err(NoTable::PassesEverything(Stage::Broken, left_out)));
    }
    if bug.stages.attempt.is_some() && !tried.iter().any(|call| call.attempt.is_wrong()) {
        return Ok(Err(NoTable::PassesEverything(Stage::Attempt, left_out)));
    }
    let chosen = few_of(&tried);
    left_out.add(Reason::NotNeeded, tried.len() - chosen.len());
    let failing = chosen.iter().filter(|call| call.failure.is_wrong()).count();
    let mut fixtures =
        with_distinct_labels(chosen.iter().map(|call| call.fixture.clone()).collect());
    settings.call = simplify_inputs(&mut fixtures);
    Ok(Ok(ChosenTable { fixtures, settings, failing, recorded: calls.len(), left_out }))
}

/// Rewrites pairs of positional and named arguments in the simplest way that suits them all.
fn simplify_inputs(fixtures: &mut [Fixture]) -> Call {
    let positional = |input: &Value| match input.items()? {
        [positional, named] if !named.is_truthy() => Some(Value::Tuple(positional.items()?.into())),
        _ => None,
    };
    let only_item =
        |input: &Value| if let [only] = input.items()? { Some(only.clone()) } else { None };
    let mut replace_all = |simpler: &dyn Fn(&Value) -> Option<Value>| {
        let inputs: Vec<_> =
            fixtures.iter().map(|own| simpler(&own.input)).collect::<Option<_>>()?;
        fixtures.iter_mut().zip(inputs).for_each(|(fixture, input)| fixture.input = input);
        Some(())
    };
    match replace_all(&positional).map(|()| replace_all(&only_item)) {
        None => Call::Mixed,
        Some(None) => Call::Spread,
        Some(Some(())) => Call::Whole,
    }
}

/// Makes a fixture of each call that has plain values, and an input that no earlier call had.
fn distinct_fixtures(calls: &[RecordedCall], left_out: &mut LeftOut) -> Vec<Fixture> {
    let (mut fixtures, mut inputs) = (Vec::new(), HashSet::new());
    let not_plain =
        |call: &RecordedCall| Some(format!("in {}, {}", call.test, call.fault.as_ref()?));
    left_out.first_not_plain = calls.iter().find_map(not_plain);
    for call in calls {
        match to_fixture(call) {
            Ok(fixture) if inputs.insert(fixture.input.to_string()) => fixtures.push(fixture),
            Ok(_) => left_out.add(Reason::Repeated, 1),
            Err(reason) => left_out.add(reason, 1),
        }
    }
    if fixtures.len() > MOST_TRIED {
        fixtures.sort_by_cached_key(length);
        left_out.add(Reason::NotNeeded, fixtures.split_off(MOST_TRIED).len());
    }
    fixtures
}

fn to_fixture(call: &RecordedCall) -> Result<Fixture, Reason> {
    let parse = |text: &str| literal::parse(text).ok_or(Reason::NotPlain);
    let expected = match &call.result {
        RecordedResult::Returned(text) => match parse(text)? {
            // NaN equals nothing, so only `approx` can expect it.
            value if value.contains(Value::is_nan) => {
                value.approx(Tolerance { nan_ok: true, ..Tolerance::rounding() })
            }
            value => value,
        },
        RecordedResult::Raised(class) => Value::Expectation(
            Expectation::Raises { names: vec![class.clone()], pattern: None }.into(),
        ),
        RecordedResult::NotPlain => return Err(Reason::NotPlain),
        RecordedResult::TooLong => return Err(Reason::TooLong),
        RecordedResult::Unfinished => return Err(Reason::Unfinished),
    };
    let input = parse(call.arguments.as_deref().ok_or(Reason::NotPlain)?)?;
    // It has to read back as `fixtures.py` will have it.
    parse(&expected.to_string())?;
    Ok(Fixture { label: call.test.as_str().into(), input, expected })
}

/// Calls a stage in the sandbox. There may be fewer answers than fixtures, or none for a missing stage.
fn answers_of(
    bug: &Bug,
    stage: Stage,
    fixtures: &[Fixture],
    settings: &RunnerSettings,
    runner: Runner,
) -> Result<Vec<Answer>> {
    let Some(source) = bug.stages.get(stage) else { return Ok(Vec::new()) };
    let module = |(name, source): (&String, &String)| Module {
        name: name.as_str().into(),
        source: source.as_str().into(),
        outline: Arc::default(),
    };
    let modules: Vec<_> = bug.modules.iter().map(module).collect();
    let solve = Solve::Python(PythonCode { source, runner: Some(settings), modules: &modules });
    runner.call(
        solve,
        settings.call,
        &[Fixture::inputs(fixtures)],
        OnLimit::StopAfter(MOST_LIMIT_HITS),
    )
}

/// Describes how a stage failed to load, or failed to import a module.
fn why_it_cannot_run(answers: &[Answer]) -> Option<String> {
    answers.first().and_then(|first| match &first.result {
        CallResult::Raised(exception) if exception.class() == "ModuleNotFoundError" => {
            Some(first.to_string())
        }
        CallResult::NotCalled(_) | CallResult::Uncompilable(_) => Some(first.to_string()),
        _ => None,
    })
}

fn outcomes(judge: &Judge, fixtures: &[Fixture], answers: &[Answer]) -> Result<Vec<Outcome>> {
    let passes = judge.passes(fixtures.iter().zip(answers))?;
    let outcome = |at: usize| match answers.get(at).map(|answer| &answer.result) {
        // A stage that does not load is reported when the case is verified.
        Some(CallResult::NotCalled(_)) if at == 0 => Outcome::Failed,
        None | Some(CallResult::NotCalled(_)) => Outcome::Untried,
        Some(CallResult::HitLimit(_)) => Outcome::HitLimit,
        Some(_) if passes[at] => Outcome::Passed,
        Some(_) => Outcome::Failed,
    };
    Ok((0..fixtures.len()).map(outcome).collect())
}

impl Outcome {
    fn is_wrong(self) -> bool {
        matches!(self, Self::Failed | Self::HitLimit)
    }
}

/// Returns some calls of each kind, in the order in which the tests made them.
fn few_of(tried: &[TriedCall]) -> Vec<&TriedCall> {
    let wrong_in = |outcome_of: fn(&TriedCall) -> Outcome, wanted: usize| {
        let failed = varied(tried, wanted, |call| outcome_of(call) == Outcome::Failed);
        // Each call that hangs costs every first build its time limit.
        if failed.is_empty() {
            varied(tried, 1, |call| outcome_of(call) == Outcome::HitLimit)
        } else {
            failed
        }
    };
    let is_passed =
        |call: &TriedCall| call.failure == Outcome::Passed && call.attempt != Outcome::HitLimit;
    let mut positions = wrong_in(|call| call.failure, FAILING);
    positions.extend(wrong_in(|call| call.attempt, PASSING));
    positions.extend(varied(tried, PASSING, is_passed));
    positions.sort_unstable();
    positions.dedup();
    positions.into_iter().map(|at| &tried[at]).collect()
}

/// Returns the positions of up to `wanted` calls: the shortest of each test, then the next of each.
fn varied(
    tried: &[TriedCall],
    wanted: usize,
    is_eligible: impl Fn(&TriedCall) -> bool,
) -> Vec<usize> {
    let mut positions: Vec<_> = (0..tried.len()).filter(|at| is_eligible(&tried[*at])).collect();
    positions.sort_by_cached_key(|at| length(&tried[*at].fixture));
    let mut taken_from = HashMap::new();
    let rank_in_test = |at: usize| {
        let taken: &mut usize = taken_from.entry(tried[at].fixture.label.to_label()).or_default();
        *taken += 1;
        (*taken, at)
    };
    let mut ranked: Vec<_> = positions.into_iter().map(rank_in_test).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(wanted).map(|(_, at)| at).collect()
}

fn length(fixture: &Fixture) -> usize {
    fixture.input.to_string().len() + fixture.expected.to_string().len()
}

/// Numbers the fixtures of a test that has more than one.
fn with_distinct_labels(mut fixtures: Vec<Fixture>) -> Vec<Fixture> {
    let labels: Vec<_> = fixtures.iter().map(|fixture| fixture.label.to_label()).collect();
    for (at, (fixture, label)) in fixtures.iter_mut().zip(&labels).enumerate() {
        let among = |labels: &[String]| labels.iter().filter(|other| *other == label).count();
        if among(&labels) > 1 {
            fixture.label = format!("{label}, call {}", among(&labels[..=at])).into();
        }
    }
    fixtures
}

impl LeftOut {
    fn add(&mut self, reason: Reason, calls: usize) {
        if calls > 0 {
            *self.counts.entry(reason).or_default() += calls;
        }
    }

    /// Returns a phrase for each reason, such as "2 calls that repeat an earlier input".
    pub fn describe(&self) -> Vec<String> {
        let example = self.first_not_plain.as_ref().map(|why| format!(" ({})", clip(why, 160)));
        let example = example.unwrap_or_default();
        let describe = |(reason, calls): (&Reason, &usize)| {
            let why = match reason {
                Reason::NotPlain => &format!(
                    "an argument or the answer is not a plain value{example}; doctests in {EXAMPLES_FILE} can hold those"
                ),
                Reason::Unfinished => "the test did not read the iterator to its end",
                Reason::TooLong => "a value is too long for a table",
                Reason::NotReproduced => &format!(
                    "the repair gives another answer when it is called alone, on plain copies of the arguments; it may need an object, which {EXAMPLES_FILE} can make, or code that its package loads while it runs"
                ),
                Reason::Repeated => "an earlier call had the same arguments",
                Reason::NotNeeded => "the table already has enough calls like these",
            };
            format!("{}: {why}", count(*calls, "call"))
        };
        self.counts.iter().map(describe).collect()
    }
}

impl NoTable {
    /// Returns the calls that were left out on the way.
    pub fn left_out(&self) -> LeftOut {
        if let Self::OnlyUnusableCalls(left_out) | Self::PassesEverything(_, left_out) = self {
            left_out.clone()
        } else {
            LeftOut::default()
        }
    }

    pub fn problem(self, entry: &str) -> Problem {
        let use_examples = format!(
            "write doctests that show the bug in a file such as {EXAMPLES_FILE}, and give it to --examples"
        );
        let (message, remedy) = match self {
            Self::EntryIsClass => (
                format!("`{entry}` is a class, and its objects are not plain values"),
                format!("name a method, as in `{entry}.method`; or {use_examples}"),
            ),
            Self::NeverCalled => (
                format!("the tests pass, but never called `{entry}` in the fixed code"),
                "run tests that import that file and call it; the command has to pass PYTHONPATH on, which `python -I` and tox do not".into(),
            ),
            Self::RepairDoesNotRun(cause) => (
                format!("in the sandbox, the repair {}", clip(&cause, 300)),
                "a case can use only the standard library: a package from outside it, or a data file, is not there; if the file needs the rest of its own package, import the commit with --repo".into(),
            ),
            Self::OnlyUnusableCalls(_) => (
                "none of the tests' calls can be a fixture".into(),
                use_examples,
            ),
            Self::PassesEverything(stage, _) => {
                let code = if stage == Stage::Broken { "the broken code" } else { "the attempt" };
                (
                    format!("{code} passes every call that could be a fixture"),
                    format!("run a test that it fails; or if the bug lies in an object, a parameter's name, a change to an argument or state between calls, {use_examples}"),
                )
            }
        };
        Problem::error(Kind::Unsound, message).remedy(remedy)
    }
}
