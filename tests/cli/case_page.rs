use serde_json::json;

use crate::support::*;

#[test]
fn a_page_tells_its_case_in_the_published_order() {
    let site = Site::with(&[with(record("FA-10001", "abs"), "/relevance", "It matters.")]);
    site.build("").ok();
    let text = site.page("FA-10001").text("main");
    let parts = [
        "FA-10001",
        "Numbers",
        "Open access",
        "Distance from zero",
        "Distances come out",
        "Recorded",
        "Variant 1 · 3 checks per implementation",
        "Download source bundle",
        "JSON",
        "Root cause",
        "Verified repair",
        "Unsuccessful approach",
        "Case contract",
        "Return |x| for x<0 & x>=0.",
        "Why this case matters",
        "1 / The failure",
        "Exit 1",
        "SHA-256 / ",
        "2 / The unsuccessful fix",
        "3 / The verified repair",
        "Exit 0",
        "Verification & scope",
        "Observations recorded using Python 3.12.14 at 2026-09-29T14:49:31+00:00.",
        "Case digest / ",
    ];
    parts.iter().fold(0, |from, part| from + text[from..].find(part).expect(part));
}

#[test]
fn the_grid_and_the_diff_show_what_the_fix_did() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok();
    let page = site.page("FA-10001");
    assert_eq!(page.texts(".grid td:nth-child(3)"), ["mended", "broke", "passed"]);
    assert_eq!(page.texts("#attempt .diff del"), ["    return x"]);
    assert_eq!(page.texts("#attempt .diff ins mark"), ["-"]);
    assert_eq!(page.column("attempt", 2), ["2", "-3", "0"]);
    assert_eq!(
        page.attributes("#attempt [data-outcome]", "data-outcome"),
        ["passed", "failed", "passed"]
    );
    assert_eq!(page.texts("#attempt [data-outcome] > *").len(), 3 * 4);
    assert_eq!(page.texts("#attempt .input code"), ["-2", "3", "0"]);
}

#[test]
fn a_line_is_not_called_changed_for_an_import_above_it() {
    let site = Site::sample();
    site.build("").ok();
    let page = site.page("FA-90051");
    assert_eq!(
        page.attributes("#broken pre [data-changed]", "data-changed"),
        ["before-attempt before-fixed", "attempt fixed"]
    );
    assert_eq!(
        page.texts("#broken .key li")[1],
        "The repair changes line 2, and adds lines before line 1"
    );
}

#[test]
fn only_the_differing_parts_of_a_value_are_marked() {
    let site = Site::sample();
    site.build("").ok();
    let page = site.page("FA-78011");
    assert_eq!(page.texts("#broken tbody:first-of-type mark"), ["2120", "2200"]);
    assert_eq!(
        page.attributes("[aria-label=Variants] a", "title"),
        ["FA-78011", "FA-78012", "FA-78013", "FA-78014", "FA-78015"]
    );
    assert!(page.texts("#broken .k").contains(&"fn".into()));
}

#[test]
fn source_reads_back_byte_for_byte() {
    let long = format!(
        "fixtures = [[('a', {}, 2)]]",
        "[1, 2, '<&>'], ".repeat(30).trim_end_matches(", ").replace("], [", ", ")
    );
    for source in [
        "\n\n# é\t</pre> &amp;\r\nx = f'{1}<b>'\r\n",
        "def broken(:\n  '''",
        "\u{feff}x = 1",
        &format!("N = 1\n{long}\n"),
        &format!("x = '''\n{long}\n'''\n"),
    ] {
        let mut case = record("FA-10001", "abs");
        set_source(&mut case, "attempt", source);
        let site = Site::with(&[case]);
        site.build("").ok();
        let page = site.page("FA-10001");
        assert_eq!(page.source("attempt"), source);
        assert_eq!(page.texts(".fold").len(), usize::from(source.starts_with('N')));
        assert_eq!(site.bundle("FA-10001")["attempt.py"], source.as_bytes());
    }
}

#[test]
fn a_records_text_stays_text() {
    let hostile = "</script><img src=x onerror=alert(1)> \"q\" {{ 7*7 }} *a* \u{1b}[2J";
    let mut case = record("FA-10001", "abs");
    for field in [
        "title",
        "category",
        "abstract",
        "contract",
        "root_cause",
        "repair",
        "relevance",
        "limitations",
        "sha256",
    ] {
        case[field] = hostile.into();
    }
    case["notes_markdown"] =
        "<script>alert(1)</script>\n\n[a](javascript:alert(1)) [b](<java\tscript:x>) <img src=x>"
            .into();
    let site = Site::with(&[case]);
    site.build("").ok();
    assert_eq!(site.page("FA-10001").text("h1"), hostile);
    for (name, bytes) in site.tree("public").iter().filter(|(name, _)| name.ends_with(".html")) {
        let page = Page::of(&String::from_utf8_lossy(bytes));
        assert_eq!(
            page.texts("[src=x], [onerror], main script, [href*='script:'], em").len(),
            0,
            "{name}"
        );
    }
    let data: serde_json::Value =
        serde_json::from_str(&site.page("FA-10001").text("[type='application/ld+json']")).unwrap();
    assert_eq!(data["headline"], hostile);
}

#[test]
fn values_are_printed_and_republished_as_python_has_them() {
    let values = r#"[NaN,-Infinity,-0.0,3.0,1e+16,1e-05,123456789012345678901234567890,null,true,{"b":"it's","a":"\u0000é"}]"#;
    let case = without(record("FA-10001", "abs"), &["/verification/broken/stdout"]);
    let case = with(with(case, "/verification/broken/observations/0/actual", "@@"), "/extra", "@@");
    let site = Site::empty();
    site.write("content/cases/a.json", case.to_string().replace("\"@@\"", values));
    site.build("").ok();
    let printed = r#"[nan, -inf, -0.0, 3.0, 1e+16, 1e-05, 123456789012345678901234567890, None, True, {'b': "it's", 'a': '\x00é'}]"#;
    assert_eq!(site.page("FA-10001").column("broken", 2)[0], printed);
    assert!(site.read("public/cases/fa-10/fa-10001.json").contains(&format!("\"extra\":{values}")));
}

#[test]
fn published_json_builds_again_to_the_same_json() {
    let first = Site::sample();
    first.add(&gated("FA-10001", "abs"));
    first.build("").ok();
    let second = Site::empty();
    let records = |site: &Site| -> Tree {
        site.tree("public/cases").into_iter().filter(|(name, _)| name.ends_with(".json")).collect()
    };
    records(&first)
        .iter()
        .for_each(|(name, bytes)| second.write(&format!("content/cases/{name}"), bytes));
    second.build("").ok();
    assert_same(&records(&first), &records(&second));
    assert_eq!(second.page("FA-78011").text(".badge"), "Verified by execution");
}

#[test]
fn a_rust_bundle_checks_by_itself() {
    let site = Site::sample();
    site.build("").ok();
    let (bundle, unpacked) = (site.bundle("FA-79866"), Site::empty());
    bundle.iter().for_each(|(name, bytes)| unpacked.write(name, bytes));
    let sums = unpacked.read("SHA256SUMS");
    assert_eq!(sums.lines().count(), 3);
    for (digest, name) in sums.lines().filter_map(|line| line.split_once("  ")) {
        assert_eq!(sha256(&bundle[name]), digest);
    }
    assert!(unpacked.read("README.txt").contains("casebook check"));
    unpacked.run("check --python off").ok().says("2 executed");
}

#[test]
fn a_missing_case_digest_is_computed_by_the_documented_rule() {
    let case = gated("FA-10001", "abs");
    let fields = [
        "id",
        "title",
        "category",
        "family",
        "variant",
        "abstract",
        "contract",
        "root_cause",
        "failed_approach",
        "fixtures",
    ];
    let mut digested: Vec<_> = fields.iter().map(|field| case[field].clone()).collect();
    digested
        .extend(STAGES[..2].iter().map(|stage| case["implementations"][stage]["sha256"].clone()));
    let site = Site::with(&[case]);
    site.build("").ok();
    site.build("--edition member").ok();
    let digest = sha256(json!(digested).to_string());
    assert_eq!(site.json("FA-10001")["sha256"], digest);
    assert!(site.read("members/cases/fa-10/fa-10001.html").contains(&digest));
}
