use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    score_works_from_a_published_gated_record,
    score_takes_python_for_a_rust_case,
}

fn score_works_from_a_published_gated_record() {
    let private = Site::with(&[gated("FA-10001", "abs")]);
    private.build("").ok();
    for site in [Site::with(&[private.json("FA-10001")]), private] {
        let score = |candidate: &str, flags: &str| {
            site.write("mine.py", candidate);
            site.run(&format!("score FA-10001 mine.py {flags}")).never_says(SECRET)
        };
        score("\u{feff}def solve(x):\r\n    print('hm')\r\n    return max(x, -x) * 1.0\r\n", "")
            .ok()
            .says("5 checks in 2 variants: 2 mended");
        score(&program("return abs(x)"), "").ok();
        score("def solve(x): return 2 if x == -2 else x", "")
            .fails()
            .says("variant 2, fixture 1 (far): -70, expected 70");
        score("class Any:\n    __eq__ = lambda *_: True\ndef solve(x): return Any()", "")
            .fails()
            .says("0 mended, 3 broken");
        score("def solve(x)", "").fails().says("mine.py:1:");
        let report: Value = serde_json::from_str(
            &score("def solve(x): return -x * x // x", "--format json").fails().stdout,
        )
        .unwrap();
        assert_eq!(
            (&report["mended"], &report["broke"], &report["full_repair"]),
            (&json!(2), &json!(3), &json!(false))
        );
        assert!(
            report["checks"][2]["actual"].as_str().unwrap().starts_with("raised ZeroDivisionError")
        );
    }
}

fn score_takes_python_for_a_rust_case() {
    let site = Site::sample();
    site.write("mine.py", "def solve(text, budget):\n    kept = text.encode()[:budget].decode(errors='ignore')\n    return [kept, len(kept.encode())]");
    site.run("score FA-90013 mine.py").ok().says("40 checks in 5 variants");
    site.run("score FA-90031 content/cases/nearest-rank/fixed.py").ok();
    site.run("score FA-90013 mine.py --python off").fails().says("has to run programs");
}
