//! What the items of every sequence at one place have in common, taken together.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use super::record::Record;
use super::relations::magnitude;
use super::sequence::{self, Container};
use crate::audit::hints::{Hints, Topic};
use crate::model::Value;

/// Fewer neighbours than this are in order by chance as often as not.
const TELLING_PAIRS: usize = 3;

#[derive(Clone, Copy)]
enum Habit {
    /// No item stands in this order to the next.
    Never(Ordering, Column),
    Distinct(Column),
    /// Its first item is also its last.
    Ring,
    Total(f64),
    /// As a graph, from each item's first part to the rest of it.
    Acyclic,
    Symmetric,
}

/// The part of each item that a habit is about.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Whole,
    Field(usize),
    /// All their fields in a row, as for spans that do not overlap.
    Flattened,
}

pub struct Habits(Vec<Habit>);

impl Habits {
    pub fn learn(
        container: Container,
        lists: &[Cow<[Value]>],
        item: Option<&Record>,
        hints: &Hints,
    ) -> Self {
        let fields = (0..item.map_or(0, Record::width)).map(Column::Field);
        let columns: Vec<_> = fields.chain([Column::Whole]).collect();
        let pairs: usize = lists.iter().map(|list| list.len().saturating_sub(1)).sum();
        let is_ordered =
            matches!(container, Container::List | Container::Tuple) && !hints.is_order_free;

        let mut habits = vec![Habit::Acyclic, Habit::Symmetric];
        if is_ordered && (pairs >= TELLING_PAIRS || hints.allows(Topic::Order)) {
            for column in columns.iter().copied().chain(item.map(|_| Column::Flattened)) {
                habits.extend(
                    [Ordering::Greater, Ordering::Less].map(|order| Habit::Never(order, column)),
                );
            }
        }
        if !hints.allows(Topic::Repeats) {
            habits.extend(columns.iter().copied().map(Habit::Distinct));
            habits.extend(item.map(|_| Habit::Never(Ordering::Equal, Column::Flattened)));
        }
        if hints.rules_out(Topic::Repeats) {
            habits.push(Habit::Distinct(Column::Flattened));
        }
        habits.extend((pairs >= TELLING_PAIRS).then_some(Habit::Ring));
        habits.extend(
            lists
                .first()
                .and_then(|list| total(list))
                .filter(|_| lists.len() >= 3)
                .map(Habit::Total),
        );
        habits.retain(|habit| lists.iter().all(|list| habit.is_kept(list, item)));
        Self(habits)
    }

    pub fn are_kept(&self, items: &[Value], item: Option<&Record>) -> bool {
        self.0.iter().all(|habit| habit.is_kept(items, item))
    }

    /// Sorts the items, or closes their ring, after a change.
    pub fn restore(&self, items: &mut [Value], item: Option<&Record>) {
        for habit in self.0.iter().rev() {
            match (*habit, &mut *items) {
                (Habit::Never(order @ (Ordering::Less | Ordering::Greater), column), items) => {
                    items.sort_by_cached_key(|own| column.cells(std::slice::from_ref(own), item));
                    if order == Ordering::Less {
                        items.reverse();
                    }
                }
                (Habit::Ring, [first, .., last]) => *last = first.clone(),
                _ => {}
            }
        }
    }
}

impl Habit {
    fn is_kept(self, items: &[Value], item: Option<&Record>) -> bool {
        match self {
            Self::Never(order, column) => {
                column.cells(items, item).windows(2).all(|pair| pair[0].cmp(&pair[1]) != order)
            }
            Self::Distinct(column) => {
                let mut cells = column.cells(items, item);
                cells.sort_unstable();
                cells.windows(2).all(|pair| pair[0] != pair[1])
            }
            Self::Ring => {
                items.first().zip(items.last()).is_none_or(|(first, last)| first.same(last))
            }
            Self::Total(wanted) => total(items).is_some_and(|total| (total - wanted).abs() < 1e-9),
            Self::Acyclic => is_acyclic(&edges(items)),
            Self::Symmetric => {
                let edges = edges(items);
                edges.iter().all(|(from, to)| edges.contains(&(to.clone(), from.clone())))
            }
        }
    }
}

/// A value as it sorts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    /// In millionths.
    Number(i128),
    Text(String),
    Row(Vec<Cell>),
}

impl Cell {
    fn new(value: &Value) -> Self {
        match (value.as_str(), sequence::items(value), magnitude(value)) {
            (Some(text), ..) => Self::Text(text.into()),
            (_, Some(items), _) => Self::Row(items.iter().map(Self::new).collect()),
            (.., Some(number)) => Self::Number((number * 1e6) as i128),
            _ => Self::Text(value.to_string()),
        }
    }
}

impl Column {
    fn cells(self, items: &[Value], item: Option<&Record>) -> Vec<Cell> {
        let field = |value, at| item?.field(value, at).map(Cell::new);
        match self {
            Self::Whole => items.iter().map(Cell::new).collect(),
            Self::Field(at) => items.iter().filter_map(|value| field(value, at)).collect(),
            Self::Flattened => items
                .iter()
                .flat_map(|value| value.items().unwrap_or_default())
                .map(Cell::new)
                .collect(),
        }
    }
}

fn total(items: &[Value]) -> Option<f64> {
    items.iter().map(Value::as_float).sum()
}

type Edges = HashSet<(String, String)>;

/// Between the names that the items open with.
fn edges(items: &[Value]) -> Edges {
    fn gather(value: &Value, names: &mut Vec<String>) {
        match sequence::items(value) {
            Some(items) => items.iter().for_each(|item| gather(item, names)),
            None => names.push(value.to_string()),
        }
    }
    let pairs = || items.iter().filter_map(|item| <&[Value; 2]>::try_from(item.items()?).ok());
    let nodes: HashSet<_> = pairs().map(|[from, _]| from.to_string()).collect();
    let mut edges = Edges::new();
    for [from, rest] in pairs() {
        let mut names = Vec::new();
        gather(rest, &mut names);
        edges.extend(
            names.into_iter().filter(|to| nodes.contains(to)).map(|to| (from.to_string(), to)),
        );
    }
    edges
}

fn is_acyclic(edges: &Edges) -> bool {
    let (mut waiting_for, mut successors) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (from, to) in edges {
        waiting_for.entry(from).or_insert(0);
        *waiting_for.entry(to).or_insert(0) += 1;
        successors.entry(from).or_default().push(to);
    }
    let mut ready: Vec<_> =
        waiting_for.iter().filter(|(_, count)| **count == 0).map(|(node, _)| *node).collect();
    while let Some(node) = ready.pop() {
        for next in successors.remove(node).unwrap_or_default() {
            let count = waiting_for.entry(next).or_insert(1);
            *count -= 1;
            ready.extend((*count == 0).then_some(next));
        }
    }
    successors.is_empty()
}
