//! The site's own Markdown pages.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::front_matter::{self, Document};
use crate::model::{Problems, Result};
use crate::system::files;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Without one, the first heading or the file's name serves.
    pub title: Option<String>,
    pub description: Option<String>,
    /// Lower comes first in the navigation.
    pub weight: i64,
}

#[derive(Clone)]
pub struct Page {
    pub file: PathBuf,
    /// The path under the pages folder, less `.md`.
    pub name: String,
    pub settings: Settings,
    pub text: String,
    pub body_start: usize,
}

pub fn load(folder: &Path, problems: &mut Problems) -> Vec<Page> {
    let found = files::walk_within(folder, problems)
        .into_iter()
        .filter(|found| files::has_extension(&found.path, "md"));
    found.filter_map(|found| problems.keep(page(&found.name, found.path))).collect()
}

fn page(name: &str, file: PathBuf) -> Result<Page> {
    let text = files::read_text(&file)?;
    let Document { front_matter, body_start } =
        front_matter::split(&text).map_err(|problem| problem.file(&file))?;
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    Ok(Page { file, name, settings: front_matter.unwrap_or_default(), text, body_start })
}
