//! A stage's source as the lines that tell it from other programs.

use std::ops::Range;

use super::plain;
use crate::model::{Digest, Implementation, Token, TokenKind};

/// A longer line is cut into several, which bounds the cost of comparing one.
const LONGEST_LINE: usize = 200;
const TAB_WIDTH: usize = 4;
const DEFINING: [&str; 7] = ["def ", "async def ", "class ", "@", "solve", "fn ", "pub fn "];

/// It has no fixtures, no harness of Casebook's and no `N`, so a mechanism's variants share it.
pub struct Script {
    /// As they are written.
    pub(super) written: Vec<Line>,
    /// The same less comments and docstrings, which a copy may have dropped.
    pub(super) bare: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Line {
    pub indent: usize,
    /// With its escapes undone, as they are in the text that it is looked for in.
    pub text: Box<[u8]>,
    /// The bytes of `text` that every copy has. There is at least one.
    pub essence: Box<[u8]>,
}

/// What quoting, indenting or saving in another encoding can add, drop or swap.
pub(super) fn is_incidental(byte: u8) -> bool {
    !byte.is_ascii_graphic() || matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

pub(super) fn essence(text: &[u8]) -> Box<[u8]> {
    text.iter().copied().filter(|&byte| !is_incidental(byte)).collect()
}

/// The width of the blanks that some text ends in.
pub(super) fn indent_after(text: &[u8]) -> usize {
    let width = |byte: &u8| match byte {
        b' ' => Some(1),
        // The two bytes of a no-break space.
        0xa0 => Some(1),
        0xc2 => Some(0),
        b'\t' => Some(TAB_WIDTH),
        _ => None,
    };
    text.iter().rev().map_while(width).sum()
}

impl Script {
    pub fn new(implementation: &Implementation) -> Self {
        Self {
            written: lines(&shared_text(implementation)),
            bare: lines(&without(implementation, remarks(implementation).collect())),
        }
    }

    /// For a source that has not been parsed.
    pub fn from_text(source: &str) -> Self {
        let written = lines(source);
        Self { bare: written.clone(), written }
    }

    /// The same for two programs that differ only in their fixtures and blank lines.
    pub fn key(&self) -> Digest {
        Digest::key(&self.written)
    }

    pub fn has_code_of(&self, other: &Self) -> bool {
        shape(&self.bare) == shape(&other.bare)
    }

    pub fn letters(&self) -> Vec<u8> {
        let lines = self.written.iter().chain(&self.bare);
        lines.flat_map(|line| plain::letters(&line.essence)).collect()
    }
}

/// Gives a key that two stages share if they are the same code, whatever their layout and fixtures.
pub fn code_key(stage: &Implementation) -> Digest {
    stage.outline.code_key.unwrap_or_else(|| Digest::key(&shape(&Script::new(stage).bare)))
}

/// Where a stage's comments and docstrings are.
fn remarks(
    Implementation { source, outline, .. }: &Implementation,
) -> impl Iterator<Item = Range<usize>> {
    let is_remark = |token: &&Token| match token.kind {
        TokenKind::Comment => true,
        TokenKind::String => {
            let string = source.get(token.range.clone()).unwrap_or_default();
            string.starts_with("\"\"\"") || string.starts_with("'''")
        }
        _ => false,
    };
    outline.tokens.iter().filter(is_remark).map(|token| token.range.clone())
}

/// A stage's source, less all that differs between a mechanism's variants.
fn shared_text(implementation: &Implementation) -> String {
    without(implementation, Vec::new())
}

fn without(
    Implementation { source, outline, .. }: &Implementation,
    mut parts: Vec<Range<usize>>,
) -> String {
    parts.extend(outline.literal.iter().chain(&outline.harness).cloned());
    parts.sort_by_key(|part| part.start);
    let (mut kept, mut done) = (String::new(), 0);
    for part in parts {
        kept += source.get(done..part.start).unwrap_or_default();
        done = done.max(part.end);
    }
    kept += source.get(done..).unwrap_or_default();

    let names_variant =
        |line: &str| line.strip_prefix("N = ").is_some_and(|rest| rest.parse::<u32>().is_ok());
    let is_left_over = |line: &str| names_variant(line) || line == "fixtures =";
    kept.split_inclusive('\n').filter(|line| !is_left_over(line.trim_end())).collect()
}

fn lines(source: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for line in source.lines().map(str::trim_end) {
        let (blanks, text) = line.split_at(line.len() - line.trim_start().len());
        let mut indent = indent_after(blanks.as_bytes());
        for piece in plain::unescaped(text.as_bytes()).chunks(LONGEST_LINE) {
            lines.push(Line { indent, text: piece.into(), essence: essence(piece) });
            // What goes on from a line opens no block.
            indent = indent.max(1);
        }
    }
    lines.retain(|line| !line.essence.is_empty());
    lines
}

impl Line {
    pub fn defines(&self) -> bool {
        DEFINING.iter().any(|opening| self.text.starts_with(opening.as_bytes()))
    }

    /// If it opens a function: its name, and all that follows that.
    pub fn signature(&self) -> Option<(&[u8], &[u8])> {
        let bracket =
            self.essence.iter().position(|&byte| byte == b'(').filter(|_| self.defines())?;
        Some(self.essence.split_at(bracket))
    }

    pub fn imports(&self) -> bool {
        self.text.starts_with(b"import ") || self.text.starts_with(b"from ")
    }
}

/// Each line with its depth, which is the same however wide an indent is.
pub(super) fn shape(lines: &[Line]) -> Vec<(usize, &[u8])> {
    let mut indents: Vec<_> = lines.iter().map(|line| line.indent).collect();
    indents.sort_unstable();
    indents.dedup();
    lines
        .iter()
        .map(|line| (indents.partition_point(|&indent| indent < line.indent), &*line.text))
        .collect()
}

/// The functions and classes at the top level.
pub(super) fn functions(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
    let all = blocks(lines).into_iter().map(|block| &lines[block]);
    all.filter(|block| block.first().is_some_and(Line::defines))
}

/// Each statement at the top level, with all that is indented under it.
pub(super) fn blocks(lines: &[Line]) -> Vec<Range<usize>> {
    let goes_on = |earlier: &Line, line: &Line| {
        line.indent > 0
            || earlier.text.starts_with(b"@")
            || matches!(line.text.first(), Some(b')' | b']' | b'}' | b'#'))
    };
    let mut end = 0;
    let block = |lines: &[Line]| {
        end += lines.len();
        end - lines.len()..end
    };
    lines.chunk_by(goes_on).map(block).collect()
}
