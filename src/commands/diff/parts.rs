//! Compares two versions of a case, part by part.

use std::sync::Arc;

use serde::Serialize;
use similar::DiffTag;

use crate::edition::copies::{self, NormalizedSource};
use crate::load;
use crate::model::words::{clip, count};
use crate::model::{
    Case, Edition, Entry, Implementation, Marker, Module, Prose, Result, RunnerSettings, Stage,
    diff,
};

const CONTEXT_LINES: usize = 2;
const MAX_LINES: usize = 200;
const LINE_WIDTH: usize = 2000;

/// The differences between two versions of a case.
#[derive(Default, Serialize)]
pub struct Comparison {
    pub parts: Vec<PartChange>,
    /// Top-level fields that differ, and that no part shows.
    pub other_fields: Vec<String>,
    /// Whether a reader who goes by the case digest would miss the change.
    pub same_digest: bool,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct PartChange {
    pub part: String,
    /// The unified diff, or `None` if it is withheld.
    pub diff: Option<String>,
}

/// What the reader may not see of a case.
pub enum Redaction {
    Withhold(Marker),
    WithholdAll,
}

/// A piece of a case that gets a diff of its own.
#[derive(Clone, Copy)]
enum CasePart {
    Prose(Prose),
    Source(Stage),
    /// The modules that one stage imports and no earlier one does.
    Modules(Stage),
    Setting(&'static Setting),
    ExpectedValues,
}

/// A field of `case.md` that is no prose, or the `LICENSE` file.
struct Setting {
    /// The name that its author knows it by.
    name: &'static str,
    /// Its dotted path in a record.
    path: &'static str,
    text: fn(&Case) -> Option<String>,
}

const SETTINGS: [Setting; 8] = [
    Setting { name: "source", path: "source", text: |case| owned(&case.fields.credit.source) },
    Setting {
        name: "authors",
        path: "authors",
        text: |case| Some(case.fields.credit.authors.join("\n")),
    },
    Setting { name: "tags", path: "tags", text: |case| Some(case.fields.credit.tags.join("\n")) },
    Setting {
        name: "license",
        path: "provenance.license",
        text: |case| owned(&case.fields.provenance.license),
    },
    Setting {
        name: "LICENSE",
        path: "license_text",
        text: |case| owned(&case.fields.credit.license_text),
    },
    Setting {
        name: "entry",
        path: RunnerSettings::KEY,
        text: |case| case.stages.broken.entry().map(String::from),
    },
    Setting {
        name: "call",
        path: RunnerSettings::KEY,
        text: |case| Some(case.stages.broken.call()?.name().into()),
    },
    Setting {
        name: "keeps_input",
        path: RunnerSettings::KEY,
        text: |case| case.stages.broken.runner.as_ref()?.keeps_input.then(|| "true".into()),
    },
];

fn owned(text: &Option<Arc<str>>) -> Option<String> {
    text.as_deref().map(String::from)
}

impl Comparison {
    /// Compares two records; each array is `[old, new]`. Returns `None` if only formatting differs.
    pub fn new(
        entries: [&Entry; 2],
        markers: [Option<&Marker>; 2],
        redaction: &Redaction,
    ) -> Result<Option<Self>> {
        let (Some(old), Some(new)) =
            (load::case_if_valid(entries[0])?, load::case_if_valid(entries[1])?)
        else {
            return Ok(Some(Self::default()));
        };
        let cases = [&old, &new];
        let all =
            Prose::ALL.map(CasePart::Prose).into_iter().chain(Stage::ALL.map(CasePart::Source));
        let all = all
            .chain(Stage::ALL.map(CasePart::Modules))
            .chain(SETTINGS.iter().map(CasePart::Setting));
        let mut changed: Vec<_> = all.chain([CasePart::ExpectedValues]).collect();
        changed.retain(|part| part.text(&old) != part.text(&new));

        let change = |part: &CasePart| PartChange {
            part: part.name(),
            diff: redaction
                .allows(*part, cases)
                .then(|| unified(&part.text(&old), &part.text(&new))),
        };
        let mut comparison =
            Self { parts: changed.iter().map(change).collect(), ..Self::default() };
        comparison.parts.extend(withheld_fields_change(markers));
        let differing_fields = old.record.differing_fields(&new.record);
        if comparison.parts.is_empty() && differing_fields.is_empty() {
            return Ok(None);
        }
        if matches!(redaction, Redaction::Withhold(_)) {
            comparison.other_fields = differing_fields;
            comparison
                .other_fields
                .retain(|field| !changed.iter().any(|part| part.is_in_field(field)));
        }
        // A digest that Casebook computes leaves some prose out on purpose.
        let is_given = new.fields.case_digest.is_some();
        let is_content = |part: &CasePart| {
            is_given || !matches!(part, CasePart::Prose(_) | CasePart::Setting(_))
        };
        comparison.same_digest = case_digest(&old, markers[0]) == case_digest(&new, markers[1])
            && changed.iter().any(is_content);
        Ok(Some(comparison))
    }
}

impl PartChange {
    /// Describes a change to a file that is not public. Only the member edition has the diff.
    pub fn for_members(part: &str, [old, new]: [String; 2], edition: Edition) -> Self {
        Self { part: part.into(), diff: (edition == Edition::Member).then(|| unified(&old, &new)) }
    }
}

fn case_digest(case: &Case, marker: Option<&Marker>) -> Option<String> {
    let mut record = case.record.clone();
    record.fill_in_case_digest(case.stages.map(|stage| stage), marker);
    record.fields().case_digest.map(|digest| digest.trim().to_lowercase())
}

fn withheld_fields_change(markers: [Option<&Marker>; 2]) -> Option<PartChange> {
    let [old, new] = markers.map(|marker| {
        marker.into_iter().flat_map(Marker::extra_paths).collect::<Vec<_>>().join("\n")
    });
    (old != new)
        .then(|| PartChange { part: "withheld fields".into(), diff: Some(unified(&old, &new)) })
}

impl CasePart {
    fn name(self) -> String {
        match self {
            Self::Prose(field) => field.key().into(),
            Self::Source(stage) => format!("{stage} source"),
            Self::Modules(stage) => format!("{stage} modules"),
            Self::Setting(setting) => setting.name.into(),
            Self::ExpectedValues => "expected values".into(),
        }
    }

    /// Returns the path by which a marker withholds this part.
    fn path(self) -> String {
        match self {
            Self::Prose(field) => field.key().into(),
            Self::Source(stage) | Self::Modules(stage) => stage.source_path(),
            Self::Setting(setting) => setting.path.into(),
            Self::ExpectedValues => "fixtures".into(),
        }
    }

    /// Tells whether this part comes from the given top-level field of a record.
    fn is_in_field(self, field: &str) -> bool {
        match self {
            Self::Prose(prose) => prose.key() == field,
            Self::Setting(setting) => setting.path.split('.').next() == Some(field),
            Self::Source(_) | Self::Modules(_) => {
                ["implementations", "verification"].contains(&field)
            }
            Self::ExpectedValues => {
                ["implementations", "verification", "fixtures", "checks"].contains(&field)
            }
        }
    }

    fn text(self, case: &Case) -> String {
        match self {
            Self::Prose(field) => case.fields.verbatim(field).unwrap_or_default().into(),
            Self::Source(stage) => case.stages.get(stage).map(without_fixtures).unwrap_or_default(),
            Self::Modules(stage) => new_modules(case, stage),
            Self::Setting(setting) => (setting.text)(case).unwrap_or_default(),
            Self::ExpectedValues => expected_values(&case.stages.broken),
        }
    }
}

/// Returns a stage's source without its fixtures, which are diffed apart, or Casebook's harness.
fn without_fixtures(Implementation { source, outline, .. }: &Implementation) -> String {
    let code =
        outline.harness.as_ref().and_then(|harness| source.get(..harness.start)).unwrap_or(source);
    let around = outline
        .literal
        .as_ref()
        .and_then(|literal| code.get(..literal.start).zip(code.get(literal.end..)));
    around.map_or_else(|| code.into(), |(before, after)| format!("{before}[…]{after}"))
}

/// Returns the text of a stage's modules, each under its file name.
fn new_modules(case: &Case, stage: Stage) -> String {
    let text = |module: &Module| format!("# {}\n{}\n", module.file_name(), module.source);
    case.stages.modules_first_imported_by(stage).map(text).collect()
}

/// Returns a line for each check. If a program builds its checks in code, its recording is used.
fn expected_values(stage: &Implementation) -> String {
    let lines: Vec<_> = match (&stage.fixtures, &stage.recording) {
        (Some(fixtures), _) => (fixtures.iter())
            .map(|fixture| format!("{}: {} → {}", fixture.label, fixture.input, fixture.expected))
            .collect(),
        (None, Some(recording)) => (recording.run.table.iter())
            .map(|row| format!("{} → {}", row.check, row.expected.text()))
            .collect(),
        (None, None) => Vec::new(),
    };
    lines.join("\n")
}

impl Redaction {
    fn allows(&self, part: CasePart, cases: [&Case; 2]) -> bool {
        let Self::Withhold(marker) = self else { return false };
        let holds_repair = marker.repair && reveals_repair(part, cases, marker);
        !holds_repair && !marker.covers(&part.path())
    }
}

/// Tells whether a part's diff could reveal the repair. Both versions count, since the change may
/// remove a copy of the repair, or save it under another stage's name.
fn reveals_repair(part: CasePart, cases: [&Case; 2], marker: &Marker) -> bool {
    let scripts = |stage: Stage| {
        cases.iter().filter_map(move |case| case.stages.get(stage)).map(NormalizedSource::new)
    };
    let is_the_repair = match part {
        CasePart::Source(stage) | CasePart::Modules(stage) => {
            scripts(stage).any(|code| scripts(Stage::Fixed).any(|repair| code.has_code_of(&repair)))
        }
        CasePart::Prose(_) | CasePart::Setting(_) | CasePart::ExpectedValues => false,
    };
    is_the_repair || cases.iter().any(|case| !copies::copies_in(case, marker).is_empty())
}

/// Returns a unified diff, cut short if it is long.
fn unified(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut lines = Vec::new();
    for hunk in similar::group_diff_ops(diff::compare(&old, &new), CONTEXT_LINES) {
        lines.push(similar::udiff::UnifiedHunkHeader::new(&hunk).to_string());
        for change in hunk {
            let mut add = |sign: char, texts: &[&str]| {
                lines.extend(texts.iter().map(|text| format!("{sign}{}", clip(text, LINE_WIDTH))));
            };
            if change.tag() == DiffTag::Equal {
                add(' ', &new[change.new_range()]);
            } else {
                add('-', &old[change.old_range()]);
                add('+', &new[change.new_range()]);
            }
        }
    }
    if lines.is_empty() {
        return "(only the ends of its lines differ)".into();
    }
    let left_out = lines.split_off(lines.len().min(MAX_LINES)).len();
    lines.extend((left_out > 0).then(|| format!("… and {}", count(left_out, "more line"))));
    lines.join("\n")
}
