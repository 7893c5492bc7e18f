//! Finds CPython, and probes it in the same environment that programs get.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::model::words::{clip, last_error_line};
use crate::model::{Digest, Kind, Problem, Result};

/// The only variables passed on from the user's environment. Python may not start without them.
pub const LOADER_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];
/// The environment of every program, apart from its hash seed and scratch folder.
pub const PROGRAM_ENV: [(&str, &str); 4] = [
    ("TZ", "UTC"),
    ("LC_ALL", "C.UTF-8"),
    ("PYTHONUTF8", "1"),
    // Each arena would reserve 64 MB of the memory limit.
    ("MALLOC_ARENA_MAX", "1"),
];
const OLDEST: (u32, u32) = (3, 9);
/// The highest `python3.N` to look for, on systems whose `python3` is too old.
const NEWEST_MINOR: u32 = 20;
/// Prints the executable's path as bytes, which on Windows are UTF-8. As text, it would be written
/// to a pipe in the system's code page.
const LOCATE: &str =
    "import os, sys; sys.stdout.buffer.write(os.fsencode(os.path.realpath(sys.executable)))";

/// An installation of CPython, as `probe.py` describes it.
#[derive(Deserialize)]
pub struct Interpreter {
    implementation: String,
    version: (u32, u32, u32),
    build: String,
    /// The shared libraries that it starts with.
    libraries: Vec<String>,
    /// The real executable, behind any shim or link.
    #[serde(skip)]
    pub executable: PathBuf,
    /// The standard library's folder.
    pub library: String,
    /// The paths that a program must be able to read to use the standard library.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only the sandbox reads it"))]
    pub readable: Vec<PathBuf>,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only the sandbox reads it"))]
    pub has_ctypes: bool,
}

impl Interpreter {
    /// Returns the first suitable interpreter on `$PATH`.
    pub fn search() -> Option<Self> {
        let versioned = (OLDEST.1..=NEWEST_MINOR).rev().map(|minor| format!("python3.{minor}"));
        let names = ["python3".to_owned(), "python".to_owned()].into_iter().chain(versioned);
        names
            .filter_map(|name| which::which_all(name).ok())
            .flatten()
            .find_map(|path| Self::probe(&path).ok())
    }

    pub fn named(name: &OsStr) -> Result<Self> {
        Self::probe(Path::new(name)).map_err(|cause| {
            Problem::error(Kind::Interpreter, cause)
                .file(name)
                .remedy("give --python a CPython 3.9 or later, `auto` or `off`")
        })
    }

    fn probe(path: &Path) -> Result<Self, String> {
        // A shim needs the user's environment to find its Python.
        let located = stdout_of(Command::new(path).args(["-E", "-S", "-B", "-c", LOCATE]))?;
        let executable = PathBuf::from(located.trim());
        let mut probe = isolated_command(&executable);
        let description = stdout_of(probe.args(["-I", "-c", include_str!("probe.py")]))?;
        let found: Self =
            serde_json::from_str(&description).map_err(|_| "this is not a working Python 3")?;
        let (major, minor, _) = found.version;
        if found.implementation != "cpython" || (major, minor) < OLDEST {
            return Err(format!("this is {} {major}.{minor}", found.implementation));
        }
        Ok(Self { executable, ..found })
    }

    pub fn command(&self) -> Command {
        isolated_command(&self.executable)
    }

    /// Returns the version, such as `3.12.1`.
    pub fn version(&self) -> String {
        let (major, minor, patch) = self.version;
        format!("{major}.{minor}.{patch}")
    }

    /// Returns a digest that identifies this installation. An upgrade changes it, but reinstalling
    /// the same build, as CI does on each run, does not.
    pub fn identity(&self) -> Digest {
        let file = File::open(&self.executable).and_then(Digest::of_reader).ok();
        Digest::key(&(&self.build, &self.executable, &self.libraries, file))
    }
}

fn isolated_command(executable: &Path) -> Command {
    let mut command = Command::new(executable);
    command.args(["-S", "-s", "-B"]).env_clear().envs(PROGRAM_ENV);
    for name in LOADER_VARIABLES {
        let Some(list) = env::var_os(name) else { continue };
        // A worker runs in a folder of its own.
        let folders = env::split_paths(&list).filter_map(|folder| std::path::absolute(folder).ok());
        command.envs(env::join_paths(folders).map(|list| (name, list)));
    }
    if cfg!(windows) {
        command.envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    }
    command
}

fn stdout_of(command: &mut Command) -> Result<String, String> {
    let output = (command.stdin(Stdio::null()).output())
        .map_err(|error| format!("cannot start this Python: {error}"))?;
    if output.status.success() && !output.stdout.is_empty() {
        return Ok(String::from_utf8_lossy(&output.stdout).into());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Err(match last_error_line(&stderr) {
        Some(line) => format!("this is not a working Python 3: {}", clip(line, 300)),
        None => "this is not a working Python 3".into(),
    })
}
