//! Containers with a set layout, in which each position or key has a meaning of its own.

use std::collections::{BTreeMap, BTreeSet};

use super::relations::{Measures, Relations};
use super::sequence::Container;
use super::shape::Shape;
use super::{Dice, Place, Role};
use crate::model::Value;

/// A longer list is a sequence, even if its length never varies.
const LONGEST_UNNAMED: usize = 6;
const MOST_KEYS: usize = 24;

pub struct Record {
    container: Container,
    /// The word that a list opens with, where that says what follows, as in `["push", 3]`.
    tag: Option<Value>,
    fields: Vec<Field>,
    relations: Relations,
    /// Where three fields always make a year, a month and a day.
    date_at: Option<usize>,
}

struct Field {
    /// Absent in a list.
    key: Option<Value>,
    is_optional: bool,
    shape: Shape,
}

impl Record {
    /// One for each layout. Nothing if the values are sequences.
    pub fn learn_each(container: Container, values: &[Value], place: Place) -> Option<Vec<Self>> {
        if container == Container::Dict {
            return Some(vec![Self::learn(container, None, keys(values, place)?, values, place)]);
        }
        let mut layouts: BTreeMap<_, Vec<Value>> = BTreeMap::new();
        let is_tagged = is_tagged(values);
        for value in values {
            let items = value.items()?;
            let tag = items.first().and_then(Value::as_str).filter(|_| is_tagged);
            layouts.entry((tag, items.len())).or_default().push(value.clone());
        }
        let is_set = |(_, length): &(_, usize)| {
            let is_mixed = values.iter().filter_map(Value::items).any(is_mixed);
            (2..=LONGEST_UNNAMED).contains(length) && values.len() > 1
                || (is_mixed && *length <= MOST_KEYS)
        };
        let has_one_layout = layouts.len() == 1 && layouts.keys().all(is_set);
        let learn = |((tag, length), values): ((Option<&str>, usize), Vec<Value>)| {
            Self::learn(container, tag.map(Value::from), vec![None; length], &values, place)
        };
        (place.role == Role::Arguments || is_tagged || has_one_layout)
            .then(|| layouts.into_iter().map(learn).collect())
    }

    fn learn(
        container: Container,
        tag: Option<Value>,
        keys: Vec<Option<Value>>,
        values: &[Value],
        place: Place,
    ) -> Self {
        let field = |(at, key): (usize, Option<Value>)| {
            let own: Vec<_> =
                values.iter().filter_map(|value| part(value, at, &key)).cloned().collect();
            let parameter =
                place.hints.parameters.get(at).filter(|_| place.role == Role::Arguments);
            let name = key
                .as_ref()
                .and_then(Value::as_str)
                .or(parameter.map(String::as_str))
                .or(place.name);
            let role = if place.role == Role::Repeated { Role::Repeated } else { Role::Single };
            let shape = Shape::learn(&own, Place { name, role, ..place });
            Field { is_optional: own.len() < values.len(), key, shape }
        };
        let fields: Vec<_> = keys.into_iter().enumerate().map(field).collect();
        let mut record =
            Self { container, tag, fields, relations: Relations::default(), date_at: None };
        let measured: Vec<_> = values.iter().map(|value| record.measures(value)).collect();
        let first_ids: Vec<_> = record.fields.iter().map(|field| field.shape.id).collect();
        record.relations = Relations::in_record(&measured, &first_ids, place);
        record.date_at = (0..record.fields.len())
            .find(|at| values.iter().all(|value| record.has_date(value, *at)));
        record
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }

    pub fn field<'v>(&self, value: &'v Value, at: usize) -> Option<&'v Value> {
        part(value, at, &self.fields.get(at)?.key)
    }

    fn parts<'r>(
        &'r self,
        value: &'r Value,
    ) -> impl Iterator<Item = (usize, &'r Shape, &'r Value)> {
        let present =
            move |(at, field): (usize, &'r Field)| Some((at, &field.shape, self.field(value, at)?));
        self.fields.iter().enumerate().filter_map(present)
    }

    /// Without a part, an optional field is left out.
    fn with(&self, value: &Value, at: usize, part: Option<Value>) -> Value {
        let item = |(own, field): (usize, &Field)| {
            let part = if own == at { part.clone()? } else { self.field(value, own)?.clone() };
            Some(field.key.clone().map_or(part.clone(), |key| Value::Tuple([key, part].into())))
        };
        self.container.holding(self.fields.iter().enumerate().filter_map(item).collect())
    }

    pub fn fits(&self, value: &Value) -> bool {
        let has_its_tag =
            |items: &[Value]| self.tag.iter().zip(items).all(|(tag, first)| tag.same(first));
        Container::new(value) == Some(self.container)
            && value
                .items()
                .is_none_or(|items| items.len() == self.fields.len() && has_its_tag(items))
    }

    fn has_date(&self, value: &Value, at: usize) -> bool {
        let number = |offset| self.field(value, at + offset)?.as_int();
        let date = || {
            let year = i16::try_from(number(0)?).ok().filter(|year| *year >= 1000)?;
            jiff::civil::Date::new(year, number(1)?.try_into().ok()?, number(2)?.try_into().ok()?)
                .ok()
        };
        date().is_some()
    }

    fn measures(&self, value: &Value) -> Measures {
        let mut measures = Measures::default();
        self.measure(value, &mut measures);
        measures
    }

    pub fn measure(&self, value: &Value, measures: &mut Measures) {
        self.parts(value).for_each(|(_, shape, part)| shape.measure(part, measures));
    }

    pub fn admits(&self, value: &Value) -> bool {
        let is_admitted = |(at, field): (usize, &Field)| {
            self.field(value, at).map_or(field.is_optional, |part| field.shape.admits(part))
        };
        self.fields.iter().enumerate().all(is_admitted)
            && self.date_at.is_none_or(|at| self.has_date(value, at))
            && self.relations.hold(|| self.measures(value))
    }

    /// Its own relations are kept if a few tries allow.
    fn keeping_relations(&self, dice: &mut Dice, make: impl Fn(&mut Dice) -> Value) -> Value {
        let tries = if dice.strays() { 0 } else { 2 };
        let mut made = std::iter::repeat_with(|| make(dice)).take(tries);
        made.find(|value| self.relations.hold(|| self.measures(value)))
            .unwrap_or_else(|| make(dice))
    }

    pub fn fresh(&self, model: &Value, dice: &mut Dice) -> Value {
        self.keeping_relations(dice, |dice| {
            let untagged = self.parts(model).skip(self.tag.iter().count());
            untagged.fold(model.clone(), |value, (at, shape, _)| {
                self.with(&value, at, shape.fresh(dice))
            })
        })
    }

    pub fn vary(&self, value: &Value, dice: &mut Dice) -> Value {
        // A part that holds more has more to vary.
        let weight = |at| self.field(value, at).and_then(Container::new).map_or(1, |_| 3);
        let untagged = self.tag.iter().count()..self.fields.len();
        let choices: Vec<_> = untagged.flat_map(|at| std::iter::repeat_n(at, weight(at))).collect();
        let Some(at) = dice.pick(&choices) else { return value.clone() };
        let Field { is_optional, shape, .. } = &self.fields[at];
        self.keeping_relations(dice, |dice| {
            let part = match self.field(value, at) {
                Some(_) if *is_optional && dice.one_in(4) => None,
                Some(part) => Some(shape.vary(part, dice)),
                None => shape.fresh(dice),
            };
            self.with(value, at, part)
        })
    }

    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let simpler = |(at, shape, part): (usize, &Shape, &Value)| {
            let left_out = self.fields[at].is_optional.then_some(None);
            let parts = shape.simpler(part).into_iter().map(Some).chain(left_out);
            parts.map(|part| self.with(value, at, part)).collect::<Vec<_>>()
        };
        self.parts(value).skip(self.tag.iter().count()).flat_map(simpler).collect()
    }

    pub fn mirrored(&self, value: &Value) -> Value {
        self.parts(value).fold(value.clone(), |all, (at, shape, part)| {
            self.with(&all, at, Some(shape.mirrored(part)))
        })
    }
}

fn part<'v>(value: &'v Value, at: usize, key: &Option<Value>) -> Option<&'v Value> {
    match key {
        Some(key) => value.entry(key.as_str()?),
        None => value.items()?.get(at),
    }
}

fn is_mixed(items: &[Value]) -> bool {
    items.windows(2).any(|pair| pair[0].as_str().is_some() != pair[1].as_str().is_some())
}

/// Whether each list opens with one of a few words, which settles its length.
fn is_tagged(values: &[Value]) -> bool {
    let layout = |value: &'_ Value| {
        Some((value.items()?.first()?.as_str()?.to_owned(), value.items()?.len()))
    };
    let Some(layouts) = values.iter().map(layout).collect::<Option<BTreeSet<_>>>() else {
        return false;
    };
    let tags: BTreeSet<_> = layouts.iter().map(|(tag, _)| tag).collect();
    let lengths: BTreeSet<_> = layouts.iter().map(|(_, length)| length).collect();
    lengths.len() > 1 && tags.len() == layouts.len() && values.len() >= 2 * tags.len()
}

/// The keys of dicts that are records. Nothing if they map keys that vary to values that are alike.
fn keys(values: &[Value], place: Place) -> Option<Vec<Option<Value>>> {
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in values.iter().filter_map(Value::pairs).flatten() {
        let key = key.as_str().filter(|_| keys.len() <= MOST_KEYS)?;
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    let is_everywhere = |key: &&str| values.iter().all(|value| value.entry(key).is_some());
    let are_fixed = values.len() > 1 && !keys.is_empty() && keys.iter().all(is_everywhere);
    let are_named =
        keys.iter().filter(|key| place.hints.is_in_repair(key)).count() * 2 > keys.len();
    (place.role == Role::Arguments && keys.iter().any(is_everywhere) || are_fixed || are_named)
        .then(|| keys.into_iter().map(|key| Some(key.into())).collect())
}
