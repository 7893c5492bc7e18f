use crate::support::*;

#[test]
fn builds_are_identical_at_any_number_of_jobs() {
    let site = Site::sample();
    site.build("--jobs 1 --out one").ok();
    site.build("--jobs 7 --out seven").ok();
    assert_same(&site.tree("one"), &site.tree("seven"));
}

#[test]
fn stale_files_go_and_other_peoples_stay() {
    let site = Site::with(&[
        record("FA-10001", "abs"),
        with(record("FA-20001", "other"), "/category", "Gone"),
    ]);
    site.build("").ok();
    site.write("public/CNAME", "example.org");
    site.remove("content/cases/FA-20001.json");
    site.build("").ok();
    assert!(!site.has("public/cases/fa-20") && !site.has("public/categories/gone"));
    site.write("static/CNAME", "other.example.org");
    site.build("").fails().says("which Casebook did not write");
    assert_eq!(site.read("public/CNAME"), "example.org");
}

#[test]
fn a_folder_that_is_not_ours_is_refused() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("notes/diary.txt", "mine");
    site.build("--out notes").fails().says("not empty");
    assert_eq!(site.tree("notes").len(), 1);
    for folder in [".", "..", "content", "content/cases/out", "static/x", "notes/../templates"] {
        site.build(&format!("--out {folder}")).fails().says("overlaps");
    }
}

#[test]
fn a_manifest_cannot_point_outside_its_folder() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok();
    site.edit("public/.casebook-manifest", " index.html", " ../content/cases/FA-10001.json");
    site.build("").fails().says("damaged");
    assert!(site.has("content/cases/FA-10001.json"));
}

#[test]
fn a_site_overrides_the_theme_file_by_file() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write(
        "templates/home.html",
        "{% extends 'base.html' %}{% block main %}<h1>{{ home.cases }} here</h1>{% endblock %}",
    );
    site.write("static/assets/site.css", "body { color: teal }");
    site.write("static/files/a.txt", "plain");
    site.build("").ok();
    let home = Page::of(&site.read("public/index.html"));
    assert_eq!(home.text("h1"), "1 here");
    assert_eq!(
        site.read(&format!("public/{}", home.attributes("[rel=stylesheet]", "href")[0])),
        "body { color: teal }"
    );
    assert_eq!(site.read("public/files/a.txt"), "plain");
}

#[cfg(unix)]
#[test]
fn a_static_link_cannot_publish_a_record() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.write("static/a.txt", "");
    std::os::unix::fs::symlink(site.path("content/cases"), site.path("static/cases-link")).unwrap();
    site.build("").fails().says("a link to a file outside its folder");
}
