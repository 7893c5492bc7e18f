//! What is remembered of a record between the two passes.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::digest::Digest;
use crate::load::{
    self, Case, CaseId, Implementation, Language, Marker, Marking, Place, Source, Stage, Unread,
};
use crate::problem::{Problem, Problems, Result, clip};
use crate::solvers;
use crate::value::Value;
use crate::verify::{self, Limit, Strength, Witness};

/// Characters of a title or an abstract that a listing shows.
const LISTED_LENGTH: usize = 300;
const REASON_LENGTH: usize = 2000;
/// The fields whose words a search finds, besides the title.
pub const SEARCHED: [&str; 7] =
    ["abstract", "root_cause", "failed_approach", "repair", "contract", "relevance", "category"];

pub struct Entry {
    pub source: Arc<Source>,
    pub place: Place,
    /// Of the record's bytes.
    pub digest: Digest,
    pub finding: Arc<Finding>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Finding {
    /// Absent if it cannot be known which mechanism the record gates, if any.
    pub claim: Option<Claim>,
    pub id: Option<CaseId>,
    /// Absent if the record did not load.
    pub summary: Option<Summary>,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// A time-out may not happen again, so this finding holds for one run only.
    pub timed_out: bool,
}

/// What a record means for gating. It counts even when the record is broken or left out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// Trimmed and in lower case, so that a stray capital cannot free a sibling's repair.
    pub family: String,
    pub solver: Option<String>,
    pub marking: Marking,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub title: String,
    pub category: String,
    pub group: Option<String>,
    pub lead: Option<String>,
    pub variant: Option<i64>,
    pub date: Option<Timestamp>,
    pub public: bool,
    pub withdrawn: Option<String>,
    /// The digest of the fields in [`SEARCHED`].
    pub prose: Digest,
    /// The digest of the `fixed` source.
    pub repair: Option<Digest>,
    pub repair_is_rust: bool,
    /// How many stages are Python.
    pub programs: usize,
    /// One per stage.
    pub strengths: Vec<Strength>,
}

impl Entry {
    /// A folder or link that could not be read, and so may hide any marker.
    pub fn unreadable(problem: Problem) -> Arc<Self> {
        let source = Arc::new(Source::Json(problem.file.as_deref().unwrap_or_default().into()));
        let finding = Arc::new(Finding { problems: vec![problem], ..Finding::default() });
        Arc::new(Self { source, place: Place::default(), digest: Digest::default(), finding })
    }

    /// This entry with no case in it, and still its part in gating.
    pub fn claim_alone(&self) -> Arc<Self> {
        let finding = Arc::new(Finding { claim: self.finding.claim.clone(), ..Finding::default() });
        Arc::new(Self { source: self.source.clone(), finding, ..*self })
    }

    pub fn record(&self) -> Result<Value> {
        self.source.reread(self.place, self.digest)
    }

    pub fn case(&self) -> Result<Case, Problems> {
        Case::of(self.record()?).map_err(|problems| Problems(self.locate(&problems.0)))
    }

    /// Problems with this record's file, line and ID filled in.
    pub fn locate(&self, problems: &[Problem]) -> Vec<Problem> {
        problems.iter().map(|problem| self.blame(problem.clone())).collect()
    }

    pub fn blame(&self, mut problem: Problem) -> Problem {
        let has_lines = self.place.line > 1 || matches!(*self.source, Source::Lines(_));
        if problem.file.is_none() && problem.line.is_none() && has_lines {
            problem.line = Some(self.place.line).filter(|line| *line > 0);
        }
        match &self.finding.id {
            Some(id) => problem.case(id.as_str()),
            None => problem,
        }
        .file(self.source.path())
    }
}

impl Finding {
    pub fn of(record: Result<Value, Unread>, source: &Source, scope: Scope) -> Self {
        let record = match record {
            Ok(record) => record,
            Err(Unread { problems, salvage }) => {
                return Self {
                    claim: salvage.as_ref().and_then(Claim::of),
                    problems: problems.0,
                    ..Self::default()
                };
            }
        };
        let id = record.text("id").and_then(|id| CaseId::parse(id).ok());
        let mut finding = Self { claim: Claim::of(&record), id, ..Self::default() };
        if let Err(problems) = finding.examine(record, source, scope) {
            finding.problems = problems.0;
        } else if finding.claim.is_none() {
            let problem = Problem::new(
                "the record has a `member_only` marker, but no `family` for it to gate",
            );
            finding.problems.push(problem.remedy("add its `family`"));
        }
        finding
    }

    fn examine(&mut self, record: Value, source: &Source, scope: Scope) -> Result<(), Problems> {
        if let Some(reason) = load::withdrawal(&record)? {
            let (withdrawn, Summary { group, public, .. }) =
                (Some(clip(reason, REASON_LENGTH)), Summary::of(&record, &[]));
            self.summary = Some(Summary { withdrawn, group, public, ..Summary::default() });
            return Ok(());
        }
        let case = Case::of(record)?;
        if case
            .record
            .text("visibility")
            .is_some_and(|text| text != "public" && text.trim().eq_ignore_ascii_case("public"))
        {
            let problem = Problem::new(
                "`visibility` is not exactly `public`, so the public edition leaves the case out",
            );
            self.warnings.push(problem.remedy("write it in lower case, with no spaces"));
        }
        let summary = self.summary.insert(Summary::of(&case.record, &case.stages));
        if summary.date.is_none()
            && case.record.get("provenance").is_some_and(|made| made.get("generated_at").is_some())
        {
            let problem = Problem::new(
                "`provenance.generated_at` is not read as a date, so the feed leaves the case out",
            );
            self.warnings
                .push(problem.remedy("write it year first, as 2026-09-29 or 2026-09-29T14:49:31Z"));
        }
        let Some(verifier) = scope.verifier_for(&case.id) else { return Ok(()) };
        let evidence = verifier.gather(&case)?;
        let programs =
            || evidence.iter().filter_map(|stage| Some((stage, stage.of(Witness::Program)?)));
        self.timed_out = programs().any(|(_, run)| run.limit == Some(Limit::Time));
        let is_unrecorded = programs().any(|(stage, _)| stage.of(Witness::Recorded).is_none());
        if is_unrecorded && matches!(source, Source::Authored(_)) && summary.variant == Some(1) {
            let problem = Problem::new(
                "its saved runs are stale or missing, so it will not build without Python",
            );
            self.warnings.push(problem.remedy("run `casebook check --record`"));
        }
        summary.strengths = evidence.iter().map(|stage| stage.strength).collect();
        self.warnings.extend(verify::doubts(&evidence));
        Problems(verify::judge(&case, &evidence)).or(())
    }
}

impl Claim {
    fn of(record: &Value) -> Option<Self> {
        let marking = match Marker::of(record) {
            Ok(marker) => marker.map_or(Marking::Open, Marking::Marked),
            Err(_) => Marking::Unclear,
        };
        let family = record.text("family").unwrap_or_default().trim().to_lowercase();
        let is_marked = |value: &Value| !matches!(Marker::of(value), Ok(None));
        if family.is_empty() && record.holds(is_marked) {
            return None;
        }
        Some(Self {
            family,
            solver: solvers::of_record(record).map(|solver| solver.name.into()),
            marking,
        })
    }
}

impl Summary {
    fn of(record: &Value, stages: &[Implementation]) -> Self {
        let text = |field| record.text(field).map(str::trim).filter(|text| !text.is_empty());
        let repair = stages.get(Stage::Fixed as usize);
        Self {
            title: clip(text("title").unwrap_or_default(), LISTED_LENGTH),
            category: text("category").unwrap_or_default().into(),
            group: text("evaluation_group").map(str::to_lowercase),
            lead: text("abstract").map(|lead| clip(lead, LISTED_LENGTH)),
            variant: record.get("variant").and_then(Value::as_int),
            date: load::date_of(record),
            public: load::is_public(record),
            withdrawn: None,
            prose: Digest::key(&SEARCHED.map(text)),
            repair: repair.map(|repair| repair.digest),
            repair_is_rust: repair.is_some_and(|repair| repair.language == Language::Rust),
            programs: stages.iter().filter(|stage| stage.language == Language::Python).count(),
            strengths: Vec::new(),
        }
    }
}
