//! Writes new runs into a JSON record, in place. Only its runs, digests and provenance change;
//! every other byte stays as it was saved.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use super::{case, records, shape};
use crate::model::value::json;
use crate::model::{
    Case, Digest, Entry, Kind, Problem, Problems, Result, Run, Span, Stages, Value,
};
use crate::system::atomic::PendingFile;

/// One stage's new run.
pub struct NewRun {
    pub run: Run,
    /// The process that gave the run. Absent for a solver's run.
    pub process: Option<ProcessDetails>,
}

/// What a record keeps about the process that ran a stage.
pub struct ProcessDetails {
    pub stdout: String,
    pub elapsed_ms: f64,
    /// The Python version.
    pub version: String,
}

/// A record that is being recorded again.
pub struct Rewrite {
    /// The record's case, loaded without its runs and digests.
    pub case: Case,
    old: Value,
    text: Vec<u8>,
    span: Span,
    old_digest: Digest,
}

/// The new bytes for one span of a file.
pub struct Replacement {
    span: Span,
    /// The digest of the bytes that it replaces.
    old_digest: Digest,
    text: Vec<u8>,
}

impl Rewrite {
    pub fn begin(entry: &Entry) -> Result<Self, Problems> {
        let text = records::reread_bytes(entry)?;
        let old = json::parse(&text)?;
        let case = case::unrecorded(&old)?;
        Ok(Self { case, old, text, span: entry.span, old_digest: entry.digest })
    }

    /// Writes `runs` into the record's text. Returns `None` if it already has these results.
    pub fn finish(
        mut self,
        runs: &Stages<NewRun>,
        now: jiff::Timestamp,
    ) -> Result<Option<Replacement>> {
        let before = self.text.clone();
        self.set_digests()?;
        let stages = self.case.stages.map(|implementation| implementation.stage.name());
        for (stage, new_run) in stages.iter().zip(runs.iter()) {
            self.set_run(stage, new_run)?;
        }
        let checks =
            runs.iter().map(|new_run| new_run.run.table.len()).max().filter(|checks| *checks > 0);
        self.set_if_present(&["checks"], checks)?;
        if self.text == before {
            return Ok(None);
        }
        // Timings differ on every run, so they are written only along with another change.
        for (stage, new_run) in stages.iter().zip(runs.iter()) {
            let elapsed = new_run.process.as_ref().map(|process| Value::Float(process.elapsed_ms));
            self.set_if_present(&["verification", stage, "elapsed_ms"], elapsed)?;
        }
        self.set(&["provenance", "generated_at"], now.strftime("%FT%T+00:00").to_string())?;
        Ok(Some(Replacement { span: self.span, old_digest: self.old_digest, text: self.text }))
    }

    fn set_digests(&mut self) -> Result<()> {
        let mut has_new_source = false;
        for stage in self.case.stages.clone().iter() {
            let name = stage.stage.name();
            if self.old_field(&["implementations", name]).is_none() {
                continue;
            }
            let path = ["implementations", name, "sha256"];
            let given = self.old_field(&path).and_then(Value::as_str);
            if given.and_then(|text| Digest::parse(text.trim())) != Some(stage.digest) {
                has_new_source |= given.is_some();
                self.set(&path, stage.digest.to_string())?;
            }
        }
        if has_new_source {
            let Case { record, stages, marker, .. } = &mut self.case;
            record.fill_in_case_digest(stages.map(|stage| stage), marker.as_ref());
            let case_digest = record.fields().case_digest;
            self.set_if_present(&["sha256"], case_digest)?;
        }
        Ok(())
    }

    fn set_run(&mut self, stage: &str, NewRun { run, process }: &NewRun) -> Result<()> {
        let recording = run.to_recording();
        let old_rows =
            self.old_field(&["verification", stage, "observations"]).and_then(Value::items);
        let new_rows = recording.get("observations").and_then(Value::items).unwrap_or_default();
        let old_row = |at: usize| old_rows?.get(at);
        let rows =
            new_rows.iter().enumerate().map(|(at, row)| with_unknown_fields(row, old_row(at)));
        let recording = recording.with("observations", rows.collect::<Value>());
        for key in ["observations", "passed", "exit_code", "stderr", "limit"] {
            let path = ["verification", stage, key];
            match recording.entry(key) {
                Some(value) => self.set(&path, value.clone())?,
                None => self.set_if_present(&path, Some(Value::None))?,
            }
        }
        self.set_if_present(&["verification", stage, "recorded_by"], run.by.clone())?;
        if let Some(process) = process {
            self.set_if_present(&["verification", stage, "stdout"], Some(process.stdout.as_str()))?;
            self.set(&["provenance", "python"], process.version.as_str())?;
        }
        Ok(())
    }

    fn old_field(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.old, |value, key| value.get(key))
    }

    fn set_if_present(&mut self, path: &[&str], value: Option<impl Into<Value>>) -> Result<()> {
        match value {
            Some(value) if self.old_field(path).is_some() => self.set(path, value),
            _ => Ok(()),
        }
    }

    fn set(&mut self, path: &[&str], value: impl Into<Value>) -> Result<()> {
        self.text = json::set_field(&self.text, path, &value.into()).ok_or_else(|| {
            Problem::error(Kind::Syntax, format!("`{}` cannot be set in place", path.join(".")))
        })?;
        Ok(())
    }
}

/// Returns the `new` row plus the unknown fields of the `old` one, if both are for the same check.
fn with_unknown_fields(new: &Value, old: Option<&Value>) -> Value {
    let is_same_check =
        |old: &&Value| old.entry("check").zip(new.entry("check")).is_some_and(|(a, b)| a.same(b));
    let old_fields = old.filter(is_same_check).into_iter().flat_map(Value::fields);
    let unknown =
        old_fields.filter(|(key, _)| !shape::OBSERVATION.iter().any(|field| field.name == *key));
    unknown.fold(new.clone(), |row, (key, value)| row.with(key, value.clone()))
}

/// Writes the replacements, which are in the file's order, in one step. A record that was edited
/// or moved while its programs ran is an error, and the file stays as its author left it.
pub fn save(path: &Path, replacements: &[Replacement]) -> Result<()> {
    let mut is_unchanged = true;
    let draft = PendingFile::with_writer(path, |draft| {
        let (mut old, mut new) = (BufReader::new(File::open(path)?), BufWriter::new(draft));
        let mut copied_to = 0;
        for Replacement { span, old_digest, text } in replacements {
            io::copy(&mut old.by_ref().take(span.offset - copied_to), &mut new)?;
            is_unchanged &= Digest::of_reader(old.by_ref().take(span.length))? == *old_digest;
            new.write_all(text)?;
            copied_to = span.offset + span.length;
        }
        io::copy(&mut old, &mut new)?;
        new.flush()
    })?;
    if is_unchanged { draft.replace() } else { Err(Problem::changed(path)) }
}
