//! Problems, in words that a reader of the public edition may see.

use crate::model::{Kind, Problem, Reveals};

/// For a problem with a case of which anything may be withheld. A message can quote any value of a
/// record, so it stays only if its kind never does. The place gives nothing away.
pub fn screened(problem: Problem) -> Problem {
    let message = match (problem.reveals, problem.kind, problem.stage) {
        (Reveals::Repair, ..) => "something is wrong with a repair that may be withheld".into(),
        (
            Reveals::Nothing,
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
        (.., None) => "a field or a file is missing or wrong".into(),
    };
    let remedy = "switch to the member view, or pass --edition member: the details may be withheld";
    Problem {
        message,
        remedy: Some(remedy.into()),
        excerpt: None,
        reveals: Reveals::Nothing,
        ..problem
    }
}
