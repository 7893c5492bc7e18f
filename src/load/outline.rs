//! What one parse of a Python program tells: its fixtures, its variant and its tokens.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use super::fixtures::{self, Table};
use super::literal;

const ASSIGNMENT: &str = "\nfixtures = ";
const STAND_IN: &str = "[]";

#[derive(Clone, Default)]
pub struct Outline {
    /// Where the `fixtures` literal is.
    pub literal: Option<Range<usize>>,
    /// Every variant's fixtures, if the literal has the published shape.
    pub tables: Option<Arc<[Table]>>,
    /// The value of `N`.
    pub variant: Option<usize>,
    /// Tokens outside the literal, in order.
    pub tokens: Vec<(Range<usize>, TokenKind)>,
}

impl Outline {
    pub fn of(source: &str) -> Self {
        Self::around_literal(source).unwrap_or_else(|| Self::whole(source))
    }

    /// The fixtures that this variant runs.
    pub fn table(&self) -> Option<Table> {
        self.tables.as_ref()?.get(self.variant?.checked_sub(1)?).cloned()
    }

    fn whole(source: &str) -> Self {
        literal::with_module(source, |parsed| {
            let assigned = |name| {
                literal::assigned(parsed.syntax(), name).filter(|_| parsed.has_valid_syntax())
            };
            let value = |expression| literal::value(expression, source).ok();
            let fixtures = assigned("fixtures")
                .and_then(|found| Some((Range::from(found.range()), value(found)?)));
            let literal = fixtures.as_ref().map(|(range, _)| range.clone());
            let tokens = parsed
                .tokens()
                .iter()
                .map(|token| (Range::<usize>::from(token.range()), token.kind()));
            Self {
                tokens: tokens
                    .filter(|(at, _)| {
                        !literal.as_ref().is_some_and(|range| range.contains(&at.start))
                    })
                    .collect(),
                tables: fixtures
                    .and_then(|(_, value)| fixtures::tables(&value).ok())
                    .map(Arc::from),
                variant: assigned("N")
                    .and_then(value)
                    .and_then(|n| usize::try_from(n.as_int()?).ok()),
                literal,
            }
        })
    }

    /// The literal is most of a program, and a mechanism's fifteen programs all hold the same one.
    /// Where it has a line to itself it is parsed once, and each program is parsed without it.
    fn around_literal(source: &str) -> Option<Self> {
        let start =
            memchr::memmem::find(source.as_bytes(), ASSIGNMENT.as_bytes())? + ASSIGNMENT.len();
        let end = start + memchr::memchr2(b'\n', b'\r', &source.as_bytes()[start..])?;
        let tables = tables_of(&source[start..end])?;
        let mut outline = Self::whole(&[&source[..start], STAND_IN, &source[end..]].concat());
        // The line may lie inside a string, and then it assigns nothing.
        if outline.literal != Some(start..start + STAND_IN.len()) {
            return None;
        }
        let moved = |offset: usize| {
            if offset > start { offset - STAND_IN.len() + (end - start) } else { offset }
        };
        for (range, _) in &mut outline.tokens {
            *range = moved(range.start)..moved(range.end);
        }
        Some(Self { literal: Some(start..end), tables: Some(tables), ..outline })
    }
}

fn tables_of(text: &str) -> Option<Arc<[Table]>> {
    thread_local! {
        static LAST: RefCell<(String, Option<Arc<[Table]>>)> = RefCell::default();
    }
    LAST.with_borrow_mut(|(last, tables)| {
        if last != text {
            let alone = format!("{ASSIGNMENT}{text}");
            let outline = Outline::whole(&alone);
            *tables =
                outline.tables.filter(|_| outline.literal == Some(ASSIGNMENT.len()..alone.len()));
            text.clone_into(last);
        }
        tables.clone()
    })
}
