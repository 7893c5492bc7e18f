//! Which inputs a hidden check may have, and what becomes of the checks when a case changes.

use serde_json::Value;

use crate::audit::{CHECKS, audit, shipping, verdict};
use crate::support::*;

needs! {
    Sandbox:
    valid_overrules_what_the_fixtures_suggest,
    the_inference_is_a_function_that_its_author_can_correct,
    inferred_inputs_keep_the_form_of_a_text_and_the_pairing_of_two_lists,
    the_file_the_page_and_the_score_name_the_domain,
    a_change_on_purpose_takes_one_command,
    checks_that_were_made_for_something_else_are_noticed,
}

const VALID: &str = "content/cases/own/valid.py";

fn valid_overrules_what_the_fixtures_suggest() {
    let stages = ["x + 1", "0", "x if x >= 0 else -x"]
        .map(|answer| format!("def solve(x): return {answer}"));
    let site =
        mechanism("('a', 3, 3), ('b', 8, 8), ('c', 20, 20)", stages.each_ref().map(String::as_str));
    audit(&site, "--write");
    assert_eq!(verdict(&site, "def solve(x): return x"), "repaired");

    site.write(VALID, "\u{feff}def valid(x):\r\n    return -30 <= x <= 30 and x != 7\r\n");
    site.run("check").ok().says("`valid` refuses 1 hidden check");
    audit(&site, "--write");
    site.run("check --record").ok().never_says("warning");
    assert_eq!(verdict(&site, "def solve(x): return x"), "overfit");
    assert_eq!(verdict(&site, "def solve(x): return None if x == 7 else abs(x)"), "repaired");

    for (source, told) in [
        ("def valid(x)", "valid.py:1:"),
        ("def other(x): pass", "does not define `valid`"),
        ("def valid(x): return re.match(x)", "raised NameError"),
        ("def valid(x): x > 0", "refuses every fixture"),
    ] {
        let saved = site.read(CHECKS);
        site.write(VALID, source);
        site.run("check").ok().says(told);
        site.run("audit --write").fails().says(told);
        assert_eq!(site.read(CHECKS), saved);
    }
}

fn the_inference_is_a_function_that_its_author_can_correct() {
    let stages = ["0", "at", "xs[at] - xs[0]"].map(|it| format!("def solve(xs, at): return {it}"));
    let site = mechanism(
        "('a', [[1, 4, 9], 2], 8), ('b', [[2, 3], 0], 0), ('c', [[5, 6, 20, 30], 3], 25)",
        stages.each_ref().map(String::as_str),
    );
    let told = site.run("audit").ok().says("def valid(given):").says("xs == sorted(xs)");
    told.says("len(xs) > at").says("unusual inputs").says("casebook audit --draft FA-10001");
    assert!(!site.has(VALID));

    let inferred = audit(&site, "--write")["mechanisms"][0]["inferred_valid"].clone();
    let checks = site.read(CHECKS);
    site.remove(CHECKS);
    site.run("audit --draft FA-10001").ok().says("Saved it in");
    assert_eq!(inferred, site.read(VALID));
    site.run("audit --write").ok().says("nobody has corrected the draft");
    assert_eq!(site.read(CHECKS), checks);

    site.edit(VALID, "and xs == sorted(xs)", "");
    let corrected = site.read(VALID);
    site.run("audit --draft --renew").ok().says("No draft was saved").says("are stated in");
    assert_eq!(site.read(VALID), corrected);
    assert_eq!(verdict(&site, "def solve(xs, at): return xs[at] - min(xs)"), "overfit");
}

fn inferred_inputs_keep_the_form_of_a_text_and_the_pairing_of_two_lists() {
    let stages = ["0", "len(lows)", "int(at[-2:]) + sum(highs) - sum(lows)"]
        .map(|answer| format!("def solve(at, lows, highs): return {answer}"));
    let site = mechanism(
        "('a', ['9:05', [1, 7], [3, 9]], 9), ('b', ['23:59', [8], [20]], 71), \
         ('c', ['10:30', [6, 2, 4], [7, 5, 8]], 38)",
        stages.each_ref().map(String::as_str),
    );
    assert_eq!(audit(&site, "--write")["summary"]["hidden_checks"], 40);
    let strict = "import time\ndef solve(at, lows, highs):\n    \
        return time.strptime(at, '%H:%M').tm_min + sum(abs(a - b) for a, b in zip(lows, highs))";
    assert_eq!(verdict(&site, strict), "repaired");
}

fn the_file_the_page_and_the_score_name_the_domain() {
    let site = shipping();
    site.write("mine.py", site.read(&format!("{MECHANISM}/fixed.py")));
    site.write("p.jsonl", r#"{"id": "FA-10001", "solution": "def solve(total): return 5"}"#);
    for domain in ["inferred", "stated"] {
        site.run("audit --write").ok();
        assert!(site.read(CHECKS).contains(&format!("domain = '{domain}'")));
        site.run("build").ok();
        assert_eq!(site.page("FA-10001").attributes("[data-domain]", "data-domain"), [domain]);
        site.run("score FA-10001 mine.py").ok().says(&format!("{domain} domain"));
        let report: Value = site.run("score --predictions p.jsonl --format json").ok().json();
        assert_eq!(report["summary"][format!("mechanisms_with_{domain}_domain")], 1);
        site.write(VALID, "def valid(total): return total >= 0");
    }
}

fn a_change_on_purpose_takes_one_command() {
    let site = shipping();
    site.run("audit --write").ok();
    let own = "    ('a big order', 500, 0),  # from a ticket\n    ('a small order', 1, 5),\n";
    site.edit(CHECKS, "checks = [\n", &format!("checks = [\n{own}"));
    let stale = site.read(CHECKS).matches(", 5),").count();
    site.edit(&format!("{MECHANISM}/fixed.py"), "else 5", "else 7");
    let fixtures = format!("{MECHANISM}/fixtures.py");
    site.write(&fixtures, site.read(&fixtures).replace(", 5)", ", 7)"));

    let told = site.run("check").fails().says(&format!("{stale} of 42 hidden checks are out"));
    told.says("`casebook audit --renew FA-10001`");
    site.run("audit --renew FA-10001").fails().says("1 of ").says("correct or remove this one");
    assert!(site.read(CHECKS).contains(own));
    site.edit(CHECKS, "1, 5),", "1, 7),");
    site.run("check --record").ok().never_says("warning");
}

fn checks_that_were_made_for_something_else_are_noticed() {
    let site = shipping();
    site.run("audit --write").ok();
    site.edit(&format!("{MECHANISM}/case.md"), "'Any.'", "'Changed.'");
    site.run("check").ok().says("the contract has changed");
    site.run("audit --write").ok();
    site.run("check --record").ok().never_says("warning");

    std::fs::rename(site.path(MECHANISM), site.path("content/cases/postage")).unwrap();
    site.run("check").ok().says("own.py").says("postage.py");
    site.remove("content/cases/postage");
    site.add(&record("FA-20001", "other"));
    site.run("check").ok().says("own.py").says("FA-10001");
}
