//! Normalizes a stage's source to the lines that tell it from other programs.

use std::ops::Range;

use super::plain;
use crate::model::{Digest, Implementation, Outline, Token, TokenKind};

/// The length at which a line is cut into several, which bounds the cost of comparing one.
const LONGEST_LINE: usize = 200;
const TAB_WIDTH: usize = 4;
const DEFINITION_PREFIXES: [&str; 7] =
    ["def ", "async def ", "class ", "@", "solve", "fn ", "pub fn "];

/// A stage's source without its fixtures, harness and `N`, so a mechanism's variants share it.
pub struct NormalizedSource {
    /// The lines as they are written.
    pub(super) written: Vec<Line>,
    /// The lines without comments and docstrings, which a copy may have dropped.
    pub(super) bare: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Line {
    pub indent: usize,
    /// The line with its escapes undone, like the text in which it is looked for.
    pub text: Box<[u8]>,
    /// The bytes of `text` that every copy has. There is at least one.
    pub significant: Box<[u8]>,
}

/// Tells whether quoting, indenting or saving in another encoding can add, drop or swap a byte.
pub(super) fn is_insignificant(byte: u8) -> bool {
    !byte.is_ascii_graphic() || matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

pub(super) fn significant_bytes(text: &[u8]) -> Box<[u8]> {
    text.iter().copied().filter(|&byte| !is_insignificant(byte)).collect()
}

/// Returns the width of the blanks at the end of a text.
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

impl NormalizedSource {
    /// Normalizes a stage, after the modules that it imports.
    pub fn new(stage: &Implementation) -> Self {
        let modules = stage.modules.iter().map(|module| (&*module.source, &*module.outline));
        let (mut written, mut bare) = (Vec::new(), Vec::new());
        for (source, outline) in modules.chain([(&*stage.source, &*stage.outline)]) {
            written.extend(lines(&source_without(source, outline, Vec::new())));
            bare.extend(lines(&source_without(source, outline, comment_ranges(source, outline))));
        }
        Self { written, bare }
    }

    /// Normalizes a source that has not been parsed, and so keeps its comments.
    pub fn from_text(source: &str) -> Self {
        let written = lines(source);
        Self { bare: written.clone(), written }
    }

    /// Returns a key that two programs share if they differ only in fixtures and blank lines.
    pub fn key(&self) -> Digest {
        Digest::key(&self.written)
    }

    /// Tells whether two sources are the same apart from comments and the width of an indent.
    pub fn has_code_of(&self, other: &Self) -> bool {
        shape(&self.bare) == shape(&other.bare)
    }

    /// Returns the letters of the source, first with its comments and then without.
    pub fn letters(&self) -> Vec<u8> {
        let lines = self.written.iter().chain(&self.bare);
        lines.flat_map(|line| plain::letters(&line.significant)).collect()
    }
}

/// Returns a key that two stages share if they are the same code, whatever their layout and
/// fixtures.
pub fn code_key(stage: &Implementation) -> Digest {
    let own = stage.outline.code_key;
    let own = own.unwrap_or_else(|| Digest::key(&shape(&NormalizedSource::new(stage).bare)));
    stage.modules.iter().fold(own, |key, module| Digest::key(&(key, module.outline.code_key)))
}

/// Returns the byte ranges of a source's comments and docstrings.
fn comment_ranges(source: &str, outline: &Outline) -> Vec<Range<usize>> {
    let is_comment = |token: &&Token| match token.kind {
        TokenKind::Comment => true,
        TokenKind::String => {
            let string = source.get(token.range.clone()).unwrap_or_default();
            string.starts_with("\"\"\"") || string.starts_with("'''")
        }
        _ => false,
    };
    outline.tokens.iter().filter(is_comment).map(|token| token.range.clone()).collect()
}

/// Returns a stage's source without `parts`, and without all that differs between variants.
fn source_without(source: &str, outline: &Outline, mut parts: Vec<Range<usize>>) -> String {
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
            lines.push(Line { indent, text: piece.into(), significant: significant_bytes(piece) });
            // The later pieces of a long line must not start a block.
            indent = indent.max(1);
        }
    }
    lines.retain(|line| !line.significant.is_empty());
    lines
}

impl Line {
    /// Tells whether the line starts a function or a class.
    pub fn defines(&self) -> bool {
        DEFINITION_PREFIXES.iter().any(|opening| self.text.starts_with(opening.as_bytes()))
    }

    /// Splits a line that starts a function into its name and the rest.
    pub fn signature(&self) -> Option<(&[u8], &[u8])> {
        let bracket =
            self.significant.iter().position(|&byte| byte == b'(').filter(|_| self.defines())?;
        Some(self.significant.split_at(bracket))
    }

    pub fn imports(&self) -> bool {
        self.text.starts_with(b"import ") || self.text.starts_with(b"from ")
    }
}

/// Pairs each line with its depth, which is the same however wide an indent is.
pub(super) fn shape(lines: &[Line]) -> Vec<(usize, &[u8])> {
    let mut indents: Vec<_> = lines.iter().map(|line| line.indent).collect();
    indents.sort_unstable();
    indents.dedup();
    lines
        .iter()
        .map(|line| (indents.partition_point(|&indent| indent < line.indent), &*line.text))
        .collect()
}

/// Returns the functions and classes at the top level.
pub(super) fn functions(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
    let all = blocks(lines).into_iter().map(|block| &lines[block]);
    all.filter(|block| block.first().is_some_and(Line::defines))
}

/// Returns the line range of each top-level statement, with all that is indented under it.
pub(super) fn blocks(lines: &[Line]) -> Vec<Range<usize>> {
    let continues_block = |earlier: &Line, line: &Line| {
        line.indent > 0
            || earlier.text.starts_with(b"@")
            || matches!(line.text.first(), Some(b')' | b']' | b'}' | b'#'))
    };
    let mut end = 0;
    let block = |lines: &[Line]| {
        end += lines.len();
        end - lines.len()..end
    };
    lines.chunk_by(continues_block).map(block).collect()
}
