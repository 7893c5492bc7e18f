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

/// Builds version 1 over version 0, and kills the build once `moment` has come. A build that
/// finishes first proves nothing, so it is tried again.
fn kill_a_build(site: &Site, moment: &dyn Fn() -> bool, is_unfinished: &dyn Fn() -> bool) {
    for _ in 0..100 {
        set_version(site, 0);
        site.build("--no-search").ok();
        set_version(site, 1);
        let mut command = site.command("build --python off --no-search --jobs 1");
        let mut build = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        while !moment() && build.0.try_wait().unwrap().is_none() {}
        drop(build);
        if is_unfinished() {
            return;
        }
    }
    panic!("every build finished before it could be killed");
}

#[test]
fn a_killed_build_leaves_whole_files_and_the_next_repairs_it() {
    let (site, versions) = (Site::empty(), [0, 1, 2].map(clean_build));
    let is_staging = || {
        let mut cache = site.path(".casebook").read_dir().unwrap();
        cache.any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with("staging"))
    };
    let is_committing = || site.has("public/.casebook-incomplete");
    let has_new_cases = || site.has("public/cases/fa-03");
    let kills: [[&dyn Fn() -> bool; 2]; 3] = [
        [&is_staging, &|| is_staging() && site.tree("public") == versions[0]],
        [&is_committing, &is_committing],
        [&has_new_cases, &is_committing],
    ];
    for [moment, is_unfinished] in kills {
        kill_a_build(&site, moment, is_unfinished);
        let mut left = site.tree("public");
        left.remove(".casebook-incomplete");
        for (path, bytes) in &left {
            assert!(versions[..2].iter().any(|files| files.get(path) == Some(bytes)), "{path}");
        }
        for version in [2, 0] {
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
