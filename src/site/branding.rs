//! The settings that customise the built-in theme: accent colour, logo and header links.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::system::files;

/// The URL schemes that a link may have. Any other could run a script.
pub const LINK_SCHEMES: [&str; 5] = ["http", "https", "mailto", "sms", "tel"];

/// The accent colour, as three or six hexadecimal digits.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Accent(String);

impl Accent {
    pub fn as_css(&self) -> String {
        format!("#{}", self.0)
    }
}

impl TryFrom<String> for Accent {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.trim().trim_start_matches('#').to_ascii_lowercase();
        let is_colour =
            matches!(digits.len(), 3 | 6) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_colour.then_some(Self(digits)).ok_or("an accent is a colour such as \"#0a7d5c\"")
    }
}

/// The logo's path inside `static/`. The config may give it with or without that prefix.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Logo(String);

impl Logo {
    pub fn path(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Logo {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let path = text.trim().replace('\\', "/");
        let path = path.trim_start_matches("./").trim_start_matches('/');
        let path = path.strip_prefix("static/").unwrap_or(path);
        files::is_plain_path(path)
            .then(|| Self(path.into()))
            .ok_or("a logo is a file in static/, such as \"logo.svg\"")
    }
}

/// Where a link in the config leads.
#[derive(Clone, Debug, Hash, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct LinkTarget {
    pub url: String,
    /// Whether `url` is relative to the site's root.
    pub is_internal: bool,
}

impl TryFrom<String> for LinkTarget {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        let url = url.trim();
        let is_external = Url::parse(url).is_ok_and(|url| LINK_SCHEMES.contains(&url.scheme()));
        match url.strip_prefix('/') {
            Some(path) if !path.starts_with(['/', '\\']) => {
                Ok(Self { url: format!("./{path}"), is_internal: true })
            }
            _ if is_external => Ok(Self { url: url.into(), is_internal: false }),
            _ => Err(
                "a link's URL starts with https://, mailto:, tel:, or / for a page of this site",
            ),
        }
    }
}

/// An extra link in the page header.
#[derive(Clone, Debug, Hash, Deserialize, Serialize)]
#[serde(try_from = "WrittenLink")]
pub struct HeaderLink {
    pub title: String,
    #[serde(flatten)]
    pub target: LinkTarget,
}

/// A header link as the config gives it, before validation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLink {
    title: String,
    url: String,
}

impl TryFrom<WrittenLink> for HeaderLink {
    type Error = &'static str;

    fn try_from(WrittenLink { title, url }: WrittenLink) -> Result<Self, Self::Error> {
        match title.trim() {
            "" => Err("a link needs a title"),
            title => Ok(Self { title: title.into(), target: url.try_into()? }),
        }
    }
}
