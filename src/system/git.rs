//! Running git, with errors that never show a password.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::model::{Kind, Problem, Result};

/// Set when Casebook runs from a hook, and would lead git into the user's own repository.
const LOCATORS: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];

pub struct Git(Command);

impl Git {
    /// In whichever repository holds `folder`.
    pub fn around(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).stdin(Stdio::null());
        for locator in LOCATORS {
            command.env_remove(locator);
        }
        Self(command)
    }

    /// In the bare repository `store`, with `remote` known as `target`. The URL goes by the
    /// environment, since it may hold a token: it reaches neither a file nor the list of processes.
    pub fn in_store(folder: &Path, store: &Path, remote: &str) -> Self {
        let Self(mut command) = Self::around(folder);
        command
            .env("GIT_DIR", store)
            .env("CASEBOOK_REMOTE", remote)
            .arg("--config-env=remote.target.url=CASEBOOK_REMOTE");
        Self(command)
    }

    /// With an index of its own, so that the user's stays as it is.
    pub fn with_index(mut self, index: &Path) -> Self {
        self.0.env("GIT_INDEX_FILE", index).args(["-c", "core.splitIndex=false"]);
        self
    }

    pub fn run(mut self, arguments: &[&str]) -> Result<Vec<u8>> {
        finished(arguments, self.0.args(arguments).output())
    }

    pub fn text(self, arguments: &[&str]) -> Result<String> {
        self.run(arguments).map(|bytes| String::from_utf8_lossy(&bytes).trim().into())
    }

    /// The outer error of `write` is the caller's own, and the inner one the pipe's.
    pub fn feed(
        mut self,
        arguments: &[&str],
        write: impl FnOnce(&mut dyn Write) -> Result<io::Result<()>>,
    ) -> Result<()> {
        let started = self
            .0
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = started.map_err(not_started)?;
        // If writing fails, git has stopped, and says why.
        let written = child.stdin.take().map(|stdin| write(&mut BufWriter::new(stdin)));
        let output = child.wait_with_output();
        written.transpose().and_then(|_| finished(arguments, output)).map(drop)
    }
}

fn not_started(error: io::Error) -> Problem {
    Problem::error(Kind::System, format!("cannot run git: {error}"))
        .remedy("install git 2.31 or later")
}

fn finished(arguments: &[&str], output: io::Result<std::process::Output>) -> Result<Vec<u8>> {
    let output = output.map_err(not_started)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let words: Vec<_> = said.split_whitespace().map(without_password).collect();
    Err(Problem::error(
        Kind::System,
        format!("git {} failed: {}", arguments.first().unwrap_or(&""), words.join(" ")),
    ))
}

pub fn without_password(url: &str) -> String {
    match url.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)))
    {
        Some((scheme, rest)) => format!("{scheme}://{rest}"),
        None => url.into(),
    }
}
