//! Builds the leak patterns of hidden checks: a check's label, input and expected value, in order.

use std::iter;

use aho_corasick::AhoCorasick;

use super::plain;
use super::source::is_insignificant;
use crate::model::value::json;
use crate::model::{Case, FieldText, Fixture, Keyword, Value};

/// The shortest pattern without brackets. A shorter one could match ordinary text.
const SHORTEST_BARE_CHECK: usize = 12;

/// The leak pattern for one way of writing a hidden check.
pub struct CheckPattern {
    /// The text to look for, as [`without_separators`] returns it.
    pub text: Vec<u8>,
    /// The label and what follows it. A mechanism's checks share a few keywords, and prose has
    /// none.
    pub keyword: Keyword,
}

impl CheckPattern {
    /// Returns the patterns of a case's hidden checks, as written in a file of checks, a member's
    /// page and a member's record. A check that is also a public fixture is no secret, and has
    /// none.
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
        let normalize = |text: &[u8]| without_separators(&plain::unescaped(text));
        let label = normalize(check.label.to_label().as_bytes());
        let in_python = format!("{}{}", check.input, check.expected).into_bytes();
        let in_json = [&check.input, &check.expected].map(json::to_vec).concat();
        let mut patterns = Vec::new();
        let mut add = |text: Vec<u8>, keyword_length: usize| {
            let keyword = Keyword::from_suffix(&text[..keyword_length.min(text.len())]);
            patterns.extend(keyword.map(|keyword| Self { text, keyword }));
        };
        let in_row = "(".len() + label.len() + 1;
        add([b"(", &label[..], &normalize(&in_python), b")"].concat(), in_row);
        if let Some(row) = written {
            add(normalize(row.as_bytes()), in_row);
        }
        for values in [in_python, in_json] {
            let bare = [&label[..], &normalize(&values)].concat();
            if bare.len() >= SHORTEST_BARE_CHECK {
                add(bare, label.len() + 1);
            }
        }
        let in_record = check.to_exact_value();
        let mut sorted: Vec<_> =
            in_record.fields().map(|(key, value)| (key, value.clone())).collect();
        sorted.sort_by_key(|(key, _)| *key);
        for fields in [Value::dict(sorted), in_record] {
            add(normalize(&json::to_vec(&fields)), "{check:".len() + label.len() + "input:".len());
        }
        patterns
    }
}

/// Returns the paths of the case's own fields, stages included, that hold any of these patterns.
pub fn fields_holding(patterns: &[CheckPattern], case: &Case) -> Box<[String]> {
    let automaton = || AhoCorasick::new(patterns.iter().map(|pattern| &pattern.text)).ok();
    let Some(automaton) = (!patterns.is_empty()).then(automaton).flatten() else {
        return Box::default();
    };
    let mut record = case.record.clone();
    record.drop_hidden_checks();
    let holds_one = |field: &FieldText| {
        plain::decodings(&field.text)
            .iter()
            .any(|text| automaton.is_match(&without_separators(text)))
    };
    record.texts().into_iter().filter(holds_one).map(|field| field.path).collect()
}

/// Drops the blanks, quotes and separators that differ between lists, tables and formatters.
pub fn without_separators(plain: &[u8]) -> Vec<u8> {
    let is_kept = |byte: &u8| !is_insignificant(*byte) && !matches!(byte, b',' | b'|');
    plain.iter().copied().filter(is_kept).collect()
}
