//! Hidden checks in a build. `tests/tools/audit.rs` has how they are made.

use serde_json::Value;

use crate::support::*;

const FILE: &str = "content/hidden/family-1.py";
/// In the input and the answer of the one hidden check.
const CANARY: &str = "31337";
const CHECK: &str = "('far', [31337], [31337]),";

fn with_checks(rows: &str) -> Site {
    let site = Site::with(&[small(1, 1, 1), small(2, 1, 1), small(3, 2, 1)]);
    site.write(FILE, hidden_file(rows));
    site
}

#[test]
fn only_members_get_the_checks_of_an_open_mechanism() {
    let site = with_checks(CHECK);
    site.run("members add Quokka").ok();
    for command in ["build", "export", "build --edition member", "export --edition member"] {
        site.run(&format!("{command} --python off")).ok().never_says(CANARY);
    }
    for (folder, holds) in
        [("public", false), ("dataset", false), ("members", true), ("dataset-members", true)]
    {
        assert_eq!(!site.files_holding(folder, CANARY).is_empty(), holds, "{folder}");
    }
    let page = site.page("FA-00002");
    assert_eq!(page.attributes("[data-hidden-checks]", "data-hidden-checks"), ["1"]);
    assert!(page.text("#hidden-checks").contains("The repair was run on it, and passes"));
    assert_eq!(page.texts("[data-sealed]").len(), 1);
    assert!(site.page("FA-00003").texts("#hidden-checks, [data-sealed]").is_empty());

    let preview = Preview::of(&site, "");
    let path = format!("/{}", case_path("FA-00001", "html"));
    assert!(!preview.get(&path).body.contains(CANARY));
    assert!(preview.get(&format!("{path}?view=member")).body.contains(CANARY));
    site.write(FILE, hidden_file(&format!("{CHECK} ('near', [7], [7]),")));
    eventually(|| preview.get(&path).body.contains("2 hidden checks"));
}

#[test]
fn a_members_record_builds_again_and_keeps_its_checks_secret() {
    let site = with_checks(CHECK);
    site.build("--edition member").ok();
    let path = format!("members/{}", case_path("FA-00001", "json"));
    let record: Value = serde_json::from_str(&site.read(&path)).unwrap();
    let copy = Site::with(&[record]);
    copy.build("").ok();
    assert!(copy.files_holding("public", CANARY).is_empty());
    assert!(copy.page("FA-00001").text("#hidden-checks").contains("passes"));

    let public_copy = Site::with(&[copy.json("FA-00001")]);
    public_copy.build("").ok();
    assert!(public_copy.page("FA-00001").text("#hidden-checks").contains("was not verified"));
}

#[test]
fn a_page_does_not_say_that_checks_ran_where_they_did_not() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("content/hidden/abs.py", hidden_file("('wrong', -9, -9),"));
    site.build("").ok();
    assert!(site.page("FA-10001").text("#hidden-checks").contains("was not verified"));
}

#[test]
fn a_faulty_file_is_an_error_that_gives_its_place_and_quotes_no_check() {
    for (text, told) in [
        (hidden_file(&format!("{CHECK}\n('wrong', [31337], []),")), "family-1.py:4: "),
        (hidden_file("('short', [31337]),"), "family-1.py:3:1: "),
        (
            hidden_file("('a', [31337], [31337])\n('b', [1], [1])"),
            "family-1.py:4:1: FA-00001: a comma is missing",
        ),
        (hidden_file("('open', [31337"), "family-1.py:"),
        (hidden_file("('call', sorted([31337]), []),"), "family-1.py:3:"),
        (hidden_file(&CHECK.repeat(1001)), "past the limit of 1000"),
        (hidden_file(CHECK).replace("hidden 1", "hidden 2"), "a format that this Casebook knows"),
    ] {
        let site = with_checks("");
        site.write(FILE, text);
        site.build("").fails().says(told).never_says(CANARY);
    }
}

#[test]
fn a_file_as_an_editor_saves_it_gives_the_same_site() {
    let (clean, saved) = (with_checks(CHECK), with_checks(CHECK));
    saved.remove(FILE);
    let text = format!("\u{feff}\n{}\n\n", hidden_file(CHECK)).replace('\n', "\r\n");
    saved.write("content/hidden/Family-1.PY", text);
    for site in [&clean, &saved] {
        site.build("--edition member").ok().never_says("warning");
    }
    assert_same(&clean.tree("members"), &saved.tree("members"));
}

#[test]
fn what_is_no_longer_hidden_or_true_gets_a_warning() {
    let site = with_checks("('a fixture', [2, 65535], [2]),");
    site.write("content/hidden/family-9.py", hidden_file(CHECK));
    let stale = "smallest_failing = {'input': [5], 'actual': '[]', 'expected': [5], 'code': ''}";
    site.write(FILE, site.read(FILE) + stale);
    let built = site.build("").ok().says("is also on the page").says("is out of date");
    built.says("family-9.py").says("named after no mechanism");
    assert!(site.page("FA-00001").texts(".smallest").is_empty());
}

#[test]
fn a_solvers_mechanism_is_audited_without_python() {
    let site = Site::empty();
    site.run("new wrap --solver sequence-wraparound").ok();
    let report = site.run("audit --write --python off --format json").ok().json();
    let audited = &report["mechanisms"][0];
    assert!(audited["mutants"].is_null() && audited["hidden_checks"].as_u64() > Some(10));
    site.build("").ok().never_says("content/hidden");
    let shown = ["input", "actual", "expected"].map(|key| audited["broken"][key].as_str().unwrap());
    assert_eq!(site.page("FA-00001").texts(".smallest dd"), shown);
    site.run("audit --deny-survivors --python off").fails().says("has to run programs");
}

#[test]
fn a_members_file_is_neither_quoted_nor_published_by_a_slip() {
    let site = with_checks(CHECK);
    site.build("--edition member --no-search").ok();
    for extension in ["html", "json"] {
        site.write(
            "static/saved.txt",
            site.read(&format!("members/{}", case_path("FA-00001", extension))),
        );
        site.build("").fails().says("holds hidden checks");
    }
    let record = site.read("static/saved.txt").replace("31337", "31337 ?");
    let damaged = Site::empty();
    damaged.write("content/cases/a.json", record);
    damaged.build("").fails().says("a.json:").never_says(CANARY);

    let foreign = Site::with(&[with(small(1, 1, 1), "/hidden_checks", CANARY)]);
    foreign.build("").ok().says("neither run nor published");
    assert!(foreign.files_holding("public", CANARY).is_empty());
}

#[test]
fn hidden_checks_are_known_by_their_content_and_not_by_their_format_line() {
    let rows = format!("{CHECK}\n('b', [0x7], [7]),\n('a', [2, 65535], [2]),");
    let site = with_checks(&rows);
    site.add(&record("FA-10001", "abs"));
    site.write("content/hidden/abs.py", hidden_file("('yes', {'a': [True]}, None),"));
    for (path, copy) in [
        ("static/checks.py", format!("checks = [\n{rows}\n]\n")),
        ("static/formatted.py", "(\r\n  \"far\",\r\n  [31337],\r\n  [31337,],\r\n)".into()),
        ("static/as-written.txt", "> ('b', [0x7], [7]),".into()),
        ("static/checks.json", serde_json::json!({ "text": rows }).to_string()),
        ("content/pages/table.md", "| far | `[31337]` | `[31337]` |".into()),
        ("static/rows.json", r#"[["yes", {"a": [true]}, null]]"#.into()),
        ("static/sorted.json", r#"{"check": "b", "expected": [7], "expected_repr": "[7]", "input": [7], "input_repr": "[7]"}"#.into()),
        ("static/moved.py", hidden_file("('elsewhere', [9], [9]),")),
    ] {
        site.write(path, copy);
        site.build("").fails().says(path).says("holds hidden checks").never_says(CANARY);
        site.remove(path);
    }
    site.add(&with(small(4, 3, 1), "/notes_markdown", format!("```\n{CHECK}\n```")));
    site.build("").fails().says("`notes_markdown` holds hidden checks");

    let mut commented = record("FA-10001", "abs");
    set_source(&mut commented, "broken", &program("return x  # ('yes', {'a': [True]}, None)"));
    site.add(&commented);
    site.build("").fails().says("`implementations.broken.source` holds hidden checks");
    site.add(&record("FA-10001", "abs"));

    // The last row is one of the case's own fixtures.
    let example = hidden_file("('far', [5], [5]),\n('a', [2, 65535], [2]),");
    let mention = format!("Such a file looks like this:\n\n```python\n{example}```\n");
    site.add(&with(small(4, 3, 1), "/notes_markdown", &*mention));
    site.write("content/pages/format.md", mention);
    site.build("").ok();
}
