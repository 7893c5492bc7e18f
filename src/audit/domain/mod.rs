//! The inputs that a contract allows, as far as its fixtures show them.
//!
//! ```text
//! inputs ──> Shape, for each place in them ─┬─ Numbers    range, step
//!                                           ├─ Texts      alphabet, pattern
//!                                           ├─ Record     fields, relations between them
//!                                           └─ Sequence   lengths, habits such as order
//! ```
//!
//! Whatever all the fixtures share is taken for a rule. A rule too many costs a check that could
//! have been made; a rule too few rejects a correct repair, which is worse.

mod answers;
mod habits;
mod numbers;
mod promises;
mod record;
mod relations;
mod renaming;
mod scale;
mod sequence;
mod shape;
mod texts;
mod tokens;

pub use answers::Answers;

use std::cell::Cell;

use fastrand::Rng;

use super::hints::Hints;
use crate::model::{Call, Value};
use relations::Measures;
use shape::Shape;

pub struct Domain {
    shape: Shape,
}

/// How far a variation may stray.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Inferred,
    /// Anything of the same types, for an author's `valid` to judge.
    Wide,
}

/// Where in the input some values are.
#[derive(Clone, Copy)]
struct Place<'p> {
    hints: &'p Hints,
    /// Of the parameter or key that it lies under.
    name: Option<&'p str>,
    role: Role,
    /// Numbers the shapes, each before those inside it.
    shapes: &'p Cell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The list of `solve`'s arguments.
    Arguments,
    /// There is one such value in an input.
    Single,
    /// It lies within a sequence.
    Repeated,
}

/// All that a variation is drawn from.
struct Dice<'d> {
    rng: &'d mut Rng,
    hints: &'d Hints,
    reach: Reach,
    /// The numbers, texts and lengths of the input at hand: bugs live where two of them meet.
    near: Vec<Value>,
}

impl Dice<'_> {
    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    fn pick_near(&mut self) -> Option<Value> {
        self.rng.choice(&self.near).cloned()
    }

    fn strays(&mut self) -> bool {
        self.reach == Reach::Wide && self.one_in(2)
    }
}

impl Domain {
    pub fn learn(inputs: &[Value], call: Call, hints: &Hints) -> Self {
        let has_parts = call != Call::Whole || hints.parameters.len() > 1;
        let place = Place {
            hints,
            name: hints.parameters.first().filter(|_| !has_parts).map(String::as_str),
            role: if has_parts { Role::Arguments } else { Role::Single },
            shapes: &Cell::new(0),
        };
        Self { shape: Shape::learn(inputs, place) }
    }

    pub fn admits(&self, input: &Value) -> bool {
        self.shape.admits(input)
    }

    /// One small change, which may well leave the domain.
    pub fn vary(&self, input: &Value, rng: &mut Rng, hints: &Hints, reach: Reach) -> Value {
        let mut dice = Dice { rng, hints, reach, near: Vec::new() };
        gather_leaves(input, &mut dice.near);
        if dice.one_in(8) {
            let resized = sequence::resizings(input, dice.one_in(2));
            if let Some(resized) = dice.pick(&resized) {
                return resized;
            }
        }
        let renamed = dice.one_in(8).then(|| renaming::renamed(input, &mut dice)).flatten();
        renamed.unwrap_or_else(|| self.shape.vary(input, &mut dice))
    }

    /// Inputs that are one step simpler, whether or not they are in the domain.
    pub fn simpler(&self, input: &Value) -> Vec<Value> {
        [self.shape.simpler(input), sequence::resizings(input, false)].concat()
    }

    /// With its outermost sequences the other way round.
    pub fn mirrored(&self, input: &Value) -> Value {
        self.shape.mirrored(input)
    }

    /// Numbers that stand for what is special about an input: a repeat, a zero, two equal parts.
    pub fn traits(&self, input: &Value) -> Vec<u64> {
        Measures::new(&self.shape, input).traits()
    }
}

fn gather_leaves(value: &Value, leaves: &mut Vec<Value>) {
    match sequence::items(value) {
        Some(items) => {
            leaves.push(items.len().into());
            items.iter().for_each(|item| gather_leaves(item, leaves));
        }
        None => {
            leaves.extend(value.as_str().map(|text| text.chars().count().into()));
            leaves.push(value.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::literal;

    #[test]
    fn any_fixtures_can_be_varied_and_simplified_and_are_their_own_domain() {
        let contract =
            "Modulo 1000000000000000003, from 5 to -5, positive, of any size, 1e308, 0.001.";
        for fixtures in [
            "[1000000000000000003, 1000000000000000003]",
            "[-10**36, 10**36, 10**80, 0]",
            "[1e308, -1e-300, 0.5, float('inf')]",
            "[[], (), {}, set(), '', b'', None, True]",
            "[date(1, 1, 1), date(9999, 12, 31)]",
            "[timedelta(days=-999999), timedelta(0), datetime(9999, 12, 31, 23, 59, 59)]",
            "[Decimal('1e30'), Decimal('-0.00000001'), Fraction(1, 9973), Fraction(-7, 9967)]",
            "['999999999 é́ 0', '00', '\\U0001f600:1', '9223372036854775807']",
            "[9223372036854775807, [-9223372036854775808, {1: {2}}], b'\\xff\\x00']",
        ] {
            let fixtures = literal::parse(fixtures).unwrap().items().unwrap().to_vec();
            let hints = Hints::new(contract, "def solve(x): return x > 10**400", &[]);
            let (domain, mut rng) =
                (Domain::learn(&fixtures, Call::Whole, &hints), Rng::with_seed(0));
            for fixture in &fixtures {
                assert!(domain.admits(fixture), "{fixture}");
                let mut input = fixture.clone();
                for reach in [Reach::Inferred, Reach::Wide].repeat(150) {
                    input = domain.vary(&input, &mut rng, &hints, reach);
                    domain.simpler(&input).iter().for_each(|simpler| drop(domain.traits(simpler)));
                }
            }
        }
    }

    #[test]
    fn what_all_the_fixtures_share_is_a_rule() {
        for (fixtures, inside, outside) in [
            ("[3, 40, 17]", "[4, 39]", "[2, 0, -3, 4.0, '4', None]"),
            ("[0, 90, 270, 180, 450]", "[360]", "[45]"),
            ("[0.5, 2.25, 8.0]", "[1.75]", "[0.1, float('nan')]"),
            ("[[1, 5, 9], [2, 3], [4, 6, 7, 8]]", "[[1, 2, 9]]", "[[], [3], [2, 1], (1, 2)]"),
            (
                "[[[1, 9]], [[4, 6], [2, 3]], [[3, 4], [3, 8], [5, 7]]]",
                "[[[5, 6], [1, 3]]]",
                "[[[5, 3]], [[4, 4]], [[1, 3, 5]]]",
            ),
            (
                "[[[7, 1, 3], 2], [[4], 1], [[2, 9], 2], [[8, 2, 5, 1], 4]]",
                "[[[3, 1, 9], 3]]",
                "[[[3, 1], 3]]",
            ),
            (
                "[[[1]], [[1, 2], [4, 3]], [[5, 9, 2]], [[3], [1], [7]]]",
                "[[[2, 1], [3, 5], [7, 9]]]",
                "[[[1, 2], [3]]]",
            ),
            (
                "[{'a': ['b'], 'b': []}, {'c': [], 'b': ['c'], 'a': ['b', 'c']}, {'c': []}]",
                "[{'a': ['c'], 'c': []}]",
                "[{'a': ['c']}, {'c': ['b'], 'b': ['c']}]",
            ),
            (
                "['09:05', '23:59', '00:30']",
                "['14:45']",
                "['9:05', '24:00', '10:60', '10:10:10', '']",
            ),
            ("['2024-02-29', '2023-01-31', '2025-12-01']", "['2024-04-30']", "['2024-04-31']"),
            ("['1h30m', '45m', '2h', '3h5m']", "['2h10m']", "['5m1h', '1h1h', '1x']"),
            ("['()', '(())()', '()()']", "['(()())']", "[')(', '(()', '[]']"),
            ("['IV', 'XIX', 'LXXX', 'I']", "['XIV']", "['IIX', 'VV']"),
            ("[date(2024, 1, 9), date(2025, 3, 1)]", "[date(2024, 2, 29)]", "[date(1999, 1, 1)]"),
            ("[Decimal('2.50'), Decimal('-10.25')]", "[Decimal('0.01')]", "[Decimal('0.001'), 1]"),
        ] {
            let list = |text| literal::parse(text).unwrap().items().unwrap().to_vec();
            let domain = Domain::learn(&list(fixtures), Call::Whole, &Hints::default());
            for input in [list(fixtures), list(inside)].concat() {
                assert!(domain.admits(&input), "{fixtures} refuses {input}");
            }
            for input in list(outside) {
                assert!(!domain.admits(&input), "{fixtures} admits {input}");
            }
        }
    }
}
