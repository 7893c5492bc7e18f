//! All that reaches the terminal: results on stdout; problems and progress on stderr.

pub mod printer;
mod progress;

pub use progress::{Progress, Reporting};

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::Mutex;

use crate::model::{Digest, Problem};
use crate::system::Lock;
use printer::Line;

/// One line of results. A closed pipe is the reader's choice, and no error.
pub fn say(line: impl Display) {
    let _ = writeln!(std::io::stdout(), "{}", inert(&line.to_string()));
}

/// Output for programs, such as JSON, which brings its own escaping.
pub fn emit(text: &[u8]) {
    let _ = std::io::stdout().write_all(text);
}

pub fn emit_json(value: &impl serde::Serialize) {
    emit(format!("{}\n", serde_json::to_string_pretty(value).unwrap_or_default()).as_bytes());
}

pub fn notice(line: impl Display) {
    aside(&format!("note: {line}"));
}

/// A problem is told once in a run, though an early report and the last may both have it.
pub fn report(problems: &[Problem]) {
    static TOLD: Mutex<BTreeSet<Digest>> = Mutex::new(BTreeSet::new());
    let mut told = TOLD.locked();
    let untold: Vec<_> =
        problems.iter().filter(|problem| told.insert(Digest::key(problem))).cloned().collect();
    for line in printer::draw(&untold) {
        match line {
            Line::Headline(text) | Line::More(text) => aside(&text),
            Line::Excerpt(text) => {
                text.split('\n').for_each(|line| aside(&format!("    | {line}")))
            }
            Line::Help(text) => aside(&format!("  {text}")),
        }
    }
}

fn aside(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", inert(line));
}

/// A record's text must not move the cursor, reorder a line or forge one.
fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}
