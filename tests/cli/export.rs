use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

/// Each case's split and line, parsed as strict JSON.
fn export(site: &Site) -> BTreeMap<String, (String, Value)> {
    site.run("export --python off").ok();
    let mut rows = BTreeMap::new();
    for (path, bytes) in site.tree("dataset").iter().filter(|(path, _)| path.ends_with(".jsonl")) {
        for row in String::from_utf8_lossy(bytes)
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
        {
            rows.insert(
                row["id"].as_str().unwrap().into(),
                (path.split('/').next().unwrap().into(), row),
            );
        }
    }
    rows
}

fn grouped(number: usize, family: usize, group: usize) -> Value {
    with(
        record(&format!("FA-{number:05}"), &format!("family-{family}")),
        "/evaluation_group",
        format!("group-{group}"),
    )
}

#[test]
fn a_line_is_the_published_record_with_its_checks() {
    let crashed = with(gated("FA-10002", "abs"), "/verification/broken", json!({ "exit_code": 1 }));
    let site = Site::with(&[gated("FA-10001", "abs"), crashed]);
    let rows = export(&site);
    site.build("").ok();
    let checks =
        |id: &str| (rows[id].1["fail_to_pass"].clone(), rows[id].1["pass_to_pass"].clone());
    assert_eq!(checks("FA-10001"), (json!([0]), json!([1, 2])));
    assert_eq!(checks("FA-10002"), (json!([]), json!([])));
    assert_eq!(rows["FA-10002"].1["no_result"], json!([0, 1, 2]));
    assert_eq!(
        serde_json::from_str::<Value>(rows["FA-10001"].1["record"].as_str().unwrap()).unwrap(),
        site.json("FA-10001")
    );
    assert!(site.files_holding("dataset", SECRET).is_empty());
    assert!(site.read("dataset/README.md").contains("| CC0-1.0 | 2 |"));
    let sums = site.read("dataset/SHA256SUMS");
    assert_eq!(sums.lines().count(), 2);
    for (digest, path) in sums.lines().filter_map(|line| line.split_once("  ")) {
        assert_eq!(sha256(site.read(&format!("dataset/{path}"))), digest);
    }
    site.run("export --python off --edition member --out dataset")
        .fails()
        .says("folder of the public dataset");
    site.run("export --python off --edition member --out public/data")
        .fails()
        .says("folder of the public edition");
}

#[test]
fn no_program_has_to_be_parsed_and_a_prompt_holds_no_answer() {
    let site =
        Site::with(&[gated("FA-10001", "abs"), with_own_repair(record("FA-10002", "open"), "x")]);
    let rows = export(&site);
    let (row, open) = (&rows["FA-10001"].1, &rows["FA-10002"].1);
    assert_eq!([&row["broken_solve"], &row["fixed_solve"]], ["def solve(x):\n    return x\n", ""]);
    assert!(open["fixed_solve"].as_str().unwrap().ends_with("len('x')\n"));
    assert_eq!(row["call"], "whole");
    let fixtures: Value = serde_json::from_str(row["fixtures"].as_str().unwrap()).unwrap();
    assert_eq!([&fixtures[0]["input"], &fixtures[0]["expected"]], [-2, 2]);
    let prompt = row["prompt"].as_str().unwrap();
    assert!(
        prompt.contains("Return |x|")
            && prompt.contains("    return x\n")
            && !prompt.contains("70")
    );
    assert!(site.read("dataset/README.md").contains("`record` hold the expected answers"));
}

#[test]
fn nothing_related_straddles_splits_and_nothing_unrelated_moves() {
    // Each run of four cases is one chain: two families that share the middle one of three groups.
    let chained = |n: usize| grouped(n, n / 2, n / 4 * 3 + (n % 4).div_ceil(2));
    let site = Site::with(&(0..160).map(chained).collect::<Vec<_>>());
    let before = export(&site);
    let splits: Vec<_> = before.values().map(|(split, _)| split.as_str()).collect();
    assert!(splits.chunks(4).all(|chain| chain.iter().all(|split| *split == chain[0])));
    assert!(["train", "validation", "test"].iter().all(|split| splits.contains(split)));
    (160..300).map(chained).for_each(|case| site.add(&case));
    let after = export(&site);
    assert!(before.iter().all(|(id, row)| after[id] == *row));
}

const LOAD: &str = r#"
import glob, json, math, sys
import datasets, jsonschema, pandas
loaded = datasets.load_dataset("dataset")
files = sorted(glob.glob("dataset/*/*.jsonl"))
plain = datasets.load_dataset("json", data_files=files)["train"]
frame = pandas.concat(pandas.read_json(file, lines=True) for file in files)
records = {record["id"]: record for record in map(json.loads, frame["record"])}
assert math.isnan(records["FA-00000"]["odd"][0])
schema = json.load(open(sys.argv[1]))
for record in records.values():
    jsonschema.validate(record, schema)
assert not jsonschema.Draft7Validator(schema).is_valid({**records["FA-00001"], "variant": "one"})
print(sorted(loaded), sum(map(len, loaded.values())), len(plain), len(frame))
"#;

#[test]
#[ignore = "needs Python with datasets, pandas and jsonschema"]
fn the_dataset_loads_in_datasets_and_pandas_and_meets_the_schema() {
    let site = Site::sample();
    (1..50).for_each(|n| site.add(&grouped(n, n, n)));
    site.write(
        "content/cases/odd.json",
        with(grouped(0, 0, 0), "/odd", "@@")
            .to_string()
            .replace("\"@@\"", "[NaN, 1e999, 99999999999999999999]"),
    );
    site.write("casebook.toml", "title = \"A: \\\"title\\\"\\n# with everything\"");
    export(&site);
    let mut python = Command::new("python3");
    python
        .args(["-c", LOAD, &format!("{REPOSITORY}/docs/record.schema.json")])
        .current_dir(site.root());
    Ran::of(python.env("HF_HOME", site.path("hf")).env("HF_HUB_OFFLINE", "1"))
        .ok()
        .says("['test', 'train', 'validation'] 109 109 109");
}

#[test]
#[ignore = "needs Python with datasets"]
fn a_new_export_is_not_served_from_the_cache_of_the_last() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    let load = "import datasets; [rows] = datasets.load_dataset('dataset').values(); print(rows.info.version, rows[0])";
    for (case, is_open) in [(record("FA-10001", "abs"), true), (gated("FA-10001", "abs"), false)] {
        site.add(&case);
        let exported = site.run("export --python off").ok();
        let mut python = Command::new("python3");
        python.args(["-c", load]).current_dir(site.root());
        let loaded =
            Ran::of(python.env("HF_HOME", site.path("hf")).env("HF_HUB_OFFLINE", "1")).ok().stdout;
        assert_eq!(loaded.contains(SECRET), is_open);
        exported.says(&format!("version {},", loaded.split(' ').next().unwrap()));
    }
}
