//! Refuses deeply nested source before it is parsed. The parser's time and memory grow steeply with
//! nesting, and CPython refuses such a source anyway.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

use crate::model::{Kind, Problem, Result};

/// The deepest nesting of brackets. This and the limit on indentation are CPython's.
const BRACKET_LIMIT: usize = 200;
const INDENT_LIMIT: usize = 100;
/// The most operators that one expression may chain or nest, with no comma between.
const CHAIN_LIMIT: usize = 3000;

struct Bracket {
    closer: TokenKind,
    /// How many operators the expression around it had chained.
    chain: usize,
}

pub fn check(source: &str) -> Result<()> {
    use TokenKind::*;
    if is_too_small_for_any_limit(source) {
        return Ok(());
    }
    let mut tokens = lexer::lex(source, Mode::Module);
    let mut open: Vec<Bracket> = Vec::new();
    let (mut chain, mut lambdas, mut indent, mut strings) = (0, 0, 0usize, 0usize);
    let mut line = 1;
    loop {
        match tokens.next_token() {
            EndOfFile => return Ok(()),
            Lpar => open.push(Bracket { closer: Rpar, chain }),
            Lsqb => open.push(Bracket { closer: Rsqb, chain }),
            Lbrace => open.push(Bracket { closer: Rbrace, chain }),
            // A mismatched bracket closes nothing, since the parser would go on nesting.
            closer @ (Rpar | Rsqb | Rbrace) => {
                chain =
                    open.pop_if(|last| last.closer == closer).map_or(chain, |last| last.chain) + 1;
            }
            FStringStart | TStringStart => strings += 1,
            FStringEnd | TStringEnd => strings = strings.saturating_sub(1),
            Indent => indent += 1,
            Dedent => indent = indent.saturating_sub(1),
            // Counted apart, since the commas between its parameters would reset `chain`.
            Lambda => lambdas += 1,
            Comma => chain = open.last().map_or(0, |last| last.chain),
            Newline => (chain, lambdas, line) = (0, 0, line + 1),
            NonLogicalNewline => line += 1,
            Semi => chain = 0,
            kind if kind.is_operator() || matches!(kind, Not | Else | Await | Yield | And | Or) => {
                chain += 1;
            }
            _ => {}
        }
        let excess = if open.len().max(strings) > BRACKET_LIMIT {
            format!("brackets nest past the limit of {BRACKET_LIMIT} levels")
        } else if indent > INDENT_LIMIT {
            format!("blocks nest past the limit of {INDENT_LIMIT} levels")
        } else if chain + lambdas > CHAIN_LIMIT {
            format!("one expression chains past the limit of {CHAIN_LIMIT} operators")
        } else {
            continue;
        };
        let problem =
            Problem::error(Kind::Limit, format!("near line {line} of the Python, {excess}"));
        return Err(problem.remedy("write it with less nesting"));
    }
}

/// Tells cheaply that no limit can be reached: each level takes an operator, a bracket or a line.
fn is_too_small_for_any_limit(source: &str) -> bool {
    let bytes = source.as_bytes();
    bytes.len() <= CHAIN_LIMIT
        && memchr::memchr3_iter(b'(', b'[', b'{', bytes).count() < BRACKET_LIMIT
        && memchr::memchr2_iter(b'\n', b'\r', bytes).count() < INDENT_LIMIT
}
