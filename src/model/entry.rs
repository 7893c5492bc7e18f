//! A record's entry in the archive's index: its location and its finding.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Digest, Finding, Problem, Severity};

/// A file that records are read from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// A JSON file with one record or an array of records.
    Json(PathBuf),
    /// A JSON Lines file.
    Lines(PathBuf),
    /// The `case.md` of an authored mechanism.
    Authored(PathBuf),
}

impl Source {
    pub fn path(&self) -> &Path {
        let (Self::Json(path) | Self::Lines(path) | Self::Authored(path)) = self;
        path
    }

    /// Returns the same kind of source with another path.
    pub fn with_path(&self, path: PathBuf) -> Self {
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

/// The position of a record in its source. In an authored mechanism, `offset` counts variants.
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
    /// The digest of the record's bytes.
    pub digest: Digest,
    pub finding: Arc<Finding>,
}

impl Entry {
    /// Returns the finding's problems of one severity, with their locations filled in.
    pub fn problems(&self, severity: Severity) -> impl Iterator<Item = Problem> {
        let problems = self.finding.problems.iter();
        problems
            .filter(move |problem| problem.severity == severity)
            .map(|problem| self.locate(problem.clone()))
    }

    /// Adds this record's ID to a problem, and its file and line unless the problem has its own.
    pub fn locate(&self, mut problem: Problem) -> Problem {
        // An authored program starts with its stage's file, so their line numbers agree.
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

    /// Returns `file` or `file:line`.
    pub fn location(&self) -> String {
        let file = self.source.path().display();
        self.line().map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
    }

    /// Returns the record's first line, or `None` if the file name alone locates it.
    fn line(&self) -> Option<u32> {
        let first_shown_line = if matches!(*self.source, Source::Lines(_)) { 1 } else { 2 };
        (self.span.line >= first_shown_line).then_some(self.span.line)
    }
}
