//! A case's permanent ID, which is also part of its path.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::names::is_device_name;
use super::words::clip;
use super::{Kind, Problem, Result};

const LENGTH_LIMIT: usize = 64;

/// An ID of letters, digits, `-` and `_`. IDs sort by prefix and then by number, ignoring case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseId(Box<str>);

impl CaseId {
    pub fn parse(text: &str) -> Result<Self> {
        let id = Self(text.into());
        let is_safe = text.len() <= LENGTH_LIMIT
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
            && !is_device_name(&id.lower())
            && !is_device_name(&id.shard());
        if is_safe {
            return Ok(id);
        }
        let message = format!("the ID \"{}\" is not safe as a file name", clip(text, 80));
        Err(Problem::error(Kind::Shape, message).remedy(format!(
            "use up to {LENGTH_LIMIT} letters, digits, `-` and `_`, starting with a letter or digit, as in FA-79866"
        )))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn lower(&self) -> String {
        self.0.to_ascii_lowercase()
    }

    /// Returns the name of the case's folder, which holds at most a thousand numbered cases.
    pub fn shard(&self) -> String {
        match &self.0[..self.0.len().saturating_sub(3)] {
            "" => "_".into(),
            head => head.to_ascii_lowercase(),
        }
    }

    /// Splits the ID into its prefix and trailing digits, such as `FA-` and `00042`.
    pub fn parts(&self) -> (&str, &str) {
        self.0.split_at(self.0.bytes().rposition(|b| !b.is_ascii_digit()).map_or(0, |at| at + 1))
    }

    /// Returns the ID whose number is `steps` higher, with the same padding.
    pub fn after(&self, steps: usize) -> Result<Self> {
        let (prefix, digits) = self.parts();
        let Some(number) = digits.parse().ok().and_then(|number| steps.checked_add(number)) else {
            let message = format!("the ID {self} does not end in a number that can be counted on");
            return Err(Problem::error(Kind::Shape, message)
                .remedy("use an ID such as FA-90001; each further variant takes the next number"));
        };
        Self::parse(&format!("{prefix}{number:0width$}", width = digits.len()))
    }
}

impl std::str::FromStr for CaseId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text.trim()).map_err(|_| "an ID looks like FA-79866".into())
    }
}

impl Ord for CaseId {
    fn cmp(&self, other: &Self) -> Ordering {
        let ((prefix, digits), (other_prefix, other_digits)) = (self.parts(), other.parts());
        let lower = |byte: u8| byte.to_ascii_lowercase();
        (prefix.bytes().map(lower).cmp(other_prefix.bytes().map(lower)))
            .then_with(|| (digits.len(), digits).cmp(&(other_digits.len(), other_digits)))
    }
}

impl PartialOrd for CaseId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for CaseId {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for CaseId {}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
