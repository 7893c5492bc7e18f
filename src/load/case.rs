//! Turns a record into a case: checks its shape, and finds each stage's source.

use std::sync::Arc;

use super::python::{Outlined, Outliner};
use super::{fixtures, hidden, marker, runner, shape};
use crate::model::words::clip;
use crate::model::{
    Case, CaseId, Digest, FaultyPart, Fields, Implementation, Kind, Language, Marker, Problem,
    Problems, Prose, Record, Recording, Result, Run, RunnerSettings, Stage, Stages, Table, Value,
};
use crate::solvers::{self, Solver};
use crate::system::files::MB;

const SOURCE_LIMIT_MB: u64 = 1;

/// A stage's source code, not yet parsed.
struct StageSource {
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
    let usual_fields = ["id", "title", "family", "implementations"];
    if usual_fields.iter().all(|field| record.entry(field).is_none()) {
        let message = "this is not a case record: it has no `id`, `title` or `family`";
        let problem = Problem::error(Kind::Shape, message);
        return Err(problem.remedy("keep other JSON files outside content/cases/").into());
    }
    let mut problems = Problems::default();
    let marker = check_fields(&record, &mut problems);
    let id = record.text("id").and_then(|id| problems.keep(CaseId::parse(id)));
    let solver = solver_for(&record);
    if let (Some(name), None) = (record.text("solver"), solver) {
        problems.push(solvers::unknown_name_error(name).about(FaultyPart::Field("solver")));
    }
    let rows = record.get("fixtures").and_then(Value::items);
    let listed_fixtures = rows.and_then(|rows| problems.keep(fixtures::table(rows)));
    let hidden = problems.keep(hidden::in_record(&record)).flatten();
    let settings = problems.keep(runner::settings(&record)).flatten();
    let Some(id) = id.filter(|_| problems.is_empty()) else { return Err(problems) };

    let stages = stage_sources(&record, solver)?
        .map(|source| implementation(source, &record, &listed_fixtures, &settings, outliner));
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

/// Makes a case of a record, ignoring its recorded digests and runs.
pub fn unrecorded(record: &Value) -> Result<Case, Problems> {
    let mut sources = record.get("implementations").cloned().unwrap_or_default();
    for stage in Stage::ALL.map(Stage::name) {
        if let Some(source) = sources.get(stage) {
            sources = sources.with(stage, source.with("sha256", Value::None));
        }
    }
    let mut record = record.with("implementations", sources);
    for key in ["verification", "checks", "sha256"] {
        record = record.with(key, Value::None);
    }
    case(record, &mut Outliner::default())
}

/// Returns the solver that a record names, or else the one that declares its family.
pub fn solver_for(record: &Value) -> Option<&'static Solver> {
    match record.text("solver") {
        Some(name) => solvers::by_name(name),
        None => solvers::for_family(record.text(Prose::Family.key())?),
    }
}

/// Checks a record's fields, and returns its marker. Fields that the marker withholds may be
/// missing, as they are from a published record.
fn check_fields(record: &Value, problems: &mut Problems) -> Option<Marker> {
    let marker = problems.keep(marker::read(record));
    match &marker {
        Some(marker) => shape::check(record, marker.as_ref(), problems),
        // The marker's error is already reported, so leave it out of the check.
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
    problem.about(FaultyPart::Field(field)).remedy("give it some text")
}

/// Returns the language of each stage, assuming that the record is valid.
pub fn languages(record: &Value) -> Stages<Language> {
    let own = |stage| {
        stage_fields(record, stage).map(|fields| language(fields).unwrap_or(Language::Python))
    };
    let Some(broken) = own(Stage::Broken) else {
        let rust = Language::Rust;
        return Stages { broken: rust, attempt: Some(rust), fixed: Some(rust) };
    };
    Stages { broken, attempt: own(Stage::Attempt), fixed: own(Stage::Fixed) }
}

fn stage_fields(record: &Value, stage: Stage) -> Option<&Value> {
    record.get("implementations")?.get(stage.name())
}

/// Reads a stage's `language`. The error is the name that is not known.
fn language(stage: &Value) -> Result<Language, &str> {
    let Some(name) = stage.text("language") else { return Ok(Language::Python) };
    let is_named = |language: &Language| name.trim().eq_ignore_ascii_case(language.name());
    [Language::Python, Language::Rust].into_iter().find(is_named).ok_or(name)
}

/// Returns each stage's source: the record's own, or the solver's if the record has none at all.
fn stage_sources(record: &Value, solver: Option<&Solver>) -> Result<Stages<StageSource>, Problems> {
    let has_own = Stage::ALL.into_iter().any(|stage| stage_fields(record, stage).is_some());
    if let (Some(solver), false) = (solver, has_own) {
        let from_solver =
            |stage| StageSource::new(stage, Language::Rust, solver.stage(stage).source.into());
        let [broken, attempt, fixed] = Stage::ALL.map(from_solver);
        return Ok(Stages { broken, attempt: Some(attempt), fixed: Some(fixed) });
    }
    let own = |stage| stage_fields(record, stage).map(|fields| read_stage(stage, fields));
    let broken = own(Stage::Broken).unwrap_or_else(|| Err(missing_stage(Stage::Broken)));
    Ok(Stages { broken, attempt: own(Stage::Attempt), fixed: own(Stage::Fixed) }.transpose()?)
}

fn missing_stage(stage: Stage) -> Problem {
    Problem::error(Kind::Shape, format!("the required field `implementations.{stage}` is missing"))
        .stage(stage)
        .remedy("give every stage a `source`, or give none and name a built-in `solver`")
}

/// Reads one stage of a record's `implementations`, and checks its size and digest.
fn read_stage(stage: Stage, fields: &Value) -> Result<StageSource> {
    let error = |kind, cause| Problem::error(kind, format!("stage {stage}: {cause}")).stage(stage);
    let language = language(fields).map_err(|unknown| {
        let cause = format!("unknown language \"{}\"", clip(unknown, 40));
        error(Kind::Shape, cause).remedy("use `python` or `rust`")
    })?;
    let source = fields.shared_text("source").unwrap_or_default();
    if source.len() as u64 > SOURCE_LIMIT_MB * MB {
        let cause = format!("the source is over the limit of {SOURCE_LIMIT_MB} MB");
        return Err(error(Kind::Limit, cause).remedy("make the case smaller"));
    }
    let read = StageSource::new(stage, language, source);
    match fields.text("sha256") {
        Some(given) if Digest::parse(given.trim()) != Some(read.digest) => {
            let (found, given) = (read.digest, clip(given, 80));
            let cause =
                format!("the source's SHA-256 digest is {found}, but the record says {given}");
            Err(error(Kind::Contradiction, cause)
                .remedy("restore the source, or record the stage again with its new digest"))
        }
        _ => Ok(read),
    }
}

impl StageSource {
    fn new(stage: Stage, language: Language, source: Arc<str>) -> Self {
        Self { stage, language, digest: Digest::sha256(&*source), source }
    }
}

fn implementation(
    &StageSource { stage, language, ref source, digest }: &StageSource,
    record: &Value,
    listed_fixtures: &Option<Table>,
    settings: &Option<RunnerSettings>,
    outliner: &mut Outliner,
) -> Result<Implementation> {
    let in_stage = |problem: Problem| {
        let message = format!("stage {stage}: {}", problem.message).into();
        Problem { message, ..problem }.stage(stage)
    };
    let runner = settings.clone().filter(|_| language == Language::Python);
    let (Outlined { outline, variant }, modules) = if runner.is_some() {
        let outline = outliner.outline_module(source).map_err(in_stage)?;
        let modules = runner::modules(record, stage, outliner).map_err(in_stage)?;
        (Outlined { outline, variant: None }, modules)
    } else {
        (outliner.outline(source, language).map_err(in_stage)?, Arc::default())
    };
    let mut implementation = Implementation {
        stage,
        language,
        source: source.clone(),
        digest,
        outline,
        variant,
        fixtures: None,
        recording: recording(record, stage),
        runner,
        modules,
    };
    implementation.fixtures =
        implementation.written_fixtures().or(listed_fixtures.as_ref()).cloned();
    Ok(implementation)
}

fn recording(record: &Value, stage: Stage) -> Option<Recording> {
    let fields = record.get("verification")?.get(stage.name())?;
    Some(Recording { run: Run::from_recording(fields)?, stdout: fields.shared_text("stdout") })
}
