//! The one place where problems become text. The terminal and the preview show the same lines.

use crate::model::words::thousands;
use crate::model::{Problem, Severity};

const SHOWN_ERRORS: usize = 20;
const SHOWN_WARNINGS: usize = 5;

#[derive(Debug, PartialEq)]
pub enum Line {
    /// `error: file:line:column: ID: message`, on one line so that editors can follow it.
    Headline(String),
    /// A line of the file, and a second with a caret under the fault.
    Excerpt(String),
    Help(String),
    /// How many problems were left out.
    More(String),
}

/// Warnings first, so that errors end up nearest the prompt.
pub fn draw(problems: &[Problem]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (severity, limit) in [(Severity::Warning, SHOWN_WARNINGS), (Severity::Error, SHOWN_ERRORS)]
    {
        let mut alike = problems.iter().filter(|problem| problem.severity == severity);
        for problem in alike.by_ref().take(limit) {
            draw_one(problem, &mut lines);
        }
        let left_out = alike.count();
        if left_out > 0 {
            lines.push(Line::More(format!("… and {} more", thousands(left_out))));
        }
    }
    lines
}

fn draw_one(problem: &Problem, lines: &mut Vec<Line>) {
    let severity = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    let place = problem.place();
    let parts = [Some(severity), place.as_deref(), problem.case.as_deref(), Some(&problem.message)];
    lines.push(Line::Headline(parts.into_iter().flatten().collect::<Vec<_>>().join(": ")));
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
    use crate::model::Kind;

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
