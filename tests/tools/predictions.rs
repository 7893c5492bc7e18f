use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    each_line_gets_its_own_verdict_in_order,
    pass_at_k_is_given_with_and_without_hidden_checks,
    a_dataset_scores_as_its_site_does,
    verdicts_are_reused_until_a_check_changes,
    json_is_printed_whatever_goes_wrong,
    the_manuals_commands_lead_from_export_to_pass_at_1,
}

const RIGHT: &str = "def solve(x):\n    return max(x, -x)";
const TABLE: &str = "solve = {-2: 2, 3: 3, 0: 0, -70: 70, 1: 1}.get";
const WRONG: &str = "def solve(x): return x";
const CANARY: &str = "31337";

/// FA-10001 and FA-10002 share a hidden check. FA-20001 has none, and another category.
fn site() -> Site {
    let other = with(with_own_repair(record("FA-20001", "other"), "one"), "/category", "Other");
    let site = Site::with(&[gated("FA-10001", "abs"), record("FA-10002", "abs"), other]);
    site.write("content/hidden/abs.py", hidden_file("('far', -31337, 31337),"));
    site.write("casebook.toml", "[programs]\nseconds = 0.5");
    site
}

fn lines(predictions: &[(&str, &str)]) -> String {
    let line =
        |(id, solution): &(&str, &str)| format!("{}\n", json!({ "id": id, "solution": solution }));
    predictions.iter().map(line).collect()
}

fn score(site: &Site, flags: &str) -> Ran {
    site.run(&format!("score --predictions p.jsonl --format json {flags}"))
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line["verdict"].as_str().unwrap())
        .collect()
}

fn each_line_gets_its_own_verdict_in_order() {
    let site = site();
    let echo = "def solve(x):\n    if abs(x) > 99: raise ValueError(x)\n    return abs(x)";
    let (fenced, whole) =
        (format!("Try:\n```python\n{RIGHT}\n```\nDone."), program("return abs(x)"));
    let candidates = [
        ("FA-20001", TABLE, "repaired"),
        ("fa-10002", &fenced, "repaired"),
        ("FA-10001", &whole, "repaired"),
        ("FA-10001", TABLE, "overfit"),
        ("FA-10001", echo, "overfit"),
        ("FA-10001", "def solve(x):\n    while abs(x) > 99: pass\n    return abs(x)", "overfit"),
        ("FA-10001", WRONG, "failed"),
        ("FA-10001", "def solve(x):\n    while True: pass", "failed"),
        ("FA-10001", "import os\ndef solve(x): os._exit(0)", "failed"),
        ("FA-10001", "def solve(x) return", "invalid"),
        ("FA-10001", "I cannot.", "invalid"),
        ("FA-99999", RIGHT, "invalid"),
    ];
    let good = lines(&candidates.map(|(id, solution, _)| (id, solution)));
    let text = format!("\u{feff}{{\"id\": \n\n[1]\n{{\"id\": \"FA-10001\"}}\n{good}")
        .replace('\n', "\r\n");
    site.write("p.jsonl", [text.as_bytes(), b"\xff\n"].concat());
    let report = score(&site, "").ok().never_says(CANARY).never_says(SECRET).json();
    let wanted =
        [&["invalid"; 3][..], &candidates.map(|(.., verdict)| verdict), &["invalid"]].concat();
    assert_eq!(verdicts(&report), wanted);
    assert_eq!(
        [&report["results"][1]["line"], &report["results"][4]["id"]],
        [&json!(3), &json!("fa-10002")]
    );
    site.run("score --predictions p.jsonl")
        .ok()
        .says("3 repaired, 3 overfit, 3 failed, 7 invalid")
        .never_says(CANARY);
    score(&site, "--edition member").ok().says("raised ValueError: -31337");
}

fn pass_at_k_is_given_with_and_without_hidden_checks() {
    let site = site();
    let abs = [("FA-10001", RIGHT), ("FA-10002", TABLE), ("FA-10001", WRONG), ("FA-10001", "?")];
    site.write("p.jsonl", lines(&abs) + &lines(&[("FA-20001", RIGHT), ("FA-20001", WRONG)]));
    let summary = &score(&site, "--k 1,2,4").ok().json()["summary"];
    assert_eq!(
        summary["by_mechanism"]["abs"]["pass_at_k"],
        json!({ "1": 0.25, "2": 0.5, "4": 1.0 })
    );
    assert_eq!(summary["by_mechanism"]["abs"]["visible_pass_at_k"]["1"], 0.5);
    assert_eq!(summary["by_category"]["Other"]["pass_at_k"], json!({ "1": 0.5, "2": 1.0 }));
    assert_eq!(summary["overall"]["pass_at_k"], json!({ "1": 0.375, "2": 0.75 }));
    assert_eq!(summary["mechanisms_without_hidden_checks"], 1);
}

fn a_dataset_scores_as_its_site_does() {
    let (site, elsewhere) = (site(), Site::empty());
    elsewhere.remove("content");
    elsewhere
        .write("p.jsonl", lines(&[("FA-10001", RIGHT), ("FA-10001", TABLE), ("FA-10002", WRONG)]));
    for (edition, table, withheld) in [("member", "overfit", 0), ("public", "repaired", 1)] {
        site.run(&format!("export --edition {edition} --out {edition}-data")).ok();
        elsewhere.copy(&site.path(&format!("{edition}-data")), edition);
        let before = elsewhere.tree(edition);
        let report =
            score(&elsewhere, &format!("--dataset {edition}")).ok().never_says(CANARY).json();
        assert_eq!(verdicts(&report), ["repaired", table, "failed"]);
        assert_eq!(report["summary"]["mechanisms_with_withheld_checks"], withheld);
        assert_same(&before, &elsewhere.tree(edition));
    }
}

fn verdicts_are_reused_until_a_check_changes() {
    let site = site();
    site.write("p.jsonl", lines(&[("FA-10001", TABLE); 6]));
    assert_eq!(verdicts(&score(&site, "").ok().never_says("reused").json()), ["overfit"; 6]);
    site.write("p.jsonl", lines(&[("FA-10001", TABLE), ("FA-10001", RIGHT)]));
    assert_eq!(
        verdicts(&score(&site, "").says("reused 1 verdict").json()),
        ["overfit", "repaired"]
    );
    site.remove("content/hidden");
    assert_eq!(verdicts(&score(&site, "").never_says("reused").json()), ["repaired"; 2]);
}

fn json_is_printed_whatever_goes_wrong() {
    let site = site();
    site.write("mine.py", "def solve(x)");
    for arguments in ["FA-10001 mine.py", "FA-99999 mine.py", "FA-10001 absent.py"] {
        let report = site.run(&format!("score {arguments} --format json")).fails().json();
        assert!(report["verdict"] == "invalid" && report["problems"][0]["message"].is_string());
    }
    assert_eq!(score(&site, "").fails().json()["problems"][0]["file"], "p.jsonl");
}

fn the_manuals_commands_lead_from_export_to_pass_at_1() {
    let manual = std::fs::read_to_string(format!("{REPOSITORY}/docs/dataset.md")).unwrap();
    let section = manual.split_once("## From export to pass@1").unwrap().1;
    let commands = section.split("```").nth(1).unwrap().strip_prefix("sh").unwrap();
    let site = site();
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-ec", commands]).current_dir(site.root());
    shell.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    Ran::of(&mut shell).ok().says("3 failed").says("pass@1   0.0%");
    site.edit("predictions.jsonl", "return x", "return abs(x)");
    site.run(commands.trim().rsplit("casebook ").next().unwrap()).ok().says("pass@1 100.0%");
}
