//! Joins an answer's code blocks into one program, on top of the failing stage's definitions.

use foldhash::HashSet;
use ruff_python_ast::Stmt;
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::Ranged;

use crate::load::python::names::GlobalNames;
use crate::load::python::{self, StandaloneSolve};
use crate::model::{Implementation, Language, RunnerSettings};

/// The minor version of the newest Python whose built-in names are known.
const NEWEST_PYTHON: u8 = 14;

/// The failing stage, which an answer repairs.
pub struct Base {
    /// The top-level name that fixtures call. A case with only doctest examples has none.
    entry: Option<String>,
    /// Whether the stage is a whole program, so that an answer may end with the case's checks.
    has_checks: bool,
    statements: Vec<Statement>,
    /// The text of each statement.
    texts: HashSet<String>,
}

/// The code blocks of an answer that parse, and that define, assign or import something.
pub struct Blocks<'b> {
    base: &'b Base,
    blocks: Vec<Block>,
}

struct Block {
    source: String,
    statements: Vec<Statement>,
}

struct Statement {
    text: String,
    /// Whether it is a `def` or a `class`, so that most of what it reads is read later.
    is_definition: bool,
    is_import: bool,
    bound: HashSet<String>,
    read: HashSet<String>,
}

impl Base {
    pub fn new(failure: &Implementation) -> Self {
        let entry = match failure.runner {
            None => Some(RunnerSettings::DEFAULT_ENTRY),
            Some(_) => failure.entry().map(python::entry::top_level_name),
        };
        let own = StandaloneSolve::new(failure).filter(|_| failure.language == Language::Python);
        let source = own.map(|own| own.text).unwrap_or_default();
        Self { has_checks: failure.runner.is_none(), ..Self::of_source(&source, entry) }
    }

    pub(super) fn of_source(source: &str, entry: Option<&str>) -> Self {
        let statements = Block::parse(source, false).map(|block| block.statements);
        let statements = statements.unwrap_or_default();
        let texts = statements.iter().map(|own| own.text.clone()).collect();
        Self { entry: entry.map(String::from), has_checks: false, statements, texts }
    }

    pub(super) fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    /// Tells whether a statement makes the entry anew, and does not merely wrap an earlier one.
    fn is_entry(&self, statement: &Statement) -> bool {
        self.entry().is_some_and(|name| statement.bound.contains(name))
            && (statement.is_definition || !self.uses_entry(statement))
    }

    fn uses_entry(&self, statement: &Statement) -> bool {
        self.entry().is_some_and(|name| statement.read.contains(name))
    }

    /// Tells whether some statements only repeat definitions of the stage.
    fn is_quoted_by(&self, statements: &[&Statement]) -> bool {
        statements.iter().all(|own| self.texts.contains(&own.text))
            && statements.iter().any(|own| own.is_definition)
    }

    /// Tells whether a statement only tries the entry out, as `total = solve(5)` does.
    fn is_demonstration(&self, statement: &Statement) -> bool {
        self.uses_entry(statement)
            && !statement.is_definition
            && self.entry().is_some_and(|name| !statement.bound.contains(name))
    }
}

impl Block {
    fn parse(source: &str, has_checks: bool) -> Option<Self> {
        let parsed = python::with_valid_module(source, |module| {
            let checks = has_checks.then(|| python::checks_start(module));
            let end = checks.flatten().unwrap_or(source.len());
            let own = module.body.iter().take_while(|own| usize::from(own.start()) < end);
            let own = own.filter(|statement| !python::is_main_block(statement));
            let statements = own.map(|statement| Statement::new(statement, source)).collect();
            Ok(Self { source: source[..end].into(), statements })
        });
        parsed.ok().filter(|block| block.statements.iter().any(|own| !own.bound.is_empty()))
    }
}

impl Statement {
    fn new(statement: &Stmt, source: &str) -> Self {
        let names = GlobalNames::new(statement);
        let owned = |names: HashSet<&str>| names.into_iter().map(String::from).collect();
        Self {
            text: source[statement.range()].into(),
            is_definition: statement.is_function_def_stmt() || statement.is_class_def_stmt(),
            is_import: statement.is_import_stmt() || statement.is_import_from_stmt(),
            bound: owned(names.bound),
            read: owned(names.read),
        }
    }
}

impl<'b> Blocks<'b> {
    pub fn new(texts: &[String], base: &'b Base) -> Self {
        let blocks = texts.iter().filter_map(|text| Block::parse(text, base.has_checks));
        Self { base, blocks: blocks.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn define_entry(&self) -> bool {
        self.statements().any(|statement| self.base.is_entry(statement))
    }

    /// Tells whether they bind any name that the failing stage binds or reads.
    pub fn redefine_a_name(&self) -> bool {
        let bound: HashSet<_> = self.statements().flat_map(|own| &own.bound).collect();
        let mut known = self.base.statements.iter().flat_map(|own| own.bound.union(&own.read));
        known.any(|name| bound.contains(name))
    }

    fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// Returns a program that runs the blocks in order.
    pub fn program(&self) -> String {
        let Some(at) = self.main_block() else { return self.patched() };
        let repair = &self.blocks[at];
        let earlier = self.blocks[..at].iter().map(|block| &block.statements);
        let mut earlier: Vec<_> = [&self.base.statements]
            .into_iter()
            .chain(earlier)
            .map(|statements| self.without_demonstrations(statements))
            .collect();
        let later = self.changes(&self.blocks[at + 1..]);
        self.drop_unneeded_versions(&mut earlier, repair.statements.iter().chain(later.concat()));
        let [before, after] = [earlier, later].map(|parts| run_each(&parts));
        if before.is_empty() && after.is_empty() {
            return repair.source.clone();
        }
        format!("{before}{}\n{after}", run(&repair.source))
    }

    /// Returns the position of the last block that writes the entry anew. A block that quotes the
    /// old entry, or imports it to show its use, counts only if it is the whole answer.
    fn main_block(&self) -> Option<usize> {
        if self.blocks.len() == 1 {
            return self.define_entry().then_some(0);
        }
        self.blocks.iter().rposition(|block| {
            let statements = self.without_demonstrations(&block.statements);
            statements.iter().any(|own| self.base.is_entry(own) && !own.is_import)
                && !self.base.is_quoted_by(&statements)
        })
    }

    /// Returns the failing stage, followed by blocks that replace only parts of it.
    fn patched(&self) -> String {
        let stage = &self.base.statements;
        let mut parts = vec![self.without_demonstrations(stage)];
        parts.extend(self.changes(&self.blocks));
        // `solve = gcd` would otherwise still name the old `gcd`.
        let entry = stage.iter().rfind(|own| self.base.is_entry(own));
        parts.push(Vec::from_iter(entry.filter(|entry| !entry.is_definition)));
        run_each(&parts)
    }

    fn without_demonstrations<'s>(&self, statements: &'s [Statement]) -> Vec<&'s Statement> {
        statements.iter().filter(|own| !self.base.is_demonstration(own)).collect()
    }

    /// Returns the statements of each block, unless the block only quotes the failing stage.
    fn changes<'s>(&self, blocks: &'s [Block]) -> Vec<Vec<&'s Statement>> {
        let parts = blocks.iter().map(|block| self.without_demonstrations(&block.statements));
        parts.filter(|part| !self.base.is_quoted_by(part)).collect()
    }

    /// Removes the earlier versions of the program that the rest takes no name from. Their imports
    /// and settings, such as `from math import *`, could change what a complete repair does.
    fn drop_unneeded_versions<'s>(
        &self,
        earlier: &mut Vec<Vec<&'s Statement>>,
        rest: impl Iterator<Item = &'s Statement>,
    ) {
        let is_version = |part: &[&Statement]| part.iter().any(|own| self.base.is_entry(own));
        let mut names = FreeNames::default();
        names.add(rest);
        names.add(earlier.iter().filter(|part| !is_version(part)).flatten().copied());
        for version in earlier.iter_mut().rev().filter(|part| is_version(part)) {
            if version.iter().any(|own| names.has_any(&own.bound)) {
                names.add(version.iter().copied());
            } else {
                version.clear();
            }
        }
    }
}

/// The names that some statements read, and that neither they nor Python provide.
#[derive(Default)]
struct FreeNames<'s> {
    free: HashSet<&'s str>,
    bound: HashSet<&'s str>,
}

impl<'s> FreeNames<'s> {
    fn add(&mut self, statements: impl Iterator<Item = &'s Statement>) {
        for statement in statements {
            for name in &statement.bound {
                self.bound.insert(name);
                self.free.remove(name.as_str());
            }
            let is_free = |name: &&str| {
                !self.bound.contains(name) && !is_python_builtin(name, NEWEST_PYTHON, false)
            };
            self.free.extend(statement.read.iter().map(String::as_str).filter(is_free));
        }
    }

    fn has_any(&self, names: &HashSet<String>) -> bool {
        let is_wildcard = names.contains("*") && !self.free.is_empty();
        is_wildcard || names.iter().any(|name| self.free.contains(name.as_str()))
    }
}

/// Returns code that runs each part as far as it goes: a fragment that an answer shows may raise.
fn run_each(parts: &[Vec<&Statement>]) -> String {
    let run_part = |part: &Vec<&Statement>| {
        let source: String = part.iter().flat_map(|own| [&own.text, "\n"]).collect();
        format!("try: {}\nexcept BaseException: pass\n", run(&source))
    };
    parts.iter().filter(|part| !part.is_empty()).map(run_part).collect()
}

/// Returns a statement that runs source as a file of its own, where `__future__` imports work.
fn run(source: &str) -> String {
    format!("__import__('builtins').exec({}, globals())", serde_json::Value::from(source))
}
