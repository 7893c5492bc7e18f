//! `runs.json`: the saved runs of an authored Python mechanism, each under its program's digest.

use std::path::Path;

use crate::model::value::json;
use crate::model::{Digest, Kind, Problem, Result, Run, Value};
use crate::system::atomic::PendingFile;
use crate::system::files;

pub const FILE: &str = "runs.json";
const FORMAT: i64 = 2;

#[derive(Default)]
pub struct SavedRuns {
    /// Whether the file is in format 1. The formats differ in how the programs were made, and not
    /// in how a run is written.
    pub is_format_1: bool,
    by_digest: Value,
}

impl SavedRuns {
    /// Looks up a program's run by its digest, so edited code has none.
    pub fn for_program(&self, source: &str) -> Option<&Value> {
        self.by_digest.get(&Digest::sha256(source).to_string())
    }
}

pub fn read(path: &Path) -> Result<SavedRuns> {
    if !path.exists() {
        return Ok(SavedRuns::default());
    }
    let saved = json::parse(files::read_text(path)?.as_bytes());
    let known = saved.and_then(|saved| match saved.get("format").and_then(Value::as_int) {
        Some(format @ 1..=FORMAT) => Ok(SavedRuns {
            is_format_1: format == 1,
            by_digest: saved.get("runs").cloned().unwrap_or_default(),
        }),
        _ => {
            let message = "these are not saved runs in a format that this Casebook knows";
            Err(Problem::error(Kind::Shape, message))
        }
    });
    known.map_err(|problem| {
        problem.file(path).remedy("delete the file, and run `casebook check --record`")
    })
}

pub struct SavedRun {
    /// The digest of the program that was run.
    pub digest: Digest,
    pub run: Run,
}

/// Saves runs one to a line, so that a change reads well in version control.
pub fn write(path: &Path, runs: &[SavedRun]) -> Result<()> {
    let line = |SavedRun { digest, run }: &SavedRun| {
        format!("\"{digest}\": {}", String::from_utf8_lossy(&json::to_vec(&run.to_recording())))
    };
    let lines: Vec<_> = runs.iter().map(line).collect();
    let text = format!("{{\"format\": {FORMAT}, \"runs\": {{\n{}\n}}}}\n", lines.join(",\n"));
    PendingFile::new(path, text.as_bytes())?.replace()
}
