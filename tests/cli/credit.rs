//! Where a case came from, and cases with no unsuccessful fix or only one variant.

use serde_json::{Value, json};

use crate::support::*;

const FOLDER: &str = "content/cases/overlapping-windows";
const LICENSE: &str = "MIT License\n\nCopyright (c) 2020 The <project>\n";
const URL: &str = "https://example.org/a/commit/1?x=1&y=2";

fn credited() -> Site {
    let site = Site::sample();
    let fields = format!("license = 'MIT'\nsource = '{URL}'\nauthors = ['<b>One</b>', 'Two']");
    site.edit(&format!("{FOLDER}/case.md"), "license = \"CC0-1.0\"", &fields);
    site.write(
        &format!("{FOLDER}/Licence.txt"),
        format!("\u{feff}{}", LICENSE.replace('\n', "\r\n")),
    );
    site
}

fn dataset_row(site: &Site, id: &str) -> Value {
    site.run("export --python off").ok();
    let shards = site.tree("dataset").into_iter().filter(|(name, _)| name.ends_with(".jsonl"));
    let text: String = shards.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
    let mut rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.find(|row| row["id"] == id).unwrap()
}

#[test]
fn credit_is_on_the_page_in_the_bundle_and_in_the_dataset() {
    let site = credited();
    site.build("").ok();
    let again = Site::with(&[site.json("FA-90066")]);
    again.build("").ok();
    for site in [site, again] {
        let page = site.page("FA-90066");
        assert_eq!(page.attributes("header .credit a", "href"), [URL]);
        assert_eq!(
            page.texts(".credit bdi"),
            ["<b>One</b>", "Two", "MIT", "generator", "off by one"]
        );
        assert_eq!(page.text(".credit pre"), LICENSE);

        let bundle = site.bundle("FA-90066");
        assert_eq!(bundle["LICENSE"], LICENSE.as_bytes());
        assert!(String::from_utf8_lossy(&bundle["README.txt"]).contains(URL));
        assert!(String::from_utf8_lossy(&bundle["SHA256SUMS"]).contains(&sha256(LICENSE)));

        let row = dataset_row(&site, "FA-90066");
        let columns = ["source", "authors", "license", "license_text", "entry"];
        let expected = json!([URL, r#"["<b>One</b>","Two"]"#, "MIT", LICENSE, "windows"]);
        assert_eq!(json!(columns.map(|name| &row[name])), expected);
    }
}

#[test]
fn only_a_web_address_is_linked_and_other_tools_fields_stay_as_they_are() {
    let site = credited();
    site.edit(&format!("{FOLDER}/case.md"), URL, "javascript:alert(1)");
    site.build("").fails().says("case.md:").says("`source` is a URL");

    let foreign = [
        ("source", json!("javascript://x%0Aalert(1)")),
        ("authors", json!({ "a": 1 })),
        ("tags", json!(7)),
    ];
    let mut case = record("FA-10001", "abs");
    foreign.iter().for_each(|(key, value)| case[key] = value.clone());
    let site = Site::with(&[case]);
    site.build("").ok();
    assert!(site.page("FA-10001").texts(".credit").is_empty());
    assert!(foreign.iter().all(|(key, value)| site.json("FA-10001")[key] == *value));
}

#[test]
fn a_gated_case_is_warned_of_its_link_and_can_withhold_it() {
    let site = credited();
    site.edit(&format!("{FOLDER}/case.md"), "authors =", "member_only = true\nauthors =");
    site.build("").ok().says("the public `source` link may lead to it");
    site.edit(
        &format!("{FOLDER}/case.md"),
        "= true",
        "= { stages = [\"fixed\"], fields = [\"source\"] }",
    );
    site.build("").ok().never_says("warning");
    assert_eq!(site.files_holding("public", "example.org/a/commit"), [""; 0]);
}

#[test]
fn a_case_with_no_unsuccessful_fix_invents_none() {
    let two_stages = |case| {
        without(case, &["/implementations/attempt", "/verification/attempt", "/failed_approach"])
    };
    let open = two_stages(with_own_repair(record("FA-10001", "open"), "open"));
    let site = Site::with(&[open, two_stages(gated("FA-20001", "gated"))]);
    site.build("").ok();
    let page = site.page("FA-10001");
    assert_eq!(page.texts("[data-stage] h2"), ["1 / The failure", "2 / The verified repair"]);
    assert_eq!(page.texts(".grid thead th"), ["Fixture", "Failure", "Repair"]);
    for id in ["FA-10001", "FA-20001"] {
        let text = site.page(id).text("main").to_lowercase();
        assert!(!text.contains("unsuccessful") && !text.contains("no repair yet"), "{text}");
        assert!(!site.bundle(id).contains_key("attempt.py"));
        assert_eq!(dataset_row(&site, id)["attempt_source"], "");
    }
    assert_eq!(site.files_holding("public", SECRET), [""; 0]);
}

#[test]
fn only_a_mechanism_with_several_variants_numbers_them() {
    let site = Site::sample();
    site.build("").ok();
    let header = |id| site.page(id).text(".case header");
    assert!(header("FA-90026").contains("case 01") && header("FA-90026").contains("Variant 1"));
    assert!(!header("FA-90066").contains("case 01") && !header("FA-90066").contains("Variant"));
}

#[test]
fn new_ids_have_the_sites_prefix() {
    let site = Site::sample();
    site.write("casebook.toml", "id_prefix = 'BUG'");
    site.run("new one").ok().says("BUG-00001");
    site.write("casebook.toml", "id_prefix = 'bug-'");
    site.run("new two").ok().says("BUG-00006");
    site.write("casebook.toml", "id_prefix = '../a'");
    site.run("new three").fails().says("casebook.toml:1").says("`id_prefix` is up to");
}
