//! Marker paths that withhold nothing, beside a field that they were probably meant for.

use std::collections::BTreeSet;

use super::marker::{can_be_withheld, holds_repair, is_slip_for};
use crate::model::words::clip;
use crate::model::{Kind, Marker, Problem, Prose, Value, names};

/// Deeper or longer paths are not typed by hand, and each costs a comparison per marker path.
const DEEPEST_PATH: usize = 6;
const LONGEST_PATH: usize = 200;
const MOST_PATHS: usize = 100;

/// A warning in a record that has been published before, where the field that a path named is gone,
/// and one like it may be meant to stay.
pub fn near_miss(record: &Value, marker: &Marker) -> Option<Problem> {
    let (path, field) =
        misspelt_repair(record, marker).or_else(|| misspelt_path(record, marker))?;

    let (path, field) = (clip(path, 100), clip(&field, 100));
    let message = format!(
        "the marker withholds `{path}`, but the field is named `{field}`, and would be public"
    );
    let problem = if marker.repair && !holds_repair(record) {
        Problem::warning(Kind::Gating, message)
    } else {
        Problem::error(Kind::Gating, message)
    };
    Some(problem.remedy(format!(
        "write \"{field}\" in `member_only.fields`, or correct the name that is wrong"
    )))
}

/// A field such as `repairs`, in a record that lacks the one that gating always withholds.
fn misspelt_repair(record: &Value, marker: &Marker) -> Option<(&'static str, String)> {
    let mut lacking = [Prose::Repair.key(), "harness"]
        .into_iter()
        .filter(|path| marker.repair && record.entry(path).is_none());
    lacking.find_map(|path| {
        let mut keys = record.fields().map(|(key, _)| key).filter(|key| is_slip_for(key, path));
        let public = keys.find(|key| !marker.covers(&key.trim().to_ascii_lowercase()))?;
        Some((path, public.into()))
    })
}

fn misspelt_path<'m>(record: &Value, marker: &'m Marker) -> Option<(&'m str, String)> {
    let mut paths = marker.further_paths().take(MOST_PATHS).peekable();
    paths.peek()?;
    let mut fields = BTreeSet::new();
    collect_paths(record, "", DEEPEST_PATH, &mut fields);
    paths.find_map(|path| Some((path, meant_by(path, &fields, marker)?.into())))
}

fn meant_by<'f>(path: &str, fields: &'f BTreeSet<String>, marker: &Marker) -> Option<&'f str> {
    let is_position = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let named = path.split('.').filter(|part| !is_position(part)).collect::<Vec<_>>().join(".");
    if fields.contains(path) || fields.contains(&named) || named.len() > LONGEST_PATH {
        return None;
    }
    let mut public = fields.iter().filter(|field| can_be_withheld(field) && !marker.covers(field));
    public.find(|field| is_near(&named, field)).map(String::as_str)
}

/// But for a typing mistake or two, the signs between its words, or the field that it lies in.
fn is_near(path: &str, field: &str) -> bool {
    let bare = |text: &str| names::by_looks(text).replace(['_', '-', ' '], "");
    let last_part = |text: &str| bare(text.rsplit('.').next().unwrap_or(text));
    let slips = match last_part(path).chars().count() {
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
        || strsim::osa_distance(&bare(path), &bare(field)) <= slips
}

/// As a marker spells them: in lower case, and passing through lists.
fn collect_paths(value: &Value, parent: &str, depth: usize, paths: &mut BTreeSet<String>) {
    for item in value.items().unwrap_or_default() {
        collect_paths(item, parent, depth, paths);
    }
    for (key, inner) in value.fields().filter(|(key, _)| parent.len() + key.len() <= LONGEST_PATH) {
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
    fn a_path_that_misses_is_told_what_it_missed() {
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
