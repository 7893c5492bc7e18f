//! Categories, front matter, images and links, as people write them.

use serde_json::json;

use crate::support::*;

const NOTES: &str = "content/cases/leap-year/case.md";
const IMAGES: &str = "cases/fa-00/fa-00001.images";

fn in_category(number: usize, name: &str) -> serde_json::Value {
    with(record(&format!("FA-1000{number}"), &format!("family-{number}")), "/category", name)
}

/// The scaffolded mechanism, FA-00001 to FA-00005.
fn with_notes(setting: &str, notes: &str) -> Site {
    let site = Site::empty();
    site.run("init .").ok();
    site.edit(NOTES, "# member_only = true", setting);
    site.write(NOTES, site.read(NOTES) + notes);
    site
}

#[test]
fn categories_keep_apart_and_keep_their_addresses() {
    let site = Site::with(&[in_category(1, "F#"), in_category(2, "Time")]);
    let heading = |slug: &str| {
        Page::of(&site.read(&format!("public/categories/{slug}/index.html"))).text("h1")
    };
    site.build("").ok();
    assert_eq!(["f", "f-sharp", "time"].map(heading), ["F#", "F#", "Time"]);

    for (number, name) in (3..).zip(["F", " TIME ", "time", "Time", "F++", "Time!"]) {
        site.add(&in_category(number, name));
    }
    site.build("--base-url https://example.org/").ok();
    assert_eq!(["f", "f-sharp", "f-plus-plus", "time"].map(heading), ["F#", "F#", "F++", "Time"]);
    let index = Page::of(&site.read("public/categories/index.html"));
    assert_eq!(index.texts(".categories li").len(), 5);
    assert!(index.texts(".categories li").contains(&"Time 4 cases".into()));
    assert!(!site.read("public/sitemap.xml").contains("categories/f/"));
    assert!(
        site.read("public/categories/f/index.html").contains("org/categories/f-sharp/index.html")
    );
}

#[test]
fn a_breadcrumb_follows_its_case_from_page_to_page() {
    let site = archive((1..=25).map(|n| small(n, n, 0)));
    let last = small(25, 25, 0)["id"].as_str().unwrap().to_owned();
    let crumb = || site.page(&last).attributes(".crumbs a", "href").pop().unwrap();
    site.build("").ok();
    assert!(crumb().ends_with(&format!("/index.html#{last}")));
    site.add(&small(0, 0, 0));
    site.build("").ok();
    assert!(crumb().ends_with(&format!("/page-2.html#{last}")));
}

#[test]
fn a_notice_links_to_the_variants_that_remain() {
    let private = with(record("FA-10003", "abs"), "/visibility", "members");
    let site = Site::with(&[record("FA-10002", "abs"), private, record("FA-10009", "other")]);
    site.add(&json!({ "id": "FA-10001", "family": "abs", "withdrawn": "Wrong." }));
    site.build("").ok();
    assert_eq!(site.page("FA-10001").texts(".related .id"), ["FA-10002"]);
    site.add(&record("FA-10004", "abs"));
    site.build("").ok();
    assert_eq!(site.page("FA-10001").texts(".related .id"), ["FA-10002", "FA-10004"]);
}

#[test]
fn the_home_page_shows_no_line_of_a_gated_repair() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    let lines = || Page::of(&site.read("public/index.html")).texts(".example :is(code, i)");
    site.build("").ok();
    assert_eq!(lines(), ["return x", "return -x", "Held in the member archive"]);
    site.add(&with_own_repair(record("FA-10002", "other"), "other"));
    site.build("").ok();
    assert!(lines()[2].contains("other") && site.files_holding("public", SECRET).is_empty());
}

#[test]
fn yaml_front_matter_is_read_and_a_rule_is_not_taken_for_it() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("content/pages/a.md", "\u{feff}\r\n---\r\ntitle: 1984\r\nlayout: post\r\n---\r\nHi");
    site.write("content/pages/b.md", "---\nNote: some words\n\n---\n");
    site.write("content/pages/c.md", "---\n# ours\ntitle: 'C: first'\nweight: -1\n...\n");
    site.build("").ok().says("warning: content/pages/a.md:4:1: unknown field `layout`");
    let page = |name| Page::of(&site.read(&format!("public/{name}.html")));
    assert_eq!(page("a").texts("nav[aria-label=Site] a"), ["Categories", "C: first", "1984", "b"]);
    assert_eq!(
        [page("a").texts(".prose p"), page("b").texts(".prose p")],
        [["Hi"], ["Note: some words"]]
    );

    site.write("content/pages/a.md", "---\nweight: 1\ntitle: a: b\n---\n");
    site.build("").fails().says("a.md:3:9").says("in quotes");
    site.write("content/pages/a.md", "---\nweight: 1 # first\ntitle: Issue #12\n---\n");
    site.build("").fails().says("a.md:3:14").says("starts a comment");
    site.write("content/pages/a.md", "---\nmember_only: true\n---\n");
    site.build("").fails().says("a page is always public");
    site.write("content/pages/a.md", "+++\nlayout = 'post'\n+++\n");
    site.build("").fails().says("a.md:2:1: unknown field `layout`");
}

#[test]
fn a_case_file_may_be_yaml() {
    let site = with_notes("", "");
    let fields = "id: FA-00001\ntitle: Years\ncategory: Dates\ncontract: |\n  a\n    b\nroot_cause: c\ndate: 2026-01-02";
    site.write(NOTES, format!("---\n{fields}\nmember_only: true\n---\n<!-- a -->*b*"));
    site.build("").ok();
    let case = site.json("FA-00002");
    assert_eq!([&case["contract"], &case["notes_markdown"]], ["a\n  b", "*b*"]);
    assert_eq!(case["provenance"]["generated_at"], "2026-01-02");
    assert!(case["implementations"]["fixed"].is_null());
    site.edit(NOTES, "member_only: true", "member_only: [fixed]");
    site.build("").fails().says("case.md:10:1").says("write member_only: true");
    site.edit(NOTES, "member_only: [fixed]", "member_only:");
    site.build("").fails().says("case.md:10:").says("need a value");
}

#[test]
fn only_a_linked_image_beside_a_page_is_published() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("content/pages/My Guide/start.md", "![a](img/A%20%231.PNG) [b](../b.svg)");
    for name in ["My Guide/img/A #1.PNG", "b.svg", "unlinked.png"] {
        site.write(&format!("content/pages/{name}"), name);
    }
    site.build("").ok();
    assert_eq!(site.read("public/my-guide/img/A #1.PNG"), "My Guide/img/A #1.PNG");
    assert!(site.has("public/b.svg") && !site.has("public/unlinked.png"));
    site.remove("content/pages/b.svg");
    site.build("").fails().says("start.md:1:24: broken link: `../b.svg`");
}

#[test]
fn an_image_in_notes_is_published_once_and_follows_its_edits() {
    let site = with_notes("member_only = true", "![a](./img/a.svg) [code](fixed.py) ![b](b.png)\n");
    site.write("content/cases/leap-year/unlinked.png", "no");
    for content in ["<svg>1</svg>", "<svg>2</svg>"] {
        site.write("content/cases/leap-year/img/a.svg", content);
        site.build("").ok().says("broken link: `fixed.py`").says("broken link: `b.png`");
        assert_eq!(
            site.tree(&format!("public/{IMAGES}")),
            [("img/a.svg".into(), content.into())].into()
        );
    }
    assert_eq!(
        site.page("FA-00005").attributes(".prose img", "src")[0],
        format!("./../../{IMAGES}/img/a.svg")
    );
}

#[test]
fn an_image_is_gated_and_scanned_like_its_notes() {
    let site = with_notes("member_only = true", "![a](a.svg)\n");
    let (image, repair) =
        ("content/cases/leap-year/a.svg", site.read("content/cases/leap-year/fixed.py"));
    site.write(image, format!("<svg><text>{repair}</text></svg>"));
    for command in ["build --python off --keep-going", "check --python off"] {
        site.run(command).fails().says("leap-year/a.svg").says("repair");
    }
    let preview = Preview::of(&site, "");
    assert_eq!(preview.get(&format!("/{IMAGES}/a.svg")).status, 500);
    assert!(preview.get("/cases/fa-00/fa-00003.html").body.contains("leap-year/a.svg"));

    site.edit(
        NOTES,
        "member_only = true",
        "member_only = { stages = ['fixed'], fields = ['notes_markdown'] }",
    );
    site.build("").ok();
    site.build("--edition member").ok();
    assert!(!site.has(&format!("public/{IMAGES}")) && site.has(&format!("members/{IMAGES}/a.svg")));
    eventually(|| preview.get(&format!("/{IMAGES}/a.svg")).status == 404);
}

#[test]
fn a_marker_that_cannot_do_what_it_seems_to_is_a_warning() {
    with_notes("member_only = { fields = ['body', 'relevance'] }", "")
        .build("")
        .ok()
        .says("withholds `body`")
        .never_says("`relevance`");
    with_notes("", "member_only = true\n").build("").ok().says("where it is only text");
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_an_image_publishes_nothing_else() {
    let site = with_notes("", "![a](a.svg) ![b](b.svg) ![c](../outside.svg)\n");
    site.write("content/cases/outside.svg", "private");
    for (name, target) in [("a.svg", "fixed.py"), ("b.svg", "../outside.svg")] {
        std::os::unix::fs::symlink(target, site.path(&format!("content/cases/leap-year/{name}")))
            .unwrap();
    }
    assert_eq!(site.build("").ok().text.matches("broken link").count(), 3);
    assert!(!site.has(&format!("public/{IMAGES}")));
}

#[test]
fn a_broken_link_in_notes_is_one_warning_with_its_line() {
    let sound =
        "[a](#why) [b](#broken-L2) [c](/cases/fa-00/fa-00002.html) [d](tel:1) [e](/about.md)";
    let site = with_notes(
        "",
        &format!("{sound}\n\n## Why\n\n[f](#how) [g](/cases/fa-00/fa-00009.html)\n"),
    );
    site.write("content/pages/about.md", "About");
    let line = site.read(NOTES).lines().count();
    for command in ["build --python off", "build --python off", "check --python off"] {
        let ran = site
            .run(command)
            .ok()
            .says(&format!("case.md:{line}:5: FA-00001: broken link: `#how`"));
        assert_eq!(ran.text.matches("broken link").count(), 2);
    }
    assert!(
        site.page("FA-00002").attributes(".prose a", "href")[0].ends_with("fa-00002.html#note-why")
    );
}
