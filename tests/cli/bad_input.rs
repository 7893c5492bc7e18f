use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn records_load_from_every_kind_of_file_however_it_was_saved() {
    let cases =
        ["FA-10001", "FA-10002", "FA-10003", "FA-10004", "FA-10005"].map(|id| record(id, "abs"));
    let (clean, messy) = (Site::with(&cases), Site::empty());
    let pretty = serde_json::to_string_pretty(&json!(cases[..2])).unwrap().replace('\n', "\r\n");
    messy.write("content/cases/a/b/two.JSON", format!("\u{feff}\r\n{pretty}\r\n\r\n"));
    messy.write(
        "content/cases/lines.jsonl",
        format!("\u{feff}{}\r\n\r\n  \n\u{feff}{}", cases[2], cases[3]),
    );
    messy.write("content/cases/one.json", format!("\u{feff}{}", cases[4]));
    for dropping in
        [".hidden.json", ".git/x.json", "one.json~", "#one.json#", ".one.json.swp", "README.txt"]
    {
        messy.write(&format!("content/cases/{dropping}"), "{");
    }
    clean.build("").ok();
    messy.build("").ok();
    assert_same(&clean.tree("public"), &messy.tree("public"));
}

#[test]
fn every_problem_is_reported_in_one_run_and_the_output_is_untouched() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok();
    let before = site.tree("public");
    site.add(&with(record("FA-10001", "abs"), "/title", "Changed"));
    site.write(
        "content/cases/b.jsonl",
        format!(
            "{}\n\n{{\"id\": oops}}\n",
            without(record("FA-10002", "abs"), &["/title", "/contract"])
        ),
    );
    site.write(
        "content/cases/c.json",
        with(record("FA-10003", "abs"), "/variant", "one").to_string(),
    );
    site.write("templates/home.html", "line\n{% if %}");
    site.build("")
        .fails()
        .says("b.jsonl:1: FA-10002: the required field `title` is missing")
        .says("`contract` is missing")
        .says("b.jsonl:3:8: malformed JSON")
        .says("c.json: FA-10003: `variant` is text")
        .says("home.html:2:");
    assert_same(&before, &site.tree("public"));
}

#[test]
fn a_long_list_of_problems_is_capped() {
    let site = Site::empty();
    site.write("content/cases/a.jsonl", "7\n".repeat(50));
    site.build("").fails().says("… and 30 more");
}

#[test]
fn keep_going_builds_the_sound_cases_and_still_fails() {
    let site =
        Site::with(&[record("FA-10001", "abs"), with(record("FA-10002", "abs"), "/checks", 1)]);
    site.build("--keep-going").fails().says("1 case,");
    assert_eq!(site.files_holding("public", "FA-10002").len(), 0);
    assert!(site.has("public/cases/fa-10/fa-10001.html"));
}

#[test]
fn an_id_must_be_safe_as_a_path() {
    for id in [
        "../../escape",
        "a/b",
        "",
        ".hidden",
        "FA 1",
        "NUL",
        "con123",
        "é1",
        "FA-1\u{1b}[2J",
        &"x".repeat(300),
    ] {
        let site = Site::empty();
        site.write("content/cases/a.json", record(id, "abs").to_string());
        site.build("").fails().says("is not safe as a file name").never_says("\u{1b}");
    }
}

#[test]
fn names_that_collide_in_any_letter_case_are_refused() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("content/cases/other.json", record("fa-10001", "abs").to_string());
    site.write("content/cases/third.json", record("FA-10003", "abs").to_string());
    site.write("content/pages/Index.md", "# Hello");
    site.build("")
        .fails()
        .says("duplicate ID: FA-10001 is in content/cases/FA-10001.json")
        .says("Index.md");
}

#[test]
fn the_config_is_checked_key_by_key() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    for (config, message) in [
        (
            "\u{feff}title = 'x'\r\n\r\nbase_ulr = 'y'",
            "casebook.toml:3:1: unknown field `base_ulr`",
        ),
        ("base_url = 'example.org'", "a base URL looks like"),
        ("sign_in_url = 'javascript:alert(1)'", "a sign-in URL starts with"),
        ("sign_in_url = 'https://example.org/{case}'", "only the placeholders"),
    ] {
        site.write("casebook.toml", config);
        site.build("").fails().says(message);
    }
    site.write("casebook.toml", "titel = 'x'\n[limits]\nrecord_kb = 1");
    site.write("content/cases/torn.json", "{");
    site.build("")
        .fails()
        .says("`titel`")
        .says("casebook.toml:3:1: unknown field `record_kb`")
        .says("torn.json:1");
    site.build("--edition everyone").exits(2);
}

#[test]
fn a_template_that_fails_late_costs_nothing() {
    let site = Site::with(&[record("FA-10001", "abs"), record("FA-10002", "abs")]);
    site.build("").ok();
    let before = site.tree("public");
    site.write(
        "templates/case.html",
        "{% if case.id == 'FA-10002' %}\n{{ case.nothing }}{% endif %}",
    );
    site.build("--keep-going").fails().says("case.html:2:").says("FA-10002");
    assert_same(&before, &site.tree("public"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let large = with(record("FA-10001", "abs"), "/extra", "x".repeat(3 << 20)).to_string();
    for (name, text, message) in [
        ("a.json", format!("{{\"a\":{}", "[".repeat(100_000)), "limit of 100 levels"),
        ("a.json", "[".repeat(100_000), "recursion limit"),
        ("a.jsonl", format!("\n{large}"), "a.jsonl:2: the record is over the limit of 1 MB"),
        ("a.json", large, "the file is over the limit of 2 MB"),
        (
            "a.json",
            r#"{"member_only": {}, "member_only": null}"#.into(),
            "has the key \"member_only\" twice",
        ),
    ] {
        let site = Site::empty();
        site.write("casebook.toml", "[limits]\nrecord_mb = 1\nfile_mb = 2");
        site.write(&format!("content/cases/{name}"), text);
        site.build("").fails().says(message);
    }
}

#[test]
fn python_that_nests_past_a_limit_is_refused() {
    let build = |source: String| {
        let mut case = record("FA-10001", "abs");
        set_source(&mut case, "attempt", &source);
        Site::with(&[case]).build("")
    };
    for piece in ["(", "f\"{", "[(]", "-", "1+", "lambda a,b:", "1 if 1 else ", "a.", "a()"] {
        let source = format!("x = {}1", piece.repeat(900_000 / piece.len()));
        build(source)
            .fails()
            .says("stage attempt: near line 1 of the Python")
            .says("past the limit");
    }
    build(format!("x = {}{}1{}", "[".repeat(199), "-".repeat(2900), "]".repeat(199))).ok();
}

#[test]
fn a_record_that_is_wrong_in_every_item_is_refused_for_the_first_few() {
    let rows = vec![json!({}); 100_000];
    let case = with(record("FA-10001", "abs"), "/verification/broken/observations", rows);
    Site::with(&[case]).run("check --python off").fails().says("20 problems");
}

#[test]
fn a_template_is_limited_in_its_branches() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let branches =
        |count| format!("{{% if false %}}{}{{% endif %}}", "{%- elif false %}".repeat(count));
    site.write("templates/home.html", branches(1000));
    site.build("--no-search").ok();
    site.write("templates/home.html", branches(10_000));
    site.build("--no-search").fails().says("home.html:1:").says("limit of 1000");
}

#[test]
fn damaged_records_never_cause_a_panic() {
    let original = without(
        gated("FA-10001", "abs"),
        &["/implementations/broken/sha256", "/implementations/attempt/sha256"],
    )
    .to_string();
    let pieces = prop::sample::select(vec![
        "",
        "\\u0000",
        "é",
        "[",
        "\"",
        "null",
        "-",
        "1e999",
        "\\r",
        "'",
        "\\n",
        "9999999999999999999999",
    ]);
    let damage = sample(prop::collection::vec((20..original.len(), 0..6usize, pieces), 1500));
    let line = |(at, (start, length, piece)): (usize, (usize, usize, &str))| {
        let (start, end) =
            (original.floor_char_boundary(start), original.floor_char_boundary(start + length));
        format!("{}{piece}{}\n", &original[..start], &original[end..])
            .replace("FA-10001", &format!("FA-{}", 20000 + at))
    };
    let site = Site::empty();
    site.write(
        "content/cases/a.jsonl",
        damage.into_iter().enumerate().map(line).collect::<String>(),
    );
    site.build("--keep-going --edition member")
        .fails()
        .says("Built the member edition")
        .never_says("panicked");
}
