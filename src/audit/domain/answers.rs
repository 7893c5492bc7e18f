//! What the repair's answers to the fixtures are like. One of a new kind, or a first one below
//! zero, is most often what a program makes of an input that it was never meant for.

use std::collections::HashSet;

use crate::audit::hints::{Hints, Topic};
use crate::model::Value;

pub struct Answers {
    /// Absent if any will do.
    kinds: Option<HashSet<&'static str>>,
    may_be_negative: bool,
    may_hold_none: bool,
}

fn is_negative(value: &Value) -> bool {
    value.as_float().is_some_and(|number| number < 0.0)
}

fn holds_none(answer: &Value) -> bool {
    !matches!(answer, Value::None) && answer.contains(|part| matches!(part, Value::None))
}

fn kind(answer: &Value) -> &'static str {
    if answer.as_float().is_some() { "a number" } else { answer.kind() }
}

impl Answers {
    pub fn learn(answers: &[&Value], hints: &Hints) -> Self {
        let names_others = hints.allows(Topic::NoAnswer);
        Self {
            kinds: (!names_others).then(|| answers.iter().copied().map(kind).collect()),
            may_hold_none: answers.iter().any(|answer| holds_none(answer)),
            may_be_negative: names_others
                || answers.iter().any(|answer| answer.contains(is_negative)),
        }
    }

    pub fn admit(&self, input: &Value, answer: &Value) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(kind(answer)))
            && (self.may_hold_none || !holds_none(answer))
            && (self.may_be_negative
                || !answer.contains(is_negative)
                || input.contains(is_negative))
    }
}
