//! Recognises a hidden check in any text: its label, its input and its expected value, in that order.

use std::iter;

use aho_corasick::AhoCorasick;

use super::plain;
use super::script::is_incidental;
use crate::model::value::json;
use crate::model::{Case, Clue, FieldText, Fixture, Value};

/// Without its brackets, a shorter check could be any text.
const SHORTEST_BARE_CHECK: usize = 12;

/// One way in which a hidden check is written.
pub struct CheckPattern {
    /// In the form that [`squeezed`] gives.
    pub text: Vec<u8>,
    /// Its label and what comes next. A mechanism's checks share a few of these, and prose has none.
    pub clue: Clue,
}

impl CheckPattern {
    /// Gives the patterns of a case's hidden checks, as a file of them, a member's page and a
    /// member's record spell them. A check that is also one of its fixtures is no secret.
    pub fn all_of(case: &Case) -> Vec<Self> {
        let Some(hidden) = &case.hidden else { return Vec::new() };
        let broken = &case.stages.broken;
        let tables = broken.outline.tables.iter().flat_map(|tables| tables.iter());
        let public: Vec<_> =
            tables.chain(&broken.fixtures).flat_map(|table| table.iter()).collect();
        let is_public = |check: &Fixture| {
            public
                .iter()
                .any(|fixture| fixture.label.same(&check.label) && fixture.input.same(&check.input))
        };
        let written =
            hidden.file.iter().flat_map(|file| file.rows.iter()).map(|row| Some(&*row.text));
        let checks = hidden.checks.iter().zip(written.chain(iter::repeat(None)));
        checks
            .filter(|(check, _)| !is_public(check))
            .flat_map(|(check, row)| Self::of(check, row))
            .collect()
    }

    fn of(check: &Fixture, written: Option<&str>) -> Vec<Self> {
        let squeeze = |text: &[u8]| squeezed(&plain::unescaped(text));
        let label = squeeze(check.label.to_label().as_bytes());
        let in_python = format!("{}{}", check.input, check.expected).into_bytes();
        let in_json = [&check.input, &check.expected].map(json::to_vec).concat();
        let mut patterns = Vec::new();
        let mut add = |text: Vec<u8>, clue_length: usize| {
            let clue = Clue::ending(&text[..clue_length.min(text.len())]);
            patterns.extend(clue.map(|clue| Self { text, clue }));
        };
        let in_row = "(".len() + label.len() + 1;
        add([b"(", &label[..], &squeeze(&in_python), b")"].concat(), in_row);
        if let Some(row) = written {
            add(squeeze(row.as_bytes()), in_row);
        }
        for values in [in_python, in_json] {
            let bare = [&label[..], &squeeze(&values)].concat();
            if bare.len() >= SHORTEST_BARE_CHECK {
                add(bare, label.len() + 1);
            }
        }
        let in_record = check.to_exact_value();
        let mut sorted: Vec<_> =
            in_record.fields().map(|(key, value)| (key, value.clone())).collect();
        sorted.sort_by_key(|(key, _)| *key);
        for fields in [Value::dict(sorted), in_record] {
            add(squeeze(&json::to_vec(&fields)), "{check:".len() + label.len() + "input:".len());
        }
        patterns
    }
}

/// Gives the paths of the case's own fields that hold any of these patterns, its stages included.
pub fn fields_holding(patterns: &[CheckPattern], case: &Case) -> Box<[String]> {
    let automaton = || AhoCorasick::new(patterns.iter().map(|pattern| &pattern.text)).ok();
    let Some(automaton) = (!patterns.is_empty()).then(automaton).flatten() else {
        return Box::default();
    };
    let mut record = case.record.clone();
    record.drop_hidden_checks();
    let holds_one = |field: &FieldText| {
        plain::readings(&field.text).iter().any(|text| automaton.is_match(&squeezed(text)))
    };
    record.texts().into_iter().filter(holds_one).map(|field| field.path).collect()
}

/// Drops the blanks, quotes and separators that differ between a list, a table and a formatter's output.
pub fn squeezed(plain: &[u8]) -> Vec<u8> {
    plain
        .iter()
        .copied()
        .filter(|&byte| !is_incidental(byte) && !matches!(byte, b',' | b'|'))
        .collect()
}
