//! The descriptive fields of a record: everything but its code, fixtures and runs.

use std::sync::Arc;

use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::{Deserialize, Serialize};

use super::{Credit, Value};

/// A text field of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prose {
    Title,
    Category,
    Family,
    EvaluationGroup,
    Abstract,
    Contract,
    RootCause,
    FailedApproach,
    Repair,
    Relevance,
    Limitations,
    Notes,
}

impl Prose {
    pub const ALL: [Self; 12] = [
        Self::Title,
        Self::Category,
        Self::Family,
        Self::EvaluationGroup,
        Self::Abstract,
        Self::Contract,
        Self::RootCause,
        Self::FailedApproach,
        Self::Repair,
        Self::Relevance,
        Self::Limitations,
        Self::Notes,
    ];

    /// The fields that the site's search indexes, besides the title.
    pub const SEARCHED: [Self; 8] = [
        Self::Abstract,
        Self::RootCause,
        Self::FailedApproach,
        Self::Repair,
        Self::Contract,
        Self::Relevance,
        Self::Notes,
        Self::Category,
    ];

    /// Returns the field's name in records, markers, templates and the dataset.
    pub const fn key(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Category => "category",
            Self::Family => "family",
            Self::EvaluationGroup => "evaluation_group",
            Self::Abstract => "abstract",
            Self::Contract => "contract",
            Self::RootCause => "root_cause",
            Self::FailedApproach => "failed_approach",
            Self::Repair => "repair",
            Self::Relevance => "relevance",
            Self::Limitations => "limitations",
            Self::Notes => "notes_markdown",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    Public,
    /// Only members see the case.
    Private,
}

impl Visibility {
    pub fn read(record: &Value) -> Self {
        match record.get("visibility").map(Value::as_str) {
            None | Some(Some("public")) => Self::Public,
            Some(_) => Self::Private,
        }
    }
}

/// A record's descriptive fields. Any may be absent: a marker can withhold most of them, and a
/// withdrawn record needs none.
#[derive(Clone)]
pub struct Fields {
    prose: Vec<(Prose, Arc<str>)>,
    pub variant: Option<i64>,
    /// Whether the mechanism has no other variant, so that pages need not number this one.
    pub is_only_variant: bool,
    pub credit: Credit,
    /// The number of fixtures per stage, according to the record.
    pub checks: Option<i64>,
    pub case_digest: Option<Arc<str>>,
    pub visibility: Visibility,
    pub provenance: Provenance,
    /// The valid corrections, earliest first.
    pub corrections: Vec<Correction>,
}

/// A note that a published case was changed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Correction {
    pub date: Timestamp,
    pub note: String,
}

impl Correction {
    pub const KEY: &str = "corrections";

    /// Reads each of a record's corrections, yielding `None` for one that lacks a date or a note.
    pub fn read_all(record: &Value) -> impl Iterator<Item = Option<Self>> {
        let read = |entry: &Value| {
            let note = Some(entry.text("note")?.trim()).filter(|note| !note.is_empty())?;
            Some(Self { date: read_date(entry.text("date")?)?, note: note.into() })
        };
        let entries =
            record.get(Self::KEY).map(|list| list.items().unwrap_or(std::slice::from_ref(list)));
        entries.unwrap_or_default().iter().map(read)
    }

    pub fn day(&self) -> Date {
        Offset::UTC.to_datetime(self.date).date()
    }
}

#[derive(Clone)]
pub struct Provenance {
    pub python: Option<Arc<str>>,
    pub generated_at: Option<Arc<str>>,
    pub license: Option<Arc<str>>,
}

impl Fields {
    pub fn read(record: &Value) -> Self {
        let prose = |field: Prose| Some((field, record.shared_text(field.key())?));
        let provenance = |key| record.get("provenance")?.shared_text(key);
        let mut corrections: Vec<_> = Correction::read_all(record).flatten().collect();
        corrections.sort_by_key(|correction| correction.date);
        Self {
            corrections,
            prose: Prose::ALL.into_iter().filter_map(prose).collect(),
            variant: record.get("variant").and_then(Value::as_int),
            is_only_variant: record.get("only_variant").and_then(Value::as_bool) == Some(true),
            credit: Credit::read(record),
            checks: record.get("checks").and_then(Value::as_int),
            case_digest: record.shared_text("sha256").filter(|text| !text.trim().is_empty()),
            visibility: Visibility::read(record),
            provenance: Provenance {
                python: provenance("python"),
                generated_at: provenance("generated_at"),
                license: provenance("license"),
            },
        }
    }

    /// Returns a field exactly as the record has it, even if it is blank.
    pub fn verbatim(&self, field: Prose) -> Option<&str> {
        self.prose.iter().find(|(found, _)| *found == field).map(|(_, text)| &**text)
    }

    /// Returns a field, unless it is blank.
    pub fn text(&self, field: Prose) -> Option<&str> {
        self.verbatim(field).filter(|text| !text.trim().is_empty())
    }

    pub fn trimmed(&self, field: Prose) -> Option<&str> {
        self.text(field).map(str::trim)
    }

    /// Returns the evaluation group in lower case, the form in which groups are compared.
    pub fn group(&self) -> Option<String> {
        self.trimmed(Prose::EvaluationGroup).map(str::to_lowercase)
    }
}

impl Provenance {
    /// The path by which a marker withholds [`Self::date`].
    pub const DATE_PATH: &str = "provenance.generated_at";

    /// Returns when the record was generated.
    pub fn date(&self) -> Option<Timestamp> {
        read_date(self.generated_at.as_deref()?)
    }
}

/// Parses a date or time that starts with the year. A time without an offset counts as UTC.
fn read_date(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    if let Ok(timestamp) = text.parse() {
        return Some(timestamp);
    }
    let local = match text.parse() {
        Ok(local) => local,
        Err(_) => Date::strptime("%Y-%m-%d", text.replace(['/', '.'], "-")).ok()?.into(),
    };
    Offset::UTC.to_timestamp(local).ok()
}
