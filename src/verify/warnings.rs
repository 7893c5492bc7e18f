//! Warns about suspicious results. They are not errors, since a program's own verdict stands.

use super::quote;
use crate::model::{
    Case, Evidence, Implementation, Kind, Language, Observation, Problem, Stage, Stages, TokenKind,
    Witness,
};

pub fn check(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let stages = case.stages.iter().zip(evidence.iter());
    let lenient = stages.filter_map(|(stage, evidence)| passes_unequal(stage, evidence));
    lenient.chain(attempt_repeats_failure(case, evidence)).collect()
}

/// Warns about a row that passes although its actual and expected values differ.
fn passes_unequal(implementation: &Implementation, evidence: &Evidence) -> Option<Problem> {
    let outline = &implementation.outline;
    // Casebook's own checks and solvers judge plain data, by the fixture's own tolerance.
    let is_judged_by_casebook =
        implementation.is_checked_by_casebook() || evidence.run_by(Witness::Solver).is_some();
    if is_judged_by_casebook || outline.has_tolerance {
        return None;
    }
    let is_suspicious = |Observation { actual, expected, passed, .. }: &Observation| {
        *passed && !actual.json.same(&expected.json) && !expected.json.is_met_by(&actual.json)
    };
    let (at, row) = evidence.run().table.iter().enumerate().find(|(_, row)| is_suspicious(row))?;
    let verb = if evidence.run_by(Witness::Program).is_some() { "counted" } else { "recorded" };
    let message = format!(
        "stage {}, {}: {verb} as passed, though {} is not {}, and the program has no tolerance",
        evidence.stage,
        quote::fixture(at, &row.check),
        quote::cell(&row.actual),
        quote::cell(&row.expected)
    );
    let problem = Problem::warning(Kind::Unsound, message).stage(evidence.stage);
    Some(problem.remedy("look for a class with its own `__eq__`, a check that cannot fail, or a value that changes after its check"))
}

/// Warns about an attempt with the same code and answers as the failure.
fn attempt_repeats_failure(case: &Case, evidence: &Stages<Evidence>) -> Option<Problem> {
    let [broken, attempt] =
        [&evidence.broken, evidence.attempt.as_ref()?].map(|stage| &stage.run().table);
    let has_same_answer = |(a, b): (&Observation, &Observation)| a.actual.json.same(&b.actual.json);
    let is_same = broken.iter().zip(attempt.iter()).all(has_same_answer)
        && code_lines(&case.stages.broken) == code_lines(case.stages.attempt.as_ref()?);
    let message = "stage attempt: the unsuccessful fix is just the failure again";
    let remedy = "make it a change that someone might really try";
    is_same.then(|| Problem::warning(Kind::Unsound, message).stage(Stage::Attempt).remedy(remedy))
}

/// Returns the source's lines without comments, blank lines and trailing white space.
fn code_lines(implementation: &Implementation) -> Vec<String> {
    let Implementation { source, outline, language, .. } = implementation;
    let (mut code, mut done) = (String::new(), 0);
    if *language == Language::Python {
        for comment in outline.tokens.iter().filter(|token| token.kind == TokenKind::Comment) {
            code += source.get(done..comment.range.start).unwrap_or_default();
            done = comment.range.end;
        }
    }
    code += source.get(done..).unwrap_or_default();
    code.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(String::from).collect()
}
