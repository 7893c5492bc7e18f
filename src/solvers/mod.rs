//! Built-in solvers: one mechanism's three stages in Rust.
//!
//! A solver is a folder. `model.rs` holds what the stages share, and `broken.rs`, `attempt.rs` and
//! `fixed.rs` each hold the part that differs. The model followed by one stage is both what gets
//! compiled and what a page shows, so the two cannot drift apart.

mod convert;
mod number;

pub use convert::Fault;
use convert::FromValue;
pub use number::Number;

use crate::model::words::clip;
use crate::model::{Answer, CallResult, Kind, Problem, Stage, Value};

macro_rules! registry {
    ($($name:literal $(for $($family:literal),+)?;)*) => {
        pub static ALL: &[Solver] = &[$(Solver {
            name: $name,
            families: &[$($($family),+)?],
            example: include_str!(concat!($name, "/example.py")),
            broken: stage!($name, "broken"),
            attempt: stage!($name, "attempt"),
            fixed: stage!($name, "fixed"),
        }),*];
    };
}

macro_rules! stage {
    ($name:literal, $stage:literal) => {{
        mod stage {
            include!(concat!($name, "/model.rs"));
            include!(concat!($name, "/", $stage, ".rs"));
        }
        SolverStage {
            source: concat!(
                include_str!(concat!($name, "/model.rs")),
                "\n",
                include_str!(concat!($name, "/", $stage, ".rs"))
            ),
            own_part: include_str!(concat!($name, "/", $stage, ".rs")),
            solve: |input| stage::solve(FromValue::from_value(input)?).map(Value::from),
        }
    }};
}

// A solver's folder, and the families of imported records that it serves.
registry! {
    "cue-shortness-test" for "w2-subtitle-cue-timing-minimum-duration-shortness-test";
    "glue-rigid-slack" for "w2-typography-line-breaking-glue-badness-rigid-line-with-slack";
    "grid-half-rounding" for "w2-gis-polygon-topology-grid-snapping-half-rounding-direction";
    "month-end-renewal";
    "phrase-restart";
    "sequence-wraparound";
    "split-remainder";
    "utf8-byte-budget";
}

pub struct Solver {
    pub name: &'static str,
    /// The families of imported records that this solver checks.
    families: &'static [&'static str],
    /// An example fixtures file, which makes a sound case with this solver.
    pub example: &'static str,
    broken: SolverStage,
    attempt: SolverStage,
    fixed: SolverStage,
}

pub struct SolverStage {
    /// The shared model followed by this stage's own code.
    pub source: &'static str,
    /// This stage's own code, without the shared model.
    pub own_part: &'static str,
    pub solve: fn(&Value) -> Result<Value, Fault>,
}

impl Solver {
    pub fn fixed_answer(&self, input: &Value) -> Answer {
        self.fixed.answer(input)
    }

    pub fn stage(&self, stage: Stage) -> &SolverStage {
        match stage {
            Stage::Broken => &self.broken,
            Stage::Attempt => &self.attempt,
            Stage::Fixed => &self.fixed,
        }
    }
}

impl SolverStage {
    /// Runs the stage on `input`. A fault counts as an input outside the contract.
    pub fn answer(&self, input: &Value) -> Answer {
        Answer::from(match (self.solve)(input) {
            Ok(value) => CallResult::Returned { repr: value.to_string(), value: Some(value) },
            Err(fault) => CallResult::NotCalled(format!("refused its input: {fault}")),
        })
    }
}

/// Finds a solver by its name, ignoring ASCII case and surrounding space.
pub fn by_name(name: &str) -> Option<&'static Solver> {
    ALL.iter().find(|solver| solver.name.eq_ignore_ascii_case(name.trim()))
}

/// Finds the solver that checks this family of imported records.
pub fn for_family(family: &str) -> Option<&'static Solver> {
    let is_served = |served: &&str| served.eq_ignore_ascii_case(family.trim());
    ALL.iter().find(|solver| solver.families.iter().any(is_served))
}

/// Returns the error for a name that no solver has.
pub fn unknown_name_error(name: &str) -> Problem {
    let names: Vec<_> = ALL.iter().map(|solver| solver.name).collect();
    Problem::error(Kind::Shape, format!("there is no built-in solver `{}`", clip(name, 60)))
        .remedy(format!("use one of {}", names.join(", ")))
}
