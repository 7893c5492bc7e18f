//! How one case differs from what it was, part by part.

use serde::Serialize;
use similar::DiffTag;

use crate::edition::copies::{self, Script};
use crate::load;
use crate::model::words::{clip, count};
use crate::model::{Case, Entry, Implementation, Marker, Prose, Result, Stage, diff};

const CONTEXT_LINES: usize = 2;
const SHOWN_LINES: usize = 200;
const LINE_WIDTH: usize = 2000;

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
    /// In the unified format. Absent if it is withheld.
    pub diff: Option<String>,
}

/// What the reader may not see of a case.
pub enum Discretion {
    Withhold(Marker),
    WithholdAll,
}

#[derive(Clone, Copy)]
enum Part {
    Prose(Prose),
    Source(Stage),
    ExpectedValues,
}

impl Comparison {
    /// Each pair is the old and then the new. Nothing if they differ only in how they are written.
    pub fn new(
        entries: [&Entry; 2],
        markers: [Option<&Marker>; 2],
        discretion: &Discretion,
    ) -> Result<Option<Self>> {
        let (Some(old), Some(new)) =
            (load::case_if_whole(entries[0])?, load::case_if_whole(entries[1])?)
        else {
            return Ok(Some(Self::default()));
        };
        let cases = [&old, &new];
        let all = Prose::ALL.map(Part::Prose).into_iter().chain(Stage::ALL.map(Part::Source));
        let mut changed: Vec<_> = all.chain([Part::ExpectedValues]).collect();
        changed.retain(|part| part.text(&old) != part.text(&new));

        let change = |part: &Part| PartChange {
            part: part.name(),
            diff: discretion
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
        if matches!(discretion, Discretion::Withhold(_)) {
            comparison.other_fields = differing_fields;
            comparison.other_fields.retain(|field| !changed.iter().any(|part| part.lies_in(field)));
        }
        // A digest that Casebook computes leaves some prose out on purpose.
        let is_given = new.fields.case_digest.is_some();
        let is_content = |part: &Part| is_given || !matches!(part, Part::Prose(_));
        comparison.same_digest = case_digest(&old, markers[0]) == case_digest(&new, markers[1])
            && changed.iter().any(is_content);
        Ok(Some(comparison))
    }
}

impl PartChange {
    /// With the file as it was and as it is, if the reader may see it.
    pub fn of_hidden_checks(texts: Option<[String; 2]>) -> Self {
        Self { part: "hidden checks".into(), diff: texts.map(|[old, new]| unified(&old, &new)) }
    }
}

fn case_digest(case: &Case, marker: Option<&Marker>) -> Option<String> {
    let mut record = case.record.clone();
    record.fill_in_case_digest(case.stages.failing().map(|stage| stage.digest), marker);
    record.fields().case_digest.map(|digest| digest.trim().to_lowercase())
}

fn withheld_fields_change(markers: [Option<&Marker>; 2]) -> Option<PartChange> {
    let [old, new] = markers.map(|marker| {
        marker.into_iter().flat_map(Marker::further_paths).collect::<Vec<_>>().join("\n")
    });
    (old != new)
        .then(|| PartChange { part: "withheld fields".into(), diff: Some(unified(&old, &new)) })
}

impl Part {
    fn name(self) -> String {
        match self {
            Self::Prose(field) => field.key().into(),
            Self::Source(stage) => format!("{stage} source"),
            Self::ExpectedValues => "expected values".into(),
        }
    }

    /// As a marker would name it.
    fn path(self) -> String {
        match self {
            Self::Prose(field) => field.key().into(),
            Self::Source(stage) => stage.source_path(),
            Self::ExpectedValues => "fixtures".into(),
        }
    }

    fn lies_in(self, field: &str) -> bool {
        match self {
            Self::Prose(own) => own.key() == field,
            Self::Source(_) => ["implementations", "verification"].contains(&field),
            Self::ExpectedValues => {
                ["implementations", "verification", "fixtures", "checks"].contains(&field)
            }
        }
    }

    fn text(self, case: &Case) -> String {
        match self {
            Self::Prose(field) => case.fields.verbatim(field).unwrap_or_default().into(),
            Self::Source(stage) => case.stages.get(stage).map(without_fixtures).unwrap_or_default(),
            Self::ExpectedValues => expected_values(&case.stages.broken),
        }
    }
}

/// The fixtures are a part of their own, and a harness is Casebook's.
fn without_fixtures(Implementation { source, outline, .. }: &Implementation) -> String {
    let own =
        outline.harness.as_ref().and_then(|harness| source.get(..harness.start)).unwrap_or(source);
    let around = outline
        .literal
        .as_ref()
        .and_then(|literal| own.get(..literal.start).zip(own.get(literal.end..)));
    around.map_or_else(|| own.into(), |(before, after)| format!("{before}[…]{after}"))
}

/// A line for each check. A program that builds its checks in code tells only its recording of them.
fn expected_values(stage: &Implementation) -> String {
    let lines: Vec<_> = match (&stage.fixtures, &stage.recording) {
        (Some(fixtures), _) => (fixtures.iter())
            .map(|fixture| format!("{}: {} → {}", fixture.label, fixture.input, fixture.expected))
            .collect(),
        (None, Some(recording)) => recording
            .run
            .table
            .iter()
            .map(|row| format!("{} → {}", row.check, row.expected.text()))
            .collect(),
        (None, None) => Vec::new(),
    };
    lines.join("\n")
}

impl Discretion {
    fn allows(&self, part: Part, cases: [&Case; 2]) -> bool {
        let Self::Withhold(marker) = self else { return false };
        let holds_repair = marker.repair && gives_repair_away(part, cases, marker);
        !holds_repair && !marker.covers(&part.path())
    }
}

/// The change may be one that takes a copy of the repair out, or saves it under another stage's name.
fn gives_repair_away(part: Part, cases: [&Case; 2], marker: &Marker) -> bool {
    let scripts =
        |stage: Stage| cases.iter().filter_map(move |case| case.stages.get(stage)).map(Script::new);
    let is_the_repair = match part {
        Part::Source(stage) => {
            scripts(stage).any(|own| scripts(Stage::Fixed).any(|repair| own.has_code_of(&repair)))
        }
        Part::Prose(_) | Part::ExpectedValues => false,
    };
    is_the_repair || cases.iter().any(|case| !copies::copies_in(case, marker).is_empty())
}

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
    let left_out = lines.split_off(lines.len().min(SHOWN_LINES)).len();
    lines.extend((left_out > 0).then(|| format!("… and {}", count(left_out, "more line"))));
    lines.join("\n")
}
