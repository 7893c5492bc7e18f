//! Renders source code as HTML, coloured from a real lexer's tokens.

use std::ops::Range;
use std::sync::Arc;

use rustc_lexer::{FrontmatterAllowed, LiteralKind, TokenKind as Lexed};

use super::folds::{self, Segment};
use super::marks;
use crate::model::{Implementation, Language, Outline, Token, TokenKind};
use crate::render::html::{self, Escape};

/// The length from which a fixtures literal is folded.
const FOLD_FROM: usize = 200;
const RUST_KEYWORDS: &str = "as break const continue crate else enum false fn for if impl in let loop match mod \
    move mut pub ref return self static struct super trait true type use where while";

pub struct Highlighted<'s> {
    pub source: &'s str,
    /// The range of each line, without its line ending.
    lines: Vec<Range<usize>>,
    /// The tokens, in order and without overlaps.
    tokens: Arc<[Token]>,
    scaffolding: Arc<[Range<usize>]>,
    /// The range to fold: Casebook's own harness, or else a long fixtures literal.
    fold: Range<usize>,
}

impl<'s> Highlighted<'s> {
    pub fn new(Implementation { source, outline, language, .. }: &'s Implementation) -> Self {
        let code = Self::python(source, outline);
        match language {
            Language::Python => code,
            Language::Rust => Self { tokens: rust_tokens(source).into(), ..code },
        }
    }

    pub fn python(source: &'s str, outline: &Outline) -> Self {
        let long_literal = || outline.literal.clone().filter(|literal| literal.len() >= FOLD_FROM);
        let fold = outline.harness.clone().or_else(long_literal).unwrap_or_default();
        let (tokens, scaffolding) = (outline.tokens.clone(), outline.scaffolding.clone());
        Self { source, lines: lines(source), tokens, scaffolding, fold }
    }

    /// Returns each use of a name in the source's own code, but for names of one letter.
    pub fn names(&self, outline: &Outline) -> impl Iterator<Item = &'s str> {
        let is_name_at = |start: usize| {
            let token =
                self.tokens.get(self.tokens.partition_point(|token| token.range.end <= start));
            token.is_none_or(|token| {
                start < token.range.start || token.kind == TokenKind::Definition
            })
        };
        outline.own_code(self.source.len()).into_iter().flat_map(move |range| {
            let code = self.source.get(range.clone()).unwrap_or_default();
            // Each piece is a word, which may be empty, and the one character after it.
            let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
            let mut end = range.start;
            code.split_inclusive(is_separator).filter_map(move |piece| {
                let (start, word) = (end, piece.trim_end_matches(is_separator));
                end += piece.len();
                (word.len() > 1 && is_name_at(start)).then_some(word)
            })
        })
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn line_texts(&self) -> Vec<&'s str> {
        self.lines.iter().map(|line| &self.source[line.clone()]).collect()
    }

    /// Returns the range from the start of the first of these lines to the end of the last.
    pub fn byte_range(&self, lines: Range<usize>) -> Range<usize> {
        match self.lines.get(lines).unwrap_or_default() {
            [] => 0..0,
            [only] => only.clone(),
            [first, .., last] => first.start..last.end,
        }
    }

    pub fn line_ending(&self, at: usize) -> &'s str {
        let next = self.lines.get(at + 1).map_or(self.source.len(), |next| next.start);
        &self.source[self.byte_range(at..at + 1).end..next]
    }

    pub fn folded_lines(&self) -> Range<usize> {
        let first = self.lines.partition_point(|line| line.end < self.fold.start);
        first..self.lines.partition_point(|line| line.start < self.fold.end)
    }

    /// Tells whether the line is there to check `solve`, rather than being part of it.
    pub fn is_harness(&self, at: usize) -> bool {
        let line = self.byte_range(at..at + 1);
        let statement = self.scaffolding.partition_point(|statement| statement.end <= line.start);
        self.fold.contains(&line.start)
            || self.scaffolding.get(statement).is_some_and(|found| found.start <= line.start)
    }

    /// Returns the HTML of one line with its marks. A long line is cut to what is near them.
    pub fn excerpt(&self, line: Range<usize>, marks: &[Range<usize>]) -> String {
        let mut html = String::new();
        for segment in folds::segments(self.source, line, marks) {
            match segment {
                Segment::Visible(shown) => {
                    let write =
                        |range, escape, out: &mut String| self.write_with(range, escape, out);
                    marks::write_marked(self.source, shown, marks, &mut html, write);
                }
                Segment::Elided(_) => html.push_str("<span class=\"elided\">…</span>"),
            }
        }
        html
    }

    /// Writes a range of the source, with a span around each token.
    pub fn write(&self, range: Range<usize>, out: &mut String) {
        self.write_with(range, html::code, out);
    }

    fn write_with(&self, range: Range<usize>, escape: Escape, out: &mut String) {
        let text =
            |range, out: &mut String| escape(self.source.get(range).unwrap_or_default(), out);
        let first = self.tokens.partition_point(|token| token.range.end <= range.start);
        let mut done = range.start;
        for token in self.tokens[first..].iter().take_while(|token| token.range.start < range.end) {
            let inside = token.range.start.max(done)..token.range.end.min(range.end);
            if !inside.is_empty() {
                text(done..inside.start, out);
                done = inside.end;
                out.extend(["<span class=\"", class(token.kind), "\">"]);
                text(inside, out);
                out.push_str("</span>");
            }
        }
        text(done..range.end, out);
    }
}

/// Splits a source into lines as Python does: a carriage return alone ends one too.
fn lines(source: &str) -> Vec<Range<usize>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < source.len() {
        let rest = &source[start..];
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        lines.push(start..start + length);
        start += length + if rest[length..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines
}

fn class(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Keyword => "k",
        TokenKind::String => "s",
        TokenKind::Number => "n",
        TokenKind::Comment => "c",
        TokenKind::Definition => "f",
    }
}

fn rust_tokens(source: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let (mut end, mut previous_word) = (0, "");
    for lexed in rustc_lexer::tokenize(source, FrontmatterAllowed::No) {
        let range = end..end + lexed.len as usize;
        end = range.end;
        let word = source.get(range.clone()).unwrap_or_default();
        let is_keyword = || RUST_KEYWORDS.split(' ').any(|keyword| keyword == word);
        let kind = match lexed.kind {
            Lexed::Whitespace => continue,
            Lexed::Ident if previous_word == "fn" => Some(TokenKind::Definition),
            Lexed::Ident if is_keyword() => Some(TokenKind::Keyword),
            Lexed::Literal {
                kind: LiteralKind::Int { .. } | LiteralKind::Float { .. }, ..
            } => Some(TokenKind::Number),
            Lexed::Literal { .. } => Some(TokenKind::String),
            Lexed::LineComment { .. } | Lexed::BlockComment { .. } => Some(TokenKind::Comment),
            _ => None,
        };
        tokens.extend(kind.map(|kind| Token { range, kind }));
        previous_word = word;
    }
    tokens
}

#[cfg(test)]
impl<'s> Highlighted<'s> {
    pub fn without_tokens(source: &'s str) -> Self {
        Self::python(source, &Outline::default())
    }
}
