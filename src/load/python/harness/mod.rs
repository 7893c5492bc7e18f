//! The checks that Casebook wraps around an authored stage.
//!
//! Saved runs are filed under the digest of the whole program, so every byte here and in the Python
//! files beside this one is part of format 2 of `runs.json`.

use std::sync::LazyLock;

use crate::model::Call;

/// Defines `plain` and `shown`.
const PLAIN: &str = include_str!("plain.py");
const CHECKS: &str = include_str!("checks.py");
/// What a `fixtures` literal needs if it holds more than Python's own literals.
pub const NAMES: &str = include_str!("names.py");

static DEFINITIONS: LazyLock<String> = LazyLock::new(|| {
    let mut text = String::from("\n\ndef _checks():\n");
    for line in with_plain(CHECKS).lines() {
        text.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
    text + "\n    return run\n\n\n\
        # With globals of their own, so that no name above can stand in for a built-in.\n\
        _run = __import__(\"types\").FunctionType(_checks.__code__, {\"__builtins__\": __builtins__})()\n"
});

/// How a mechanism's programs treat their fixtures.
#[derive(Clone, Copy, PartialEq)]
pub struct Harness {
    pub call: Call,
    /// Whether a stage fails by changing its arguments.
    pub keeps_input: bool,
}

impl Harness {
    /// All that follows the `fixtures` line.
    pub fn text(self) -> String {
        format!("{}{}", *DEFINITIONS, self.last_line())
    }

    fn last_line(self) -> String {
        let python = |flag| if flag { "True" } else { "False" };
        let (spread, keeps_input) = (python(self.call == Call::Spread), python(self.keeps_input));
        format!(
            "raise SystemExit(_run(solve, fixtures[N - 1], spread={spread}, keeps_input={keeps_input}))\n"
        )
    }

    /// The harness that a program ends with, and the program without it.
    pub fn ending(source: &str) -> Option<(Self, &str)> {
        if !source.ends_with("))\n") {
            return None;
        }
        let with_call = |call| [false, true].map(|keeps_input| Self { call, keeps_input });
        [Call::Whole, Call::Spread].into_iter().flat_map(with_call).find_map(|harness| {
            let rest = source.strip_suffix(&harness.last_line())?.strip_suffix(&**DEFINITIONS)?;
            Some((harness, rest))
        })
    }
}

/// A script that imports from `plain.py`, as one text that needs no such file.
pub fn with_plain(script: &str) -> String {
    let lines = script.lines().filter(|line| !line.starts_with("from plain import "));
    format!("{PLAIN}\n\n{}\n", lines.collect::<Vec<_>>().join("\n"))
}
