//! Cuts a text of doctest examples into fixtures. Python's `doctest` runs and judges them.

use std::path::Path;

use crate::model::words::clip;
use crate::model::{Fixture, Kind, Problem, Result, Value};
use crate::system::files;

const PROMPT: &str = ">>>";
const CONTINUATION: &str = "...";
const LABEL_LENGTH: usize = 80;

/// The examples of one text.
#[derive(Default)]
pub struct Examples {
    pub with_output: Vec<Example>,
    /// Where the examples start that no output follows, and that are therefore never run.
    pub unused_from: Option<usize>,
}

pub struct Example {
    /// Its input is its code, after that of the examples without output that lead up to it.
    pub fixture: Fixture,
    /// Where its code starts in the text.
    pub offset: usize,
}

/// Reads a file, which may hold only prose.
pub fn read_any(path: &Path) -> Result<Examples> {
    parse(&files::read_text(path)?).map_err(|problem| problem.file(path))
}

/// Reads a file, which has to hold an example with an output.
pub fn read(path: &Path) -> Result<Examples> {
    let examples = read_any(path)?;
    if examples.with_output.is_empty() {
        return Err(Problem::error(Kind::Shape, "no example here has an output")
            .file(path)
            .remedy("write code after `>>> `, and on the next line what it prints"));
    }
    Ok(examples)
}

pub fn parse(text: &str) -> Result<Examples> {
    let with_offset = |start: &mut usize, line| Some((advance(start, line), line));
    let mut lines = text.split_inclusive('\n').scan(0, with_offset).peekable();
    let (mut examples, mut setup) = (Examples::default(), Vec::new());
    while let Some((offset, first)) = lines.next() {
        let Some(rest) = first.trim_start().strip_prefix(PROMPT) else { continue };
        if !rest.starts_with(char::is_whitespace) && !rest.is_empty() {
            return Err(Problem::error(Kind::Syntax, "there is no space after `>>>`")
                .at(text.as_bytes(), offset)
                .remedy("add one"));
        }
        let indent = first.len() - first.trim_start().len();
        let mut take_while = |belongs: fn(&str) -> bool| -> Vec<_> {
            let taken = std::iter::from_fn(|| lines.next_if(|(_, line)| belongs(line.trim())));
            taken.map(|(_, line)| unindented(line, indent)).collect()
        };
        let continued = take_while(|line| {
            line == CONTINUATION || line.starts_with("... ") || line.starts_with("...\t")
        });
        let output = take_while(|line| !line.is_empty() && !line.starts_with(PROMPT));
        let code = [vec![unindented(first, indent)], continued].concat();
        if code.iter().any(|line| is_skipped(line)) {
            continue;
        }
        setup.extend(code);
        if output.is_empty() {
            examples.unused_from.get_or_insert(offset);
            continue;
        }
        let fixture = Fixture {
            label: clip(rest.trim(), LABEL_LENGTH).into(),
            input: Value::Doctest(std::mem::take(&mut setup).join("\n").into()),
            expected: Value::Doctest(output.join("\n").into()),
        };
        examples.with_output.push(Example { fixture, offset });
        examples.unused_from = None;
    }
    Ok(examples)
}

/// Moves `start` past a line, and returns where that line began.
fn advance(start: &mut usize, line: &str) -> usize {
    std::mem::replace(start, *start + line.len())
}

/// Returns a line without its line break, and without up to `indent` leading blanks.
fn unindented(line: &str, indent: usize) -> &str {
    let blanks = line.bytes().take(indent).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    line[blanks..].trim_end_matches('\n')
}

fn is_skipped(line: &str) -> bool {
    line.rsplit_once("doctest:").is_some_and(|(_, directives)| directives.contains("+SKIP"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_output_ends_a_fixture() {
        for (text, fixtures) in [
            (">>> 1\n1\n>>> 2\n2", &[(">>> 1", "1"), (">>> 2", "2")][..]),
            ("Prose.\n  >>> a = 1\n\nMore.\n  >>> a\n   1\n", &[(">>> a = 1\n>>> a", " 1")]),
            (">>> if a:\n...   b\n...\nc\n...\n", &[(">>> if a:\n...   b\n...", "c\n...")]),
            (">>> a  # doctest: +SKIP\n1\n>>> b\n2\n>>> c", &[(">>> b", "2")]),
        ] {
            let found = parse(text).unwrap().with_output;
            let texts = |Example { fixture, .. }: &Example| {
                (fixture.input.to_string(), fixture.expected.to_string())
            };
            let expected =
                fixtures.iter().map(|(code, output)| (code.to_string(), output.to_string()));
            assert_eq!(Vec::from_iter(found.iter().map(texts)), Vec::from_iter(expected));
        }
    }
}
