use std::process::Command;

use crate::support::*;

needs! {
    Sandbox:
    a_bundle_gives_the_pages_tables_wherever_it_is_run,
    a_learner_tries_a_repair_with_a_download_alone,
    a_file_that_is_no_download_is_named,
}

fn a_bundle_gives_the_pages_tables_wherever_it_is_run() {
    let broken = "import time
def solve(way):
    while way == 'hangs': pass
    return list(set('abcdefgh')) if way == 'hashes' else (time.tzname[0], Decimal(1))
from decimal import Decimal";
    let rows = "('hashes', 'hashes', 1), ('hangs', 'hangs', 1), ('zone', 'zone', 1)";
    let site = mechanism(rows, [broken, "def solve(way): return 0", "def solve(way): return 1"]);
    site.write("casebook.toml", "[programs]\nseconds = 2");
    site.run("build").ok();
    let unpacked = Site::empty();
    site.bundle("FA-10001").iter().for_each(|(name, bytes)| unpacked.write(name, bytes));
    let rerun = || {
        let mut command = Command::new("python3");
        Ran::of(
            command
                .arg(unpacked.path("rerun.py"))
                .env("TZ", "Asia/Tokyo")
                .env("PYTHONHASHSEED", "7"),
        )
    };
    let cells = site.page("FA-10001").column("broken", 2);
    assert_eq!(cells[1..], ["did not finish", "('UTC', Decimal('1'))"]);
    let ran = cells.iter().fold(rerun().ok(), |ran, cell| ran.says(&format!("{cell}  expected 1")));
    ran.says("Everything agrees with the page");

    unpacked.edit("broken.py", "while way == 'hangs': pass", "if way == 'hangs': return 1");
    rerun().fails().says("but the page has did not finish").says("broken.py has been altered");
}

/// A folder with no site in it, which holds a case's JSON, its zip, and that zip unpacked.
fn downloads(site: &Site, id: &str) -> Site {
    let folder = Site::empty();
    folder.remove("content");
    for extension in ["json", "zip"] {
        let built = site.path(&format!("public/{}", case_path(id, extension)));
        folder.write(&format!("case (1).{extension}"), std::fs::read(built).unwrap());
    }
    let unpacked = |name: &str| format!("{}/{name}", id.to_lowercase());
    site.bundle(id).iter().for_each(|(name, bytes)| folder.write(&unpacked(name), bytes));
    folder
}

fn a_learner_tries_a_repair_with_a_download_alone() {
    let stages =
        ["def solve(x): return x\n", "def solve(x): return -x", "def solve(x): return abs(x)"];
    let authored = mechanism("('below', -2, 2), ('above', 3, 3)", stages);
    for site in [authored, Site::with(&[gated("FA-10001", "abs")])] {
        site.run("build --no-search").ok();
        let folder = downloads(&site, "FA-10001");
        folder.write("right.py", "def solve(x): return max(x, -x)");
        folder.write("wrong.py", "def solve(x): return x");
        for download in ["case (1).json", "case (1).zip", "fa-10001"] {
            let score = |file| Ran::of(folder.command("score").args([download, file]));
            score("right.py").ok().says("0 broken, 0 still failing");
            score("wrong.py").fails().says("0 mended");
        }

        let rerun = |argument| {
            let mut command = Command::new("python3");
            Ran::of(command.args(["rerun.py", argument]).current_dir(folder.path("fa-10001")))
        };
        assert!(folder.read("fa-10001/README.txt").contains("python3 rerun.py mine.py"));
        rerun("--help").ok().says("your own repair");
        rerun("mine.py").exits(2).says("copy broken.py to it");
        let broken = folder.read("fa-10001/broken.py");
        folder.write("fa-10001/mine.py", &broken);
        rerun("mine.py").fails().says("FAILED").never_says("agree");
        folder.write("fa-10001/mine.py", broken.replace("return x\n", "return abs(x)\n"));
        rerun("mine.py").ok().says("mine.py: passes").never_says("agree");
    }
}

fn a_file_that_is_no_download_is_named() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok();
    let folder = downloads(&site, "FA-10001");
    folder.write("mine.py", "solve = abs");
    folder.write("cut.zip", "PK");
    folder.write("two.json", format!("[{}, {}]", record("FA-1", "one"), record("FA-2", "two")));
    folder.edit("fa-10001/broken.py", "def solve", "# mine\ndef solve");
    for (download, cause) in [
        ("gone.json", "neither a file nor"),
        ("cut.zip", "this zip cannot be read"),
        ("two.json", "exactly one mechanism"),
        ("fa-10001", "its broken.py has been changed"),
    ] {
        folder.run(&format!("score {download} mine.py")).fails().says(cause);
    }
}
