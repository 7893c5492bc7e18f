//! Analyses how a program uses its fixtures: whether they reach `solve` as they are written, and
//! whether its checks have a tolerance.

use foldhash::HashMap;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Arguments, Comprehension, Expr, ModModule, Stmt, StmtClassDef, StmtFunctionDef,
};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::literal;
use crate::model::{Call, CallStyle};

/// Parts of names that suggest a tolerance, as in `math.isclose` or `abs_tol`.
const TOLERANT_WORDS: [&str; 12] = [
    "isclose",
    "allclose",
    "close",
    "approx",
    "almost",
    "abs",
    "fabs",
    "round",
    "tol",
    "tolerance",
    "eps",
    "epsilon",
];

/// What a module does outside of `solve`'s own definition.
#[derive(Default)]
pub struct Usage<'m> {
    /// The name in the first `NAME[N - 1]` that a loop goes over.
    tables: Option<&'m str>,
    /// That loop's target for each fixture's input.
    input: Option<&'m Expr>,
    /// The arguments of each call of `solve`.
    calls: Vec<&'m Arguments>,
    /// The statement being visited.
    statement: TextRange,
    /// The statement that holds the loop over the fixtures.
    loop_statement: TextRange,
    mentions: HashMap<&'m str, Vec<TextSize>>,
    attributes: Vec<&'m str>,
    /// How many times each global name is bound.
    bindings: HashMap<&'m str, usize>,
    is_nested: bool,
    defines_solve: bool,
}

impl<'m> Usage<'m> {
    pub fn new(module: &'m ModModule) -> Self {
        let mut usage = Self::default();
        usage.visit_body(&module.body);
        usage
    }

    /// Returns the name that the program gives its `fixtures` literal.
    pub fn literal_name(&self) -> &'m str {
        match self.tables {
            Some(name) if !self.bindings.contains_key("fixtures") => name,
            _ => "fixtures",
        }
    }

    pub fn has_tolerance(&self) -> bool {
        let suggests_tolerance =
            |word: &str| TOLERANT_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
        self.mentions
            .keys()
            .chain(&self.attributes)
            .any(|name| name.split('_').any(suggests_tolerance))
    }

    /// Returns how the program passes its fixtures to `solve`, or `None` if anything could change
    /// them between the literal and the call.
    pub fn call_style(&self) -> Option<CallStyle> {
        let (name, input) = (self.tables?, self.input?);
        let is_bound_once = |name: &str| self.bindings.get(name) == Some(&1);
        let is_untouched = name == self.literal_name()
            && self.mentions.get(name).is_some_and(|places| places.len() == 2)
            && is_bound_once("N")
            && !self.bindings.contains_key("solve")
            && !self.bindings.keys().any(|bound| literal::is_known_name(bound));
        let mut calls = self.calls.iter().map(|arguments| call_kind(input, arguments));
        let call = calls.next()??;
        // Each name is mentioned where the loop binds it and where `solve` gets it, and nowhere else.
        let only_passed_on = |part: &Expr| {
            let mentions = part.as_name_expr().and_then(|name| self.mentions.get(name.id.as_str()));
            let in_loop =
                mentions.into_iter().flatten().filter(|at| self.loop_statement.contains(**at));
            in_loop.count() == 1 + self.calls.len()
        };
        let is_plain = is_untouched && parts(input).iter().all(only_passed_on);
        (is_plain && calls.all(|other| other == Some(call)))
            .then(|| CallStyle { name: name.into(), call })
    }

    fn record_loop(&mut self, target: &'m Expr, iterated: &'m Expr) {
        if let (None, Some(name), [_, input, _]) =
            (self.tables, indexed_by_variant(iterated), parts(target))
        {
            (self.tables, self.input) = (Some(name), Some(input));
            self.loop_statement = self.statement;
        }
    }

    fn bind(&mut self, name: &'m str) {
        if !self.is_nested {
            *self.bindings.entry(name).or_default() += 1;
        }
    }
}

impl<'m> Visitor<'m> for Usage<'m> {
    fn visit_stmt(&mut self, statement: &'m Stmt) {
        self.statement = statement.range();
        match statement {
            Stmt::FunctionDef(function) if &function.name == "solve" => {
                self.defines_solve |= !self.is_nested;
                return;
            }
            Stmt::ImportFrom(import) => {
                let mut names =
                    import.names.iter().map(|alias| alias.asname.as_ref().unwrap_or(&alias.name));
                self.defines_solve |= names.any(|name| name == "solve");
            }
            Stmt::FunctionDef(StmtFunctionDef { name, .. })
            | Stmt::ClassDef(StmtClassDef { name, .. }) => {
                self.bind(name);
                let was_nested = std::mem::replace(&mut self.is_nested, true);
                visitor::walk_stmt(self, statement);
                self.is_nested = was_nested;
                return;
            }
            Stmt::Global(global) => {
                global.names.iter().for_each(|name| *self.bindings.entry(name).or_default() += 1);
            }
            Stmt::For(each) => self.record_loop(&each.target, &each.iter),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_comprehension(&mut self, each: &'m Comprehension) {
        self.record_loop(&each.target, &each.iter);
        visitor::walk_comprehension(self, each);
    }

    fn visit_expr(&mut self, expression: &'m Expr) {
        match expression {
            Expr::Name(name) => {
                self.mentions.entry(&name.id).or_default().push(name.start());
                if name.ctx.is_store() {
                    self.bind(&name.id);
                }
            }
            Expr::Attribute(attribute) => self.attributes.push(&attribute.attr),
            Expr::Call(call) if is_named(&call.func, "solve") => self.calls.push(&call.arguments),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}

fn is_named(expression: &Expr, name: &str) -> bool {
    expression.as_name_expr().is_some_and(|found| found.id == name)
}

/// Returns the items of a tuple or a list, or any other expression as the only item.
fn parts(expression: &Expr) -> &[Expr] {
    match expression {
        Expr::Tuple(tuple) => &tuple.elts,
        Expr::List(list) => &list.elts,
        other => std::slice::from_ref(other),
    }
}

/// Returns the name in `NAME[N - 1]`.
fn indexed_by_variant(expression: &Expr) -> Option<&str> {
    let subscript = expression.as_subscript_expr()?;
    let index = subscript.slice.as_bin_op_expr()?;
    let one = index.right.as_number_literal_expr()?.value.as_int()?;
    let is_variant = is_named(&index.left, "N") && index.op.is_sub() && *one == 1;
    Some(subscript.value.as_name_expr().filter(|_| is_variant)?.id.as_str())
}

/// Returns how these arguments pass the loop's input on, or `None` if they are anything else.
fn call_kind(input: &Expr, arguments: &Arguments) -> Option<Call> {
    let is = |given: &Expr, part: &Expr| {
        part.as_name_expr().is_some_and(|name| is_named(strip_deepcopy(given), &name.id))
    };
    match (&arguments.args[..], &arguments.keywords[..]) {
        ([Expr::Starred(all)], []) if is(&all.value, input) => Some(Call::Spread),
        ([], [all]) if all.arg.is_none() && is(&all.value, input) => Some(Call::Keywords),
        ([whole], []) if is(whole, input) => Some(Call::Whole),
        (each, []) if each.len() == parts(input).len() => each
            .iter()
            .zip(parts(input))
            .all(|(given, part)| is(given, part))
            .then_some(Call::Spread),
        _ => None,
    }
}

/// Returns the argument of `copy.deepcopy(…)`, or any other expression as it is.
fn strip_deepcopy(expression: &Expr) -> &Expr {
    let Expr::Call(call) = expression else { return expression };
    let is_copy = is_named(&call.func, "deepcopy")
        || call.func.as_attribute_expr().is_some_and(|attribute| &attribute.attr == "deepcopy");
    match &call.arguments.args[..] {
        [original] if is_copy => original,
        _ => expression,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_known_only_if_nothing_comes_between_it_and_solve() {
        for (checks, call) in [
            ("for a, x, b in fixtures[N - 1]: check(solve(x))", Some(Call::Whole)),
            ("[solve(*x) == solve(*x) for a, x, b in fixtures[N-1]]", Some(Call::Spread)),
            ("for a, (x, y), b in fixtures[N - 1]: solve(x, y)", Some(Call::Spread)),
            ("for a, x, b in fixtures[N - 1]: solve(**copy.deepcopy(x))", Some(Call::Keywords)),
            ("for a, (x, y), b in fixtures[N - 1]: solve(y, x)", None),
            ("for a, x, b in fixtures[N - 1]: solve(x + 1)", None),
            ("for a, x, b in fixtures[N - 1]: x.sort(); solve(x)", None),
            ("for a, x, b in fixtures[N - 1]: x = 3; solve(x)", None),
            ("for a, x, b in fixtures[N - 1]: solve(x); solve(3)", None),
            ("for a, x, b in fixtures[0]: solve(x)", None),
            ("if True: N = 2\nfor a, x, b in fixtures[N - 1]: solve(x)", None),
            ("for t in fixtures: t.pop()\nfor a, x, b in fixtures[N - 1]: solve(x)", None),
            ("def date(): pass\nfor a, x, b in fixtures[N - 1]: solve(x)", None),
            ("def f(): date = N = 0\nfor a, x, b in fixtures[N - 1]: solve(x)", Some(Call::Whole)),
            ("solve = wrapped(solve)\nfor a, x, b in fixtures[N - 1]: solve(x)", None),
            ("for a, x, b in other[N - 1]: solve(x)", None),
        ] {
            let source =
                format!("N = 1\ndef solve(x): return solve(x - 1)\nfixtures = []\n{checks}");
            let call_style = super::super::with_module(&source, |parsed| {
                Usage::new(parsed.syntax()).call_style()
            });
            assert_eq!(call_style.unwrap().map(|call_style| call_style.call), call, "{checks}");
        }
    }
}
