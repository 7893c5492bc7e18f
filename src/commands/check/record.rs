//! `check --record`: saves runs, beside an authored mechanism or inside a JSON record.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::archive::Archive;
use crate::console;
use crate::load::authored::runs::{self, SavedRun};
use crate::load::authored::{self, MechanismFolder};
use crate::load::rewrite::{self, NewRun, ProcessDetails, Replacement, Rewrite};
use crate::model::{
    Case, Edition, Entry, Evidence, Implementation, Kind, Language, Problem, Problems, Result,
    Stages, Witness,
};
use crate::system::atomic::PendingFile;
use crate::verify::{self, Verifier};

/// Whether to record JSON records again. They are rewritten only when the user names them.
#[derive(Clone, Copy, PartialEq)]
pub enum JsonRecords {
    Skip,
    Rewrite,
}

/// Records the runs of every sound case, and returns the problems of the others.
pub fn save(archive: &mut Archive, json_records: JsonRecords) -> Result<Problems> {
    archive.verifier().require_python("check --record")?;
    // Recording fixes a stale digest, so that error is not reported.
    let errors = archive.view(Edition::Member).errors;
    let other_errors: Vec<_> =
        errors.iter().filter(|error| error.kind != Kind::Contradiction).cloned().collect();
    console::report(&other_errors);
    let clashing: BTreeSet<_> = (other_errors.iter().filter(|error| error.kind == Kind::Clash))
        .filter_map(|error| Some(error.case.as_deref()?.to_ascii_lowercase()))
        .collect();

    let verifier = archive.verifier();
    let is_wanted = |entry: &&Arc<Entry>| {
        let has_unique_id = entry.finding.id().is_some_and(|id| !clashing.contains(&id.lower()));
        has_unique_id
            && entry.finding.withdrawal().is_none()
            && (entry.source.is_authored() || json_records == JsonRecords::Rewrite)
    };
    let wanted: Vec<&Entry> =
        archive.entries().iter().filter(is_wanted).map(|entry| &**entry).collect();
    let save_source = |entries: &[&Entry]| match entries {
        [first, ..] if first.source.is_authored() => save_mechanism(first, verifier),
        _ => save_records(entries, verifier),
    };
    let by_source = wanted.par_chunk_by(|a, b| a.source == b.source);
    let problems: Vec<_> = by_source.filter_map(|entries| save_source(entries).err()).collect();
    Ok(problems.into_iter().flatten().collect())
}

/// Runs a case's stages, and fails if the case is not sound.
fn sound_evidence(case: &Case, verifier: &Verifier) -> Result<Stages<Evidence>, Problems> {
    let evidence = verifier.gather(&[case]).pop().unwrap_or(Err(Problems::default()))?;
    let errors: Problems =
        verify::check_evidence(case, &evidence).into_iter().filter(Problem::is_error).collect();
    errors.or(evidence)
}

/// Writes the file of saved runs for an authored mechanism.
fn save_mechanism(entry: &Entry, verifier: &Verifier) -> Result<(), Problems> {
    let case_file = entry.source.path();
    let cases = authored::unrecorded_cases(case_file)?;
    let located = |problems: Problems| problems.map(|problem| entry.locate(problem));
    let saved = sound_runs(&cases, verifier).map_err(located)?;
    if saved.is_empty() {
        return Ok(());
    }
    let path = MechanismFolder::containing(case_file).file(runs::FILE);
    PendingFile::new(&path, runs::to_text(&saved).as_bytes())?.replace()?;
    print_recorded(&path);
    Ok(())
}

/// Runs an authored mechanism's Python stages, and fails unless every case is sound.
pub fn sound_runs(cases: &[Case], verifier: &Verifier) -> Result<Vec<SavedRun>, Problems> {
    let mut saved = Vec::new();
    for case in cases.iter().filter(|case| case.stages.broken.language == Language::Python) {
        let in_case = |problems: Problems| problems.map(|problem| problem.case(case.id.as_str()));
        let evidence = sound_evidence(case, verifier).map_err(in_case)?;
        for (stage, evidence) in case.stages.iter().zip(evidence.iter()) {
            let run = evidence.run_by(Witness::Program).cloned();
            saved.extend(run.and_then(|run| SavedRun::new(stage, run)));
        }
    }
    Ok(saved)
}

/// Rewrites records with new runs. `entries` must all be from one file, in file order.
fn save_records(entries: &[&Entry], verifier: &Verifier) -> Result<(), Problems> {
    let record = |entry: &&Entry| {
        record_again(entry, verifier)
            .map_err(|problems| problems.map(|problem| entry.locate(problem)))
    };
    let results: Vec<_> = entries.par_iter().map(record).collect();
    let mut problems = Problems::default();
    let replacements: Vec<_> =
        results.into_iter().filter_map(|result| problems.keep(result)?).collect();
    if !replacements.is_empty() {
        let path = entries[0].source.path();
        rewrite::save(path, &replacements)?;
        print_recorded(path);
    }
    problems.or(())
}

/// Runs a record's stages, and returns the text to replace it with, if any.
fn record_again(entry: &Entry, verifier: &Verifier) -> Result<Option<Replacement>, Problems> {
    let rewrite = Rewrite::begin(entry)?;
    let evidence = sound_evidence(&rewrite.case, verifier)?;
    let take = |stage: Implementation, evidence: Evidence| {
        let Some(python) = verifier.python().filter(|_| stage.language == Language::Python) else {
            return Ok::<_, Problem>(NewRun { run: evidence.shown.run, process: None });
        };
        let (run, outcome) = python.run_alone(&stage)?;
        let (stdout, elapsed_ms) = (outcome.stdout, outcome.elapsed_ms);
        Ok(NewRun {
            run,
            process: Some(ProcessDetails { stdout, elapsed_ms, version: python.version() }),
        })
    };
    let takes = rewrite.case.stages.clone().zip(evidence, take).transpose()?;
    Ok(rewrite.finish(&takes, jiff::Timestamp::now())?)
}

fn print_recorded(path: &Path) {
    console::notice(format!("recorded {}", path.display()));
}
