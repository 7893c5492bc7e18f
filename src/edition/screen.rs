//! Problems, in words that a reader of the public edition may see.

use crate::model::{Problem, Reveals};

/// It keeps its place, which gives nothing away.
pub fn screened(problem: Problem) -> Problem {
    let message = match problem.reveals {
        Reveals::Nothing => return problem,
        Reveals::Repair => "something is wrong with a repair that may be withheld".into(),
        Reveals::Excerpt => problem.message,
    };
    let remedy = Some("switch to the member view".into());
    Problem { message, remedy, excerpt: None, reveals: Reveals::Nothing, ..problem }
}
