use serde_json::{Value, json};

use crate::support::*;

fn refused(case: Value) -> Ran {
    Site::with(&[case]).build("").fails().says("content/cases/FA-10001.json").says("FA-10001: ")
}

#[test]
fn a_recording_alone_claims_no_more_than_that() {
    let site = Site::with(&[with(record("FA-10001", "abs"), "/verified", true)]);
    site.build("").ok().says("3 only recorded");
    let page = site.page("FA-10001");
    assert_eq!(page.evidence(), ["recorded"; 3]);
    assert!(!page.text("main").contains("Verified by execution"));
}

#[test]
fn a_recording_must_agree_with_itself() {
    let changes = [
        (
            "/implementations/attempt/source",
            json!("pass"),
            "stage attempt: the source's SHA-256 digest is",
        ),
        ("/verification/broken/exit_code", json!(0), "`exit_code` 0, but passes 2 of 3"),
        ("/verification/fixed/passed", json!(false), "`passed` is false, but passes 3 of 3"),
        (
            "/verification/broken/observations/0/actual",
            json!(-2.0),
            "fixture 1 'negative': the recording's `stdout` has actual -2, but its `observations` has -2.0",
        ),
        ("/verification/broken/stdout", json!("hello"), "`stdout` has no table"),
        ("/checks", json!(4), "`checks` is 4, but stage broken has 3 checks"),
    ];
    for (pointer, value, message) in changes {
        refused(with(record("FA-10001", "abs"), pointer, value)).says(message);
    }
}

#[test]
fn a_case_must_be_sound() {
    let case = record("FA-10001", "abs");
    let swap = |stage: &str, other: &str| {
        with(case.clone(), &format!("/verification/{stage}"), case["verification"][other].clone())
    };
    refused(swap("broken", "fixed")).says("the failure passes every check");
    refused(swap("attempt", "fixed")).says("the unsuccessful fix passes every check");
    refused(swap("fixed", "attempt"))
        .says("the repair fails fixture 2 'positive': it gives -3, expected 3");
    let other =
        recording(vec![json!({ "check": "other", "actual": 1, "expected": 2, "passed": false })]);
    refused(with(case, "/verification/attempt", other)).says("stage attempt has fixture 1 'other'");
}

#[test]
fn a_stage_needs_some_evidence() {
    refused(without(record("FA-10001", "abs"), &["/verification/attempt"]))
        .says("stage attempt: there is no evidence");
    refused(with(record("FA-10001", "abs"), "/verification/attempt", json!({ "passed": false })))
        .says("no evidence");
}

#[test]
fn a_recorded_crash_is_a_failure_without_a_table() {
    let crash = json!({ "exit_code": 1, "stderr": "  File \"/home/someone/case.py\", line 4\nValueError: no" });
    let site =
        Site::with(&[with(record("FA-10001", "abs"), "/verification/broken", crash.clone())]);
    site.build("").ok();
    assert_eq!(
        site.page("FA-10001").text("#broken samp"),
        "  File \"case.py\", line 4\nValueError: no"
    );
    let page = site.page("FA-10001");
    assert_eq!(page.texts(".grid tbody tr:first-child td"), ["no result", "passed", "passed"]);
    assert!(page.text(".glance p").starts_with("The failure has no result for 3 of 3 checks"));
    refused(with(record("FA-10001", "abs"), "/verification/fixed", crash))
        .says("the repair crashed");
}

#[test]
fn a_programs_own_verdict_stands() {
    let mut case = without(record("FA-10001", "abs"), &["/verification/broken/stdout"]);
    case["verification"]["broken"]["observations"][0]["actual"] = 2.into();
    case["verification"]["broken"]["observations"][1]["actual"] = 3.0001.into();
    Site::with(&[case])
        .build("")
        .ok()
        .says("warning")
        .says("recorded as passed, though 3.0001 is not 3");
}

#[test]
fn a_solver_witnesses_a_python_program_from_its_literal() {
    let mut case = solver_record("FA-10001", "sequence-wraparound", Value::Null);
    for stage in &STAGES[..2] {
        set_source(&mut case, stage, "N = 2\nfixtures = [\n  [],  # unused\n]\n");
    }
    refused(case.clone()).says("no evidence");
    for stage in &STAGES[..2] {
        set_source(
            &mut case,
            stage,
            "N = 2\nfixtures = [\n [('a', [1], [1])],\n [('b', [65535, 0, 0xFFFF], [65535, 0])],\n]\n",
        );
    }
    let site = Site::with(&[case.clone()]);
    site.build("").ok();
    let page = site.page("FA-10001");
    assert_eq!(
        (page.text(".badge").as_str(), page.evidence()),
        ("Reproduced by the built-in solver", vec!["solver".into(); 2])
    );
    let row = json!({ "check": "b", "actual": [0], "expected": [65535, 0], "passed": false });
    case["verification"]["broken"] = recording(vec![row]);
    refused(case).says(
        "stage broken, fixture 1 'b': the solver has actual [65535], but the recording has [0]",
    );
}

#[test]
fn without_python_the_summary_says_what_is_only_recorded() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    Ran::of(site.command("build").env("PATH", ""))
        .ok()
        .says("3 only recorded")
        .says("no CPython 3.9 or later");
    site.write("casebook.toml", "deny_recorded_only = true");
    site.build("").fails().says("stage broken: it is only recorded");
    site.run("build --python ./missing").fails().says("cannot start this Python");
}

#[test]
fn an_input_is_shown_only_if_it_is_the_one_that_ran() {
    let inputs = |from: &str, to: &str, fixtures: Value| {
        let mut case = with(record("FA-10001", "abs"), "/fixtures", fixtures);
        for stage in STAGES {
            let source =
                case["implementations"][stage]["source"].as_str().unwrap().replace(from, to);
            set_source(&mut case, stage, &source);
        }
        let site = Site::with(&[case]);
        site.build("").ok();
        site.page("FA-10001").texts("#broken .input code")
    };
    let listed = json!([["negative", -2, 2], ["positive", 3, 3], ["zero", 0, 0]]);
    assert_eq!(inputs("fixtures", "TABLES", Value::Null), ["-2", "3", "0"]);
    assert!(inputs("solve(args)", "solve(args * 2)", Value::Null).is_empty());
    assert!(inputs("fixtures = ", "fixtures = list(map(list, [])) + ", listed.clone()).is_empty());

    let drifted = |row: Value| {
        let mut listed = listed.clone();
        listed[1] = row;
        refused(with(record("FA-10001", "abs"), "/fixtures", listed))
    };
    drifted(json!(["positive", -3, 3]))
        .says("fixture 2 'positive' in `fixtures` has the input -3, but stage broken runs 3");
    drifted(json!(["positive", 3, 4])).says("has the expected value 4");
}

#[test]
fn a_solver_meets_an_approximate_expectation_and_its_record_builds_again() {
    let site = Site::sample();
    let fixtures = "fixtures = [[('a', [[[[0.25, 0], [1, 0], [1, 1], [-0.75, 0]]], 0.5], approx([[[0.5, 0], [1, 0], [1, 1], [-0.5000001, 0]]]))]]";
    site.write("content/cases/grid-half-rounding/fixtures.py", fixtures);
    site.run("check --python off FA-70566").fails().says("the unsuccessful fix passes every check");
    site.edit(
        "content/cases/grid-half-rounding/fixtures.py",
        "-0.75, 0]]], 0.5], approx([[[0.5, 0], [1, 0], [1, 1], [-0.5",
        "-1.0, 0]]], 0.5], approx([[[0.5, 0], [1, 0], [1, 1], [-1.0",
    );
    site.build("--edition member").ok();
    let record = serde_json::from_str(&site.read("members/cases/fa-70/fa-70566.json")).unwrap();
    let again = Site::with(&[record]);
    again.run("check --python off FA-70566").ok().says("expected approx([[[0.5, 0]");
}

#[test]
fn a_recorded_table_does_not_excuse_a_source_that_cannot_run() {
    let with_attempt = |source| {
        let mut case = record("FA-10001", "abs");
        set_source(&mut case, "attempt", source);
        Site::with(&[case]).build("")
    };
    with_attempt("# later").fails().says("the program is empty");
    with_attempt("x = 1\nprint 'x'").ok().says("may never reach its bug: line 2 is not Python 3");
}
