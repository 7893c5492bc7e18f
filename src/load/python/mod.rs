//! Parses and analyses Python source, without ever running it.

mod code_key;
pub mod entry;
pub mod literal;
pub mod names;
mod nesting;
mod outline;
mod published;
mod standalone;
mod usage;

pub use outline::{Outlined, Outliner};
pub use published::has_published_checks;
pub use standalone::{StandaloneSolve, checks_start};

use ruff_python_ast::{CmpOp, Expr, ModModule, Stmt};
use ruff_python_parser::Parsed;

use crate::model::{Kind, Problem, Result};

/// The stack to reserve for each byte of source. A syntax tree can be as deep as its source is
/// long, and dropping it recurses.
const STACK_PER_BYTE: usize = 400;

/// Parses a module, syntax errors and all, and hands the result to `read`.
pub fn with_module<T>(source: &str, read: impl FnOnce(&Parsed<ModModule>) -> T) -> Result<T> {
    nesting::check(source)?;
    let stack = (source.len() + 1024) * STACK_PER_BYTE;
    Ok(stacker::maybe_grow(stack, stack, || {
        let kind = ruff_python_ast::PySourceType::Python;
        read(&ruff_python_parser::parse_unchecked_source(source, kind))
    }))
}

/// Parses a module and hands it to `read`, or fails at its first syntax error.
pub fn with_valid_module<T>(source: &str, read: impl FnOnce(&ModModule) -> Result<T>) -> Result<T> {
    with_module(source, |parsed| match parsed.errors().first() {
        None => read(parsed.syntax()),
        Some(first) => {
            Err(Problem::error(Kind::Syntax, format!("Python syntax error: {}", first.error))
                .at(source.as_bytes(), first.location.start().into())
                .remedy("correct the Python at this place"))
        }
    })?
}

/// Fails unless a module defines, assigns or imports this name.
pub fn require_name(module: &ModModule, name: &str) -> Result<()> {
    if names::binds(module, name) { Ok(()) } else { Err(undefined(name)) }
}

/// Returns the error for code that lacks a name.
pub fn undefined(name: &str) -> Problem {
    Problem::error(Kind::Shape, format!("it does not define `{name}`"))
        .remedy(format!("add `def {name}(…)` at the top level"))
}

/// Tells whether a statement is `if __name__ == "__main__":`, with no `else`.
pub fn is_main_block(statement: &Stmt) -> bool {
    let Stmt::If(block) = statement else { return false };
    let Expr::Compare(test) = &*block.test else { return false };
    let sides = || [&*test.left].into_iter().chain(&test.comparators);
    block.elif_else_clauses.is_empty()
        && *test.ops == [CmpOp::Eq]
        && sides().any(|side| side.as_name_expr().is_some_and(|name| name.id == "__name__"))
        && sides()
            .any(|side| side.as_string_literal_expr().is_some_and(|text| text.value == *"__main__"))
}

/// Returns what a module assigns to `name`, provided that no other top-level statement changes it.
pub fn assigned<'m>(module: &'m ModModule, name: &str) -> Option<&'m Expr> {
    let mut changing = module.body.iter().filter(|statement| changes(statement, name));
    let (Some(only), None) = (changing.next(), changing.next()) else { return None };
    match only {
        Stmt::Assign(assign) if matches!(assign.targets[..], [Expr::Name(_)]) => {
            Some(&assign.value)
        }
        Stmt::AnnAssign(assign) if assign.target.is_name_expr() => assign.value.as_deref(),
        _ => None,
    }
}

/// Tells whether a statement assigns to `name` or to a part of it, or calls one of its methods.
fn changes(statement: &Stmt, name: &str) -> bool {
    let starts_with_name = |expression: &Expr| root_name(expression) == Some(name);
    match statement {
        Stmt::Assign(assign) => assign.targets.iter().any(starts_with_name),
        Stmt::AnnAssign(assign) => assign.value.is_some() && starts_with_name(&assign.target),
        Stmt::AugAssign(assign) => starts_with_name(&assign.target),
        Stmt::Expr(call) => starts_with_name(&call.value),
        _ => false,
    }
}

/// Returns the name that an expression such as `fixtures[0].append(…)` starts from.
fn root_name(mut expression: &Expr) -> Option<&str> {
    loop {
        expression = match expression {
            Expr::Name(found) => return Some(&found.id),
            Expr::Call(call) => &call.func,
            Expr::Attribute(attribute) => &attribute.value,
            Expr::Subscript(subscript) => &subscript.value,
            _ => return None,
        };
    }
}
