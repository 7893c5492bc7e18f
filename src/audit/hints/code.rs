//! What a repair's own names and constants say about its input.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ModModule, Operator, Stmt};
use ruff_text_size::Ranged;

use super::Hints;
use crate::load::python::{self, literal};
use crate::model::Value;

/// A repair that does not parse says nothing.
pub fn read(repair: &str, hints: &mut Hints) {
    let _ = python::with_valid_module(repair, |module| {
        hints.parameters = parameters(module);
        CodeReader { source: repair, hints }.visit_body(&module.body);
        Ok(())
    });
}

/// Whether the repair keeps to integers where a root or a logarithm is wanted.
pub fn is_about_exactness(repair: &str, failing: &[&str]) -> bool {
    let takes_a_root =
        |source: &str| ["sqrt(", "0.5", "log"].iter().any(|sign| source.contains(sign));
    let is_inexact = |source: &&str| uses_floats(source) && takes_a_root(source);
    !uses_floats(repair) && (repair.contains("isqrt(") || failing.iter().any(is_inexact))
}

/// Those of `solve`, or the names that it unpacks its only one into.
fn parameters(module: &ModModule) -> Vec<String> {
    let mut functions = module.body.iter().filter_map(Stmt::as_function_def_stmt);
    let Some(solve) = functions.rfind(|function| &function.name == "solve") else {
        return Vec::new();
    };
    let declared: Vec<_> =
        solve.parameters.iter().map(|parameter| parameter.name().to_string()).collect();
    let name = |expression: &Expr| expression.as_name_expr().map(|name| name.id.to_string());
    let unpacked = solve.body.iter().filter_map(Stmt::as_assign_stmt).find_map(|assign| {
        let parts = &assign.targets.first()?.as_tuple_expr()?.elts;
        (declared == [name(&assign.value)?]).then(|| parts.iter().map(name).collect())?
    });
    unpacked.unwrap_or(declared)
}

fn uses_floats(source: &str) -> bool {
    struct Finder(bool);
    impl Visitor<'_> for Finder {
        fn visit_expr(&mut self, expression: &Expr) {
            let is_inexact =
                |name: &str| matches!(name, "float" | "sqrt" | "log" | "log2" | "log10" | "cbrt");
            self.0 |= match expression {
                Expr::BinOp(sum) => sum.op == Operator::Div,
                Expr::NumberLiteral(number) => number.value.is_float(),
                Expr::Name(name) => is_inexact(&name.id),
                Expr::Attribute(member) => is_inexact(&member.attr),
                _ => false,
            };
            visitor::walk_expr(self, expression);
        }
    }
    let found = python::with_valid_module(source, |module| {
        let mut finder = Finder(false);
        finder.visit_body(&module.body);
        Ok(finder.0)
    });
    found.unwrap_or(true)
}

struct CodeReader<'r> {
    source: &'r str,
    hints: &'r mut Hints,
}

impl CodeReader<'_> {
    fn constant(&self, expression: &Expr) -> Option<Value> {
        literal::value(expression, self.source).ok()
    }

    /// `order["total"]` goes by its key.
    fn name(&self, expression: &Expr) -> String {
        let key =
            expression.as_subscript_expr().and_then(|item| item.slice.as_string_literal_expr());
        key.map_or(&self.source[expression.range()], |key| key.value.to_str()).into()
    }

    fn see_comparison(&mut self, subject: &Expr, other: &Expr) {
        if let Some(value) = self.constant(other) {
            let values = value.parts().map_or_else(|| vec![value.clone()], <[Value]>::to_vec);
            let name = self.name(subject);
            self.hints.compared.entry(name).or_default().extend(values);
        }
    }
}

impl Visitor<'_> for CodeReader<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let listed: Vec<_> = match expression {
            Expr::Dict(table) => table.iter_keys().flatten().collect(),
            Expr::List(list) => list.iter().collect(),
            Expr::Tuple(tuple) => tuple.iter().collect(),
            Expr::Set(set) => set.iter().collect(),
            Expr::NumberLiteral(_) => {
                self.hints
                    .numbers
                    .extend(self.constant(expression).and_then(|number| number.as_float()));
                Vec::new()
            }
            Expr::StringLiteral(text) => {
                self.hints.texts_in_repair.insert(text.value.to_str().into());
                Vec::new()
            }
            Expr::Compare(chain) => {
                let operands: Vec<_> =
                    [&*chain.left].into_iter().chain(&chain.comparators).collect();
                for pair in operands.windows(2) {
                    self.see_comparison(pair[0], pair[1]);
                    self.see_comparison(pair[1], pair[0]);
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        let words = listed.into_iter().filter_map(Expr::as_string_literal_expr);
        let words: Vec<_> = words.map(|word| word.value.to_str().to_owned()).collect();
        self.hints.word_lists.extend((!words.is_empty()).then_some(words));
        visitor::walk_expr(self, expression);
    }
}
