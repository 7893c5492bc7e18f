//! `tests/released/` is a site as commit f4e9579 stored it, less the built files that its two
//! manifests list. It stands for what users have on disk, so it is never edited or made again.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::*;

const OUTPUT_MANIFEST: &str = "public/.casebook-manifest";
const RECEIPT: &str = "www/.casebook-published";

/// Digests by path. Both manifests start a line with the digest, and end it with the path.
fn listed(site: &Site, manifest: &str) -> BTreeMap<String, String> {
    let entry = |line: &str| {
        let (digest, path) = (line.split(' ').next().unwrap(), line.rsplit(' ').next().unwrap());
        (path.to_owned(), digest.to_owned())
    };
    site.read(manifest).lines().skip(1).map(entry).collect()
}

fn released_site() -> Site {
    let site = Site::empty();
    site.copy(&Path::new(REPOSITORY).join("tests/released"), ".");
    for (folder, manifest) in [("public", OUTPUT_MANIFEST), ("www", RECEIPT)] {
        for path in listed(&site, manifest).keys() {
            site.write(&format!("{folder}/{path}"), "as built earlier");
        }
    }
    site
}

#[test]
fn saved_runs_and_records_give_the_same_published_records() {
    let site = released_site();
    let before = listed(&site, OUTPUT_MANIFEST);
    site.build("--no-search").ok().says("6 only recorded").never_says("stale");
    let after = listed(&site, OUTPUT_MANIFEST);
    // An asset's name holds its hash.
    assert!(before.keys().all(|path| after.contains_key(path) || path.starts_with("assets/")));
    for id in ["FA-00001", "FA-00002", "FA-00010"] {
        let path = case_path(id, "json");
        assert_eq!(after[&path], before[&path], "{id}");
    }
}

#[test]
fn overridden_templates_still_find_every_variable() {
    let site = released_site();
    site.build("").ok();
    let page = site.page("FA-00001");
    assert_eq!(page.text(".badge"), "Recorded");
    assert_eq!(page.column("broken", 2), ["True", "True", "True", "False"]);
    assert_eq!(page.texts(".grid tbody tr:first-child td"), ["failed", "mended", "mended"]);
    assert_eq!(page.texts(".input code")[0], "1900");
    assert!(page.source("fixed").contains("400"));
    assert_eq!(
        site.page("FA-00010").attributes("[data-member-only] a", "href"),
        ["https://members.example.org/cases/fa-00/fa-00010.html"]
    );
    assert_eq!(site.page("FA-00011").text(".lead"), "It repeated FA-00010.");
    let home = Page::of(&site.read("public/index.html"));
    assert_eq!(home.attributes("nav[aria-label=Site] a", "href")[1], "about.html");
}

#[test]
fn both_manifests_still_say_which_files_are_ours() {
    let site = released_site();
    site.write("www/theirs.txt", "not ours");
    site.remove("content/cases/leap-year");
    site.remove("content/pages");
    publish(&site, "live --no-search").ok();
    assert!(!site.has("public/cases/fa-00/fa-00001.html") && !site.has("www/about.html"));
    let mut published = served(site.tree("www"));
    assert_eq!(published.remove("theirs.txt").unwrap(), b"not ours");
    assert_same(&published, &served(site.tree("public")));
    // As numbered then: five fields with the repair's, and a withdrawn case.
    assert!(site.read(RECEIPT).contains(" 0 1048581 cases/fa-00/fa-00010.html\n"));
    assert!(site.read(RECEIPT).contains(" 0 4294967295 cases/fa-00/fa-00011.html\n"));
}

/// `tests/released-format-2/` is a mechanism as commit 38fcbbd recorded it.
#[test]
fn a_mechanism_of_format_2_keeps_its_digests_until_it_is_edited() {
    let site = Site::empty();
    site.copy(&Path::new(REPOSITORY).join("tests/released-format-2"), "content/cases");
    site.build("").ok().never_says("stale");
    let case = site.json("FA-90051");
    assert_eq!(case["sha256"], "fc92e05d684a686b0f651705a710cbf34fef482d7bf7c6d787058aaa465f2a6f");
    assert_eq!(
        case["implementations"]["fixed"]["sha256"],
        "f8e2512b822f58fd0e547a0bf54f52c0cd9ce42cb02084f5cd11808ed630a7d7"
    );
    site.edit("content/cases/half-cent/broken.py", "2)", "3)");
    site.build("").fails().says("no run of this source is recorded");
}
