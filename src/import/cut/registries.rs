//! Finds the definitions that nothing names, and that a module's code still uses because they
//! register themselves as the module loads.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::{Expr, ModModule, Stmt};

use crate::load::python::names::GlobalNames;

/// The top-level names of one module, by how they can take part in registering.
#[derive(Default)]
pub struct Registries<'m> {
    variables: HashSet<&'m str>,
    /// The globals that each function or class reads.
    reads: HashMap<&'m str, Vec<&'m str>>,
    /// The classes that run code for each of their subclasses.
    watching_classes: HashSet<&'m str>,
}

impl<'m> Registries<'m> {
    pub fn new(module: &'m ModModule) -> Self {
        let mut found = Self::default();
        for statement in &module.body {
            let GlobalNames { read, bound, .. } = GlobalNames::new(statement);
            if statement.is_assign_stmt() || statement.is_ann_assign_stmt() {
                found.variables.extend(&bound);
            } else if statement.is_function_def_stmt() || statement.is_class_def_stmt() {
                let read = Vec::from_iter(read);
                found.reads.extend(bound.iter().map(|name| (*name, read.clone())));
            }
            if let Stmt::ClassDef(class) = statement {
                let mut methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
                if methods.any(|method| method.name.as_str() == "__init_subclass__") {
                    found.watching_classes.insert(&class.name);
                }
            }
        }
        found
    }

    /// Returns the names that a statement may add to: through its decorators, through a base class
    /// that watches its subclasses, or as a call of one of the module's functions.
    pub fn joined_by(&self, statement: &Stmt) -> Vec<String> {
        let (decorators, bases) = match statement {
            Stmt::FunctionDef(function) => (&function.decorator_list[..], &[][..]),
            Stmt::ClassDef(class) => (&class.decorator_list[..], class.bases()),
            _ => (&[][..], &[][..]),
        };
        let call = statement.as_expr_stmt().map(|bare| &*bare.value);
        let mut joined = Vec::new();
        for called in decorators.iter().map(|own| &own.expression).chain(call) {
            match called.as_call_expr().map_or(called, |call| &call.func) {
                Expr::Name(function) => joined.extend(self.variables_of(&function.id)),
                Expr::Attribute(method) => {
                    joined.extend(name_of(&method.value).filter(|owner| self.defines(owner)))
                }
                _ => {}
            }
        }
        for base in bases.iter().filter_map(name_of) {
            if self.watching_classes.contains(base) {
                joined.extend(self.variables_of(base).chain([base]));
            }
        }
        joined.into_iter().map(String::from).collect()
    }

    fn defines(&self, name: &str) -> bool {
        self.variables.contains(name) || self.reads.contains_key(name)
    }

    /// Returns the module's variables that a function or a class reads.
    fn variables_of(&self, definition: &str) -> impl Iterator<Item = &str> {
        let read = self.reads.get(definition).into_iter().flatten().copied();
        read.filter(|name| self.variables.contains(name))
    }
}

fn name_of(expression: &Expr) -> Option<&str> {
    expression.as_name_expr().map(|name| name.id.as_str())
}
