//! Classifies a record as a case, a withdrawal or invalid. Each of these takes part in gating.

use super::near_miss::near_miss;
use super::python::Outliner;
use super::{ReadFailure, case, markdown, marker};
use crate::model::words::clip;
use crate::model::{
    Case, CaseId, Correction, Disclosure, FamilyGating, Fields, Gating, Hidden, Kind, Marker,
    MarkerState, Problem, Problems, Prose, Result, Summary, Value, Visibility, Withdrawal, names,
};

/// How many characters of a withdrawal's reason its notice shows.
const REASON_LENGTH: usize = 2000;

/// The result of checking one record.
pub struct Loaded {
    pub gating: Gating,
    pub outcome: LoadOutcome,
    pub problems: Vec<Problem>,
}

/// What a record turned out to be.
pub enum LoadOutcome {
    Case(Box<Case>),
    /// A withdrawal, with its case if the record is still a valid one.
    Withdrawn(Box<Withdrawal>, Option<Box<Case>>),
    Invalid(Option<CaseId>),
}

/// What a record says of itself, before anything in it is checked.
pub struct Skimmed {
    pub gating: Gating,
    /// What listings show of the case. Absent if the record does not look like a case.
    pub summary: Option<Summary>,
}

/// The keys that [`skim`] does not need. Their values are nine tenths of a record.
pub const KEYS_SKIPPED_BY_SKIM: [&str; 2] = ["source", "verification"];

/// Reads a record's family, marker and summary without checking it. [`classify`] may overrule this.
pub fn skim(record: &Value) -> Skimmed {
    let summary = valid_id(record).filter(|_| record.get("withdrawn").is_none()).map(|id| {
        let fields = Fields::read(record);
        Summary {
            has_hidden_checks: record.get(Hidden::CHECKS_KEY).is_some(),
            ..Summary::new(id, &fields, case::languages(record), note_links(&fields))
        }
    });
    Skimmed { gating: gating(record), summary }
}

/// Returns the links within the site that a case's notes hold.
pub fn note_links(fields: &Fields) -> Box<[String]> {
    fields.text(Prose::Notes).map(markdown::local_links).unwrap_or_default()
}

/// Checks a record, and classifies it as a case, a withdrawal or invalid.
pub fn classify(record: Result<Value, ReadFailure>, outliner: &mut Outliner) -> Loaded {
    let record = match record {
        Ok(record) => record,
        Err(ReadFailure { problems, partial_record }) => {
            let gating = partial_record.as_ref().map_or(Gating::Unknown, gating);
            let problems = problems.map(flag_excerpt).0;
            return Loaded { gating, outcome: LoadOutcome::Invalid(None), problems };
        }
    };
    let gating = gating(&record);
    let outcome = match outcome(&record, outliner) {
        Ok(outcome) => outcome,
        Err(Problems(problems)) => {
            return Loaded { gating, outcome: LoadOutcome::Invalid(valid_id(&record)), problems };
        }
    };
    let mut problems = Vec::new();
    if let LoadOutcome::Case(case) = &outcome {
        problems.extend(misspelt_visibility(&record, &case.fields));
        problems.extend(unreadable_date(&record, &case.fields));
        problems.extend(unreadable_correction(&record, case.marker.as_ref()));
        problems.extend(case.marker.as_ref().and_then(|marker| near_miss(&record, marker)));
    }
    if gating == Gating::Unknown {
        let message = "the record has a `member_only` marker, but no `family` for it to gate";
        problems.push(Problem::error(Kind::Gating, message).remedy("add its `family`"));
    }
    Loaded { gating, outcome, problems }
}

fn outcome(record: &Value, outliner: &mut Outliner) -> Result<LoadOutcome, Problems> {
    let mut case = || case::case(record.clone(), outliner).map(Box::new);
    Ok(match record.get("withdrawn") {
        Some(reason) => LoadOutcome::Withdrawn(Box::new(withdrawal(record, reason)?), case().ok()),
        None => LoadOutcome::Case(case()?),
    })
}

fn valid_id(record: &Value) -> Option<CaseId> {
    CaseId::parse(record.text("id")?).ok()
}

/// Marks a problem that quotes its file as revealing that excerpt.
fn flag_excerpt(mut problem: Problem) -> Problem {
    if problem.excerpt.is_some() && problem.reveals == Disclosure::Nothing {
        problem.reveals = Disclosure::Excerpt;
    }
    problem
}

fn gating(record: &Value) -> Gating {
    let written = record.text(Prose::Family.key()).unwrap_or_default();
    let family = names::fold_lookalikes(written);
    let is_marked = |value: &Value| !matches!(marker::read(value), Ok(None));
    if family.is_empty() && record.contains(is_marked) {
        return Gating::Unknown;
    }
    let marker_state = match marker::read(record) {
        Ok(None) => MarkerState::Open,
        Ok(Some(marker)) if near_miss(record, &marker).is_some_and(|miss| miss.is_error()) => {
            MarkerState::Unclear
        }
        Ok(Some(marker)) => MarkerState::Marked(marker),
        Err(_) => MarkerState::Unclear,
    };
    Gating::Known(FamilyGating {
        spelling: Some(written.trim().to_lowercase()).filter(|spelling| *spelling != family),
        solver: case::solver_for(record).map(|solver| solver.name.into()),
        visibility: Visibility::read(record),
        open_copy_of: record.text("open_copy_of").and_then(|id| id.parse().ok()),
        family,
        marker_state,
    })
}

/// Reads a withdrawn record, which needs no other field but its ID.
fn withdrawal(record: &Value, reason: &Value) -> Result<Withdrawal, Problems> {
    let mut problems = Problems::default();
    let marker = problems.keep(marker::read(record)).flatten();
    problems.extend(marker.and_then(|marker| near_miss(record, &marker)).filter(Problem::is_error));
    let id = problems.keep(CaseId::parse(record.text("id").unwrap_or_default()));
    let reason = reason.as_str().unwrap_or_default().trim();
    if reason.is_empty() {
        let problem = Problem::error(Kind::Shape, "`withdrawn` gives no reason");
        problems.push(problem.remedy("make it a sentence, or remove it to keep the case"));
    }
    let Some(id) = id else { return Err(problems) };
    let fields = Fields::read(record);
    problems.or(Withdrawal {
        id,
        reason: clip(reason, REASON_LENGTH),
        group: fields.group(),
        visibility: fields.visibility,
        repair: None,
    })
}

fn misspelt_visibility(record: &Value, fields: &Fields) -> Option<Problem> {
    let looks_public = record.text("visibility")?.trim().eq_ignore_ascii_case("public");
    (looks_public && fields.visibility == Visibility::Private).then(|| {
        let message =
            "`visibility` is not exactly `public`, so the public edition leaves the case out";
        Problem::warning(Kind::Shape, message).remedy("write it in lower case, with no spaces")
    })
}

fn unreadable_date(record: &Value, fields: &Fields) -> Option<Problem> {
    let is_given = record.get("provenance")?.get("generated_at").is_some();
    (is_given && fields.provenance.date().is_none()).then(|| {
        let message =
            "`provenance.generated_at` is not read as a date, so the feed leaves the case out";
        Problem::warning(Kind::Shape, message)
            .remedy("write it year first, as 2026-09-29 or 2026-09-29T14:49:31Z")
    })
}

/// Warns of a correction without a note or a date, unless the marker withholds one of those: a
/// published record then lacks it.
fn unreadable_correction(record: &Value, marker: Option<&Marker>) -> Option<Problem> {
    let is_withheld =
        |part| marker.is_some_and(|marker| marker.covers(&format!("{}.{part}", Correction::KEY)));
    let unreadable = Correction::read_all(record).position(|correction| correction.is_none());
    let number = unreadable.filter(|_| !["date", "note"].into_iter().any(is_withheld))? + 1;
    let message =
        format!("correction {number} lacks a `note` or a readable `date`, so it is not shown");
    Some(
        Problem::warning(Kind::Shape, message)
            .remedy(r#"write it as {"date": "2026-09-29", "note": "…"}, year first"#),
    )
}
