//! A stage's variants share one child, and no page may show a difference.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

needs! {
    Sandbox:
    state_left_by_one_variant_changes_no_other,
    nothing_is_shared_between_stages_or_mechanisms,
    a_variant_that_hangs_or_crashes_fails_alone,
    a_stored_shared_run_needs_its_second_witness,
}

/// A program of three variants. `opening` runs before `solve` is defined.
fn program_of(variant: usize, opening: &str, answer: &str) -> String {
    program(&format!("return {answer}"))
        .replace("N = 1\n", &format!("N = {variant}\n{opening}\n"))
        .replace("1, 1)]]", "1, 1)], [('odd', -7, 7), ('even', 8, 8)]]")
}

/// Records what a new interpreter does with a source.
fn recorded(source: &str) -> Value {
    let printed = Ran::of(Command::new("python3").args(["-I", "-c", source])).json();
    recording(printed["observations"].as_array().unwrap().clone())
}

/// Three recorded variants from `first_id` on. Each stage is an opening and an answer.
fn variants(first_id: usize, stages: [(&str, &str); 3]) -> Vec<Value> {
    let variant = |number: usize| {
        let case = record(&format!("FA-{}", first_id + number - 1), &format!("family-{first_id}"));
        let mut case = with(without(case, &["/checks"]), "/variant", number);
        for (stage, (opening, answer)) in STAGES.into_iter().zip(stages) {
            let source = program_of(number, opening, answer);
            set_source(&mut case, stage, &source);
            case["verification"][stage] = recorded(&source);
        }
        case
    };
    (1..=3).map(variant).collect()
}

const FEWER_DIGITS: (&str, &str) =
    ("import decimal\ndecimal.getcontext().prec -= 8", "len(str(decimal.Decimal(1) / 3))");
const ATTEMPT: (&str, &str) = ("", "-x");
const REPAIR: (&str, &str) = ("", "abs(x)");

fn state_left_by_one_variant_changes_no_other() {
    let recorded = variants(10001, [FEWER_DIGITS, ATTEMPT, REPAIR]);
    let unrecorded = recorded.iter().map(|case| without(case.clone(), &["/verification"]));
    for cases in [unrecorded.collect(), recorded] {
        let site = Site::with(&cases);
        site.run("build --jobs 1").ok().says("9 executed");
        for id in ["FA-10001", "FA-10002", "FA-10003"] {
            assert_eq!(site.page(id).column("broken", 2)[0], "22");
        }
    }
}

fn nothing_is_shared_between_stages_or_mechanisms() {
    let lend = "import builtins\nbuiltins.distance = abs";
    let mut borrower = variants(20001, [(lend, "x"), (lend, "-x"), (lend, "distance(x)")]);
    for (case, number) in borrower.iter_mut().zip(1..) {
        set_source(case, "fixed", &program_of(number, "", "distance(x)"));
    }
    let lender = variants(10001, [(lend, "x"), (lend, "-x"), (lend, "distance(x) + 0")]);
    let report = Site::with(&[lender, borrower].concat()).run("check --jobs 1 --format json");
    let problems = report.fails().says("NameError").json()["problems"].clone();
    let faulty = problems.as_array().unwrap().iter().map(|problem| problem["case"].clone());
    assert_eq!(Vec::from_iter(faulty), ["FA-20001", "FA-20002", "FA-20003"]);
}

fn a_variant_that_hangs_or_crashes_fails_alone() {
    for opening in ["while N == 2: pass", "N == 2 and __import__('os')._exit(0)"] {
        let mut cases = variants(10001, [("", "x"), ATTEMPT, REPAIR]);
        for (case, number) in cases.iter_mut().zip(1..) {
            set_source(case, "broken", &program_of(number, opening, "x"));
        }
        let site = Site::with(&cases);
        site.write("casebook.toml", "[programs]\nseconds = 0.5");
        let problems = site.run("check --format json").fails().json()["problems"].clone();
        let faulty = problems.as_array().unwrap().iter().map(|problem| problem["case"].clone());
        assert_eq!(Vec::from_iter(faulty), ["FA-10002"], "{opening}");
    }
}

fn a_stored_shared_run_needs_its_second_witness() {
    let cases = variants(10001, [("", "x"), ATTEMPT, REPAIR]);
    let site = Site::with(&cases);
    site.run("check").ok().says("9 run");
    site.add(&with(cases[1].clone(), "/title", json!("Renamed")));
    site.run("check").ok().says("0 run");
    site.add(&without(cases[1].clone(), &["/verification"]));
    site.run("check").ok().says("3 run");
}
