use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_rust_page_shows_the_files_that_were_compiled() {
    let site = Site::sample();
    site.build("--edition member").ok();
    let solvers = tree(&Path::new(REPOSITORY).join("src/solvers"));
    let mut seen = 0;
    for bytes in site
        .tree("members/cases")
        .iter()
        .filter(|(name, _)| name.ends_with(".json"))
        .map(|file| file.1)
    {
        let case: Value = serde_json::from_slice(bytes).unwrap();
        let Some(solver) = case["solver"].as_str() else { continue };
        let part = |name: &str| {
            String::from_utf8(solvers[&format!("{solver}/{name}.rs")].clone()).unwrap()
        };
        for stage in STAGES {
            let source = format!("{}\n{}", part("model"), part(stage));
            assert_eq!(
                case["implementations"][stage],
                json!({ "language": "rust", "source": source, "sha256": sha256(&source) })
            );
            assert_eq!(
                source.contains(part("fixed").split_once('\n').unwrap().1),
                stage == "fixed",
                "{solver}"
            );
        }
        seen += 1;
    }
    assert_eq!(seen, 40);
}

#[test]
fn a_fixture_that_a_solver_cannot_take_is_named() {
    for (solver, input, message) in [
        ("glue-rigid-slack", json!([1, 2, 3]), "expected a list of 5 items, found [1, 2, 3]"),
        ("glue-rigid-slack", json!([1, 2, 3, 4.5, 5]), "expected an integer, found 4.5"),
        ("glue-rigid-slack", json!([1, 2, 3, u64::MAX, 5]), "overflows"),
        ("cue-shortness-test", json!([[[i64::MAX, 0]], 5, 0]), "overflows"),
        ("grid-half-rounding", json!([[[[1e300, 0]]], 1]), "overflows"),
        ("grid-half-rounding", json!([[], 0]), "the grid size is positive"),
        ("month-end-renewal", json!(["9999-12-31", 1]), "before the year 10000"),
        ("split-remainder", json!([5, [0]]), "some weight is positive"),
        ("phrase-restart", json!(["a", ""]), "1 to 32 words"),
    ] {
        let site =
            Site::with(&[solver_record("FA-10001", solver, json!([["odd one", input, null]]))]);
        site.build("").fails().says("fixture 1 'odd one'").says(message);
    }
}
