//! Finds the lines of a repair that no fixture runs.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use ruff_python_ast::Stmt;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_text_size::{Ranged, TextSize};

use super::mutants;
use crate::load::python::{self, StandaloneSolve};

/// Returns the statements of which no line was run, as ranges of lines in the repair's program.
/// `lines_run` counts in its standalone text. If `entry` is given, code that it does not use is left
/// out.
pub fn unreached_lines(
    repair: &StandaloneSolve,
    entry: Option<&str>,
    lines_run: &BTreeSet<usize>,
) -> Vec<RangeInclusive<usize>> {
    let line_ends = memchr::memchr_iter(b'\n', repair.text.as_bytes()).collect();
    let mut finder = Finder { line_ends, lines_run, unreached: Vec::new() };
    // A repair that does not parse has been refused long before this.
    _ = python::with_module(&repair.text, |parsed| {
        mutants::used_statements(parsed.syntax(), entry)
            .into_iter()
            .for_each(|own| finder.visit_stmt(own));
    });
    let in_program = |lines: RangeInclusive<usize>| {
        repair.program_line(*lines.start())..=repair.program_line(*lines.end())
    };
    finder.unreached.into_iter().map(in_program).collect()
}

struct Finder<'f> {
    line_ends: Vec<usize>,
    lines_run: &'f BTreeSet<usize>,
    unreached: Vec<RangeInclusive<usize>>,
}

impl Finder<'_> {
    fn line_at(&self, offset: TextSize) -> usize {
        self.line_ends.partition_point(|end| *end < offset.into()) + 1
    }
}

impl StatementVisitor<'_> for Finder<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let (first, last) = (self.line_at(statement.start()), self.line_at(statement.end()));
        if self.lines_run.range(first..=last).next().is_some() {
            return statement_visitor::walk_stmt(self, statement);
        }
        match self.unreached.last_mut() {
            _ if runs_nothing(statement) => {}
            Some(earlier) if earlier.end() + 1 >= first => *earlier = *earlier.start()..=last,
            _ => self.unreached.push(first..=last),
        }
    }
}

/// Tells whether Python may compile a statement to nothing, so that no trace shows its line.
fn runs_nothing(statement: &Stmt) -> bool {
    match statement {
        Stmt::Pass(_) | Stmt::Global(_) | Stmt::Nonlocal(_) => true,
        Stmt::Expr(expression) => expression.value.is_literal_expr(),
        Stmt::AnnAssign(declaration) => declaration.value.is_none(),
        _ => false,
    }
}
