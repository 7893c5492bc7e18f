use std::fs::File;
use std::process::{Command, Stdio};

use crate::support::*;

/// Overlapping sets of cases, under a title that changes every page.
fn set_version(site: &Site, version: usize) {
    let cases =
        (version * 50..version * 50 + 150).map(|n| format!("{}\n", small(n * 20, n / 5, 0)));
    site.write("content/cases/all.jsonl", cases.collect::<String>());
    site.write("casebook.toml", format!("title = 'Version {version}'"));
}

fn clean_build(version: usize) -> Tree {
    let site = Site::empty();
    set_version(&site, version);
    site.build("--no-search").ok();
    site.tree("public")
}

#[test]
fn a_killed_build_leaves_whole_files_and_the_next_repairs_it() {
    let (site, versions) = (Site::empty(), [0, 1, 2].map(clean_build));
    let is_staging = || {
        site.path(".casebook")
            .read_dir()
            .unwrap()
            .any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with("staging"))
    };
    let moments: [&dyn Fn() -> bool; 3] =
        [&is_staging, &|| site.has("public/.casebook-incomplete"), &|| {
            site.has("public/cases/fa-03")
        }];
    for moment in moments {
        set_version(&site, 0);
        site.build("--no-search").ok();
        set_version(&site, 1);
        let mut build = Running::start(
            site.command("build --python off --no-search")
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        while !moment() && build.0.try_wait().unwrap().is_none() {}
        drop(build);

        let mut left = site.tree("public");
        let is_known_incomplete = left.remove(".casebook-incomplete").is_some();
        assert!(
            left.iter().all(|(path, bytes)| versions[..2]
                .iter()
                .any(|files| files.get(path) == Some(bytes)))
        );
        assert!(is_known_incomplete || versions.contains(&left));
        for version in [0, 2] {
            set_version(&site, version);
            site.build("--no-search").ok();
            assert_same(&site.tree("public"), &versions[version]);
        }
        assert!(!is_staging());
    }
}

#[test]
fn a_second_build_on_the_same_output_is_refused() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok();
    let lock = File::open(site.path("public/.casebook-lock")).unwrap();
    lock.lock().unwrap();
    site.build("").fails().says("another build is writing to this folder");
    lock.unlock().unwrap();
    site.build("").ok();
}

#[test]
#[ignore = "needs Linux user namespaces, for a small disk of its own"]
fn a_full_disk_costs_nothing() {
    let site = Site::empty();
    set_version(&site, 0);
    site.write("disk/mount point", "");
    let script = r#"set -e
        build() { "$0" build --python off --no-search --out disk/out; }
        mount -t tmpfs -o size=12m none disk
        build
        echo "title = 'Version 0'" > original; echo "title = 'Other'" > casebook.toml
        fallocate -l "$(( ($(df --output=avail disk | tail -1) - 300) * 1024 ))" disk/ballast
        if build; then exit 3; fi
        cp -r disk/out after-failure
        rm disk/ballast; build; mv original casebook.toml; build
        cp -r disk/out repaired"#;
    let ran = Ran::of(
        Command::new("unshare").args(["-Urm", "sh", "-c", script, BINARY]).current_dir(site.root()),
    );
    ran.ok().says("No space left on device").says("free some space");
    assert_same(&site.tree("after-failure"), &clean_build(0));
    assert_same(&site.tree("repaired"), &clean_build(0));
}
