//! Tells whether two programs are the same code, however each is formatted.

use ruff_python_ast::comparable::ComparableStmt;
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{Parameter, Stmt};

use crate::model::Digest;

/// Returns a key that two lists of statements share if they differ only in layout, quotes,
/// comments, docstrings, annotations, plain imports and the value of `N`.
pub fn code_key(statements: &[&Stmt]) -> Digest {
    let code = statements.iter().filter(|statement| !is_incidental(statement));
    let mut code: Vec<_> = code.map(|&statement| statement.clone()).collect();
    code.iter_mut().for_each(|statement| DocStripper.visit_stmt(statement));
    Digest::key(&Vec::from_iter(code.iter().map(ComparableStmt::from)))
}

/// Tells whether a statement sets `N`, or is a docstring or a plain `import`: none holds a bug.
fn is_incidental(statement: &Stmt) -> bool {
    match statement {
        Stmt::Import(import) => import.names.iter().all(|alias| alias.asname.is_none()),
        Stmt::Expr(bare) if bare.value.is_string_literal_expr() => true,
        _ => super::changes(statement, "N"),
    }
}

/// A transformer that removes docstrings and the annotations of functions.
struct DocStripper;

impl Transformer for DocStripper {
    fn visit_stmt(&self, statement: &mut Stmt) {
        let is_docstring = |statement: &Stmt| {
            statement.as_expr_stmt().is_some_and(|bare| bare.value.is_string_literal_expr())
        };
        match statement {
            Stmt::FunctionDef(function) => {
                function.returns = None;
                function.body.retain(|statement| !is_docstring(statement));
            }
            Stmt::ClassDef(class) => class.body.retain(|statement| !is_docstring(statement)),
            _ => {}
        }
        transformer::walk_stmt(self, statement);
    }

    fn visit_parameter(&self, parameter: &mut Parameter) {
        parameter.annotation = None;
    }
}
