//! A record that has been checked for shape, with each stage's source settled.

use std::cell::OnceCell;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fixtures::{self, Table};
use super::outline::Outline;
use super::{CaseId, Marker, shape};
use crate::digest::Digest;
use crate::files::MB;
use crate::problem::{Problem, Problems, Result, clip};
use crate::solvers::{self, Solver};
use crate::value::Value;

const SOURCE_LIMIT_MB: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Broken,
    Attempt,
    Fixed,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Broken, Self::Attempt, Self::Fixed];

    pub fn name(self) -> &'static str {
        ["broken", "attempt", "fixed"][self as usize]
    }

    pub fn heading(self) -> &'static str {
        ["The failure", "The unsuccessful fix", "The verified repair"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    Rust,
}

impl Language {
    pub fn name(self) -> &'static str {
        ["python", "rust"][self as usize]
    }

    pub fn extension(self) -> &'static str {
        ["py", "rs"][self as usize]
    }
}

/// One stage's source: the record's own, or its solver's.
#[derive(Clone)]
pub struct Implementation {
    pub stage: Stage,
    pub language: Language,
    pub source: Arc<str>,
    pub digest: Digest,
    outline: OnceCell<Outline>,
}

impl Implementation {
    fn new(stage: Stage, language: Language, source: Arc<str>) -> Self {
        Self { stage, language, digest: Digest::of(&*source), source, outline: OnceCell::new() }
    }

    /// What parsing tells of a Python program; nothing for Rust.
    pub fn outline(&self) -> Option<&Outline> {
        (self.language == Language::Python)
            .then(|| self.outline.get_or_init(|| Outline::of(&self.source)))
    }
}

pub struct Case {
    pub id: CaseId,
    pub record: Value,
    pub solver: Option<&'static Solver>,
    /// `broken`, `attempt` and, if there is one, `fixed`.
    pub stages: Vec<Implementation>,
    fixtures: Option<Table>,
}

impl Case {
    pub fn of(record: Value) -> Result<Self, Problems> {
        if record.pairs().is_none() {
            let problem = Problem::new(format!("expected a case record, found {}", record.kind()));
            return Err(problem.remedy("a record is one JSON object").into());
        }
        let mut problems = Problems::default();
        let marker = problems.keep(Marker::of(&record)).flatten();
        let unclear = !problems.0.is_empty();
        // A published record lacks whatever its marker withholds.
        let excused = |field: &str| marker.as_ref().is_some_and(|marker| marker.covers(field));
        let checked =
            if unclear { record.with("member_only", Value::None) } else { record.clone() };
        shape::check(&checked, &excused, &mut problems);
        for field in ["title", "category", "family"] {
            if record.text(field).is_some_and(|text| text.trim().is_empty()) {
                problems
                    .0
                    .push(Problem::new(format!("`{field}` is empty")).remedy("give it some text"));
            }
        }
        let id = record.text("id").and_then(|id| problems.keep(CaseId::parse(id)));
        let solver = solvers::of_record(&record);
        if let (Some(name), None) = (record.text("solver"), solver) {
            problems.0.push(solvers::unknown(name));
        }
        let fixtures =
            record.get("fixtures").and_then(|list| problems.keep(fixtures::table(list.items()?)));
        let stages =
            if problems.0.is_empty() { problems.keep(stages(&record, solver)) } else { None };
        match (id, stages) {
            (Some(id), Some(stages)) => Ok(Self { id, record, solver, stages, fixtures }),
            _ => Err(problems),
        }
    }

    pub fn stage(&self, stage: Stage) -> Option<&Implementation> {
        self.stages.get(stage as usize)
    }

    /// The fixtures that a stage runs: those in its own source, or else the record's.
    pub fn fixtures(&self, implementation: &Implementation) -> Option<Table> {
        implementation.outline().and_then(Outline::table).or_else(|| self.fixtures.clone())
    }
}

fn stages(
    record: &Value,
    solver: Option<&'static Solver>,
) -> Result<Vec<Implementation>, Problems> {
    let own = |stage: Stage| record.get("implementations")?.get(stage.name());
    if let Some(solver) =
        solver.filter(|_| Stage::ALL.into_iter().all(|stage| own(stage).is_none()))
    {
        let lent =
            |stage| Implementation::new(stage, Language::Rust, solver.stage(stage).source.into());
        return Ok(Stage::ALL.map(lent).into());
    }
    let mut problems = Problems::default();
    let mut stages = Vec::new();
    for stage in Stage::ALL {
        match own(stage) {
            Some(fields) => stages.extend(problems.keep(own_stage(stage, fields))),
            None if stage == Stage::Fixed => {}
            None => problems.0.push(
                Problem::new(format!(
                    "the required field `implementations.{}` is missing",
                    stage.name()
                ))
                .remedy("give every stage a `source`, or give none and name a built-in `solver`"),
            ),
        }
    }
    problems.or(stages)
}

fn own_stage(stage: Stage, fields: &Value) -> Result<Implementation> {
    let name = stage.name();
    let language =
        match fields.text("language").map(|name| name.trim().to_ascii_lowercase()).as_deref() {
            None | Some("python") => Language::Python,
            Some("rust") => Language::Rust,
            Some(other) => {
                let problem =
                    Problem::new(format!("stage {name}: unknown language \"{}\"", clip(other, 40)));
                return Err(problem.remedy("use `python` or `rust`"));
            }
        };
    let implementation = match fields.get("source") {
        Some(Value::Str(source)) if source.len() as u64 <= SOURCE_LIMIT_MB * MB => {
            Implementation::new(stage, language, source.clone())
        }
        _ => {
            let problem = Problem::new(format!(
                "stage {name}: the source is over the limit of {SOURCE_LIMIT_MB} MB"
            ));
            return Err(problem.remedy("make the case smaller"));
        }
    };
    match fields
        .text("sha256")
        .filter(|given| Digest::parse(given.trim()) != Some(implementation.digest))
    {
        None => Ok(implementation),
        Some(given) => Err(Problem::new(format!(
            "stage {name}: the source's SHA-256 digest is {}, but the record says {}",
            implementation.digest,
            clip(given, 80)
        ))
        .remedy("restore the source, or record the stage again with its new digest")),
    }
}

/// The reason, if the record is withdrawn. Such a record needs no other field but its ID.
pub fn withdrawal(record: &Value) -> Result<Option<&str>, Problems> {
    let Some(reason) = record.get("withdrawn") else { return Ok(None) };
    let mut problems = Problems::default();
    problems.keep(Marker::of(record));
    problems.keep(CaseId::parse(record.text("id").unwrap_or_default()));
    let reason = reason.as_str().map(str::trim).filter(|reason| !reason.is_empty());
    let unexplained = || {
        Problem::new("`withdrawn` gives no reason")
            .remedy("make it a sentence, or remove it to keep the case")
    };
    problems.0.extend(reason.is_none().then(unexplained));
    problems.or(reason)
}

pub fn is_public(record: &Value) -> bool {
    record.get("visibility").is_none_or(|visibility| visibility.as_str() == Some("public"))
}

/// When the record was made. A time without an offset counts as UTC.
pub fn date_of(record: &Value) -> Option<Timestamp> {
    let text = record.get("provenance")?.text("generated_at")?.trim();
    text.parse().ok().or_else(|| jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok())
}
