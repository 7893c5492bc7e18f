//! Finding CPython, and asking it where it really is.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::model::{Digest, Kind, Problem, Result};

const OLDEST: (u32, u32) = (3, 9);
/// Versioned names are tried down from here, for systems whose `python3` is too old.
const NEWEST_MINOR: u32 = 20;

#[derive(Deserialize)]
pub struct Interpreter {
    implementation: String,
    version: (u32, u32, u32),
    build: String,
    /// Past any shim or link.
    pub executable: PathBuf,
    /// The standard library's folder.
    pub library: String,
    /// All that a program needs in order to import the standard library.
    pub readable: Vec<PathBuf>,
    pub has_ctypes: bool,
}

impl Interpreter {
    /// The first suitable one on `$PATH`.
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
        let mut command = Command::new(path);
        command.args(["-I", "-S", "-B", "-c", include_str!("probe.py")]).stdin(Stdio::null());
        let output =
            command.output().map_err(|error| format!("cannot start this Python: {error}"))?;
        let found: Self =
            serde_json::from_slice(&output.stdout).map_err(|_| "this is not a working Python 3")?;
        let (major, minor, _) = found.version;
        if found.implementation != "cpython" || (major, minor) < OLDEST {
            return Err(format!("this is {} {major}.{minor}", found.implementation));
        }
        Ok(found)
    }

    /// As pages name it.
    pub fn name(&self) -> String {
        let (major, minor, patch) = self.version;
        format!("CPython {major}.{minor}.{patch}")
    }

    /// Tells one installation from another, and from itself after an upgrade.
    pub fn identity(&self) -> Digest {
        let file =
            self.executable.metadata().ok().map(|found| (found.len(), found.modified().ok()));
        Digest::key(&(&self.build, &self.executable, file))
    }
}
