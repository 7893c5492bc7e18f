//! Python source is parsed here, and never run.

mod alone;
mod code_key;
mod feed;
pub mod harness;
pub mod literal;
mod nesting;
mod outline;
mod published;

pub use alone::{SolveAlone, checks_start};
pub use feed::binds_solve;
pub use outline::{Outlined, Outliner};
pub use published::has_published_checks;

use ruff_python_ast::{Expr, ModModule, Stmt};
use ruff_python_parser::Parsed;

use crate::model::{Kind, Problem, Result};

/// A tree can be as deep as its source is long, and dropping it recurses.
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

/// As [`with_module`], for a file that has to be valid Python.
pub fn with_valid_module<T>(source: &str, read: impl FnOnce(&ModModule) -> Result<T>) -> Result<T> {
    with_module(source, |parsed| check_syntax(parsed, source).and_then(|()| read(parsed.syntax())))?
}

fn check_syntax(parsed: &Parsed<ModModule>, source: &str) -> Result<()> {
    let Some(first) = parsed.errors().first() else { return Ok(()) };
    Err(Problem::error(Kind::Syntax, format!("Python syntax error: {}", first.error))
        .at(source.as_bytes(), first.location.start().into())
        .remedy("correct the Python at this place"))
}

/// What one statement does to a name.
enum Effect<'m> {
    Assigns(&'m Expr),
    Alters,
}

/// What a module assigns to `name`, provided that no other top-level statement changes it.
pub fn assigned<'m>(module: &'m ModModule, name: &str) -> Option<&'m Expr> {
    let mut effects = module.body.iter().filter_map(|statement| effect(statement, name));
    match (effects.next(), effects.next()) {
        (Some(Effect::Assigns(value)), None) => Some(value),
        _ => None,
    }
}

fn effect<'m>(statement: &'m Stmt, name: &str) -> Option<Effect<'m>> {
    let alters = match statement {
        Stmt::Assign(assign) => match &assign.targets[..] {
            [Expr::Name(target)] if target.id == name => {
                return Some(Effect::Assigns(&assign.value));
            }
            targets => targets.iter().any(|target| starts_from(target, name)),
        },
        Stmt::AnnAssign(assign) => match (&*assign.target, &assign.value) {
            (Expr::Name(target), Some(value)) if target.id == name => {
                return Some(Effect::Assigns(value));
            }
            (target, value) => value.is_some() && starts_from(target, name),
        },
        Stmt::AugAssign(assign) => starts_from(&assign.target, name),
        Stmt::Expr(call) => starts_from(&call.value, name),
        _ => false,
    };
    alters.then_some(Effect::Alters)
}

fn starts_from(expression: &Expr, name: &str) -> bool {
    first_name(expression) == Some(name)
}

/// The name that an expression such as `fixtures[0].append(…)` starts from.
fn first_name(mut expression: &Expr) -> Option<&str> {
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
