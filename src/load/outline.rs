//! What one parse of a Python program tells: its fixtures, its variant and its tokens.

use std::cell::RefCell;
use std::collections::VecDeque;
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
    /// Where that value is, if it is a single digit.
    variant_digit: Option<usize>,
    /// Tokens outside the literal, in order.
    pub tokens: Arc<[(Range<usize>, TokenKind)]>,
}

impl Outline {
    /// A mechanism's variants come one after another, and their programs differ only in `N`.
    pub fn of(source: &Arc<str>) -> Self {
        thread_local! {
            static RECENT: RefCell<VecDeque<(Arc<str>, Outline)>> = RefCell::default();
        }
        RECENT.with_borrow_mut(|recent| {
            recent
                .iter()
                .find_map(|(other, outline)| outline.of_sibling(other, source))
                .unwrap_or_else(|| {
                    let outline =
                        Self::around_literal(source).unwrap_or_else(|| Self::whole(source));
                    recent.truncate(super::Stage::ALL.len() - 1);
                    recent.push_front((source.clone(), outline.clone()));
                    outline
                })
        })
    }

    /// This outline of `own`, for a source that has another digit for `N` and is otherwise the same.
    fn of_sibling(&self, own: &str, source: &str) -> Option<Self> {
        let (at, own, source) = (self.variant_digit?, own.as_bytes(), source.as_bytes());
        let digit = char::from(*source.get(at)?).to_digit(10)?;
        (own[..at] == source[..at] && own[at + 1..] == source[at + 1..])
            .then(|| Self { variant: Some(digit as usize), ..self.clone() })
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
                variant_digit: assigned("N")
                    .filter(|n| n.is_number_literal_expr() && usize::from(n.range().len()) == 1)
                    .map(|n| n.start().into()),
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
        let outline = Self::whole(&[&source[..start], STAND_IN, &source[end..]].concat());
        // The line may lie inside a string, and then it assigns nothing.
        if outline.literal != Some(start..start + STAND_IN.len()) {
            return None;
        }
        let moved = |offset: usize| {
            if offset > start { offset - STAND_IN.len() + (end - start) } else { offset }
        };
        Some(Self {
            literal: Some(start..end),
            tables: Some(tables),
            variant: outline.variant,
            variant_digit: outline.variant_digit.map(moved),
            tokens: outline
                .tokens
                .iter()
                .map(|(range, kind)| (moved(range.start)..moved(range.end), *kind))
                .collect(),
        })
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
