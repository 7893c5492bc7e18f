use serde_json::{Value, json};

use crate::support::*;

const PAGE: &str = "/cases/fa-10/fa-10001.html";
const FILE: &str = "content/cases/FA-10001.json";

/// A served page less what the preview adds to it.
fn bare(page: &str) -> String {
    let start = page.find("<link rel=\"stylesheet\" href=\"/_preview/").unwrap();
    let end = start + page[start..].find("</nav>").unwrap() + "</nav>".len();
    format!("{}{}", &page[..start], &page[end..])
}

#[test]
fn the_preview_serves_what_a_build_writes() {
    let site = Site::sample();
    let preview = Preview::of(&site, "--base-url https://example.org/a/b");
    assert_eq!(preview.get("/a/b/").status, 200);
    assert!(!site.has("public") && preview.get("/").head.contains("location: /a/b/"));
    site.build("--base-url https://example.org/a/b").ok();
    assert_eq!(site.files_holding("public", "_preview").len(), 0);
    for (path, bytes) in site.tree("public").into_iter().filter(|(path, _)| !path.starts_with('.'))
    {
        let served = preview.get(&format!("/a/b/{path}"));
        let served =
            if path.ends_with(".html") { bare(&served.body).into_bytes() } else { served.bytes };
        assert!(served == bytes, "{path}");
    }
}

#[test]
fn every_kind_of_change_shows() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let preview = Preview::of(&site, "fa-10001");
    assert_eq!(preview.entrance, PAGE);
    let shows = |path: &str, words: &str| eventually(|| preview.get(path).body.contains(words));
    shows(PAGE, SECRET);
    site.write("content/cases/new/deep/sibling.json", gated("FA-10002", "abs").to_string());
    shows(PAGE, "data-member-only");
    assert!(preview.get(&format!("{PAGE}?view=member")).body.contains(SECRET));
    site.remove("content/cases/new");
    shows(PAGE, SECRET);
    assert_eq!(preview.get("/cases/fa-10/fa-10002.html").status, 404);
    for round in ["one", "two"] {
        site.write("casebook.toml", format!("title = 'Title {round}'"));
        shows(PAGE, &format!("Title {round}"));
        site.write("content/pages/news.md", format!("News {round}"));
        shows("/news.html", &format!("News {round}"));
        site.write("static/a b.txt", round);
        shows("/a%20b.txt", round);
        site.write("templates/home.html", format!("Home {round}"));
        shows("/", &format!("Home {round}"));
    }
}

#[test]
fn every_save_to_a_file_of_lines_shows() {
    const CASES: usize = 40;
    let site = Site::empty();
    let save = |cases: &[Value]| {
        let padded = |case: &Value| {
            format!("{case}{}\n", " ".repeat((17 << 20) / CASES - case.to_string().len()))
        };
        let lines: String = cases.iter().map(padded).collect();
        site.write("saving", lines);
        std::fs::rename(site.path("saving"), site.path("content/cases/all.jsonl")).unwrap();
    };
    let numbered = |number: usize| {
        let case = record(&format!("FA-{}", 10001 + number), &format!("family-{number}"));
        with_own_repair(case, &format!("word{number}"))
    };
    let mut cases: Vec<_> = (0..CASES).map(numbered).collect();
    site.write("content/cases/.keep", "");
    save(&cases);
    let preview = Preview::of(&site, "");
    let page = |number: usize| preview.get(&format!("/cases/fa-10/fa-{}.html", 10001 + number));
    let shows = |number: usize, words: &str| eventually(|| page(number).body.contains(words));
    shows(20, "word20");

    // The second moves no line, and the third is on a page that nobody has open.
    for (number, title) in [(20, "First title"), (20, "Other title"), (30, "Third title")] {
        cases[number]["title"] = title.into();
        save(&cases);
        shows(number, title);
    }

    // The second edit keeps its line's length, and the first answer must already know of it.
    let generation = preview.get("/_preview/generation").body;
    cases[2]["title"] = "Near the start".into();
    cases[38]["member_only"] = serde_json::json!({ "stages": ["fixed"] });
    save(&cases);
    preview.get(&format!("/_preview/generation?after={generation}"));
    let first = page(38).body;
    assert!(first.contains("data-member-only") && !first.contains("word38"));
    assert!(page(2).body.contains("Near the start"));

    let sibling = with_own_repair(gated("FA-10100", "family-20"), "word20");
    cases.insert(5, sibling);
    save(&cases);
    shows(20, "data-member-only");
    assert!(!page(20).body.contains("word20") && page(39).body.contains("word39"));
    cases.remove(5);
    save(&cases);
    shows(20, "word20");
    assert_eq!(page(99).status, 404);
}

#[test]
fn a_save_by_rename_never_shows_as_missing() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let preview = Preview::of(&site, "");
    std::thread::scope(|scope| {
        let editor = scope.spawn(|| {
            for round in 0..10 {
                std::fs::rename(site.path(FILE), site.path(&format!("{FILE}~"))).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(10));
                site.write(
                    "content/cases/.saving",
                    with(record("FA-10001", "abs"), "/title", format!("Round {round}")).to_string(),
                );
                std::fs::rename(site.path("content/cases/.saving"), site.path(FILE)).unwrap();
                eventually(|| preview.get(PAGE).body.contains(&format!("Round {round}")));
            }
        });
        while !editor.is_finished() {
            assert_eq!(preview.get(PAGE).status, 200);
        }
    });
}

#[test]
fn a_broken_file_shows_its_error_and_an_unsound_case_its_tables() {
    let case = record("FA-10001", "abs");
    let site = Site::with(std::slice::from_ref(&case));
    let preview = Preview::of(&site, FILE);
    site.write(FILE, "{\n  \"id\": <oops>\n}");
    eventually(|| preview.get(PAGE).status == 500);
    let error = Page::of(&preview.get(PAGE).body).text("[role=alert]");
    assert!(error.contains("FA-10001.json:2:9") && error.contains("\"id\": <oops>"), "{error}");
    site.add(&with(case.clone(), "/verification/attempt", case["verification"]["fixed"].clone()));
    eventually(|| preview.get(PAGE).status == 200);
    let page = Page::of(&preview.get(PAGE).body);
    assert!(page.text("[role=alert]").contains("the unsuccessful fix passes every check"));
    assert_eq!(page.column("attempt", 2), ["2", "3", "0"]);
    assert_eq!(page.text(".badge.unsound"), "Not verified");
    assert!(page.texts(".tag.open").is_empty());
    assert_eq!(page.texts(".cure h2, #fixed h2"), ["Claimed repair", "3 / The claimed repair"]);
}

#[test]
fn the_public_view_quotes_no_withheld_text_in_an_error() {
    let case = gated("FA-10001", "abs");
    let crash = json!({ "exit_code": 1, "stderr": format!("ModuleNotFoundError: {SECRET}") });
    let torn = case.to_string().replace(&format!("{SECRET}.\""), &format!("{SECRET}.\" ?"));
    let quiet_stderr = with(
        with_own_repair(case.clone(), "open"),
        "/member_only",
        json!({ "fields": ["verification.broken.stderr"] }),
    );
    let digest = case["implementations"]["fixed"]["sha256"].as_str().unwrap();
    let mut swapped = case.clone();
    for (section, stage, other) in ["implementations", "verification"]
        .into_iter()
        .flat_map(|section| [(section, "attempt", "fixed"), (section, "fixed", "attempt")])
    {
        swapped[section][stage] = case[section][other].clone();
    }
    let authored = |line: &str| {
        ("content/cases/own/case.md", format!("+++\nmember_only = true\n{line}\n+++"), SECRET)
    };
    for (file, text, withheld) in [
        (FILE, with(case.clone(), "/verification/fixed", crash.clone()).to_string(), SECRET),
        (FILE, torn, SECRET),
        (FILE, with(quiet_stderr, "/verification/broken", crash).to_string(), SECRET),
        (FILE, with(case.clone(), "/implementations/attempt/sha256", digest).to_string(), digest),
        (FILE, swapped.to_string(), "the unsuccessful fix passes every check"),
        authored(&format!("keeps_input = '{SECRET}'")),
        authored(&format!("{SECRET} = 1")),
    ] {
        let site = Site::empty();
        site.write(file, text);
        let preview = Preview::of(&site, "");
        let alert =
            |view| Page::of(&preview.get(&format!("{PAGE}?view={view}")).body).text("[role=alert]");
        assert!(alert("member").contains(withheld));
        assert!(!preview.get(PAGE).body.contains(SECRET));
        assert!(alert("public").contains("switch to the member view"));
        assert!(!alert("public").contains(withheld) && !preview.get("/").body.contains(withheld));
    }
}

#[test]
fn gating_warnings_and_leaks_show_in_both_views() {
    let grouped = |case| with(case, "/evaluation_group", "distance");
    let open = grouped(with_own_repair(record("FA-10002", "other"), "other"));
    let site = Site::with(&[grouped(gated("FA-10001", "abs")), open]);
    let preview = Preview::of(&site, "");
    let shown = [PAGE, "/?view=public", "/?view=member", "/cases/fa-10/fa-10002.html?view=member"];
    let all_say = |shown: &[&str], words: &str| {
        shown.iter().all(|path| preview.get(path).body.contains(words))
    };
    assert!(all_say(&shown, "in the same evaluation group is gated"));
    site.add(&grouped(record("FA-10002", "other")));
    eventually(|| all_say(&shown[1..], "its open repair is a copy"));
    assert!(!preview.get("/cases/fa-10/fa-10002.html").body.contains(SECRET));
}

#[test]
fn a_draft_outside_the_site_stands_in_for_its_case() {
    let (site, elsewhere) = (Site::with(&[gated("FA-10001", "abs")]), Site::empty());
    let draft = |title: &str| {
        elsewhere.write("draft.json", with(record("FA-10001", "abs"), "/title", title).to_string())
    };
    draft("First draft");
    let preview = Preview::of(&site, elsewhere.path("draft.json").to_str().unwrap());
    assert!(preview.get(&preview.entrance).body.contains("First draft"));
    draft("Second draft");
    eventually(|| preview.get(PAGE).body.contains("Second draft"));
    assert!(!preview.get(&format!("{PAGE}?view=public")).body.contains(SECRET));
}

#[test]
fn nothing_outside_the_site_is_served() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.write("static/a.txt", "fine");
    let preview = Preview::of(&site, "");
    for up in ["/", "/../", "/%2e%2e/", "/assets/..%2f..%2f", "/..%5c", "//"] {
        let response = preview.get(&format!("{up}{FILE}"));
        assert!(response.status == 404 && !response.body.contains(SECRET), "{up}");
    }
    for host in ["Host: cases.example", "Host: localhost.example:80", "Accept: */*"] {
        assert_eq!(get(preview.port, &format!("{PAGE}?view=member"), host).status, 403);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(site.path(FILE), site.path("static/link.txt")).unwrap();
        eventually(|| preview.get("/link.txt").body.contains("outside its folder"));
    }
    site.run(&format!("serve --python off --port {}", preview.port)).fails().says("already in use");
}
