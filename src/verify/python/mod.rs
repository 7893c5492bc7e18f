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
mod worker;

pub use call::{Caller, Difference, Keeping, Patience, Reference, Replayed, Rival, Surveyed};
pub use interpreter::CONDITIONS;
pub use worker::Outcome;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::{is_foretold, real_values};
use crate::model::{Digest, Implementation, Kind, Limit, Problem, Result, Run};
use crate::site::{ProgramLimits, Site};
use crate::system::Lock;
use crate::system::store::Store;
use interpreter::Interpreter;
use sandbox::Sandbox;
use worker::{Purpose, Request, Trouble, Worker};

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
    store: Mutex<Store<Outcome>>,
    /// Those that no recording foretold. They are not stored, since a slow machine could be the cause.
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

/// How long an outcome is kept.
enum Term {
    Lasting,
    /// It is a time-out that may not happen again.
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
                call::SCRIPTS,
            )),
            setup: Setup { interpreter, sandbox, limits },
            idle: Mutex::default(),
            store: Mutex::new(Store::at(site.cache().join("runs.db"))),
            timed_out: Mutex::default(),
            runs: AtomicUsize::new(0),
        }
    }

    /// The stage's run, from the store if it has run before.
    pub fn witness(&self, implementation: &Implementation) -> Result<Run> {
        self.witness_in_full(implementation).map(|(run, _)| run)
    }

    /// With the outcome that it was read from.
    pub fn witness_in_full(&self, implementation: &Implementation) -> Result<(Run, Outcome)> {
        let key = Digest::key(&(self.key, implementation.digest));
        if let Some(outcome) = self.store.locked().get(key) {
            return Ok((self.read(&outcome), outcome));
        }
        // A time-out is weighed again, since `check --record` may have foretold it meanwhile.
        let earlier = self.timed_out.locked().get(&key).cloned();
        let fresh = earlier.is_none();
        let outcome = earlier.map_or_else(|| self.run_stage(implementation, HASH_SEED), Ok)?;
        let run = Run { fresh, ..self.read(&outcome) };
        let is_surprise = run.timed_out() && !is_foretold(implementation, &run);
        self.keep(key, &outcome, if is_surprise { Term::ThisCommand } else { Term::Lasting });
        Ok((run, outcome))
    }

    fn recall(&self, key: Digest) -> Option<Outcome> {
        let stored = self.store.locked().get(key);
        stored.or_else(|| self.timed_out.locked().get(&key).cloned())
    }

    fn keep(&self, key: Digest, outcome: &Outcome, term: Term) {
        match term {
            Term::Lasting => self.store.locked().put(key, outcome),
            Term::ThisCommand => drop(self.timed_out.locked().insert(key, outcome.clone())),
        }
    }

    /// The stage's run under another hash seed, which is never stored.
    pub fn rerun(&self, implementation: &Implementation, hash_seed: u32) -> Result<Run> {
        self.run_stage(implementation, hash_seed).map(|outcome| self.read(&outcome))
    }

    fn run_stage(&self, implementation: &Implementation, hash_seed: u32) -> Result<Outcome> {
        let outline = &implementation.outline;
        let announced = outline.table().filter(|_| outline.harness.is_some());
        let fixtures = announced.map_or(0, |table| table.len());
        self.runs.fetch_add(1, Ordering::Relaxed);
        self.execute(
            &mut Request::new(&implementation.source, fixtures),
            Purpose::Stages { hash_seed },
        )
    }

    fn read(&self, outcome: &Outcome) -> Run {
        let printed = Run::from_stdout(&outcome.stdout).filter(|_| outcome.limit.is_none());
        let has_unreadable_table = printed.is_none() && Run::attempts_a_table(&outcome.stdout);
        let printed = printed.unwrap_or_default();
        Run {
            table: real_values::with_reported(&printed.table, &outcome.reports),
            exit_code: outcome.exit_code,
            stderr: outcome.stderr.clone(),
            limit: outcome.limit,
            by: Some(self.name.clone()),
            has_unreadable_table,
            ..printed
        }
    }

    /// Runs a program now. If it ends in one of the fixtures that it announces, it is run again
    /// without that one, so that the others keep their results.
    fn execute(&self, request: &mut Request, purpose: Purpose) -> Result<Outcome> {
        loop {
            let outcome = self.submit(request, purpose).map_err(|trouble| self.explain(trouble))?;
            match outcome.unfinished_fixture.filter(|at| !request.lost.contains_key(at)) {
                Some(at) => request.lost.insert(at, outcome.limit.unwrap_or(Limit::Crash)),
                None => return Ok(outcome),
            };
        }
    }

    /// After any trouble, it is tried once more on a new worker.
    fn submit(&self, request: &Request, purpose: Purpose) -> Result<Outcome, Trouble> {
        let attempt = |idle: Option<Worker>| {
            let mut worker = idle.map_or_else(|| Worker::start(&self.setup, purpose), Ok)?;
            let outcome = worker.run(request, &self.setup)?;
            self.idle.locked().push(worker);
            Ok(outcome)
        };
        attempt(self.idle_worker(purpose)).or_else(|_: Trouble| attempt(None))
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
