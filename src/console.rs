//! All that reaches the terminal: results on stdout; problems and progress on stderr.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::problem::{Problem, thousands};

const SHOWN_PROBLEMS: usize = 20;
const SHOWN_WARNINGS: usize = 5;
const SECONDS_BETWEEN_PLAIN_LINES: u64 = 5;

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
    aside(format!("note: {line}"));
}

pub fn errors(problems: &[Problem]) {
    list("error", problems, SHOWN_PROBLEMS);
}

pub fn warnings(problems: &[Problem]) {
    list("warning", problems, SHOWN_WARNINGS);
}

fn list(severity: &str, problems: &[Problem], limit: usize) {
    for problem in problems.iter().take(limit) {
        aside(format!("{severity}: {problem}"));
        for line in problem.excerpt.iter().flat_map(|excerpt| excerpt.split('\n')) {
            aside(format!("    | {line}"));
        }
        if let Some(remedy) = &problem.remedy {
            aside(format!("  help: {remedy}"));
        }
    }
    if problems.len() > limit {
        aside(format!("… and {} more", thousands(problems.len() - limit)));
    }
}

fn aside(line: String) {
    let _ = writeln!(std::io::stderr(), "{}", inert(&line));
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

/// A long phase: a bar on a terminal, and a plain line every few seconds anywhere else.
pub struct Progress {
    bar: ProgressBar,
    /// The second at which the next plain line is due.
    next_line: Option<AtomicU64>,
}

impl Progress {
    pub fn start(phase: &'static str, total: u64) -> Self {
        let plain = !std::io::stderr().is_terminal() || std::env::var_os("CI").is_some();
        let progress = Self::silent();
        progress.bar.set_length(total);
        progress.bar.set_message(phase);
        if plain {
            return Self {
                bar: progress.bar.clone(),
                next_line: Some(SECONDS_BETWEEN_PLAIN_LINES.into()),
            };
        }
        if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left") {
            progress.bar.set_style(style);
        }
        progress.bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        progress
    }

    pub fn silent() -> Self {
        Self {
            bar: ProgressBar::hidden().with_finish(indicatif::ProgressFinish::AndClear),
            next_line: None,
        }
    }

    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        let Some(next_line) = &self.next_line else { return };
        let now = self.bar.elapsed().as_secs();
        let due = |second| (now >= second).then_some(now + SECONDS_BETWEEN_PLAIN_LINES);
        if next_line.fetch_update(Ordering::Relaxed, Ordering::Relaxed, due).is_ok() {
            let percent = self.bar.position() * 100 / self.bar.length().unwrap_or(1).max(1);
            let left = HumanDuration(self.bar.eta().max(Duration::from_secs(1)));
            aside(format!("{}: {percent}%, about {left} left", self.bar.message()));
        }
    }
}
