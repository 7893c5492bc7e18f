//! What a contract may promise of a list in words that cannot be read: one item has no twin, the
//! list is a sorted one turned round, it never ends on such an item. Where it promises anything,
//! each of these that all the fixtures bear out is taken to be it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use super::relations::magnitude;
use crate::audit::hints::{Hints, Topic};
use crate::model::Value;

/// Fewer lists than this agree by chance.
const TELLING_LISTS: usize = 3;

type Statistic = fn(&[Value]) -> Option<i64>;

const STATISTICS: [Statistic; 7] =
    [singles, surplus, odd_ones, has_majority, gaps, is_rotated, has_one_turn];

pub struct Promises {
    constants: Vec<(Statistic, i64)>,
    ends: [End; 2],
}

/// The first items, or the last.
struct End {
    are_ever_none: bool,
    range: Option<[f64; 2]>,
}

impl Promises {
    pub fn learn(lists: &[Cow<[Value]>], hints: &Hints) -> Self {
        let filled: Vec<_> = lists.iter().filter(|list| !list.is_empty()).collect();
        let is_telling = filled.len() >= TELLING_LISTS && hints.allows(Topic::Promise);
        let constant = |statistic: Statistic| {
            let values: HashSet<_> = filled.iter().map(|list| statistic(list)).collect();
            let only = values.iter().next().copied().flatten().filter(|_| values.len() == 1)?;
            Some((statistic, only))
        };
        let keeps_range = is_telling && hints.allows(Topic::Ends);
        let end = |pick: fn(&[Value]) -> Option<&Value>| {
            End::learn(
                &filled.iter().filter_map(|list| pick(list)).collect::<Vec<_>>(),
                keeps_range,
            )
        };
        Self {
            constants: STATISTICS.into_iter().filter(|_| is_telling).filter_map(constant).collect(),
            ends: [end(<[Value]>::first), end(<[Value]>::last)],
        }
    }

    pub fn are_kept(&self, items: &[Value]) -> bool {
        let Some((first, last)) = items.first().zip(items.last()) else { return true };
        self.ends.iter().zip([first, last]).all(|(end, item)| end.admits(item))
            && self.constants.iter().all(|(statistic, value)| statistic(items) == Some(*value))
    }
}

impl End {
    fn learn(items: &[&Value], keeps_range: bool) -> Self {
        let numbers = || items.iter().filter_map(|item| item.as_float());
        let range = numbers().reduce(f64::min).zip(numbers().reduce(f64::max));
        Self {
            are_ever_none: items.iter().any(|item| matches!(item, Value::None)),
            range: range.filter(|_| keeps_range).map(<[f64; 2]>::from),
        }
    }

    fn admits(&self, item: &Value) -> bool {
        match (item, item.as_float().zip(self.range)) {
            (Value::None, _) => self.are_ever_none,
            (_, Some((number, [low, high]))) => !(number < low || number > high),
            (_, None) => true,
        }
    }
}

/// How often each item occurs.
fn counts(items: &[Value]) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(item.to_string()).or_insert(0) += 1);
    counts.into_values().collect()
}

fn singles(items: &[Value]) -> Option<i64> {
    counts(items).iter().filter(|count| **count == 1).count().try_into().ok()
}

/// Items that repeat an earlier one. That none does is a habit of its own.
fn surplus(items: &[Value]) -> Option<i64> {
    (items.len() - counts(items).len()).try_into().ok().filter(|surplus| *surplus > 0)
}

/// Values that occur an odd number of times.
fn odd_ones(items: &[Value]) -> Option<i64> {
    counts(items).iter().filter(|count| *count % 2 == 1).count().try_into().ok()
}

fn has_majority(items: &[Value]) -> Option<i64> {
    counts(items).iter().any(|count| 2 * count > items.len()).then_some(1)
}

/// Whole numbers that are missing between the least and the greatest.
fn gaps(items: &[Value]) -> Option<i64> {
    let numbers: Vec<_> = items.iter().map(Value::as_int).collect::<Option<_>>()?;
    let span = numbers.iter().max()?.checked_sub(*numbers.iter().min()?)?;
    span.checked_sub(i64::try_from(counts(items).len()).ok()? - 1)
}

fn magnitudes(items: &[Value]) -> Option<Vec<f64>> {
    items.iter().map(magnitude).collect()
}

fn is_rotated(items: &[Value]) -> Option<i64> {
    let numbers = magnitudes(items)?;
    let falls = numbers.iter().zip(numbers.iter().cycle().skip(1)).filter(|(a, b)| a > b);
    (falls.count() <= 1).then_some(1)
}

/// It rises, and then falls.
fn has_one_turn(items: &[Value]) -> Option<i64> {
    let numbers = magnitudes(items)?;
    let mut after_the_peak = numbers.windows(2).skip_while(|pair| pair[0] <= pair[1]);
    after_the_peak.all(|pair| pair[0] >= pair[1]).then_some(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::literal;

    #[test]
    fn a_promise_is_whatever_every_list_bears_out() {
        for (contract, lists, inside, outside) in [
            (
                "Exactly one has no twin.",
                "[[4], [1, 2, 1], [3, 5, 5, 3, 2]]",
                "[2, 2, 9]",
                "[2, 9]",
            ),
            (
                "A majority always exists.",
                "[[4], [1, 2, 1], [3, 5, 3, 2, 3]]",
                "[5, 2, 5, 5]",
                "[1, 1, 2, 2]",
            ),
            (
                "A sorted list was rotated.",
                "[[4, 1], [5, 7, 2], [6, 1, 2, 4]]",
                "[8, 9, 3, 5]",
                "[3, 2, 1]",
            ),
            (
                "It never ends on a high byte.",
                "[[5], [172, 2], [1, 150, 127]]",
                "[130, 255, 9]",
                "[5, 128]",
            ),
            ("Fill the gaps.", "[[1, None, 2], [3]]", "[2, None, None, 5]", "[2, None]"),
        ] {
            let items = |text| literal::parse(text).unwrap().items().unwrap().to_vec();
            let lists = items(lists);
            let lists: Vec<_> = lists.iter().map(|list| list.items().unwrap().into()).collect();
            let promises = Promises::learn(&lists, &Hints::new(contract, "", &[]));
            assert_eq!(
                [inside, outside].map(|list| promises.are_kept(&items(list))),
                [true, false],
                "{contract}"
            );
        }
    }
}
