use serde_json::json;

use crate::support::*;

const HOLDER: &str = "content/cases/FA-10001.json";

/// FA-10001 gates itself and FA-10002.
fn published(holder: &serde_json::Value) -> Site {
    let site = Site::with(&[holder.clone(), record("FA-10002", "abs"), small(1, 1, 1)]);
    publish(&site, "www").ok().says("New to the target, and not gated: FA-00001\n");
    site
}

#[test]
fn a_deliberate_opening_is_told_first_and_by_case() {
    let site = published(&gated("FA-10001", "abs"));
    site.add(&record("FA-10001", "abs"));
    for flags in ["--dry-run", ""] {
        let ran = publish(&site, &format!("www {flags}")).ok();
        let first: Vec<_> = ran.stdout.lines().take(3).collect();
        assert_eq!(first[0], "Withheld repairs that become public, in 2 cases:");
        assert!(first[1].contains("FA-10001") && first[2].contains("FA-10002"));
    }
    publish(&site, "www").ok().never_says("become public");
}

#[test]
fn losing_the_case_that_held_a_marker_stops_the_publish() {
    let holder = gated("FA-10001", "abs");
    let losses: [&dyn Fn(&Site); 5] = [
        &|site| site.add(&small(10001, 2, 1)),
        &|site| {
            site.remove(HOLDER);
            site.add(&record("FA-10002", "renamed"));
        },
        &|site| site.remove(HOLDER),
        &|site| site.add(&json!({ "id": "FA-10001", "withdrawn": "Wrong." })),
        &|site| {
            [HOLDER, "content/cases/FA-10002.json"].iter().for_each(|file| site.remove(file));
            publish(site, "www").ok();
            site.add(&record("FA-10003", "abs"));
        },
    ];
    for holder in [with(holder.clone(), "/visibility", "draft"), holder] {
        for lose in losses {
            let site = published(&holder);
            lose(&site);
            for flags in ["--dry-run", "--allow-removals"] {
                publish(&site, &format!("www {flags}"))
                    .fails()
                    .says("was deleted or withdrawn")
                    .says("--allow-opening");
            }
            assert!(site.files_holding("www", SECRET).is_empty());
            publish(&site, "www --allow-opening").ok();
            assert!(!site.files_holding("www", SECRET).is_empty());
            publish(&site, "www").ok();
        }
    }
}

#[test]
fn the_receipt_follows_a_marker_that_moves() {
    let site = published(&gated("FA-10001", "abs"));
    site.add(&with(gated("FA-10003", "abs"), "/visibility", "draft"));
    site.add(&record("FA-10001", "abs"));
    publish(&site, "www").ok();
    assert!(site.files_holding("www", "FA-10003").is_empty());
    site.remove("content/cases/FA-10003.json");
    publish(&site, "www").fails().says("--allow-opening");
}

#[test]
fn a_receipt_of_version_1_still_guards_its_repairs() {
    let site = published(&gated("FA-10001", "abs"));
    let receipt =
        site.read("www/.casebook-published").replace("casebook-publish 2", "casebook-publish 1");
    let lines = receipt.split_inclusive('\n').filter(|line| !line.starts_with("gate "));
    site.write("www/.casebook-published", lines.collect::<String>());
    site.remove(HOLDER);
    publish(&site, "www").fails().says("--allow-opening");
    site.add(&record("FA-10001", "abs"));
    publish(&site, "www").ok().says("FA-10002");
}

#[test]
fn a_target_can_limit_any_opening() {
    let site = published(&gated("FA-10001", "abs"));
    let limit = |most| {
        site.write(
            "casebook.toml",
            format!("[publish.www]\nfolder = 'www'\nmax_opened_repairs = {most}"),
        )
    };
    limit(0);
    site.add(&small(2, 2, 1));
    publish(&site, "www").ok();
    site.add(&record("FA-10001", "abs"));
    limit(1);
    publish(&site, "www").fails().says("open the repair of 2 cases, and `max_opened_repairs` is 1");
    publish(&site, "www --allow-opening --dry-run").ok();
    limit(2);
    publish(&site, "www").ok();
}

#[test]
fn a_gated_case_that_comes_back_under_another_family_is_an_opening() {
    let site = published(&gated("FA-10001", "abs"));
    [HOLDER, "content/cases/FA-10002.json"].iter().for_each(|file| site.remove(file));
    publish(&site, "www").ok();
    site.add(&record("FA-10002", "renamed"));
    publish(&site, "www").fails().says("--allow-opening");
}
