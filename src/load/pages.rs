//! Loads the site's own Markdown pages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::front_matter::{FrontMatter, Syntax};
use super::marker::PRIVACY_FIELDS;
use crate::model::{Kind, Problem, Problems, Result};
use crate::system::files;

const SETTINGS: [&str; 3] = ["title", "description", "weight"];

/// A page's front matter.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The page's title. The default is its first heading, or else the file's name.
    pub title: Option<String>,
    pub description: Option<String>,
    /// The page's position in the header, lowest first. Pages without one come last.
    pub weight: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Page {
    pub file: PathBuf,
    /// The path under the pages folder, without `.md`.
    pub name: String,
    pub settings: Settings,
    pub text: String,
    pub body_start: usize,
    pub warning: Option<Problem>,
}

pub fn load(folder: &Path, problems: &mut Problems) -> Vec<Page> {
    let mut found = files::walk_within(folder, problems);
    found.retain(|file| files::has_extension(&file.path, "md"));
    let pages = found
        .iter()
        .map(|file| page(&file.name, &file.path).map_err(|problem| problem.file(&file.path)));
    pages.filter_map(|page| problems.keep(page)).collect()
}

fn page(name: &str, file: &Path) -> Result<Page> {
    let text = files::read_text(file)?;
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let mut page = Page { file: file.into(), name, ..Page::default() };
    if let Some(front_matter) = FrontMatter::find(&text)? {
        match unknown_field(&front_matter, &text)? {
            Some(problem) if problem.is_error() => return Err(problem),
            warning => page.warning = warning.map(|warning| warning.file(file)),
        }
        (page.settings, page.body_start) = (front_matter.parse()?, front_matter.body_start);
    }
    Ok(Page { text, ..page })
}

/// Returns an error or a warning if the front matter has fields that a page cannot set.
fn unknown_field(front_matter: &FrontMatter, text: &str) -> Result<Option<Problem>> {
    let fields: BTreeMap<String, IgnoredAny> = front_matter.parse()?;
    let unknown: Vec<_> = fields.into_keys().filter(|key| !SETTINGS.contains(&&**key)).collect();
    // YAML has most likely come from another generator, with that one's settings.
    let is_harmless = front_matter.syntax == Syntax::Yaml
        && !unknown.iter().any(|key| PRIVACY_FIELDS.contains(&&*key.to_lowercase()));
    let problem = if is_harmless { Problem::warning } else { Problem::error };
    Ok(unknown.first().map(|first| {
        problem(Kind::Shape, format!("unknown field `{}`", unknown.join("`, `")))
            .at(text.as_bytes(), front_matter.offset_of(first).unwrap_or(0))
            .remedy(format!(
                "a page is always public, and can set only `{}`",
                SETTINGS.join("`, `")
            ))
    }))
}
