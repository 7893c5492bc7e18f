use serde_json::{Value, json};

use crate::support::*;

const BROKEN: &str = "content/cases/version-order/broken.py";

#[test]
fn check_reports_without_writing_a_site() {
    let site =
        Site::with(&[record("FA-10001", "abs"), with(record("FA-10002", "abs"), "/checks", 7)]);
    site.run("check --python off fa-10001")
        .ok()
        .says("FAILED  negative  -2  expected 2")
        .says("Checked 1 case: 0 problems");
    site.run("check --python off FA-10009").fails().says("there is no case FA-10009");
    let report: Value =
        serde_json::from_str(&site.run("check --python off --format json").fails().stdout).unwrap();
    assert_eq!(
        (&report["ok"], &report["cases"], &report["stages"]["recorded"]),
        (&json!(false), &json!(2), &json!(3))
    );
    assert_eq!(report["problems"][0]["case"], "FA-10002");
    assert!(!site.has("public"));
}

#[test]
#[ignore = "needs Python and the Linux sandbox"]
fn repeat_finds_a_case_that_depends_on_the_hash_seed() {
    let site = Site::with(&[
        record("FA-10001", "abs"),
        unrecorded("FA-10002", "broken", "return list(set('abcdefgh'))"),
    ]);
    site.run("check").ok();
    let report: Value =
        serde_json::from_str(&site.run("check --repeat 3 --format json").fails().stdout).unwrap();
    assert_eq!(report["flaky"], json!(["FA-10002"]));
    site.run("check FA-10001 --repeat 2").ok().says("6 run");
}

#[test]
fn a_saved_run_is_never_shown_beside_edited_code() {
    let site = Site::sample();
    site.build("").ok();
    let page = site.page("FA-90026");
    assert_eq!(page.evidence(), ["recorded"; 3]);
    assert!(page.column("attempt", 2).contains(&"'raised ValueError'".into()));
    site.edit(BROKEN, "return version.split(\".\")", "return version");
    site.build("").fails().says("stage broken: there is no evidence").says("check --record");
    site.edit(BROKEN, "def solve", "def solved");
    site.build("").fails().says("broken.py: it does not define `solve`");
}

#[test]
#[ignore = "needs Python and the Linux sandbox"]
fn record_makes_an_edited_case_build_without_python() {
    let site = Site::sample();
    site.run("check").ok().says("150 executed").never_says("warning");
    site.edit(BROKEN, "return version.split(\".\")", "print('noise', end=''); return version");
    site.run("check").ok().says("saved runs are stale");
    site.run("check --record FA-90027")
        .ok()
        .says("version-order/runs.json")
        .never_says("nearest-rank");
    site.build("").ok();
    assert!(site.page("FA-90030").source("broken").contains("noise"));
}

#[test]
#[ignore = "needs Python and the Linux sandbox"]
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

#[test]
#[ignore = "needs Python and the Linux sandbox"]
fn score_takes_python_for_a_rust_case() {
    let site = Site::sample();
    site.write("mine.py", "def solve(text, budget):\n    kept = text.encode()[:budget].decode(errors='ignore')\n    return [kept, len(kept.encode())]");
    site.run("score FA-90013 mine.py").ok().says("40 checks in 5 variants");
    site.run("score FA-90031 content/cases/nearest-rank/fixed.py").ok();
    site.run("score FA-90013 mine.py --python off").fails().says("has to run programs");
}
