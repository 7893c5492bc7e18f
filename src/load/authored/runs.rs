//! `runs.json`: the saved runs of an authored Python mechanism, each under its program's digest.

use std::path::Path;

use crate::model::value::json;
use crate::model::{Digest, Kind, Problem, Result, Run, Value};
use crate::system::files;

pub const FILE: &str = "runs.json";
const FORMAT: i64 = 1;

/// An object from digest to recording; null if nothing is saved.
pub fn read(path: &Path) -> Result<Value> {
    if !path.exists() {
        return Ok(Value::None);
    }
    let saved = json::parse(files::read_text(path)?.as_bytes());
    let known = saved.and_then(|saved| match saved.get("format").and_then(Value::as_int) {
        Some(FORMAT) => Ok(saved.get("runs").cloned().unwrap_or_default()),
        _ => Err(Problem::error(
            Kind::Shape,
            "these are not saved runs in a format that this Casebook knows",
        )),
    });
    known.map_err(|problem| {
        problem.file(path).remedy("delete the file, and run `casebook check --record`")
    })
}

pub struct SavedRun {
    /// Of the program.
    pub digest: Digest,
    pub run: Run,
}

/// One run a line, so that a change reads well in version control.
pub fn write(path: &Path, runs: &[SavedRun]) -> Result<()> {
    let line = |SavedRun { digest, run }: &SavedRun| {
        format!("\"{digest}\": {}", String::from_utf8_lossy(&json::to_vec(&run.to_recording())))
    };
    let lines: Vec<_> = runs.iter().map(line).collect();
    files::replace(
        path,
        format!("{{\"format\": {FORMAT}, \"runs\": {{\n{}\n}}}}\n", lines.join(",\n")).as_bytes(),
    )
}
