//! What the preview tells an author, and what it notices on disk.

use crate::support::*;

const PAGE: &str = "/cases/fa-10/fa-10001.html";
const FOLDER: &str = "content/cases/leap-year";

fn titled(title: &str) -> String {
    with(record("FA-10001", "abs"), "/title", title).to_string()
}

fn scaffolded() -> Site {
    let site = Site::empty();
    site.run("init .").ok();
    site
}

#[test]
fn what_stops_a_mechanism_shows_on_each_of_its_pages() {
    let site = Site::sample();
    let preview = Preview::of(&site, "");
    let (own, other) = ("/cases/fa-90/fa-90001.html", "/cases/fa-78/fa-78011.html");
    let banner = |path: &str| {
        Page::of(&preview.get(&format!("{path}?view=member")).body).texts("[role=alert]").concat()
    };
    assert_eq!(banner(own), "");
    let folder = "content/cases/month-end-renewal";
    let fixtures = site.read(&format!("{folder}/fixtures.py"));
    let (earlier, last_row) = fixtures.trim_end().rsplit_once("),").unwrap();
    let label_end = earlier.rfind("\n        (").unwrap();
    let wrong_last =
        format!("{}\n        ('odd', [2024, 1, 31, 1], 'never'),{last_row}", &earlier[..label_end]);
    let twin = site.read(&format!("{folder}/case.md")).replace("FA-90001", "FA-91001");
    let files = [
        (format!("{folder}/fixtures.py"), wrong_last, "FA-90005"),
        ("content/cases/twin.json".into(), record("FA-90004", "other").to_string(), "duplicate ID"),
        (
            format!("{folder}/scratch.json"),
            "{\"a\": 1}".into(),
            "scratch.json: this is not a case record",
        ),
        ("content/cases/more/month-end-renewal/case.md".into(), twin, "is also that of"),
    ];
    site.write("content/cases/more/month-end-renewal/fixtures.py", &fixtures);
    for (file, text, words) in files {
        site.write(&file, text);
        eventually(|| banner(own).contains(words));
        assert!(banner(own).contains("A build would stop here"));
        assert_eq!(banner(other), "", "{file}");
        site.remove(&file);
        site.write(&format!("{folder}/fixtures.py"), &fixtures);
        eventually(|| banner(own).is_empty());
    }
}

#[test]
fn a_warning_about_the_first_variant_shows_on_the_last() {
    let preview_site = scaffolded();
    let preview = Preview::of(&preview_site, "leap-year");
    let banner = Page::of(&preview.get("/cases/fa-00/fa-00005.html").body).text("[role=alert]");
    assert!(
        banner.contains("A build would warn") && banner.contains("the built-in example"),
        "{banner}"
    );
}

#[test]
fn a_draft_that_stops_parsing_does_not_bring_back_the_archives_case() {
    let (site, elsewhere) = (Site::with(&[record("FA-10001", "abs")]), Site::empty());
    elsewhere.write("draft.json", titled("Draft"));
    let preview = Preview::of(&site, elsewhere.path("draft.json").to_str().unwrap());
    preview.get("/");
    elsewhere.write("draft.json", "{\"id\": ");
    eventually(|| preview.get(PAGE).body.contains("draft.json:1:"));
    assert_eq!(preview.get(PAGE).status, 500);
    elsewhere.write("draft.json", record("FA-10002", "abs").to_string());
    eventually(|| preview.get(PAGE).status == 200);
}

#[cfg(unix)]
#[test]
fn linked_and_replaced_places_are_watched() {
    use std::fs::rename;
    use std::os::unix::fs::symlink;

    for flags in ["", "--poll"] {
        let (site, elsewhere) = (Site::empty(), Site::empty());
        let record = |title: &str| elsewhere.write("one/a.json", titled(title));
        record("First");
        symlink(elsewhere.path("one/a.json"), site.path("content/cases/a.json")).unwrap();
        let preview = Preview::of(&site, flags);
        let shows = |title: &str| eventually(|| preview.get(PAGE).body.contains(title));
        record("In a linked record");
        shows("In a linked record");
        elsewhere.write("next/a.json", titled("In its replaced folder"));
        rename(elsewhere.path("one"), elsewhere.path("last")).unwrap();
        eventually(|| preview.get(PAGE).status == 500);
        rename(elsewhere.path("next"), elsewhere.path("one")).unwrap();
        shows("In its replaced folder");
        record("And edited there");
        shows("And edited there");

        site.remove("content/cases/a.json");
        elsewhere.write("two/deep/a.json", titled("In a linked folder"));
        symlink(elsewhere.path("two"), site.path("content/cases/linked")).unwrap();
        shows("In a linked folder");
        for (owner, folder, file) in [
            (&elsewhere, "two", "deep/a.json"),
            (&site, "content/cases", "a.json"),
            (&site, "content", "cases/a.json"),
        ] {
            owner.write(&format!("{folder}/{file}"), titled(&format!("Edited in {folder}.")));
            if folder != "content/cases" {
                shows(&format!("Edited in {folder}."));
            }
            owner.write(&format!(".new/{file}"), titled(&format!("Replaced {folder}.")));
            rename(owner.path(folder), owner.path(&format!(".old-{}", folder.len()))).unwrap();
            rename(owner.path(".new"), owner.path(folder)).unwrap();
            shows(&format!("Replaced {folder}."));
            owner.write(&format!("{folder}/{file}"), titled(&format!("Edited again in {folder}.")));
            shows(&format!("Edited again in {folder}."));
        }
    }
}

#[test]
fn a_mechanism_is_found_by_its_name_from_any_folder_of_the_site() {
    let site = scaffolded();
    site.add(&record("FA-10001", "by-family"));
    site.run("new Off_By_One").ok().says("casebook serve off-by-one --open");
    assert_eq!(Preview::of(&site, "Off_By_One").entrance, "/cases/fa-10/fa-10002.html");
    assert_eq!(Preview::of(&site, "by-family").entrance, PAGE);
    for absent in ["off-by-two", "FA-10099"] {
        site.run(&format!("serve {absent} --port 0"))
            .fails()
            .says(&format!("there is no case {absent}"));
    }
    let inside = |line: &str| Ran::of(site.command(line).current_dir(site.path(FOLDER))).ok();
    inside("check . --python off").says("Checked 5 cases");
    inside("build --python off");
    assert!(site.has("public/index.html") && !site.has(&format!("{FOLDER}/public")));
}

#[test]
fn a_slip_is_traced_to_its_line() {
    for (file, from, to, place, words) in [
        ("case.md", "FA-00001", "FA 1", "case.md:2:1", "not safe"),
        ("case.md", "\"Leap year\"", "' '", "case.md:3:1", "`title` is empty"),
        ("case.md", "\"Examples\"", "''", "case.md:4:1", "(and in 4 other cases)"),
        (
            "case.md",
            "# member_only = true",
            "member_only = 'yes'",
            "case.md:12:1",
            "write member_only = true",
        ),
        ("fixtures.py", "1900, False)", "1900)", "fixtures.py:4:9", "it has 2 items, not 3"),
        (
            "fixtures.py",
            "1900, False)",
            "1900)",
            "fixtures.py:4:9",
            "an inner list for each variant",
        ),
    ] {
        let site = scaffolded();
        site.edit(&format!("{FOLDER}/{file}"), from, to);
        let ran = site.run("check --python off").fails().says(place).says(words).says(to);
        assert_eq!(ran.text.matches("error:").count(), 1, "{}", ran.text);
    }
}

#[test]
fn a_missing_case_file_is_said_once() {
    let site = scaffolded();
    let preview = Preview::of(&site, "leap-year");
    preview.get(&preview.entrance);
    site.remove(&format!("{FOLDER}/case.md"));
    let missing = "leap-year/case.md: this mechanism's case.md is missing";
    assert_eq!(site.build("").fails().says(missing).text.matches("error:").count(), 1);
    site.remove(&format!("{FOLDER}/runs.json"));
    site.build("").ok().says(missing);
    site.run("serve leap-year").fails().says(missing);
    eventually(|| preview.get(&preview.entrance).body.contains(missing));
}

#[test]
fn a_broken_template_shows_on_pages_that_do_not_use_it() {
    let site = scaffolded();
    let preview = Preview::of(&site, "leap-year");
    site.write("templates/category.html", "{{ category.absent }}");
    site.build("").fails().says("category.html");
    eventually(|| preview.get(&preview.entrance).body.contains("category.html"));

    site.write("content/pages/about.md", "# About");
    site.run("members add Quokka").ok();
    site.write("templates/sign-in.html", "{{ site.absent }}");
    eventually(|| preview.get(&preview.entrance).body.contains("templates/sign-in.html"));
}
