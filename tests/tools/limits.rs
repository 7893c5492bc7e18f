//! A limit is the program's result, and the machine's trouble never is.

use std::process::Command;

use crate::support::*;

needs! {
    Sandbox:
    a_fixture_that_meets_a_limit_fails_alone,
    each_fixture_has_its_own_time,
    a_recorded_hang_costs_its_time_once,
    waiting_for_a_core_does_not_count,
    a_kill_is_no_result,
    a_temporary_folder_without_room_is_no_result,
}

const RUNAWAYS: &str = "import ctypes, os, time
def solve(way):
    if way == 'spins':
        while True:
            try: sum(range(10**12))
            except BaseException: pass
    if way == 'sleeps': time.sleep(999)
    if way == 'hoards': return bytearray(1 << 30)
    while way == 'prints': print('x' * 9999)
    if way == 'writes':
        for number in range(10**9): open(str(number), 'w').write('x' * 10**6)
    if way == 'hides':
        files = [__import__('tempfile').TemporaryFile() for _ in range(20)]
        [file.truncate(10**7) for file in files], time.sleep(999)
    if way == 'crashes': ctypes.string_at(0)
    if way == 'exits': os._exit(0)
    return 1";

fn failing_on(ways: &[&str], seconds: f32) -> Site {
    let rows: String = ways.iter().map(|way| format!("('{way}', '{way}', 1),")).collect();
    let site = mechanism(&rows, [RUNAWAYS, "def solve(way): return 0", "def solve(way): return 1"]);
    site.write("casebook.toml", format!("[programs]\nseconds = {seconds}"));
    site
}

fn a_fixture_that_meets_a_limit_fails_alone() {
    let rows = [
        ("first", "1"),
        ("spins", "did not finish"),
        ("sleeps", "did not finish"),
        ("hoards", "ran out of memory"),
        ("between", "1"),
        ("prints", "printed too much"),
        ("writes", "wrote too much"),
        ("hides", "wrote too much"),
        ("crashes", "ended the interpreter"),
        ("exits", "ended the interpreter"),
        ("last", "1"),
    ];
    let site = failing_on(&rows.map(|(way, _)| way), 1.0);
    site.run("build").ok();
    assert_eq!(site.page("FA-10001").column("broken", 2), rows.map(|(_, actual)| actual));
}

fn each_fixture_has_its_own_time() {
    let slow =
        |answer| format!("import time\ndef solve(x):\n    time.sleep(0.2)\n    return {answer}");
    let site = mechanism(
        &"('a', 1, 1),".repeat(5),
        ["def solve(x): pass", "def solve(x): return 0", &slow("x")],
    );
    site.write("casebook.toml", "[programs]\nseconds = 0.6");
    site.run("check").ok();
}

fn a_recorded_hang_costs_its_time_once() {
    let site = failing_on(&["spins", "other"], 0.3);
    site.run("build").ok().says("3 run");
    site.run("build").ok().says("1 run");
    site.run("check --record").ok().says("1 run");
    site.run("build").ok().says("0 run");
    site.run("build").ok().says("0 verified anew, 0 rendered");
}

/// Together they need over twice the limit, on the one core that they have.
fn waiting_for_a_core_does_not_count() {
    let busy = |n| {
        let body =
            format!("import time\n    while time.process_time() < 0.25: pass\n    return x  # {n}");
        unrecorded(&format!("FA-1000{n}"), "broken", &body)
    };
    let site = Site::with(&(0..8).map(busy).collect::<Vec<_>>());
    site.write("casebook.toml", "[programs]\nseconds = 0.8");
    let on_one_core = "import os, sys; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); os.execv(sys.argv[1], sys.argv[1:])";
    let mut build = Command::new("python3");
    Ran::of(
        build.args(["-c", on_one_core, BINARY, "build", "--jobs", "8"]).current_dir(site.root()),
    )
    .ok();
    assert_eq!(site.files_holding("public/cases", "time limit"), [""; 0]);
}

fn a_kill_is_no_result() {
    for signal in ["SIGKILL", "SIGTERM", "SIGINT"] {
        let body = format!("import signal; signal.raise_signal(signal.{signal})");
        let site = Site::with(&[unrecorded("FA-10001", "broken", &body)]);
        site.run("build").fails().says("killed from outside");
        site.run("check").fails().says("killed from outside").says("1 run");
    }
}

fn a_temporary_folder_without_room_is_no_result() {
    let site = Site::with(&[without(record("FA-10001", "abs"), &["/verification"])]);
    site.write("casebook.toml", "[programs]\nscratch_mb = 4000000000");
    site.run("build").fails().says("the temporary folder").says("set TMPDIR");
    assert!(!site.has("public"));
}
