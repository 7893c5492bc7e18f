//! Chooses a few of many inputs, so that each does something that no earlier check does.

use std::collections::{HashMap, HashSet};

use super::domain::Sample;
use crate::model::{Digest, Value};
use crate::verify::runner::TracedAnswer;

/// Something that an input has or does, which another may lack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    /// A jump between two lines of the repair.
    Jump(u32),
    /// All its jumps together.
    Path(Digest),
    Answer(Digest),
    /// A trait of a value within the input or the answer, at a place that the number stands for.
    Value(u32, Trait),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait {
    Type(&'static str),
    /// The sign of a number, and how many digits it has.
    Magnitude(i32),
    Length(usize),
    /// How often the most frequent item occurs.
    Repeats(usize),
    EqualNeighbours,
    /// A class of character, or a character that is no letter or digit.
    Holds(char),
    StartsWith(char),
    EndsWith(char),
    Neighbours(char, char),
}

const LONG: usize = 8;
const MANY_REPEATS: usize = 4;

fn features(input: &Value, repair: &TracedAnswer) -> HashSet<Feature> {
    let mut path = repair.path.clone();
    path.sort_unstable();
    let mut features = HashSet::from([
        Feature::Path(Digest::key(&path)),
        Feature::Answer(Digest::key(&repair.answer.to_string())),
    ]);
    features.extend(path.into_iter().map(Feature::Jump));
    add_traits(input, 1, &mut features);
    repair.answer.returned().into_iter().for_each(|answer| add_traits(answer, 2, &mut features));
    features
}

/// Adds the traits of a value and of all that it holds.
fn add_traits(value: &Value, place: u32, features: &mut HashSet<Feature>) {
    let mut traits = vec![Trait::Type(value.kind())];
    let values = value.pairs().map(|pairs| pairs.iter().map(|(_, item)| item.clone()).collect());
    if let Some(items) = value.parts().map(<[_]>::to_vec).or(values) {
        traits.extend(sequence_traits(&Vec::from_iter(items.iter().map(Value::to_string))));
        // The outermost items are usually arguments, and so each has a place of its own.
        let is_outermost = place == 1 && items.len() < LONG;
        for (at, item) in (0..).zip(&items) {
            let step = if is_outermost { at } else { 0 };
            add_traits(item, place.wrapping_mul(31).wrapping_add(step), features);
        }
    } else if let Some(text) = value.as_str() {
        let classes: Vec<_> = text.chars().map(class_of).collect();
        traits.extend(sequence_traits(&Vec::from_iter(text.chars())));
        traits.extend(classes.iter().copied().map(Trait::Holds));
        traits.extend(classes.first().copied().map(Trait::StartsWith));
        traits.extend(classes.last().copied().map(Trait::EndsWith));
        traits.extend(classes.windows(2).map(|pair| Trait::Neighbours(pair[0], pair[1])));
    } else if let Some(number) = value.as_float() {
        let digits = if number == 0.0 { 0.0 } else { number.abs().log10().floor().max(-1.0) + 2.0 };
        traits.push(Trait::Magnitude(digits.copysign(number) as i32));
    }
    features.extend(traits.into_iter().map(|own| Feature::Value(place, own)));
}

fn sequence_traits<T: Eq + std::hash::Hash>(items: &[T]) -> Vec<Trait> {
    let mut counts = HashMap::<_, usize>::new();
    items.iter().for_each(|item| *counts.entry(item).or_default() += 1);
    let repeats = counts.into_values().max().unwrap_or(0);
    let mut traits =
        vec![Trait::Length(items.len().min(LONG)), Trait::Repeats(repeats.min(MANY_REPEATS))];
    traits
        .extend(items.windows(2).any(|pair| pair[0] == pair[1]).then_some(Trait::EqualNeighbours));
    traits
}

fn class_of(character: char) -> char {
    match character {
        '1'..='9' => '1',
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        other => other,
    }
}

/// Returns up to `count` of the samples, the most unusual first. A feature is worth less each time
/// that a chosen sample has it, and less from the start if an input in `covered` has.
pub fn varied<'s>(
    samples: &[&'s Sample],
    covered: impl Iterator<Item = (&'s Value, &'s TracedAnswer)>,
    count: usize,
) -> Vec<&'s Sample> {
    let mut times_had: HashMap<Feature, u32> = HashMap::new();
    times_had.extend(
        covered.flat_map(|(input, repair)| features(input, repair)).map(|feature| (feature, 1)),
    );
    let mut left: Vec<_> =
        samples.iter().map(|sample| (*sample, features(&sample.input, &sample.repair))).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let worth = |feature: &Feature| {
            256_u32 >> (2 * times_had.get(feature).map_or(0, |times| *times).min(4))
        };
        let worths = left.iter().map(|(_, own)| own.iter().map(worth).sum::<u32>());
        // Of equals, the first is the nearest to a fixture.
        let Some((best, _)) = worths.enumerate().rev().max_by_key(|(_, worth)| *worth) else {
            break;
        };
        let (sample, own) = left.remove(best);
        own.into_iter().for_each(|feature| *times_had.entry(feature).or_default() += 1);
        chosen.push(sample);
    }
    chosen
}
