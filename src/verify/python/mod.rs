//! Running a stage's own Python program.
//!
//! ```text
//! source ──> store (ran before?) ──> worker (warm, forks) ──> sandbox ──> outcome
//! ```

mod interpreter;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "no_sandbox.rs"
)]
mod sandbox;
mod stages;
mod worker;

pub use interpreter::CONDITIONS;
pub use stages::Program;
pub use worker::{Outcome, Purpose, Request};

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
use worker::{Trouble, Worker};

/// The format version of `runs.db`. Raise it with any change to a type that is stored there.
const STORE_VERSION: i32 = 2;
/// The seed of every run but those of `check --repeat`.
pub const HASH_SEED: u32 = 0;

/// All that a worker is started from.
struct Setup {
    interpreter: Interpreter,
    sandbox: Option<Sandbox>,
    limits: ProgramLimits,
}

pub struct Python {
    setup: Setup,
    pub name: Arc<str>,
    /// Covers everything but its source that decides what a program does.
    pub key: Digest,
    idle: Mutex<Vec<Worker>>,
    store: Store,
    /// Holds what [`Lifetime::ThisCommand`] keeps.
    temporary_store: Store,
    runs: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Confinement {
    Sandboxed,
    Unconfined,
}

/// Whether programs run. That they do not is no problem in itself.
pub enum Programs {
    Run(Box<Python>),
    Skipped { cause: String },
}

/// How long a result is stored.
pub enum Lifetime {
    Lasting,
    /// For a time-out that may not happen again.
    ThisCommand,
}

impl Programs {
    pub fn off() -> Self {
        Self::Skipped { cause: "--python is off".into() }
    }

    pub fn python(&self) -> Option<&Python> {
        if let Self::Run(python) = self { Some(python) } else { None }
    }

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
            Confinement::Sandboxed => Sandbox::new(&interpreter, &site.home()).map(Some),
            Confinement::Unconfined => Ok(None),
        };
        Ok(match sandbox {
            Ok(sandbox) => Self::Run(Box::new(Python::new(site, interpreter, sandbox))),
            Err(cause) => Self::Skipped {
                cause: format!(
                    "{cause}, so there is no sandbox; --no-sandbox runs programs that you trust"
                ),
            },
        })
    }
}

impl Python {
    fn new(site: &Site, interpreter: Interpreter, sandbox: Option<Sandbox>) -> Self {
        let limits = site.config.programs;
        let filters = sandbox.as_ref().map(|sandbox| sandbox.settings.to_string());
        Self {
            name: format!("CPython {}", interpreter.version()).into(),
            key: Digest::key(&(
                interpreter.identity(),
                limits,
                filters,
                worker::SCRIPTS,
                runner::SCRIPTS,
            )),
            setup: Setup { interpreter, sandbox, limits },
            idle: Mutex::default(),
            store: Store::versioned(site.cache().join("runs.db"), STORE_VERSION),
            temporary_store: Store::temporary(),
            runs: AtomicUsize::new(0),
        }
    }

    /// Gives a stored result.
    pub(super) fn recall<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        self.store.get(key).or_else(|| self.temporary_store.get(key))
    }

    pub(super) fn keep(&self, key: Digest, result: &impl Serialize, lifetime: Lifetime) {
        match lifetime {
            Lifetime::Lasting => self.store.put(key, result),
            Lifetime::ThisCommand => self.temporary_store.put(key, result),
        }
    }

    /// Runs a program now, in a child of its own. If the worker fails, it tries once more on a new one.
    pub(super) fn execute(&self, request: &Request, purpose: Purpose) -> Result<Outcome> {
        let attempt = |idle: Option<Worker>| {
            let mut worker = idle.map_or_else(|| Worker::start(&self.setup, purpose), Ok)?;
            let outcome = worker.run(request, &self.setup)?;
            self.idle.locked().push(worker);
            Ok(outcome)
        };
        attempt(self.idle_worker(purpose))
            .or_else(|_: Trouble| attempt(None))
            .map_err(|trouble| self.explain(trouble))
    }

    /// One for stages under another hash seed is ended, so that `check --repeat` gathers none.
    fn idle_worker(&self, purpose: Purpose) -> Option<Worker> {
        let is_of_its_kind =
            |worker: &Worker| (worker.purpose == Purpose::Calls) == (purpose == Purpose::Calls);
        let found = {
            let mut idle = self.idle.locked();
            idle.iter().rposition(is_of_its_kind).map(|at| idle.remove(at))
        };
        found.filter(|worker| worker.purpose == purpose)
    }

    fn explain(&self, trouble: Trouble) -> Problem {
        let ProgramLimits { output_mb, scratch_mb, .. } = self.setup.limits;
        match trouble {
            Trouble::NoRoom => {
                let (folder, needed) = (
                    std::env::temp_dir(),
                    u64::from(output_mb.get()) + u64::from(scratch_mb.get()),
                );
                let message = format!(
                    "cannot run a program: the temporary folder {} is full",
                    folder.display()
                );
                Problem::error(Kind::System, message).remedy(format!(
                    "a program needs {needed} MB there; free some space, or set TMPDIR"
                ))
            }
            Trouble::Killed { signal } => {
                let message = format!("a program was killed from outside, twice (signal {signal})");
                Problem::error(Kind::System, message)
                    .remedy("if the machine is short of memory, lower --jobs; then run again")
            }
            Trouble::Other(error) => Problem::error(
                Kind::Interpreter,
                format!("cannot run a program with {}: {error}", self.name),
            )
            .remedy("see that TMPDIR can be written to, or name another Python with --python"),
        }
    }

    /// Such as `3.12.1`.
    pub fn version(&self) -> String {
        self.setup.interpreter.version()
    }

    /// How many stages' programs this process has run.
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
    fn what_is_stored_is_encoded_as_its_version_says() {
        let limits = [Limit::Time, Limit::Memory, Limit::Output, Limit::Scratch, Limit::Crash];
        let outcome = Outcome {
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
            Steps { steps: vec![Step::Done("d"), Step::Lost(Limit::Time)], cause: "e".into() };
        let bytes = hex::encode(postcard::to_stdvec(&(outcome, limits, steps)).unwrap());
        assert_eq!(
            (STORE_VERSION, &*bytes),
            (2, "01610162016301010102010700000000000000400100010203040200016401000165")
        );
    }
}
