use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    a_program_runs_once_and_the_page_names_its_interpreter,
    a_damaged_store_is_rebuilt_and_never_believed,
    python_is_found_in_a_virtual_environment,
    pythons_path_is_read_whatever_its_pipe_is_encoded_in,
    without_a_sandbox_serve_says_in_one_line_how_to_run_cases,
    a_recording_that_does_not_reproduce_is_an_error,
    a_failure_is_content_except_in_the_repair,
    a_dead_worker_is_replaced_and_an_interrupt_leaves_nothing,
    table_cells_are_cpythons_repr,
    a_crash_must_be_the_recorded_crash,
    a_program_does_what_it_does_in_a_new_interpreter,
}

fn a_program_runs_once_and_the_page_names_its_interpreter() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.run("build").ok().says("3 executed").says("3 run, 0 reused");
    let page = site.page("FA-10001");
    assert_eq!(page.evidence(), ["program recorded"; 3]);
    assert_eq!(page.text(".badge"), "Verified by execution");
    assert!(
        ["ran on CPython 3.", "recorded using Python 3.12.14"]
            .iter()
            .all(|words| page.text("#verification").contains(words))
    );
    site.add(&with(record("FA-10001", "abs"), "/title", "Renamed"));
    site.run("build").ok().says("0 run, 3 reused");
    site.write("casebook.toml", "[programs]\nmemory_mb = 400");
    site.run("build").ok().says("3 run, 0 reused");
}

fn a_damaged_store_is_rebuilt_and_never_believed() {
    let site = Site::with(&[without(record("FA-10001", "abs"), &["/verification"])]);
    site.run("build").ok();
    let (before, store) = (site.tree("public"), site.tree(".casebook")["runs.db"].clone());
    let at = store.windows(12).position(|window| window == b"\"actual\": -2").unwrap();
    let mut altered = store.clone();
    altered[at + 11] = b'9';
    for (damaged, runs) in
        [(altered, "1 run"), (store[..5000].to_vec(), "3 run"), (vec![7; 9000], "3 run")]
    {
        site.remove(".casebook");
        site.write(".casebook/runs.db", damaged);
        site.run("build").ok().says(runs);
        assert_same(&before, &site.tree("public"));
        site.run("check FA-10001").ok().says("0 run");
    }
}

fn python_is_found_in_a_virtual_environment() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    Ran::of(Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(site.path("venv")))
        .ok();
    Ran::of(site.command("check").env("PATH", site.path("venv/bin"))).ok().says("3 executed");
    site.run("check --python venv/bin/python --no-sandbox").ok().says("3 run");
}

/// Writes a shell script that stands in for Python.
fn write_shim(site: &Site, script: &str) {
    site.write("shim", format!("#!/bin/sh\n{script}\n"));
    Ran::of(Command::new("chmod").arg("+x").arg(site.path("shim"))).ok();
}

fn pythons_path_is_read_whatever_its_pipe_is_encoded_in() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let arguments = ["-m", "venv", "--without-pip", "--copies"];
    Ran::of(Command::new("python3").args(arguments).arg(site.path("José"))).ok();
    // As on Windows. It drops the first argument, `-E`, which would ignore the variable.
    write_shim(&site, "shift; PYTHONIOENCODING=cp1252 exec José/bin/python \"$@\"");
    site.run("check --python ./shim --no-sandbox").ok().says("3 executed");
}

fn without_a_sandbox_serve_says_in_one_line_how_to_run_cases() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let where_it_is = ["-c", "import sys; print(sys.executable, end='')"];
    let python = Ran::of(Command::new("python3").args(where_it_is)).stdout;
    let lacks_ctypes = "sed 's/\"has_ctypes\": true/\"has_ctypes\": false/'";
    let shim = site.path("shim").display().to_string();
    write_shim(
        &site,
        &format!("[ \"$1\" = -E ] && exec printf {shim}\n{python} \"$@\" | {lacks_ctypes}"),
    );
    let mut serve = site.command("serve --port 0 --python ./shim");
    let mut server = Running::start(serve.stdout(Stdio::null()).stderr(Stdio::piped()));
    let line = BufReader::new(server.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(
        line.contains("no sandbox") && line.ends_with("add --no-sandbox to this command"),
        "{line}"
    );
}

fn a_recording_that_does_not_reproduce_is_an_error() {
    let mut case = with(record("FA-10001", "abs"), "/provenance/python", "3.4.1");
    set_source(&mut case, "attempt", &program("return x * 2"));
    Site::with(&[case.clone()])
        .run("build")
        .fails()
        .says("stage attempt, fixture 1 'negative': the program has actual -4, but the recording has 2")
        .says("another Python version: 3.4.1");
    let site = Site::with(&[case]);
    site.run("check FA-10001")
        .fails()
        .says("2 of 3 passed [recorded]")
        .says("1 of 3 passed [program]");
}

fn a_failure_is_content_except_in_the_repair() {
    for (body, words) in [
        ("import fractions; return fractions.Fraction(1, 0)", "ZeroDivisionError"),
        ("while True: pass", "ran past its time limit"),
        ("return bytearray(1 << 30)", "ran out of memory"),
        ("while True: print('x' * 9999)", "more than its output limit"),
        ("import os; os.kill(os.getpid(), 11)", "ended by a signal"),
        ("exit()", "without printing its checks"),
        ("return eval('(')", "SyntaxError"),
    ] {
        let site = Site::with(&[unrecorded("FA-10001", "broken", body)]);
        site.write("casebook.toml", "[programs]\nseconds = 2");
        site.run("build").ok();
        let (page, json) = (site.page("FA-10001"), site.json("FA-10001"));
        assert!(
            page.text("#broken > .mishap").len() > 9 && page.text("#broken").contains(words),
            "{body}"
        );
        assert!(!json["verification"].to_string().contains("\\\"/"), "a local path in {json}");
        Site::with(&[json]).build("").ok();
        site.run("check").ok().says(if words.contains("time") { "1 run" } else { "0 run" });
        site.add(&unrecorded("FA-10001", "fixed", body));
        site.run("check").fails().says("stage fixed: the repair");
    }
}

fn a_dead_worker_is_replaced_and_an_interrupt_leaves_nothing() {
    let body = "open('begun', 'w').close()\n    while True: pass";
    let site = Site::with(&[unrecorded("FA-10001", "broken", body)]);
    site.write("casebook.toml", "[programs]\nseconds = 600");
    std::fs::create_dir(site.path("tmp")).unwrap();
    let processes = || -> Vec<String> {
        let ours = |pid: &String| {
            std::fs::read_to_string(format!("/proc/{pid}/cmdline"))
                .is_ok_and(|line| line.contains(site.path("tmp").to_str().unwrap()))
        };
        std::fs::read_dir("/proc")
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .filter(ours)
            .collect()
    };
    let signal = |name: &str, pid: &str| drop(Ran::of(Command::new("kill").args([name, pid])).ok());
    let mut check = site.command("check --jobs 1").env("TMPDIR", site.path("tmp")).spawn().unwrap();
    let mut find = Command::new("find");
    find.arg(site.path("tmp")).args(["-name", "begun"]);
    eventually(|| !find.output().unwrap().stdout.is_empty());
    let first = processes();
    let is_worker = |pid: &&String| {
        std::fs::read_to_string(format!("/proc/{pid}/status"))
            .unwrap()
            .contains(&format!("PPid:\t{}\n", check.id()))
    };
    signal("-KILL", first.iter().find(is_worker).unwrap());
    eventually(|| processes().len() >= 2 && processes().iter().all(|pid| !first.contains(pid)));
    signal("-TERM", &check.id().to_string());
    check.wait().unwrap();
    eventually(|| {
        processes().is_empty() && std::fs::read_dir(site.path("tmp")).unwrap().next().is_none()
    });
}

/// Prints a table whose labels are CPython's own `repr` of each actual value.
const REPR_TABLE: &str = r#"
values = json.loads(TEXT)
rows = [{"check": repr(value), "actual": value, "expected": "never", "passed": False} for value in values]
print(json.dumps({"observations": rows, "passed": False}))
raise SystemExit(1)
"#;

fn table_cells_are_cpythons_repr() {
    // Characters that every supported Python's Unicode tables agree on.
    let character = prop_oneof![4 => prop::char::range('\0', '\u{2ff}'), 1 => prop::sample::select(vec!['\'', '"', '\\', '\u{200b}', '\u{2028}', '\u{3000}', '\u{e000}', '\u{feff}', '\u{ffff}', '東', '🎉', '\u{e0001}', '\u{10ffff}'])];
    let text = prop::collection::vec(character, 0..6)
        .prop_map(|text| json!(String::from_iter(text)).to_string());
    let leaf = prop_oneof![
        prop::sample::select(vec![
            "null",
            "true",
            "false",
            "NaN",
            "Infinity",
            "-Infinity",
            "-0.0",
            "1e16",
            "9999999999999998.0",
            "0.0001",
            "5e-324",
            "1e999",
            "-0"
        ])
        .prop_map(String::from),
        any::<u64>()
            .prop_map(f64::from_bits)
            .prop_filter("finite", |x| x.is_finite())
            .prop_map(|x| format!("{x:e}")),
        (-9999..9999, -25..25).prop_map(|(digits, power)| format!("{digits}e{power}")),
        (any::<i128>(), 0..127u32)
            .prop_map(|(number, shift): (i128, u32)| (number >> shift).to_string()),
        text.clone(),
    ];
    let value = leaf.prop_recursive(3, 12, 4, move |inner| {
        let pair = |(key, value)| format!("{key}:{value}");
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4)
                .prop_map(|items| format!("[{}]", items.join(","))),
            prop::collection::vec((text.clone(), inner), 0..4).prop_map(move |pairs| format!(
                "{{{}}}",
                pairs.into_iter().map(pair).collect::<Vec<_>>().join(",")
            )),
        ]
    });
    let values = format!("[{}]", sample(prop::collection::vec(value, 1200)).join(","));
    let source =
        format!("import json\nTEXT = bytes.fromhex('{}')\n{REPR_TABLE}", hex::encode(values));
    let mut case: Value =
        without(record("FA-10001", "abs"), &["/verification", "/checks", "/implementations/fixed"]);
    STAGES[..2].iter().for_each(|stage| set_source(&mut case, stage, &source));
    let site = Site::with(&[case]);
    site.run("build").ok();
    let page = site.page("FA-10001");
    assert_eq!(page.column("broken", 1).len(), 1200);
    page.column("broken", 2)
        .iter()
        .zip(page.column("broken", 1))
        .for_each(|(cell, repr)| assert_eq!(*cell, repr));
}

fn a_crash_must_be_the_recorded_crash() {
    let crashing = |recording| {
        let mut case = unrecorded("FA-10001", "broken", "raise KeyError(x)");
        case["verification"]["broken"] = recording;
        Site::with(&[case]).run("check")
    };
    crashing(json!({ "exit_code": 1, "stderr": "Traceback\nKeyError: worded otherwise\n" })).ok();
    crashing(json!({ "exit_code": 1, "stderr": "ValueError: no" }))
        .fails()
        .says("KeyError: -2")
        .says("ValueError: no");
    crashing(json!({ "limit": "time" })).fails().says("ran past its time limit");
}

fn a_program_does_what_it_does_in_a_new_interpreter() {
    let openings = [
        ("N = 1", "N, __doc__"),
        ("N = 2", "N, 2, N is ONE + ONE"),
        ("'''\nN = 7\n'''\nN = 1", "N, __doc__"),
        ("def f(\nN = 3\n): return N\nN = 2", "N, f()"),
        ("N = 1", "[x for x in {17, 9, 1, 25, 33, 8}]"),
        ("D = dict(\nN = 3\n+ 4)\nN = 2", "N, D"),
        ("N = 1", "ONE is 1"),
    ];
    let site = Site::empty();
    let mut sources = Vec::new();
    for (number, (opening, answer)) in openings.into_iter().enumerate() {
        let source = format!("{opening}\nONE = 1\nraise ValueError(repr(({answer})))\n");
        let mut case = without(
            record(&format!("FA-1000{number}"), "abs"),
            &["/verification", "/implementations/fixed"],
        );
        set_source(&mut case, "broken", &source);
        set_source(&mut case, "attempt", "raise KeyError");
        site.add(&case);
        sources.push(source);
    }
    site.run("build --jobs 1").ok();
    for (number, source) in sources.iter().enumerate() {
        site.write("program.py", source);
        let plain = Ran::of(Command::new("python3").arg(site.path("program.py"))).text;
        let ours = &site.json(&format!("FA-1000{number}"))["verification"]["broken"]["stderr"];
        let ours = ours.as_str().unwrap();
        assert_eq!(ours.trim().lines().last(), plain.trim().lines().last());
        assert_eq!(ours.contains("SyntaxWarning"), plain.contains("SyntaxWarning"), "{source}");
    }
}
