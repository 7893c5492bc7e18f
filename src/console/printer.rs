//! Formats problems as lines of text, for both the terminal and the preview.

use std::collections::HashMap;

use crate::model::words::{count, thousands};
use crate::model::{Kind, Problem, Severity};

const MAX_ERRORS: usize = 20;
const MAX_WARNINGS: usize = 5;

/// One piece of a formatted problem.
#[derive(Debug, PartialEq)]
pub enum Line {
    /// `error: file:line:column: ID: message`, on one line so that editors can follow it.
    Headline(String),
    /// A line of the file, perhaps with a second that has a caret under the fault.
    Excerpt(String),
    Help(String),
    /// The number of problems that were left out.
    More(String),
}

impl Line {
    /// Returns the lines to print as plain text, indented under their headline.
    pub fn indented(&self) -> Vec<String> {
        match self {
            Self::Headline(text) | Self::More(text) => vec![text.clone()],
            Self::Excerpt(text) => text.split('\n').map(|line| format!("    | {line}")).collect(),
            Self::Help(text) => vec![format!("  {text}")],
        }
    }
}

/// Formats problems, with errors last so that they end up nearest the prompt. Long lists are cut
/// short, except for gating warnings: one may be the only sign of a leak.
pub fn to_lines(problems: &[Problem]) -> Vec<Line> {
    let (errors, warnings): (Vec<_>, Vec<_>) =
        problems.iter().partition(|problem| problem.is_error());
    let (about_gating, other_warnings): (Vec<_>, Vec<_>) =
        warnings.into_iter().partition(|warning| warning.kind == Kind::Gating);
    let mut lines = Vec::new();
    for (group, limit) in
        [(other_warnings, MAX_WARNINGS), (about_gating, usize::MAX), (errors, MAX_ERRORS)]
    {
        let group = merge_repeats(group);
        for Repeated { problem, others } in group.iter().take(limit) {
            push_lines(problem, *others, &mut lines);
        }
        if group.len() > limit {
            lines.push(Line::More(format!("… and {} more", thousands(group.len() - limit))));
        }
    }
    lines
}

/// A problem that one or more cases have.
struct Repeated<'p> {
    problem: &'p Problem,
    /// The number of other cases that have it.
    others: usize,
}

/// Merges the problems that have the same location and message, as a mechanism's variants do.
fn merge_repeats(problems: Vec<&Problem>) -> Vec<Repeated<'_>> {
    let (mut distinct, mut positions) = (Vec::<Repeated>::new(), HashMap::<_, usize>::new());
    for problem in problems {
        // In a file of several records, only the line number shows that two problems are the same.
        let is_authored = problem
            .file
            .as_ref()
            .is_some_and(|file| file.ends_with(".md") || file.ends_with(".py"));
        let has_location = (problem.line.is_some() || is_authored) && problem.case.is_some();
        let key = (&problem.file, problem.line, problem.column, &problem.message);
        match positions.get(&key).filter(|_| has_location) {
            Some(&at) => distinct[at].others += 1,
            None => {
                positions.insert(key, distinct.len());
                distinct.push(Repeated { problem, others: 0 });
            }
        }
    }
    distinct
}

fn push_lines(problem: &Problem, others: usize, lines: &mut Vec<Line>) {
    let severity = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    let place = problem.location();
    let parts = [Some(severity), place.as_deref(), problem.case.as_deref(), Some(&problem.message)];
    let mut headline = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
    if others > 0 {
        headline += &format!(" (and in {})", count(others, "other case"));
    }
    lines.push(Line::Headline(headline));
    lines.extend(problem.excerpt.as_ref().map(|excerpt| Line::Excerpt(excerpt.to_string())));
    lines.extend(problem.remedy.as_ref().map(|remedy| Line::Help(format!("help: {remedy}"))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_is_formatted_with_its_location_excerpt_and_remedy() {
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
        assert_eq!(to_lines(&[problem]), expected);
    }

    #[test]
    fn many_warnings_do_not_hide_an_error() {
        let mut problems = vec![Problem::warning(Kind::Shape, "odd"); 30];
        problems.push(Problem::error(Kind::Shape, "wrong"));
        let expected = [Line::More("… and 25 more".into()), Line::Headline("error: wrong".into())];
        assert_eq!(to_lines(&problems)[MAX_WARNINGS..], expected);
    }
}
