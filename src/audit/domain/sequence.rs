//! Containers of any length, whose items are alike. A dict's items are its pairs.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::habits::Habits;
use super::promises::Promises;
use super::relations::{Measures, Relations};
use super::shape::Shape;
use super::{Dice, Place, Role};
use crate::audit::hints::Topic;
use crate::model::Value;

/// Past this many items, only halves and quarters are taken out.
pub const SHORTENED_SINGLY: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Container {
    List,
    Tuple,
    Dict,
    Set,
    FrozenSet,
    Bytes,
}

impl Container {
    pub fn new(value: &Value) -> Option<Self> {
        Some(match value {
            Value::List(_) => Self::List,
            Value::Tuple(_) => Self::Tuple,
            Value::Dict(_) => Self::Dict,
            Value::Set(_) => Self::Set,
            Value::FrozenSet(_) => Self::FrozenSet,
            Value::Bytes(_) => Self::Bytes,
            _ => return None,
        })
    }

    /// What it cannot hold, or holds already, is left out.
    pub fn holding(self, mut items: Vec<Value>) -> Value {
        let mut known = HashSet::new();
        let mut is_new = |key: &Value| known.insert(key.equality_key());
        match self {
            Self::List => Value::List(items.into()),
            Self::Tuple => Value::Tuple(items.into()),
            Self::Set | Self::FrozenSet => {
                items.retain(is_new);
                if self == Self::Set {
                    Value::Set(items.into())
                } else {
                    Value::FrozenSet(items.into())
                }
            }
            Self::Dict => {
                let pair = |item: &Value| match item.items()? {
                    [key, value] if is_new(key) => Some((key.clone(), value.clone())),
                    _ => None,
                };
                Value::Dict(items.iter().filter_map(pair).collect())
            }
            Self::Bytes => Value::Bytes(
                items.iter().filter_map(|item| u8::try_from(item.as_int()?).ok()).collect(),
            ),
        }
    }
}

pub fn items(value: &Value) -> Option<Cow<'_, [Value]>> {
    match value {
        Value::Dict(pairs) => Some(
            pairs
                .iter()
                .map(|(key, value)| Value::Tuple([key.clone(), value.clone()].into()))
                .collect(),
        ),
        Value::Bytes(bytes) => Some(bytes.iter().map(|byte| Value::Int((*byte).into())).collect()),
        _ => value.parts().map(Cow::from),
    }
}

pub struct Lengths {
    /// Of those that are not empty.
    shortest: usize,
    longest: usize,
    step: usize,
    may_be_empty: bool,
}

impl Lengths {
    pub fn learn(lengths: impl Iterator<Item = usize>, place: Place) -> Self {
        let mut seen: BTreeSet<_> = lengths.collect();
        let was_empty = seen.remove(&0);
        let (shortest, longest) = (seen.first().map_or(1, |n| *n), seen.last().map_or(0, |n| *n));
        let is_fixed = shortest >= longest;
        let step = [8, 4, 3, 2]
            .into_iter()
            .find(|step| seen.len() >= 3 && seen.iter().all(|n| n % step == 0));
        let step = step.unwrap_or(1);
        let allows =
            |topic| place.role != Role::Repeated && place.hints.allows_for(topic, place.name);
        let may_be_empty = was_empty || allows(Topic::Empty);
        let may_be_short = may_be_empty || allows(Topic::Single);
        Self {
            shortest: if may_be_short && !is_fixed { step } else { shortest },
            longest: if is_fixed { longest } else { longest + (longest / 4).max(2) },
            step,
            may_be_empty,
        }
    }

    pub fn admits(&self, length: usize) -> bool {
        match length {
            0 => self.may_be_empty,
            _ => {
                (self.shortest..=self.longest).contains(&length) && length.is_multiple_of(self.step)
            }
        }
    }

    pub fn draw(&self, dice: &mut Dice) -> usize {
        dice.rng.usize(self.shortest.min(self.longest)..=self.longest) / self.step * self.step
    }
}

pub struct Sequence {
    id: usize,
    pub container: Container,
    item: Shape,
    lengths: Lengths,
    habits: Habits,
    promises: Promises,
    relations: Relations,
}

impl Sequence {
    pub fn learn(id: usize, container: Container, values: &[Value], place: Place) -> Self {
        let lists: Vec<_> = values.iter().filter_map(items).collect();
        let item = Shape::learn(&lists.concat(), Place { role: Role::Repeated, ..place });
        let mut sequence = Self {
            id,
            container,
            lengths: Lengths::learn(lists.iter().map(|list| list.len()), place),
            habits: Habits::learn(container, &lists, item.as_record(), place.hints),
            promises: Promises::learn(&lists, place.hints),
            relations: Relations::default(),
            item,
        };
        let measured: Vec<_> = values.iter().map(|value| sequence.measures(value)).collect();
        sequence.relations = Relations::in_sequence(&measured, id);
        sequence
    }

    fn measures(&self, value: &Value) -> Measures {
        let mut measures = Measures::default();
        self.measure(value, &mut measures);
        measures
    }

    pub fn measure(&self, value: &Value, measures: &mut Measures) {
        let items = items(value).unwrap_or_default();
        measures.add_length(self.id, items.len());
        items.iter().for_each(|item| self.item.measure(item, measures));
    }

    pub fn admits(&self, value: &Value) -> bool {
        let items = items(value).unwrap_or_default();
        self.lengths.admits(items.len())
            && items.iter().all(|item| self.item.admits(item))
            && self.habits.are_kept(&items, self.item.as_record())
            && self.promises.are_kept(&items)
            && self.relations.hold(|| self.measures(value))
    }

    fn holding(&self, mut items: Vec<Value>, dice: &mut Dice) -> Value {
        if !dice.strays() {
            self.habits.restore(&mut items, self.item.as_record());
        }
        self.container.holding(items)
    }

    /// Often from just a few different items, which makes repeats and ties.
    pub fn fresh(&self, dice: &mut Dice) -> Value {
        let length = self.lengths.draw(dice);
        let mut items: Vec<_> = (0..length).filter_map(|_| self.item.fresh(dice)).collect();
        if dice.one_in(3) {
            let palette = &items[..items.len().min(dice.rng.usize(1..=3))];
            items = (0..length).filter_map(|_| dice.pick(palette)).collect();
        }
        self.holding(items, dice)
    }

    pub fn vary(&self, value: &Value, dice: &mut Dice) -> Value {
        let mut items = items(value).unwrap_or_default().into_owned();
        let gap = dice.rng.usize(..=items.len());
        match (dice.rng.u32(..10), dice.rng.choice(0..items.len())) {
            (0, _) => return self.fresh(dice),
            (1 | 2, _) | (_, None) => drop(items.splice(gap..gap, self.item.fresh(dice))),
            (3, Some(at)) => items.insert(gap, self.item.vary(&items[at], dice)),
            (4 | 5, _) => rearrange(&mut items, dice),
            (_, Some(at)) => items[at] = self.item.vary(&items[at], dice),
        }
        self.holding(items, dice)
    }

    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let items = items(value).unwrap_or_default();
        let mut simpler: Vec<_> = shortenings(&items).collect();
        for (at, item) in items.iter().enumerate().take(SHORTENED_SINGLY) {
            let in_its_place = |lesser| [&items[..at], &[lesser], &items[at + 1..]].concat();
            simpler.extend(self.item.simpler(item).into_iter().map(in_its_place));
        }
        simpler.into_iter().map(|items| self.container.holding(items)).collect()
    }

    pub fn mirrored(&self, value: &Value) -> Value {
        self.container.holding(items(value).unwrap_or_default().iter().rev().cloned().collect())
    }
}

/// A short stretch, which may be empty.
pub fn span(length: usize, dice: &mut Dice) -> Range<usize> {
    let start = dice.rng.usize(..=length);
    start..length.min(start + dice.rng.usize(..=4))
}

/// Drops, repeats or moves some of the items.
pub fn rearrange<T: Clone>(items: &mut Vec<T>, dice: &mut Dice) {
    let Some(at) = dice.rng.choice(0..items.len()) else { return };
    let other = dice.rng.usize(..items.len());
    let stretch = at..items.len().min(at + dice.pick(&[1, 1, 2, 3]).unwrap_or(1));
    match dice.rng.u32(..7) {
        0 | 1 => drop(items.drain(stretch)),
        2 => drop(items.splice(at..at, items[stretch].to_vec())),
        3 => drop(items.splice(other..other, items[stretch].to_vec())),
        4 => items[other] = items[at].clone(),
        5 => items.swap(at, other),
        _ => dice.rng.shuffle(items),
    }
}

/// The items less one stretch of them, in every way worth trying.
pub fn shortenings<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let length = items.len();
    let singly = if length <= SHORTENED_SINGLY { [1, 2] } else { [length / 8; 2] };
    let widths: BTreeSet<_> = [length, length / 2, length / 4].into_iter().chain(singly).collect();
    widths.into_iter().filter(move |width| (1..=length).contains(width)).flat_map(move |width| {
        let starts = (0..=length - width).step_by(if width > 2 { width } else { 1 });
        starts.map(move |start| [&items[..start], &items[start + width..]].concat())
    })
}

/// The input with one position dropped from, or doubled in, several lists of the same length at
/// once: parallel lists, or the columns of a grid.
pub fn resizings(input: &Value, grows: bool) -> Vec<Value> {
    let mut lengths = Vec::new();
    input.parts().into_iter().flatten().for_each(|part| gather_lengths(part, &mut lengths));
    lengths.sort_unstable();
    let shared = lengths.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]);
    let resizes = shared.flat_map(|length| {
        (0..length.min(SHORTENED_SINGLY)).map(move |at| Resize { length, at, grows })
    });
    resizes.flat_map(|resize| [resize.inside(input), resize.apply(input)]).collect()
}

fn gather_lengths(value: &Value, lengths: &mut Vec<usize>) {
    if let Some(items) = value.items() {
        lengths.push(items.len());
        items.iter().for_each(|item| gather_lengths(item, lengths));
    }
}

#[derive(Clone, Copy)]
struct Resize {
    length: usize,
    at: usize,
    grows: bool,
}

impl Resize {
    fn inside(self, value: &Value) -> Value {
        match (Container::new(value), value.items()) {
            (Some(container), Some(items)) => {
                container.holding(items.iter().map(|item| self.apply(item)).collect())
            }
            _ => value.clone(),
        }
    }

    fn apply(self, value: &Value) -> Value {
        let resized = self.inside(value);
        let (Some(container), Some(items)) = (Container::new(&resized), resized.items()) else {
            return resized;
        };
        if items.len() != self.length {
            return resized;
        }
        let (end, start) = if self.grows { (self.at + 1, self.at) } else { (self.at, self.at + 1) };
        container.holding([&items[..end], &items[start..]].concat())
    }
}
