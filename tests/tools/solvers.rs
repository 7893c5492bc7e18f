use std::process::Command;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

needs! {
    Python:
    the_reference_solvers_give_cpythons_answers,
}

/// The three contracts, in Python. Reads inputs, and prints each with the contract's answer.
const ORACLE: &str = r#"
import json, math, sys
from fractions import Fraction as F
def glue(n, plus, minus, w, limit):
    if w > n and not plus: return ['underfull', 10000, 'very_loose']
    if n - w > minus: return ['overfull', 1000000, 'tight']
    r = F(w - n, (plus if w > n else minus) or 1)
    bad = min(10000, math.floor(100 * abs(r) ** 3 + F(1, 2)))
    return ['ok' if bad <= limit else 'underfull', bad, ['tight', 'decent', 'loose', 'very_loose'][(r >= F(-1, 2)) + (r > F(1, 2)) + (r > 1)]]
def cue(cues, least, gap):
    ranked = sorted((c[0], i) for i, c in enumerate(cues))
    caps = {i: [b - gap] for (_, i), (b, _) in zip(ranked, ranked[1:])}
    return [[s, e if e - s >= least else max(e, min([s + least, *caps.get(i, [])]))] for i, (s, e) in enumerate(cues)]
def grid(rings, g):
    rings = [[[math.floor(v / g + 0.5) * g for v in p] for p in ring] for ring in rings]
    rings = [[p for i, p in enumerate(ring) if not i or p != ring[i - 1]] for ring in rings]
    return None if len(rings[0]) < 4 else [ring for ring in rings if len(ring) >= 4]
solve = globals()[sys.argv[1]]
print(json.dumps([[repr(solve(*x)), x, solve(*x)] for x in json.load(open('inputs.json'))]))
"#;

fn the_reference_solvers_give_cpythons_answers() {
    let integer = || prop_oneof![4 => 0..40i64, 1 => 0..i64::MAX / 8];
    let number = || prop_oneof![4 => (-20..20i64).prop_map(Value::from), 4 => (-80..80).prop_map(|n| json!(f64::from(n) / 4.0)), 1 => (-1i64 << 58..1 << 58).prop_map(Value::from)];
    let points = |most| prop::collection::vec((number(), number()), 0..most);
    let size = prop::sample::select(vec![
        json!(1),
        json!(3),
        json!(1.0),
        json!(0.5),
        json!(0.1),
        json!((1i64 << 53) + 1),
    ]);
    let solvers = [
        ("glue-rigid-slack", prop::collection::vec(integer(), 5).prop_map(Value::from).boxed()),
        (
            "cue-shortness-test",
            (points(5), number(), number()).prop_map(|input| json!(input)).boxed(),
        ),
        (
            "grid-half-rounding",
            (prop::collection::vec(points(9), 1..3), size).prop_map(|input| json!(input)).boxed(),
        ),
    ];
    for (solver, input) in solvers {
        let site = Site::empty();
        site.write("inputs.json", json!(sample(prop::collection::vec(input, 1500))).to_string());
        let name = solver.split('-').next().unwrap();
        let fixtures =
            Ran::of(Command::new("python3").args(["-c", ORACLE, name]).current_dir(site.root()))
                .ok()
                .stdout;
        site.write(
            "content/cases/a.json",
            solver_record("FA-10001", solver, "@@".into()).to_string().replace("\"@@\"", &fixtures),
        );
        site.build("").ok();
        // Each label is CPython's `repr` of the answer, so `3` against `3.0` shows.
        let page = site.page("FA-10001");
        assert_eq!(page.column("fixed", 2), page.column("fixed", 1), "{solver}");
    }
}
