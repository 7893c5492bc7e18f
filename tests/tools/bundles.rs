use std::process::Command;

use crate::support::*;

needs! {
    Sandbox:
    a_bundle_gives_the_pages_tables_wherever_it_is_run,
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
