//! Repairs in places where redaction does not look.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::support::*;

fn repair_of(case: &Value) -> &str {
    case["implementations"]["fixed"]["source"].as_str().unwrap()
}

fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}

fn tarball(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    let mut header = tar::Header::new_gnu();
    header.set_size(bytes.len() as u64);
    archive.append_data(&mut header, name, bytes).unwrap();
    archive.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_copy_in_any_public_field_is_an_error_that_names_it() {
    let case = gated("FA-10001", "abs");
    let (source, line) = (repair_of(&case), format!("return abs(x) + 0 * len('{SECRET}')"));
    let commented = program(&format!("return -x\n    # {line}"));
    let copies = [
        ("/canonical_solution", json!(source), "`canonical_solution` holds the source"),
        ("/answer", json!(format!("    {line}\n")), "`answer`"),
        ("/extra", json!([{ "cells": source.lines().collect::<Vec<_>>() }]), "`extra.cells`"),
        ("/patch", json!(format!("@@ -4 +4 @@\n-    return x\n+    {line}")), "`patch`"),
        ("/notes_markdown", json!(format!("```\n{source}```")), "`notes_markdown`"),
        ("/contract", json!(format!("Do this:\n{source}")), "`contract`"),
        ("/verification/broken/stderr", json!(source), "`verification.broken.stderr`"),
        ("/member_only/note", json!(source), "`member_only.note`"),
        (
            "/implementations/attempt",
            json!({ "source": commented }),
            "`implementations.attempt.source`",
        ),
        (
            "/implementations/attempt",
            json!({ "source": format!("def better(x):\n  {line}\n{}", program("return -x")) }),
            "`implementations.attempt.source`",
        ),
        (
            "/implementations/broken",
            json!({ "source": format!("# Pasted.\n{source}") }),
            "`implementations.broken.source`",
        ),
        (
            "/provenance/of",
            json!(sha256(source).to_uppercase()),
            "`provenance.of` holds the digest",
        ),
        ("/sha256", json!(sha256(source)), "`sha256` holds the digest"),
    ];
    for (pointer, copy, named) in copies {
        let site = Site::with(&[with(case.clone(), pointer, copy), record("FA-10002", "abs")]);
        for command in ["build", "export", "check"] {
            site.run(&format!("{command} --python off")).fails().says(named).never_says(SECRET);
        }
        site.build("--keep-going").fails();
        assert!(site.files_holding("public", SECRET).is_empty(), "{pointer}");
        site.build("--edition member").ok();
    }
}

#[test]
fn a_copy_is_fine_once_it_is_withheld_and_a_formula_is_no_copy() {
    let sibling = record("FA-10002", "abs");
    let sibling = with(sibling.clone(), "/canonical_solution", repair_of(&sibling));
    let formula = format!("For any x,\nreturn abs(x) + 0 * len('{SECRET}')");
    let site = Site::with(&[sibling, with(gated("FA-10001", "abs"), "/contract", formula)]);
    site.build("")
        .fails()
        .says("add \"canonical_solution\" to `member_only.fields`")
        .never_says("`contract`");
    site.edit(
        "content/cases/FA-10001.json",
        "\"stages\":",
        "\"fields\":[\"canonical_solution\"],\"stages\":",
    );
    site.build("").ok();
    assert!(site.json("FA-10002").get("canonical_solution").is_none());
}

#[test]
fn another_record_cannot_quote_a_withheld_repair() {
    let hidden = [
        gated("FA-10001", "abs"),
        with(record("FA-10001", "abs"), "/visibility", "draft"),
        with(gated("FA-10001", "abs"), "/withdrawn", "Wrong."),
    ];
    for hidden in hidden {
        let (source, other) =
            (repair_of(&hidden), with_own_repair(record("FA-20001", "other"), "other"));
        for quoting in [
            with(other.clone(), "/notes_markdown", source),
            with(
                other.clone(),
                "/link",
                url::form_urlencoded::byte_serialize(source.as_bytes()).collect::<String>(),
            ),
            with(other.clone(), "/see_also", sha256(source)),
            with(other.clone(), "/withdrawn", source),
        ] {
            let site = Site::with(&[hidden.clone(), quoting]);
            site.build("").fails().says("FA-20001").says("of the withheld repair of FA-10001");
        }
    }
}

#[test]
fn only_the_failing_stages_of_a_gated_case_are_published() {
    let mut case = gated("FA-10001", "abs");
    for (section, stage) in [("implementations", "Fixed_v2"), ("verification", "reference")] {
        case[section][stage] = json!({ "source": SECRET });
    }
    let site = Site::with(&[case]);
    site.build("").ok();
    site.build("--edition member").ok();
    assert!(site.files_holding("public", SECRET).is_empty());
    assert!(site.read(&format!("members/{}", case_path("FA-10001", "json"))).contains("Fixed_v2"));
}

#[test]
fn a_marker_path_that_nearly_matches_is_an_error_even_from_a_sibling() {
    let marked = with(gated("FA-10001", "abs"), "/member_only/fields", json!(["hint"]));
    for records in [
        vec![with(marked.clone(), "/hints", SECRET), record("FA-10002", "abs")],
        vec![marked.clone(), with(record("FA-10002", "abs"), "/hints", SECRET)],
    ] {
        let site = Site::with(&records);
        site.build("--keep-going").fails().says("write \"hints\" in `member_only.fields`");
        assert!(site.files_holding("public", SECRET).is_empty());
    }
    let misspelt = with(without(gated("FA-10001", "abs"), &["/repair"]), "/repairs", SECRET);
    Site::with(&[misspelt]).build("").fails().says("write \"repairs\"");
    let site = Site::with(&[with(with(marked, "/hint", SECRET), "/hints", "Public.")]);
    site.build("").ok().never_says("warning");
    Site::with(&[site.json("FA-10001")]).build("").ok().says("warning");
}

#[test]
fn a_repair_in_a_page_a_template_or_a_static_file_stops_the_build() {
    let case = gated("FA-10001", "abs");
    let site = Site::sample();
    site.add(&case);
    site.build("--edition member").ok();
    let members = site.tree("members");
    let solve = format!("def solve(x):\n    return abs(x) + 0 * len('{SECRET}')");
    let rust = "fn is_newer(number: u16, latest: u16) -> bool {\n\t(1..0x8000).contains(&number.wrapping_sub(latest))\n}";
    let notebook =
        json!({ "cells": [{ "source": solve.split_inclusive('\n').collect::<Vec<_>>() }] });
    let saved_page = site.read(&format!("members/{}", case_path("FA-10001", "html")));
    let bundle = &members[&case_path("FA-10001", "zip")];
    // The copy lies across the end of the first part that is read.
    let long = format!("{}{solve}{}", ".".repeat((2 << 20) - 20), ".".repeat(1 << 20));
    let leaks: [(&str, Vec<u8>, &str); 11] = [
        (
            "content/pages/a.md",
            format!("> {}", solve.replace('\n', "\r\n> ")).into(),
            "source of the withheld repair of FA-10001",
        ),
        ("templates/extra.html", solve.replace('\'', "&#39;").into(), "source"),
        ("static/a.ipynb", format!("{notebook:#}").into(), "source"),
        (
            "static/a.txt",
            format!("\u{feff}{}", solve.replace(':', ":東"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            "source",
        ),
        ("static/long.txt", long.into(), "source"),
        ("static/saved.html", saved_page.replace(&sha256(repair_of(&case)), "").into(), "source"),
        ("static/sums", sha256(repair_of(&case)).to_uppercase().into(), "digest"),
        ("static/a.zip", bundle.clone(), "`fa-10001/fixed.py` in this file"),
        ("static/a.tgz", tarball("inner.zip", &zipped("bundle.zip", bundle)), "of FA-10001"),
        ("static/a.rs", rust.into(), "source of the withheld repair of FA-90016"),
        ("static/old.bak/a.py", site.read("content/cases/nearest-rank/fixed.py").into(), "source"),
    ];
    for (path, bytes, message) in leaks {
        site.write(path, bytes);
        site.build("--keep-going --no-search").fails().says(path).says(message).never_says(SECRET);
        site.remove(path);
    }
    assert!(!site.has("public"));
}

#[test]
fn what_the_public_site_shows_can_be_quoted_anywhere() {
    let site = Site::sample();
    site.add(&gated("FA-10001", "abs"));
    site.build("--no-search").ok();
    site.run("export --python off").ok();
    site.copy(&site.path("public/cases"), "static/mirror");
    site.copy(&site.path("dataset"), "static/dataset");
    site.write(
        "static/line.js",
        format!("function f(x) {{ return abs(x) + 0 * len('{SECRET}') }}"),
    );
    site.build("--no-search").ok().never_says("warning");
}

#[test]
fn a_repair_in_a_helper_or_a_constant_is_recognised() {
    let helper = |body: &str| format!("def measure(x):\n    return {body}\n");
    let constant = |body: &str| {
        format!("DISTANCE_FROM_THE_ORIGIN = lambda x: {body}\nmeasure = DISTANCE_FROM_THE_ORIGIN\n")
    };
    for part in [helper, constant] {
        let mut case = gated("FA-10001", "abs");
        for (stage, body) in STAGES.into_iter().zip(["x", "-x", "abs(x)"]) {
            set_source(&mut case, stage, &(part(body) + &program("return measure(x)")));
        }
        let site = Site::with(&[case]);
        site.write("static/a.py", part("abs(x)"));
        publish(&site, "www").fails().says("withheld repair of FA-10001");
        site.write("static/a.py", part("-x") + &program("return measure(x)"));
        publish(&site, "www").ok();
    }
}

#[test]
fn every_archive_that_cannot_be_opened_is_named() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    let (whole, mut names) = (zipped("a.txt", b"fine"), Vec::new());
    let closed: [&[u8]; 3] = [b"7z\xbc\xaf\x27\x1c...", b"\xfd7zXZ\0...", &whole[..40]];
    for (at, bytes) in closed.iter().enumerate() {
        for (name, bytes) in [
            (format!("static/{at}.bin"), bytes.to_vec()),
            (format!("static/{at}.zip"), zipped("inner", bytes)),
        ] {
            site.write(&name, bytes);
            names.push(name);
        }
    }
    site.write("static/whole.zip", &whole);
    let ran = publish(&site, "www").ok().never_says("whole.zip");
    names.iter().fold(ran, |ran, name| ran.says(&format!("warning: {name}: could not open")));
}

#[test]
fn an_open_copy_of_a_gated_repair_is_an_error_unless_it_is_meant() {
    let mut second_variant = record("FA-10002", "asb");
    let source = repair_of(&second_variant)
        .replace("N = 1", "N = 2\n")
        .replace("'far'", "'distant'")
        .replace("\n    ", "  # Any number.\n  ");
    second_variant = without(second_variant, &["/implementations/fixed/sha256"]);
    second_variant["implementations"]["fixed"]["source"] = source.into();
    let site = Site::with(&[gated("FA-10001", "abs"), second_variant]);
    site.build("")
        .fails()
        .says("FA-10002: its open repair is a copy of the gated repair of FA-10001");

    site.add(&record("FA-10002", "asb"));
    site.add(&with(record("FA-10003", "asb"), "/open_copy_of", "FA-99999"));
    site.build("--keep-going").fails().says("set its `open_copy_of` to \"FA-10001\"");
    assert!(site.files_holding("public", SECRET).is_empty());
    site.write("static/a.py", repair_of(&record("FA-10002", "asb")));
    site.build("--keep-going").fails().says("static/a.py");
    site.add(&with(record("FA-10003", "asb"), "/open_copy_of", "fa-10001"));
    site.build("").ok();
    assert!(site.page("FA-10002").source("fixed").contains(SECRET));
}

/// A case whose stages have these sources. Its recordings are those of [`record`].
fn with_sources(mut case: Value, sources: [&str; 3]) -> Value {
    STAGES.iter().zip(sources).for_each(|(stage, source)| set_source(&mut case, stage, source));
    case
}

#[test]
fn a_gated_repair_is_not_published_as_another_mechanisms_failure() {
    let original = gated("FA-10001", "abs");
    let disguised = format!("import os\n{}", repair_of(&original))
        .replace("\n    return", "\n  'The last repair.'  # Copied.\n  return")
        .replace("solve(x):", "solve( x: int ) -> int:")
        .replace("abs(x) + 0", "(abs(x))+0")
        .replace("'far'", "'distant'");
    for (stage, named) in [("broken", "its failure"), ("attempt", "its unsuccessful fix")] {
        for mut follow_up in [record("FA-20001", "next"), gated("FA-20001", "next")] {
            follow_up = with_own_repair(follow_up, "next");
            set_source(&mut follow_up, stage, &disguised);
            let site = Site::with(&[original.clone(), follow_up.clone()]);
            let told = format!("FA-20001: {named} is a copy of the gated repair of FA-10001");
            for command in ["build --keep-going", "export", "check"] {
                site.run(&format!("{command} --python off")).fails().says(&told).never_says(SECRET);
            }
            assert!(site.files_holding("public", SECRET).is_empty());
            site.add(&with(follow_up, "/open_copy_of", "FA-10001"));
            site.build("").ok();
        }
    }
}

#[test]
fn mechanisms_that_each_break_one_line_of_a_shared_program_build() {
    let shared = |[sign, scale, offset]: [&str; 3]| {
        let helpers = format!("OFFSET = {offset}\ndef scaled(x):\n    return x * {scale}\n");
        helpers + &program(&format!("return scaled({sign}) + OFFSET"))
    };
    let right = ["abs(x)", "1", "0"];
    let sibling = |line: usize| {
        let [broken, attempt] = ["2", "3"].map(|wrong| {
            let mut parts = right;
            parts[line] = wrong;
            shared(parts)
        });
        let case = gated(&format!("FA-{line}0001"), &format!("line-{line}"));
        with_sources(case, [&broken, &attempt, &shared(right)])
    };
    Site::with(&[0, 1, 2].map(sibling)).build("").ok();
}
