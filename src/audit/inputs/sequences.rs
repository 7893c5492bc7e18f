//! Edits to any sequence: the entries of a container, or the characters or words of a text.

use std::cmp::Ordering;

use super::Choices;
use crate::model::Value;

/// The most items of a sequence that is made afresh.
const LONGEST_FRESH: usize = 12;
/// The most places at which a shorter version leaves out one item.
const MOST_CUTS: usize = 24;

/// Returns a container's items, each with its key or its position.
pub fn entries(value: &Value) -> Option<Vec<(Value, Value)>> {
    let positioned =
        |parts: &[Value]| (0_usize..).map(Value::from).zip(parts.iter().cloned()).collect();
    value.pairs().map(<[_]>::to_vec).or_else(|| value.parts().map(positioned))
}

/// Returns a container's items, with a dict's keys among them.
pub fn items(value: &Value) -> Option<Vec<Value>> {
    let flattened =
        |pairs: &[(Value, Value)]| pairs.iter().cloned().flat_map(<[Value; 2]>::from).collect();
    value.pairs().map(flattened).or_else(|| value.parts().map(<[_]>::to_vec))
}

/// Returns a container of the same type as `like`, with these entries.
pub fn rebuilt(like: &Value, entries: Vec<(Value, Value)>) -> Value {
    let is_unhashable =
        |part: &Value| matches!(part, Value::List(_) | Value::Dict(_) | Value::Set(_));
    let distinct = |pairs: &mut dyn Iterator<Item = (Value, Value)>| {
        Value::dict_by(pairs.filter(|(key, _)| !key.contains(is_unhashable)), Value::equality_key)
    };
    let items = || entries.iter().map(|(_, item)| item.clone());
    let members = || {
        let unique = distinct(&mut items().map(|item| (item, Value::None)));
        unique.pairs().unwrap_or_default().iter().map(|(member, _)| member.clone()).collect()
    };
    match like {
        Value::Dict(_) => distinct(&mut entries.iter().cloned()),
        Value::Set(_) => Value::Set(members()),
        Value::FrozenSet(_) => Value::FrozenSet(members()),
        Value::Tuple(_) => Value::Tuple(items().collect()),
        _ => items().collect(),
    }
}

/// Orders values as Python does where it can, and otherwise in some fixed way.
fn compare(a: &Value, b: &Value) -> Ordering {
    let quantity = |value: &Value| match value {
        Value::Object(object) => object.measure.clone(),
        _ => value.to_rational(),
    };
    match (a.items(), b.items()) {
        (Some(a), Some(b)) => (a.iter().zip(b).map(|(a, b)| compare(a, b)))
            .find(|order| order.is_ne())
            .unwrap_or(a.len().cmp(&b.len())),
        (None, None) => (quantity(a), a.as_str()).cmp(&(quantity(b), b.as_str())),
        (a, b) => a.is_some().cmp(&b.is_some()),
    }
}

pub fn is_sorted(entries: &[(Value, Value)]) -> bool {
    entries.len() > 1 && entries.is_sorted_by(|(_, a), (_, b)| compare(a, b).is_le())
}

pub fn sort(entries: &mut [(Value, Value)]) {
    entries.sort_by(|(_, a), (_, b)| compare(a, b));
}

/// The ways to change a sequence.
#[derive(Clone, Copy)]
enum Edit {
    Insert,
    Replace,
    RemoveOne,
    RemoveRun,
    RepeatOne,
    RepeatRun,
    /// Overwrites an item with another of the same sequence.
    CopyOne,
    Swap,
    Reverse,
    Shuffle,
    /// Keeps one item or none.
    Truncate,
    /// Joins its start to the end of another sequence.
    Splice,
    /// Makes a new one of a few different items, so that there are repeats and ties.
    FreshFromFew,
    Fresh,
}

const EDITS: [Edit; 17] = {
    use Edit::*;
    [
        Insert,
        Insert,
        Insert,
        Replace,
        RemoveOne,
        RemoveRun,
        RepeatOne,
        RepeatRun,
        CopyOne,
        Swap,
        Reverse,
        Shuffle,
        Truncate,
        Splice,
        FreshFromFew,
        FreshFromFew,
        Fresh,
    ]
};

/// Returns a sequence with one random edit. `other` is another sequence from the same place.
pub fn rearranged<T: Clone>(
    mut items: Vec<T>,
    other: Vec<T>,
    new_item: impl Fn(&mut Choices) -> Option<T>,
    choices: &mut Choices,
) -> Option<Vec<T>> {
    let edit = if items.is_empty() { Edit::Insert } else { choices.pick(&EDITS)? };
    let [one, another] = [(); 2].map(|()| choices.rng.usize(..items.len().max(1)));
    let run = one.min(another)..=one.max(another);
    let gap = choices.rng.usize(..=items.len());
    let fresh_length = choices.rng.usize(1..=LONGEST_FRESH);
    match edit {
        Edit::Insert => items.insert(gap, new_item(choices)?),
        Edit::Replace => items[one] = new_item(choices)?,
        Edit::RemoveOne => _ = items.remove(one),
        Edit::RemoveRun => _ = items.drain(run),
        Edit::RepeatOne => items.insert(choices.pick(&[one, gap])?, items[one].clone()),
        Edit::RepeatRun => _ = items.splice(*run.start()..*run.start(), items[run].to_vec()),
        Edit::CopyOne => items[one] = items[another].clone(),
        Edit::Swap => items.swap(one, another),
        Edit::Reverse => items.reverse(),
        Edit::Shuffle => choices.rng.shuffle(&mut items),
        Edit::Truncate => {
            items = items.into_iter().skip(one).take(choices.rng.usize(..2)).collect()
        }
        Edit::Splice => {
            let from = choices.rng.usize(..=other.len());
            items = items.into_iter().take(gap).chain(other.into_iter().skip(from)).collect();
        }
        Edit::FreshFromFew => {
            let few = [items[one].clone(), items[another].clone(), new_item(choices)?];
            items = (0..fresh_length).filter_map(|_| choices.pick(&few)).collect();
        }
        Edit::Fresh => items = (0..fresh_length).filter_map(|_| new_item(choices)).collect(),
    }
    Some(items)
}

/// Returns a sequence's halves, and the sequence without one or two neighbouring items.
pub fn shortened<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let (first_half, second_half) = items.split_at(items.len() / 2);
    let mut shorter = vec![Vec::new(), first_half.to_vec(), second_half.to_vec()];
    for at in crate::audit::thinned(Vec::from_iter(0..items.len()), MOST_CUTS) {
        for rest in [at + 1, at + 2].into_iter().filter_map(|end| items.get(end..)) {
            shorter.push([&items[..at], rest].concat());
        }
    }
    shorter
}
