//! Warns of signs that an author meant to withhold something that is public.

use crate::model::words::clip;
use crate::model::{Case, Correction, Hidden, Kind, Marker, Problem, Prose};

/// The fields of an authored record, besides its prose, that a marker can name.
const OTHER_FIELDS: [&str; 7] = [
    Correction::KEY,
    Hidden::SUMMARY_KEY,
    "hidden_checks",
    "open_copy_of",
    "provenance",
    "sha256",
    "verification",
];

/// Warns of marker paths that name no field, and of a marker written inside a text field.
pub fn marker_warnings(case: &Case) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for path in case.marker.iter().flat_map(Marker::extra_paths).filter(|path| !is_field(path)) {
        let message =
            format!("the marker withholds `{}`, and there is no such field", clip(path, 60));
        let warning = Problem::warning(Kind::Gating, message);
        warnings.push(warning.remedy("the notes and their images are `notes_markdown`"));
    }
    for field in Prose::ALL {
        if case.fields.text(field).is_some_and(|text| text.lines().any(sets_marker)) {
            let message =
                format!("`{}` stands inside `{}`, where it is only text", Marker::KEY, field.key());
            let warning = Problem::warning(Kind::Gating, message);
            warnings.push(warning.remedy("make it a field of the front matter"));
        }
    }
    warnings
}

fn is_field(path: &str) -> bool {
    let first = path.split('.').next().unwrap_or(path);
    Prose::ALL.map(Prose::key).contains(&first) || OTHER_FIELDS.contains(&first)
}

fn sets_marker(line: &str) -> bool {
    line.trim().strip_prefix(Marker::KEY).is_some_and(|rest| rest.trim().starts_with(['=', ':']))
}
