use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    a_survivor_comes_with_a_fixture_that_kills_it,
    saved_checks_tell_a_repair_from_what_only_fits_the_fixtures,
    the_same_seed_saves_the_same_checks_and_an_authors_edits_stay,
    lines_that_no_fixture_reaches_are_reported,
    no_check_holds_an_answer_that_could_be_another,
    an_imported_record_is_left_as_it_is_and_its_repair_can_be_kept_back,
    a_text_that_only_the_repair_has_is_not_published_as_the_smallest_failing_input,
    a_solver_that_disagrees_with_its_record_is_reported,
    what_cannot_be_audited_is_skipped_with_its_cause,
    a_time_out_on_a_hidden_check_is_tried_again,
    the_samples_have_no_survivor_and_their_checks_are_up_to_date,
}

pub const CHECKS: &str = "content/hidden/own.py";

/// Nothing is tried at the threshold.
pub fn shipping() -> Site {
    let stages = ["5", "0", "0 if total >= 50 else 5"]
        .map(|fee| format!("def solve(total):\n    return {fee}\n"));
    mechanism(
        "('a', 10, 5), ('b', 80, 0), ('c', 31, 5), ('d', 64, 0)",
        stages.each_ref().map(String::as_str),
    )
}

pub fn audit(site: &Site, flags: &str) -> Value {
    site.run(&format!("audit --format json {flags}")).ok().json()
}

pub fn verdict(site: &Site, candidate: &str) -> Value {
    site.write("mine.py", candidate);
    site.run("score FA-10001 mine.py --format json").json()["verdict"].clone()
}

fn a_survivor_comes_with_a_fixture_that_kills_it() {
    let site = shipping();
    let before = site.tree("content");
    let report = audit(&site, "");
    assert_same(&before, &site.tree("content"));
    let audited = &report["mechanisms"][0];
    let survivors = audited["survivors"].as_array().unwrap();
    let strict = survivors
        .iter()
        .find(|one| one["change"]["after"] == "return 0 if total > 50 else 5")
        .unwrap();
    assert_eq!(strict["change"]["line"], 2);
    assert_eq!([&strict["input"], &strict["actual"], &strict["expected"]], ["50", "5", "0"]);
    assert_eq!([&audited["broken"]["input"], &audited["attempt"]["input"]], ["50", "10"]);
    site.run("audit --deny-survivors").fails().says("50 -> 5; the repair -> 0");

    // Only the smallest failing input shows this one, and that is public.
    let saved = shipping();
    saved.run("audit --write --deny-survivors").ok();
    saved.run("audit --deny-survivors").ok();
    assert_eq!(verdict(&saved, "def solve(total): return 0 if total > 50 else 5"), "overfit");
    saved.run("score FA-10001 mine.py").fails().says("40 of 40").says("it fails on 50");
    saved.run("score Own mine.py").fails().says("FA-10001: overfit");
    saved.run("build").ok();
    let published = Site::with(&[saved.json("FA-10001")]);
    assert_eq!(verdict(&published, &saved.read("mine.py")), "overfit");
    assert_eq!(verdict(&published, "def solve(total): return 5 * (total < 50)"), "repaired");

    let pasted: String = survivors.iter().map(|one| one["fixture"].as_str().unwrap()).collect();
    site.edit(&format!("{MECHANISM}/fixtures.py"), "[[", &format!("[[{pasted}"));
    site.run("check").ok();
    site.run("audit --deny-survivors").ok().says("0 survivors");
}

fn saved_checks_tell_a_repair_from_what_only_fits_the_fixtures() {
    let site = mechanism(
        "('a', 0, 0), ('b', 8, 2), ('c', 49, 7), ('d', 1000, 31)",
        [
            "def solve(n): return round(n ** 0.5)",
            "def solve(n): return n // 4",
            "import math\ndef solve(n): return math.isqrt(n)",
        ],
    );
    site.write(&format!("{MECHANISM}/valid.py"), "def valid(n): return 0 <= n < 10**18");
    let wrong = ["def solve(n): return int(n ** 0.5)", "solve = {0: 0, 8: 2, 49: 7, 1000: 31}.get"];
    let newton = "def solve(n):\n    x = n\n    while x * x > n:\n        x = (x + n // x) // 2\n    return x";
    assert_eq!(wrong.map(|candidate| verdict(&site, candidate)), ["repaired"; 2]);
    site.run("score FA-10001 mine.py").ok().says("has no hidden checks");

    site.run("audit --write --deny-survivors").ok().says("Saved 40 hidden checks");
    assert_eq!(wrong.map(|candidate| verdict(&site, candidate)), ["overfit"; 2]);
    site.run("score FA-10001 mine.py")
        .fails()
        .says("passes 0 of 40 hidden checks")
        .never_says(", on ");
    site.run("score FA-10001 mine.py --edition member").fails().says("hidden check 1, on ");
    assert_eq!(verdict(&site, newton), "repaired");

    site.run("build").ok().never_says("content/hidden");
    let page = site.page("FA-10001");
    assert!(page.text("#hidden-checks").contains("40 hidden checks"));
    assert_eq!(page.texts(".smallest dd"), ["3", "2", "1"]);
    assert!(!site.read(CHECKS).contains(", 3, 1),"));

    site.write(&format!("{MECHANISM}/fixed.py"), wrong[0]);
    site.run("build").fails().says("own.py:").says("the repair does not pass hidden check");
    site.run("audit --write").fails().says("the repair does not pass hidden check");
}

fn the_same_seed_saves_the_same_checks_and_an_authors_edits_stay() {
    let saved = |flags: &str| {
        let site = shipping();
        audit(&site, &format!("--write {flags}"));
        site
    };
    let (site, first) = (saved("--jobs 1"), saved("--jobs 2").read(CHECKS));
    assert_eq!(site.read(CHECKS), first);
    assert_ne!(saved("--seed 1").read(CHECKS), first);

    let pruned: Vec<_> = first.lines().filter(|line| !line.contains("a new input")).collect();
    let edited =
        pruned.join("\n").replace("checks = [", "checks = [\n    ('mine', 500, 0),  # a big order");
    site.write(CHECKS, &edited);
    assert_eq!(audit(&site, "--write")["summary"]["files_written"], 0);
    assert_eq!(site.read(CHECKS), edited);

    site.edit(&format!("{MECHANISM}/fixtures.py"), "[[", "[[('big', 500, 0), ");
    audit(&site, "--write");
    assert!(!site.read(CHECKS).contains("'mine'") && site.read(CHECKS).contains("# a big order"));
    site.run("check").ok().never_says("also on the page");
}

fn an_imported_record_is_left_as_it_is_and_its_repair_can_be_kept_back() {
    let site = Site::with(&[gated("FA-10001", "Far from 0"), record("FA-10002", "Far from 0")]);
    let before = site.tree("content/cases");
    site.run("audit FA-10002 --list-equivalent").ok().says(SECRET);
    site.run("audit --edition public --list-equivalent").ok().never_says(SECRET);
    site.run("audit --write --edition public --format json").ok().never_says(SECRET);
    assert_same(&before, &site.tree("content/cases"));
    assert_eq!(site.tree("content/hidden").len(), 1);
    site.run("build").ok().never_says("warning");
    assert!(site.page("FA-10002").text("#hidden-checks").contains("and passes"));
    assert_eq!(verdict(&site, "solve = {-2: 2, 3: 3, 0: 0, -70: 70, 1: 1}.get"), "overfit");
}

fn a_text_that_only_the_repair_has_is_not_published_as_the_smallest_failing_input() {
    let repair = format!("{{'a long alias': 'one', 'zq': '{SECRET}'}}.get(s, s)");
    let stages = ["s", "s.upper()", &repair].map(|it| format!("def solve(s): return {it}"));
    let site = mechanism(
        "('a', 'a long alias', 'one'), ('b', 'plain', 'plain')",
        stages.each_ref().map(String::as_str),
    );
    site.edit(&format!("{MECHANISM}/case.md"), "title", "member_only = true\ntitle");
    site.write(&format!("{MECHANISM}/valid.py"), "def valid(s): return True");
    site.run("audit --write").ok();
    assert!(site.read(CHECKS).contains(SECRET));
    site.run("build").ok();
    assert!(!site.json("FA-10001").to_string().contains(SECRET));
}

fn a_solver_that_disagrees_with_its_record_is_reported() {
    let mut case = with(
        without(record("FA-10001", "wrap"), &["/verification", "/checks"]),
        "/solver",
        "sequence-wraparound",
    );
    let fixtures =
        "fixtures = [[('a', [2, 65535], [2]), ('b', [4, 9, 70], [4, 9, 70])]]\nobservations";
    for (stage, body) in
        STAGES.into_iter().zip(["return x", "return []", "return [n for n in x if n < 65535]"])
    {
        let source = program(body);
        let (head, tail) = (
            source.split("fixtures =").next().unwrap(),
            source.split_once("\nobservations").unwrap().1,
        );
        set_source(&mut case, stage, &[head, fixtures, tail].concat());
    }
    let report = audit(&Site::with(&[case]), "");
    let solver = &report["mechanisms"][0]["solver"];
    assert!(solver["disagreements"].as_u64() > Some(0), "{report}");
    assert_ne!(solver["smallest"]["actual"], solver["smallest"]["expected"]);
}

fn what_cannot_be_audited_is_skipped_with_its_cause() {
    let remembering =
        "solve.calls = getattr(solve, 'calls', 0) + 1; return abs(x) + solve.calls // 6";
    let site = Site::with(&[
        without(record("FA-10001", "a"), &["/implementations/fixed", "/verification/fixed"]),
        with(unrecorded("FA-10002", "fixed", "return x"), "/family", "b"),
        with(unrecorded("FA-10003", "fixed", "while True: pass"), "/family", "c"),
        with(unrecorded("FA-10004", "fixed", remembering), "/family", "d"),
    ]);
    let report = audit(&site, "--write");
    let causes: Vec<_> =
        report["skipped"].as_array().unwrap().iter().map(|one| &one["cause"]).collect();
    assert_eq!(
        json!(causes),
        json!(["no_repair", "repair_fails", "repair_is_slow", "repair_varies"])
    );
    assert!(!site.has("content/hidden"));
    site.run("audit FA-99999").fails().says("FA-99999");
}

fn the_samples_have_no_survivor_and_their_checks_are_up_to_date() {
    let site = Site::sample();
    site.write("casebook.toml", "[programs]\nseconds = 1");
    let summary = &audit(&site, "")["summary"];
    assert_eq!([&summary["mechanisms"], &summary["survivors"]], [16, 0]);
    site.run("check").ok().never_says("warning");
}

fn a_time_out_on_a_hidden_check_is_tried_again() {
    let site = shipping();
    site.write("casebook.toml", "[programs]\nseconds = 0.3");
    let waiting = format!(
        "import os\ndef solve(total):\n    while total == 99 and os.path.exists({:?}): pass",
        site.path("busy")
    );
    site.edit(&format!("{MECHANISM}/fixed.py"), "def solve(total):", &waiting);
    site.write(CHECKS, hidden_file("('a', 99, 0),"));
    site.write("busy", "");
    site.run("check").fails().says("does not pass hidden check 1");
    site.remove("busy");
    site.run("check").ok();
}

fn lines_that_no_fixture_reaches_are_reported() {
    let repair = "def solve(x):\n    if type(x) is str:\n        x = len(x) + 1\n        return x * 3\n    return x * 2";
    let site = mechanism(
        "('a', 1, 2), ('b', 4, 8), ('c', 9, 18)",
        ["def solve(x): return x", "def solve(x): return x + 1", repair],
    );
    let report = audit(&site, "");
    assert_eq!(report["mechanisms"][0]["unreached_lines"], json!([[3, 4]]));
    assert!(report["summary"]["unreached_mutants"].as_u64() > Some(1), "{report}");
    let told = site.run("audit").ok().says("No fixture reaches these lines of the repair: 3-4");
    told.says("Not tested at all").never_says("line 4:");
    site.run("audit --list-equivalent").ok().says("line 4:");
}

fn no_check_holds_an_answer_that_could_be_another() {
    let any_of_the_top = "import random
def solve(xs): return random.choice([at for at, x in enumerate(xs) if x >= max(xs) - 2])";
    let bisection = "def solve(x, within):
    low, high = 0.0, max(x, 1.0)
    while high - low > within:
        middle = (low + high) / 2
        low, high = (middle, high) if middle * middle < x else (low, middle)
    return high";
    for (fixtures, repair, other_repair, told) in [
        (
            "('a', [1, 9, 3], 1), ('b', [20, 4, 6], 0), ('c', [2, 5, 11, 4], 2)",
            any_of_the_top,
            "def solve(xs): return xs.index(max(xs))",
            "varies between runs",
        ),
        (
            "('a', ['Ab', 'ab'], ['ab']), ('b', ['Cd'], ['cd']), ('c', [], []), ('d', ['EF', 'ef', 'Ef'], ['ef'])",
            "def solve(words): return list({word.lower() for word in words})",
            "def solve(words): return sorted({word.lower() for word in words})",
            "varies between runs",
        ),
        (
            "('a', [9, 0.01], approx(3, abs=0.01)), ('b', [4, 0.5], approx(2, abs=0.5))",
            bisection,
            "def solve(x, within): return x ** 0.5",
            "do not settle on one `approx` tolerance",
        ),
    ] {
        let signature = repair.lines().find(|line| line.starts_with("def")).unwrap();
        let failure = format!("{}: return None", signature.split(':').next().unwrap());
        let site = mechanism(fixtures, [&failure, &format!("{failure} or -1"), repair]);
        site.run("audit --write").ok().says(told);
        site.run("check").ok();
        assert_eq!(verdict(&site, other_repair), "repaired", "{repair}");
    }
}
