//! Extracts the code from a solution, in the forms in which people and models write one.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use ruff_python_ast::Stmt;

use crate::load::python;
use crate::model::{Implementation, Kind, Problem, Result, RunnerSettings};
use crate::system::files::MB;

const SOLUTION_LIMIT_MB: u64 = 1;
const FENCE: &str = "```";

/// What a solution has to define.
#[derive(Clone, Copy)]
enum Wanted<'w> {
    /// `solve`, which may be followed by a case's own checks.
    Solve,
    Name(&'w str),
    /// Any function or class, for a case that has only doctest examples.
    Anything,
}

/// Returns the Python in a solution for this failing stage. It may be bare code, a whole program
/// or a Markdown answer.
pub fn code(solution: &str, failure: &Implementation) -> Result<String> {
    let wanted = match (&failure.runner, failure.entry()) {
        (None, _) => Wanted::Solve,
        (Some(_), Some(entry)) => Wanted::Name(python::entry::top_level_name(entry)),
        (Some(_), None) => Wanted::Anything,
    };
    extract(solution, wanted)
}

impl Wanted<'_> {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Solve => Some(RunnerSettings::DEFAULT_ENTRY),
            Self::Name(name) => Some(name),
            Self::Anything => None,
        }
    }
}

/// In Markdown the code is the last block that defines what is wanted: an answer tends to quote the
/// faulty code first.
fn extract(solution: &str, wanted: Wanted) -> Result<String> {
    if solution.len() as u64 > SOLUTION_LIMIT_MB * MB {
        let message = format!("the solution is over the limit of {SOLUTION_LIMIT_MB} MB");
        return Err(Problem::error(Kind::Limit, message));
    }
    let solution = solution.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let error = match without_checks(&solution, wanted) {
        Ok(code) => return Ok(code.into()),
        Err(error) => error,
    };
    // A fence is often written on a line of prose or of code, where Markdown would not see it.
    let fences_apart = solution.replace(FENCE, &format!("\n{FENCE}"));
    // The prompt may have held the opening fence.
    let unfenced = solution.split(FENCE).next().unwrap_or_default();
    let readings = [code_blocks(&solution), code_blocks(&fences_apart), vec![dedented(unfenced)]];
    let answers: Vec<_> = readings.iter().filter_map(|blocks| answer(blocks, wanted)).collect();
    let fenced_error = answers.first().filter(|_| solution.contains(FENCE));
    answers.iter().find(|answer| answer.is_ok()).or(fenced_error).cloned().unwrap_or(Err(error))
}

/// Joins the last block that defines the entry to the earlier blocks that hold only helpers. That
/// block counts even if it was cut off, and then gives an error.
fn answer(blocks: &[String], wanted: Wanted) -> Option<Result<String>> {
    let is_answer = |block: &String| {
        let opening = format!("def {}", wanted.name().unwrap_or_default());
        block.lines().any(|line| line.starts_with(&opening))
            || without_checks(block, wanted).is_ok()
    };
    let (last, earlier) = blocks[..=blocks.iter().rposition(is_answer)?].split_last()?;
    let helpers =
        earlier.iter().map(String::as_str).filter(|block| has_only_helpers(block, wanted));
    Some(
        without_checks(last, wanted)
            .map(|code| helpers.chain([code]).collect::<Vec<_>>().join("\n")),
    )
}

/// Tells whether a block holds only imports and definitions, and not the entry.
fn has_only_helpers(block: &str, wanted: Wanted) -> bool {
    let is_definition = |statement: &Stmt| {
        matches!(
            statement,
            Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::FunctionDef(_) | Stmt::ClassDef(_)
        )
    };
    python::with_valid_module(block, |module| {
        let is_answer = wanted.name().is_some_and(|name| python::names::binds(module, name));
        Ok(module.body.iter().all(is_definition) && !is_answer)
    })
    .unwrap_or(false)
}

/// Removes the first line's indentation from every line.
fn dedented(code: &str) -> String {
    let first = code.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    code.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
}

/// Returns a program up to its own checks, if any. Fails unless it is valid and has what is wanted.
fn without_checks<'s>(source: &'s str, wanted: Wanted) -> Result<&'s str> {
    python::with_valid_module(source, |module| {
        let is_definition = |own: &Stmt| own.is_function_def_stmt() || own.is_class_def_stmt();
        match wanted.name() {
            Some(name) => python::require_name(module, name)?,
            None if module.body.iter().any(is_definition) => {}
            None => return Err(Problem::error(Kind::Shape, "it defines no function or class")),
        }
        let checks = matches!(wanted, Wanted::Solve).then(|| python::checks_start(module));
        Ok(&source[..checks.flatten().unwrap_or(source.len())])
    })
}

fn code_blocks(markdown: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None::<String>);
    for event in Parser::new(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(String::new()),
            (Event::Text(text), Some(block)) => block.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_of_an_answer_is_its_last_solve() {
        let (old, new) = ("def solve(x):\n    return 1", "def solve(x):\n    return 2");
        for (solution, found) in [
            (new.to_owned(), Some(new)),
            (" def solve(x):\n     return 2".into(), Some(new)),
            (format!("{new}\n```\nThat is all."), Some(new)),
            (format!("```\n{new}\n```\n```diff\n def solve(x):\n-    return 1\n```"), Some(new)),
            (
                "```\nimport re\n```\n```\nsolve = re.escape\n```".into(),
                Some("import re\n\nsolve = re.escape"),
            ),
            ("class Solution:\n    def solve(self): pass".into(), None),
            (format!("\u{feff}```Python\r\n{new}\r\n```\r\n"), Some(new)),
            (
                format!(
                    "It was\n```py\n{old}\n```\nNow:\n~~~\n{new}\n~~~\n```\nprint(solve(1))\n```"
                ),
                Some(new),
            ),
            (format!("Here: ```python\n{new}```"), Some(new)),
            (format!("```python\n{new}"), Some(new)),
            ("1. So:\n   ```\n   def solve(x):\n       return 2\n   ```".into(), Some(new)),
            ("    def solve(x):\n        return 2".into(), Some(new)),
            (format!("```\n{old}\n```\n```\ndef solve(x):\n    return ("), None),
            ("def other(x): pass".into(), None),
            ("I cannot.".into(), None),
            (String::new(), None),
        ] {
            assert_eq!(
                extract(&solution, Wanted::Solve).ok().as_deref().map(str::trim_end),
                found,
                "{solution}"
            );
        }
        let quoting = "def solve(x):\n    '''\n```\ndef solve(): pass\n```'''";
        assert_eq!(extract(quoting, Wanted::Solve).unwrap(), quoting);
    }
}
