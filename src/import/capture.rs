//! Runs a user's tests, and records the calls that they make of the entry.
//!
//! `capture.py` is put on `PYTHONPATH` as `sitecustomize`, which any Python loads as it starts. So
//! every test framework works, and none is imitated.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use super::{Bug, cut};
use crate::model::{Kind, Problem, Result};
use crate::system::files;
use crate::verify::python::Python;
use crate::verify::runner::STAGE_SCRIPTS;

const CALLS_LIMIT_MB: u64 = 256;

/// Where a bug's tests run, and which code they are to test.
pub struct Tests {
    repair: PathBuf,
    /// A file with the bug. If the tests import it, they get the repair in its place.
    failure: Option<PathBuf>,
    /// The checkout to run in. Without one the tests run in the current folder.
    checkout: Option<PathBuf>,
}

/// One outermost call of the entry. Values are Python literals.
#[derive(Deserialize)]
pub struct RecordedCall {
    /// The name of the test that made it.
    pub test: String,
    /// Its positional and its named arguments as a pair, if they are plain values.
    pub arguments: Option<String>,
    pub result: RecordedResult,
    /// Why an argument or the answer is not plain, if one is not.
    pub fault: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordedResult {
    Returned(String),
    /// The name of the exception's class.
    Raised(String),
    NotPlain,
    TooLong,
    /// An iterator that the test did not read to its end.
    Unfinished,
}

impl Tests {
    pub fn of_files(repair: &Path, failure: &Path) -> Self {
        Self {
            repair: files::resolve(repair),
            failure: Some(files::resolve(failure)),
            checkout: None,
        }
    }

    pub fn of_checkout(repair: &Path, checkout: &Path) -> Self {
        Self { repair: files::resolve(repair), failure: None, checkout: Some(checkout.into()) }
    }
}

/// Runs the test command, or without one the entry's docstring, and returns the calls in order.
pub fn calls(
    bug: &Bug,
    command: &[OsString],
    python: &Python,
    temp: &Path,
) -> Result<Vec<RecordedCall>> {
    let Tests { repair, failure, checkout } = &bug.tests;
    let (folder, log) = (temp.join("capture"), temp.join("calls.jsonl"));
    let (import_root, module) = cut::module_of(repair);
    let path = |path: &Path| path.to_string_lossy().into_owned();
    let settings = json!({
        "repair": path(repair),
        "failure": failure.as_deref().map(path),
        "entry": bug.entry,
        "log": path(&log),
        "plain": STAGE_SCRIPTS[0].1,
    });
    for (file, text) in [
        (folder.join("sitecustomize.py"), include_str!("capture.py")),
        (folder.join("settings.json"), &settings.to_string()),
        (log.clone(), ""),
    ] {
        files::write(&file, text.as_bytes())
            .map_err(|error| Problem::io("write", &file, &error))?;
    }

    let mut process = match command {
        [program, arguments @ ..] => {
            // A path such as `.venv/bin/pytest` is meant from here, and not from the checkout.
            let is_local =
                Path::new(program).components().count() > 1 && Path::new(program).exists();
            let local = std::path::absolute(program).ok().filter(|_| is_local);
            let mut process = Command::new(local.map_or(program.clone(), PathBuf::into_os_string));
            process.args(arguments);
            process
        }
        [] => {
            let mut process = Command::new(python.executable());
            process
                .args(["-c", include_str!("docstring.py")])
                .arg(&import_root)
                .args([&module, &bug.entry]);
            process
        }
    };
    let mut search_path = vec![folder];
    if let Some(checkout) = checkout {
        // The commit's code has to win over an installed version.
        search_path.extend([import_root, checkout.clone()]);
        process.current_dir(checkout);
    }
    search_path.extend(std::env::var_os("PYTHONPATH").iter().flat_map(std::env::split_paths));
    let search_path =
        std::env::join_paths(search_path).map_err(|error| Problem::error(Kind::System, error))?;
    process
        .env("PYTHONPATH", search_path)
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .stdout(std::io::stderr());
    require_success(&mut process, command.is_empty())?;

    let lines = files::read(&log, CALLS_LIMIT_MB)?;
    Ok(lines
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect())
}

fn require_success(process: &mut Command, is_docstring: bool) -> Result<()> {
    let program = process.get_program().display().to_string();
    let status = process.status().map_err(|error| {
        Problem::error(Kind::Usage, format!("cannot run `{program}`: {error}")).remedy(
            "after `--`, write the command as you would in a shell, without quotes around it",
        )
    })?;
    if status.success() {
        return Ok(());
    }
    let (tests, remedy) = if is_docstring {
        ("the docstring's examples", "see their output above; or name a test command after `--`")
    } else {
        (
            "the tests",
            "see their output above; install what they need, or run only those of the entry",
        )
    };
    Err(Problem::error(Kind::Unsound, format!("{tests} fail on the fixed code ({status})"))
        .remedy(remedy))
}
