//! Warns about an authored mechanism as a whole.

use std::path::Path;

use super::folder::{EXAMPLES_FILE, MechanismFolder};
use super::{example, examples};
use crate::model::words::clip;
use crate::model::{
    Case, Correction, Credit, FaultyPart, Hidden, Kind, Marker, Problem, Prose, Stage,
};
use crate::system::files;

/// What a text starts with if `import` has left it for a person to write.
pub const UNWRITTEN: &str = "TODO:";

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

/// Returns the warnings for a mechanism, given its first variant.
pub fn warnings(case: &Case, case_file: &Path) -> Vec<Problem> {
    let folder = MechanismFolder::containing(case_file);
    let mut warnings = about_marker(case);
    warnings.extend(unwritten_prose(case));
    warnings.extend(unused_modules(case, &folder));
    warnings.extend(unused_examples(&folder));
    warnings
}

fn unwritten_prose(case: &Case) -> Vec<Problem> {
    if case.fields.text(Prose::RootCause).is_some_and(example::has_root_cause) {
        let message = "its text is still that of the built-in example";
        let remedy = "describe your own bug in it before you publish, or remove its folder";
        return vec![Problem::warning(Kind::Shape, message).remedy(remedy)];
    }
    let is_unwritten =
        |field: &Prose| case.fields.trimmed(*field).is_some_and(|text| text.starts_with(UNWRITTEN));
    let warning = |field: Prose| {
        Problem::warning(Kind::Shape, format!("`{}` has not been written yet", field.key()))
            .about(FaultyPart::Field(field.key()))
            .remedy(format!("replace the text that starts with `{UNWRITTEN}`"))
    };
    Prose::ALL.into_iter().filter(is_unwritten).map(warning).collect()
}

/// Warns of each Python file that is not published. It may be a stage with a misspelt name.
fn unused_modules(case: &Case, folder: &MechanismFolder) -> Vec<Problem> {
    let used = case.stages.modules();
    let is_unused = |path: &&_| {
        !used.iter().any(|module| Path::file_stem(path) == Some((*module.name).as_ref()))
    };
    let missing = Stage::ALL.into_iter().filter(|stage| case.stages.get(*stage).is_none());
    let missing: Vec<_> = missing.map(|stage| format!("{stage}.py")).collect();
    let remedy = match &missing[..] {
        [] => "import it from a stage, or move it out of the folder".into(),
        names => format!(
            "if it is a stage, name it {}; or else import it, or move it away",
            names.join(" or ")
        ),
    };
    let warning = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let message = format!("no stage imports {name}, so it is neither run nor published");
        Problem::warning(Kind::Shape, message).remedy(&remedy)
    };
    folder.module_files().map(AsRef::<Path>::as_ref).filter(is_unused).map(warning).collect()
}

fn unused_examples(folder: &MechanismFolder) -> Option<Problem> {
    let text = files::read_text(&folder.file(EXAMPLES_FILE)).ok()?;
    let line = text[..examples::parse(&text).ok()?.unused_from?].matches('\n').count() + 1;
    let message = format!(
        "no output follows the examples from line {line} of {EXAMPLES_FILE} on, so they are not run"
    );
    Some(Problem::warning(Kind::Shape, message).remedy("end with an example that prints something"))
}

/// Warns of signs that an author meant to withhold something that is public.
fn about_marker(case: &Case) -> Vec<Problem> {
    let mut warnings = Vec::new();
    let shows_source = |marker: &Marker| marker.repair && !marker.covers("source");
    if case.fields.credit.source.is_some() && case.marker.as_ref().is_some_and(shows_source) {
        let message = "the repair is gated, and the public `source` link may lead to it";
        let remedy =
            r#"if it does, write member_only = { stages = ["fixed"], fields = ["source"] }"#;
        warnings.push(Problem::warning(Kind::Gating, message).remedy(remedy));
    }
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
    Prose::ALL.map(Prose::key).contains(&first)
        || OTHER_FIELDS.contains(&first)
        || Credit::KEYS.contains(&first)
}

fn sets_marker(line: &str) -> bool {
    line.trim().strip_prefix(Marker::KEY).is_some_and(|rest| rest.trim().starts_with(['=', ':']))
}
