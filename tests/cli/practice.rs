//! What a build does for practice. `tests/browser/practice.test.js` runs the result.

use serde_json::Value;

use crate::support::*;

const SETTING: &str = "[practice]\nruntime = 'node_modules/pyodide'\n";
const TARGET: &str = "[publish.www]\nfolder = 'www'\n";
const PYODIDE_FILES: [&str; 5] = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
];

/// Writes files with the names of Pyodide's. A build copies them, and runs none.
fn install_runtime(site: &Site) {
    for name in PYODIDE_FILES.into_iter().chain(["console.html"]) {
        site.write(&format!("node_modules/pyodide/{name}"), format!("the bytes of {name}"));
    }
    let package = r#"{"version": "314.0.8", "license": "MPL-2.0"}"#;
    site.write("node_modules/pyodide/package.json", package);
}

fn with_practice(records: &[Value]) -> Site {
    let site = Site::with(records);
    site.write("casebook.toml", format!("{SETTING}{TARGET}"));
    install_runtime(&site);
    site
}

fn practice_data(site: &Site, id: &str) -> Value {
    let html = site.read(&format!("public/{}", case_path(id, "html")));
    let after_tag = html.split_once("data-practice>").unwrap().1;
    serde_json::from_str(after_tag.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_site_without_its_runtime_builds_as_one_without_the_setting_and_is_not_published() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok().never_says("practice");
    let plain = site.tree("public");
    assert!(plain.keys().all(|path| !path.contains("practice")));

    site.write("casebook.toml", format!("{SETTING}{TARGET}"));
    site.build("").ok().says("so practice is left out").says("npm install --prefix");
    assert_same(&plain, &site.tree("public"));
    publish(&site, "www").fails().says("node_modules/pyodide, which is missing");
    assert!(!site.has("www"));

    install_runtime(&site);
    site.remove("node_modules/pyodide/python_stdlib.zip");
    publish(&site, "www").fails().says("has no usable python_stdlib.zip");
}

#[test]
fn the_needed_files_are_copied_with_a_licence_and_a_case_gets_no_further_file() {
    let site = with_practice(&[record("FA-10001", "abs")]);
    publish(&site, "www").ok();
    for name in PYODIDE_FILES {
        assert_eq!(site.files_holding("www/assets/practice", &format!("bytes of {name}")).len(), 1);
    }
    assert!(site.files_holding("www", "bytes of console.html").is_empty());
    assert_eq!(site.files_holding("www/assets/practice", "licence MPL-2.0").len(), 1);
    assert_eq!(site.tree("www/cases").len(), 3);
    assert!(site.read("www/cases/fa-10/fa-10001.html").contains("practice/index.html?id=FA-10001"));
}

#[test]
fn the_data_for_practice_holds_no_withheld_text() {
    let site = with_practice(&[gated("FA-10001", "abs")]);
    site.build("").ok();
    assert_eq!(practice_data(&site, "FA-10001")["stages"].as_array().unwrap().len(), 2);
    assert_eq!(site.files_holding("public", SECRET), [""; 0]);
    site.build("--edition member").ok();
    assert!(site.read("members/cases/fa-10/fa-10001.html").contains(r#""name":"fixed""#));
}

#[test]
fn a_rebuild_follows_the_next_mechanism_and_a_new_runtime() {
    let site = with_practice(&[record("FA-10001", "first"), record("FA-10021", "last")]);
    site.build("").ok();
    assert_eq!(practice_data(&site, "FA-10001")["next"]["id"], "FA-10021");
    site.add(&record("FA-10011", "between"));
    site.build("").ok();
    assert_eq!(practice_data(&site, "FA-10001")["next"]["id"], "FA-10011");
    site.write("node_modules/pyodide/pyodide.mjs", "a later release");
    site.build("").ok();
    site.build("--out fresh").ok();
    assert_same(&site.tree("public"), &site.tree("fresh"));
}

#[test]
fn a_page_cannot_take_the_practice_pages_place() {
    let site = with_practice(&[record("FA-10001", "abs")]);
    site.write("content/pages/practice/index.md", "# Mine");
    site.build("").fails().says("practice/index.html");
}

#[test]
#[ignore = "needs npm, its registry, and the sandbox"]
fn the_guide_to_practice_does_what_it_says() {
    follow_guide("practice");
}
