//! Finds new inputs inside a mechanism's domain. A `valid` function alone decides what is inside:
//! the author's, or else one that `infer.py` writes from the fixtures.

use std::collections::HashSet;
use std::path::PathBuf;

use fastrand::Rng;

use super::inputs::Generator;
use super::oracle::{Oracle, Thoroughness};
use super::subject::Subject;
use crate::model::{Answer, Call, DomainKind, Kind, Problem, Result, ValidFile, Value};
use crate::verify::Valid;
use crate::verify::runner::{OnLimit, PythonCode, Solve, TracedAnswer};

/// How many variations are tried in one round. The next round varies those that were admitted.
const TRIED_IN_A_ROUND: usize = 400;
/// The most characters of all the variations in one round.
const LENGTH_IN_A_ROUND: usize = 200_000;
/// The most characters of a new input or answer, unless a fixture's is longer.
const READABLE_LENGTH: usize = 400;

pub struct Domain<'d> {
    pub generator: Generator,
    /// Where `valid` comes from. `None` if there is no Python to run one, so that a solver's own
    /// refusals are all that bounds the inputs.
    pub kind: Option<DomainKind>,
    /// The source of the inferred `valid`, if the mechanism has no file of its own.
    pub draft: Option<String>,
    /// How many fixtures the repair answers and `valid` refuses.
    pub refused_fixtures: usize,
    /// The inputs of the fixtures on which the repair returns.
    pub examples: Vec<Value>,
    valid: Option<Valid<'d>>,
    oracle: &'d Oracle<'d>,
    longest: usize,
}

/// An input inside the domain that no fixture has, with the repair's answer.
pub struct Sample {
    pub input: Value,
    pub repair: TracedAnswer,
}

/// How far a search for samples goes.
#[derive(Clone, Copy)]
pub struct Effort {
    pub samples: usize,
    pub rounds: usize,
}

impl<'d> Domain<'d> {
    /// Settles the domain. `repairs` has the repair's answer to each fixture.
    pub fn new(oracle: &'d Oracle<'d>, repairs: &[TracedAnswer]) -> Result<Self> {
        let subject = oracle.subject;
        let returned = subject.fixtures.iter().zip(repairs).filter_map(|(fixture, repair)| {
            Some((fixture.input.clone(), repair.answer.returned()?))
        });
        let (examples, answers): (Vec<_>, Vec<_>) = returned.unzip();
        let lengths = examples.iter().chain(answers).map(|value| value.to_string().len());

        let inferred = subject.runner.python().map(|_| infer(subject, &examples)).transpose()?;
        // A draft that its author has not touched states nothing.
        let is_stated = |file: &ValidFile| Some(&*file.source) != inferred.as_deref();
        let kind = match &subject.valid {
            Some(file) if is_stated(file) => Some(DomainKind::Stated),
            _ => inferred.as_ref().map(|_| DomainKind::Inferred),
        };
        let draft = inferred.filter(|_| subject.valid.is_none());
        let unsaved = |source: &str| ValidFile { path: PathBuf::new(), source: source.into() };
        let file = subject.valid.clone().or(draft.as_deref().map(unsaved));
        let generator =
            Generator::new(&examples, subject.judge.call, subject.constants(file.as_ref()));
        let valid = file.map(|file| Valid { file, runner: subject.runner });
        let own_valid = valid.as_ref().filter(|_| draft.is_none());
        let refused = own_valid.map(|valid| valid.count_refused_fixtures(&examples)).transpose()?;
        Ok(Self {
            generator,
            kind,
            draft,
            refused_fixtures: refused.unwrap_or(0),
            longest: lengths.fold(READABLE_LENGTH, usize::max),
            examples,
            valid,
            oracle,
        })
    }

    /// Tells for each input whether it is inside the domain.
    pub fn admits(&self, inputs: &[Value]) -> Result<Vec<bool>> {
        self.valid.as_ref().map_or(Ok(vec![true; inputs.len()]), |valid| valid.admits(inputs))
    }

    /// Tells whether the repair's answer can be written down as an expected value.
    pub fn is_usable(&self, answer: &Answer) -> bool {
        answer.returned().is_some_and(|value| {
            !value.contains(Value::is_nan) && value.to_string().len() <= self.longest
        })
    }

    /// Returns variations of some inputs, roughly the nearest first.
    pub fn explore(&self, starts: &[Value], effort: Effort, rng: &mut Rng) -> Result<Vec<Sample>> {
        let fixtures = self.oracle.subject.fixtures.iter().map(|fixture| &fixture.input);
        let mut tried: HashSet<_> = fixtures.chain(starts).map(Value::to_string).collect();
        let mut samples: Vec<Sample> = Vec::new();
        for _ in 0..effort.rounds {
            let inputs = self.variations(starts, &samples, &mut tried, rng);
            samples.extend(self.samples_among(inputs)?);
            if samples.len() >= effort.samples {
                break;
            }
        }
        let answered = Vec::from_iter(samples.iter().map(|own| (&own.input, &own.repair.answer)));
        let mut are_steady = self.oracle.are_steady(&answered, Thoroughness::Quick)?.into_iter();
        samples.retain(|_| are_steady.next() == Some(true));
        Ok(samples)
    }

    /// Returns one round of untried inputs. Each is a few edits from a start or an earlier sample.
    fn variations(
        &self,
        starts: &[Value],
        samples: &[Sample],
        tried: &mut HashSet<String>,
        rng: &mut Rng,
    ) -> Vec<Value> {
        let (mut inputs, mut length) = (Vec::new(), 0);
        for _ in 0..TRIED_IN_A_ROUND {
            let earlier = rng.choice(samples).filter(|_| rng.u32(..3) > 0).map(|own| &own.input);
            let Some(start) = earlier.or(rng.choice(starts)) else { break };
            let edits = rng.choice([1, 1, 2, 3]).unwrap_or(1);
            let input = (0..edits).fold(start.clone(), |input, _| self.generator.vary(&input, rng));
            let text = input.to_string();
            length += text.len();
            if text.len() <= self.longest && tried.insert(text) {
                inputs.push(input);
            }
            if length >= LENGTH_IN_A_ROUND {
                break;
            }
        }
        inputs
    }

    /// Keeps the inputs that are inside the domain, and that the repair answers.
    fn samples_among(&self, mut inputs: Vec<Value>) -> Result<Vec<Sample>> {
        let mut admitted = self.admits(&inputs)?.into_iter();
        inputs.retain(|_| admitted.next() == Some(true));
        let traced = self.oracle.trace(&inputs)?;
        let samples =
            inputs.into_iter().zip(traced).map(|(input, repair)| Sample { input, repair });
        Ok(samples.filter(|sample| self.is_usable(&sample.repair.answer)).collect())
    }
}

/// Returns the source of a `valid` function that admits what these inputs have in common.
fn infer(subject: &Subject, inputs: &[Value]) -> Result<String> {
    let is_spread = subject.judge.call == Call::Spread;
    let parameters = match subject.judge.call {
        Call::Whole | Call::Spread => subject.parameters(),
        Call::Keywords | Call::Mixed => Vec::new(),
    };
    let arguments =
        Value::from(vec![Value::from(inputs.to_vec()), parameters.into(), is_spread.into()]);
    let solve = Solve::Python(PythonCode::standalone(include_str!("infer.py")));
    let answer = subject.runner.call(solve, Call::Spread, &[vec![arguments]], OnLimit::Stop)?.pop();
    let source = answer.as_ref().and_then(|answer| answer.returned()?.as_str());
    source.map(String::from).ok_or_else(|| {
        let cause = answer.map(|answer| answer.brief()).unwrap_or_default();
        Problem::error(Kind::Limit, format!("inferring the valid inputs from the fixtures {cause}"))
            .remedy("raise the limits under [programs] in casebook.toml, or use smaller fixtures")
    })
}
