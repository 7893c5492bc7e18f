//! Runs git, with errors that never show a password.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::model::{Kind, Problem, Result};

/// Variables that git sets for a hook, and that would point our git at the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];

pub struct Git(Command);

impl Git {
    /// Prepares to run git in `folder`, on whichever repository holds it.
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).stdin(Stdio::null());
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        Self(command)
    }

    /// Prepares to run git on the bare `repository`, with `remote` named `target`. The URL may hold
    /// a token, so it is passed in the environment, where no file or process list shows it.
    pub fn in_bare_repo(folder: &Path, repository: &Path, remote: &str) -> Self {
        let Self(mut command) = Self::at(folder);
        command
            .env("GIT_DIR", repository)
            .env("CASEBOOK_REMOTE", remote)
            .arg("--config-env=remote.target.url=CASEBOOK_REMOTE");
        Self(command)
    }

    /// Uses a separate index file, leaving the user's unchanged.
    pub fn with_index(mut self, index: &Path) -> Self {
        self.0.env("GIT_INDEX_FILE", index).args(["-c", "core.splitIndex=false"]);
        self
    }

    /// Runs git and returns its standard output.
    pub fn run(mut self, arguments: &[&str]) -> Result<Vec<u8>> {
        check_output(arguments, self.0.args(arguments).output())
    }

    /// Runs git and returns its standard output as trimmed text.
    pub fn run_text(self, arguments: &[&str]) -> Result<String> {
        self.run(arguments).map(|bytes| String::from_utf8_lossy(&bytes).trim().into())
    }

    /// Runs git while `write` fills its standard input. The inner error of `write` is the pipe's.
    pub fn run_with_input(
        mut self,
        arguments: &[&str],
        write: impl FnOnce(&mut dyn Write) -> Result<io::Result<()>>,
    ) -> Result<()> {
        self.0.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = self.0.spawn().map_err(spawn_error)?;
        // A pipe error means that git has exited, and its own message says why.
        let written = child.stdin.take().map(|stdin| write(&mut BufWriter::new(stdin)));
        let output = child.wait_with_output();
        written.transpose().and_then(|_| check_output(arguments, output)).map(drop)
    }
}

fn spawn_error(error: io::Error) -> Problem {
    Problem::error(Kind::System, format!("cannot run git: {error}"))
        .remedy("install git 2.31 or later")
}

fn check_output(arguments: &[&str], output: io::Result<std::process::Output>) -> Result<Vec<u8>> {
    let output = output.map_err(spawn_error)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let words: Vec<_> = stderr.split_whitespace().map(without_password).collect();
    let subcommand = arguments.first().unwrap_or(&"");
    Err(Problem::error(Kind::System, format!("git {subcommand} failed: {}", words.join(" "))))
}

/// Removes the user name and password from a URL.
pub fn without_password(url: &str) -> String {
    if let Some((scheme, rest)) = url.split_once("://")
        && let Some((_, rest)) = rest.rsplit_once('@')
    {
        return format!("{scheme}://{rest}");
    }
    url.into()
}
