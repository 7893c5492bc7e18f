//! An authored stage is its author's own file: any entry, its modules, and doctest examples.

use crate::support::*;

needs! {
    Sandbox:
    a_stage_is_published_and_run_as_it_was_written,
    an_entry_is_a_function_a_method_or_another_name_for_one,
    modules_go_with_the_stages_that_import_them,
    notes_in_a_file_called_examples_change_nothing,
    a_module_that_no_stage_imports_is_named_and_not_published,
    an_iterator_is_read_to_its_end_within_the_limits,
    examples_are_judged_as_doctest_judges_them,
    examples_follow_the_fixtures_and_catch_mutants,
}

const ID: &str = "FA-10001";

/// A mechanism with two stages, these further fields in `case.md`, and these fixtures.
fn two_stages(fields: &str, rows: &str, broken: &str, fixed: &str) -> Site {
    let site = mechanism(rows, [broken, "", fixed]);
    site.remove(&in_folder("attempt.py"));
    site.edit(&in_folder("case.md"), "title =", &format!("{fields}\ntitle ="));
    site
}

fn in_folder(name: &str) -> String {
    format!("{MECHANISM}/{name}")
}

fn outcomes(site: &Site, stage: &str) -> Vec<String> {
    site.page(ID).column(stage, 4)
}

/// Checks that the case builds from its saved runs and from its JSON, reruns, and scores.
fn assert_works_everywhere(site: &Site) {
    site.run("check --record").ok();
    site.build("").ok();
    rerun_bundle(site, ID).ok().says("Everything agrees");
    let again = Site::with(&[site.json(ID)]);
    again.run("build").ok().says(" 0 only recorded");
    assert_eq!(again.json(ID), site.json(ID));
    for stage in ["broken.py", "fixed.py"] {
        again.write(stage, site.read(&in_folder(stage)));
    }
    again.run("score FA-10001 fixed.py").ok();
    again.run("score FA-10001 broken.py").fails().says("0 mended, 0 broken");
}

fn a_stage_is_published_and_run_as_it_was_written() {
    let source = |factor| {
        format!(
            "N = {factor}\nfixtures = 'its own'\n\ndef scale(x):\n    return x * N\n\nif __name__ == '__main__':\n    raise SystemError\n\n\n"
        )
    };
    let site =
        two_stages("entry = 'scale'", "('a', (1,), (1, 1)), ('b', 0, 0)", &source(3), &source(2));
    assert_works_everywhere(&site);
    assert_eq!(site.page(ID).source("broken"), source(3));
    assert_eq!(site.bundle(ID)["fixed.py"], source(2).as_bytes());
    assert_eq!(site.json(ID)["implementations"]["fixed"]["sha256"], sha256(source(2)));

    site.write(
        &in_folder("fixed.py"),
        format!("\u{feff}{}", source(2).trim_end().replace('\n', "\r\n")),
    );
    site.build("").ok();
    site.edit(&in_folder("fixed.py"), "x * N", "x * M");
    site.run("check").fails().says("fixed.py:5").says("NameError");
}

fn an_entry_is_a_function_a_method_or_another_name_for_one() {
    for (entry, source) in [
        ("solve", "def gap(a, b): return a - b\nsolve = gap"),
        (
            "Sums.gap",
            "class Sums:\n    def gap(self, a, b):\n        assert not vars(self)\n        self.used = True\n        return a - b",
        ),
        ("Sums.gap", "class Sums:\n    @staticmethod\n    def gap(a, b): return a - b"),
        (
            "Sums.gap",
            "class Sums:\n    def __init__(self, needed): pass\n    @classmethod\n    def gap(cls, a, b): return a - b",
        ),
    ] {
        let rows = "('a', (5, 3), 2), ('b', (4, 0), 4)";
        let site = two_stages(
            &format!("entry = '{entry}'"),
            rows,
            &source.replace("a - b", "a + b"),
            source,
        );
        assert_works_everywhere(&site);
        assert_eq!(site.page(ID).column("broken", 2), ["8", "4"], "{source}");
        site.run("audit --write").ok().says("Saved");
        site.run("check").ok();
    }
    let site = two_stages("", "('a', 1, 1)", "def gap(x): pass", "def gap(x): return x");
    site.run("check").fails().says("does not define `solve`").says("entry = ");
}

fn modules_go_with_the_stages_that_import_them() {
    let stage = |imports: &str| format!("{imports}\ndef solve(x):\n    return half(x)\n");
    let site = two_stages(
        "",
        "('a', 5, 2.5)",
        &stage("from names import half"),
        &stage("from exact import half"),
    );
    site.write(&in_folder("names.py"), "import checks\ndef half(x): return x // checks.TWO\n");
    site.write(&in_folder("checks.py"), "TWO = 2\n");
    let exact = format!(
        "import checks\ndef half(number):\n    halved = number / checks.TWO\n    return halved + 0 * len('{SECRET}')\n"
    );
    site.write(&in_folder("exact.py"), &exact);
    assert_works_everywhere(&site);
    let folded = |stage| site.page(ID).texts(&format!("#{stage} details.module:not([open]) code"));
    assert_eq!((folded("broken").len(), folded("fixed")), (2, vec![exact.clone()]));

    site.edit(&in_folder("case.md"), "title =", "member_only = true\ntitle =");
    site.build("").ok();
    assert_eq!(site.files_holding("public", SECRET), [""; 0]);
    rerun_bundle(&site, ID).ok();
    site.write("peek.py", stage("from exact import half"));
    site.run("score FA-10001 peek.py").fails().says("No module named 'exact'");
    site.run("score FA-10001 peek.py --edition member").ok();
    site.write("static/notes.txt", &exact);
    site.build("").fails().says("notes.txt").says("withheld repair");
    site.remove("static");
    site.write(&in_folder("checks.py"), format!("TWO = 2\n{exact}"));
    site.run("build").fails().says("withheld repair");
    site.write(&in_folder("checks.py"), "TWO = 4\n");
    site.build("").fails().says("no run of this source is recorded");
}

fn notes_in_a_file_called_examples_change_nothing() {
    let site = two_stages("", "('a', 1, 2)", "solve = abs", "def solve(x): return 2");
    site.write(&in_folder("examples.txt"), "Some ideas for later.\n");
    site.run("build").ok();
    assert_eq!(outcomes(&site, "fixed"), ["Passed"]);
}

fn a_module_that_no_stage_imports_is_named_and_not_published() {
    let site = two_stages("", "('a', 1, 1)", "def solve(x): pass", "");
    site.remove(&in_folder("fixed.py"));
    site.write(&in_folder("fix.py"), format!("def solve(x): return x  # {SECRET}"));
    site.run("build").ok().says("no stage imports fix.py").says("fixed.py");
    assert_eq!(site.files_holding("public", SECRET), [""; 0]);
}

fn an_iterator_is_read_to_its_end_within_the_limits() {
    let broken = "def solve(n):\n    while n == 1: yield 0\n    yield 1 // n";
    let rows = "('raises', 0, []), ('endless', 1, [0]), ('short', 2, [0, 1])";
    let site = two_stages("", rows, broken, "def solve(n): return iter(range(n))");
    site.write("casebook.toml", "[programs]\nseconds = 0.5");
    assert_works_everywhere(&site);
    assert_eq!(
        site.page(ID).column("broken", 2),
        ["raised ZeroDivisionError", "did not finish", "[0]"]
    );
}

const STACK: &str = "class Empty(Exception): pass
class Stack(list):
    def take(self):
        if not self: raise Empty('nothing to take')
        return self.pop()
";
const EXAMPLES: &str = "\
Some prose.

    >>> stack = Stack()
    >>> stack.extend('abc')
    >>> stack.take()
    'c'
    >>> for item in stack:
    ...     print(item, end='\\n\\n')
    a
    <BLANKLINE>
    b
    <BLANKLINE>
    >>> [stack.take(), object()]  # doctest: +ELLIPSIS
    ['b', <object object at 0x...>]
    >>> stack.take()
    'a'
    >>> stack.take()
    Traceback (most recent call last):
      ...
    stacks.Empty: nothing to take
    >>> 1 / 0  # doctest: +SKIP
    never
";

fn examples_are_judged_as_doctest_judges_them() {
    let site = two_stages("", "", &STACK.replace("pop()", "pop(0)"), STACK);
    site.remove(&in_folder("fixtures.py"));
    site.write(&in_folder("examples.txt"), EXAMPLES.replace('\n', "\r\n"));
    assert_works_everywhere(&site);
    let page = site.page(ID);
    assert_eq!(outcomes(&site, "broken"), ["Failed", "Failed", "Passed", "Failed", "Passed"]);
    assert_eq!(
        page.text("#broken .input code"),
        ">>> stack = Stack()\n>>> stack.extend('abc')\n>>> stack.take()"
    );
    assert_eq!((&*page.column("broken", 2)[0], &*page.column("broken", 3)[0]), ("'a'", "'c'"));

    site.write("answer.md", format!("Try this:\n```python\n{STACK}```\n```\nprint(1)\n```"));
    site.run("score FA-10001 answer.md").ok().says("3 mended");
    site.run("audit --write").ok().says("0 new inputs");
    assert!(!site.has("content/hidden"));

    site.write(&in_folder("examples.txt"), format!("{EXAMPLES}>>> assert False"));
    site.run("check").ok().says("from line 23 of examples.txt on");
    site.edit(&in_folder("examples.txt"), "    'a'", "    'z'");
    site.run("check").fails().says("examples.txt:15");
}

fn examples_follow_the_fixtures_and_catch_mutants() {
    let fixed = "def solve(x):\n    return x + 1\n\ndef limit():\n    return 10";
    let site = two_stages("", "('a', 1, 2), ('b', 5, 6)", &fixed.replace('+', "-"), fixed);
    let passing_mutants = |example: &str| {
        site.write(&in_folder("examples.txt"), example);
        let report = site.run("audit --format json").ok().json();
        report["summary"]["perhaps_equivalent"].as_u64().unwrap()
    };
    assert!(passing_mutants(">>> limit() > 0\nTrue") > 0);
    assert_eq!(passing_mutants(">>> limit()\n10"), 0);
    assert_works_everywhere(&site);
    assert_eq!(outcomes(&site, "broken"), ["Failed", "Failed", "Passed"]);
}
