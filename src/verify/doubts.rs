//! Oddities that are no error, since a program's own verdict stands.

use super::quote;
use crate::model::{
    Case, Evidence, Implementation, Kind, Language, Observation, Problem, Stage, Stages, TokenKind,
    Witness,
};

pub fn doubts(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let stages = case.stages.iter().zip(evidence.iter());
    let lenient =
        stages.filter_map(|(implementation, evidence)| passes_unequal(implementation, evidence));
    lenient.chain(attempts_nothing(case, evidence)).collect()
}

fn passes_unequal(implementation: &Implementation, evidence: &Evidence) -> Option<Problem> {
    let outline = &implementation.outline;
    // Casebook's own harness and solvers judge plain data, by the fixture's own tolerance.
    let is_ours = outline.harness.is_some() || evidence.seen_by(Witness::Solver).is_some();
    if is_ours || outline.has_tolerance {
        return None;
    }
    let is_odd = |Observation { actual, expected, passed, .. }: &Observation| {
        *passed && !actual.json.same(&expected.json) && !expected.json.is_met_by(&actual.json)
    };
    let (at, row) = evidence.run().table.iter().enumerate().find(|(_, row)| is_odd(row))?;
    let verb = if evidence.seen_by(Witness::Program).is_some() { "counted" } else { "recorded" };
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

fn attempts_nothing(case: &Case, evidence: &Stages<Evidence>) -> Option<Problem> {
    let [broken, attempt] = evidence.failing().map(|stage| &stage.run().table);
    let answers_alike = |(a, b): (&Observation, &Observation)| a.actual.json.same(&b.actual.json);
    let is_same = broken.iter().zip(attempt.iter()).all(answers_alike)
        && essence(&case.stages.broken) == essence(&case.stages.attempt);
    is_same.then(|| {
        Problem::warning(
            Kind::Unsound,
            "stage attempt: the unsuccessful fix is just the failure again",
        )
        .stage(Stage::Attempt)
        .remedy("make it a change that someone might really try")
    })
}

/// The source's lines, less comments, blank lines and white space at their ends.
fn essence(implementation: &Implementation) -> Vec<String> {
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
