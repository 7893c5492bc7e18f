//! Finds the code in a solution, in the forms in which people and models write one.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::program::{Base, Blocks};
use crate::load::python;
use crate::model::{Kind, Problem, Result};
use crate::system::files::MB;

const SOLUTION_LIMIT_MB: u64 = 1;
const FENCE: &str = "```";
const END_OF_REASONING: &str = "</think>";

/// Returns the program that a solution stands for. It may be bare code, a whole program or a
/// Markdown answer.
pub fn code(solution: &str, base: &Base) -> Result<String> {
    if solution.len() as u64 > SOLUTION_LIMIT_MB * MB {
        let message = format!("the solution is over the limit of {SOLUTION_LIMIT_MB} MB");
        return Err(Problem::error(Kind::Limit, message));
    }
    let solution = solution.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let answer = match solution.rsplit_once(END_OF_REASONING) {
        Some((_, answer)) if syntax_error(&solution).is_some() => answer,
        _ => &solution,
    };
    let readings = readings(answer);
    let blocks: Vec<_> = readings.iter().map(|texts| Blocks::new(texts, base)).collect();
    let whole = blocks.iter().find(|blocks| blocks.define_entry());
    if let Some(blocks) = whole.or_else(|| blocks.iter().find(|blocks| blocks.redefine_a_name())) {
        return Ok(blocks.program());
    }
    let defines_something = blocks.iter().any(|blocks| !blocks.is_empty());
    let code = if answer.contains(FENCE) { &readings[1..] } else { &readings };
    let has_function = |text: &&String| text.lines().any(|line| line.starts_with("def "));
    let faulty = code.iter().flatten().filter(has_function).find_map(|text| syntax_error(text));
    Err(faulty.unwrap_or_else(|| match base.entry() {
        Some(name) if defines_something => python::undefined(name),
        _ => Problem::error(Kind::Shape, "it has no code that defines anything")
            .remedy("give the repaired function, bare or in a Markdown code block"),
    }))
}

/// Returns the ways to cut an answer into code blocks, the plainest first.
fn readings(answer: &str) -> Vec<Vec<String>> {
    // A fence is often written on a line of prose or of code, where Markdown would not see it.
    let fences_apart = answer.replace(FENCE, &format!("\n{FENCE}"));
    // The prompt may have held the opening fence.
    let unfenced = answer.split(FENCE).next().unwrap_or_default();
    vec![
        vec![answer.into()],
        code_blocks(answer),
        code_blocks(&fences_apart),
        vec![dedented(unfenced)],
    ]
}

fn syntax_error(text: &str) -> Option<Problem> {
    python::with_valid_module(text, |_| Ok(())).err()
}

/// Removes the first line's indentation from every line.
fn dedented(code: &str) -> String {
    let first = code.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    code.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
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

    const OLD: &str = "def solve(x):\n    return 1";
    const NEW: &str = "def solve(x):\n    return 2";

    fn read(solution: &str) -> Result<String> {
        code(solution, &Base::of_source(OLD, Some("solve")))
    }

    #[test]
    fn a_whole_repair_is_found_however_it_is_written() {
        for solution in [
            NEW.to_owned(),
            " def solve(x):\n     return 2".into(),
            format!("{NEW}\n```\nThat is all."),
            format!("```\n{NEW}\n```\n```diff\n def solve(x):\n-    return 1\n```"),
            format!("\u{feff}```Python\r\n{NEW}\r\n```\r\n"),
            format!("It was\n```py\n{OLD}\n```\nNow:\n~~~\n{NEW}\n~~~\n```\nprint(solve(1))\n```"),
            format!("```\n{NEW}\n```\n```\nsum = solve(1)\n```"),
            format!("```\n{NEW}\n```\nIt was:\n```\n{OLD}\n```"),
            format!("Here: ```python\n{NEW}```"),
            format!("```python\n{NEW}"),
            "1. So:\n   ```\n   def solve(x):\n       return 2\n   ```".into(),
            format!("<think>\n```\n{OLD}\n```\n</think> No.</think>\n{NEW}"),
        ] {
            assert_eq!(read(&solution).unwrap().trim(), NEW, "{solution}");
        }
        let quoting = "def solve(x):\n    \"\"\"</think>\n```\ndef solve(): pass\n```\"\"\"";
        assert_eq!(read(quoting).unwrap(), quoting);
    }

    #[test]
    fn an_answer_without_a_repair_is_told_what_it_lacks() {
        for (solution, message) in [
            ("", "defines anything"),
            ("I cannot.", "defines anything"),
            ("Run it:\n```sh\npython fix.py --now\n```\n```\nprint(1)\n```", "defines anything"),
            (&format!("<think>\n{NEW}\n</think>"), "defines anything"),
            ("def other(x): pass", "does not define `solve`"),
            ("class Solution:\n    def solve(self): pass", "does not define `solve`"),
            ("def solve(x) return", "syntax error"),
            ("So:\n```\ndef solve(x):\n    return (", "syntax error"),
        ] {
            let problem = read(solution).unwrap_err();
            assert!(problem.message.contains(message), "{solution}: {}", problem.message);
        }
    }
}
