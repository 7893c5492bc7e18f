//! Reads a record's `member_only` marker. Anything doubtful is an error, and never "not gated".

use crate::model::words::clip;
use crate::model::{
    FaultyPart, Kind, Marker, Problem, Prose, Result, RunnerSettings, Stage, Value, names,
};

/// The fields that keep content private, so that a typo in one's name would publish it.
pub const PRIVACY_FIELDS: [&str; 3] = [Marker::KEY, "visibility", "withdrawn"];
/// The fields that a marker cannot withhold: every page needs them, or gives them away.
const ALWAYS_PUBLIC: [&str; 14] = [
    "id",
    "title",
    "category",
    "family",
    "variant",
    "checks",
    "solver",
    RunnerSettings::KEY,
    "fixtures",
    "visibility",
    "withdrawn",
    Marker::KEY,
    "implementations",
    "verification",
];

pub fn read(record: &Value) -> Result<Option<Marker>> {
    refuse_misspelt_keys(record)?;
    refuse_misplaced(record)?;
    let Some(written) = record.get(Marker::KEY) else { return Ok(None) };
    let mut keys = written.fields().map(|(key, _)| key);
    if let Some(key) = keys.find(|key| !["stages", "fields", "note"].contains(key)) {
        return Err(invalid_marker(format!("it has the unknown key `{}`", clip(key, 40))));
    }
    let mut marker = Marker { note: written.text("note").map(str::to_owned), ..Marker::default() };
    for stage in text_list(written, "stages")? {
        if !stage.eq_ignore_ascii_case(Stage::Fixed.name()) {
            let stage = clip(stage, 40);
            let cause = format!("it names the stage \"{stage}\", and only `fixed` can be withheld");
            return Err(invalid_marker(cause));
        }
        marker.repair = true;
    }
    for path in text_list(written, "fields")? {
        withhold(&mut marker, path.to_ascii_lowercase())?;
    }
    if !marker.repair
        && let Some(path) = marker.fields.iter().find(|path| looks_like_repair_path(path))
    {
        let path = clip(path, 60);
        return Err(invalid_marker(format!("\"{path}\" looks like a misspelt path to the repair")));
    }
    if marker.paths().next().is_none() {
        return Err(invalid_marker("it names no stage and no field".into()));
    }
    Ok(Some(marker))
}

fn refuse_misspelt_keys(record: &Value) -> Result<()> {
    for (key, _) in record.fields() {
        if let Some(meant) = PRIVACY_FIELDS.into_iter().find(|meant| is_typo_of(key, meant)) {
            let message = format!(
                "the field `{key}` looks like `{meant}`, so Casebook cannot tell what to withhold"
            );
            return Err(Problem::error(Kind::Gating, message).remedy(format!("spell it `{meant}`")));
        }
    }
    Ok(())
}

/// Refuses a marker nested inside a record, since only one at the top level counts.
fn refuse_misplaced(record: &Value) -> Result<()> {
    let has_marker =
        |value: &Value| value.get(Marker::KEY).is_some_and(|found| found.as_bool() != Some(false));
    for section in ["implementations", "verification", "provenance"] {
        let Some(fields) = record.get(section) else { continue };
        if has_marker(fields) || fields.fields().any(|(_, inner)| has_marker(inner)) {
            let cause = format!("it stands inside `{section}`, and not at the top of the record");
            return Err(invalid_marker(cause));
        }
    }
    Ok(())
}

/// Tells whether a marker could withhold this dotted path as a field, apart from the repair.
pub fn can_be_withheld(path: &str) -> bool {
    let mut marker = Marker::default();
    withhold(&mut marker, path.to_ascii_lowercase()).is_ok() && !marker.repair
}

/// Tells whether a record includes its repair. A gated record that was published does not.
pub fn holds_repair(record: &Value) -> bool {
    let lacks_stage = record
        .get("implementations")
        .is_some_and(|stages| stages.get(Stage::Fixed.name()).is_none());
    !lacks_stage || record.get(Prose::Repair.key()).is_some()
}

/// Adds a dotted path to `marker`, or fails if that path cannot be withheld.
fn withhold(marker: &mut Marker, path: String) -> Result<()> {
    match path.split('.').collect::<Vec<_>>()[..] {
        ["implementations" | "verification", "fixed", ..] => {
            marker.repair = true;
            return Ok(());
        }
        ["verification", "broken" | "attempt", "stdout" | "stderr" | "elapsed_ms"] => {}
        [field, ..] if ALWAYS_PUBLIC.contains(&field) => {
            let path = clip(&path, 60);
            return Err(invalid_marker(format!(
                "it withholds `{path}`, which a public page needs"
            )));
        }
        ref parts if parts.contains(&"") || path.contains(['*', '[', '/', ',']) => {
            return Err(invalid_marker(format!("\"{}\" is not a dotted path", clip(&path, 60))));
        }
        _ => {}
    }
    marker.fields.insert(path);
    Ok(())
}

fn text_list<'v>(marker: &'v Value, key: &str) -> Result<Vec<&'v str>> {
    let Some(list) = marker.get(key) else { return Ok(Vec::new()) };
    let names = list
        .items()
        .and_then(|items| items.iter().map(|item| item.as_str().map(str::trim)).collect());
    names.ok_or_else(|| invalid_marker(format!("its `{key}` is not a list of text")))
}

/// Tells whether `name` differs from `meant`, but only by letter case and a typo or two.
pub fn is_typo_of(name: &str, meant: &str) -> bool {
    let allowed_typos = if meant.len() > 9 { 2 } else { 1 };
    // Reject cheaply first: this runs for every key of every record.
    let starts_alike =
        name.trim().get(..1).is_some_and(|first| first.eq_ignore_ascii_case(&meant[..1]));
    if name == meant
        || (name.is_ascii()
            && (!starts_alike || name.trim().len().abs_diff(meant.len()) > allowed_typos))
    {
        return false;
    }
    let normalized = names::fold_lookalikes(name);
    normalized.len().abs_diff(meant.len()) <= allowed_typos
        && normalized.starts_with(&meant[..1])
        && strsim::osa_distance(&normalized, meant) <= allowed_typos
}

/// Tells whether a path that does not withhold the repair was probably meant to.
fn looks_like_repair_path(path: &str) -> bool {
    let first = path.split('.').next().unwrap_or(path);
    first.ends_with("fixed")
        || ["implementations", "verification", "repair", "harness"]
            .iter()
            .any(|meant| is_typo_of(first, meant))
}

fn invalid_marker(cause: String) -> Problem {
    Problem::error(Kind::Gating, format!("the `{}` marker cannot be applied: {cause}", Marker::KEY))
        .about(FaultyPart::Field(Marker::KEY))
        .remedy(r#"write "member_only": {"stages": ["fixed"]}; to keep a whole case private, set `visibility`"#)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::json;

    fn marker_in(record: &str) -> Result<Option<Marker>> {
        read(&json::parse(record.as_bytes()).unwrap())
    }

    #[test]
    fn a_marker_is_understood_however_it_names_the_repair() {
        for (written, repair, fields) in [
            (r#"{"stages": [" Fixed "]}"#, true, &[][..]),
            (r#"{"fields": ["Implementations.fixed.source"]}"#, true, &[]),
            (r#"{"fields": ["Hints"], "stages": null}"#, false, &["hints"]),
            (
                r#"{"fields": ["verification.broken.stderr"]}"#,
                false,
                &["verification.broken.stderr"],
            ),
        ] {
            let marker = marker_in(&format!(r#"{{"member_only": {written}}}"#)).unwrap().unwrap();
            assert_eq!(marker.repair, repair, "{written}");
            assert!(marker.fields.iter().eq(fields), "{written}");
        }
        assert_eq!(marker_in(r#"{"member_only": null, "members": 3}"#), Ok(None));
    }

    #[test]
    fn a_doubtful_marker_is_an_error() {
        for record in [
            r#"{"member_only": true}"#,
            r#"{"member_only": {}}"#,
            r#"{"member_only": {"stage": ["fixed"]}}"#,
            r#"{"member_only": {"stages": "fixed"}}"#,
            r#"{"member_only": {"stages": ["attempt"]}}"#,
            r#"{"member_only": {"fields": ["title"]}}"#,
            r#"{"member_only": {"fields": ["hints[0]"]}}"#,
            r#"{"member_only": {"fields": ["implementation.fixed"]}}"#,
            r#"{"members_only": {"stages": ["fixed"]}}"#,
            r#"{"Visibility": "private"}"#,
            r#"{"\ufeffm\u0435mber_\u043enly": {"stages": ["fixed"]}}"#,
            r#"{"implementations": {"fixed": {"member_only": true}}}"#,
        ] {
            assert_eq!(
                marker_in(record).map_err(|error| error.kind),
                Err(Kind::Gating),
                "{record}"
            );
        }
    }
}
