//! Source code as HTML, coloured from a real lexer's tokens.

use std::ops::Range;

use ruff_python_ast::token::TokenKind as Python;
use rustc_lexer::{LiteralKind, TokenKind as Rust};

use crate::load::Implementation;
use crate::render::html;

const KEYWORD: &str = "<span class=\"k\">";
const STRING: &str = "<span class=\"s\">";
const NUMBER: &str = "<span class=\"n\">";
const COMMENT: &str = "<span class=\"c\">";
const NAME: &str = "<span class=\"f\">";
const FOLD: &str = "<span class=\"fold\">";
/// A shorter fixture literal is left as it is.
const FOLD_FROM: usize = 200;
const RUST_KEYWORDS: &str = "as break const continue crate else enum false fn for if impl in let loop match mod \
    move mut pub ref return self static struct super trait true type use where while";

pub struct Highlighted<'s> {
    pub source: &'s str,
    /// In order, without overlaps, each with its opening tag.
    spans: Vec<(Range<usize>, &'static str)>,
    pub folds: bool,
}

impl<'s> Highlighted<'s> {
    pub fn of(implementation: &'s Implementation) -> Self {
        let source = &*implementation.source;
        let Some(outline) = implementation.outline() else {
            return Self { source, spans: rust(source), folds: false };
        };
        let mut spans = python(&outline.tokens);
        let fold = outline.literal.clone().filter(|literal| literal.len() >= FOLD_FROM);
        let folds = fold.is_some();
        if let Some(fold) = fold {
            spans.insert(spans.partition_point(|(span, _)| span.start < fold.start), (fold, FOLD));
        }
        Self { source, spans, folds }
    }

    /// Its text content is the source, byte for byte.
    pub fn whole(&self) -> String {
        let mut out = String::with_capacity(self.source.len() + self.spans.len() * 32);
        self.write(0..self.source.len(), &mut out);
        out
    }

    pub fn write(&self, range: Range<usize>, out: &mut String) {
        let text = |range: Range<usize>, out: &mut String| {
            html::text(self.source.get(range).unwrap_or_default(), out)
        };
        let mut done = range.start;
        let first = self.spans.partition_point(|(span, _)| span.end <= range.start);
        for (span, tag) in self.spans[first..].iter().take_while(|(span, _)| span.start < range.end)
        {
            let (start, end) = (span.start.max(done), span.end.min(range.end));
            // A diff shows parts of a line, and folds nothing.
            if start < end && (*tag != FOLD || range.len() == self.source.len()) {
                text(done..start, out);
                out.push_str(tag);
                text(start..end, out);
                out.push_str("</span>");
                done = end;
            }
        }
        text(done..range.end, out);
    }
}

fn python(tokens: &[(Range<usize>, Python)]) -> Vec<(Range<usize>, &'static str)> {
    let mut previous = Python::Newline;
    let span = |(range, kind): &(Range<usize>, Python)| {
        let follows_def =
            matches!(std::mem::replace(&mut previous, *kind), Python::Def | Python::Class);
        let tag = match kind {
            Python::Name if follows_def => NAME,
            Python::Int
            | Python::Float
            | Python::Complex
            | Python::None
            | Python::True
            | Python::False => NUMBER,
            Python::String | Python::FStringStart | Python::FStringMiddle | Python::FStringEnd => {
                STRING
            }
            Python::Comment => COMMENT,
            _ if kind.is_keyword() => KEYWORD,
            _ => return None,
        };
        Some((range.clone(), tag))
    };
    tokens.iter().filter_map(span).collect()
}

fn rust(source: &str) -> Vec<(Range<usize>, &'static str)> {
    let (mut end, mut previous) = (0, "");
    let span = |token: rustc_lexer::Token| {
        let range = end..end + token.len;
        end = range.end;
        let word = source.get(range.clone()).filter(|_| token.kind != Rust::Whitespace)?;
        let follows_fn = std::mem::replace(&mut previous, word) == "fn";
        let tag = match token.kind {
            Rust::Ident if follows_fn => NAME,
            Rust::Ident if RUST_KEYWORDS.split(' ').any(|keyword| keyword == word) => KEYWORD,
            Rust::Literal { kind: LiteralKind::Int { .. } | LiteralKind::Float { .. }, .. } => {
                NUMBER
            }
            Rust::Literal { .. } => STRING,
            Rust::LineComment | Rust::BlockComment { .. } => COMMENT,
            _ => return None,
        };
        Some((range, tag))
    };
    rustc_lexer::tokenize(source).filter_map(span).collect()
}
