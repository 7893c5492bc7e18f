use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    repeat_finds_a_case_that_depends_on_the_hash_seed,
    record_makes_an_edited_case_build_without_python,
    the_scaffolds_saved_runs_are_true,
    a_default_parameter_does_not_change_how_solve_is_called,
    format_1_stays_until_its_author_records_again,
    a_json_record_is_recorded_again_in_place,
    an_unsound_record_is_left_as_it_is,
    load_errors_come_before_any_program,
}

const BROKEN: &str = "content/cases/version-order/broken.py";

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

fn record_makes_an_edited_case_build_without_python() {
    let site = Site::sample();
    site.write("casebook.toml", "[programs]\nseconds = 1");
    site.run("check").ok().says("176 executed").never_says("warning");
    site.edit(BROKEN, "return version.split(\".\")", "print('noise', end=''); return version");
    site.run("check").ok().says("saved runs are stale");
    site.run("check --record FA-90027")
        .ok()
        .says("version-order/runs.json")
        .never_says("nearest-rank");
    site.build("").ok();
    assert!(site.page("FA-90030").source("broken").contains("noise"));
}

fn the_scaffolds_saved_runs_are_true() {
    let site = Site::empty();
    site.run("init .").ok();
    site.run("check")
        .ok()
        .says("15 executed")
        .says("still that of the built-in example")
        .never_says("stale");
    site.edit("content/cases/leap-year/case.md", "Every fourth year", "Each fourth year");
    site.run("check").ok().never_says("warning");
}

fn a_default_parameter_does_not_change_how_solve_is_called() {
    let site = Site::sample();
    site.edit(
        "content/cases/version-order/fixed.py",
        "solve(versions)",
        "solve(versions, spare=0)",
    );
    site.run("check FA-90026").ok();
}

fn format_1_stays_until_its_author_records_again() {
    let site = Site::empty();
    site.copy(&std::path::Path::new(REPOSITORY).join("tests/released/content"), "content");
    let digest = || site.json("FA-00001")["implementations"]["broken"]["sha256"].clone();
    site.build("").ok();
    let released = digest();
    site.run("build").ok().says("9 executed").never_says("stale");
    assert_eq!(digest(), released);
    site.run("check --record content/cases/leap-year").ok();
    assert!(site.read("content/cases/leap-year/runs.json").starts_with("{\"format\": 3,"));
    site.build("").ok();
    assert_ne!(digest(), released);
}

fn a_json_record_is_recorded_again_in_place() {
    let mut edited = with(gated("FA-10002", "abs"), "/sha256", "as given");
    edited["implementations"]["attempt"]["source"] = program("return x * 2").into();
    edited["verification"]["attempt"]["observations"][0]["why"] = "kept".into();
    edited["verification"]["attempt"]["elapsed_ms"] = 123_456.into();
    let pretty = serde_json::to_string_pretty(&edited).unwrap().replace('\n', "\r\n");
    let (before, after) = (format!("\u{feff}[ {},\r\n", record("FA-10001", "abs")), " ]\r\n");
    let site = Site::empty();
    let file = "content/cases/all.json";
    site.write(
        file,
        format!("{before}{}{after}", pretty.replace("\"Numbers\"", "\"\\u004eumbers\"")),
    );
    site.run("check --record").fails().says("the source's SHA-256 digest is");

    site.run("check --record FA-10002").ok().says("recorded content/cases/all.json");
    let text = site.read(file);
    assert!(text.starts_with(&before) && text.ends_with(after) && text.contains("\\u004eumbers"));
    assert!(!text.replace("\r\n", "").contains('\n'));
    let now: Value = serde_json::from_str(&text[before.len()..text.len() - after.len()]).unwrap();
    let run = &now["verification"]["attempt"];
    assert_eq!(run["observations"][0]["actual"], -4);
    assert_eq!(run["observations"][0]["why"], "kept");
    assert!(run["stdout"].as_str().unwrap().contains("-4") && run["elapsed_ms"] != 123_456);
    assert_eq!(now["implementations"]["attempt"]["sha256"], sha256(program("return x * 2")));
    assert!(
        now["sha256"] != "as given"
            && now["provenance"]["generated_at"] != edited["provenance"]["generated_at"]
    );
    let recorded = [
        "/verification",
        "/implementations/attempt/sha256",
        "/sha256",
        "/provenance/python",
        "/provenance/generated_at",
    ];
    assert_eq!(without(now, &recorded), without(edited, &recorded));

    site.build("").ok();
    site.run("check --record FA-10002").ok().never_says("recorded content");
    assert_eq!(site.read(file), text);
}

fn an_unsound_record_is_left_as_it_is() {
    let mut case = record("FA-10001", "abs");
    case["implementations"]["attempt"]["source"] = program("return abs(x)").into();
    let site = Site::with(&[case]);
    let before = site.tree("content");
    let ran = site.run("check --record content/cases/FA-10001.json").fails();
    ran.says("the unsuccessful fix passes every check").never_says("digest");
    assert_same(&before, &site.tree("content"));
}

fn load_errors_come_before_any_program() {
    let site =
        Site::with(&[record("FA-10001", "abs"), unrecorded("FA-10002", "fixed", "return 1")]);
    site.write("content/cases/twin.json", record("FA-10001", "abs").to_string());
    for command in ["build", "export", "publish ./www"] {
        site.run(command).fails().says("duplicate ID").says("no program was run");
        assert!(!site.has(".casebook/runs.db"));
    }
    let told = site.run("check").fails().says("2 problems").text;
    assert_eq!(told.matches("duplicate ID").count(), 1);
    assert!(told.find("duplicate ID") < told.find("the repair fails"));
}
