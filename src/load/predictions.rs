//! Candidates to score: a file of predictions, and the code in one solution.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::python;
use super::records::{self, RawRecord, Unread};
use crate::model::words::clip;
use crate::model::{CaseId, Kind, Problem, Problems, Result, Source, Value};
use crate::site::Limits;
use crate::system::files::MB;

const SOLUTION_LIMIT_MB: u64 = 1;
const FENCE: &str = "```";
const FORM: &str = r#"write one {"id": "FA-79866", "solution": "…"} on each line"#;

pub struct Prediction {
    pub line: u32,
    /// As it is written, if it is text.
    pub id: Option<String>,
    /// Or what is wrong with the line.
    pub solution: Result<String, String>,
}

impl Prediction {
    pub fn case_id(&self) -> Option<CaseId> {
        self.id.as_deref()?.trim().parse().ok()
    }
}

/// A bad line is a prediction too. Only a file that cannot be read, or has no good line, is an error.
pub fn read(path: &Path) -> Result<Vec<Prediction>, Problems> {
    let limits = Limits { record_mb: 256, ..Limits::default() };
    let visit = |raw: Result<RawRecord, Unread>| match raw {
        Ok(raw) => Ok(prediction(&raw, &limits)),
        Err(unread) => Err(unread.problems.map(|problem| problem.file(path))),
    };
    let lines = records::read(&Source::Lines(path.into()), &limits, &visit);
    let predictions: Vec<_> = lines.into_iter().collect::<Result<_, _>>()?;
    if predictions.iter().any(|prediction| prediction.id.is_some()) {
        return Ok(predictions);
    }
    let problem = match predictions.first() {
        Some(Prediction { line, solution: Err(fault), .. }) => {
            Problem::error(Kind::Shape, format!("no line is a prediction: {fault}")).below(*line)
        }
        _ => Problem::error(Kind::Shape, "there are no predictions"),
    };
    Err(problem.file(path).remedy(format!("{FORM}, and save the file as UTF-8")).into())
}

fn prediction(raw: &RawRecord, limits: &Limits) -> Prediction {
    let line = raw.span.line;
    let fields = match raw.parse(limits) {
        Ok(fields) => fields,
        Err(problem) => {
            return Prediction { line, id: None, solution: Err(problem.message.into()) };
        }
    };
    let text = |key: &str| {
        let field = fields.fields().find(|(name, _)| name.trim().eq_ignore_ascii_case(key));
        match field.map(|(_, value)| value) {
            _ if fields.pairs().is_none() => Err(format!("it is {}, not an object", fields.kind())),
            Some(Value::Str(text)) => Ok(text.to_string()),
            Some(other) => Err(format!("`{key}` is {}, not text", other.kind())),
            None => Err(format!("it has no `{key}`")),
        }
    };
    let id = text("id").map(|id| clip(&id, 80));
    Prediction { line, solution: id.clone().and_then(|_| text("solution")), id: id.ok() }
}

/// The Python in a bare `solve`, a whole program or a Markdown answer. In Markdown that is the last
/// block to define `solve`: an answer tends to quote the faulty one first.
pub fn code(solution: &str) -> Result<String> {
    if solution.len() as u64 > SOLUTION_LIMIT_MB * MB {
        let message = format!("the solution is over the limit of {SOLUTION_LIMIT_MB} MB");
        return Err(Problem::error(Kind::Limit, message));
    }
    let solution = solution.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let Err(fault) = check(&solution) else { return Ok(solution) };
    // A fence is often written on a line of prose or of code, where Markdown would not see it.
    let mut blocks = code_blocks(&solution);
    if !blocks.iter().any(|block| check(block).is_ok()) {
        blocks.extend(code_blocks(&solution.replace(FENCE, &format!("\n{FENCE}"))));
    }
    // A last block that was cut off is the answer all the same.
    let is_answer = |block: &String| block.contains("def solve") || check(block).is_ok();
    let block = blocks.into_iter().rfind(is_answer).ok_or_else(|| fault.clone())?;
    match check(&block) {
        Ok(()) => Ok(block),
        Err(in_block) => Err(if solution.contains(FENCE) { in_block } else { fault }),
    }
}

fn check(source: &str) -> Result<()> {
    python::with_valid_module(source, |module| {
        let undefined = || {
            Problem::error(Kind::Shape, "it does not define `solve`")
                .remedy("add `def solve(…)` at the top level")
        };
        python::binds_solve(module).then_some(()).ok_or_else(undefined)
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
