//! The config file, `casebook.toml`. Every key is optional, and an unknown one is an error.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};

use super::{Accent, BaseUrl, HeaderLink, LinkTarget, Logo, SignInUrl, TargetSettings};
use crate::model::{CaseId, Kind, Problem, Problems, Result};
use crate::system::files;

pub const FILE: &str = "casebook.toml";
/// The most bad settings that are reported. Each costs a parse of the whole file.
const MAX_ERRORS: usize = 10;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "non_empty_title")]
    pub title: String,
    pub description: String,
    pub logo: Option<Logo>,
    pub accent: Option<Accent>,
    pub footer: Option<String>,
    pub links: Vec<HeaderLink>,
    pub base_url: Option<BaseUrl>,
    pub member_base_url: Option<BaseUrl>,
    pub sign_in_url: Option<SignInUrl>,
    /// Where a visitor can ask for an invitation.
    pub invitation_url: Option<LinkTarget>,
    /// Whether a stage that nothing ran is an error.
    pub deny_recorded_only: bool,
    /// What the IDs of new mechanisms start with.
    #[serde(deserialize_with = "id_prefix")]
    pub id_prefix: Option<String>,
    pub limits: Limits,
    pub programs: ProgramLimits,
    pub downloads: Downloads,
    pub practice: Practice,
    /// The publish targets, by name.
    pub publish: BTreeMap<String, TargetSettings>,
}

fn non_empty_title<'d, D: Deserializer<'d>>(setting: D) -> Result<String, D::Error> {
    let title = String::deserialize(setting)?;
    if title.trim().is_empty() { Err(de::Error::custom("`title` is empty")) } else { Ok(title) }
}

/// Deserializes a prefix, and ends it with `-` unless it has that or `_` already.
fn id_prefix<'d, D: Deserializer<'d>>(setting: D) -> Result<Option<String>, D::Error> {
    let mut prefix = String::deserialize(setting)?.trim().to_owned();
    if !prefix.ends_with(['-', '_']) {
        prefix.push('-');
    }
    let rule = "`id_prefix` is up to 50 letters, digits, `-` and `_`, such as \"BUG\"";
    let is_valid = prefix.len() <= 51 && CaseId::parse(&format!("{prefix}00001")).is_ok();
    if is_valid { Ok(Some(prefix)) } else { Err(de::Error::custom(rule)) }
}

impl Config {
    /// Returns where the header's links and the invitation link lead.
    pub fn link_targets(&self) -> impl Iterator<Item = &LinkTarget> {
        self.links.iter().map(|link| &link.target).chain(&self.invitation_url)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            title: "Failure Map".into(),
            description:
                "An archive of small, executable bugs. Each case shows a failure, a plausible fix \
                that does not work, and the repair that does."
                    .into(),
            logo: None,
            accent: None,
            footer: None,
            links: Vec::new(),
            base_url: None,
            member_base_url: None,
            sign_in_url: None,
            invitation_url: None,
            deny_recorded_only: false,
            id_prefix: None,
            limits: Limits::default(),
            programs: ProgramLimits::default(),
            downloads: Downloads::default(),
            practice: Practice::default(),
            publish: BTreeMap::new(),
        }
    }
}

/// Size limits on the input.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub record_mb: u32,
    /// The limit on a `.json` file, which is read whole. A `.jsonl` file is streamed, and has none.
    pub file_mb: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { record_mb: 8, file_mb: 512 }
    }
}

/// The downloads that are written beside each case's page.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Deserialize)]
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

/// The settings for running cases in a reader's browser.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Practice {
    /// Pyodide's folder, from the site's root. Without it the site has no practice.
    pub runtime: Option<PathBuf>,
}

/// Resource limits on one run of a Python program.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProgramLimits {
    pub seconds: Seconds,
    pub memory_mb: NonZeroU32,
    pub output_mb: NonZeroU32,
    pub scratch_mb: NonZeroU32,
}

impl Default for ProgramLimits {
    fn default() -> Self {
        Self {
            seconds: Seconds(Duration::from_secs(5)),
            memory_mb: const { NonZeroU32::new(512).unwrap() },
            output_mb: NonZeroU32::MIN,
            scratch_mb: const { NonZeroU32::new(16).unwrap() },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(Duration);

impl Seconds {
    pub fn get(self) -> f64 {
        self.0.as_secs_f64()
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        if !(0.01..=86_400.0).contains(&seconds) {
            return Err("a time limit is from 0.01 to 86400 seconds");
        }
        Ok(Self(Duration::from_secs_f64(seconds)))
    }
}

impl Config {
    /// Reads the config, and reports several bad settings at once. A missing file gives defaults.
    pub fn load(path: &Path) -> Result<Self, Problems> {
        if !path.exists() && !path.is_symlink() {
            return Ok(Self::default());
        }
        let mut text = files::read_text(path)?;
        let mut problems = Problems::default();
        // The parser stops at its first error, so a bad setting is taken out to reach the next.
        while problems.0.len() < MAX_ERRORS {
            let problem = match from_toml(&text, 0..text.len()) {
                Ok(config) => return problems.or(config),
                Err(problem) => problem.file(path),
            };
            let rest = problem.line.and_then(|line| without_setting(&text, line));
            problems.push(problem);
            match rest {
                Some(rest) => text = rest,
                None => break,
            }
        }
        Err(problems)
    }
}

/// Returns the text with one line blanked, or `None` unless that line is a whole setting.
fn without_setting(text: &str, line_number: u32) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let line = lines.get_mut((line_number as usize).checked_sub(1)?)?;
    if !line.contains('=') {
        return None;
    }
    *line = "";
    Some(lines.join("\n")).filter(|rest| rest.parse::<toml::Table>().is_ok())
}

/// Parses the TOML in a range of `text`. An error's position counts from the start of `text`.
pub fn from_toml<T: DeserializeOwned>(text: &str, range: std::ops::Range<usize>) -> Result<T> {
    toml::from_str(&text[range.clone()]).map_err(|error| {
        Problem::error(Kind::Shape, error.message().trim().replace('\n', "; "))
            .at(text.as_bytes(), range.start + error.span().map_or(0, |span| span.start))
            .remedy("correct or remove this setting")
    })
}
