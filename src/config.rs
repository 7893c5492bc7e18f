//! `casebook.toml`. Every key is optional, and an unknown one is an error.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::files;
use crate::problem::{Problem, Problems, Result};

pub const FILE: &str = "casebook.toml";
/// Each costs a parse of the whole file.
const REPORTED_SETTINGS: usize = 10;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub title: String,
    pub description: String,
    pub base_url: Option<BaseUrl>,
    pub member_base_url: Option<BaseUrl>,
    pub sign_in_url: Option<SignInUrl>,
    /// Whether a stage that nothing ran is an error.
    pub deny_recorded_only: bool,
    pub limits: Limits,
    pub programs: ProgramLimits,
    pub downloads: Downloads,
    /// Targets, by name.
    pub publish: BTreeMap<String, crate::publish::Settings>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            title: "Failure Map".into(),
            description:
                "An archive of small, executable bugs. Each case shows a failure, a plausible fix \
                that does not work, and the repair that does."
                    .into(),
            base_url: None,
            member_base_url: None,
            sign_in_url: None,
            deny_recorded_only: false,
            limits: Limits::default(),
            programs: ProgramLimits::default(),
            downloads: Downloads::default(),
            publish: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub record_mb: u32,
    /// A `.json` file is held in memory whole; a `.jsonl` file is streamed, and has no limit.
    pub file_mb: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { record_mb: 8, file_mb: 512 }
    }
}

/// Which files stand beside each case's page.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Downloads {
    pub json: bool,
    pub zip: bool,
}

impl Default for Downloads {
    fn default() -> Self {
        Self { json: true, zip: true }
    }
}

/// What one run of a Python program may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProgramLimits {
    pub seconds: Seconds,
    pub memory_mb: NonZeroU32,
    pub output_mb: NonZeroU32,
}

impl Default for ProgramLimits {
    fn default() -> Self {
        Self {
            seconds: Seconds(5.0),
            memory_mb: NonZeroU32::MIN.saturating_add(511),
            output_mb: NonZeroU32::MIN,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(f64);

impl Seconds {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        (0.01..=86_400.0)
            .contains(&seconds)
            .then_some(Self(seconds))
            .ok_or("a time limit is from 0.01 to 86400 seconds")
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, Problems> {
        if !path.exists() && !path.is_symlink() {
            return Ok(Self::default());
        }
        let (mut text, mut problems) = (files::read_text(path)?, Problems::default());
        // The parser stops at its first error, so a bad setting's line is blanked to reach the next.
        loop {
            let problem = match from_toml(&text, 0..text.len()) {
                Ok(config) => return problems.or(config),
                Err(problem) => problem.file(path),
            };
            let at = problem.line.unwrap_or(0) as usize;
            let rest: Vec<_> = (1..)
                .zip(text.lines())
                .map(|(number, line)| if number == at { "" } else { line })
                .collect();
            let is_setting =
                text.lines().nth(at.wrapping_sub(1)).is_some_and(|line| line.contains('='));
            problems.0.push(problem);
            text = rest.join("\n");
            if !is_setting
                || problems.0.len() >= REPORTED_SETTINGS
                || text.parse::<toml::Table>().is_err()
            {
                return Err(problems);
            }
        }
    }
}

/// Parses the TOML in one part of `text`; an error's place is counted from the top of `text`.
pub fn from_toml<T: DeserializeOwned>(text: &str, part: std::ops::Range<usize>) -> Result<T> {
    toml::from_str(&text[part.clone()]).map_err(|error| {
        Problem::new(error.message().trim().replace('\n', "; "))
            .at(text.as_bytes(), part.start + error.span().map_or(0, |span| span.start))
            .remedy("correct or remove this setting")
    })
}

/// Where a site is served: `http` or `https`, ending in a slash.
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
        let plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().or(url.query()).or(url.fragment()).is_none()
                && !url.path().starts_with("//")
        };
        let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/')));
        url.ok().filter(plain).map(Self).ok_or("a base URL looks like https://example.org/archive/")
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A link in which `{path}` and `{id}` stand for the case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SignInUrl(String);

impl SignInUrl {
    /// Case paths and IDs hold nothing that a URL would have to escape.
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
