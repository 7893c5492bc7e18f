//! Extracts a program's `solve` and what that depends on, leaving out its fixtures and checks.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use ruff_python_ast::{ModModule, Stmt};
use ruff_text_size::Ranged;

use super::names::GlobalNames;
use super::usage::Usage;
use crate::model::{Implementation, Language};

/// The text that Casebook puts between an authored stage and its harness.
const VARIANT_LINE: &str = "\n\n\nN = ";

/// The source of a `solve` function, with the statements that it depends on.
pub struct StandaloneSolve {
    pub text: String,
    /// For each line of the text, its number in the program.
    program_lines: Vec<usize>,
}

impl StandaloneSolve {
    /// Extracts a stage's `solve`, or returns `None` if a Python program defines none. A Rust stage
    /// is taken whole, and an author's own file loses only its `__main__` block.
    pub fn new(stage: &Implementation) -> Option<Self> {
        let source = &*stage.source;
        if stage.runner.is_some() {
            return Some(Self::without(source, &stage.outline.scaffolding));
        }
        match (stage.language, &stage.outline.harness) {
            (Language::Rust, _) => Some(Self::whole(source)),
            (Language::Python, Some(harness)) => source
                .get(..harness.start)?
                .rsplit_once(VARIANT_LINE)
                .map(|(own, _)| Self::whole(own)),
            (Language::Python, None) => Self::extract(source),
        }
    }

    /// Wraps a text that holds no checks to leave out.
    pub fn whole(text: &str) -> Self {
        let program_lines = (1..=text.lines().count()).collect();
        Self { text: format!("{}\n", text.trim_end()), program_lines }
    }

    /// Takes a text without the lines that start in these ranges.
    fn without(source: &str, parts: &[Range<usize>]) -> Self {
        let (mut solve, mut start) = (Self { text: String::new(), program_lines: Vec::new() }, 0);
        for (line, number) in source.split_inclusive('\n').zip(1..) {
            let next_part = parts.get(parts.partition_point(|part| part.end <= start));
            if !next_part.is_some_and(|part| part.contains(&start)) {
                solve.text += line;
                solve.program_lines.push(number);
            }
            start += line.len();
        }
        Self { text: format!("{}\n", solve.text.trim_end()), ..solve }
    }

    fn extract(source: &str) -> Option<Self> {
        let source = source.replace("\r\n", "\n");
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
        let extracted = super::with_valid_module(&source, |module| {
            let mut solve = Self { text: String::new(), program_lines: Vec::new() };
            for statement in needed(module, &Usage::new(module)) {
                let text = &source[statement.range()];
                let start = usize::from(statement.start());
                let first_line = line_ends.partition_point(|end| *end < start) + 1;
                solve.text.extend([text, "\n"]);
                solve.program_lines.extend((first_line..).take(text.lines().count()));
            }
            Ok(solve)
        });
        extracted.ok().filter(|solve| !solve.text.is_empty())
    }

    /// Converts a line number in `text` to one in the program. Both count from 1.
    pub fn program_line(&self, own_line: usize) -> usize {
        self.program_lines.get(own_line.saturating_sub(1)).copied().unwrap_or(own_line)
    }

    /// Converts a line number in the program to one in `text`, if that has the line.
    pub fn own_line(&self, program_line: usize) -> Option<usize> {
        Some(self.program_lines.binary_search(&program_line).ok()? + 1)
    }
}

fn is_import(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_))
}

/// Returns the statements that `solve` depends on, in order. Once the checks begin, only
/// definitions count.
pub fn needed<'m>(module: &'m ModModule, usage: &Usage) -> Vec<&'m Stmt> {
    let literal = usage.literal_name();
    let (mut eligible, mut imported, mut in_checks) = (Vec::new(), HashSet::default(), false);
    for statement in &module.body {
        let names = GlobalNames::new(statement);
        let is_definition =
            is_import(statement) || matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_));
        let uses_solve = names.read.contains("solve") && !names.bound.contains("solve");
        in_checks |= !is_definition && (uses_solve || names.read.contains(literal));
        if is_import(statement) {
            imported.extend(&names.bound);
        }
        if is_definition || !(in_checks || names.bound.contains(literal)) {
            eligible.push((statement, names));
        }
    }
    if !eligible.iter().any(|(_, names)| names.bound.contains("solve")) {
        return Vec::new();
    }

    // Always keep the likes of `getcontext().prec = 50`, and imports whose names cannot be seen.
    let configures_module = |statement: &Stmt, names: &GlobalNames| {
        let is_future = statement
            .as_import_from_stmt()
            .is_some_and(|import| import.module.as_deref() == Some("__future__"));
        is_future || names.bound.contains("*") || !names.altered.is_disjoint(&imported)
    };
    let mut is_kept: Vec<_> =
        eligible.iter().map(|(statement, names)| configures_module(statement, names)).collect();
    let mut wanted = vec!["solve"];
    let mut providers: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, (_, names)) in eligible.iter().enumerate() {
        names
            .bound
            .union(&names.altered)
            .for_each(|name| providers.entry(name).or_default().push(at));
        wanted.extend(names.read.iter().filter(|_| is_kept[at]));
    }
    while let Some(name) = wanted.pop() {
        for at in providers.remove(name).unwrap_or_default() {
            if !std::mem::replace(&mut is_kept[at], true) {
                wanted.extend(&eligible[at].1.read);
            }
        }
    }
    let kept = eligible.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    kept.map(|((statement, _), _)| *statement).collect()
}

/// Returns the ranges of the statements that `solve` does not need, or none if there is no `solve`.
pub fn scaffolding(module: &ModModule, needed: &[&Stmt]) -> Vec<Range<usize>> {
    let needed: HashSet<_> = needed.iter().map(Ranged::start).collect();
    let is_unneeded =
        |statement: &&Stmt| !needed.is_empty() && !needed.contains(&statement.start());
    module.body.iter().filter(is_unneeded).map(|statement| statement.range().into()).collect()
}

/// Returns the offset where a candidate's own checks begin, if it is a whole case program. That is
/// its assignment to `fixtures`.
pub fn checks_start(module: &ModModule) -> Option<usize> {
    let binds = |statement: &Stmt, name| GlobalNames::new(statement).bound.contains(name);
    let assigns = |statement: &Stmt| matches!(statement, Stmt::Assign(_) | Stmt::AnnAssign(_));
    let mut after_solve = module.body.iter().skip_while(|statement| !binds(statement, "solve"));
    let literal = after_solve.find(|statement| assigns(statement) && binds(statement, "fixtures"));
    literal.map(|statement| statement.start().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solve_comes_with_what_it_needs_and_no_expected_value() {
        let checks = "fixtures = [[('a', 1, 77)]]\nfor a, x, b in fixtures[N - 1]: check(solve(x))";
        for (before, standalone) in [
            (
                "'Doc'\nimport json, math\nimport re\nN = 1\ndef solve(x): return math.e",
                "import json, math\ndef solve(x): return math.e",
            ),
            (
                "T = {}\nT[1] = 2\nU = [77]\nU.append(77)\ndef solve(x): return T",
                "T = {}\nT[1] = 2\ndef solve(x): return T",
            ),
            ("rows = [77]\ndef solve(rows): return rows", "def solve(rows): return rows"),
            (
                "def f(): return g()\ndef g(): pass\ndef h(): pass\n@f\ndef solve(): pass",
                "def f(): return g()\ndef g(): pass\n@f\ndef solve(): pass",
            ),
            (
                "import sys; sys.setrecursionlimit(9); N = 2\nsolve = abs",
                "import sys\nsys.setrecursionlimit(9)\nsolve = abs",
            ),
            (
                "T = []\ndef solve(x): return T\nT.append(solve(1) == 77)",
                "T = []\ndef solve(x): return T",
            ),
            ("def solve(x): return fixtures", "def solve(x): return fixtures"),
        ] {
            let found = StandaloneSolve::extract(&format!("{before}\n{checks}")).unwrap();
            assert_eq!(found.text.trim_end(), standalone);
        }
        assert!(StandaloneSolve::extract(checks).is_none());
    }

    #[test]
    fn a_line_keeps_its_number_in_the_program() {
        let standalone =
            StandaloneSolve::extract("import re\r\nN = 1\r\n\r\ndef solve(x):\r\n  return re")
                .unwrap();
        assert_eq!([1, 2, 3].map(|line| standalone.program_line(line)), [1, 4, 5]);
    }
}
