//! How the parts of one container stand to each other: a start before its end, an index within its
//! list, a name among the keys.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use num_traits::ToPrimitive;

use super::shape::Shape;
use super::{Place, Role};
use crate::audit::hints::Topic;
use crate::model::Value;

/// Relations are sought between every two measures, so the rest go without.
const MOST_MEASURES: usize = 24;
/// In fewer, two numbers may be close by chance.
const TELLING_RECORDS: usize = 6;

/// One aspect of all the values at one place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Measure {
    shape: usize,
    aspect: Aspect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Aspect {
    Number,
    Text,
    Length,
    TextLength,
    LongestWord,
}

/// A text counts by its hash, unless it is a date or a time.
#[derive(Default)]
pub struct Measures(BTreeMap<Measure, Vec<f64>>);

/// What a number, a date or a text such as `'09:30'` sorts by.
pub fn magnitude(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Object(object) => object.measure.as_ref()?.to_f64(),
        Value::Str(text) => {
            let is_figures = text.contains([':', '-'])
                && text.bytes().all(|byte| b"0123456789:-T ".contains(&byte));
            is_figures.then(|| text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok())?
        }
        _ => value.as_float(),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Measures {
    pub fn new(shape: &Shape, value: &Value) -> Self {
        let mut measures = Self::default();
        shape.measure(value, &mut measures);
        measures
    }

    fn add(&mut self, shape: usize, aspect: Aspect, amount: f64) {
        self.0.entry(Measure { shape, aspect }).or_default().push(amount);
    }

    pub fn add_length(&mut self, shape: usize, length: usize) {
        self.add(shape, Aspect::Length, length as f64);
    }

    pub fn add_leaf(&mut self, shape: usize, value: &Value) {
        match (magnitude(value), value.as_str()) {
            (Some(number), _) => self.add(shape, Aspect::Number, number),
            (None, Some(text)) => {
                self.add(shape, Aspect::Text, hash(text) as f64);
                self.add(shape, Aspect::TextLength, text.chars().count() as f64);
                let words = text.split_whitespace().map(|word| word.chars().count());
                self.add(shape, Aspect::LongestWord, words.max().unwrap_or(0) as f64);
            }
            (None, None) => {}
        }
    }

    fn amounts(&self, measure: Measure) -> &[f64] {
        self.0.get(&measure).map_or(&[], Vec::as_slice)
    }

    pub fn traits(&self) -> Vec<u64> {
        let mut traits = Vec::new();
        let measures = || self.0.iter().take(MOST_MEASURES);
        for (measure, amounts) in measures() {
            let mut sorted = amounts.clone();
            sorted.sort_by(f64::total_cmp);
            let most_alike = sorted.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0);
            traits.push(hash((measure, "alike", most_alike.min(3), most_alike == amounts.len())));
            if measure.aspect != Aspect::Text {
                let size =
                    |amount: &f64| (amount.signum() as i8, (amount.abs() + 1.0).log2() as u8);
                traits.extend(amounts.iter().map(|amount| hash((measure, size(amount)))));
                let turns = amounts
                    .windows(3)
                    .map(|run| (run[0].total_cmp(&run[1]), run[1].total_cmp(&run[2])));
                traits.extend(turns.map(|turn| hash((measure, turn))));
            }
            for (other, others) in measures().filter(|(other, _)| *other < measure) {
                let meets = others
                    .iter()
                    .any(|own| sorted.binary_search_by(|amount| amount.total_cmp(own)).is_ok());
                traits.push(hash((measure, other, meets)));
            }
        }
        traits
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tie {
    AllBelow,
    AllAtMost,
    /// Position for position.
    EachBelow,
    EachAtMost,
    WithinSum,
    Among,
    Differs,
    /// Each has no more bits than the other says.
    FitsInBits,
    Divides,
    /// They are never more than one apart.
    Close,
    /// Of one measure with itself.
    Uniform,
}

impl Tie {
    fn holds(self, left: &[f64], right: &[f64]) -> bool {
        let greatest = left.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let least = right.iter().copied().fold(f64::INFINITY, f64::min);
        let mut pairs = left.iter().zip(right);
        match self {
            Self::AllBelow => greatest < least,
            Self::AllAtMost | Self::Uniform => greatest <= least,
            Self::EachBelow => left.len() == right.len() && pairs.all(|(a, b)| a < b),
            Self::EachAtMost => left.len() == right.len() && pairs.all(|(a, b)| a <= b),
            Self::WithinSum => greatest <= right.iter().sum(),
            Self::Among => {
                let known: BTreeSet<_> = right.iter().map(|amount| amount.to_bits()).collect();
                left.iter().all(|amount| known.contains(&amount.to_bits()))
            }
            Self::FitsInBits => greatest < least.exp2(),
            Self::Divides => pairs.all(|(a, b)| *a != 0.0 && b % a == 0.0),
            Self::Close => pairs.all(|(a, b)| (a - b).abs() <= 1.0),
            Self::Differs => pairs.all(|(a, b)| a != b),
        }
    }
}

struct Relation {
    left: Measure,
    tie: Tie,
    right: Measure,
}

#[derive(Default)]
pub struct Relations(Vec<Relation>);

impl Relations {
    /// Between its fields. `first_ids` has the first shape of each.
    pub fn in_record(seen: &[Measures], first_ids: &[usize], place: Place) -> Self {
        use Aspect::{Length, LongestWord, Number, Text, TextLength};
        let field = |measure: Measure| first_ids.partition_point(|first| *first <= measure.shape);
        let is_a_field = |measure: Measure| first_ids.contains(&measure.shape);
        let is_single = place.role != Role::Repeated;
        Self::learn(seen, |left, right| match (left.aspect, right.aspect) {
            _ if field(left) == field(right) => Vec::new(),
            (Number, Number) => {
                let mut ties = vec![
                    Tie::AllBelow,
                    Tie::AllAtMost,
                    Tie::EachBelow,
                    Tie::EachAtMost,
                    Tie::Among,
                ];
                ties.extend((is_a_field(left) && !is_a_field(right)).then_some(Tie::WithinSum));
                ties.extend((!is_single).then_some(Tie::Differs));
                if is_a_field(left) && is_a_field(right) {
                    ties.extend(place.hints.allows(Topic::Bits).then_some(Tie::FitsInBits));
                    ties.extend(place.hints.allows(Topic::Multiples).then_some(Tie::Divides));
                    ties.extend((seen.len() >= TELLING_RECORDS).then_some(Tie::Close));
                }
                ties
            }
            (Text, Text) if is_single => vec![Tie::Among],
            (Text, Text) => vec![Tie::Among, Tie::Differs],
            (Number, Length) if is_a_field(left) && place.hints.allows(Topic::Multiples) => {
                vec![Tie::AllAtMost, Tie::Divides]
            }
            (Number | Length, Length) => vec![Tie::AllAtMost],
            (Number | Length | TextLength, TextLength) | (TextLength, Length)
                if is_single && is_a_field(left) =>
            {
                vec![Tie::AllAtMost]
            }
            (Length | LongestWord, Number) if is_single => vec![Tie::AllAtMost],
            _ => Vec::new(),
        })
    }

    /// Between its items, and between them and its length.
    pub fn in_sequence(seen: &[Measures], id: usize) -> Self {
        use Aspect::{Length, Number, Text, TextLength};
        let is_own = |measure: Measure| measure.shape == id;
        Self::learn(seen, |left, right| match (left.aspect, right.aspect) {
            (Length | TextLength, _) if left == right && !is_own(left) => vec![Tie::Uniform],
            _ if left == right => Vec::new(),
            (Number, Number) | (Text, Text) => vec![Tie::Among],
            (Number, Length) if is_own(right) => vec![Tie::AllBelow, Tie::AllAtMost],
            (Length, Length) if is_own(left) != is_own(right) => vec![Tie::Among],
            _ => Vec::new(),
        })
    }

    /// Those of the ties on offer that hold every time.
    fn learn(seen: &[Measures], offered: impl Fn(Measure, Measure) -> Vec<Tie>) -> Self {
        let all: BTreeSet<_> =
            seen.iter().flat_map(|measures| measures.0.keys().copied()).collect();
        let measures = || all.iter().copied().take(MOST_MEASURES);
        let mut relations = Vec::new();
        for (left, right) in measures().flat_map(|left| measures().map(move |right| (left, right)))
        {
            let ties = offered(left, right).into_iter().map(|tie| Relation { left, tie, right });
            relations.extend(
                ties.filter(|relation| seen.iter().all(|measures| relation.holds(measures))),
            );
        }
        Self(relations)
    }

    pub fn hold(&self, measures: impl FnOnce() -> Measures) -> bool {
        self.0.is_empty() || {
            let measures = measures();
            self.0.iter().all(|relation| relation.holds(&measures))
        }
    }
}

impl Relation {
    fn holds(&self, measures: &Measures) -> bool {
        self.tie.holds(measures.amounts(self.left), measures.amounts(self.right))
    }
}
