//! `casebook import`, with real test runs and a real repository.

use crate::support::*;

needs! {
    Sandbox:
    files_and_their_tests_become_a_case,
    any_way_of_running_tests_is_recorded,
    a_docstring_stands_in_for_a_test_command,
    calls_that_cannot_be_fixtures_are_counted_by_reason,
    a_commit_is_cut_down_to_what_the_entry_needs,
    a_cut_keeps_what_registers_itself_and_loads_in_order,
    a_failed_import_says_why_and_leaves_nothing,
}

const ID: &str = "FA-00001";
const FIXED: &str = "from signs import positive

def gcd(a, b):
    '''Return the greatest common divisor.

    >>> gcd(12, 18)
    6
    >>> gcd(4, -6)
    2
    '''
    return positive(a) if b == 0 else gcd(b, a % b)
";
const TESTS: &str = "import unittest
from gcd import gcd

class Tests(unittest.TestCase):
    def test_many(self):
        for n in range(1, 30): self.assertEqual(gcd(n, 2 * n), n)
    def test_negative(self):
        self.assertEqual(gcd(4, b=-6), 2)
    def test_text(self):
        self.assertRaises(TypeError, gcd, 'a', 1)
";
const GCD: &str = "import euclid --broken old/gcd.py --fixed gcd.py --entry gcd";

fn project() -> Site {
    let site = Site::empty();
    for (folder, source) in [("", FIXED.into()), ("old/", FIXED.replace("positive(a)", "a"))] {
        site.write(&format!("{folder}gcd.py"), source);
        site.write(&format!("{folder}signs.py"), "positive = abs\n");
    }
    site.write("test_gcd.py", TESTS);
    site
}

fn files_and_their_tests_become_a_case() {
    let site = project();
    site.write("LICENSE", "MIT License\n\nCopyright the project\n");
    site.run(&format!("{GCD} -- python3 -m unittest"))
        .ok()
        .says("has 4 of the 31 calls")
        .says("Left out 27 calls");
    let folder = site.tree("content/cases/euclid");
    assert_eq!(folder["fixed.py"], FIXED.as_bytes());
    assert!(folder.contains_key("signs.py") && folder.contains_key("LICENSE"));

    site.build("").ok().says("`root_cause` has not been written yet");
    let page = site.page(ID);
    assert_eq!(
        page.column("broken", 1),
        ["test_many, call 1", "test_many, call 2", "test_negative", "test_text"]
    );
    assert_eq!(page.column("broken", 3), ["1", "2", "2", "raises(TypeError)"]);
    assert_eq!(page.column("broken", 4), ["Passed", "Passed", "Failed", "Passed"]);
    assert_eq!(site.json(ID)["contract"], "Return the greatest common divisor.");
    rerun_bundle(&site, ID).ok();
    site.edit("content/cases/euclid/case.md", "\"TODO:", "\"");
    site.build("").ok().never_says("warning");
}

fn any_way_of_running_tests_is_recorded() {
    let by_path = "import runpy; assert runpy.run_path('gcd.py')['gcd'](4, -6) == 2";
    let of_the_failure =
        "import sys; sys.path[:0] = ['old']; import gcd; assert gcd.gcd(4, -6) == 2";
    let in_a_child =
        "import subprocess, sys; subprocess.run([sys.executable, '-m', 'unittest'], check=True)";
    for (command, script) in [
        ("-m doctest gcd.py", ""),
        ("run.py", by_path),
        ("run.py", of_the_failure),
        ("run.py", in_a_child),
        ("gcd.py", ""),
    ] {
        let site = project();
        site.write("run.py", script);
        site.write(
            "gcd.py",
            format!("{FIXED}\nif __name__ == '__main__':\n    assert gcd(4, -6) == 2\n"),
        );
        site.run(&format!("{GCD} -- python3 {command}")).ok();
        assert!(
            site.read("content/cases/euclid/fixtures.py").contains("(4, -6), 2)"),
            "{command} {script}"
        );
    }
}

fn a_docstring_stands_in_for_a_test_command() {
    let site = project();
    site.write("tried.py", FIXED.replace("positive(a)", "-a"));
    site.run(&format!("{GCD} --attempt tried.py")).ok();
    site.build("").ok().says("`failed_approach` has not been written");
    assert_eq!(site.page(ID).column("attempt", 1), ["gcd example 1", "gcd example 2"]);

    let counter = "class Counter:\n    '''Counts.\n\n    >>> from new import Counter\n    >>> Counter().next()\n    1\n    '''\n    def next(self): return 1\n";
    site.write("new.py", counter);
    site.write("old.py", counter.replace("return 1", "return 0"));
    site.run("import counter --broken old.py --fixed new.py --entry Counter").ok();
    assert_eq!(site.read("content/cases/counter/examples.txt"), ">>> Counter().next()\n1\n");
}

fn calls_that_cannot_be_fixtures_are_counted_by_reason() {
    let site = Site::empty();
    let fixed = "import os\ndef upto(n, /, *, first=0):\n    yield from range(first, n + int(os.environ.get('MORE', 1)))\n";
    site.write("new.py", fixed);
    site.write("old.py", fixed.replace("n +", "n - 1 +"));
    let calls = "import os
from new import upto
class One:
    def __add__(self, other): return 1
list(upto(2, first=1)), list(upto(2, first=1)), list(upto(One())), next(upto(5)), list(upto(2000))
os.environ['MORE'] = '3'
list(upto(1))";
    site.write("calls.py", calls);
    let ran = site
        .run("import upto --broken old.py --fixed new.py --entry upto -- python3 calls.py")
        .ok();
    let reasons =
        ["an object of type One", "to its end", "too long", "called alone", "same arguments"];
    reasons.iter().fold(ran, |ran, reason| ran.says(reason)).says("has 1 of the 6 calls");
    site.build("").ok();
    assert_eq!(site.page(ID).column("fixed", 2), ["[1, 2]"]);
}

const WORDS: &str = "# Copyright the words project
from __future__ import annotations
import re, json
import outside_package
from typing import TYPE_CHECKING
from . import spaces
from .spaces import squeeze as tidy

if TYPE_CHECKING:
    from .unused import Text

def clean(text): return text.lower()

def unrelated(): return outside_package.run(json)

# Joins with hyphens.
def slug(text: Text):
    '''Make a slug.'''
    from .spaces import LIMIT
    return re.sub(spaces.GAP, '-', tidy(clean(text)))[:LIMIT]
";
const SPACES: &str = "# Copyright the spaces project
GAP = ' '
LIMIT = 20
def clean(text): return text.strip()
def squeeze(text): return GAP.join(clean(text).split(GAP))
def unused(): pass
";

/// A repository in `clone/` whose last commit but one mends a module that the entry imports.
fn with_repository() -> Site {
    let (site, clone) = (Site::empty(), Site::empty());
    for (name, text) in [
        ("src/texts/__init__.py", "from .words import slug\n"),
        ("src/texts/words.py", WORDS),
        ("src/texts/spaces.py", SPACES),
        ("outside/outside_package.py", ""),
        (
            "check.py",
            "import sys; sys.path.append('outside')\nimport texts\nassert texts.slug(' A  b') == 'a-b'\n",
        ),
        (".gitattributes", "check.py export-ignore\n"),
        ("LICENSE.txt", "Copyright the project\n"),
        ("pyproject.toml", "[project]\nlicense = 'BSD-3-Clause'\n"),
    ] {
        clone.write(name, text);
    }
    let run = |lines: &[&str]| lines.iter().for_each(|line| drop(git(&clone, line)));
    run(&[
        "init",
        "add .",
        "commit -m first",
        "remote add origin https://me:token@example.org/a/texts.git",
    ]);
    clone.edit("src/texts/spaces.py", "split(GAP)", "split()");
    run(&[
        "commit -am Squeeze\"all\"blanks --date 2020-02-03T12:00:00Z",
        "commit --allow-empty -m later",
    ]);
    clone.write("src/texts/words.py", "edited, and not committed");
    site.copy(clone.root(), "clone");
    site
}

fn a_commit_is_cut_down_to_what_the_entry_needs() {
    let site = with_repository();
    let before = site.tree("clone");
    let import = |name: &str, commit: &str, rest: &str| {
        site.run(&format!(
            "import {name} --repo clone --commit {commit} --entry src/texts/words.py:slug {rest}"
        ))
    };
    import("slug", "HEAD", "-- python3 check.py").fails().says("changes nothing that `slug` uses");
    import("slug", "HEAD~2", "-- python3 check.py").fails().says("has no parent");
    import("slug", "HEAD~1", "-- python3 check.py").ok();
    assert_same(&before, &site.tree("clone"));

    let fixed = site.read("content/cases/slug/fixed.py");
    assert_eq!(site.read("content/cases/slug/broken.py"), fixed.replace("split()", "split(GAP)"));
    for kept in
        ["the words project", "the spaces project", "# Joins with hyphens.", "tidy(clean(text))"]
    {
        assert!(fixed.contains(kept), "{kept}: {fixed}");
    }
    assert!(
        ["json", "outside", "unrelated", "unused"].iter().all(|name| !fixed.contains(name)),
        "{fixed}"
    );
    site.build("").ok();
    let case = site.json(ID);
    let commit = git(&site, "-C clone rev-parse HEAD~1");
    assert_eq!(case["source"], format!("https://example.org/a/texts/commit/{}", commit.trim()));
    assert_eq!(
        [&case["title"], &case["authors"][0], &case["contract"]],
        ["Squeeze\"all\"blanks", "Test", "Make a slug."]
    );
    assert_eq!(
        [&case["provenance"]["generated_at"], &case["provenance"]["license"]],
        ["2020-02-03", "BSD-3-Clause"]
    );

    site.write("mine.txt", ">>> import texts\n>>> from texts.spaces import unused\n>>> texts.slug('x  y'), unused()\n('x-y', None)\n");
    import("by-examples", "HEAD~1", "--examples mine.txt").ok();
}

fn a_cut_keeps_what_registers_itself_and_loads_in_order() {
    for module in [
        "ALL = []\ndef add(g): ALL.append(g)\n@add\ndef one(): return BUG\ndef f(x): return ALL[0]()",
        "ALL = {}\ndef add(x): ALL[0] = x\nadd(BUG)\ndef f(x): return ALL[0]",
        "import functools\n@functools.singledispatch\ndef f(x): pass\n@f.register(int)\ndef _(x): return BUG",
        "class A:\n  def __init_subclass__(c): A.last = c\nclass B(A): n = BUG\ndef f(x): return A.last.n",
        "def g(): return BUG\ndef f(x):\n  from .other import h\n  return h()",
    ] {
        let (site, clone) = (Site::empty(), Site::empty());
        clone.write("p/__init__.py", "");
        clone.write("p/other.py", "from p.m import g as _g\ndef h(): return _g()\n");
        clone.write("check.py", "from p.m import f\nassert f(0) == 2\n");
        git(&clone, "init");
        for answer in ["1", "2"] {
            clone.write("p/m.py", module.replace("BUG", answer));
            git(&clone, "add .");
            git(&clone, "commit -m change");
        }
        site.copy(clone.root(), "clone");
        site.run("import x --repo clone --commit HEAD --entry p/m.py:f -- python3 check.py").ok();
    }
}

fn a_failed_import_says_why_and_leaves_nothing() {
    let unittest = "-- python3 -m unittest";
    let outside = "import sys; sys.path.append('elsewhere')\nimport outside_package\nfrom signs";
    for (file, from, to, rest, message) in [
        ("test_gcd.py", "-6), 2", "-6), 3", unittest, "the tests fail on the fixed code"),
        ("test_gcd.py", "from gcd", "from math", "-- python3 test_gcd.py", "never called `gcd`"),
        ("old/gcd.py", "return a", "return abs(a)", unittest, "the broken code passes every call"),
        ("gcd.py", "from signs", outside, unittest, "only the standard library"),
        (
            "old/gcd.py",
            "from signs",
            "import numpy\nfrom signs",
            unittest,
            "only the standard library",
        ),
        ("old/gcd.py", "def gcd", "def hcf", unittest, "old/gcd.py: it does not define `gcd`"),
        ("old/signs.py", "abs", "int", unittest, "a different module of this name"),
        ("gcd.py", ">>>", "", "", "no test command"),
        ("gcd.py", "", "", "-- no-such-program", "cannot run `no-such-program`"),
    ] {
        let site = project();
        site.write("elsewhere/outside_package.py", "");
        site.edit(file, from, to);
        site.run(&format!("{GCD} {rest}")).fails().says(message);
        assert_eq!(std::fs::read_dir(site.path("content/cases")).unwrap().count(), 0, "{message}");
    }
}
