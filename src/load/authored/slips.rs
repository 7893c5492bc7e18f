//! Signs that an author meant to withhold something that is public.

use crate::model::words::clip;
use crate::model::{Case, Correction, Hidden, Kind, Marker, Problem, Prose};

/// What an authored record has besides its prose, and a marker can name.
const OTHER_FIELDS: [&str; 7] = [
    Correction::KEY,
    Hidden::SUMMARY_KEY,
    "hidden_checks",
    "open_copy_of",
    "provenance",
    "sha256",
    "verification",
];

pub fn marker_slips(case: &Case) -> Vec<Problem> {
    let is_a_field = |path: &&str| {
        let first = path.split('.').next().unwrap_or(path);
        Prose::ALL.map(Prose::key).iter().chain(&OTHER_FIELDS).any(|known| *known == first)
    };
    let paths = case.marker.iter().flat_map(Marker::further_paths);
    let unknown = paths.filter(|path| !is_a_field(path)).map(|path| {
        let message =
            format!("the marker withholds `{}`, and there is no such field", clip(path, 60));
        Problem::warning(Kind::Gating, message)
            .remedy("the notes and their images are `notes_markdown`")
    });
    let sets_a_marker = |line: &str| {
        line.trim()
            .strip_prefix(Marker::KEY)
            .is_some_and(|rest| rest.trim().starts_with(['=', ':']))
    };
    let holds_one = |field: &Prose| {
        case.fields.text(*field).is_some_and(|text| text.lines().any(sets_a_marker))
    };
    let misplaced = Prose::ALL.into_iter().filter(holds_one).map(|field| {
        let message =
            format!("`{}` stands inside `{}`, where it is only text", Marker::KEY, field.key());
        Problem::warning(Kind::Gating, message).remedy("make it a field of the front matter")
    });
    unknown.chain(misplaced).collect()
}
