//! Reads a Markdown file's front matter: TOML between `+++` lines, or YAML between `---` lines.

use std::ops::Range;

use serde::de::DeserializeOwned;

use crate::model::{Kind, Problem, Result};
use crate::site::config::from_toml;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Toml,
    Yaml,
}

pub struct FrontMatter<'t> {
    pub syntax: Syntax,
    /// The text of the whole file.
    text: &'t str,
    fields: Range<usize>,
    pub body_start: usize,
}

impl<'t> FrontMatter<'t> {
    pub fn find(text: &'t str) -> Result<Option<Self>> {
        let mut lines = lines(text, 0..text.len()).filter(|(_, line)| !line.trim().is_empty());
        let Some((opening, fence)) = lines.next() else { return Ok(None) };
        let (syntax, fence) = match fence.trim() {
            "+++" => (Syntax::Toml, "+++"),
            "---" if opens_yaml(&text[opening.end..]) => (Syntax::Yaml, "---"),
            _ => return Ok(None),
        };
        let closes = |line: &str| match syntax {
            Syntax::Toml => line.trim() == fence,
            Syntax::Yaml => [fence, "..."].contains(&line.trim_end()),
        };
        let Some((closing, _)) = lines.find(|(_, line)| closes(line)) else {
            return match syntax {
                Syntax::Yaml => Ok(None),
                Syntax::Toml => {
                    Err(Problem::error(Kind::Syntax, "the front matter is never closed")
                        .at(text.as_bytes(), opening.start)
                        .remedy("end it with a line that holds only +++"))
                }
            };
        };
        Ok(Some(Self { syntax, text, fields: opening.end..closing.start, body_start: closing.end }))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        match self.syntax {
            Syntax::Yaml if let Some(offset) = self.accidental_comment() => Err(Problem::error(
                Kind::Syntax,
                "in YAML this `#` starts a comment, and would cut the text short",
            )
            .at(self.text.as_bytes(), offset)
            .remedy("put the text in quotes, or a space after the `#` of a comment")),
            Syntax::Toml => from_toml(self.text, self.fields.clone()),
            Syntax::Yaml => serde_saphyr::from_str(&self.text[self.fields.clone()])
                .map_err(|error| self.yaml_problem(&error)),
        }
    }

    /// Finds a `#` that YAML would take for a comment, as in `title: Fails on issue #12`.
    fn accidental_comment(&self) -> Option<usize> {
        lines(self.text, self.fields.clone()).find_map(|(range, line)| {
            let (_, value) =
                line.split_once(": ").filter(|_| line.starts_with(char::is_alphabetic))?;
            let (kept, comment) = value.split_once(" #")?;
            let is_bare = !kept.trim_start().starts_with(['"', '\'', '[', '{', '|', '>']);
            (is_bare && comment.starts_with(char::is_alphanumeric))
                .then(|| range.end - comment.len() - 1)
        })
    }

    fn yaml_problem(&self, error: &serde_saphyr::Error) -> Problem {
        let offset = error.location().and_then(|location| {
            let (line, text) = lines(self.text, self.fields.clone())
                .nth((location.line() as usize).checked_sub(1)?)?;
            let column = text.char_indices().nth((location.column() as usize).saturating_sub(1));
            Some(line.start + column.map_or(0, |(at, _)| at))
        });
        let message =
            error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
        // Drop the parser's own position, which counts from the fence and not the top of the file.
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Problem::error(Kind::Shape, cause)
            .at(self.text.as_bytes(), offset.unwrap_or(self.fields.start))
            .remedy("correct or remove this setting; text that holds `: ` goes in quotes")
    }

    /// Returns the offset of the line that sets a top-level field.
    pub fn offset_of(&self, field: &str) -> Option<usize> {
        let sets_it = |line: &str| {
            let rest = line.trim_start_matches([' ', '\t', '[', '"']).strip_prefix(field);
            rest.is_some_and(|rest| {
                rest.trim_start_matches([' ', '\t', '"']).starts_with(['=', ':', '.', ']'])
            })
        };
        lines(self.text, self.fields.clone())
            .find(|(_, line)| sets_it(line))
            .map(|(at, _)| at.start)
    }
}

/// Iterates over the lines in one part of `text`, each with its range.
fn lines(text: &str, part: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[part.clone()].split_inclusive('\n').scan(part.start, |start, line| {
        *start += line.len();
        Some((*start - line.len()..*start, line))
    })
}

/// Tells whether the text after an opening `---` is YAML. The `---` could also be a horizontal
/// rule, which a blank line or a sentence follows.
fn opens_yaml(rest: &str) -> bool {
    let is_key =
        |key: &str| key.trim_end().chars().all(|c| c.is_lowercase() || "_-\"'".contains(c));
    let is_field = |line: &str| {
        line.split_once(':').is_some_and(|(key, value)| is_key(key) && !value.starts_with('/'))
    };
    let mut lines = rest.lines().take_while(|line| !["", "---"].contains(&line.trim()));
    lines.any(is_field) || rest.starts_with("---")
}
