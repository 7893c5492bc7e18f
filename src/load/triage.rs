//! What a record turns out to be: a case, a withdrawal or a mistake. Whichever it is, it has its
//! part in gating.

use super::near_miss::near_miss;
use super::python::Outliner;
use super::{Unread, case, markdown, marker};
use crate::model::words::clip;
use crate::model::{
    Case, CaseId, Correction, Fields, Gating, Hidden, Kind, Kinship, Marker, Marking, Problem,
    Problems, Prose, Result, Reveals, Summary, Value, Visibility, Withdrawal, names,
};

/// Characters of a withdrawal's reason that its notice shows.
const REASON_LENGTH: usize = 2000;

pub struct Loaded {
    pub gating: Gating,
    pub outcome: Outcome,
    pub problems: Vec<Problem>,
}

pub enum Outcome {
    Case(Box<Case>),
    /// With the case that it was, if it is still whole.
    Withdrawn(Box<Withdrawal>, Option<Box<Case>>),
    Invalid(Option<CaseId>),
}

/// What a record says of itself, before anything in it is checked.
pub struct Skimmed {
    pub gating: Gating,
    /// Absent if it does not look like a case.
    pub summary: Option<Summary>,
}

/// The keys of a record that [`skim`] does without. They are nine tenths of it.
pub const UNSKIMMED_KEYS: [&str; 2] = ["source", "verification"];

/// Reads a record's family, its marker and what listings show of it. [`triage`] has the last word.
pub fn skim(record: &Value) -> Skimmed {
    let id = record.text("id").and_then(|id| CaseId::parse(id).ok());
    let summary = id.filter(|_| record.get("withdrawn").is_none()).map(|id| {
        let fields = Fields::read(record);
        Summary {
            has_hidden_checks: record.get(Hidden::CHECKS_KEY).is_some(),
            ..Summary::new(id, &fields, case::languages(record), note_links(&fields))
        }
    });
    Skimmed { gating: gating(record), summary }
}

/// Gives the links within the site that a case's notes hold.
pub fn note_links(fields: &Fields) -> Box<[String]> {
    fields.text(Prose::Notes).map(markdown::local_links).unwrap_or_default()
}

/// Checks a record, and sorts it into a case, a withdrawal or a mistake.
pub fn triage(record: Result<Value, Unread>, outliner: &mut Outliner) -> Loaded {
    let record = match record {
        Ok(record) => record,
        Err(Unread { problems, salvage }) => {
            let gating = salvage.as_ref().map_or(Gating::Unknown, gating);
            let problems = problems.map(own_up_to_excerpt).0;
            return Loaded { gating, outcome: Outcome::Invalid(None), problems };
        }
    };
    let gating = gating(&record);
    let outcome = match record.get("withdrawn") {
        Some(reason) => withdrawal(&record, reason).map(|withdrawal| {
            Outcome::Withdrawn(
                Box::new(withdrawal),
                case::case(record.clone(), outliner).ok().map(Box::new),
            )
        }),
        None => case::case(record.clone(), outliner).map(|case| Outcome::Case(Box::new(case))),
    };
    let outcome = match outcome {
        Ok(outcome) => outcome,
        Err(problems) => {
            let id = record.text("id").and_then(|id| CaseId::parse(id).ok());
            return Loaded { gating, outcome: Outcome::Invalid(id), problems: problems.0 };
        }
    };
    let mut problems = Vec::new();
    if let Outcome::Case(case) = &outcome {
        problems.extend(near_public(&record, &case.fields));
        problems.extend(unread_date(&record, &case.fields));
        problems.extend(unread_correction(&record, case.marker.as_ref()));
        problems.extend(case.marker.as_ref().and_then(|marker| near_miss(&record, marker)));
    }
    if gating == Gating::Unknown {
        let message = "the record has a `member_only` marker, but no `family` for it to gate";
        problems.push(Problem::error(Kind::Gating, message).remedy("add its `family`"));
    }
    Loaded { gating, outcome, problems }
}

fn own_up_to_excerpt(mut problem: Problem) -> Problem {
    if problem.excerpt.is_some() && problem.reveals == Reveals::Nothing {
        problem.reveals = Reveals::Excerpt;
    }
    problem
}

fn gating(record: &Value) -> Gating {
    let written = record.text(Prose::Family.key()).unwrap_or_default();
    let family = names::by_looks(written);
    let is_marked = |value: &Value| !matches!(marker::read(value), Ok(None));
    if family.is_empty() && record.holds(is_marked) {
        return Gating::Unknown;
    }
    let marking = match marker::read(record) {
        Ok(None) => Marking::Open,
        Ok(Some(marker)) if near_miss(record, &marker).is_some_and(|miss| miss.is_error()) => {
            Marking::Unclear
        }
        Ok(Some(marker)) => Marking::Marked(marker),
        Err(_) => Marking::Unclear,
    };
    Gating::Known(Kinship {
        spelling: Some(written.trim().to_lowercase()).filter(|spelling| *spelling != family),
        solver: case::solver_for(record).map(|solver| solver.name.into()),
        visibility: Visibility::read(record),
        open_copy_of: record.text("open_copy_of").and_then(|id| id.parse().ok()),
        family,
        marking,
    })
}

/// Such a record needs no other field but its ID.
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

fn near_public(record: &Value, fields: &Fields) -> Option<Problem> {
    let looks_public = record.text("visibility")?.trim().eq_ignore_ascii_case("public");
    (looks_public && fields.visibility == Visibility::Private).then(|| {
        let message =
            "`visibility` is not exactly `public`, so the public edition leaves the case out";
        Problem::warning(Kind::Shape, message).remedy("write it in lower case, with no spaces")
    })
}

fn unread_date(record: &Value, fields: &Fields) -> Option<Problem> {
    let is_given = record.get("provenance")?.get("generated_at").is_some();
    (is_given && fields.provenance.date().is_none()).then(|| {
        let message =
            "`provenance.generated_at` is not read as a date, so the feed leaves the case out";
        Problem::warning(Kind::Shape, message)
            .remedy("write it year first, as 2026-09-29 or 2026-09-29T14:49:31Z")
    })
}

/// A published record may lack the part of one that its marker withholds.
fn unread_correction(record: &Value, marker: Option<&Marker>) -> Option<Problem> {
    let is_withheld =
        |part| marker.is_some_and(|marker| marker.covers(&format!("{}.{part}", Correction::KEY)));
    let unread = Correction::listed(record).position(|correction| correction.is_none());
    let number = unread.filter(|_| !["date", "note"].into_iter().any(is_withheld))? + 1;
    let message =
        format!("correction {number} lacks a `note` or a readable `date`, so it is not shown");
    Some(
        Problem::warning(Kind::Shape, message)
            .remedy(r#"write it as {"date": "2026-09-29", "note": "…"}, year first"#),
    )
}
