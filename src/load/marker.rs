//! Reading a `member_only` marker. Anything doubtful here is an error, and never "not gated".

use crate::model::words::clip;
use crate::model::{Kind, Marker, Part, Problem, Prose, Result, Stage, Value, names};

/// A slip in one of these would publish what was meant to be kept back.
pub const GUARDED_FIELDS: [&str; 3] = [Marker::KEY, "visibility", "withdrawn"];
/// No page can be made without these, or without giving them away.
const ALWAYS_PUBLIC: [&str; 13] = [
    "id",
    "title",
    "category",
    "family",
    "variant",
    "checks",
    "solver",
    "fixtures",
    "visibility",
    "withdrawn",
    Marker::KEY,
    "implementations",
    "verification",
];

pub fn read(record: &Value) -> Result<Option<Marker>> {
    refuse_slips(record)?;
    refuse_misplaced(record)?;
    let Some(written) = record.get(Marker::KEY) else { return Ok(None) };
    let mut keys = written.fields().map(|(key, _)| key);
    if let Some(key) = keys.find(|key| !["stages", "fields", "note"].contains(key)) {
        return Err(unclear(format!("it has the unknown key `{}`", clip(key, 40))));
    }
    let mut marker = Marker { note: written.text("note").map(str::to_owned), ..Marker::default() };
    for stage in listed(written, "stages")? {
        if !stage.eq_ignore_ascii_case(Stage::Fixed.name()) {
            let stage = clip(stage, 40);
            let cause = format!("it names the stage \"{stage}\", and only `fixed` can be withheld");
            return Err(unclear(cause));
        }
        marker.repair = true;
    }
    for path in listed(written, "fields")? {
        withhold(&mut marker, path.to_ascii_lowercase())?;
    }
    if !marker.repair
        && let Some(path) = marker.fields.iter().find(|path| aims_at_repair(path))
    {
        let path = clip(path, 60);
        return Err(unclear(format!("\"{path}\" looks like a misspelt path to the repair")));
    }
    if marker.paths().next().is_none() {
        return Err(unclear("it names no stage and no field".into()));
    }
    Ok(Some(marker))
}

fn refuse_slips(record: &Value) -> Result<()> {
    for (key, _) in record.fields() {
        if let Some(meant) = GUARDED_FIELDS.into_iter().find(|meant| is_slip_for(key, meant)) {
            let message =
                format!("the field `{key}` looks like `{meant}`, so its marker cannot be honoured");
            return Err(Problem::error(Kind::Gating, message).remedy(format!("spell it `{meant}`")));
        }
    }
    Ok(())
}

/// Only a marker at the top of a record counts.
fn refuse_misplaced(record: &Value) -> Result<()> {
    for section in ["implementations", "verification", "provenance"] {
        let Some(fields) = record.get(section) else { continue };
        let mut parts = fields.fields().map(|(_, part)| part).chain([fields]);
        if parts
            .any(|part| part.get(Marker::KEY).is_some_and(|found| found.as_bool() != Some(false)))
        {
            return Err(unclear(format!(
                "it stands inside `{section}`, and not at the top of the record"
            )));
        }
    }
    Ok(())
}

/// Whether a marker could name this dotted path.
pub fn can_be_withheld(path: &str) -> bool {
    let mut marker = Marker::default();
    withhold(&mut marker, path.to_ascii_lowercase()).is_ok() && !marker.repair
}

/// Not so in a gated record as it was published.
pub fn holds_repair(record: &Value) -> bool {
    let lacks_stage = record
        .get("implementations")
        .is_some_and(|stages| stages.get(Stage::Fixed.name()).is_none());
    !lacks_stage || record.get(Prose::Repair.key()).is_some()
}

fn withhold(marker: &mut Marker, path: String) -> Result<()> {
    match path.split('.').collect::<Vec<_>>()[..] {
        ["implementations" | "verification", "fixed", ..] => {
            marker.repair = true;
            return Ok(());
        }
        ["verification", "broken" | "attempt", "stdout" | "stderr" | "elapsed_ms"] => {}
        [field, ..] if ALWAYS_PUBLIC.contains(&field) => {
            let path = clip(&path, 60);
            return Err(unclear(format!("it withholds `{path}`, which a public page needs")));
        }
        ref parts if parts.contains(&"") || path.contains(['*', '[', '/', ',']) => {
            return Err(unclear(format!("\"{}\" is not a dotted path", clip(&path, 60))));
        }
        _ => {}
    }
    marker.fields.insert(path);
    Ok(())
}

fn listed<'v>(marker: &'v Value, key: &str) -> Result<Vec<&'v str>> {
    let Some(list) = marker.get(key) else { return Ok(Vec::new()) };
    let names = list
        .items()
        .and_then(|items| items.iter().map(|item| item.as_str().map(str::trim)).collect());
    names.ok_or_else(|| unclear(format!("its `{key}` is not a list of text")))
}

/// Whether a name is another but for letter case and a typing mistake or two.
pub fn is_slip_for(name: &str, meant: &str) -> bool {
    let slips = if meant.len() > 9 { 2 } else { 1 };
    // Every key of every record comes here, and nearly all are plainly something else.
    let starts_alike =
        name.trim().get(..1).is_some_and(|first| first.eq_ignore_ascii_case(&meant[..1]));
    if name == meant
        || (name.is_ascii() && (!starts_alike || name.trim().len().abs_diff(meant.len()) > slips))
    {
        return false;
    }
    let looks = names::by_looks(name);
    looks.len().abs_diff(meant.len()) <= slips
        && looks.starts_with(&meant[..1])
        && strsim::osa_distance(&looks, meant) <= slips
}

/// Whether a path that does not withhold the repair was probably meant to.
fn aims_at_repair(path: &str) -> bool {
    let first = path.split('.').next().unwrap_or(path);
    first.ends_with("fixed")
        || ["implementations", "verification", "repair", "harness"]
            .iter()
            .any(|meant| is_slip_for(first, meant))
}

fn unclear(cause: String) -> Problem {
    Problem::error(Kind::Gating, format!("the `{}` marker cannot be honoured: {cause}", Marker::KEY))
        .about(Part::Field(Marker::KEY))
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
