//! Varies a text, by its characters or by its runs of letters and of digits.

use super::{Choices, sequences};
use crate::model::Value;

/// Characters that programs tend to treat apart from the rest.
const SPECIAL: [char; 16] =
    [' ', ' ', '\t', '\n', '0', '1', 'a', 'z', 'A', 'Z', '-', '_', '.', ',', '\'', 'é'];

/// The ways to get another text.
#[derive(Clone, Copy)]
enum Edit {
    Characters,
    Runs,
    /// Changes a run of digits as a number.
    Number,
    /// Replaces a letter or a digit by another one.
    Letter,
    /// Changes the case of a character or a run.
    Case,
    /// Takes another text of the input, or of the code.
    Whole,
}

const EDITS: [Edit; 11] = {
    use Edit::*;
    [Characters, Characters, Characters, Runs, Runs, Runs, Number, Number, Letter, Case, Whole]
};

/// Returns a text with one change. `seen` holds the fixtures' values at its place.
pub fn vary(text: &str, seen: &[Value], choices: &mut Choices) -> Option<String> {
    let owned = |value: &Value| value.as_str().map(String::from);
    let any_text = |choices: &mut Choices| match choices.rng.u32(..8) {
        0 => choices.pick_constant(owned),
        1 => choices.pick(&SPECIAL).map(String::from),
        2 | 3 => choices.pick_nearby(owned),
        _ => choices.pick_as(seen, owned),
    };
    let edit = choices.pick(&EDITS)?;
    let split = match edit {
        Edit::Characters | Edit::Letter => characters,
        Edit::Case if choices.one_in(2) => characters,
        _ => runs,
    };
    let mut pieces = split(text);
    let numbers = positions(&pieces, |c| c.is_ascii_digit());
    match edit {
        Edit::Number if !numbers.is_empty() => {
            let at = choices.pick(&numbers)?;
            pieces[at] = other_number(&pieces[at], choices)?;
        }
        Edit::Letter => {
            let at = choices.pick(&positions(&pieces, |c| c.is_ascii_alphanumeric()))?;
            pieces[at] = match pieces[at].chars().next()? {
                '0'..='9' => choices.rng.digit(10),
                'a'..='z' => choices.rng.lowercase(),
                _ => choices.rng.uppercase(),
            }
            .into();
        }
        Edit::Case => {
            let at = choices.pick(&positions(&pieces, char::is_alphabetic))?;
            let upper = pieces[at].to_uppercase();
            pieces[at] = if upper == pieces[at] { upper.to_lowercase() } else { upper };
        }
        Edit::Whole => return any_text(choices),
        Edit::Characters | Edit::Runs | Edit::Number => {
            let other = split(&choices.pick_as(seen, owned).unwrap_or_default());
            let new_piece = |choices: &mut Choices| {
                let source = split(&any_text(choices)?);
                choices.pick(&source)
            };
            pieces = sequences::rearranged(pieces, other, new_piece, choices)?;
        }
    }
    Some(pieces.concat())
}

pub fn vary_bytes(bytes: &[u8], seen: &[Value], choices: &mut Choices) -> Option<Value> {
    let owned =
        |value: &Value| if let Value::Bytes(own) = value { Some(own.to_vec()) } else { None };
    let other = choices.pick_as(seen, owned).unwrap_or_default();
    let new_byte = |choices: &mut Choices| {
        let any = choices.rng.u8(..);
        choices.pick(&other).filter(|_| choices.one_in(2)).or(Some(any))
    };
    let varied = sequences::rearranged(bytes.to_vec(), other.clone(), new_byte, choices)?;
    Some(Value::Bytes(varied.into()))
}

/// Returns shorter versions of a text or of bytes, and none of any other value.
pub fn simpler(value: &Value) -> Vec<Value> {
    match value {
        Value::Str(text) => {
            let shorter =
                [runs(text), characters(text)].map(|pieces| sequences::shortened(&pieces));
            shorter.concat().iter().map(|pieces| pieces.concat().into()).collect()
        }
        Value::Bytes(bytes) => {
            sequences::shortened(bytes).into_iter().map(|own| Value::Bytes(own.into())).collect()
        }
        _ => Vec::new(),
    }
}

fn characters(text: &str) -> Vec<String> {
    text.chars().map(String::from).collect()
}

/// Splits a text into runs of letters, runs of digits and other single characters.
fn runs(text: &str) -> Vec<String> {
    let belong_together = |a: &char, b: &char| {
        (a.is_alphabetic() && b.is_alphabetic()) || (a.is_ascii_digit() && b.is_ascii_digit())
    };
    Vec::from_iter(text.chars()).chunk_by(belong_together).map(String::from_iter).collect()
}

/// Returns the positions of the pieces that start with such a character.
fn positions(pieces: &[String], is_wanted: fn(char) -> bool) -> Vec<usize> {
    (0..pieces.len()).filter(|at| pieces[*at].starts_with(is_wanted)).collect()
}

/// Returns other digits, usually as many as there were.
fn other_number(digits: &str, choices: &mut Choices) -> Option<String> {
    let number = i64::from(digits.parse::<u32>().ok()?);
    let same_width = 10_i64.checked_pow(digits.len().try_into().ok()?)?;
    let constant = choices.pick_constant(Value::as_int).filter(|own| (0..same_width).contains(own));
    let constant = constant.unwrap_or(number);
    let (any, lower) = (choices.rng.i64(0..same_width), choices.rng.i64(0..=number));
    let options = [
        number + 1,
        number - 1,
        0,
        1,
        same_width - 1,
        same_width,
        number * 10,
        constant,
        constant - 1,
        any,
        lower,
    ];
    let width = if choices.one_in(4) { 0 } else { digits.len() };
    Some(format!("{:0width$}", choices.pick(&options)?.abs()))
}
