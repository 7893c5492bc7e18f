//! Progress of a long phase: a bar on a terminal, and a plain line every few seconds elsewhere.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const SECONDS_BETWEEN_PLAIN_LINES: u64 = 5;

/// Whether a phase shows its progress. Those that a preview request or a save starts do not.
#[derive(Clone, Copy, PartialEq)]
pub enum Reporting {
    Shown,
    Silent,
}

pub struct Progress {
    bar: ProgressBar,
    /// The elapsed second at which the next plain line is due. `None` if no lines are printed.
    next_line: Option<AtomicU64>,
}

impl Reporting {
    pub fn start(self, phase: &'static str, total: u64) -> Progress {
        let bar = ProgressBar::hidden().with_finish(ProgressFinish::AndClear).with_message(phase);
        bar.set_length(total);
        let is_interactive = std::io::stderr().is_terminal() && std::env::var_os("CI").is_none();
        let next_line = match self {
            Self::Silent => None,
            Self::Shown if is_interactive => {
                let template = "{msg} {wide_bar} {percent}%, {eta} left";
                if let Ok(style) = ProgressStyle::with_template(template) {
                    bar.set_style(style);
                }
                bar.set_draw_target(ProgressDrawTarget::stderr());
                None
            }
            Self::Shown => Some(SECONDS_BETWEEN_PLAIN_LINES.into()),
        };
        Progress { bar, next_line }
    }
}

impl Progress {
    pub fn start(phase: &'static str, total: u64) -> Self {
        Reporting::Shown.start(phase, total)
    }

    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        let Some(next_line) = &self.next_line else { return };
        let now = self.bar.elapsed().as_secs();
        let due = |second| (now >= second).then_some(now + SECONDS_BETWEEN_PLAIN_LINES);
        if next_line.fetch_update(Ordering::Relaxed, Ordering::Relaxed, due).is_ok() {
            let percent = self.bar.position() * 100 / self.bar.length().unwrap_or(1).max(1);
            let left = HumanDuration(self.bar.eta().max(Duration::from_secs(1)));
            super::print_stderr(&format!("{}: {percent}%, about {left} left", self.bar.message()));
        }
    }
}
