//! Parses one module of a package into what cutting needs: its statements, names and imports.

use std::ops::Range;
use std::path::Path;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

use super::registries::Registries;
use crate::load::python::names::{self, GlobalNames};
use crate::load::python::{is_main_block, with_valid_module};
use crate::model::Result;
use crate::system::files;

pub struct ParsedModule {
    pub text: String,
    /// The comment that opens the file, which as a rule holds its copyright.
    pub header: String,
    pub statements: Vec<Statement>,
}

/// A top-level statement. A top-level `import` is one statement for each name that it binds.
#[derive(Clone, Default)]
pub struct Statement {
    /// Its text, with the comments directly above it and at the end of its last line.
    pub range: Range<usize>,
    /// The global names that it reads, in alphabetical order.
    pub reads: Vec<String>,
    pub binds: Vec<String>,
    /// The names whose items or attributes it sets, whose methods it calls, or that it may register
    /// itself in.
    pub alters: Vec<String>,
    /// What it imports, if it is nothing but an import.
    pub import: Option<Import>,
    /// The `import` statements inside it.
    pub inner_imports: Vec<InnerImport>,
    /// Each name in it, with the attributes that follow.
    pub uses: Vec<NameUse>,
}

#[derive(Clone)]
pub struct InnerImport {
    pub range: Range<usize>,
    pub parts: Vec<Import>,
}

/// `import MODULE`, or `from MODULE import MEMBER`, with the name that it binds.
#[derive(Clone, PartialEq)]
pub struct Import {
    /// The module's absolute name.
    pub module: String,
    pub member: Option<String>,
    pub bound: String,
    pub is_aliased: bool,
}

#[derive(Clone)]
pub struct NameUse {
    pub name: String,
    pub start: usize,
    pub attributes: Vec<String>,
}

impl Import {
    /// Writes it as a statement that binds this name.
    pub fn to_source(&self, bound: &str) -> String {
        let alias = if self.is_aliased || bound != self.bound {
            format!(" as {bound}")
        } else {
            String::new()
        };
        match &self.member {
            Some(member) => format!("from {} import {member}{alias}", self.module),
            None => format!("import {}{alias}", self.module),
        }
    }
}

impl ParsedModule {
    /// Parses the file of the module with this absolute name.
    pub fn read(path: &Path, name: &str) -> Result<Self> {
        let is_package = path.ends_with("__init__.py");
        let package = if is_package {
            name
        } else {
            name.rsplit_once('.').map_or("", |(package, _)| package)
        };
        Self::parse(files::read_text(path)?, package).map_err(|problem| problem.file(path))
    }

    /// Parses a module whose relative imports start from `package`.
    pub fn parse(text: String, package: &str) -> Result<Self> {
        let is_comment = |line: &&str| line.starts_with('#') || line.trim().is_empty();
        let header_end = text.split_inclusive('\n').take_while(is_comment).map(str::len).sum();
        let statements = with_valid_module(&text, |module| {
            let top_imports =
                module.body.iter().flat_map(|statement| imports_of(statement, package));
            let skips_annotations = top_imports
                .into_iter()
                .any(|import| import.module == "__future__" && import.bound == "annotations");
            let registries = Registries::new(module);
            let (mut statements, mut previous_end) = (Vec::new(), header_end);
            for statement in module.body.iter().filter(|statement| !is_main_block(statement)) {
                let range = with_comments(&text, statement.range().into(), previous_end);
                previous_end = range.end;
                match &imports_of(statement, package)[..] {
                    [] => {
                        let mut own = Statement::new(statement, range, package, skips_annotations);
                        own.alters.extend(registries.joined_by(statement));
                        statements.push(own);
                    }
                    imports => statements.extend(imports.iter().map(Statement::of_import)),
                }
            }
            Ok(statements)
        })?;
        let header = text[..header_end].lines().filter(|line| !line.starts_with("#!"));
        Ok(Self { header: Vec::from_iter(header).join("\n").trim().into(), statements, text })
    }
}

impl Statement {
    fn of_import(import: &Import) -> Self {
        Self { binds: vec![import.bound.clone()], import: Some(import.clone()), ..Self::default() }
    }

    fn new(statement: &Stmt, range: Range<usize>, package: &str, skips_annotations: bool) -> Self {
        let globals = if skips_annotations {
            GlobalNames::outside_annotations(statement)
        } else {
            GlobalNames::new(statement)
        };
        let sorted = |names: foldhash::HashSet<&str>| {
            let mut names = Vec::from_iter(names.into_iter().map(String::from));
            names.sort_unstable();
            names
        };
        let inner = |import: &Stmt| InnerImport {
            range: import.range().into(),
            parts: imports_of(import, package),
        };
        let mut uses = Uses(Vec::new());
        uses.visit_stmt(statement);
        let defined = match statement {
            Stmt::FunctionDef(function) => Some(&function.name),
            Stmt::ClassDef(class) => Some(&class.name),
            _ => None,
        };
        let as_use = |name: &ruff_python_ast::Identifier| NameUse {
            name: name.to_string(),
            start: name.start().into(),
            attributes: Vec::new(),
        };
        uses.0.extend(defined.map(as_use));
        Self {
            range,
            reads: sorted(globals.read),
            binds: sorted(globals.bound),
            alters: sorted(globals.altered),
            import: None,
            inner_imports: names::imports_in(statement).into_iter().map(inner).collect(),
            uses: uses.0,
        }
    }
}

/// Widens a statement's range over the comment lines above it, and a comment after it.
fn with_comments(text: &str, range: Range<usize>, previous_end: usize) -> Range<usize> {
    let above = text[previous_end.min(range.start)..range.start].split_inclusive('\n').rev();
    let comments: usize = above.take_while(|line| line.starts_with('#')).map(str::len).sum();
    let rest_of_line = text[range.end..].lines().next().unwrap_or_default();
    let after = if rest_of_line.trim_start().starts_with('#') { rest_of_line.len() } else { 0 };
    range.start - comments..range.end + after
}

/// Returns what a statement imports, or nothing if it is no `import`.
fn imports_of(statement: &Stmt, package: &str) -> Vec<Import> {
    let import = |module: String, member: Option<String>, alias: &ruff_python_ast::Alias| Import {
        module,
        member,
        bound: names::bound_name(alias).into(),
        is_aliased: alias.asname.is_some(),
    };
    match statement {
        Stmt::Import(plain) => {
            plain.names.iter().map(|alias| import(alias.name.to_string(), None, alias)).collect()
        }
        Stmt::ImportFrom(from) => {
            let mut path: Vec<_> =
                package.split('.').filter(|part| from.level > 0 && !part.is_empty()).collect();
            path.truncate(path.len().saturating_sub(from.level.saturating_sub(1) as usize));
            path.extend(from.module.as_deref());
            from.names
                .iter()
                .map(|alias| import(path.join("."), Some(alias.name.to_string()), alias))
                .collect()
        }
        _ => Vec::new(),
    }
}

struct Uses(Vec<NameUse>);

impl Visitor<'_> for Uses {
    fn visit_expr(&mut self, expression: &Expr) {
        let (mut root, mut attributes) = (expression, Vec::new());
        while let Expr::Attribute(attribute) = root {
            attributes.push(attribute.attr.to_string());
            root = &attribute.value;
        }
        attributes.reverse();
        match root {
            Expr::Name(name) => self.0.push(NameUse {
                name: name.id.to_string(),
                start: name.start().into(),
                attributes,
            }),
            _ => visitor::walk_expr(self, root),
        }
    }
}
