//! One parse of a program gives its fixtures, its variant and its tokens.
//!
//! A mechanism's fifteen programs come one after another, and are nearly the same: all hold one
//! literal, and a stage's variants differ only in `N`. So each thread remembers what it last parsed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ruff_python_ast::token::{TokenKind as Lexed, Tokens};
use ruff_python_ast::{ModModule, Stmt};
use ruff_python_parser::Parsed;
use ruff_text_size::Ranged;

use super::code_key::code_key;
use super::feed::Usage;
use super::harness::{Ending, Harness};
use super::{alone, literal};
use crate::load::fixtures;
use crate::model::{Code, Feed, Outline, Result, Stage, Table, Token, TokenKind};

const ASSIGNMENT: &str = "\nfixtures = ";
const STAND_IN: &str = "[]";

struct Program {
    source: Arc<str>,
    parse: Parse,
}

struct Parse {
    outline: Outline,
    /// Where the value of `N` is, if it is a single digit.
    variant_digit: Option<usize>,
}

pub fn outline(source: &Arc<str>) -> Result<Outline> {
    thread_local! {
        static RECENT: RefCell<VecDeque<Program>> = RefCell::default();
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some(outline) = recent.iter().find_map(|program| program.outline_sibling(source)) {
            return Ok(outline);
        }
        let parse = parse(source)?;
        let outline = parse.outline.clone();
        recent.push_front(Program { source: source.clone(), parse });
        recent.truncate(Stage::ALL.len());
        Ok(outline)
    })
}

/// Casebook's own harness needs no parsing to be understood.
fn parse(source: &str) -> Result<Parse> {
    let ending = Harness::ending(source);
    let own = ending.map_or(source, |ending| &source[..ending.fixtures_end]);
    let mut parse = parse_around_literal(own).map_or_else(|| parse_whole(own), Ok)?;
    if let Some(Ending { harness, start, .. }) = ending {
        parse.outline.harness = Some(start..source.len());
        parse.outline.feed = Some(Feed { name: "fixtures".into(), call: harness.call });
    }
    Ok(parse)
}

impl Program {
    /// The outline of a source that has another digit for `N`, and is otherwise this one.
    fn outline_sibling(&self, sibling: &str) -> Option<Outline> {
        let at = self.parse.variant_digit?;
        let (own, sibling) = (self.source.as_bytes(), sibling.as_bytes());
        let digit = char::from(*sibling.get(at)?).to_digit(10)?;
        (own[..at] == sibling[..at] && own[at + 1..] == sibling[at + 1..])
            .then(|| Outline { variant: Some(digit as usize), ..self.parse.outline.clone() })
    }
}

fn parse_whole(source: &str) -> Result<Parse> {
    super::with_module(source, |parsed| {
        let assigned =
            |name| super::assigned(parsed.syntax(), name).filter(|_| parsed.has_valid_syntax());
        let usage = Usage::new(parsed.syntax());
        let needed = alone::needed(parsed.syntax(), &usage);
        let mut outline = Outline {
            code_key: (!needed.is_empty()).then(|| code_key(&needed)),
            feed: usage.feed(),
            has_tolerance: usage.has_tolerance(),
            code: code(parsed, source),
            scaffolding: alone::scaffolding(parsed.syntax(), &needed).into(),
            ..Outline::default()
        };
        if let Some(expression) = assigned(usage.literal_name())
            && let Ok(value) = literal::value(expression, source)
        {
            outline.literal = Some(expression.range().into());
            outline.tables = fixtures::tables(&value).ok().map(Arc::from);
        }
        outline.tokens = tokens(parsed.tokens(), outline.literal.clone().unwrap_or_default());

        let Some(n) = assigned("N") else { return Parse { outline, variant_digit: None } };
        let number = literal::value(n, source).ok().and_then(|value| value.as_int());
        outline.variant = number.and_then(|number| usize::try_from(number).ok());
        let is_digit = n.is_number_literal_expr() && usize::from(n.range().len()) == 1;
        Parse { outline, variant_digit: is_digit.then(|| n.start().into()) }
    })
}

fn code(parsed: &Parsed<ModModule>, source: &str) -> Code {
    let does_nothing = |statement: &Stmt| match statement {
        Stmt::Expr(bare) => bare.value.is_literal_expr(),
        other => other.is_pass_stmt(),
    };
    match parsed.errors().first() {
        Some(first) => {
            let before =
                &source.as_bytes()[..usize::from(first.location.start()).min(source.len())];
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            Code::Invalid { line, cause: first.error.to_string().into() }
        }
        None if parsed.syntax().body.iter().all(does_nothing) => Code::Empty,
        None => Code::Valid,
    }
}

fn tokens(lexed: &Tokens, left_out: Range<usize>) -> Arc<[Token]> {
    let mut tokens = Vec::new();
    let mut previous = Lexed::Newline;
    for token in lexed.iter().filter(|token| !left_out.contains(&token.start().into())) {
        let kind = match token.kind() {
            Lexed::Name if matches!(previous, Lexed::Def | Lexed::Class) => {
                Some(TokenKind::Definition)
            }
            Lexed::Int | Lexed::Float | Lexed::Complex => Some(TokenKind::Number),
            Lexed::None | Lexed::True | Lexed::False => Some(TokenKind::Number),
            Lexed::String | Lexed::FStringStart | Lexed::FStringMiddle | Lexed::FStringEnd => {
                Some(TokenKind::String)
            }
            Lexed::Comment => Some(TokenKind::Comment),
            other => other.is_keyword().then_some(TokenKind::Keyword),
        };
        tokens.extend(kind.map(|kind| Token { range: token.range().into(), kind }));
        previous = token.kind();
    }
    tokens.into()
}

/// The literal is most of a program. Where it has a line to itself it is parsed once, and each
/// program is parsed without it.
fn parse_around_literal(source: &str) -> Option<Parse> {
    let start = memchr::memmem::find(source.as_bytes(), ASSIGNMENT.as_bytes())? + ASSIGNMENT.len();
    let end = start + memchr::memchr2(b'\n', b'\r', &source.as_bytes()[start..])?;
    let tables = tables_in(&source[start..end])?;
    let rest = parse_whole(&[&source[..start], STAND_IN, &source[end..]].concat()).ok()?;
    // The line may lie inside a string, and then it assigns nothing.
    if rest.outline.literal != Some(start..start + STAND_IN.len()) {
        return None;
    }
    let moved = |offset: usize| {
        if offset > start { offset - STAND_IN.len() + (end - start) } else { offset }
    };
    let moved_range = |range: &Range<usize>| moved(range.start)..moved(range.end);
    let moved_token = |token: &Token| Token { range: moved_range(&token.range), ..*token };
    let outline = Outline {
        literal: Some(start..end),
        tables: Some(tables),
        tokens: rest.outline.tokens.iter().map(moved_token).collect(),
        scaffolding: rest.outline.scaffolding.iter().map(moved_range).collect(),
        ..rest.outline
    };
    Some(Parse { outline, variant_digit: rest.variant_digit.map(moved) })
}

#[derive(Default)]
struct Literal {
    text: String,
    tables: Option<Arc<[Table]>>,
}

/// Nothing unless `text` is a literal from its first byte to its last.
fn tables_in(text: &str) -> Option<Arc<[Table]>> {
    thread_local! {
        static LAST: RefCell<Literal> = RefCell::default();
    }
    LAST.with_borrow_mut(|last| {
        if last.text != text {
            let alone = format!("{ASSIGNMENT}{text}");
            let outline = parse_whole(&alone).map(|parse| parse.outline).unwrap_or_default();
            let is_whole = outline.literal == Some(ASSIGNMENT.len()..alone.len());
            *last = Literal { text: text.into(), tables: outline.tables.filter(|_| is_whole) };
        }
        last.tables.clone()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LITERAL: &str = "fixtures = [[('a', 1, 2)], [('b', 3, 4)]]";

    fn first_label(outline: &Outline) -> Option<String> {
        Some(outline.table()?[0].label.to_label())
    }

    #[test]
    fn a_table_is_known_only_if_the_program_plainly_runs_it() {
        for (source, label) in [
            (format!("N = 1\n{LITERAL}\n"), Some("a")),
            (format!("N = 2\n{LITERAL}\n"), Some("b")),
            (format!("N: int\nN: int = 2\n{}", LITERAL.replace(" =", ": list =")), Some("b")),
            (format!("N = 3\n{LITERAL}\n"), None),
            (format!("N = 0\n{LITERAL}\n"), None),
            (format!("N = 2\r\n{LITERAL}  # two\r\n"), Some("b")),
            (format!("{LITERAL}\nN = 1"), Some("a")),
            (format!("N = 1\nN += 1\n{LITERAL}\n"), None),
            (format!("N = 1\n{LITERAL}\nfixtures[0].pop()\n"), None),
            (format!("N = 1\n'''\n{LITERAL}\n'''\n"), None),
            (format!("N = 1\n{LITERAL}\n(\n"), None),
            ("N = 1\nfixtures = [[('a', f(), 2)]]\n".into(), None),
        ] {
            let found = first_label(&outline(&source.as_str().into()).unwrap());
            assert_eq!(found.as_deref(), label, "{source}");
        }
    }

    #[test]
    fn the_short_cuts_give_what_a_whole_parse_does() {
        for variant in 1..=2 {
            let source = format!("def solve(): 'é'\n{LITERAL}\nN = {variant}  # last\n");
            let (quick, whole) =
                (outline(&source.as_str().into()).unwrap(), parse_whole(&source).unwrap().outline);
            assert_eq!(first_label(&quick), first_label(&whole));
            assert_eq!(quick.scaffolding, whole.scaffolding);
            assert_eq!((quick.literal, &quick.tokens), (whole.literal, &whole.tokens));
            let words = quick.tokens.iter().map(|token| &source[token.range.clone()]);
            assert!(words.eq(["def", "solve", "'é'", &variant.to_string(), "# last"]));
        }
    }
}
