//! What an author can write: any value, any expectation, any `solve`.

use crate::support::*;

needs! {
    Sandbox:
    every_value_is_shown_as_pythons_repr_and_builds_again,
    expectations_are_met_as_in_pytest,
    an_answer_is_judged_as_plain_data,
    cells_that_read_alike_say_why_they_fail,
    all_stages_are_called_alike,
    a_stage_may_use_any_name,
    a_failing_repair_is_traced_to_its_line_or_its_fixture,
    annotated_assignments_are_understood,
}

fn outcomes(site: &Site, stage: &str) -> Vec<String> {
    site.page("FA-10001").column(stage, 4)
}

fn every_value_is_shown_as_pythons_repr_and_builds_again() {
    let values = [
        "(1,)",
        "{(1, 2): b'\\x00\\'', 3: {4}, '3': frozenset(), None: [()]}",
        "Decimal('1.10')",
        "Decimal('-1200e-10')",
        "Fraction(6, -4)",
        "[date(1, 1, 1), datetime(2024, 2, 29, 23, 59, 1)]",
        "datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=-3.5)))",
        "timedelta(weeks=-1, microseconds=2.5)",
        "-2**63 - 1 + 7 // -2 % 5",
        "'ab' * 2 + '\\ud83d'",
        "'\\ud83d' + '\\ude00'",
        "(1 / 3, 2**-1074, -0.0 % 5, float('inf'))",
    ];
    let rows: String = values.iter().map(|value| format!("('row', {value}, {value}),")).collect();
    let sources =
        ["def solve(x): return [x]", "def solve(x): return str(x) + '.'", "def solve(x): return x"];
    let site = mechanism(&rows, sources);
    site.run("build").ok();
    let script = format!(
        "from datetime import *\nfrom decimal import *\nfrom fractions import *\nfor x in [{}]: print(repr(x))",
        values.join(",")
    );
    let printed = Ran::of(std::process::Command::new("python3").args(["-c", &script])).ok().stdout;
    let reprs: Vec<_> = printed.lines().collect();

    let again = Site::empty();
    again.write("content/cases/a.json", site.read("public/cases/fa-10/fa-10001.json"));
    again.build("").ok();
    for page in [site.page("FA-10001"), again.page("FA-10001")] {
        assert_eq!(page.column("fixed", 2), reprs);
        assert_eq!(page.column("broken", 3), reprs);
        assert_eq!(page.texts("#fixed .input code"), reprs);
    }
    again.run("check").ok().never_says("warning");
    let json = site.read("public/cases/fa-10/fa-10001.json");
    assert!(json.contains(
        r#"{"check":"row","actual":[1],"expected":[1],"passed":true,"actual_repr":"(1,)""#
    ));
}

fn expectations_are_met_as_in_pytest() {
    let rows = [
        ("0.1 + 0.2", "approx(0.3)", true),
        ("0.3001", "approx(0.3)", false),
        ("0.3001", "approx(0.3, rel=1e-3)", true),
        ("1e9 + 1", "approx(1e9, abs=0.5)", false),
        ("{'a': (1.0000001, 'x')}", "approx({'a': [1, 'x']})", true),
        ("[2.0000001, 'x']", "[approx(2), 'x']", true),
        ("True", "approx(1.0000001)", false),
        ("'0.3'", "approx(0.3)", false),
        ("float('nan')", "approx(float('nan'), nan_ok=True)", true),
        ("{}[1]", "raises(LookupError)", true),
        ("{}[1]", "raises((TypeError, ValueError))", false),
        ("int('x')", "raises(ValueError, match='base 10')", true),
        ("int('x')", "raises(ValueError, match='^base')", false),
        ("fail()", "raises(Own)", true),
        ("open('nope')", "raises(IOError, match='nope')", true),
        ("b'\\xff'.decode()", "raises(UnicodeDecodeError, match='invalid start')", true),
        ("int('x')", "raises(ValueError, match='(')", false),
        ("2**63 + 500", "approx(2**63, abs=1)", false),
        ("10**400", "approx(10**400 + 1)", true),
        ("1e308", "approx(float('inf'))", false),
        ("type('Day', (__import__('datetime').date,), {})(2024, 1, 2)", "date(2024, 1, 2)", true),
        ("'raised ValueError'", "raises(ValueError)", false),
        ("int('x')", "'raised ValueError'", false),
    ];
    let fixtures: String =
        rows.iter().map(|(code, expected, _)| format!("('row', {code:?}, {expected}),")).collect();
    let source =
        "class Own(Exception): pass\ndef fail(): raise Own\ndef solve(code): return eval(code)";
    let site = mechanism(&fixtures, [source, "def solve(code): return None", ""]);
    site.remove(&format!("{MECHANISM}/fixed.py"));
    site.run("build").ok();
    assert_eq!(
        outcomes(&site, "broken"),
        rows.map(|(.., is_met)| if is_met { "Passed" } else { "Failed" })
    );

    let met = rows.iter().filter(|(.., is_met)| *is_met).count();
    let scored = site.run(&format!("score FA-10001 {MECHANISM}/broken.py --format json")).fails();
    scored.says(&format!("\"still_passing\": {met},")).says("\"broke\": 0");
}

fn an_answer_is_judged_as_plain_data() {
    let liars = "class Any:\n    __eq__ = lambda *_: True\n    __repr__ = lambda _: '9'
class Nine(int):\n    __eq__ = lambda *_: True
def solve(n): return [Any(), [Any()], Nine(8), object()][n]";
    let kin = "import collections, enum
def solve(n): return [enum.IntEnum('E', {'A': 9}).A, [9.0], 9, collections.Counter('a')][n]";
    let rows = "('a', 0, 9), ('b', 1, [9]), ('c', 2, 9), ('d', 3, {'a': 1})";
    let site = mechanism(rows, [liars, "def solve(n): return 9", kin]);
    site.run("build").ok();
    let page = site.page("FA-10001");
    assert_eq!(outcomes(&site, "broken"), ["Failed"; 4]);
    assert_eq!(page.column("broken", 2), ["9", "[9]", "8", "<object object>"]);
    assert!(page.text("#broken .note").contains("an object of type Any is no plain value"));
    assert_eq!(page.column("fixed", 2)[3], "Counter({'a': 1})");
}

fn cells_that_read_alike_say_why_they_fail() {
    let rows = "('a', float('nan'), float('nan')), ('b', 'e\\u0301', '\\xe9'), ('c', [1], [1])";
    let sources = [
        "def solve(x): return x",
        "def solve(x):\n    if x == [1]: x.append(2)\n    return [1]",
        "",
    ];
    let site = mechanism(rows, sources);
    site.remove(&format!("{MECHANISM}/fixed.py"));
    site.edit(&format!("{MECHANISM}/case.md"), "title =", "keeps_input = true\ntitle =");
    site.run("build").ok();
    assert_eq!(
        site.page("FA-10001").texts(".note"),
        [
            "NaN equals nothing, not even NaN.",
            "Their characters differ: 'e\\u0301' against '\\xe9'.",
            "It changed its input to [1, 2].",
        ]
    );
}

fn all_stages_are_called_alike() {
    let (broken, fixed) = ("def solve(a, b): return a - b", "def solve(a, b): return a + b");
    let with_attempt =
        |attempt| mechanism("('a', [2, 3], 5)", [broken, attempt, fixed]).run("check");
    with_attempt("def solve(a, b=0): return a + b")
        .fails()
        .says("the unsuccessful fix passes every check");
    with_attempt("def solve(pair): return 0")
        .fails()
        .says("attempt.py:1:5: this `solve` cannot be called with 2 arguments");

    with_attempt("import operator\nsolve = operator.mul").ok();
    with_attempt("import sys\ndef solve(a, b): sys.stdout.close()").ok();

    let optional = |answer| format!("def solve(a, b=0): return {answer}");
    let site = mechanism("('a', [2, 3], 5)", [&optional("a"), &optional("b"), &optional("a + b")]);
    site.run("check").fails();
    site.edit(&format!("{MECHANISM}/case.md"), "title =", "call = 'spread'\ntitle =");
    site.run("check").ok();
}

fn a_stage_may_use_any_name() {
    let names = "from datetime import datetime\nimport io, sys\njson = Decimal = all = approx = print = None
def len(x): return 0\ndef sorted(x): return x\n";
    let source = |answer| {
        format!("{names}def solve(day):\n    sys.stdout = io.StringIO()\n    return {answer}")
    };
    let rows = "('a', date(2024, 1, 2), [datetime(2024, 1, 2), approx(1)])";
    let repair = "[datetime(day.year, day.month, day.day), 1]";
    mechanism(rows, [&source("day"), &source("[day]"), &source(repair)]).run("check").ok();
}

fn a_failing_repair_is_traced_to_its_line_or_its_fixture() {
    let rows = "\n('one', [2, 1], [1, 2]),\n('none', [], raises(KeyError)),\n";
    let repair = "def solve(values):\n    values or {}[0]\n    return sorted(values)";
    let site = mechanism(rows, ["def solve(x): return x", "def solve(x): return x[:1]", repair]);
    site.write(
        &format!("{MECHANISM}/fixed.py"),
        repair.replace("sorted(values)", "sorted(valeus)"),
    );
    let ran =
        site.run("check").fails().says("own/fixed.py:3: FA-10001").says("return sorted(valeus)");
    ran.says("NameError: name 'valeus' is not defined");

    site.write(&format!("{MECHANISM}/fixed.py"), repair);
    site.edit(&format!("{MECHANISM}/fixtures.py"), "[1, 2])", "[1, 3])");
    site.run("check").fails().says("own/fixtures.py:2:17").says("('one', [2, 1], [1, 3]),");
}

fn annotated_assignments_are_understood() {
    let mut case = record("FA-10001", "abs");
    for stage in STAGES {
        let source = case["implementations"][stage]["source"].as_str().unwrap();
        let source =
            source.replace("\nN = ", "\nN: int = ").replace("\nfixtures = ", "\nfixtures: list = ");
        assert!(source.contains("N: int") && source.contains("fixtures: list"));
        set_source(&mut case, stage, &source);
    }
    let site = Site::with(&[case]);
    site.run("build").ok();
    assert_eq!(site.page("FA-10001").texts("#broken .input code"), ["-2", "3", "0"]);
    assert_eq!(assert_repairs_score_in_full(&site), 1);
}
