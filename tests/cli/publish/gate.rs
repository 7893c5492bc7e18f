use crate::support::*;

#[test]
fn a_failed_build_is_never_published() {
    let site =
        Site::with(&[record("FA-10001", "abs"), with(record("FA-10002", "abs"), "/checks", 1)]);
    site.build("--keep-going").fails();
    publish(&site, "www").fails().says("`checks` is 1");
    assert!(!site.has("www"));
}

#[test]
fn the_member_edition_goes_only_to_a_private_target() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.write("casebook.toml", "[publish.open]\nfolder = 'www'\n[publish.closed]\nfolder = 'vault'\nprivate = true\n[publish.slip]\nfolder = 'www'\nprivate = true");
    for target in ["open", "./vault", "s3://bucket"] {
        publish(&site, &format!("{target} --edition member"))
            .fails()
            .says("only to a private target");
    }
    publish(&site, "open").ok();
    publish(&site, "slip --edition member").fails().says("holds the public edition");
    publish(&site, "closed --edition member").ok();
    assert!(
        site.files_holding("www", SECRET).is_empty()
            && !site.files_holding("vault", SECRET).is_empty()
    );
}

#[test]
fn a_repair_in_a_page_or_a_static_file_stops_the_publish() {
    let case = gated("FA-10001", "abs");
    let site = Site::sample();
    site.add(&case);
    site.build("--edition member").ok();
    let solve = format!("def solve(x):\n    return abs(x) + 0 * len('{SECRET}')");
    let rust = "fn is_newer(number: u16, latest: u16) -> bool {\n\t(1..0x8000).contains(&number.wrapping_sub(latest))\n}";
    let leaks: [(&str, Vec<u8>, &str); 6] = [
        (
            "content/pages/a.md",
            format!("> {}", solve.replace('\n', "\r\n> ")).into(),
            "source of the withheld repair of FA-10001",
        ),
        ("static/a.html", solve.replace('\'', "&#39;").into(), "source"),
        ("static/a.json", serde_json::json!([solve]).to_string().into(), "source"),
        (
            "static/a.txt",
            case["implementations"]["fixed"]["sha256"].to_string().to_uppercase().into(),
            "digest",
        ),
        (
            "static/a.zip",
            site.tree("members")[&case_path("FA-10001", "zip")].clone(),
            "of FA-10001",
        ),
        ("static/a.rs", rust.into(), "source of the withheld repair of FA-90016"),
    ];
    for (path, bytes, message) in leaks {
        site.write(path, bytes);
        publish(&site, "www").fails().says(path).says(message).never_says(SECRET);
        site.remove(path);
    }
    assert!(!site.has("www"));
    site.write("static/broken.py", case["implementations"]["broken"]["source"].as_str().unwrap());
    site.write("static/open.py", site.read("content/cases/version-order/fixed.py"));
    publish(&site, "www").ok();
}

#[test]
fn a_repair_in_a_helper_function_is_recognised() {
    let mut case = gated("FA-10001", "abs");
    let helper = |body: &str| format!("def measure(x):\n    return {body}\n");
    for (stage, body) in STAGES.into_iter().zip(["x", "-x", "abs(x)"]) {
        set_source(&mut case, stage, &(helper(body) + &program("return measure(x)")));
    }
    let site = Site::with(&[case]);
    site.write("static/a.py", helper("abs(x)"));
    publish(&site, "www").fails().says("withheld repair of FA-10001");
    site.write("static/a.py", helper("-x") + &program("return measure(x)"));
    publish(&site, "www").ok();
}
