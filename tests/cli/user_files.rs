//! Commands that change a user's files: they take turns, and a failed write changes nothing.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::*;

fn at_once(site: &Site, lines: &[String]) -> Vec<Ran> {
    std::thread::scope(|scope| {
        let running: Vec<_> =
            lines.iter().map(|line| scope.spawn(|| site.run(line).ok())).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn own_files(site: &Site) -> Tree {
    let mut files = site.tree(".");
    files.retain(|path, _| !path.starts_with(".casebook/"));
    files
}

#[test]
fn members_added_or_removed_at_once_are_all_added_or_removed() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    let each = |verb: &str| Vec::from_iter((0..8).map(|at| format!("members {verb} m{at}")));
    for (added, link) in at_once(&site, &each("add")).iter().zip(each("link")) {
        assert_eq!(added.stdout, site.run(&link).ok().stdout);
    }
    at_once(&site, &each("remove")[1..]);
    assert_eq!(site.run("members list").ok().stdout, "m0\n");
}

#[test]
fn mechanisms_made_at_once_get_their_own_ids() {
    let site = Site::empty();
    let made = at_once(&site, &Vec::from_iter((0..6).map(|at| format!("new m{at}"))));
    let ids: BTreeSet<_> =
        made.iter().map(|ran| &ran.stdout[ran.stdout.find("FA-").unwrap()..][..8]).collect();
    assert_eq!(ids.len(), 6);
}

#[test]
fn a_command_waits_for_the_one_that_is_changing_its_files() {
    let site = Site::empty();
    site.run("new wrap --solver sequence-wraparound").ok();
    for (lock, line) in [
        ("members", "members add Quokka"),
        ("members", "members rekey"),
        ("content", "new other"),
        ("content", "audit wrap --write --python off"),
        ("content", "check --record --python off"),
    ] {
        let held = File::create(site.path(&format!(".casebook/{lock}.lock"))).unwrap();
        held.lock().unwrap();
        let before = own_files(&site);
        let mut command = site.command(line);
        let mut waiting = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(waiting.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(said.any(|line| line.contains("waiting for another command")), "{line}");
        assert_same(&before, &own_files(&site));
        held.unlock().unwrap();
        said.for_each(drop);
        // Recording needs Python, and says so once its turn has come.
        assert_eq!(waiting.wait().unwrap().success(), !line.contains("--record"), "{line}");
    }
}

/// Runs a command that can write no file past this many blocks of 512 bytes, as on a full disk.
#[cfg(unix)]
fn on_a_full_disk(site: &Site, blocks: u32, line: &str) -> Ran {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
    Ran::of(Command::new("sh").args(["-c", &script, BINARY]).current_dir(site.root()))
}

#[cfg(unix)]
#[test]
fn a_full_disk_changes_nothing_and_the_command_works_afterwards() {
    let site = Site::empty();
    site.run("new wrap --solver sequence-wraparound").ok();
    (0..12).for_each(|at| drop(site.run(&format!("members add m{at}")).ok()));
    for (blocks, line) in [
        (0, "members rekey"),
        // There is room for the key, and not for the list.
        (1, "members rekey"),
        (0, "members remove m0"),
        (0, "members add Quokka"),
        (1, "new other"),
        (1, "audit wrap --write --python off"),
        (1, "theme site.css"),
        (0, "init second"),
    ] {
        let before = own_files(&site);
        on_a_full_disk(&site, blocks, line).fails().says("cannot write").never_says("made the");
        assert_same(&before, &own_files(&site));
        site.run(line).ok();
    }
}

/// Runs the shell command that a message gives between its last pair of backticks.
#[cfg(unix)]
fn follow_remedy(site: &Site, ran: &Ran) {
    let remedy = ran.text.rsplit('`').nth(1).unwrap();
    Ran::of(Command::new("sh").args(["-c", remedy]).current_dir(site.root())).ok();
}

#[cfg(unix)]
#[test]
fn a_key_that_an_interrupted_rekey_set_aside_is_named_and_no_key_is_lost() {
    for new_key_is_in_place in [true, false] {
        let site = Site::with(&[gated("FA-10001", "abs")]);
        let link = site.run("members add Quokka").ok().stdout;
        let list = site.read("members.toml");
        site.run("members rekey").ok();
        let new_key = site.read("members.key");
        site.write("members.toml", list);
        if !new_key_is_in_place {
            site.remove("members.key");
        }
        site.build("").ok().says(".old holds the right one").never_says("members rekey");
        follow_remedy(&site, &publish(&site, "www").fails().never_says("members rekey"));
        assert_eq!(site.run("members link Quokka").ok().stdout, link);
        assert_eq!(site.files_holding(".", new_key.trim()).len(), usize::from(new_key_is_in_place));
    }
}

#[test]
fn rekey_keeps_a_key_file_that_it_cannot_read() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.run("members add Quokka").ok();
    let damaged = format!("key: {}", site.read("members.key"));
    site.write("members.key", &damaged);
    site.run("members rekey").ok();
    assert_eq!(site.files_holding(".", &damaged).len(), 1);
}

#[cfg(unix)]
#[test]
fn a_changed_file_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.run("members add Quokka").ok();
    fs::rename(site.path("members.toml"), site.path("elsewhere.toml")).unwrap();
    fs::set_permissions(site.path("elsewhere.toml"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("elsewhere.toml", site.path("members.toml")).unwrap();
    site.run("members add Wombat").ok();
    assert!(site.read("elsewhere.toml").contains("Wombat"));
    assert_eq!(site.path("members.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_git_lfs_pointer_is_never_published_as_its_file() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12345\n",
        sha256("image")
    );
    let site = Site::empty();
    site.run("new wrap --solver sequence-wraparound").ok();
    site.edit("content/cases/wrap/case.md", "<!--", "![A plot](plot.png)\n<!--");
    site.write("content/pages/a.md", format!("![A plot](plot.png)\n\n```\n{pointer}```"));
    let images = ["static/logo.png", "content/pages/plot.png", "content/cases/wrap/plot.png"];
    images.iter().for_each(|path| site.write(path, "An image."));
    publish(&site, "www").ok();
    let published = site.tree("www");
    for path in images.into_iter().chain(["content/cases/a.json", "content/cases/a.jsonl"]) {
        site.write(path, &pointer);
        publish(&site, "www").fails().says(path).says("run `git lfs pull`");
        assert_same(&published, &site.tree("www"));
        if images.contains(&path) { site.write(path, "An image.") } else { site.remove(path) }
    }
}
