//! A page claims nothing that was not seen.

use serde_json::Value;

use crate::support::*;

needs! {
    Sandbox:
    a_stage_that_never_reached_its_bug_is_no_failure,
    a_mistake_in_an_authored_stage_is_reported_in_its_file,
    doubtful_cases_are_warned_of,
    a_table_is_read_wherever_it_is_printed,
    an_imported_programs_real_values_are_shown,
}

fn with_failure(source: &str) -> Value {
    let mut case = without(record("FA-10001", "abs"), &["/verification"]);
    set_source(&mut case, "broken", source);
    case
}

fn check_failure(source: &str) -> Ran {
    Site::with(&[with_failure(source)]).run("check")
}

fn a_stage_that_never_reached_its_bug_is_no_failure() {
    let sound = program("return x");
    for (source, cause) in [
        (program("return ("), "it does not compile at line"),
        (program("break"), "it does not compile at line 4"),
        (format!("import not_in_the_library\n{sound}"), "No module named 'not_in_the_library'"),
        ("'''To do.'''\n# later\n".into(), "the program is empty"),
        (sound.replace("json.dumps", "str"), "it printed a table that cannot be read"),
        (sound.replace("\"actual\"", "\"got\""), "it printed a table that cannot be read"),
    ] {
        check_failure(&source).fails().says("stage broken never reaches its bug").says(cause);
    }
    for body in ["return y", "exit()", "return open('/etc/passwd')"] {
        check_failure(&program(body))
            .ok()
            .says("warning")
            .says("stage broken may never reach its bug");
    }
    let caught = "try: import absent\n    except Exception as e: return f'{type(e).__name__}: {e}'";
    check_failure(&program(caught))
        .fails()
        .says("every failing fixture raises ModuleNotFoundError");
    check_failure(&program("return 1 // x")).ok().never_says("warning");
}

fn a_mistake_in_an_authored_stage_is_reported_in_its_file() {
    let check = |broken| {
        let sources = [broken, "def solve(x): return 0", "def solve(x): return x"];
        mechanism("('a', 1, 1), ('b', 2, 2)", sources).run("check")
    };
    check("def solve(x):\n    return 3\n\nyield").fails().says("own/broken.py:4: ");
    check("\nLIMIT = 1 / 0\ndef solve(x): return 3").fails().says("own/broken.py:2: ");
    check("def solve(x):\n    import absent")
        .fails()
        .says("own/broken.py:2: ")
        .says("every failing fixture raises");
    check("def solve(x):\n\n    return y").ok().says("warning: content/cases/own/broken.py:3: ");
    check("def solve(x): return y if x == 1 else x").ok().never_says("reach");
}

fn doubtful_cases_are_warned_of() {
    let lenient = program("return x").replace("solve(args) == expected", "args != 0");
    check_failure(&lenient).ok().says("counted as passed, though -2 is not 2");
    let tolerant = program("return x + 1e-12 if x > 0 else x");
    let tolerant =
        tolerant.replace("solve(args) == expected", "abs(solve(args) - expected) < 1e-9");
    check_failure(&tolerant).ok().never_says("warning");
    check_failure(&program("return -x  # the same\n")).ok().says("is just the failure again");
}

fn a_table_is_read_wherever_it_is_printed() {
    for (from, to) in [
        ("raise SystemExit", "print('{ done')\nraise SystemExit"),
        ("print(json", "print('{noise}', end='')\nprint(json"),
        ("in observations)}))", "in observations)}, indent=2), 'bye')"),
        ("{\"observations\":", "{\"about\": {\"n\": N}, \"observations\":"),
    ] {
        let source = program("return x");
        assert!(source.contains(from));
        let site = Site::with(&[with_failure(&source.replace(from, to))]);
        site.run("check FA-10001").ok().says("The failure (broken): 2 of 3 passed");
    }
}

fn an_imported_programs_real_values_are_shown() {
    let mut case = without(record("FA-10001", "abs"), &["/verification"]);
    let bodies = [
        "return [abs(x), '\\udc80']",
        "return __import__('collections').Counter({x: 1})",
        "return abs(x), '\\udc80'",
    ];
    for (stage, body) in STAGES.into_iter().zip(bodies) {
        let rows =
            "[('a', -2, (2, '\\udc80')), ('b', 3, (3, '\\udc80')), ('c', 0, (0, '\\udc80'))],";
        set_source(
            &mut case,
            stage,
            &program(body).replace("fixtures = [", &format!("fixtures = [{rows}")),
        );
    }
    let (site, again) = (Site::with(&[case]), Site::empty());
    site.run("build").ok();
    again.write("content/cases/a.json", site.read("public/cases/fa-10/fa-10001.json"));
    again.build("").ok();
    for page in [site.page("FA-10001"), again.page("FA-10001")] {
        let first = |stage, cell| page.column(stage, cell).remove(0);
        assert_eq!([first("broken", 2), first("broken", 3)], ["[2, '\\udc80']", "(2, '\\udc80')"]);
        assert_eq!(first("attempt", 2), "Counter({-2: 1})");
    }
}
