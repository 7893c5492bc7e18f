//! Removes withheld details from problems, for readers of the public edition.

use crate::model::{Disclosure, Kind, Problem};

/// Redacts a problem about a case that may have withheld parts. A message can quote any value of a
/// record, so it is kept only if its kind never does. The location is always kept.
pub fn redact_problem(problem: Problem) -> Problem {
    let message = match (problem.reveals, problem.kind, problem.stage) {
        (Disclosure::Repair, ..) => "something is wrong with a repair that may be withheld".into(),
        (
            Disclosure::Nothing,
            Kind::Gating
            | Kind::Clash
            | Kind::Changed
            | Kind::HiddenCheck
            | Kind::Limit
            | Kind::System
            | Kind::NoEvidence,
            _,
        ) => return Problem { excerpt: None, ..problem },
        (_, Kind::Syntax, _) => "this cannot be parsed".into(),
        (.., Some(stage)) => format!("something is wrong with stage {stage}").into(),
        (.., None) => "a field or a file needs your attention".into(),
    };
    let remedy = "the details may be withheld; in the preview, switch to the member view, and elsewhere pass --edition member";
    Problem {
        message,
        remedy: Some(remedy.into()),
        excerpt: None,
        reveals: Disclosure::Nothing,
        ..problem
    }
}
