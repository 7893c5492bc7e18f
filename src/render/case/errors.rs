//! Renders a stage's error output: each traceback once, with its line numbers linked to the source.

use std::collections::{HashMap, HashSet};

use super::highlight::Highlighted;
use super::source;
use crate::model::Stage;
use crate::model::traceback::{Frame, Traceback};
use crate::render::html;

/// The size above which output is folded.
const SHOWN_LINES: usize = 16;
const SHOWN_BYTES: usize = 1600;

pub struct ErrorOutput {
    /// The output, with the folders removed from its file paths.
    pub text: String,
    pub had_repeats: bool,
}

impl ErrorOutput {
    /// Shows repeats once, since a harness prints a traceback for every fixture that raises.
    /// Tracebacks with the same frames share them. A chain is dropped only if all of it repeats.
    pub fn new(stderr: &str) -> Self {
        let stderr: String = stderr.trim_end().lines().map(without_folders).collect();
        let tracebacks: Vec<_> = Traceback::split(&stderr).collect();
        let mut groups: Vec<String> = Vec::new();
        let (mut group_by_frames, mut seen) = (HashMap::new(), HashSet::new());
        for chain in tracebacks.split_inclusive(|traceback| !traceback.leads_to_next()) {
            let whole: String = chain.iter().flat_map(|part| [part.frames, part.ending]).collect();
            if !seen.insert(whole.clone()) {
                continue;
            }
            let [Traceback { frames, ending }] = chain else {
                groups.push(whole);
                continue;
            };
            let group = *group_by_frames.entry(frames).or_insert_with(|| {
                groups.push((*frames).into());
                groups.len() - 1
            });
            groups[group].push_str(ending);
        }
        let text = groups.concat();
        Self { had_repeats: text.len() < stderr.len(), text: text.trim_end().into() }
    }

    pub fn is_long(&self) -> bool {
        self.text.len() > SHOWN_BYTES || self.text.lines().nth(SHOWN_LINES).is_some()
    }

    pub fn html(&self, stage: Stage, code: &Highlighted) -> String {
        let mut out = String::new();
        let mut lines = self.text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let quoted = lines.peek().map(|next| next.trim());
            match Frame::read(line).filter(|frame| is_in_source(frame, quoted, code)) {
                Some(Frame { indent, file, line, rest }) => {
                    html::code(&format!("{indent}File \"{file}\", "), &mut out);
                    out.push_str("<a href=\"#");
                    source::write_anchor(stage.name(), line as usize, &mut out);
                    out.push_str(&format!("\">line {line}</a>"));
                    html::code(rest, &mut out);
                }
                None => html::code(line, &mut out),
            }
        }
        out
    }
}

fn without_folders(text: &str) -> String {
    match Frame::read(text) {
        Some(Frame { indent, file, line, rest }) => {
            format!("{indent}File \"{file}\", line {line}{rest}\n")
        }
        None => format!("{text}\n"),
    }
}

/// Tells whether a frame points into the source on the page. A recording may give the program any
/// file name, and then the quoted line decides.
fn is_in_source(frame: &Frame, quoted: Option<&str>, code: &Highlighted) -> bool {
    let at = (frame.line as usize).checked_sub(1).filter(|at| *at < code.line_count());
    let shown = at.map(|at| code.source[code.byte_range(at..at + 1)].trim());
    shown.is_some() && (frame.is_in_program() || quoted == shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceback_is_shown_once_and_links_only_to_its_own_source() {
        let frames = |folder| {
            format!(
                "Traceback (most recent call last):\n  File \"{folder}a.py\", line 2, in solve\n    \
                 g(x)\n  File \"{folder}b.py\", line 1, in g\n    h()\n"
            )
        };
        let stderr = [1, 2, 1].map(|key| format!("{}KeyError: {key}\n", frames("/home/a/")));
        let output = ErrorOutput::new(&stderr.concat());
        assert_eq!(output.text, format!("{}KeyError: 1\nKeyError: 2", frames("")));
        assert!(output.had_repeats);
        let html =
            output.html(Stage::Broken, &Highlighted::without_tokens("def solve(x):\n  g(x)"));
        assert_eq!(html.matches("<a ").count(), 1);
        assert!(html.contains("<a href=\"#broken-L2\">line 2</a>"));
    }
}
