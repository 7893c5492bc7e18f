//! Hidden checks, `audit` and `score` call a `solve` in one way, and judge it as its harness does.

use std::process::Command;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

needs! {
    Sandbox:
    each_call_has_its_own_output_and_scratch,
    annotations_are_never_evaluated,
    rust_and_python_judge_generated_values_alike,
}

/// A site whose repair is `abs`, with forty hidden checks.
fn with_repair(source: &str) -> Site {
    let rows = "('negative', -2, 2), ('positive', 3, 3), ('zero', 0, 0)";
    let site = mechanism(rows, ["def solve(x): return x", "def solve(x): return -x", source]);
    let checks: String = (10..50).map(|n| format!("('far {n}', -{n}, {n}),")).collect();
    site.write("content/hidden/own.py", hidden_file(&checks));
    site.write("mine.py", source);
    site
}

fn each_call_has_its_own_output_and_scratch() {
    for waste in ["print('x' * 30_000)", "open(tempfile.mktemp(), 'w').write('x' * 30_000)"] {
        let repair = format!("import tempfile\ndef solve(x):\n    {waste}\n    return max(x, -x)");
        let site = with_repair(&repair);
        site.write("casebook.toml", "[programs]\nscratch_mb = 1");
        site.run("check").ok();
        site.run("score FA-10001 mine.py").ok();
        site.run("audit --write").ok();
        site.run("check").ok();
    }
    let site =
        with_repair("def solve(x):\n    print('x' * 2_000_000 * (x == -44))\n    return abs(x)");
    site.run("check").fails().says("hidden check 35");
}

fn annotations_are_never_evaluated() {
    let has_lazy_annotations = "import sys; assert sys.version_info >= (3, 14)";
    let is_recent =
        Ran::of(Command::new("python3").args(["-c", has_lazy_annotations])).code == Some(0);
    let opening = if is_recent { "" } else { "from __future__ import annotations" };
    let candidate = format!(
        "{opening}
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from numbers import Real
def solve(x: Real) -> Real:
    return abs(x)"
    );
    let site = with_repair("def solve(x): return abs(x)");
    site.write("mine.py", candidate);
    site.run("score FA-10001 mine.py").ok();
}

/// Each list holds spellings that are equal, or nearly so.
const NEIGHBOURS: [&[&str]; 7] = [
    &["1", "1.0", "True", "Fraction(1)", "Decimal('1.0')", "1.0000001", "1.001", "'1'"],
    &["0", "-0.0", "False", "None", "1e-13", "''", "Fraction(1, 10**13)"],
    &["0.1", "Decimal('0.1')", "Fraction(1, 10)", "0.10000000000000002"],
    &["2**53 + 1", "9007199254740992.0", "2**53", "10**30", "1e30"],
    &["float('nan')", "float('inf')", "-float('inf')", "1e308"],
    &["'a'", "b'a'", "'A'", "['a']", "('a',)"],
    &["{1, 2}", "frozenset({2.0, 1})", "{True, 2}", "[1, 2]", "{1: 2}", "{1.0: 2}", "{'1': 2}"],
];

/// An answer and an expected value, as Python source.
fn answer_and_expected() -> impl Strategy<Value = (String, String)> {
    let leaves = prop::sample::select(&NEIGHBOURS[..]).prop_flat_map(|group| {
        let one = || prop::sample::select(group).prop_map(String::from);
        (one(), one())
    });
    let container =
        || prop::sample::select(&["[_]", "[_]", "[_]", "(_,)", "{'k': _}", "[_, 0]"][..]);
    let nested = leaves.prop_recursive(2, 4, 1, move |inner| {
        (inner, container(), container(), prop::bool::weighted(0.7)).prop_map(
            |((answer, expected), own, other, is_alike)| {
                (
                    own.replace('_', &answer),
                    if is_alike { own } else { other }.replace('_', &expected),
                )
            },
        )
    });
    let tolerances = [
        "_",
        "_",
        "approx(_)",
        "approx(_, rel=0.01)",
        "approx(_, abs=0.5)",
        "approx(_, nan_ok=True)",
    ];
    (nested, prop::sample::select(tolerances.to_vec())).prop_map(|((answer, expected), wrapper)| {
        // `approx` refuses a set, as pytest's does.
        let has_set = ["{1, 2}", "frozenset", "{True, 2}"].iter().any(|set| expected.contains(set));
        (answer, if has_set { expected } else { wrapper.replacen('_', &expected, 1) })
    })
}

/// The harness judges a stage in Python, and `score` judges the same answers in Rust.
fn rust_and_python_judge_generated_values_alike() {
    let pairs = sample(prop::collection::vec(answer_and_expected(), 900));
    let row = |(at, (answer, expected))| format!("('{at}', [{answer}], {expected}),\n");
    let rows: String = pairs.iter().cloned().enumerate().map(row).collect();
    let echo = "def solve(x): return x[0]";
    let site = mechanism(&rows, [echo, "def solve(x): return 'never'", ""]);
    site.remove(&format!("{MECHANISM}/fixed.py"));
    site.write("mine.py", echo);
    site.run("build --no-search").ok();

    let verdicts = |rows: &Value| -> Vec<bool> {
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row["change"] == "still_passing" || row["change"] == "mended")
            .collect()
    };
    let page = site.page("FA-10001");
    let by_python: Vec<_> =
        page.column("broken", 4).iter().map(|cell| cell.contains("Pass")).collect();
    let by_rust = verdicts(&site.run("score FA-10001 mine.py --format json").json()["checks"]);
    assert_eq!((by_python.len(), by_rust.len()), (pairs.len(), pairs.len()));
    assert!((200..700).contains(&by_python.iter().filter(|passed| **passed).count()));
    let disputed = (0..pairs.len()).filter(|&at| by_python[at] != by_rust[at]);
    let disputed: Vec<_> = disputed.map(|at| (&pairs[at], by_python[at])).collect();
    assert!(disputed.is_empty(), "with Python's verdicts: {disputed:?}");
}
