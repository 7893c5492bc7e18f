//! Finds the global names that a top-level statement reads and binds, and the modules it imports.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Alias, ExceptHandler, Expr, ExprAttribute, ExprSubscript, ModModule, Parameters, Stmt,
};

/// What one statement does with the names of the scope that it is in.
#[derive(Default)]
pub struct GlobalNames<'m> {
    pub read: HashSet<&'m str>,
    /// The names that it defines, assigns or imports. An `import *` counts as `*`.
    pub bound: HashSet<&'m str>,
    /// The names whose items, attributes or methods it sets or calls.
    pub altered: HashSet<&'m str>,
    declared_global: HashSet<&'m str>,
    /// The names that functions and classes inside it look up.
    inner_reads: HashSet<&'m str>,
    skips_annotations: bool,
}

impl<'m> GlobalNames<'m> {
    pub fn new(statement: &'m Stmt) -> Self {
        Self::default().of(statement)
    }

    /// Leaves out the names in annotations, for a module in which those are never evaluated.
    pub fn outside_annotations(statement: &'m Stmt) -> Self {
        Self { skips_annotations: true, ..Self::default() }.of(statement)
    }

    fn of(mut self, statement: &'m Stmt) -> Self {
        self.visit_stmt(statement);
        self.read.extend(self.inner_reads.drain());
        self
    }

    fn inner(&self) -> Self {
        Self { skips_annotations: self.skips_annotations, ..Self::default() }
    }

    /// Visits a function's body, whose parameters and local names are not global.
    fn visit_function(&mut self, parameters: Option<&'m Parameters>, body: impl FnOnce(&mut Self)) {
        let mut inner = self.inner();
        inner.bound.extend(parameters.into_iter().flatten().map(|own| own.name().as_str()));
        body(&mut inner);
        let reads = inner.read.iter().chain(&inner.inner_reads);
        self.inner_reads.extend(reads.filter(|name| !inner.bound.contains(*name)));
        self.inner_reads.extend(inner.declared_global);
    }
}

impl<'m> Visitor<'m> for GlobalNames<'m> {
    fn visit_stmt(&mut self, statement: &'m Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.bound.insert(&function.name);
                function.decorator_list.iter().for_each(|own| self.visit_decorator(own));
                self.visit_parameters(&function.parameters);
                function.returns.iter().for_each(|returns| self.visit_annotation(returns));
                let body = |inner: &mut Self| inner.visit_body(&function.body);
                return self.visit_function(Some(&function.parameters), body);
            }
            Stmt::ClassDef(class) => {
                self.bound.insert(&class.name);
                // A method does not see the names of its class, so those hide no global.
                let mut inner = self.inner();
                visitor::walk_stmt(&mut inner, statement);
                return self.inner_reads.extend(inner.read.into_iter().chain(inner.inner_reads));
            }
            Stmt::Global(global) => {
                self.declared_global.extend(global.names.iter().map(|name| name.as_str()));
            }
            Stmt::Expr(call) => self.altered.extend(super::root_name(&call.value)),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'m Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.bound.extend([name.id.as_str()]),
            Expr::Name(name) => self.read.extend([name.id.as_str()]),
            Expr::Attribute(ExprAttribute { ctx, .. })
            | Expr::Subscript(ExprSubscript { ctx, .. })
                if ctx.is_store() =>
            {
                self.altered.extend(super::root_name(expression));
            }
            Expr::Lambda(lambda) => {
                let parameters = lambda.parameters.as_deref();
                parameters.into_iter().for_each(|parameters| self.visit_parameters(parameters));
                return self.visit_function(parameters, |inner| inner.visit_expr(&lambda.body));
            }
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                return self.visit_function(None, |inner| visitor::walk_expr(inner, expression));
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_annotation(&mut self, annotation: &'m Expr) {
        if !self.skips_annotations {
            self.visit_expr(annotation);
        }
    }

    fn visit_except_handler(&mut self, handler: &'m ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        self.bound.extend(clause.name.as_deref());
        visitor::walk_except_handler(self, handler);
    }

    fn visit_alias(&mut self, alias: &'m Alias) {
        self.bound.insert(bound_name(alias));
    }
}

/// Returns the name that one part of an `import` binds.
pub fn bound_name(alias: &Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name).split('.').next().unwrap_or_default()
}

/// Tells whether a module defines, assigns or imports a name.
pub fn binds(module: &ModModule, name: &str) -> bool {
    module.body.iter().any(|statement| GlobalNames::new(statement).bound.contains(name))
}

/// Returns the top-level statements that a name depends on, directly or not, in order.
pub fn reachable<'m>(module: &'m ModModule, name: &str) -> Vec<&'m Stmt> {
    let all: Vec<_> = module.body.iter().map(GlobalNames::new).collect();
    let mut providers: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, names) in all.iter().enumerate() {
        names
            .bound
            .union(&names.altered)
            .for_each(|name| providers.entry(name).or_default().push(at));
    }
    let (mut kept, mut wanted) = (BTreeSet::new(), vec![name]);
    while let Some(name) = wanted.pop() {
        let new = providers.remove(name).into_iter().flatten().filter(|at| kept.insert(*at));
        wanted.extend(new.flat_map(|at| all[at].read.iter().copied()));
    }
    kept.into_iter().map(|at| &module.body[at]).collect()
}

/// Returns every `import` statement in a statement, at any depth.
pub fn imports_in(statement: &Stmt) -> Vec<&Stmt> {
    struct Imports<'m>(Vec<&'m Stmt>);
    impl<'m> Visitor<'m> for Imports<'m> {
        fn visit_stmt(&mut self, statement: &'m Stmt) {
            match statement {
                Stmt::Import(_) | Stmt::ImportFrom(_) => self.0.push(statement),
                _ => visitor::walk_stmt(self, statement),
            }
        }

        fn visit_expr(&mut self, _: &'m Expr) {}
    }
    let mut imports = Imports(Vec::new());
    imports.visit_stmt(statement);
    imports.0
}

/// Returns the top-level modules that a module imports, outside its `__main__` block.
pub fn imported_modules(module: &ModModule) -> Vec<String> {
    let statements = module.body.iter().filter(|statement| !super::is_main_block(statement));
    let mut names = Vec::new();
    for import in statements.flat_map(imports_in) {
        match import {
            Stmt::Import(import) => names.extend(import.names.iter().map(|alias| &alias.name)),
            Stmt::ImportFrom(import) if import.level == 0 => names.extend(&import.module),
            _ => {}
        }
    }
    names.iter().filter_map(|name| name.split('.').next()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::with_valid_module;

    #[test]
    fn only_names_that_reach_the_module_are_read() {
        for (source, read) in [
            ("def f(a, b=c):\n  d = a\n  return d + e", "c e"),
            ("def f(x=x): return x", "x"),
            ("def f():\n  global a\n  a = 1", "a"),
            ("def f():\n  a = 1\n  def g(b): return a + b + c\n  return b", "b c"),
            ("class A(B):\n  def parse(self): return parse(self)", "B parse"),
            ("f = lambda a: [b for b in a if c]", "c"),
            ("def f():\n  try: pass\n  except E as e: return e", "E"),
        ] {
            let found = with_valid_module(source, |module| {
                let mut names = Vec::from_iter(GlobalNames::new(&module.body[0]).read);
                names.sort_unstable();
                Ok(names.join(" "))
            });
            assert_eq!(found.unwrap(), read, "{source}");
        }
    }
}
