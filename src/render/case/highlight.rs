//! Source code as HTML, coloured from a real lexer's tokens.

use std::ops::Range;
use std::sync::Arc;

use rustc_lexer::{FrontmatterAllowed, LiteralKind, TokenKind as Lexed};

use crate::model::{Implementation, Language, Token, TokenKind};
use crate::render::html;

/// A shorter fixture literal is left as it is.
const FOLD_FROM: usize = 200;
const RUST_KEYWORDS: &str = "as break const continue crate else enum false fn for if impl in let loop match mod \
    move mut pub ref return self static struct super trait true type use where while";

pub struct Highlighted<'s> {
    pub source: &'s str,
    /// In order, without overlaps.
    tokens: Arc<[Token]>,
    /// Casebook's own harness, or else a long fixtures literal.
    fold: Option<Range<usize>>,
}

impl<'s> Highlighted<'s> {
    pub fn new(implementation: &'s Implementation) -> Self {
        let Implementation { source, outline, .. } = implementation;
        let tokens = match implementation.language {
            Language::Python => outline.tokens.clone(),
            Language::Rust => rust_tokens(source).into(),
        };
        let long_literal = || outline.literal.clone().filter(|literal| literal.len() >= FOLD_FROM);
        let fold = outline.harness.clone().or_else(long_literal);
        Self { source, tokens, fold }
    }

    pub fn folds(&self) -> bool {
        self.fold.is_some()
    }

    /// Its text content is the source, byte for byte.
    pub fn whole(&self) -> String {
        let mut out = String::with_capacity(self.source.len() + self.tokens.len() * 32);
        let mut done = 0;
        if let Some(fold) = &self.fold {
            self.write(0..fold.start, &mut out);
            self.span(fold.clone(), "fold", &mut out);
            done = fold.end;
        }
        self.write(done..self.source.len(), &mut out);
        out
    }

    /// A part of the source, with nothing folded.
    pub fn write(&self, range: Range<usize>, out: &mut String) {
        let first = self.tokens.partition_point(|token| token.range.end <= range.start);
        let mut done = range.start;
        for token in self.tokens[first..].iter().take_while(|token| token.range.start < range.end) {
            let inside = token.range.start.max(done)..token.range.end.min(range.end);
            if !inside.is_empty() {
                self.text(done..inside.start, out);
                done = inside.end;
                self.span(inside, class(token.kind), out);
            }
        }
        self.text(done..range.end, out);
    }

    fn span(&self, range: Range<usize>, class: &str, out: &mut String) {
        out.extend(["<span class=\"", class, "\">"]);
        self.text(range, out);
        out.push_str("</span>");
    }

    fn text(&self, range: Range<usize>, out: &mut String) {
        html::text(self.source.get(range).unwrap_or_default(), out);
    }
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
    pub fn uncoloured(source: &'s str) -> Self {
        Self { source, tokens: Arc::default(), fold: None }
    }
}
