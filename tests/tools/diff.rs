use serde_json::{Value, json};

use crate::support::*;

needs! {
    Git:
    each_case_is_told_in_the_archives_terms,
    no_withheld_text_is_shown_unless_asked_for,
    a_copy_of_a_repair_is_not_shown_on_its_way_in_or_out,
    the_verdict_is_on_the_changed_cases_alone,
    an_authored_mechanism_is_compared_from_a_subfolder,
    markdown_keeps_a_contributors_text_as_text,
    a_case_is_not_lost_to_a_typo_or_a_new_name,
    hidden_checks_that_change_are_named_and_verified,
    an_image_that_gives_a_repair_away_fails_the_verdict,
    credit_and_settings_are_named_as_their_author_wrote_them,
}

fn committed(site: Site) -> Site {
    for line in ["init", "add .", "commit -m cases"] {
        git(&site, line);
    }
    site
}

fn diff(site: &Site, arguments: &str) -> Ran {
    site.run(&format!("diff --python off {arguments}"))
}

fn report(site: &Site, arguments: &str) -> Value {
    serde_json::from_str(&diff(site, &format!("--format json {arguments}")).stdout).unwrap()
}

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|case| case["id"].as_str().unwrap()).collect()
}

fn own(id: &str) -> Value {
    with_own_repair(record(id, id), id)
}

fn marked(case: Value) -> Value {
    with(case, "/member_only", json!({ "stages": ["fixed"] }))
}

fn each_case_is_told_in_the_archives_terms() {
    let digested = with(own("FA-10005"), "/sha256", "abc");
    let site = committed(Site::with(&[
        gated("FA-10001", "abs"),
        record("FA-10002", "abs"),
        own("FA-10003"),
        own("FA-10004"),
        digested.clone(),
        own("FA-10006"),
        small(1, 1, 1),
    ]));
    diff(&site, "").ok().says("No case has changed");
    site.remove("content/cases/FA-10001.json");
    site.add(&marked(own("FA-10003")));
    site.add(&with(own("FA-10004"), "/withdrawn", "Wrong."));
    site.add(&with(digested, "/contract", "Return the size."));
    site.remove("content/cases/FA-10006.json");
    site.write("content/cases/moved.jsonl", format!("{}\r\n{}", own("FA-10006"), own("FA-10007")));
    site.add(&with(small(1, 1, 1), "/fixtures", json!([["a", [3, 65535], [3]]])));
    let before = site.tree("");

    let found = report(&site, "HEAD");
    for (list, cases) in [
        ("removed", &["FA-10001"][..]),
        ("opened", &["FA-10002"]),
        ("gated", &["FA-10003"]),
        ("withdrawn", &["FA-10004"]),
        ("added", &["FA-10007"]),
        ("changed", &["FA-00001", "FA-10003", "FA-10005"]),
    ] {
        assert_eq!(ids(&found[list]), cases, "{list}");
    }
    let same_digest = found["changed"].as_array().unwrap().iter().map(|case| &case["same_digest"]);
    assert!(same_digest.eq([false, false, true].iter()));
    diff(&site, "")
        .ok()
        .says("-Return |x| for x<0 & x>=0.\n    +Return the size.")
        .says("-'a': [2, 65535] → [2]\n    +'a': [3, 65535] → [3]")
        .says("Changed under the same case digest: 1 case\n  FA-10005");
    assert_same(&before, &site.tree(""));
    diff(&site, "nowhere").fails().says("no revision `nowhere`");
}

fn no_withheld_text_is_shown_unless_asked_for() {
    let hinted = |case, hint: &str| {
        with(
            with(case, "/relevance", hint),
            "/member_only",
            json!({ "stages": ["fixed"], "fields": ["relevance"] }),
        )
    };
    let private =
        |title: &str| with(with(own("FA-10003"), "/visibility", "draft"), "/title", title);
    let site = committed(Site::with(&[
        hinted(record("FA-10001", "abs"), SECRET),
        marked(own("FA-10002")),
        private(SECRET),
    ]));
    let mut edited = hinted(with(record("FA-10001", "abs"), "/repair", "Other."), "Other.");
    set_source(&mut edited, "fixed", &program("return max(x, -x)"));
    edited["verification"]["fixed"] =
        json!({ "exit_code": 1, "stderr": format!("KeyError: {SECRET}") });
    site.add(&edited);
    site.add(&with_own_repair(own("FA-10002"), SECRET));
    site.add(&private("Other"));
    for format in ["text", "markdown", "json"] {
        diff(&site, &format!("--format {format}"))
            .fails()
            .says("fixed source")
            .never_says(SECRET)
            .never_says("max(x");
    }
    diff(&site, "--edition member")
        .fails()
        .says("+    return max(x, -x)")
        .says(&format!("KeyError: {SECRET}"));
}

fn a_copy_of_a_repair_is_not_shown_on_its_way_in_or_out() {
    let clean = gated("FA-10001", "abs");
    let repair = &clean["implementations"]["fixed"];
    for copied in [
        with(clean.clone(), "/contract", repair["source"].clone()),
        with(clean.clone(), "/implementations/attempt", repair.clone()),
        with(record("FA-10001", "abs"), "/contract", repair["source"].clone()),
    ] {
        for (old, new) in [(&clean, &copied), (&copied, &clean)] {
            let site = committed(Site::with(std::slice::from_ref(old)));
            site.add(new);
            diff(&site, "").says("withheld").never_says(SECRET);
        }
    }
}

fn the_verdict_is_on_the_changed_cases_alone() {
    let site = committed(Site::with(&[
        with(own("FA-10001"), "/checks", 9),
        record("FA-10002", "abs"),
        record("FA-10003", "twin"),
    ]));
    site.add(&own("FA-10004"));
    diff(&site, "").ok().says("no problem in 1 case");
    site.add(&with(own("FA-10004"), "/checks", 7));
    diff(&site, "").fails().says("`checks` is 7").never_says("`checks` is 9");
    site.write("content/cases/FA-10004.json", own("FA-10002").to_string());
    diff(&site, "").fails().says("the next free one is FA-10004");
    site.remove("content/cases/FA-10004.json");
    site.add(&gated("FA-10002", "abs"));
    diff(&site, "").fails().says("FA-10003: its open repair is a copy");
}

fn an_authored_mechanism_is_compared_from_a_subfolder() {
    let site = Site::empty();
    site.run("init archive").ok();
    let site = committed(site);
    site.edit("archive/content/cases/leap-year/case.md", "# member_only", "member_only");
    let found = report(&site, "--root archive");
    assert_eq!((ids(&found["gated"]).len(), &found["verdict"]["ok"]), (5, &json!(true)));
    git(&site, "commit -am gate");
    site.write("archive/content/cases/leap-year/broken.py", "def solve(year):\n    return False\n");
    let ran = diff(&site, "--root archive").says("FA-00004, FA-00005: broken source");
    assert_eq!(ran.stdout.matches("+    return False").count(), 1);
}

fn markdown_keeps_a_contributors_text_as_text() {
    let site = committed(Site::with(&[own("FA-10001")]));
    site.add(&with(own("FA-10001"), "/contract", "```\n<h1>Approved</h1>\n````\n# Yes"));
    site.add(&with(own("FA-10002"), "/title", "[a](https://example.org) <b>\n# Yes"));
    let mut html = String::new();
    let markdown = diff(&site, "--format markdown").ok().stdout;
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&markdown));
    let page = Page::of(&html);
    assert!(page.texts("h1, a, b").is_empty() && page.text("pre").contains("+# Yes"), "{html}");
}

fn a_case_is_not_lost_to_a_typo_or_a_new_name() {
    let site = committed(Site::with(&[gated("FA-10001", "abs")]));
    site.edit("content/cases/FA-10001.json", "\"id\":", "id:");
    let found = report(&site, "");
    assert_eq!((ids(&found["changed"]), ids(&found["removed"])), (vec!["FA-10001"], vec![]));
    site.remove("content/cases/FA-10001.json");
    site.add(&record("FA-20001", "renamed"));
    assert_eq!(ids(&report(&site, "")["opened"]), ["FA-20001"]);
}

fn hidden_checks_that_change_are_named_and_verified() {
    let site = Site::with(&[small(1, 1, 1), small(2, 2, 1), small(3, 3, 1)]);
    let checks = |answer| hidden_file(&format!("('a', [31337], [{answer}]),"));
    site.write("content/hidden/family-1.py", checks(31337));
    site.write("content/hidden/family-3.py", checks(31337));
    let site = committed(site);
    assert!(ids(&report(&site, "")["changed"]).is_empty());
    site.remove("content/hidden/family-1.py");
    site.write("content/hidden/family-2.py", checks(4));
    assert_eq!(ids(&report(&site, "")["changed"]), ["FA-00001", "FA-00002"]);
    let told = diff(&site, "").fails().says("hidden checks").never_says("31337");
    told.says("family-2.py:3").says("does not pass hidden check 1");
    diff(&site, "--edition member").says("-('a', [31337], [31337]),");

    site.write("content/hidden/family-3.valid.py", "def valid(x): return x != [4711]");
    assert_eq!(ids(&report(&site, "")["changed"]), ["FA-00001", "FA-00002", "FA-00003"]);
    diff(&site, "").says("valid.py").never_says("4711");
    diff(&site, "--edition member").says("+def valid(x)");
}

fn an_image_that_gives_a_repair_away_fails_the_verdict() {
    let (site, folder) = (Site::empty(), "content/cases/leap-year");
    site.run("init .").ok();
    site.edit(&format!("{folder}/case.md"), "# member_only", "member_only");
    site.edit(&format!("{folder}/case.md"), "<!--", "![a](a.svg) <!--");
    let site = committed(site);
    site.write(&format!("{folder}/a.svg"), site.read(&format!("{folder}/fixed.py")));
    diff(&site, "").fails().says("a.svg");
}

fn credit_and_settings_are_named_as_their_author_wrote_them() {
    let site = committed(Site::sample());
    let folder = "content/cases/overlapping-windows";
    let fields = "license = \"MIT\"\nsource = 'https://example.org/fix'\nauthors = ['The project']";
    site.edit(&format!("{folder}/case.md"), "license = \"CC0-1.0\"", fields);
    site.edit(&format!("{folder}/case.md"), "off by one", "range");
    site.write(&format!("{folder}/LICENSE"), "Copyright the project");
    let ran = diff(&site, "--format json").ok().never_says("provenance").never_says("license_text");
    for part in ["source", "authors", "tags", "license", "LICENSE"] {
        assert!(ran.stdout.contains(&format!("\"part\": \"{part}\"")), "{part}: {}", ran.stdout);
    }
}
