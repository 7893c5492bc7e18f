//! The validated URLs of the config.

use serde::Deserialize;
use url::Url;

/// The URL at which a site is served: `http` or `https`, ending in a slash.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl(Url);

impl BaseUrl {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn path(&self) -> &str {
        self.0.path()
    }
}

impl std::str::FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().or(url.query()).or(url.fragment()).is_none()
                && !url.path().starts_with("//")
        };
        let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/')));
        url.ok()
            .filter(is_plain)
            .map(Self)
            .ok_or("a base URL looks like https://example.org/archive/")
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The template of a sign-in link, with `{path}` and `{id}` as placeholders for the case.
#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct SignInUrl(String);

impl SignInUrl {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Fills in the placeholders. Case paths and IDs need no URL escaping.
    pub fn for_case(&self, id: &str, path: &str) -> String {
        self.0.replace("{path}", path).replace("{id}", id)
    }
}

impl TryFrom<String> for SignInUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Self(text.trim().to_owned());
        let sample = url.for_case("id", "path");
        if sample.contains(['{', '}']) {
            return Err("a sign-in URL can hold only the placeholders {path} and {id}");
        }
        let is_web = Url::parse(&sample)
            .is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
        if is_web || sample.starts_with('/') {
            Ok(url)
        } else {
            Err("a sign-in URL starts with https://, mailto: or /")
        }
    }
}
