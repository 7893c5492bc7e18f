//! Finds the definition of a stage's entry: a function, or `Class.method`.

use std::ops::RangeInclusive;

use ruff_python_ast::{Expr, ModModule, Parameters, Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;

use super::names::{GlobalNames, bound_name};

/// What a module says about an entry.
pub enum Definition {
    Function(Function),
    /// The module imports it. `entry` is its name in that module.
    Imported {
        module: String,
        entry: String,
    },
    /// A class, with its docstring.
    Class(Option<String>),
    /// The name is bound in a way that only running the module would explain.
    Unknown,
    Missing,
}

pub struct Function {
    /// How many positional arguments it takes, not counting `self`.
    pub arity: RangeInclusive<usize>,
    /// The names of its positional parameters, without `self`.
    pub parameters: Vec<String>,
    /// Whether a decorator may have changed its parameters.
    pub is_decorated: bool,
    pub offset: usize,
    pub docstring: Option<String>,
}

impl Function {
    /// Tells whether it takes an input's items as separate arguments.
    pub fn takes_several_arguments(&self) -> bool {
        *self.arity.start() > 1 || *self.arity.end() == usize::MAX
    }

    fn new(parameters: Option<&Parameters>, implicit: usize, offset: usize) -> Self {
        let positional =
            || parameters.iter().flat_map(|own| own.posonlyargs.iter().chain(&own.args));
        let fewest = positional().filter(|parameter| parameter.default.is_none()).count();
        let most = match parameters.and_then(|own| own.vararg.as_ref()) {
            Some(_) => usize::MAX,
            None => positional().count().saturating_sub(implicit),
        };
        let arity = fewest.saturating_sub(implicit)..=most;
        let parameters = positional().skip(implicit).map(|own| own.name().to_string()).collect();
        Self { arity, parameters, is_decorated: false, offset, docstring: None }
    }

    fn defined(function: &StmtFunctionDef, is_method: bool) -> Self {
        let decorators = function.decorator_list.iter().map(|own| dotted_name(&own.expression));
        let decorators: Vec<_> = decorators.map(Option::unwrap_or_default).collect();
        let has_self = is_method && !decorators.iter().any(|name| name == "staticmethod");
        Self {
            is_decorated: decorators
                .iter()
                .any(|name| name != "staticmethod" && name != "classmethod"),
            docstring: docstring(&function.body),
            ..Self::new(Some(&function.parameters), has_self.into(), function.name.start().into())
        }
    }
}

/// Tells whether a text is a name, or two names with a dot between them.
pub fn is_well_formed(entry: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_numeric())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    entry.splitn(2, '.').all(is_name)
}

/// Returns the function or the class that an entry starts with.
pub fn top_level_name(entry: &str) -> &str {
    entry.split('.').next().unwrap_or(entry)
}

/// Looks an entry up in a module, and follows assignments such as `solve = gcd`.
pub fn find(module: &ModModule, entry: &str) -> Definition {
    let (mut entry, mut otherwise) = (entry.to_owned(), Definition::Missing);
    for statement in module.body.iter().rev().filter(|own| !super::is_main_block(own)) {
        let (name, method) = entry.split_once('.').unwrap_or((&entry, ""));
        let bound = GlobalNames::new(statement).bound;
        if bound.contains("*") {
            otherwise = Definition::Unknown;
        }
        if !bound.contains(name) {
            continue;
        }
        let with_method = |name: &str| [name, method].join(".").trim_end_matches('.').to_owned();
        entry = match statement {
            Stmt::FunctionDef(function) if method.is_empty() => {
                return Definition::Function(Function::defined(function, false));
            }
            Stmt::ClassDef(class) if method.is_empty() => {
                return Definition::Class(docstring(&class.body));
            }
            Stmt::ClassDef(class) => {
                let mut methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
                let found = methods.rfind(|function| function.name.as_str() == method);
                let found = found.map(|function| Function::defined(function, true));
                return found.map_or(Definition::Unknown, Definition::Function);
            }
            Stmt::ImportFrom(import) => {
                let alias = import.names.iter().find(|alias| bound_name(alias) == name);
                let Some((module, alias)) = import.module.as_ref().zip(alias) else { break };
                let (module, entry) = (module.to_string(), with_method(&alias.name));
                return Definition::Imported { module, entry };
            }
            Stmt::Import(import) => {
                let alias = import.names.iter().find(|alias| bound_name(alias) == name);
                let module = alias.map(|alias| alias.name.to_string()).unwrap_or_default();
                return Definition::Imported { module, entry: method.into() };
            }
            Stmt::Assign(assign) => match (&*assign.value, dotted_name(&assign.value)) {
                (Expr::Lambda(lambda), _) => {
                    let parameters = lambda.parameters.as_deref();
                    return Definition::Function(Function::new(
                        parameters,
                        0,
                        lambda.start().into(),
                    ));
                }
                (_, Some(other)) => with_method(&other),
                (_, None) => return Definition::Unknown,
            },
            _ => return Definition::Unknown,
        };
        otherwise = Definition::Unknown;
    }
    otherwise
}

/// Returns the text of `a.b.c`. A new object, as in `Solution().run`, counts as its class.
fn dotted_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Name(name) => Some(name.id.to_string()),
        Expr::Attribute(attribute) => {
            let owner = attribute.value.as_call_expr().map_or(&attribute.value, |call| &call.func);
            Some(format!("{}.{}", dotted_name(owner)?, attribute.attr))
        }
        _ => None,
    }
}

fn docstring(body: &[Stmt]) -> Option<String> {
    let text = body.first()?.as_expr_stmt()?.value.as_string_literal_expr()?;
    Some(text.value.to_str().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::with_valid_module;

    #[test]
    fn an_entry_is_found_behind_its_other_names() {
        let class = "class A:\n  def m(self, a, b): 0\n  @staticmethod\n  def s(a): 0\n";
        for (source, entry, found) in [
            ("def gcd(a, b): 0\nsolve = gcd", "solve", "2..=2"),
            ("def f(a, b=1): 0\ng = f\nf = g\nsolve = f", "solve", "1..=2"),
            ("solve = lambda a, b, c: 0", "solve", "3..=3"),
            (class, "A.m", "2..=2"),
            (class, "A.s", "1..=1"),
            (class, "A", "class"),
            (&format!("{class}solve = A().m"), "solve", "2..=2"),
            ("from util import gcd as solve", "solve", "util gcd"),
            ("import util\nsolve = util.gcd", "solve", "util gcd"),
            ("solve = abs", "solve", "unknown"),
            ("from util import *", "solve", "unknown"),
            ("if __name__ == '__main__':\n  def solve(x): 0", "solve", "missing"),
        ] {
            let described =
                match with_valid_module(source, |module| Ok(find(module, entry))).unwrap() {
                    Definition::Function(function) => format!("{:?}", function.arity),
                    Definition::Imported { module, entry } => format!("{module} {entry}"),
                    Definition::Class(_) => "class".into(),
                    Definition::Unknown => "unknown".into(),
                    Definition::Missing => "missing".into(),
                };
            assert_eq!(described, found, "{source}");
        }
    }
}
