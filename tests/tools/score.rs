use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    score_works_from_a_published_gated_record,
    score_takes_python_for_a_rust_case,
    every_sample_repair_is_a_full_repair,
    a_cases_own_checks_judge_a_candidate,
    a_program_of_any_shape_gives_its_own_repair_full_marks,
    a_candidates_streams_are_real_and_each_call_has_its_own_limits,
}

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

fn score_takes_python_for_a_rust_case() {
    let site = Site::sample();
    site.write("mine.py", "def solve(text, budget):\n    kept = text.encode()[:budget].decode(errors='ignore')\n    return [kept, len(kept.encode())]");
    site.run("score FA-90013 mine.py").ok().says("40 checks in 5 variants");
    site.run("score FA-90031 content/cases/nearest-rank/fixed.py").ok();
    site.run("score FA-90013 mine.py --python off").fails().says("has to run programs");
}

fn every_sample_repair_is_a_full_repair() {
    let site = Site::sample();
    site.write("casebook.toml", "[programs]\nseconds = 1");
    assert_eq!(assert_repairs_score_in_full(&site), 8);
    let attempt = "content/cases/running-variance/attempt.py";
    site.run(&format!("score FA-90036 {attempt}"))
        .fails()
        .says("It changed its input to [0.0, 1.0]");
    site.write("mine.py", "def solve(text):\n    raise KeyError(text)");
    site.run("score FA-90041 mine.py").fails().says("0 mended").says("raised KeyError");
}

fn a_cases_own_checks_judge_a_candidate() {
    let source = |body: &str| {
        format!(
            r#"import json, math
N = 1
class Refused(Exception): pass
def solve(a, b):
    {body}
fixtures = [[('near', (0.1, 0.2), 0.3), ('refused', (-1, 0), 'no'), ('zero', (0, 0), 0)]]
observations = []
for label, (a, b), expected in fixtures[N - 1]:
    try:
        actual = solve(a, b)
        passed = math.isclose(actual, expected)
    except Refused:
        actual, passed = 'no', expected == 'no'
    observations.append({{'check': label, 'actual': actual, 'expected': expected, 'passed': passed}})
print(json.dumps({{'observations': observations}}))
raise SystemExit(not all(row['passed'] for row in observations))
"#
        )
    };
    let mut case = without(record("FA-10001", "sum"), &["/verification"]);
    let refusing = |answer| source(&format!("if a < 0: raise Refused()\n    return {answer}"));
    for (stage, answer) in STAGES.into_iter().zip(["a", "b", "a + b"]) {
        set_source(&mut case, stage, &refusing(answer));
    }
    let site = Site::with(&[case]);
    assert_eq!(assert_repairs_score_in_full(&site), 1);
    site.write("mine.py", "def solve(a, b):\n    return a + b if a > 0 else None");
    let ran = site.run("score FA-10001 mine.py").fails();
    ran.says("1 mended, 2 broken").says("The case's own check crashes on it");
}

fn a_candidates_streams_are_real_and_each_call_has_its_own_limits() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("casebook.toml", "[programs]\nseconds = 0.5");
    let candidate = "import os, sys
def solve(x):
    sys.stdout.buffer.write(b'returned 7\\n'), os.write(sys.stdout.fileno(), b'\\xff')
    sys.stdout.reconfigure(line_buffering=True), sys.stderr.flush(), sys.stdin.buffer.read()
    while x == HANGS: pass
    return abs(x)";
    site.write("mine.py", candidate.replace("HANGS", "99"));
    site.run("score FA-10001 mine.py").ok();
    site.write("mine.py", candidate.replace("HANGS", "3"));
    let ran = site.run("score FA-10001 mine.py").fails();
    ran.says("(positive): ran past its time limit").says("2 mended, 1 broken, 0 still failing");
}

fn a_program_of_any_shape_gives_its_own_repair_full_marks() {
    let site_with = |call: &str, answer: &str, after_the_loop: &str| {
        let mut case = without(record("FA-10001", "sum"), &["/verification", "/checks"]);
        for (stage, factor) in STAGES.into_iter().zip([1, 2, 3]) {
            let source = format!(
                "import collections, json, math\nN = 1\nPair = collections.namedtuple('Pair', 'low high')
def solve(x):\n    x *= {factor}\n    return {answer}\nobservations = []
def check(label, actual, expected):
    observations.append(dict(check=label, actual=actual, expected=expected, passed=math.isclose(actual, expected)))
fixtures = [[('a', 0.1, 0.3)]]\nfor label, args, expected in fixtures[N - 1]:\n    check(label, {call}, expected)
{after_the_loop}\nprint(json.dumps(dict(observations=observations)))
raise SystemExit(not all(row['passed'] for row in observations))"
            );
            set_source(&mut case, stage, &source);
        }
        Site::with(&[case])
    };
    for (call, answer) in [
        ("solve(float(args))", "x"),
        ("sum(solve(args))", "(part for part in [x])"),
        ("solve(args).high", "Pair(0, x)"),
    ] {
        assert_eq!(assert_repairs_score_in_full(&site_with(call, answer, "")), 1, "{call}");
    }
    let site = site_with("solve(args)", "x", "check('extra', solve(10), 30)");
    site.write("mine.py", "def solve(x): return 0.3");
    site.run("score FA-10001 mine.py").fails().says("(extra): 0.3, expected 30");
}
