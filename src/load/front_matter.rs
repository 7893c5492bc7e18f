//! Markdown files that open with TOML between `+++` lines.

use serde::de::DeserializeOwned;

use crate::config::from_toml;
use crate::problem::{Problem, Result};

const FENCE: &str = "+++";

/// The front matter, if the file has any, and the offset at which the body starts.
pub fn split<T: DeserializeOwned>(text: &str) -> Result<(Option<T>, usize)> {
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim())
    });
    let Some((opening, FENCE)) = lines.find(|(_, line)| !line.is_empty()) else {
        return Ok((None, 0));
    };
    let Some((closing, _)) = lines.find(|(_, line)| *line == FENCE) else {
        let problem =
            Problem::new("the front matter is never closed").at(text.as_bytes(), opening.start);
        return Err(problem.remedy("end it with a line that holds only +++"));
    };
    Ok((Some(from_toml(text, opening.end..closing.start)?), closing.end))
}
