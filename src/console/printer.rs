//! The one place where problems become text. The terminal and the preview show the same lines.

use std::collections::HashMap;

use crate::model::words::{count, thousands};
use crate::model::{Kind, Problem, Severity};

const SHOWN_ERRORS: usize = 20;
const SHOWN_WARNINGS: usize = 5;

#[derive(Debug, PartialEq)]
pub enum Line {
    /// `error: file:line:column: ID: message`, on one line so that editors can follow it.
    Headline(String),
    /// A line of the file, perhaps with a second that has a caret under the fault.
    Excerpt(String),
    Help(String),
    /// How many problems were left out.
    More(String),
}

/// Errors last, so that they end up nearest the prompt. A gating warning may be the only sign of a
/// leak, and is never left out.
pub fn draw(problems: &[Problem]) -> Vec<Line> {
    let (errors, warnings): (Vec<_>, Vec<_>) = problems.iter().partition(|found| found.is_error());
    let (about_gating, other_warnings): (Vec<_>, Vec<_>) =
        warnings.into_iter().partition(|warning| warning.kind == Kind::Gating);
    let mut lines = Vec::new();
    for (alike, limit) in
        [(other_warnings, SHOWN_WARNINGS), (about_gating, usize::MAX), (errors, SHOWN_ERRORS)]
    {
        let alike = once_each(alike);
        for Repeated { problem, others } in alike.iter().take(limit) {
            draw_one(problem, *others, &mut lines);
        }
        if alike.len() > limit {
            lines.push(Line::More(format!("… and {} more", thousands(alike.len() - limit))));
        }
    }
    lines
}

struct Repeated<'p> {
    problem: &'p Problem,
    /// How many other cases have it.
    others: usize,
}

/// One line of a mechanism's files is in every variant.
fn once_each(problems: Vec<&Problem>) -> Vec<Repeated<'_>> {
    let (mut distinct, mut positions) = (Vec::<Repeated>::new(), HashMap::<_, usize>::new());
    for problem in problems {
        // In a file of several records, only a line tells that two faults are one.
        let is_authored = problem
            .file
            .as_ref()
            .is_some_and(|file| file.ends_with(".md") || file.ends_with(".py"));
        let is_placed = (problem.line.is_some() || is_authored) && problem.case.is_some();
        let key = (&problem.file, problem.line, problem.column, &problem.message);
        match positions.get(&key).filter(|_| is_placed) {
            Some(&at) => distinct[at].others += 1,
            None => {
                positions.insert(key, distinct.len());
                distinct.push(Repeated { problem, others: 0 });
            }
        }
    }
    distinct
}

fn draw_one(problem: &Problem, others: usize, lines: &mut Vec<Line>) {
    let severity = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    let place = problem.place();
    let parts = [Some(severity), place.as_deref(), problem.case.as_deref(), Some(&problem.message)];
    let mut headline = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
    if others > 0 {
        headline += &format!(" (and in {})", count(others, "other case"));
    }
    lines.push(Line::Headline(headline));
    if let Some(excerpt) = &problem.excerpt {
        lines.push(Line::Excerpt(excerpt.to_string()));
    }
    if let Some(remedy) = &problem.remedy {
        lines.push(Line::Help(format!("help: {remedy}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_is_drawn_with_its_place_excerpt_and_remedy() {
        let problem = Problem::error(Kind::Syntax, "no value")
            .at("{\n\t\"é\": ?}\r\n".as_bytes(), 9)
            .file("a.json")
            .case("FA-1")
            .remedy("add one");
        let expected = [
            Line::Headline("error: a.json:2:7: FA-1: no value".into()),
            Line::Excerpt(" \"é\": ?}\n      ^".into()),
            Line::Help("help: add one".into()),
        ];
        assert_eq!(draw(&[problem]), expected);
    }

    #[test]
    fn warnings_never_push_an_error_out_of_sight() {
        let mut problems = vec![Problem::warning(Kind::Shape, "odd"); 30];
        problems.push(Problem::error(Kind::Shape, "wrong"));
        let expected = [Line::More("… and 25 more".into()), Line::Headline("error: wrong".into())];
        assert_eq!(draw(&problems)[SHOWN_WARNINGS..], expected);
    }
}
