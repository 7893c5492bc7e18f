use crate::support::*;

const CASE: &str = "content/cases/phrase-restart/case.md";
const FIXTURES: &str = "content/cases/phrase-restart/fixtures.py";

#[test]
fn a_mechanism_yields_a_case_per_variant() {
    let site = Site::sample();
    site.build("").ok();
    let case = site.json("FA-90025");
    assert_eq!((&case["variant"], &case["family"]), (&5.into(), &"phrase-restart".into()));
    assert_eq!(case["title"], "Phrase search after a false start · case 05");
    assert!(site.page("FA-90025").text(".prose").contains("Knuth-Morris-Pratt"));
    assert_eq!(Page::of(&site.read("public/about.html")).text("h1"), "About");
}

#[test]
fn files_saved_on_windows_give_the_same_site() {
    let (clean, windows) = (Site::sample(), Site::empty());
    for (name, bytes) in clean.tree("content") {
        let text = String::from_utf8(bytes)
            .unwrap()
            .replace('\n', "\r\n")
            .replace("date = 2026-12-22", "date = '2026/12/22'");
        windows.write(
            &format!(
                "content/{}",
                name.replace("case.md", "Case.MD").replace("fixtures", "Fixtures")
            ),
            format!("\u{feff}{text}"),
        );
    }
    clean.build("").ok();
    windows.build("").ok();
    assert_same(&clean.tree("public"), &windows.tree("public"));
}

#[test]
fn a_mistake_is_reported_at_its_place() {
    for (file, from, to, message) in [
        (CASE, "title =", "titel =", "case.md:3:1: unknown field `titel`"),
        (CASE, "2026-12-22", "'01/02/2026'", "year-month-day"),
        (CASE, "FA-90021", "first", "does not end in a number"),
        (CASE, "\"phrase-restart\"", "\"phrase\"", "no built-in solver `phrase`"),
        (
            FIXTURES,
            "fixtures = [",
            "fixtures = [open('x'),",
            "fixtures.py:2:13: this is not a plain literal",
        ),
        (
            FIXTURES,
            "fixtures = [",
            "fixtures = [[(1, 2)],",
            "variant 1: fixture 1 has the wrong shape",
        ),
        (
            FIXTURES,
            "fixtures = [",
            "fixtures = [[('odd', approx(1), 1)],",
            "the fixture 'odd' has `approx` or `raises` out of place",
        ),
        (
            FIXTURES,
            "fixtures = [",
            "fixtures = [[('leap', date(2023, 2, 29), 1)],",
            "fixtures.py:2:23: there is no such date",
        ),
        (
            CASE,
            "title =",
            "family = 'version-order'\ntitle =",
            "is also that of content/cases/phrase-restart/case.md",
        ),
        (
            "content/cases/version-order/fixed.py",
            "def solve",
            "import broken\ndef solve",
            "it imports `broken`",
        ),
        (FIXTURES, "fixtures = [", "fixtures = [,", "fixtures.py:2:13: Python syntax error"),
    ] {
        let site = Site::sample();
        site.edit(file, from, to);
        site.build("").fails().says(message);
    }
}

#[test]
fn a_comment_in_the_notes_is_not_published() {
    let site = Site::sample();
    site.edit(CASE, "This is the fallback", &format!("<!-- {SECRET}\n\n{SECRET} -->\n\n`<!-- code -->` <!-- {SECRET} --> This is the fallback"));
    site.build("").ok();
    assert!(site.files_holding("public", SECRET).is_empty());
    assert_eq!(site.page("FA-90021").text(".prose code"), "<!-- code -->");
}
