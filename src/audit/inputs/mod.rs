//! Makes variations of an input, and simpler versions of one.
//!
//! A variation keeps the types that the fixtures have at each place, and nothing else. Whether it
//! is inside the domain is for `valid` to say.

mod numbers;
mod place;
mod scale;
mod sequences;
mod texts;

use fastrand::Rng;

use crate::model::{Call, Value};
use place::Place;

pub struct Generator {
    root: Place,
    /// The numbers and texts that the stages and `valid` hold.
    constants: Vec<Value>,
}

/// The random choices for one variation, and the values that they can draw on.
struct Choices<'c> {
    rng: &'c mut Rng,
    constants: &'c [Value],
    /// The numbers, texts and lengths of the input at hand. Bugs are often where two of them meet.
    nearby: Vec<Value>,
}

impl Choices<'_> {
    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        self.rng.choice(options).cloned()
    }

    /// Picks one of the values that `convert` accepts.
    fn pick_as<T>(&mut self, values: &[Value], convert: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(values.iter().filter_map(convert)))
    }

    fn pick_nearby<T>(&mut self, convert: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(self.nearby.iter().filter_map(convert)))
    }

    fn pick_constant<T>(&mut self, convert: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.pick_as(self.constants, convert)
    }
}

impl Generator {
    pub fn new(inputs: &[Value], call: Call, constants: Vec<Value>) -> Self {
        Self { root: Place::new(inputs.to_vec(), call != Call::Whole), constants }
    }

    /// Returns the input with one small change.
    pub fn vary(&self, input: &Value, rng: &mut Rng) -> Value {
        let mut choices = Choices { rng, constants: &self.constants, nearby: Vec::new() };
        gather_leaves(input, &mut choices.nearby);
        let resized = choices.one_in(12).then(|| {
            let grows = choices.one_in(2);
            choices.pick(&self.root.resized_together(input, grows))
        });
        let varied = resized.flatten().or_else(|| self.root.vary(input, &[], &mut choices));
        varied.unwrap_or_else(|| input.clone())
    }

    /// Returns inputs that are one step simpler.
    pub fn simpler(&self, input: &Value) -> Vec<Value> {
        [self.root.simpler(input), self.root.resized_together(input, false)].concat()
    }
}

fn gather_leaves(value: &Value, leaves: &mut Vec<Value>) {
    if let Some(items) = sequences::items(value) {
        leaves.push(items.len().into());
        items.iter().for_each(|item| gather_leaves(item, leaves));
    } else {
        leaves.extend(value.as_str().map(|text| text.chars().count().into()));
        leaves.push(value.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::literal;

    fn list(text: &str) -> Vec<Value> {
        literal::parse(text).unwrap().items().unwrap().to_vec()
    }

    #[test]
    fn any_input_can_be_varied_and_simplified_and_is_still_a_literal() {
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
            "[{(1, 2): {'a': [1, [2]]}}, {(3, 4): {}, (5, 6): 7}]",
        ] {
            let fixtures = list(fixtures);
            let generator =
                Generator::new(&fixtures, Call::Whole, list("[10**400, 1e308, 'x', 0]"));
            let mut rng = Rng::with_seed(0);
            for mut input in fixtures.iter().cloned().cycle().take(30) {
                for _ in 0..8 {
                    input = generator.vary(&input, &mut rng);
                }
                for made in generator.simpler(&input).iter().take(20).chain([&input]) {
                    let text = made.to_string();
                    assert_eq!(literal::parse(&text).map(|read| read.to_string()), Some(text));
                }
            }
        }
    }

    #[test]
    fn a_variation_keeps_the_type_of_each_argument() {
        let fixtures = list("[[[3, 1], 'ab', 2.5], [[], '', 0.5], [[7, 7, 9], 'c d', 4.0]]");
        let (generator, mut rng) =
            (Generator::new(&fixtures, Call::Spread, Vec::new()), Rng::with_seed(0));
        let mut input = fixtures[0].clone();
        for _ in 0..300 {
            input = generator.vary(&input, &mut rng);
            let Some([Value::List(numbers), Value::Str(_), Value::Float(_)]) = input.items() else {
                panic!("{input}");
            };
            assert!(numbers.iter().all(|number| number.kind() == "an integer"), "{input}");
        }
    }
}
