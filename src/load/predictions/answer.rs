//! Extracts the code from a solution, in the forms in which people and models write one.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use ruff_python_ast::Stmt;

use crate::load::python;
use crate::model::{Kind, Problem, Result};
use crate::system::files::MB;

const SOLUTION_LIMIT_MB: u64 = 1;
const FENCE: &str = "```";

/// Returns the Python in a bare `solve`, a whole program or a Markdown answer. In Markdown that is
/// the last block to define `solve`: an answer tends to quote the faulty one first.
pub fn code(solution: &str) -> Result<String> {
    if solution.len() as u64 > SOLUTION_LIMIT_MB * MB {
        let message = format!("the solution is over the limit of {SOLUTION_LIMIT_MB} MB");
        return Err(Problem::error(Kind::Limit, message));
    }
    let solution = solution.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let error = match without_checks(&solution) {
        Ok(code) => return Ok(code.into()),
        Err(error) => error,
    };
    // A fence is often written on a line of prose or of code, where Markdown would not see it.
    let fences_apart = solution.replace(FENCE, &format!("\n{FENCE}"));
    // The prompt may have held the opening fence.
    let unfenced = solution.split(FENCE).next().unwrap_or_default();
    let readings = [code_blocks(&solution), code_blocks(&fences_apart), vec![dedented(unfenced)]];
    let answers: Vec<_> = readings.iter().filter_map(|blocks| answer(blocks)).collect();
    let fenced_error = answers.first().filter(|_| solution.contains(FENCE));
    answers.iter().find(|answer| answer.is_ok()).or(fenced_error).cloned().unwrap_or(Err(error))
}

/// Joins the last block that defines `solve` to the earlier blocks that hold only helpers. That
/// block counts even if it was cut off, and then gives an error.
fn answer(blocks: &[String]) -> Option<Result<String>> {
    let is_answer = |block: &String| {
        block.lines().any(|line| line.starts_with("def solve")) || without_checks(block).is_ok()
    };
    let (last, earlier) = blocks[..=blocks.iter().rposition(is_answer)?].split_last()?;
    let helpers = earlier.iter().map(String::as_str).filter(|block| has_only_helpers(block));
    Some(without_checks(last).map(|code| helpers.chain([code]).collect::<Vec<_>>().join("\n")))
}

/// Tells whether a block holds only imports and definitions, and no `solve`.
fn has_only_helpers(block: &str) -> bool {
    let is_definition = |statement: &Stmt| {
        matches!(
            statement,
            Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::FunctionDef(_) | Stmt::ClassDef(_)
        )
    };
    python::with_valid_module(block, |module| {
        Ok(module.body.iter().all(is_definition) && !python::binds_solve(module))
    })
    .unwrap_or(false)
}

/// Removes the first line's indentation from every line.
fn dedented(code: &str) -> String {
    let first = code.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    code.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
}

/// Returns a program up to its own checks, if any. Fails unless it is valid and defines `solve`.
fn without_checks(source: &str) -> Result<&str> {
    python::with_valid_module(source, |module| {
        python::require_solve(module)?;
        Ok(&source[..python::checks_start(module).unwrap_or(source.len())])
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
            assert_eq!(code(&solution).ok().as_deref().map(str::trim_end), found, "{solution}");
        }
        let quoting = "def solve(x):\n    '''\n```\ndef solve(): pass\n```'''";
        assert_eq!(code(quoting).unwrap(), quoting);
    }
}
