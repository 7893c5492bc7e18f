//! Running a stage's own Python program.
//!
//! ```text
//! source ──> store (ran before?) ──> worker (warm, forks) ──> sandbox ──> outcome
//! ```

mod call;
mod interpreter;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "no_sandbox.rs"
)]
mod sandbox;
mod store;
mod worker;

pub use worker::Outcome;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::model::{Digest, Implementation, Kind, Limit, Problem, Result, Run};
use crate::site::{CACHE, ProgramLimits, Site};
use crate::system::Lock;
use interpreter::Interpreter;
use sandbox::Sandbox;
use store::Store;
use worker::Worker;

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
    store: Mutex<Store>,
    /// Never stored, since the machine may just have been busy; but the second pass needs them.
    timed_out: Mutex<HashMap<Digest, Outcome>>,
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

impl Programs {
    pub fn off() -> Self {
        Self::Skipped { cause: "--python is off".into() }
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
            name: interpreter.name().into(),
            key: Digest::key(&(interpreter.identity(), limits, filters, worker::SCRIPT)),
            setup: Setup { interpreter, sandbox, limits },
            idle: Mutex::default(),
            store: Mutex::new(Store::at(site.path(CACHE).join("runs.db"))),
            timed_out: Mutex::default(),
            runs: AtomicUsize::new(0),
        }
    }

    /// The stage's run, from the store if it has run before.
    pub fn witness(&self, implementation: &Implementation) -> Result<Run> {
        let key = Digest::key(&(self.key, implementation.digest));
        let timed_out = self.timed_out.locked().get(&key).cloned();
        if let Some(outcome) = timed_out.or_else(|| self.store.locked().get(key)) {
            return Ok(self.read(outcome));
        }
        let outcome = self.execute(&implementation.source, HASH_SEED)?;
        match outcome.limit {
            Some(Limit::Time) => drop(self.timed_out.locked().insert(key, outcome.clone())),
            _ => self.store.locked().put(key, &outcome),
        }
        Ok(Run { fresh: true, ..self.read(outcome) })
    }

    pub fn read(&self, outcome: Outcome) -> Run {
        let printed = Run::from_stdout(&outcome.stdout)
            .filter(|_| outcome.limit.is_none())
            .unwrap_or_default();
        Run {
            exit_code: outcome.exit_code,
            stderr: outcome.stderr,
            limit: outcome.limit,
            by: Some(self.name.clone()),
            ..printed
        }
    }

    /// Runs a program now. A worker that dies on it is replaced, once.
    pub fn execute(&self, source: &str, hash_seed: u32) -> Result<Outcome> {
        self.runs.fetch_add(1, Ordering::Relaxed);
        let attempt = |idle: Option<Worker>| {
            let mut worker = idle.map_or_else(|| Worker::start(&self.setup, hash_seed), Ok)?;
            let outcome = worker.run(source, &self.setup)?;
            self.idle.locked().push(worker);
            std::io::Result::Ok(outcome)
        };
        let idle = self.idle.locked().pop();
        attempt(idle.filter(|worker| worker.hash_seed == hash_seed))
            .or_else(|_| attempt(None))
            .map_err(|error| {
                Problem::error(
                    Kind::Interpreter,
                    format!("cannot run a program with {}: {error}", self.name),
                )
                .remedy("name another with --python, or pass --python off")
            })
    }

    /// How many programs this process has run.
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }
}
