//! Parses a program once to find its fixtures, its variant and its tokens.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use ruff_python_ast::token::{TokenKind as Lexed, Tokens};
use ruff_python_ast::{ModModule, Stmt};
use ruff_python_parser::Parsed;
use ruff_text_size::Ranged;

use super::code_key::code_key;
use super::usage::Usage;
use super::{literal, standalone};
use crate::load::fixtures;
use crate::load::frozen::{Harness, HarnessLocation};
use crate::model::{CallStyle, Language, Outline, Result, SyntaxStatus, Table, Token, TokenKind};

const ASSIGNMENT: &str = "\nfixtures = ";
const PLACEHOLDER: &str = "[]";

/// Outlines the programs of one mechanism, and parses what they share only once. As a rule all of
/// them hold the same `fixtures` literal, and a stage's variants differ only in `N`.
#[derive(Default)]
pub struct Outliner {
    programs: Vec<OutlinedProgram>,
    literals: Vec<ParsedLiteral>,
    /// The outlines of files that hold no checks, by their source.
    modules: HashMap<Arc<str>, Arc<Outline>>,
}

/// A program's outline, and the value of its `N`.
#[derive(Clone, Default)]
pub struct Outlined<O = Arc<Outline>> {
    pub outline: O,
    pub variant: Option<usize>,
}

/// A program that has been outlined already, kept for its other variants.
struct OutlinedProgram {
    source: Arc<str>,
    language: Language,
    outlined: Outlined,
}

/// A `fixtures` literal that has been parsed already.
struct ParsedLiteral {
    text: Box<str>,
    /// The literal's tables. Absent unless the whole text is tables of fixtures.
    tables: Option<Arc<[Table]>>,
}

impl Outliner {
    /// Returns a program's outline, which is empty for Rust.
    pub fn outline(&mut self, source: &Arc<str>, language: Language) -> Result<Outlined> {
        let mut known = self.programs.iter().rev().filter(|known| known.language == language);
        if let Some(shared) = known.find_map(|known| known.outline_of_variant(source)) {
            return Ok(shared);
        }
        let Outlined { outline, variant } = match language {
            Language::Python => self.parse(source)?,
            Language::Rust => Outlined::default(),
        };
        let (source, outlined) = (source.clone(), Outlined { outline: Arc::new(outline), variant });
        self.programs.push(OutlinedProgram { source, language, outlined: outlined.clone() });
        Ok(outlined)
    }

    /// Returns the outline of an author's own file. Only its `__main__` block is not its code.
    pub fn outline_module(&mut self, source: &Arc<str>) -> Result<Arc<Outline>> {
        if let Some(known) = self.modules.get(source) {
            return Ok(known.clone());
        }
        let outline = Arc::new(super::with_module(source, |parsed| {
            let (main_blocks, code): (Vec<_>, Vec<_>) =
                parsed.syntax().body.iter().partition(|statement| super::is_main_block(statement));
            Outline {
                code_key: Some(code_key(&code)),
                syntax: syntax_status(parsed, source),
                scaffolding: main_blocks.iter().map(|block| block.range().into()).collect(),
                tokens: tokens(parsed.tokens(), 0..0),
                ..Outline::default()
            }
        })?);
        self.modules.insert(source.clone(), outline.clone());
        Ok(outline)
    }

    /// Parses a program, skipping Casebook's own harness, whose text is known.
    fn parse(&mut self, source: &str) -> Result<Outlined<Outline>> {
        let location = Harness::find_in(source);
        let own = location.map_or(source, |location| &source[..location.fixtures_end]);
        let mut parsed = self.parse_around_literal(own).map_or_else(|| parse_whole(own), Ok)?;
        if let Some(HarnessLocation { harness, start, .. }) = location {
            parsed.outline.harness = Some(start..source.len());
            parsed.outline.call_style =
                Some(CallStyle { name: "fixtures".into(), call: harness.call });
        }
        Ok(parsed)
    }

    /// Parses a program without its `fixtures` literal, if that has a line to itself. The literal
    /// is most of a program.
    fn parse_around_literal(&mut self, source: &str) -> Option<Outlined<Outline>> {
        let start =
            memchr::memmem::find(source.as_bytes(), ASSIGNMENT.as_bytes())? + ASSIGNMENT.len();
        let end = start + memchr::memchr2(b'\n', b'\r', &source.as_bytes()[start..])?;
        let tables = self.tables_in(&source[start..end])?;
        let Outlined { outline: rest, variant } =
            parse_whole(&[&source[..start], PLACEHOLDER, &source[end..]].concat()).ok()?;
        // The line may lie inside a string, and then it assigns nothing.
        if rest.literal != Some(start..start + PLACEHOLDER.len()) {
            return None;
        }
        let moved = |offset: usize| {
            if offset > start { offset - PLACEHOLDER.len() + (end - start) } else { offset }
        };
        let moved_range = |range: &Range<usize>| moved(range.start)..moved(range.end);
        let moved_token = |token: &Token| Token { range: moved_range(&token.range), ..*token };
        let outline = Outline {
            literal: Some(start..end),
            tables: Some(tables),
            variant_digits: rest.variant_digits.as_ref().map(moved_range),
            tokens: rest.tokens.iter().map(moved_token).collect(),
            scaffolding: rest.scaffolding.iter().map(moved_range).collect(),
            ..rest
        };
        Some(Outlined { outline, variant })
    }

    fn tables_in(&mut self, text: &str) -> Option<Arc<[Table]>> {
        if let Some(known) = self.literals.iter().rfind(|known| *known.text == *text) {
            return known.tables.clone();
        }
        let tables = parse_literal(text);
        self.literals.push(ParsedLiteral { text: text.into(), tables: tables.clone() });
        tables
    }
}

impl OutlinedProgram {
    /// Returns the outline of `other`, if it equals this program but for the digits of `N`.
    fn outline_of_variant(&self, other: &str) -> Option<Outlined> {
        let Some(digits) = self.outlined.outline.variant_digits.clone() else {
            return (*self.source == *other).then(|| self.outlined.clone());
        };
        let variant = plain_number(other.get(digits.clone())?)?;
        let is_same_around = self.source[..digits.start] == other[..digits.start]
            && self.source[digits.end..] == other[digits.end..];
        is_same_around.then(|| Outlined { variant: Some(variant), ..self.outlined.clone() })
    }
}

/// Reads digits that Python would print the same way, so with no sign, separator or leading zero.
fn plain_number(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|number: &usize| number.to_string() == digits)
}

fn parse_literal(text: &str) -> Option<Arc<[Table]>> {
    let value = super::with_valid_module(text, |module| match &module.body[..] {
        [Stmt::Expr(only)] if Range::from(only.value.range()) == (0..text.len()) => {
            literal::value(&only.value, text).map(Some)
        }
        _ => Ok(None),
    });
    fixtures::tables(&value.ok()??).ok().map(Arc::from)
}

fn parse_whole(source: &str) -> Result<Outlined<Outline>> {
    super::with_module(source, |parsed| {
        let assigned =
            |name| super::assigned(parsed.syntax(), name).filter(|_| parsed.has_valid_syntax());
        let usage = Usage::new(parsed.syntax());
        let needed = standalone::needed(parsed.syntax(), &usage);
        let mut outline = Outline {
            code_key: (!needed.is_empty()).then(|| code_key(&needed)),
            call_style: usage.call_style(),
            has_tolerance: usage.has_tolerance(),
            syntax: syntax_status(parsed, source),
            scaffolding: standalone::scaffolding(parsed.syntax(), &needed).into(),
            ..Outline::default()
        };
        if let Some(expression) = assigned(usage.literal_name())
            && let Ok(value) = literal::value(expression, source)
        {
            outline.literal = Some(expression.range().into());
            outline.tables = fixtures::tables(&value).ok().map(Arc::from);
        }
        outline.tokens = tokens(parsed.tokens(), outline.literal.clone().unwrap_or_default());

        let Some(n) = assigned("N") else { return Outlined { outline, variant: None } };
        outline.variant_digits = plain_number(&source[n.range()]).map(|_| n.range().into());
        let number = literal::value(n, source).ok().and_then(|value| value.as_int());
        Outlined { outline, variant: number.and_then(|number| usize::try_from(number).ok()) }
    })
}

fn syntax_status(parsed: &Parsed<ModModule>, source: &str) -> SyntaxStatus {
    let does_nothing = |statement: &Stmt| match statement {
        Stmt::Expr(bare) => bare.value.is_literal_expr(),
        other => other.is_pass_stmt(),
    };
    match parsed.errors().first() {
        Some(first) => {
            let before =
                &source.as_bytes()[..usize::from(first.location.start()).min(source.len())];
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            SyntaxStatus::Invalid { line, cause: first.error.to_string().into() }
        }
        None if parsed.syntax().body.iter().all(does_nothing) => SyntaxStatus::Empty,
        None => SyntaxStatus::Valid,
    }
}

/// Returns the tokens to highlight, apart from those in `left_out`.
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

#[cfg(test)]
mod tests {
    use super::*;

    const LITERAL: &str = "fixtures = [[('a', 1, 2)], [('b', 3, 4)]]";

    fn first_label(outline: &Outline, variant: Option<usize>) -> Option<String> {
        Some(outline.tables.as_ref()?.get(variant?.checked_sub(1)?)?[0].label.to_label())
    }

    #[test]
    fn a_table_is_known_only_if_the_program_plainly_runs_it() {
        let mut outliner = Outliner::default();
        for (source, label) in [
            (format!("N = 10\n{LITERAL}\n"), None),
            (format!("N = 01\n{LITERAL}\n"), None),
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
            let found = outliner.outline(&source.as_str().into(), Language::Python).unwrap();
            let found = first_label(&found.outline, found.variant);
            assert_eq!(found.as_deref(), label, "{source}");
        }
    }

    #[test]
    fn the_short_cuts_give_what_a_whole_parse_does() {
        let mut outliner = Outliner::default();
        for variant in [1, 2, 10, 11] {
            let source = format!("def solve(): 'é'\n{LITERAL}\nN = {variant}  # last\n");
            let quick = outliner.outline(&source.as_str().into(), Language::Python).unwrap();
            let whole = parse_whole(&source).unwrap();
            assert_eq!((quick.variant, whole.variant), (Some(variant), Some(variant)));
            let (quick, whole) = (quick.outline, whole.outline);
            assert_eq!(first_label(&quick, Some(2)), first_label(&whole, Some(2)));
            assert_eq!(quick.scaffolding, whole.scaffolding);
            assert_eq!((&quick.literal, &quick.tokens), (&whole.literal, &whole.tokens));
            let words = quick.tokens.iter().map(|token| &source[token.range.clone()]);
            assert!(words.eq(["def", "solve", "'é'", &variant.to_string(), "# last"]));
        }
        assert_eq!((outliner.programs.len(), outliner.literals.len()), (2, 1));
    }
}
