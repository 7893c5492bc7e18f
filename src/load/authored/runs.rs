//! `runs.json`: the saved runs of an authored Python mechanism.

use std::collections::BTreeSet;
use std::path::Path;

use crate::model::value::json;
use crate::model::{
    Digest, Fixture, Implementation, Kind, Problem, Result, Run, RunnerSettings, Value,
};
use crate::system::files;

pub const FILE: &str = "runs.json";

/// The formats differ in what a run is filed under, and not in how it is written.
#[derive(Clone, Copy, Default)]
pub enum Format {
    One,
    Two,
    /// A run is filed under its [`key`].
    #[default]
    Three,
}

#[derive(Default)]
pub struct SavedRuns {
    pub format: Format,
    by_key: Value,
}

impl SavedRuns {
    pub fn get(&self, key: Digest) -> Option<&Value> {
        self.by_key.get(&key.to_string())
    }
}

/// Returns what a run is filed under: the SHA-256 of all that decides its table.
pub fn key(
    settings: &RunnerSettings,
    source: &str,
    modules: Option<&Value>,
    fixtures: &[Fixture],
) -> Digest {
    // Blank lines at the end of a file come and go with the editor.
    let trimmed = |(name, source): (&str, &Value)| {
        Value::from(vec![name, source.as_str().unwrap_or_default().trim_end()])
    };
    Digest::sha256(json::to_vec(&Value::from(vec![
        settings.to_value(),
        source.trim_end().into(),
        modules.into_iter().flat_map(Value::fields).map(trimmed).collect(),
        fixtures.iter().map(Fixture::to_value).collect(),
    ])))
}

pub fn read(path: &Path) -> Result<SavedRuns> {
    if !path.exists() {
        return Ok(SavedRuns::default());
    }
    let saved = json::parse(files::read_text(path)?.as_bytes());
    let known = saved.and_then(|saved| {
        let format = match saved.get("format").and_then(Value::as_int) {
            Some(1) => Format::One,
            Some(2) => Format::Two,
            Some(3) => Format::Three,
            _ => {
                let message = "these are not saved runs in a format that this Casebook knows";
                return Err(Problem::error(Kind::Shape, message));
            }
        };
        Ok(SavedRuns { format, by_key: saved.get("runs").cloned().unwrap_or_default() })
    });
    known.map_err(|problem| {
        problem.file(path).remedy("delete the file, and run `casebook check --record`")
    })
}

pub struct SavedRun {
    key: Digest,
    run: Run,
}

impl SavedRun {
    /// Files a stage's run under its key. Only a stage that the runner calls has one.
    pub fn new(stage: &Implementation, run: Run) -> Option<Self> {
        let (settings, fixtures) = (stage.runner.as_ref()?, stage.fixtures.as_ref()?);
        Some(Self {
            key: key(settings, &stage.source, Some(&stage.modules_value()), fixtures),
            run,
        })
    }
}

/// Returns the file's text. It has one run to a line, so that a change reads well in version control.
pub fn to_text(runs: &[SavedRun]) -> String {
    let line = |SavedRun { key, run }: &SavedRun| {
        format!("\"{key}\": {}", String::from_utf8_lossy(&json::to_vec(&run.to_recording())))
    };
    // Two variants may have the same fixtures, and JSON can hold each key only once.
    let mut seen = BTreeSet::new();
    let lines: Vec<_> = runs.iter().filter(|run| seen.insert(run.key)).map(line).collect();
    format!("{{\"format\": 3, \"runs\": {{\n{}\n}}}}\n", lines.join(",\n"))
}
