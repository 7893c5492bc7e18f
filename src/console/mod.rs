//! Terminal output: results on stdout, problems and progress on stderr.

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

/// Prints a line on stdout, with control characters escaped. A closed pipe is not an error.
pub fn say(line: impl Display) {
    let _ = writeln!(std::io::stdout(), "{}", escape_controls(&line.to_string()));
}

/// Writes bytes to stdout unescaped. It is for machine-readable output, such as JSON.
pub fn emit(text: &[u8]) {
    let _ = std::io::stdout().write_all(text);
}

pub fn emit_json(value: &impl serde::Serialize) {
    emit(format!("{}\n", serde_json::to_string_pretty(value).unwrap_or_default()).as_bytes());
}

/// Prints a `note:` line on stderr.
pub fn notice(line: impl Display) {
    print_stderr(&format!("note: {line}"));
}

/// Prints problems on stderr, skipping those that this process has already printed.
pub fn report(problems: &[Problem]) {
    static PRINTED: Mutex<BTreeSet<Digest>> = Mutex::new(BTreeSet::new());
    let mut printed = PRINTED.locked();
    let new: Vec<_> =
        problems.iter().filter(|problem| printed.insert(Digest::key(problem))).cloned().collect();
    printer::to_lines(&new).iter().flat_map(Line::indented).for_each(|line| print_stderr(&line));
}

fn print_stderr(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", escape_controls(line));
}

/// Escapes control and bidirectional characters, so that a record's text cannot move the cursor,
/// reorder a line or forge one.
fn escape_controls(text: &str) -> String {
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
