//! Errors and warnings: what went wrong, where, and what to do about it.
//!
//! Code branches on a problem's typed fields, never on its message.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::words::clip;
use super::{CaseId, Hidden, Stage, keys};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// How many characters an excerpt keeps on each side of the fault.
const EXCERPT_CONTEXT: usize = 60;

/// The category of a problem. The names are part of `check --format json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The command asks for something that is not there, or cannot be done.
    Usage,
    /// The machine failed: a disk, a port, a thread.
    System,
    /// A file is not well-formed UTF-8, JSON, TOML or Python.
    Syntax,
    /// Input is past a stated size or depth.
    Limit,
    /// A field or a file is missing, or has the wrong type or value.
    Shape,
    /// A marker cannot be honoured, or a withheld repair would be given away.
    Gating,
    /// Two cases or files have the same name.
    Clash,
    /// A file changed between two readings.
    Changed,
    /// Python cannot be started.
    Interpreter,
    /// A stage was not run, and has no usable recording.
    NoEvidence,
    /// The witnesses of a stage disagree.
    Contradiction,
    /// The two failing stages do not fail, the repair does not pass, or their fixtures differ.
    Unsound,
    /// The repair fails a hidden check. The message never quotes the check.
    HiddenCheck,
    /// A stage failed before it reached its bug.
    NotReached,
    /// A program is not deterministic.
    Flaky,
    Template,
    Link,
    /// An output folder does not belong to Casebook.
    Output,
    /// A publish target refuses a request, or is misconfigured.
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// The withholdable content that a problem's text may disclose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disclosure {
    Nothing,
    /// The repair's answers, error output, source or digest.
    Repair,
    /// Any field, because the excerpt quotes a line of a case's file.
    Excerpt,
}

/// The part of a record that a problem is about, from which an authored mechanism's file and line
/// are found. Positions count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FaultyPart {
    Field(&'static str),
    /// This text in the notes.
    Notes(String),
    Fixture {
        variant: usize,
        at: usize,
    },
    /// A fixture's expected value.
    Expected {
        variant: usize,
        at: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub file: Option<Box<str>>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub case: Option<Box<str>>,
    pub message: Box<str>,
    pub remedy: Option<Box<str>>,
    pub excerpt: Option<Box<str>>,
    pub kind: Kind,
    pub severity: Severity,
    pub stage: Option<Stage>,
    /// A line number in the program of `stage`.
    pub program_line: Option<u32>,
    pub reveals: Disclosure,
    #[serde(skip)]
    pub part: Option<Box<FaultyPart>>,
}

impl Problem {
    pub fn error(kind: Kind, message: impl Display) -> Self {
        Self {
            file: None,
            line: None,
            column: None,
            case: None,
            message: mask_keys(&message.to_string()).into(),
            remedy: None,
            excerpt: None,
            kind,
            severity: Severity::Error,
            stage: None,
            program_line: None,
            reveals: Disclosure::Nothing,
            part: None,
        }
    }

    pub fn warning(kind: Kind, message: impl Display) -> Self {
        Self { severity: Severity::Warning, ..Self::error(kind, message) }
    }

    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        let problem = Self::error(Kind::System, format!("cannot {action}: {error}")).file(path);
        match error.kind() {
            std::io::ErrorKind::StorageFull => problem.remedy("free some space and run again"),
            _ => problem,
        }
    }

    pub fn changed(path: &Path) -> Self {
        Self::error(Kind::Changed, "the file changed while it was being read")
            .file(path)
            .remedy("run again")
    }

    pub fn not_utf8(bytes: &[u8], error: std::str::Utf8Error) -> Self {
        Self::error(Kind::Syntax, "the text is not UTF-8")
            .at(bytes, error.valid_up_to())
            .remedy("save the file as UTF-8")
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Sets the file, unless one is set already.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| path.as_ref().to_string_lossy().into());
        self
    }

    pub fn case(mut self, id: &str) -> Self {
        self.case = Some(clip(id, 80).into());
        self
    }

    pub fn case_id(&self) -> Option<CaseId> {
        self.case.as_deref()?.parse().ok()
    }

    /// Tells whether the problem may concern one of `ids`. One that names no case may concern any.
    pub fn is_about_any(&self, ids: &BTreeSet<CaseId>) -> bool {
        self.case_id().is_none_or(|id| ids.contains(&id))
    }

    /// Sets the stage. A problem with the `fixed` stage is assumed to quote the repair.
    pub fn stage(mut self, stage: Stage) -> Self {
        self.stage = Some(stage);
        if stage == Stage::Fixed {
            self.reveals = Disclosure::Repair;
        }
        self
    }

    pub fn about(mut self, part: FaultyPart) -> Self {
        self.part = Some(part.into());
        self
    }

    /// Sets the line of the stage's program, and quotes it as the excerpt.
    pub fn in_program(self, source: &str, line: Option<u32>) -> Self {
        let text = line.and_then(|line| source.lines().nth((line as usize).checked_sub(1)?));
        let excerpt = text.map(|text| clip(&mask_keys(text.trim()), 3 * EXCERPT_CONTEXT).into());
        Self { excerpt, program_line: line, ..self }
    }

    pub fn remedy(mut self, remedy: impl Display) -> Self {
        self.remedy = Some(remedy.to_string().into());
        self
    }

    /// Sets the line, column and excerpt from a byte offset into the file's text.
    pub fn at(mut self, text: &[u8], offset: usize) -> Self {
        let (before, after) = text.split_at(offset.min(text.len()));
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line_end = memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let line = keys::masked(&text[line_start..before.len() + line_end]);
        let (head, tail) = line.split_at(before.len() - line_start);
        let [head, tail] = [head, tail].map(String::from_utf8_lossy);
        let column = head.chars().count();
        self.line = u32::try_from(memchr::memchr_iter(b'\n', before).count() + 1).ok();
        self.column = u32::try_from(column + 1).ok();

        let kept: String = head.chars().skip(column.saturating_sub(EXCERPT_CONTEXT)).collect();
        let indent = " ".repeat(kept.chars().count());
        let shown = format!("{kept}{}", clip(&tail, EXCERPT_CONTEXT)).replace('\t', " ");
        let has_hidden_checks = memchr::memmem::find(text, Hidden::FORMAT.as_bytes()).is_some();
        self.excerpt = (!has_hidden_checks).then(|| format!("{shown}\n{indent}^").into());
        self
    }

    /// Converts a line number within a record to one within its file, given the record's first line.
    pub fn offset_line(mut self, first_line: u32) -> Self {
        self.line = Some(self.line.unwrap_or(1).saturating_add(first_line.saturating_sub(1)));
        self
    }

    /// Returns `file:line:column`, leaving out the numbers that are unknown.
    pub fn location(&self) -> Option<String> {
        let numbers = [self.line, self.column].into_iter().flatten();
        Some(numbers.fold(self.file.as_deref()?.to_owned(), |text, n| format!("{text}:{n}")))
    }
}

fn mask_keys(text: &str) -> String {
    String::from_utf8_lossy(&keys::masked(text.as_bytes())).into()
}

/// A list of problems, to be reported together.
#[derive(Clone, Debug, Default)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns `value` if the list is empty, and the list as an error otherwise.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }

    /// Returns a result's value, or adds its error to the list, so that every problem is reported.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|problems| self.extend(problems.into())).ok()
    }

    pub fn map(self, change: impl FnMut(Problem) -> Problem) -> Self {
        self.into_iter().map(change).collect()
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl From<Vec<Problem>> for Problems {
    fn from(problems: Vec<Problem>) -> Self {
        Self(problems)
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        self.0.extend(problems);
    }
}

impl FromIterator<Problem> for Problems {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        Self(problems.into_iter().collect())
    }
}

impl IntoIterator for Problems {
    type Item = Problem;
    type IntoIter = std::vec::IntoIter<Problem>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
