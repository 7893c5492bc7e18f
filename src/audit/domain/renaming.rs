//! Changing one number or word wherever it stands in an input. Parts that were equal stay equal,
//! which changes made one place at a time almost never achieve.

use super::Dice;
use super::sequence::{self, Container};
use super::tokens::{Lexer, Symbol};
use crate::model::Value;

/// Nothing if the input has no whole number and no word.
pub fn renamed(input: &Value, dice: &mut Dice) -> Option<Value> {
    let mut names = Vec::new();
    gather(input, &mut names);
    let old = dice.pick(&names)?;
    let new = match old.parse::<i64>() {
        Ok(number) if !dice.one_in(3) => number.checked_add(dice.rng.i64(-3..=3))?.to_string(),
        _ => dice.pick(&names)?,
    };
    Some(swapped(input, &old, &new))
}

fn gather(value: &Value, names: &mut Vec<String>) {
    match value {
        Value::Int(number) => names.push(number.to_string()),
        Value::Str(text) => {
            let tokens = Lexer::default().tokens(text).into_iter();
            let words = tokens.filter(|token| !matches!(token.symbol, Symbol::Mark(_)));
            names.extend(words.map(|word| word.text.into()));
        }
        _ => sequence::items(value).unwrap_or_default().iter().for_each(|item| gather(item, names)),
    }
}

/// Each of the two names in place of the other.
fn swapped(value: &Value, one: &str, other: &str) -> Value {
    let swap = |name: &str| match name {
        _ if name == one => other.to_owned(),
        _ if name == other => one.to_owned(),
        _ => name.to_owned(),
    };
    match (value, Container::new(value).zip(sequence::items(value))) {
        (Value::Int(number), _) => Value::Int(swap(&number.to_string()).parse().unwrap_or(*number)),
        (Value::Str(text), _) => {
            let tokens = Lexer::default().tokens(text);
            tokens.iter().map(|token| swap(token.text)).collect::<String>().into()
        }
        (_, Some((container, items))) => {
            container.holding(items.iter().map(|item| swapped(item, one, other)).collect())
        }
        (_, None) => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::literal;

    #[test]
    fn a_name_changes_wherever_it_stands_whole() {
        for (input, one, other, renamed) in [
            ("['1.10', '1', 1, 2]", "1", "2", "['2.10', '2', 2, 1]"),
            ("{'pen': ['pen', 'pens', 3]}", "pen", "ink", "{'ink': ['ink', 'pens', 3]}"),
            ("(3, 'pen', 3.0)", "3", "pen", "(3, '3', 3.0)"),
        ] {
            assert_eq!(swapped(&literal::parse(input).unwrap(), one, other).to_string(), renamed);
        }
    }
}
