//! The front matter of `case.md`, and the record fields that it stands for.

use serde::{Deserialize, Deserializer, de};

use super::stages::CallOptions;
use crate::load::python::entry;
use crate::model::{Call, Marker, Value, is_web_url};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    /// The ID of the first variant.
    id: String,
    title: String,
    category: String,
    contract: String,
    root_cause: String,
    family: Option<String>,
    evaluation_group: Option<String>,
    solver: Option<String>,
    r#abstract: Option<String>,
    failed_approach: Option<String>,
    repair: Option<String>,
    relevance: Option<String>,
    limitations: Option<String>,
    date: Option<Date>,
    license: Option<String>,
    #[serde(default, deserialize_with = "web_url")]
    source: Option<String>,
    #[serde(default, deserialize_with = "texts")]
    authors: Vec<String>,
    #[serde(default, deserialize_with = "texts")]
    tags: Vec<String>,
    #[serde(default, deserialize_with = "non_null")]
    visibility: Option<String>,
    #[serde(default, deserialize_with = "non_null")]
    withdrawn: Option<String>,
    #[serde(default, deserialize_with = "non_null")]
    member_only: Option<toml::Value>,
    open_copy_of: Option<String>,
    #[serde(default)]
    corrections: Vec<Correction>,
    #[serde(default, deserialize_with = "entry_name")]
    entry: Option<String>,
    call: Option<Call>,
    #[serde(default)]
    keeps_input: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Correction {
    date: Date,
    note: String,
}

/// Deserializes a field that must have a value if it is present. YAML allows an empty field, and an
/// empty privacy field would publish what it was meant to withhold.
fn non_null<'d, D: Deserializer<'d>, T: Deserialize<'d>>(field: D) -> Result<Option<T>, D::Error> {
    let empty = || de::Error::custom("`member_only`, `visibility` and `withdrawn` need a value");
    Option::deserialize(field)?.map(Some).ok_or_else(empty)
}

fn web_url<'d, D: Deserializer<'d>>(field: D) -> Result<Option<String>, D::Error> {
    checked_text(field, is_web_url, "`source` is a URL that starts with https:// or http://")
}

fn entry_name<'d, D: Deserializer<'d>>(field: D) -> Result<Option<String>, D::Error> {
    checked_text(field, entry::is_well_formed, "`entry` is a function's name, or `Class.method`")
}

fn checked_text<'d, D: Deserializer<'d>>(
    field: D,
    is_valid: fn(&str) -> bool,
    rule: &str,
) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(field)?.map(|text| text.trim().to_owned());
    match text.filter(|text| !text.is_empty()) {
        Some(text) if !is_valid(&text) => Err(de::Error::custom(rule)),
        text => Ok(text),
    }
}

/// Deserializes a list of texts. One text alone is a list of one.
fn texts<'d, D: Deserializer<'d>>(field: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of texts, each in quotes")]
    enum Texts {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Option::deserialize(field)? {
        None => Vec::new(),
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Many(texts)) => texts,
    })
}

/// A TOML date, or the same in quotes.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Date(String);

impl TryFrom<toml::Value> for Date {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = match value {
            toml::Value::Datetime(date) => date.to_string(),
            other => other.as_str().unwrap_or_default().trim().replace('/', "-"),
        };
        let is_date =
            text.parse::<jiff::civil::Date>().is_ok() || text.parse::<jiff::Timestamp>().is_ok();
        is_date.then_some(Self(text)).ok_or("write the date as year-month-day, such as 2026-09-29")
    }
}

impl Fields {
    pub fn call_options(&self) -> CallOptions {
        CallOptions { entry: self.entry.clone(), call: self.call, keeps_input: self.keeps_input }
    }

    /// Returns the record fields that all of the mechanism's variants share.
    pub fn record(self, folder_name: &str, notes: &str) -> Value {
        let texts = [
            ("id", Some(self.id)),
            ("title", Some(self.title)),
            ("category", Some(self.category)),
            ("family", self.family.or(Some(folder_name.into()))),
            ("evaluation_group", self.evaluation_group),
            ("abstract", self.r#abstract),
            ("contract", Some(self.contract)),
            ("root_cause", Some(self.root_cause)),
            ("failed_approach", self.failed_approach),
            ("repair", self.repair),
            ("relevance", self.relevance),
            ("limitations", self.limitations),
            ("notes_markdown", (!notes.is_empty()).then(|| notes.into())),
            ("solver", self.solver),
            ("source", self.source),
            ("visibility", self.visibility),
            ("withdrawn", self.withdrawn),
            ("open_copy_of", self.open_copy_of),
        ];
        let provenance =
            [("generated_at", self.date.map(|date| date.0)), ("license", self.license)];
        let mut record = text_dict(texts).with("provenance", text_dict(provenance));
        for (key, texts) in [("authors", self.authors), ("tags", self.tags)] {
            if !texts.is_empty() {
                record = record.with(key, texts);
            }
        }
        if !self.corrections.is_empty() {
            let entry = |Correction { date, note }| {
                text_dict([("date", Some(date.0)), ("note", Some(note))])
            };
            record = record
                .with("corrections", self.corrections.into_iter().map(entry).collect::<Value>());
        }
        match self.member_only {
            None | Some(toml::Value::Boolean(false)) => record,
            Some(toml::Value::Boolean(true)) => {
                record.with("member_only", Marker::for_repair().to_value())
            }
            Some(marker) => record.with("member_only", marker_value(marker)),
        }
    }
}

/// Makes a dict of the texts that are present, each trimmed.
fn text_dict<const N: usize>(texts: [(&str, Option<String>); N]) -> Value {
    Value::dict(texts.into_iter().filter_map(|(name, text)| Some((name, text?.trim().into()))))
}

fn marker_value(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Array(items) => items.into_iter().map(marker_value).collect(),
        toml::Value::Table(table) => Value::Dict(
            table.into_iter().map(|(key, value)| (key.into(), marker_value(value))).collect(),
        ),
        // No other type is valid in a marker, so any value that loading refuses will do.
        _ => Value::Bool(true),
    }
}
