use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    each_line_gets_its_own_verdict_in_order,
    pass_at_k_is_given_with_and_without_hidden_checks,
    a_dataset_scores_as_its_site_does,
    verdicts_are_reused_until_a_check_changes,
    json_is_printed_whatever_goes_wrong,
    an_answers_blocks_run_in_order_on_top_of_the_failure,
    each_model_is_scored_apart_and_says_what_it_left_out,
    a_time_out_is_tried_again,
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
        let card = site.read(&format!("{edition}-data/README.md"));
        elsewhere.copy(&site.path(&format!("{edition}-data")), edition);
        let before = elsewhere.tree(edition);
        let report =
            score(&elsewhere, &format!("--dataset {edition}")).ok().never_says(CANARY).json();
        assert_eq!(verdicts(&report), ["repaired", table, "failed"]);
        assert_eq!(report["summary"]["mechanisms_with_withheld_checks"], withheld);
        assert!(card.contains(report["summary"]["dataset_version"].as_str().unwrap()));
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
    site.write("p.jsonl", r#"{"id": "FA-10001", "output": "def solve(x): return x"}"#);
    score(&site, "").fails().says("it has no `solution` or `completion`");
}

fn an_answers_blocks_run_in_order_on_top_of_the_failure() {
    let module = |step: &str| {
        format!(
            "from math import *\nUNIT = 1\ndef step(x):\n    return {step}\ndef scaled(x):\n    return step(x) * UNIT\nsolve = scaled\n"
        )
    };
    let stages = ["x + 2", "x * x", "x * 2"].map(module);
    let site = mechanism("('a', 2, 4), ('b', 5, 10)", stages.each_ref().map(String::as_str));
    let blocks = |blocks: &[&str]| -> String {
        blocks.iter().map(|block| format!("So:\n```python\n{block}\n```\n")).collect()
    };
    let (step, whole) = ("def step(x):\n    return x * 2", "def solve(x):\n    return x * 2");
    let answers = [
        (step.into(), "repaired"),
        (blocks(&[step, "def step(x):\n    return x + 2"]), "repaired"),
        (blocks(&["def scaled(x): return 2 * x * UNIT"]), "repaired"),
        (blocks(&["def solve(x): return (step(x) - 2) * 2"]), "repaired"),
        (blocks(&[whole, &stages[0]]), "repaired"),
        (blocks(&[whole, "from solution import solve\nassert solve(1) == 2"]), "repaired"),
        (blocks(&[step, "from solution import solve"]), "repaired"),
        (blocks(&["K = 2", "def solve(x): return K * x"]), "repaired"),
        (blocks(&["def solve(x): return twice(x)", "twice = lambda x: x + x"]), "repaired"),
        (blocks(&["def solve(x): return pow(2, 1, 9) * x"]), "repaired"),
        (
            blocks(&["import re", &format!("from __future__ import annotations\n{whole}")]),
            "repaired",
        ),
        (blocks(&["y = x + 2", whole, "x = int(input())\nprint(solve(x))"]), "repaired"),
        (blocks(&["def solve(x): return x", "old = solve", "def step(x): pass"]), "failed"),
        (format!("<think>{}</think>\n\ndef solve(x): return x + 2", blocks(&[whole])), "failed"),
        (format!("<think>\nIt should double.\n</think>\n\n{whole}"), "repaired"),
        (blocks(&["print(2)"]), "invalid"),
    ];
    let line = |(answer, _): &(String, _)| {
        format!("{}\n", json!({ "task_id": "FA-10001", "completion": answer }))
    };
    site.write("p.jsonl", answers.iter().map(line).collect::<String>());
    let report = score(&site, "").ok().says("no code that defines").never_says("syntax").json();
    assert_eq!(verdicts(&report), answers.map(|(_, verdict)| verdict));
}

fn each_model_is_scored_apart_and_says_what_it_left_out() {
    let site = site();
    site.write("p.jsonl", lines(&[("FA-10001", RIGHT)]));
    site.run("score --predictions p.jsonl").ok().says("100.0%)  with 1 mechanism unanswered");
    assert_eq!(score(&site, "").json()["summary"]["mechanisms_unanswered"], 1);

    let odd = "<b>|*x*";
    let answers = [("a", "FA-10001", WRONG), ("a", "FA-20001", RIGHT), (odd, "FA-10002", RIGHT)];
    let line = |(model, id, solution)| json!({ "model": model, "id": id, "solution": solution });
    site.write("p.jsonl", answers.map(|answer| line(answer).to_string()).join("\n"));
    let summary = &score(&site, "").ok().json()["summary"];
    assert!(summary["interpreter"].as_str().unwrap().starts_with("CPython 3."));
    assert_eq!(summary["overall"]["pass_at_k"].as_object().unwrap().len(), 1);
    for (model, rate, shared, unanswered) in [("a", 0.5, 0.0, 0), (odd, 1.0, 1.0, 1)] {
        let own = &summary["by_model"][model];
        assert_eq!([&own["pass_at_k"]["1"], &own["shared"]["pass_at_k"]["1"]], [rate, shared]);
        assert_eq!(own["mechanisms_unanswered"], unanswered);
    }

    let page = site.run("score --predictions p.jsonl --format markdown").ok();
    site.write("content/pages/scores.md", &page.stdout);
    site.run("build").ok().never_says("scores.md");
    let page = Page::of(&site.read("public/scores.html"));
    let first_row = [odd, "1 of 2", "100.0% (20.7–100.0)"];
    assert_eq!(page.texts("table td")[..3], first_row);
    assert_eq!(page.texts("table").len(), 2);
}

fn a_time_out_is_tried_again() {
    let site = site();
    let busy = site.path("busy");
    let waiting = |on: i32| {
        format!(
            "import os\ndef solve(x):\n    while x == {on} and os.path.exists({busy:?}): pass\n    return abs(x)"
        )
    };
    site.write("p.jsonl", lines(&[("FA-10001", &waiting(3)), ("FA-10001", &waiting(-31337))]));
    site.write("busy", "");
    assert_eq!(verdicts(&score(&site, "").json()), ["failed", "overfit"]);
    site.remove("busy");
    assert_eq!(verdicts(&score(&site, "").json()), ["repaired"; 2]);
}
