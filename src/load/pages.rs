//! The site's own Markdown pages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::front_matter::{FrontMatter, Syntax};
use crate::model::{Kind, Problem, Problems, Result, Severity};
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
        page.warning = match (unknown_field(&front_matter, &text)?, front_matter.syntax) {
            (Some(problem), Syntax::Toml) => return Err(problem),
            // Such a page has most likely come from another generator, with that one's settings.
            (problem, _) => {
                problem.map(|problem| Problem { severity: Severity::Warning, ..problem.file(file) })
            }
        };
        (page.settings, page.body_start) = (front_matter.parse()?, front_matter.body_start);
    }
    Ok(Page { text, ..page })
}

fn unknown_field(front_matter: &FrontMatter, text: &str) -> Result<Option<Problem>> {
    let fields: BTreeMap<String, IgnoredAny> = front_matter.parse()?;
    let unknown: Vec<_> = fields.into_keys().filter(|key| !SETTINGS.contains(&&**key)).collect();
    Ok(unknown.first().map(|first| {
        Problem::error(Kind::Shape, format!("unknown field `{}`", unknown.join("`, `")))
            .at(text.as_bytes(), front_matter.offset_of(first).unwrap_or(0))
            .remedy(format!("remove it: a page can set only `{}`", SETTINGS.join("`, `")))
    }))
}
