//! What the values at one place in the inputs are like.

use std::collections::{BTreeMap, HashSet};

use super::numbers::Numbers;
use super::record::Record;
use super::relations::Measures;
use super::scale::Unit;
use super::sequence::{Container, Sequence};
use super::texts::Texts;
use super::{Dice, Place};
use crate::model::Value;

pub struct Shape {
    pub id: usize,
    /// One for each kind of value. Others, such as `None`, are allowed just as they were seen.
    forms: Vec<Form>,
    seen: Vec<Value>,
    seen_leaves: HashSet<String>,
}

enum Form {
    Numbers(Numbers),
    Texts(Box<Texts>),
    Record(Record),
    Sequence(Box<Sequence>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Number(Unit),
    Text,
    Container(Container),
}

impl Shape {
    pub fn learn(values: &[Value], place: Place) -> Self {
        let id = place.shapes.replace(place.shapes.get() + 1);
        let are_dates =
            values.iter().filter(|value| value.as_str().is_some()).all(Unit::is_date_text);
        let mut by_kind: BTreeMap<Kind, Vec<Value>> = BTreeMap::new();
        for value in values {
            let kind = match (value, Unit::new(value), Container::new(value)) {
                (Value::Str(_), ..) if !are_dates => Kind::Text,
                (_, Some(unit), _) => Kind::Number(unit),
                (.., Some(container)) => Kind::Container(container),
                _ => continue,
            };
            by_kind.entry(kind).or_default().push(value.clone());
        }
        let forms = |(kind, values): (Kind, Vec<Value>)| match kind {
            Kind::Number(unit) => {
                Vec::from_iter(Numbers::learn(unit, &values, place).map(Form::Numbers))
            }
            Kind::Text => vec![Form::Texts(Texts::learn(&values, place).into())],
            Kind::Container(container) => match Record::learn_each(container, &values, place) {
                Some(records) => records.into_iter().map(Form::Record).collect(),
                None => vec![Form::Sequence(Sequence::learn(id, container, &values, place).into())],
            },
        };
        let mut seen = values.to_vec();
        if seen.iter().any(|value| value.as_bool().is_some()) {
            seen.extend([Value::Bool(true), Value::Bool(false)]);
        }
        let leaves = seen.iter().filter(|value| Container::new(value).is_none());
        Self {
            id,
            forms: by_kind.into_iter().flat_map(forms).collect(),
            seen_leaves: leaves.map(Value::to_string).collect(),
            seen,
        }
    }

    fn form(&self, value: &Value) -> Option<&Form> {
        self.forms.iter().find(|form| match form {
            Form::Numbers(numbers) => numbers.scale.ticks(value).is_some(),
            Form::Texts(_) => value.as_str().is_some(),
            Form::Record(record) => record.fits(value),
            Form::Sequence(sequence) => Container::new(value) == Some(sequence.container),
        })
    }

    /// If all its values are records of one kind.
    pub fn as_record(&self) -> Option<&Record> {
        if let [Form::Record(record)] = &self.forms[..] { Some(record) } else { None }
    }

    pub fn admits(&self, value: &Value) -> bool {
        let was_seen = || self.seen_leaves.contains(&value.to_string());
        match self.form(value) {
            Some(Form::Numbers(numbers)) => numbers.admits(value) || was_seen(),
            Some(Form::Texts(texts)) => {
                texts.admits(value.as_str().unwrap_or_default()) || was_seen()
            }
            Some(Form::Record(record)) => record.admits(value),
            Some(Form::Sequence(sequence)) => sequence.admits(value),
            None => was_seen(),
        }
    }

    pub fn vary(&self, value: &Value, dice: &mut Dice) -> Value {
        let varied = match self.form(value) {
            _ if dice.one_in(10) => None,
            Some(Form::Numbers(numbers)) => numbers.vary(value, dice),
            Some(Form::Texts(texts)) => value.as_str().map(|text| texts.vary(text, dice).into()),
            Some(Form::Record(record)) => Some(record.vary(value, dice)),
            Some(Form::Sequence(sequence)) => Some(sequence.vary(value, dice)),
            None => None,
        };
        varied.or_else(|| dice.pick(&self.seen)).unwrap_or_else(|| value.clone())
    }

    /// A value for this place, made anew. Nothing if none was ever seen here.
    pub fn fresh(&self, dice: &mut Dice) -> Option<Value> {
        let model = dice.pick(&self.seen)?;
        Some(match self.form(&model) {
            Some(Form::Numbers(numbers)) if dice.one_in(2) => numbers.draw(dice).unwrap_or(model),
            Some(Form::Record(record)) if !dice.one_in(4) => record.fresh(&model, dice),
            Some(Form::Sequence(sequence)) if dice.one_in(2) => sequence.fresh(dice),
            Some(_) if !dice.one_in(3) => self.vary(&model, dice),
            Some(_) | None => model,
        })
    }

    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        match self.form(value) {
            Some(Form::Numbers(numbers)) => {
                let whole = value.as_float().map(|number| Value::Int(number as i64));
                let mut simpler = numbers.simpler(value);
                simpler.extend(whole.filter(|whole| self.form(whole).is_some()));
                simpler
            }
            Some(Form::Texts(texts)) => texts
                .simpler(value.as_str().unwrap_or_default())
                .into_iter()
                .map(Value::from)
                .collect(),
            Some(Form::Record(record)) => {
                let mut simpler = record.simpler(value);
                simpler.extend(self.seen.iter().find(|seen| matches!(seen, Value::None)).cloned());
                simpler
            }
            Some(Form::Sequence(sequence)) => sequence.simpler(value),
            None => Vec::new(),
        }
    }

    pub fn mirrored(&self, value: &Value) -> Value {
        match self.form(value) {
            Some(Form::Record(record)) => record.mirrored(value),
            Some(Form::Sequence(sequence)) => sequence.mirrored(value),
            _ => value.clone(),
        }
    }

    pub fn measure(&self, value: &Value, measures: &mut Measures) {
        match self.form(value) {
            Some(Form::Record(record)) => record.measure(value, measures),
            Some(Form::Sequence(sequence)) => sequence.measure(value, measures),
            Some(Form::Numbers(_) | Form::Texts(_)) => measures.add_leaf(self.id, value),
            None => {}
        }
    }
}
