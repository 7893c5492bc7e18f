//! `casebook score`: runs a user's own `solve` against all the checks of a mechanism.
//!
//! ```text
//! cases (a site or a dataset) ──> suite, per mechanism ─┬─> single: one file, check by check
//!                                                       └─> bulk: one verdict per line ──> summary ──> table
//! ```
//!
//! Only the `broken` stage and the checks are used, so scoring cannot reveal a repair.

mod bulk;
mod cases;
mod single;
mod suite;
mod summary;
mod table;

use serde::{Deserialize, Serialize};

use crate::cli::{self, PageFormat};
use crate::console;
use crate::model::{Kind, Problem, Problems};
use crate::system::threads;
use cases::CaseIndex;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Repaired,
    /// The candidate passes only the visible checks.
    Overfit,
    Failed,
    /// The candidate could not be run.
    Invalid,
}

pub fn run(args: &cli::Score) -> Result<(), Problems> {
    let result = score(args);
    // An empty list means that a report has been printed, and only the exit status is left.
    if let (Err(problems), PageFormat::Json) = (&result, args.format)
        && !problems.is_empty()
    {
        match &args.id {
            Some(id) => {
                console::emit_json(&single::Report::invalid(&id.to_string_lossy(), problems))
            }
            None => console::emit_json(&bulk::Report::unscored(problems)),
        }
    }
    result
}

fn score(args: &cli::Score) -> Result<(), Problems> {
    threads::start(args.common.jobs)?;
    match (&args.predictions, &args.id, &args.candidate) {
        (Some(predictions), ..) => {
            let (site, cases) = CaseIndex::open(&args.common.root, args.dataset.as_deref())?;
            let verifier = args.common.verifier(&site)?;
            bulk::run(&site, &cases, verifier.require_python("score")?, predictions, args)
        }
        (None, ..) if matches!(args.format, PageFormat::Markdown) => {
            let message = "`--format markdown` is a table of models, so it needs `--predictions`";
            Err(Problem::error(Kind::Usage, message).remedy("use `--format text` here").into())
        }
        (None, Some(named), Some(candidate)) => {
            let (site, mechanism) = cases::mechanism_named(named, args)?;
            let verifier = args.common.verifier(&site)?;
            single::run(&mechanism, verifier.require_python("score")?, candidate, args)
        }
        // The command line asks for one or the other.
        (None, ..) => Err(Problems::default()),
    }
}
