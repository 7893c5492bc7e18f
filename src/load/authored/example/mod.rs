//! The example files that a new mechanism starts from.

use super::{FIXTURES_FILE, runs};

pub const PYTHON_PROSE: &str = include_str!("prose.toml");
pub const SOLVER_PROSE: &str = include_str!("solver-prose.toml");

/// The name and text of each file of the Python example. Its runs are real ones, saved by `check
/// --record`; they make the case build without Python.
pub const PYTHON_FILES: [(&str, &str); 5] = [
    (FIXTURES_FILE, include_str!("fixtures.py")),
    ("broken.py", include_str!("broken.py")),
    ("attempt.py", include_str!("attempt.py")),
    ("fixed.py", include_str!("fixed.py")),
    (runs::FILE, include_str!("runs.json")),
];

/// Tells whether `root_cause` is still the text of one of the examples.
pub fn has_root_cause(root_cause: &str) -> bool {
    let line = format!("root_cause = \"{root_cause}\"\n");
    [PYTHON_PROSE, SOLVER_PROSE].iter().any(|prose| prose.contains(&line))
}
