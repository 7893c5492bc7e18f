use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

const IDS: [&str; 3] = ["FA-70566", "FA-78011", "FA-79866"];

fn reference_site() -> Site {
    let site = Site::empty();
    site.copy(&Path::new(REPOSITORY).join("../shared/reference/records"), "content/cases");
    site
}

fn synthetic_site() -> Site {
    let site = Site::empty();
    let generator = Path::new(REPOSITORY).join("../shared/tools/make_archive.py");
    Ran::of(Command::new("python3").arg(generator).arg(site.root()).args([
        "--cases",
        "140",
        "--solvers",
        "--jsonl",
    ]))
    .ok();
    site
}

#[test]
#[ignore = "needs the reference records in ../shared"]
fn the_real_records_build_and_are_republished_as_they_came() {
    let (site, sample) = (reference_site(), Site::sample());
    site.build("").ok().says("7 reproduced by a solver");
    sample.build("").ok();
    for id in IDS {
        let original: Value =
            serde_json::from_str(&site.read(&format!("content/cases/{id}.json"))).unwrap();
        assert_eq!(site.json(id), original);
        let (real, authored) = (site.page(id), sample.page(id));
        assert_eq!(real.source("broken"), original["implementations"]["broken"]["source"]);
        assert_eq!(
            real.texts("[data-outcome] td, .input"),
            authored.texts("[data-outcome] td, .input")
        );
        assert_eq!(
            real.texts("[data-member-only]").len(),
            authored.texts("[data-member-only]").len()
        );
    }
    assert!(site.read("public/cases/fa-78/fa-78011.html").len() < 70_000);
}

#[test]
#[ignore = "needs Python, and the reference records in ../shared"]
fn a_python_bundle_reruns_with_one_command() {
    let (site, unpacked) = (reference_site(), Site::empty());
    site.build("").ok();
    site.bundle("FA-78011").iter().for_each(|(name, bytes)| unpacked.write(name, bytes));
    Ran::of(Command::new("python3").arg("rerun.py").current_dir(unpacked.root()))
        .ok()
        .says("attempt: fails")
        .says("fixed: passes");
}

#[test]
#[ignore = "needs Python, and the archive generator in ../shared"]
fn a_synthetic_archive_leaks_nothing() {
    let site = synthetic_site();
    site.build("--base-url https://example.org/").ok().says("140 cases");
    site.build("--edition member").ok();
    assert_eq!(site.files_holding("public", "HELDBACK").len(), 0);
    assert!(site.files_holding("members", "HELDBACK").len() >= 300);
}

#[test]
#[ignore = "needs Python, and the reference records and archive generator in ../shared"]
fn every_reference_and_synthetic_repair_scores_as_a_full_repair() {
    assert_eq!(assert_repairs_score_in_full(&reference_site()), 1);
    assert_eq!(assert_repairs_score_in_full(&synthetic_site()), 28);
}

#[test]
#[ignore = "needs Python, and the reference records and archive generator in ../shared"]
fn saved_checks_catch_every_survivor_and_no_cue_ends_before_it_starts() {
    let site = synthetic_site();
    site.run("audit --write --deny-survivors").ok().never_says("No hidden check");
    site.run("build --no-search").ok().never_says("content/hidden");

    let site = reference_site();
    site.run("audit --write").ok().says("0 survivors");
    site.run("build --edition member --no-search").ok();
    let record = site.read(&format!("members/{}", case_path("FA-78011", "json")));
    let record: Value = serde_json::from_str(&record).unwrap();
    let checks = record["hidden_checks"]["checks"].as_array().unwrap();
    let cues: Vec<_> =
        checks.iter().flat_map(|check| check["input"][0].as_array().unwrap()).collect();
    assert!(cues.len() > 40 && cues.iter().all(|cue| cue[0].as_f64() <= cue[1].as_f64()));
}
