//! Runs Python programs in sandboxed workers, and caches their output.
//!
//! ```text
//! source ──> store (ran before?) ──> worker (warm, forks) ──> sandbox ──> output
//! ```

mod interpreter;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "no_sandbox.rs"
)]
mod sandbox;
mod stages;
mod worker;

pub use interpreter::PROGRAM_ENV;
pub use stages::StageProgram;
pub use worker::{ProgramOutput, Request, WorkerKind};

use std::ffi::OsStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::runner;
use crate::model::{Digest, Kind, Problem, Result};
use crate::site::{ProgramLimits, Site};
use crate::system::Lock;
use crate::system::store::Store;
use interpreter::Interpreter;
use sandbox::Sandbox;
use worker::{Worker, WorkerError};

/// The format version of `runs.db`. Raise it with any change to a type that is stored there.
const STORE_VERSION: i32 = 2;
/// The hash seed of every run, except those of `check --repeat`.
pub const HASH_SEED: u32 = 0;

/// Everything that a worker is started from.
struct WorkerConfig {
    interpreter: Interpreter,
    sandbox: Option<Sandbox>,
    limits: ProgramLimits,
}

/// An interpreter, with its pool of workers and its cache of runs.
pub struct Python {
    config: WorkerConfig,
    pub name: Arc<str>,
    /// A digest of everything that decides what a program does, apart from its source.
    pub key: Digest,
    idle: Mutex<Vec<Worker>>,
    store: Store,
    /// The results that are cached for [`Lifetime::ThisCommand`].
    temporary_store: Store,
    runs: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Confinement {
    Sandboxed,
    Unconfined,
}

/// Whether programs can be run, and if not, why. Skipping them is not an error in itself.
pub enum Execution {
    Run(Box<Python>),
    Skipped { cause: String },
}

/// How long a result is stored.
pub enum Lifetime {
    Persistent,
    /// Until the command ends, for a time-out that may not happen again.
    ThisCommand,
}

impl Execution {
    pub fn off() -> Self {
        Self::Skipped { cause: "--python is off".into() }
    }

    pub fn python(&self) -> Option<&Python> {
        if let Self::Run(python) = self { Some(python) } else { None }
    }

    /// Finds the interpreter that `choice` selects, and prepares its sandbox.
    pub fn find(site: &Site, choice: &OsStr, confinement: Confinement) -> Result<Self> {
        let interpreter = match choice.to_ascii_lowercase().to_str() {
            Some("off") => return Ok(Self::off()),
            Some("auto") => Interpreter::search(),
            _ => Some(Interpreter::named(choice)?),
        };
        let Some(interpreter) = interpreter else {
            return Ok(Self::Skipped { cause: "there is no CPython 3.9 or later on $PATH".into() });
        };
        let sandbox = match confinement {
            Confinement::Sandboxed => Sandbox::new(&interpreter, &site.absolute_root()).map(Some),
            Confinement::Unconfined => Ok(None),
        };
        Ok(match sandbox {
            Ok(sandbox) => Self::Run(Box::new(Python::new(site, interpreter, sandbox))),
            Err(cause) => {
                let advice =
                    "to run cases that you wrote or trust, add --no-sandbox to this command";
                Self::Skipped { cause: format!("there is no sandbox here ({cause}); {advice}") }
            }
        })
    }
}

impl Python {
    fn new(site: &Site, interpreter: Interpreter, sandbox: Option<Sandbox>) -> Self {
        let limits = site.config.programs;
        let filters = sandbox.as_ref().map(|sandbox| sandbox.settings.to_string());
        let scripts = (worker::SCRIPTS, runner::SCRIPTS);
        Self {
            name: format!("CPython {}", interpreter.version()).into(),
            key: Digest::key(&(interpreter.identity(), limits, filters, scripts)),
            config: WorkerConfig { interpreter, sandbox, limits },
            idle: Mutex::default(),
            store: Store::versioned(site.cache().join("runs.db"), STORE_VERSION),
            temporary_store: Store::temporary(),
            runs: AtomicUsize::new(0),
        }
    }

    pub(super) fn cached<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        self.store.get(key).or_else(|| self.temporary_store.get(key))
    }

    pub(super) fn cache(&self, key: Digest, result: &impl Serialize, lifetime: Lifetime) {
        match lifetime {
            Lifetime::Persistent => self.store.put(key, result),
            Lifetime::ThisCommand => self.temporary_store.put(key, result),
        }
    }

    /// Runs a program in a child of its own. If the worker fails, tries once more on a new one.
    pub(super) fn execute(&self, request: &Request, kind: WorkerKind) -> Result<ProgramOutput> {
        let attempt = |idle: Option<Worker>| {
            let mut worker = idle.map_or_else(|| Worker::start(&self.config, kind), Ok)?;
            let output = worker.run(request, &self.config)?;
            self.idle.locked().push(worker);
            Ok(output)
        };
        attempt(self.idle_worker(kind))
            .or_else(|_: WorkerError| attempt(None))
            .map_err(|error| self.worker_problem(error))
    }

    /// Takes an idle worker of this kind from the pool. Stops one with another hash seed instead,
    /// so that `check --repeat` does not pile them up.
    fn idle_worker(&self, kind: WorkerKind) -> Option<Worker> {
        let has_same_scripts = |worker: &Worker| worker.kind.has_runner == kind.has_runner;
        let found = {
            let mut idle = self.idle.locked();
            idle.iter().rposition(has_same_scripts).map(|at| idle.remove(at))
        };
        found.filter(|worker| worker.kind == kind)
    }

    fn worker_problem(&self, error: WorkerError) -> Problem {
        let ProgramLimits { output_mb, scratch_mb, .. } = self.config.limits;
        match error {
            WorkerError::DiskFull => {
                let folder = std::env::temp_dir().display().to_string();
                let needed = u64::from(output_mb.get()) + u64::from(scratch_mb.get());
                let message =
                    format!("cannot run a program: the temporary folder {folder} is full");
                let remedy =
                    format!("a program needs {needed} MB there; free some space, or set TMPDIR");
                Problem::error(Kind::System, message).remedy(remedy)
            }
            WorkerError::Killed { signal } => {
                let message = format!("a program was killed from outside, twice (signal {signal})");
                Problem::error(Kind::System, message)
                    .remedy("if the machine is short of memory, lower --jobs; then run again")
            }
            WorkerError::Other(error) => Problem::error(
                Kind::Interpreter,
                format!("cannot run a program with {}: {error}", self.name),
            )
            .remedy("see that TMPDIR can be written to, or name another Python with --python"),
        }
    }

    /// Returns the interpreter's version, such as `3.12.1`.
    pub fn version(&self) -> String {
        self.config.interpreter.version()
    }

    /// Returns the path of the interpreter.
    pub fn executable(&self) -> &std::path::Path {
        &self.config.interpreter.executable
    }

    /// Returns how many stage programs this process has run.
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Limit;
    use crate::verify::runner::script::{Step, Steps};

    /// If this fails, raise the version, and then correct the bytes.
    #[test]
    fn stored_encoding_matches_store_version() {
        let limits = [Limit::Time, Limit::Memory, Limit::Output, Limit::Scratch, Limit::Crash];
        let output = ProgramOutput {
            stdout: "a".into(),
            stderr: "b".into(),
            reports: "c".into(),
            exit_code: Some(-1),
            limit: Some(Limit::Output),
            unfinished_fixture: Some(7),
            elapsed_ms: 2.0,
            shared_child: true,
        };
        let steps =
            Steps { steps: vec![Step::Done("d"), Step::HitLimit(Limit::Time)], cause: "e".into() };
        let bytes = hex::encode(postcard::to_stdvec(&(output, limits, steps)).unwrap());
        assert_eq!(
            (STORE_VERSION, &*bytes),
            (2, "01610162016301010102010700000000000000400100010203040200016401000165")
        );
    }
}
