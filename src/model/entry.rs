//! One record's line in the archive's index: where it is, and what was found in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Digest, Finding, Problem, Severity};

/// Something that yields records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// One record, or an array of them.
    Json(PathBuf),
    /// One record a line.
    Lines(PathBuf),
    /// The `case.md` of an authored mechanism.
    Authored(PathBuf),
}

impl Source {
    pub fn path(&self) -> &Path {
        let (Self::Json(path) | Self::Lines(path) | Self::Authored(path)) = self;
        path
    }

    /// The same kind of source, at another path.
    pub fn at(&self, path: PathBuf) -> Self {
        match self {
            Self::Json(_) => Self::Json(path),
            Self::Lines(_) => Self::Lines(path),
            Self::Authored(_) => Self::Authored(path),
        }
    }

    pub fn mechanism_folder(&self) -> Option<&Path> {
        if let Self::Authored(case_file) = self { case_file.parent() } else { None }
    }

    pub fn is_authored(&self) -> bool {
        matches!(self, Self::Authored(_))
    }
}

/// Where a record lies in its source. In an authored mechanism, `offset` counts variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub offset: u64,
    pub length: u64,
    pub line: u32,
}

#[derive(Clone)]
pub struct Entry {
    pub source: Arc<Source>,
    pub span: Span,
    /// Of the record's bytes.
    pub digest: Digest,
    pub finding: Arc<Finding>,
}

impl Entry {
    /// The finding's problems of one severity, each in its place.
    pub fn problems(&self, severity: Severity) -> impl Iterator<Item = Problem> {
        let problems = self.finding.problems.iter();
        problems
            .filter(move |problem| problem.severity == severity)
            .map(|problem| self.blame(problem.clone()))
    }

    /// Fills in this record's file, line and ID, where the problem has none more exact.
    pub fn blame(&self, mut problem: Problem) -> Problem {
        // An authored program starts with its stage's file, line for line.
        if let (Source::Authored(case_file), Some(stage), Some(line)) =
            (&*self.source, problem.stage, problem.program_line)
        {
            problem.line = Some(line);
            problem = problem.file(case_file.with_file_name(format!("{stage}.py")));
        }
        if problem.file.is_none() && problem.line.is_none() {
            problem.line = self.line();
        }
        if let Some(id) = self.finding.id() {
            problem = problem.case(id.as_str());
        }
        problem.file(self.source.path())
    }

    /// `file`, or `file:line`.
    pub fn place(&self) -> String {
        let file = self.source.path().display();
        self.line().map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
    }

    /// Absent if the record is its whole file.
    fn line(&self) -> Option<u32> {
        let first_worth_naming = if matches!(*self.source, Source::Lines(_)) { 1 } else { 2 };
        (self.span.line >= first_worth_naming).then_some(self.span.line)
    }
}
