//! What went wrong, where, and what to do about it.

use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Characters of an excerpt kept on each side of the fault.
const EXCERPT_REACH: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub file: Option<Box<str>>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub case: Option<Box<str>>,
    pub message: Box<str>,
    pub remedy: Option<Box<str>>,
    pub excerpt: Option<Box<str>>,
}

impl Problem {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string().into(), ..Self::default() }
    }

    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        let problem = Self::new(format!("cannot {action}: {error}")).file(path);
        match error.kind() {
            std::io::ErrorKind::StorageFull => problem.remedy("free some space and run again"),
            _ => problem,
        }
    }

    /// Names the file, unless a more exact one is named already.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| path.as_ref().to_string_lossy().into());
        self
    }

    pub fn case(mut self, id: &str) -> Self {
        self.case = Some(clip(id, 80).into());
        self
    }

    pub fn remedy(mut self, remedy: impl Display) -> Self {
        self.remedy = Some(remedy.to_string().into());
        self
    }

    /// Takes line, column and excerpt from a byte offset into the file's text.
    pub fn at(mut self, text: &[u8], offset: usize) -> Self {
        let (before, after) = text.split_at(offset.min(text.len()));
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let head = String::from_utf8_lossy(&before[start..]);
        let tail = String::from_utf8_lossy(&after[..end]);
        let column = head.chars().count();
        let kept: String = head.chars().skip(column.saturating_sub(EXCERPT_REACH)).collect();
        let indent = " ".repeat(kept.chars().count());
        let shown = format!("{kept}{}", clip(&tail, EXCERPT_REACH)).replace('\t', " ");
        self.line = u32::try_from(memchr::memchr_iter(b'\n', before).count() + 1).ok();
        self.column = u32::try_from(column + 1).ok();
        self.excerpt = Some(format!("{shown}\n{indent}^").into());
        self
    }

    /// Moves a place inside a record to its place in a file, given the record's first line.
    pub fn below(mut self, first_line: u32) -> Self {
        self.line = Some(self.line.unwrap_or(1).saturating_add(first_line.saturating_sub(1)));
        self
    }

    /// `file:line:column`, as far as each is known.
    pub fn place(&self) -> Option<String> {
        let numbers = [self.line, self.column].into_iter().flatten();
        Some(numbers.fold(self.file.as_deref()?.to_owned(), |text, n| format!("{text}:{n}")))
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for prefix in [self.place().as_deref(), self.case.as_deref()].into_iter().flatten() {
            write!(f, "{prefix}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// Everything that one run found wrong.
#[derive(Clone, Debug, Default)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }

    /// Keeps the error and carries on, so that one run reports every problem.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|problems| self.0.extend(problems.into().0)).ok()
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// Shortens text to `limit` characters and an ellipsis.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// "1 case", "12,000 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}
