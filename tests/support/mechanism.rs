use serde_json::Value;

use super::*;

pub const MECHANISM: &str = "content/cases/own";
const FRONT_MATTER: &str =
    "id = 'FA-10001'\ntitle = 'Own'\ncategory = 'Own'\ncontract = 'Any.'\nroot_cause = 'Some.'";

/// A site with one authored variant, FA-10001. `rows` is the inside of its list of fixtures.
pub fn mechanism(rows: &str, sources: [&str; 3]) -> Site {
    let site = Site::empty();
    site.write(&format!("{MECHANISM}/case.md"), format!("+++\n{FRONT_MATTER}\n+++\n"));
    site.write(&format!("{MECHANISM}/fixtures.py"), format!("fixtures = [[{rows}]]"));
    for (stage, source) in STAGES.iter().zip(sources) {
        site.write(&format!("{MECHANISM}/{stage}.py"), source);
    }
    site
}

/// Scores each mechanism's own Python repair, and returns how many there were.
pub fn assert_repairs_score_in_full(site: &Site) -> usize {
    site.run("build --edition member --no-search").ok();
    let records =
        site.tree("members/cases").into_iter().filter(|(name, _)| name.ends_with(".json"));
    let mut scored = 0;
    for case in records.map(|(_, bytes)| serde_json::from_slice::<Value>(&bytes).unwrap()) {
        let repair = &case["implementations"]["fixed"];
        if case["variant"] == 1 && repair.is_object() && repair["language"] != "rust" {
            site.write("repair.py", repair["source"].as_str().unwrap());
            site.run(&format!("score {} repair.py", case["id"].as_str().unwrap())).ok();
            scored += 1;
        }
    }
    scored
}

/// Unpacks a case's bundle, and runs its `rerun.py`.
pub fn rerun_bundle(site: &Site, id: &str) -> Ran {
    let unpacked = Site::empty();
    site.bundle(id).iter().for_each(|(name, bytes)| unpacked.write(name, bytes));
    Ran::of(std::process::Command::new("python3").arg(unpacked.path("rerun.py")))
}
