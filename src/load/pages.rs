//! The site's own Markdown pages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::front_matter::{FrontMatter, Syntax};
use super::marker::GUARDED_FIELDS;
use crate::model::{Kind, Problem, Problems, Result};
use crate::system::files;

const SETTINGS: [&str; 3] = ["title", "description", "weight"];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Without one, the first heading or the file's name serves.
    pub title: Option<String>,
    pub description: Option<String>,
    /// Lower comes first in the navigation.
    pub weight: i64,
}

#[derive(Clone, Default)]
pub struct Page {
    pub file: PathBuf,
    /// The path under the pages folder, less `.md`.
    pub name: String,
    pub settings: Settings,
    pub text: String,
    pub body_start: usize,
    pub warning: Option<Problem>,
}

pub fn load(folder: &Path, problems: &mut Problems) -> Vec<Page> {
    let found = files::walk_within(folder, problems)
        .into_iter()
        .filter(|found| files::has_extension(&found.path, "md"));
    let read = |found: files::Found| {
        page(&found.name, &found.path).map_err(|problem| problem.file(&found.path))
    };
    found.filter_map(|found| problems.keep(read(found))).collect()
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

fn unknown_field(front_matter: &FrontMatter, text: &str) -> Result<Option<Problem>> {
    let fields: BTreeMap<String, IgnoredAny> = front_matter.parse()?;
    let unknown: Vec<_> = fields.into_keys().filter(|key| !SETTINGS.contains(&&**key)).collect();
    // YAML has most likely come from another generator, with that one's settings.
    let is_harmless = front_matter.syntax == Syntax::Yaml
        && !unknown.iter().any(|key| GUARDED_FIELDS.contains(&&*key.to_lowercase()));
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
