//! A record becomes a case: its shape is checked, and each stage's source is settled.

use std::sync::Arc;

use super::python::{Outlined, Outliner};
use super::{fixtures, hidden, marker, shape};
use crate::model::words::clip;
use crate::model::{
    Case, CaseId, Digest, Fields, Implementation, Kind, Language, Marker, Part, Problem, Problems,
    Prose, Record, Recording, Result, Run, Stage, Stages, Table, Value,
};
use crate::solvers::{self, Solver};
use crate::system::files::MB;

const SOURCE_LIMIT_MB: u64 = 1;

/// A stage's text, before anything is read from it.
struct Code {
    stage: Stage,
    language: Language,
    source: Arc<str>,
    digest: Digest,
}

/// Checks a record and makes it a case. Give the cases of one mechanism the same `outliner`.
pub fn case(record: Value, outliner: &mut Outliner) -> Result<Case, Problems> {
    if record.pairs().is_none() {
        let message = format!("expected a case record, found {}", record.kind());
        return Err(Problem::error(Kind::Shape, message)
            .remedy("a record is one JSON object")
            .into());
    }
    if ["id", "title", "family", "implementations"]
        .iter()
        .all(|field| record.entry(field).is_none())
    {
        let problem = Problem::error(
            Kind::Shape,
            "this is no case record: it has no `id`, `title` or `family`",
        );
        return Err(problem.remedy("keep other JSON files outside content/cases/").into());
    }
    let mut problems = Problems::default();
    let marker = check_fields(&record, &mut problems);
    let id = record.text("id").and_then(|id| problems.keep(CaseId::parse(id)));
    let solver = solver_for(&record);
    if let (Some(name), None) = (record.text("solver"), solver) {
        problems.push(solvers::unknown(name).about(Part::Field("solver")));
    }
    let rows = record.get("fixtures").and_then(Value::items);
    let listed_fixtures = rows.and_then(|rows| problems.keep(fixtures::table(rows)));
    let hidden = problems.keep(hidden::in_record(&record)).flatten();
    let Some(id) = id.filter(|_| problems.is_empty()) else { return Err(problems) };

    let stages = code(&record, solver)?
        .map(|code| implementation(code, &record, &listed_fixtures, outliner));
    Ok(Case {
        id,
        fields: Fields::read(&record),
        stages: stages.transpose()?,
        listed_fixtures,
        solver: solver.map(|solver| solver.name),
        marker,
        hidden,
        record: Record::new(record),
    })
}

/// The case that a record holds, whatever it says of its digests and runs.
pub fn unrecorded(record: &Value) -> Result<Case, Problems> {
    let mut sources = record.get("implementations").cloned().unwrap_or_default();
    for stage in Stage::ALL.map(Stage::name) {
        if let Some(source) = sources.get(stage) {
            sources = sources.with(stage, source.with("sha256", Value::None));
        }
    }
    let forgotten = ["verification", "checks", "sha256"].into_iter();
    let record = record.with("implementations", sources);
    case(
        forgotten.fold(record, |record, key| record.with(key, Value::None)),
        &mut Outliner::default(),
    )
}

/// The solver that a record names, or else the one that declares its family.
pub fn solver_for(record: &Value) -> Option<&'static Solver> {
    match record.text("solver") {
        Some(name) => solvers::named(name),
        None => solvers::serving(record.text(Prose::Family.key())?),
    }
}

/// Returns the record's marker, since a published record lacks whatever that withholds.
fn check_fields(record: &Value, problems: &mut Problems) -> Option<Marker> {
    let marker = problems.keep(marker::read(record));
    match &marker {
        Some(marker) => shape::check(record, marker.as_ref(), problems),
        // Its marker has been reported once already.
        None => shape::check(&record.with(Marker::KEY, Value::None), None, problems),
    }
    for field in [Prose::Title, Prose::Category, Prose::Family].map(Prose::key) {
        if record.text(field).is_some_and(|text| text.trim().is_empty()) {
            problems.push(empty_field(field));
        }
    }
    marker.flatten()
}

pub fn empty_field(field: &'static str) -> Problem {
    let problem = Problem::error(Kind::Shape, format!("`{field}` is empty"));
    problem.about(Part::Field(field)).remedy("give it some text")
}

/// Gives the language of each stage, supposing that the record is sound.
pub fn languages(record: &Value) -> Stages<Language> {
    let own =
        |stage| own_stage(record, stage).map(|fields| language(fields).unwrap_or(Language::Python));
    match own(Stage::Broken) {
        Some(broken) => Stages {
            broken,
            attempt: own(Stage::Attempt).unwrap_or(broken),
            fixed: own(Stage::Fixed),
        },
        None => {
            Stages { broken: Language::Rust, attempt: Language::Rust, fixed: Some(Language::Rust) }
        }
    }
}

fn own_stage(record: &Value, stage: Stage) -> Option<&Value> {
    record.get("implementations")?.get(stage.name())
}

/// Reads a stage's `language`. The error is the name that is not known.
fn language(stage: &Value) -> Result<Language, &str> {
    let Some(name) = stage.text("language") else { return Ok(Language::Python) };
    let is_named = |language: &Language| name.trim().eq_ignore_ascii_case(language.name());
    [Language::Python, Language::Rust].into_iter().find(is_named).ok_or(name)
}

/// Sources come from one place: a solver lends its own only to a record that has none.
fn code(record: &Value, solver: Option<&Solver>) -> Result<Stages<Code>, Problems> {
    let given = |stage| own_stage(record, stage);
    let has_own = Stage::ALL.into_iter().any(|stage| given(stage).is_some());
    if let (Some(solver), false) = (solver, has_own) {
        let lent = |stage| Code::new(stage, Language::Rust, solver.stage(stage).source.into());
        let (broken, attempt) = (lent(Stage::Broken), lent(Stage::Attempt));
        return Ok(Stages { broken, attempt, fixed: Some(lent(Stage::Fixed)) });
    }
    let own = |stage| given(stage).map(|fields| own_code(stage, fields));
    let required = |stage| own(stage).unwrap_or_else(|| Err(missing(stage)));
    let (broken, attempt) = (required(Stage::Broken), required(Stage::Attempt));
    Ok(Stages { broken, attempt, fixed: own(Stage::Fixed) }.transpose()?)
}

fn missing(stage: Stage) -> Problem {
    Problem::error(Kind::Shape, format!("the required field `implementations.{stage}` is missing"))
        .stage(stage)
        .remedy("give every stage a `source`, or give none and name a built-in `solver`")
}

fn own_code(stage: Stage, fields: &Value) -> Result<Code> {
    let refused =
        |kind, cause| Problem::error(kind, format!("stage {stage}: {cause}")).stage(stage);
    let language = language(fields).map_err(|unknown| {
        let cause = format!("unknown language \"{}\"", clip(unknown, 40));
        refused(Kind::Shape, cause).remedy("use `python` or `rust`")
    })?;
    let source = fields.shared_text("source").unwrap_or_default();
    if source.len() as u64 > SOURCE_LIMIT_MB * MB {
        let cause = format!("the source is over the limit of {SOURCE_LIMIT_MB} MB");
        return Err(refused(Kind::Limit, cause).remedy("make the case smaller"));
    }
    let code = Code::new(stage, language, source);
    match fields.text("sha256") {
        Some(given) if Digest::parse(given.trim()) != Some(code.digest) => {
            let (found, given) = (code.digest, clip(given, 80));
            let cause =
                format!("the source's SHA-256 digest is {found}, but the record says {given}");
            Err(refused(Kind::Contradiction, cause)
                .remedy("restore the source, or record the stage again with its new digest"))
        }
        _ => Ok(code),
    }
}

impl Code {
    fn new(stage: Stage, language: Language, source: Arc<str>) -> Self {
        Self { stage, language, digest: Digest::sha256(&*source), source }
    }
}

fn implementation(
    code: &Code,
    record: &Value,
    listed_fixtures: &Option<Table>,
    outliner: &mut Outliner,
) -> Result<Implementation> {
    let Outlined { outline, variant } =
        outliner.outline(&code.source, code.language).map_err(|problem| {
            let message = format!("stage {}: {}", code.stage, problem.message).into();
            Problem { message, ..problem }.stage(code.stage)
        })?;
    let mut implementation = Implementation {
        stage: code.stage,
        language: code.language,
        source: code.source.clone(),
        digest: code.digest,
        outline,
        variant,
        fixtures: None,
        recording: recording(record, code.stage),
    };
    implementation.fixtures =
        implementation.written_fixtures().or(listed_fixtures.as_ref()).cloned();
    Ok(implementation)
}

fn recording(record: &Value, stage: Stage) -> Option<Recording> {
    let fields = record.get("verification")?.get(stage.name())?;
    Some(Recording { run: Run::from_recording(fields)?, stdout: fields.shared_text("stdout") })
}
