//! Makes mutants: copies of a repair with one small mistake each.

use std::collections::HashSet;

use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{BoolOp, Comprehension, Expr, ExprCall, ModModule, Number, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange};
use serde::{Deserialize, Serialize};

use super::thinned;
use crate::load::python::{self, StandaloneSolve};

const MUTANT_LIMIT: usize = 200;

const OPERATORS: [(&str, &[&str]); 21] = [
    ("<", &["<=", ">"]),
    ("<=", &["<", "=="]),
    (">", &[">=", "<"]),
    (">=", &[">", "=="]),
    ("==", &["!=", "<=", ">="]),
    ("!=", &["==", "<", ">"]),
    ("in", &["not in"]),
    ("not in", &["in"]),
    ("is", &["is not"]),
    ("is not", &["is"]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["//", "*"]),
    ("//", &["/"]),
    ("%", &["//"]),
    ("**", &["*"]),
    ("&", &["|"]),
    ("|", &["&", "^"]),
    ("^", &["|"]),
    (">>", &["<<"]),
];

/// Functions and methods that are taken for one another, either way round.
const LOOKALIKES: [(&str, &str); 14] = [
    ("min", "max"),
    ("any", "all"),
    ("floor", "ceil"),
    ("floor", "trunc"),
    ("round", "int"),
    ("find", "rfind"),
    ("index", "rindex"),
    ("split", "rsplit"),
    ("partition", "rpartition"),
    ("startswith", "endswith"),
    ("strip", "lstrip"),
    ("strip", "rstrip"),
    ("lower", "casefold"),
    ("bisect_left", "bisect_right"),
];
/// Functions that give back something like what they are given, and so can be forgotten.
const FORGETTABLE: [&str; 16] = [
    "abs", "sorted", "reversed", "set", "round", "int", "min", "max", "strip", "lstrip", "rstrip",
    "lower", "upper", "casefold", "replace", "copy",
];

pub struct Mutant {
    pub source: String,
    pub change: Change,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    /// The line's number in the repair's program.
    pub line: usize,
    pub before: String,
    pub after: String,
}

/// Returns the mutants in the order of the source, or an even sample of a long repair's. If `entry` is given, code
/// that it does not use stays as it is.
pub fn mutants(repair: &StandaloneSolve, entry: Option<&str>) -> Vec<Mutant> {
    let source = &repair.text;
    let edits = python::with_module(source, |parsed| {
        let mut mutator = Mutator { source, tokens: parsed.tokens(), edits: Vec::new() };
        used_statements(parsed.syntax(), entry).into_iter().for_each(|own| mutator.visit_stmt(own));
        mutator.edits
    });
    let (mut edits, mut seen) = (edits.unwrap_or_default(), HashSet::new());
    edits.retain(|edit| source[edit.range] != edit.text && seen.insert(edit.clone()));
    edits.sort_by_key(|edit| edit.range.start());
    thinned(edits, MUTANT_LIMIT).iter().map(|edit| edit.apply(repair)).collect()
}

/// Returns the top-level statements that an entry depends on, or all if none is given.
pub fn used_statements<'m>(module: &'m ModModule, entry: Option<&str>) -> Vec<&'m Stmt> {
    match entry.map(python::entry::top_level_name) {
        Some(name) => python::names::reachable(module, name),
        None => module.body.iter().collect(),
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Edit {
    range: TextRange,
    text: String,
}

impl Edit {
    fn apply(&self, repair: &StandaloneSolve) -> Mutant {
        let (start, end) = (usize::from(self.range.start()), usize::from(self.range.end()));
        let (before, after) = (&repair.text[..start], &repair.text[end..]);
        let (head, tail) = (before.rsplit('\n').next(), after.split('\n').next());
        let on_one_line = |middle: &str| {
            let whole = [head.unwrap_or_default(), middle, tail.unwrap_or_default()].concat();
            whole.lines().map(str::trim).collect::<Vec<_>>().join(" ")
        };
        Mutant {
            source: [before, &self.text, after].concat(),
            change: Change {
                line: repair.program_line(before.matches('\n').count() + 1),
                before: on_one_line(&repair.text[self.range]),
                after: on_one_line(&self.text),
            },
        }
    }
}

struct Mutator<'m> {
    source: &'m str,
    tokens: &'m Tokens,
    edits: Vec<Edit>,
}

impl<'m> Mutator<'m> {
    fn replace(&mut self, part: impl Ranged, text: impl Into<String>) {
        self.edits.push(Edit { range: part.range(), text: text.into() });
    }

    /// Its text, in brackets unless it binds more tightly than any operator.
    fn operand(&self, expression: &Expr) -> String {
        let text = &self.source[expression.range()];
        let is_tight = expression.is_literal_expr()
            || matches!(
                expression,
                Expr::Name(_) | Expr::Call(_) | Expr::Attribute(_) | Expr::Subscript(_)
            );
        if is_tight { text.into() } else { format!("({text})") }
    }

    /// The operator between two operands, less any `=` that makes it an assignment.
    fn swap_operator(&mut self, left: &Expr, right: &Expr, suffix: &str) {
        let is_part = |kind: TokenKind| {
            !kind.is_trivia() && !matches!(kind, TokenKind::Lpar | TokenKind::Rpar)
        };
        let first = self.tokens.partition_point(|token| token.start() < left.end());
        let between = self.tokens[first..].iter().take_while(|token| token.end() <= right.start());
        let parts = between.filter(|token| is_part(token.kind())).map(Ranged::range);
        let Some(range) = parts.reduce(TextRange::cover) else { return };
        let written = self.source[range].split_whitespace().collect::<Vec<_>>().join(" ");
        let known = OPERATORS.iter().find(|(own, _)| written.strip_suffix(suffix) == Some(own));
        for other in known.into_iter().flat_map(|(_, others)| *others) {
            self.replace(range, format!("{other}{suffix}"));
        }
    }

    fn shift_bound(&mut self, bound: &Expr) {
        if !bound.is_number_literal_expr() {
            let text = self.operand(bound);
            self.replace(bound, format!("{text} + 1"));
            self.replace(bound, format!("{text} - 1"));
        }
    }

    fn drop_guard(&mut self, condition: &Expr) {
        self.replace(condition, "False");
        self.replace(condition, "True");
    }

    fn change_number(&mut self, literal: &Expr, number: &Number) {
        match number {
            Number::Int(number) => {
                let Some(number) = number.as_u64().map(i128::from) else { return };
                self.replace(literal, (number + 1).to_string());
                self.replace(literal, (number - 1).to_string());
            }
            Number::Float(number) if *number != 0.0 => self.replace(literal, "0.0"),
            Number::Float(_) | Number::Complex { .. } => self.replace(literal, "1.0"),
        }
    }

    fn change_call(&mut self, call: &ExprCall) {
        let (name, receiver) = match &*call.func {
            Expr::Name(name) => (name.range, None),
            Expr::Attribute(method) => (method.attr.range, Some(&*method.value)),
            _ => return,
        };
        let (called, arguments) = (&self.source[name], &call.arguments.args[..]);
        for (one, other) in LOOKALIKES.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            if called == one {
                self.replace(name, other);
            }
        }
        match (called, receiver, arguments) {
            ("range", None, bounds) => {
                bounds.iter().take(2).for_each(|bound| self.shift_bound(bound))
            }
            ("isqrt", _, [square]) => {
                self.replace(call, format!("int({} ** 0.5)", self.operand(square)))
            }
            ("split", Some(_), []) => self.replace(&call.arguments, "(' ')"),
            _ if !FORGETTABLE.contains(&called) => {}
            (_, Some(receiver), _) => self.replace(call, self.operand(receiver)),
            ("min" | "max", None, [one, other]) => {
                self.replace(call, self.operand(one));
                self.replace(call, self.operand(other));
            }
            ("min" | "max", ..) | (_, None, []) => {}
            (_, None, [first, ..]) => self.replace(call, self.operand(first)),
        }
        for keyword in call.arguments.keywords.iter() {
            if keyword.arg.as_deref() == Some("key") {
                self.replace(&keyword.value, "None");
            }
        }
    }
}

impl<'m> Visitor<'m> for Mutator<'m> {
    fn visit_stmt(&mut self, statement: &'m Stmt) {
        match statement {
            // No check can tell a message's wording, or a docstring's.
            Stmt::Raise(_) => return,
            Stmt::Expr(bare) if bare.value.is_literal_expr() => return,
            Stmt::Expr(_) => self.replace(statement, "pass"),
            Stmt::If(branch) => {
                let later =
                    branch.elif_else_clauses.iter().filter_map(|clause| clause.test.as_ref());
                later.chain([&*branch.test]).for_each(|condition| self.drop_guard(condition));
            }
            Stmt::AugAssign(assign) => self.swap_operator(&assign.target, &assign.value, "="),
            Stmt::Break(_) => self.replace(statement, "continue"),
            Stmt::Continue(_) => self.replace(statement, "break"),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_annotation(&mut self, _: &'m Expr) {}

    fn visit_comprehension(&mut self, each: &'m Comprehension) {
        each.ifs.iter().for_each(|condition| self.replace(condition, "True"));
        visitor::walk_comprehension(self, each);
    }

    fn visit_expr(&mut self, expression: &'m Expr) {
        match expression {
            Expr::Compare(chain) => {
                let operands: Vec<_> =
                    [&*chain.left].into_iter().chain(&chain.comparators).collect();
                operands.windows(2).for_each(|pair| self.swap_operator(pair[0], pair[1], ""));
            }
            Expr::BinOp(sum) => self.swap_operator(&sum.left, &sum.right, ""),
            Expr::BoolOp(joined) => {
                let operands: Vec<_> =
                    joined.values.iter().map(|value| self.operand(value)).collect();
                let (own, other) =
                    if joined.op == BoolOp::And { (" and ", " or ") } else { (" or ", " and ") };
                self.replace(expression, operands.join(other));
                for dropped in 0..operands.len().min(MUTANT_LIMIT) {
                    let kept = [&operands[..dropped], &operands[dropped + 1..]].concat();
                    self.replace(expression, kept.join(own));
                }
            }
            Expr::UnaryOp(signed) if matches!(signed.op, UnaryOp::Not | UnaryOp::USub) => {
                self.replace(expression, self.operand(&signed.operand));
            }
            Expr::If(choice) => self.drop_guard(&choice.test),
            Expr::Slice(slice) => {
                slice.lower.iter().chain(&slice.upper).for_each(|bound| self.shift_bound(bound));
            }
            Expr::NumberLiteral(number) => self.change_number(expression, &number.value),
            Expr::BooleanLiteral(flag) => {
                self.replace(expression, if flag.value { "False" } else { "True" })
            }
            Expr::Call(call) => self.change_call(call),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_mistake_is_made_on_one_line() {
        for (line, mutated) in [
            ("return (a) < (b)", "return (a) <= (b)"),
            ("return a not  in b", "return a in b"),
            ("a //= b", "a /= b"),
            ("return a[:b]", "return a[:b - 1]"),
            ("return range(a + b)", "return range((a + b) + 1)"),
            ("return 2 * max(a, b + 1)", "return 2 * (b + 1)"),
            ("return a.strip().lower()", "return a.lower()"),
            ("return math.isqrt(a)", "return int(a ** 0.5)"),
            ("if a or b: return", "if b: return"),
            ("if (a <\n  b): return", "if (False): return"),
            ("return [x for x in a if x]", "return [x for x in a if True]"),
            ("a.sort()", "pass"),
        ] {
            let found = mutants(
                &StandaloneSolve::whole(&format!(
                    "def solve(a, b: 1):\n  'Doc'\n  {line}\ndef unused(): return 1 + 1"
                )),
                Some("solve"),
            );
            assert!(found.iter().all(|mutant| !mutant.change.before.contains("unused")));
            assert!(found.iter().any(|mutant| mutant.change.after == mutated), "{line}");
            assert!(found.iter().all(|mutant| mutant.change.line >= 3), "{line}");
        }
    }
}
