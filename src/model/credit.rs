//! Where a case's code came from, and on what terms.

use std::sync::Arc;

use super::Value;

/// A record's credit fields. An imported record may use these names for other things, and a value
/// of another shape is then republished but not shown.
#[derive(Clone, Default)]
pub struct Credit {
    /// The URL of the original.
    pub source: Option<Arc<str>>,
    pub authors: Vec<String>,
    pub tags: Vec<String>,
    /// The whole licence, with its copyright line.
    pub license_text: Option<Arc<str>>,
}

impl Credit {
    pub const TAGS_KEY: &str = "tags";
    pub const KEYS: [&str; 4] = ["source", "authors", Self::TAGS_KEY, "license_text"];

    pub fn read(record: &Value) -> Self {
        let texts = |key| {
            let value = record.get(key);
            let items = value.map(|value| value.items().unwrap_or(std::slice::from_ref(value)));
            let texts = items.unwrap_or_default().iter().filter_map(Value::as_str).map(str::trim);
            texts.filter(|text| !text.is_empty()).map(String::from).collect()
        };
        Self {
            source: record
                .text("source")
                .map(str::trim)
                .filter(|url| is_web_url(url))
                .map(Arc::from),
            authors: texts("authors"),
            tags: texts(Self::TAGS_KEY),
            license_text: record.shared_text("license_text").filter(|text| !text.trim().is_empty()),
        }
    }
}

/// Tells whether a text is an `http` or `https` URL, and so is safe to link to.
pub fn is_web_url(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c.is_control())
        && text.contains("://")
        && url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}
