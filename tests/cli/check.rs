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
fn a_saved_run_is_never_shown_beside_edited_code() {
    let site = Site::sample();
    site.build("").ok();
    let page = site.page("FA-90026");
    assert_eq!(page.evidence(), ["recorded"; 3]);
    assert!(page.column("attempt", 2).contains(&"'raised ValueError'".into()));
    site.edit(BROKEN, "return version.split(\".\")", "return version");
    site.build("").fails().says("stage broken: there is no evidence").says("check --record");
    site.edit(BROKEN, "def solve", "def solved");
    site.build("").fails().says("broken.py: it does not define `solve`");
}
