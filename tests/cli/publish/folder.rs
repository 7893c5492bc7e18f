use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

#[test]
fn only_the_difference_travels() {
    let site = Site::with(&[record("FA-10001", "abs"), record("FA-20001", "other")]);
    publish(&site, "www --dry-run")
        .ok()
        .says("add    cases/fa-10/fa-10001.html")
        .says("Would publish");
    assert!(!site.has("www"));
    publish(&site, "www").ok();
    assert_same(&served(site.tree("www")), &served(site.tree("public")));
    publish(&site, "www").ok().says("0 added, 0 changed, 0 removed");

    site.add(&with(record("FA-10001", "abs"), "/limitations", "Few."));
    site.remove("www/favicon.svg");
    publish(&site, "www").ok().says("1 added, 2 changed, 0 removed");
    site.add(&gated("FA-10001", "abs"));
    site.remove("content/cases/FA-20001.json");
    let before = site.tree("www");
    publish(&site, "www --dry-run").ok().says("remove cases/fa-20/fa-20001.zip");
    assert_same(&before, &site.tree("www"));
    publish(&site, "www").ok();
    assert_same(&served(site.tree("www")), &served(site.tree("public")));
    assert!(site.files_holding("www", SECRET).is_empty() && !site.has("www/cases/fa-20"));
}

#[test]
fn other_peoples_files_are_safe() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("www/index.html", "mine");
    site.write("www/cases/notes.txt", "mine");
    publish(&site, "www").fails().says("would overwrite index.html");
    assert_eq!(site.tree("www").len(), 2);
    publish(&site, "www --allow-overwrites").ok();
    site.remove("content/cases/FA-10001.json");
    publish(&site, "www").ok();
    assert_eq!(site.tree("www/cases"), Tree::from([("notes.txt".into(), "mine".into())]));
    site.edit("www/.casebook-published", " index.html", " ../casebook.toml");
    publish(&site, "www").fails().says("damaged");
    for folder in ["public", "members/x", "content/www", "."] {
        publish(&site, folder).fails().says("overlaps");
    }
}

#[test]
fn removing_many_cases_needs_confirming() {
    let site = Site::with(&["FA-10001", "FA-10002", "FA-10003"].map(|id| record(id, "abs")));
    site.write("casebook.toml", "[publish.live]\nfolder = 'www'\nmax_removed_cases = 1");
    publish(&site, "lvie").fails().says("there is no target `lvie`");
    publish(&site, "live").ok();
    let before = site.tree("www");
    ["FA-10002", "FA-10003"].iter().for_each(|id| site.remove(&format!("content/cases/{id}.json")));
    publish(&site, "live --dry-run").fails().says("would remove 2 cases, and the limit is 1");
    publish(&site, "live").fails().says("--allow-removals");
    assert_same(&before, &site.tree("www"));
    publish(&site, "live --allow-removals").ok();
    assert!(!site.has("www/cases/fa-10/fa-10002.html"));
}

#[test]
fn a_killed_publish_leaves_no_orphans() {
    let site = archive((0..600).map(|n| small(n, n / 5, 0)));
    let client = Running::start(
        site.command("publish www --python off --no-search").stdout(std::process::Stdio::null()),
    );
    eventually(|| site.has("www/cases"));
    drop(client);
    site.remove("content/cases/all.jsonl");
    site.add(&record("FA-10001", "abs"));
    publish(&site, "www --allow-removals").ok();
    assert_same(&served(site.tree("www")), &served(site.tree("public")));
    assert!(!site.has("www/.casebook-drafts"));
}

#[test]
fn a_file_can_become_a_folder_and_back() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    for path in ["guide", "guide/a/b.txt", "guide", "assets/x", "assets/x/y"] {
        site.write(&format!("static/{path}"), path);
        publish(&site, "www").ok();
        assert_same(&served(site.tree("www")), &served(site.tree("public")));
        site.remove("static");
    }
    site.write("www/theirs/a.txt", "mine");
    site.write("static/theirs", "ours");
    publish(&site, "www --allow-overwrites").fails().says("have to replace theirs/a.txt");
    site.remove("www/theirs/a.txt");
    publish(&site, "www").ok();
}

#[test]
fn of_two_first_publishes_only_one_writes() {
    let sites = [0, 1000].map(|first| archive((first..first + 100).map(|n| small(n, n / 5, 0))));
    let target = Site::empty();
    let command = format!("{} --no-search --allow-removals", target.path("www").display());
    let outcomes = std::thread::scope(|scope| {
        sites
            .each_ref()
            .map(|site| scope.spawn(|| publish(site, &command)))
            .map(|run| run.join().unwrap())
    });
    assert!(outcomes.iter().all(|ran| ran.code == Some(0) || ran.text.contains("another publish")));
    let published = served(target.tree("www"));
    assert!(sites.iter().any(|site| served(site.tree("public")) == published));
}

#[cfg(unix)]
#[test]
fn stale_files_go_from_behind_a_link() {
    let site = Site::with(&[record("FA-10001", "abs"), record("FA-10002", "abs")]);
    publish(&site, "www").ok();
    let link =
        |to: &str, from: &str| std::os::unix::fs::symlink(site.path(to), site.path(from)).unwrap();
    for folder in ["public", "www"] {
        std::fs::rename(
            site.path(&format!("{folder}/cases")),
            site.path(&format!("{folder}-disk")),
        )
        .unwrap();
        link(&format!("{folder}-disk"), &format!("{folder}/cases"));
    }
    site.remove("content/cases/FA-10002.json");
    site.add(&gated("FA-10001", "abs"));
    publish(&site, "www").ok();
    for disk in ["public-disk", "www-disk"] {
        assert!(
            site.files_holding(disk, SECRET).is_empty() && site.tree(disk).len() == 3,
            "{disk}"
        );
    }

    for out in ["www/cases/all", "public-disk/all"] {
        site.build(&format!("--edition member --out {out}"))
            .fails()
            .says("folder of the public edition");
    }
    site.write("www-disk/fa-10/fa-10001.json", "someone else's");
    site.remove("content/cases/FA-10001.json");
    publish(&site, "www").fails().says("is not as Casebook wrote it");
    std::fs::rename(site.path("www-disk"), site.path("unmounted")).unwrap();
    publish(&site, "www").fails().says("it leads nowhere");

    site.add(&gated("FA-10001", "abs"));
    site.build("--edition member").ok();
    site.remove("members/cases");
    link("www/categories", "members/cases");
    site.build("--edition member").fails().says("folder of the public edition");
}

/// A file system that ignores letter case, mounted until this is dropped.
struct Exfat {
    mount_point: PathBuf,
    device: String,
}

impl Exfat {
    fn mount(site: &Site, folder: &str) -> Self {
        let script = format!(
            "mkdir {folder} && truncate -s 32M disk && mkfs.exfat disk >&2 && \
             device=$(losetup --find --show disk) && mount.exfat-fuse $device {folder} >&2 && echo $device"
        );
        let mounted = Ran::of(Command::new("sh").args(["-c", &script]).current_dir(site.root()));
        Self { mount_point: site.path(folder), device: mounted.ok().stdout.trim().into() }
    }
}

impl Drop for Exfat {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg(&self.mount_point).status();
        let _ = Command::new("losetup").args(["--detach", &self.device]).status();
    }
}

#[test]
#[ignore = "needs root, exfat-fuse and exfatprogs"]
fn a_rename_of_letter_case_loses_no_file_where_case_is_ignored() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let _disk = Exfat::mount(&site, "mount");
    let renames =
        [("Logo.png", "logo.png"), ("Été/a.png", "été/a.png"), ("assets/A.js", "assets/a.js")];
    let bring_up_to_date = || {
        site.build("--out mount/built").ok();
        let published = publish(&site, "mount/www").ok();
        for folder in ["mount/built", "mount/www"] {
            for (path, bytes) in served(site.tree("public")) {
                assert_eq!(
                    std::fs::read(site.path(folder).join(&path)).ok(),
                    Some(bytes),
                    "{folder}/{path}"
                );
            }
        }
        published
    };
    renames.iter().for_each(|(old, _)| site.write(&format!("static/{old}"), "Content."));
    bring_up_to_date();
    // It keeps its folder, and so the folder's old spelling.
    site.write("mount/www/Été/.DS_Store", "");
    site.remove("static");
    renames.iter().for_each(|(_, new)| site.write(&format!("static/{new}"), "Content."));
    bring_up_to_date().says("3 added, 0 changed, 3 removed");
    assert!(site.tree("mount/www").contains_key("logo.png"));
    bring_up_to_date().says("0 added, 0 changed, 0 removed");

    site.write("mount/www/NOTES.txt", "Someone else's.");
    site.write("static/notes.txt", "Ours.");
    publish(&site, "mount/www").fails().says("overwrite notes.txt, which Casebook did not put");
}
