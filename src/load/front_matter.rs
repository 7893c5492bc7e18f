//! Markdown files that open with TOML between `+++` lines.

use serde::de::DeserializeOwned;

use crate::model::{Kind, Problem, Result};
use crate::site::config::from_toml;

const FENCE: &str = "+++";

pub struct Document<T> {
    pub front_matter: Option<T>,
    pub body_start: usize,
}

pub fn split<T: DeserializeOwned>(text: &str) -> Result<Document<T>> {
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim())
    });
    let Some((opening, FENCE)) = lines.find(|(_, line)| !line.is_empty()) else {
        return Ok(Document { front_matter: None, body_start: 0 });
    };
    let Some((closing, _)) = lines.find(|(_, line)| *line == FENCE) else {
        let problem = Problem::error(Kind::Syntax, "the front matter is never closed")
            .at(text.as_bytes(), opening.start);
        return Err(problem.remedy("end it with a line that holds only +++"));
    };
    let front_matter = from_toml(text, opening.end..closing.start)?;
    Ok(Document { front_matter: Some(front_matter), body_start: closing.end })
}
