//! Finds near misses: marker paths that match no field, but resemble one that would stay public.

use std::collections::BTreeSet;

use super::marker::{can_be_withheld, holds_repair, is_typo_of};
use crate::model::words::clip;
use crate::model::{Kind, Marker, Problem, Prose, Value, names};

/// Deeper or longer paths are not typed by hand, and each costs a comparison per marker path.
const PATH_DEPTH_LIMIT: usize = 6;
const PATH_LENGTH_LIMIT: usize = 200;
const PATH_COUNT_LIMIT: usize = 100;

/// Returns an error for the marker's first near miss. It is only a warning in a record that was
/// published before: there the named field is gone, and a similar one may be meant to stay.
pub fn near_miss(record: &Value, marker: &Marker) -> Option<Problem> {
    let (path, field) =
        misspelt_repair(record, marker).or_else(|| misspelt_path(record, marker))?;

    let (path, field) = (clip(path, 100), clip(&field, 100));
    let message = format!(
        "the marker withholds `{path}`, but the field is named `{field}`, and would be public"
    );
    let was_published = marker.repair && !holds_repair(record);
    let problem = if was_published { Problem::warning } else { Problem::error };
    Some(problem(Kind::Gating, message).remedy(format!(
        "write \"{field}\" in `member_only.fields`, or correct the name that is wrong"
    )))
}

/// Finds a field such as `repairs` in a record that lacks the one that gating always withholds.
/// Returns the withheld path and the field.
fn misspelt_repair(record: &Value, marker: &Marker) -> Option<(&'static str, String)> {
    let mut missing = [Prose::Repair.key(), "harness"]
        .into_iter()
        .filter(|path| marker.repair && record.entry(path).is_none());
    missing.find_map(|path| {
        let mut keys = record.fields().map(|(key, _)| key).filter(|key| is_typo_of(key, path));
        let public = keys.find(|key| !marker.covers(&key.trim().to_ascii_lowercase()))?;
        Some((path, public.into()))
    })
}

/// Finds a path listed in the marker that nearly matches a field. Returns the path and the field.
fn misspelt_path<'m>(record: &Value, marker: &'m Marker) -> Option<(&'m str, String)> {
    let mut paths = marker.extra_paths().take(PATH_COUNT_LIMIT).peekable();
    paths.peek()?;
    let mut fields = BTreeSet::new();
    collect_paths(record, "", PATH_DEPTH_LIMIT, &mut fields);
    paths.find_map(|path| Some((path, intended_field(path, &fields, marker)?.into())))
}

/// Returns the public field that `path` probably means, if it matches none exactly.
fn intended_field<'f>(
    path: &str,
    fields: &'f BTreeSet<String>,
    marker: &Marker,
) -> Option<&'f str> {
    let is_position = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let named = path.split('.').filter(|part| !is_position(part)).collect::<Vec<_>>().join(".");
    if fields.contains(path) || fields.contains(&named) || named.len() > PATH_LENGTH_LIMIT {
        return None;
    }
    let mut public = fields.iter().filter(|field| can_be_withheld(field) && !marker.covers(field));
    public.find(|field| is_near(&named, field)).map(String::as_str)
}

/// Tells whether `path` names `field` apart from a typo or two, word separators, or parent fields.
fn is_near(path: &str, field: &str) -> bool {
    let normalize = |text: &str| names::fold_lookalikes(text).replace(['_', '-', ' '], "");
    let last_part = |text: &str| normalize(text.rsplit('.').next().unwrap_or(text));
    let allowed_typos = match last_part(path).chars().count() {
        0..=2 => 0,
        3..=7 => 1,
        _ => 2,
    };
    let ends_in =
        |whole: &str, end: &str| whole.strip_suffix(end).is_some_and(|rest| rest.ends_with('.'));
    // In `case.md` that field has no name, and is known as the notes.
    let means_notes = path == "notes" && field == Prose::Notes.key();
    means_notes
        || ends_in(field, path)
        || ends_in(path, field)
        || strsim::osa_distance(&normalize(path), &normalize(field)) <= allowed_typos
}

/// Adds each field's path as a marker spells it: in lower case, and without list positions.
fn collect_paths(value: &Value, parent: &str, depth: usize, paths: &mut BTreeSet<String>) {
    for item in value.items().unwrap_or_default() {
        collect_paths(item, parent, depth, paths);
    }
    for (key, inner) in
        value.fields().filter(|(key, _)| parent.len() + key.len() <= PATH_LENGTH_LIMIT)
    {
        let path = format!("{parent}{}", key.trim().to_ascii_lowercase());
        if depth > 1 {
            collect_paths(inner, &format!("{path}."), depth - 1, paths);
        }
        paths.insert(path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::json;

    #[test]
    fn a_near_miss_names_the_intended_field() {
        let record = r#"{"title": 1, "Hints": [{"text": 2}], "worked_solution": 3, "a": 4, "b": {"seed": 5, "c": {"d": 6}}, "notes_markdown": 7}"#;
        let record = json::parse(record.as_bytes()).unwrap();
        for (path, meant) in [
            ("hint", Some("hints")),
            ("hints.txet", Some("hints.text")),
            ("hint.0.text", Some("hints.text")),
            ("worked-soluton", Some("worked_solution")),
            ("h\u{456}nts", Some("hints")),
            ("notes", Some("notes_markdown")),
            ("c.d", Some("b.c.d")),
            ("seed", Some("b.seed")),
            ("hints.0.text", None),
            ("titles", None),
            ("z", None),
            ("tests", None),
        ] {
            let marker = Marker { fields: [path.into()].into(), ..Marker::default() };
            let remedy = near_miss(&record, &marker).and_then(|problem| problem.remedy);
            assert_eq!(remedy.as_deref().and_then(|text| text.split('"').nth(1)), meant, "{path}");
        }
    }
}
