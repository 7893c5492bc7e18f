//! `casebook score`: someone's own `solve` against all the checks of a mechanism.
//!
//! ```text
//! cases (a site or a dataset) ──> trial, per mechanism ─┬─> single: one file, check by check
//!                                                       └─> bulk: a verdict a line ──> summary
//! ```
//!
//! Only the `broken` stage and the checks are consulted, so there is no repair here to give away.

mod bulk;
mod cases;
mod single;
mod summary;
mod trial;

use serde::{Deserialize, Serialize};

use crate::cli::{self, Format};
use crate::console;
use crate::model::Problems;
use crate::system::threads;
use cases::Cases;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Repaired,
    /// It passes only the visible checks.
    Overfit,
    Failed,
    /// It could not be tried.
    Invalid,
}

pub fn run(args: &cli::Score) -> Result<(), Problems> {
    let scored = score(args);
    // An empty list means that a report has been printed, and only the exit status is left.
    if let (Err(problems), Format::Json) = (&scored, args.format)
        && !problems.is_empty()
    {
        match &args.id {
            Some(id) => console::emit_json(&single::Report::invalid(id, problems)),
            None => console::emit_json(&bulk::Report::unscored(problems)),
        }
    }
    scored
}

fn score(args: &cli::Score) -> Result<(), Problems> {
    threads::start(args.common.jobs)?;
    let (site, cases) = Cases::open(&args.common.root, args.dataset.as_deref())?;
    let verifier = args.common.verifier(&site)?;
    let python = verifier.require_python("score")?;
    match (&args.predictions, &args.id, &args.candidate) {
        (Some(predictions), ..) => bulk::run(&site, &cases, python, predictions, args),
        (None, Some(id), Some(candidate)) => single::run(&cases, python, id, candidate, args),
        // The command line asks for one or the other.
        (None, ..) => Err(Problems::default()),
    }
}
