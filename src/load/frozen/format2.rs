//! The checks that format 2 pasted into a stage.

use std::sync::LazyLock;

use crate::model::value::repr;
use crate::model::{Call, Value};

/// The Python that defines `plain` and `shown`.
const PLAIN: &str = include_str!("format2-plain.txt");
const CHECKS: &str = include_str!("format2-checks.txt");
/// The Python that a `fixtures` literal needs if it holds more than Python's own literals.
const NAMES: &str = include_str!("format2-names.txt");

const OPENING: &str = "# The fixtures, and the checks that run them.\n";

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

/// A harness, and its position in a program.
#[derive(Clone, Copy)]
pub struct HarnessLocation {
    pub harness: Harness,
    pub start: usize,
    /// The end of the `fixtures` line. The definitions after it are the same in every program.
    pub fixtures_end: usize,
}

impl Harness {
    /// Returns the text that follows the `N` line in a program.
    pub fn text(self, fixtures: &Value) -> String {
        let needs_names =
            fixtures.contains(|part| matches!(part, Value::Object(_) | Value::Expectation(_)));
        let names = if needs_names { format!("{NAMES}\n\n") } else { String::new() };
        let (literal, last_line) = (repr::source(fixtures), self.last_line());
        format!("{OPENING}{names}fixtures = {literal}\n{}{last_line}", *DEFINITIONS)
    }

    fn last_line(self) -> String {
        let python = |flag| if flag { "True" } else { "False" };
        let (spread, keeps_input) = (python(self.call == Call::Spread), python(self.keeps_input));
        format!(
            "raise SystemExit(_run(solve, fixtures[N - 1], spread={spread}, keeps_input={keeps_input}))\n"
        )
    }

    /// Finds the harness that a program ends with, if any.
    pub fn find_in(source: &str) -> Option<HarnessLocation> {
        if !source.ends_with("))\n") {
            return None;
        }
        let with_call = |call| [false, true].map(|keeps_input| Self { call, keeps_input });
        [Call::Whole, Call::Spread].into_iter().flat_map(with_call).find_map(|harness| {
            let rest = source.strip_suffix(&harness.last_line())?.strip_suffix(&**DEFINITIONS)?;
            Some(HarnessLocation { harness, start: rest.rfind(OPENING)?, fixtures_end: rest.len() })
        })
    }
}

/// Inlines `plain.py` into a script that imports from it.
fn with_plain(script: &str) -> String {
    let lines = script.lines().filter(|line| !line.starts_with("from plain import "));
    format!("{PLAIN}\n\n{}\n", lines.collect::<Vec<_>>().join("\n"))
}
