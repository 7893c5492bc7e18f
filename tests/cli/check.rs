use serde_json::{Value, json};

use crate::support::*;

const BROKEN: &str = "content/cases/version-order/broken.py";

#[test]
fn check_reports_without_writing_a_site() {
    let site =
        Site::with(&[record("FA-10001", "abs"), with(record("FA-10002", "abs"), "/checks", 7)]);
    site.run("check --python off fa-10001")
        .ok()
        .says("FAILED  negative  -2  expected 2")
        .says("Checked 1 case: 0 problems");
    site.run("check --python off FA-10009").fails().says("there is no case FA-10009");
    let report: Value =
        serde_json::from_str(&site.run("check --python off --format json").fails().stdout).unwrap();
    assert_eq!(
        (&report["ok"], &report["cases"], &report["stages"]["recorded"]),
        (&json!(false), &json!(2), &json!(3))
    );
    assert_eq!(report["problems"][0]["case"], "FA-10002");
    assert!(!site.has("public"));
}

#[test]
fn an_id_whose_mechanism_does_not_load_is_not_called_misspelt() {
    let site = Site::sample();
    site.edit("content/cases/version-order/case.md", "title = ", "title ");
    for command in ["check", "audit"] {
        site.run(&format!("{command} --python off FA-90026"))
            .fails()
            .says("version-order/case.md:")
            .says("it may be in a file that does not load")
            .never_says("spelling");
    }
}

#[test]
fn a_saved_run_is_never_shown_beside_edited_code() {
    let site = Site::sample();
    site.build("").ok();
    let page = site.page("FA-90026");
    assert_eq!(page.evidence(), ["recorded"; 3]);
    assert!(page.column("attempt", 2).contains(&"raised ValueError".into()));
    site.edit(BROKEN, "return version.split(\".\")", "return version");
    site.build("").fails().says("stage broken: there is no evidence").says("check --record");
    site.edit(BROKEN, "def solve", "def solved");
    site.build("").fails().says("broken.py: it does not define `solve`");
}

#[test]
fn check_takes_files_and_folders() {
    let (site, elsewhere) = (Site::sample(), Site::empty());
    site.write("content/cases/more/a.json", record("FA-10001", "abs").to_string());
    site.write("content/cases/more/torn.json", "{");
    let check = |names: &str| site.run(&format!("check --python off {names}"));
    check("content/cases/more/a.json").ok().says("FAILED  negative").says("Checked 1 case");
    check("content/cases/half-cent FA-10001").ok().says("Checked 3 cases");
    check("./content/cases/half-cent/fixed.py").ok().says("Checked 2 cases");
    check("content/cases/more").fails().says("torn.json");
    check("content/pages").fails().says("this holds no case");
    check("no/such.json").fails().says("this is neither a file nor a case's ID");
    elsewhere.write("draft.json", with(record("FA-10001", "abs"), "/checks", 9).to_string());
    let draft = check(elsewhere.path("draft.json").to_str().unwrap()).fails();
    draft.says("`checks` is 9").says("Checked 1 case").never_says("duplicate");
}

#[test]
fn a_rust_bundle_prints_its_tables_and_notices_an_altered_source() {
    let (site, unpacked) = (Site::with(&[small(10001, 0, 0)]), Site::empty());
    site.build("").ok();
    site.bundle("FA-10001").iter().for_each(|(name, bytes)| unpacked.write(name, bytes));
    assert!(unpacked.read("README.txt").contains("    casebook check --bundle\n"));
    let check = || unpacked.run("check --bundle --python off");
    check().ok().says("FAILED  a").says("their tables agree with the page");
    unpacked.edit("broken.rs", "fn ", "pub fn ");
    check().fails().says("broken.rs: this file has been altered").says("does NOT agree");
}
