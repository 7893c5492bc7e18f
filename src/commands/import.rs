//! `casebook import`: makes a mechanism of a real bug, or else leaves nothing behind.

use std::path::Path;

use super::check::record::sound_runs;
use super::scaffold::{NewMechanism, title_from};
use crate::cli;
use crate::console::{notice, say};
use crate::import::{self, Bug, Checks};
use crate::load::authored::{self, CASE_FILE, EXAMPLES_FILE, FIXTURES_FILE, UNWRITTEN, runs};
use crate::model::words::count;
use crate::model::{CaseId, Kind, Problem, Problems, Stages};
use crate::site::{CASES, LockScope, Site};
use crate::system::atomic;
use crate::verify::Verifier;

pub fn run(site: &Site, args: &cli::Import) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let python = verifier.require_python("import")?;
    // A name that is taken should not cost a run of the tests.
    let wanted = NewMechanism::claim(site, &args.name, args.id.as_ref())?;
    let temp =
        tempfile::tempdir().map_err(|error| Problem::io("write", &std::env::temp_dir(), &error))?;
    let examples = args.examples.as_deref().map(import::read_examples).transpose()?;
    let bug = match (&args.repo, &args.commit, &args.broken) {
        (Some(repo), Some(commit), _) => {
            Bug::from_commit(repo, commit, &args.entry, examples.as_deref(), temp.path())?
        }
        (.., broken) => Bug::from_files(
            &Stages {
                broken: broken.clone().unwrap_or_default(),
                attempt: args.attempt.clone(),
                fixed: args.fixed.clone(),
            },
            &args.entry,
        )?,
    };
    let checks = Checks::find(&bug, &args.command, examples, python, temp.path())?;
    let title = title_from(&args.name);
    let files_with = |id: &CaseId| import::files(&bug, &checks, id, &title);
    let runs = saved_runs(&temp.path().join(&wanted.family), &files_with(&wanted.id), &verifier)?;

    let _lock = site.lock(LockScope::Content)?;
    let NewMechanism { family, folder, id } =
        NewMechanism::claim(site, &args.name, args.id.as_ref())?;
    let mut files = files_with(&id);
    files.push((runs::FILE.into(), runs));
    let cases = site.path(CASES);
    std::fs::create_dir_all(&cases)
        .map_err(|error| Problem::io("make this folder", &cases, &error))?;
    atomic::create_folder(&folder, &files)?;

    say(format!(
        "Wrote {}, as {id}, with {} of code",
        folder.display(),
        count(bug.line_count(), "line")
    ));
    report(&bug, &checks);
    say(format!(
        "Now replace each `{UNWRITTEN}` in {}. To see it as you edit:",
        folder.join(CASE_FILE).display()
    ));
    say(format!("  casebook serve {family} --open"));
    Ok(())
}

/// Writes the mechanism into a temporary folder, verifies it there, and returns its `runs.json`.
fn saved_runs(
    folder: &Path,
    files: &[(String, String)],
    verifier: &Verifier,
) -> Result<String, Problems> {
    atomic::create_folder(folder, files)?;
    let case_file = folder.join(CASE_FILE);
    let verified =
        authored::unrecorded_cases(&case_file).and_then(|cases| sound_runs(&cases, verifier));
    verified.map(|runs| runs::to_text(&runs)).map_err(|problems| {
        // The folder is about to go, so each problem keeps only the name of its file.
        let mut problems = problems.map(|problem| {
            let problem = Problem { case: None, ..authored::locate(problem, &case_file) };
            let name = problem
                .file
                .as_deref()
                .and_then(|file| Path::new(file).file_name())
                .map(ToOwned::to_owned);
            name.into_iter().fold(Problem { file: None, ..problem }, Problem::file)
        });
        problems.push(Problem::error(
            Kind::Unsound,
            "the case would not be sound, so nothing was written",
        ));
        problems
    })
}

fn report(bug: &Bug, checks: &Checks) {
    if let Some(table) = &checks.table {
        let (kept, recorded) = (table.fixtures.len(), count(table.recorded, "call"));
        say(format!(
            "  {FIXTURES_FILE} has {kept} of the {recorded} that the tests made; the failure gets {} of them wrong",
            table.failing
        ));
        table.left_out.describe().into_iter().for_each(|line| say(format!("  Left out {line}")));
    }
    if checks.examples.is_some() {
        say(format!("  {EXAMPLES_FILE} has its doctest examples"));
    }
    let names = bug.origin.license_files.iter().map(|file| file.display().to_string());
    match &Vec::from_iter(names)[..] {
        [] => {
            notice("no licence was found; if the code is not yours, put its LICENSE in the folder")
        }
        names => say(format!("  LICENSE is a copy of {}", names.join(" and "))),
    }
    if bug.origin.license_text.is_some() && bug.origin.license_name.is_none() {
        notice(format!("the licence's name is not known; you can add `license` to {CASE_FILE}"));
    }
    if bug.origin.source.is_none() {
        notice(format!("no link to the original is known; you can add `source` to {CASE_FILE}"));
    }
}
