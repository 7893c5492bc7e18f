use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    repeat_finds_a_case_that_depends_on_the_hash_seed,
    record_makes_an_edited_case_build_without_python,
    the_scaffolds_saved_runs_are_true,
    a_default_parameter_does_not_change_how_solve_is_called,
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

fn the_scaffolds_saved_runs_are_true() {
    let site = Site::empty();
    site.run("init .").ok();
    site.run("check").ok().says("15 executed").never_says("warning");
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
