use serde_json::json;

use crate::support::*;

#[test]
fn links_lead_to_every_case_and_none_is_broken() {
    // One category of many mechanisms, one mechanism of many variants, and many categories.
    let cases = (0..60)
        .map(|n| small(n, n, 0))
        .chain((60..110).map(|n| small(n, 60, 1)))
        .chain((110..520).map(|n| small(n, n, n)));
    let site = archive(cases.map(|case| with(case, "/evaluation_group", "all")));
    site.copy(&std::path::Path::new(REPOSITORY).join("content"), "content");
    site.build(&format!("--base-url {BASE}")).ok();
    let files = site.tree("public");
    let reached = crawl(&files);
    assert!(files.keys().filter(|path| path.starts_with("ca")).all(|path| reached.contains(path)));

    let page = |path: &str| Page::of(&site.read(&format!("public/{path}")));
    assert_eq!(page("categories/category-0/page-3.html").texts(".shelves > li").len(), 10);
    assert_eq!(
        page("categories/category-1/index.html").texts(".shelves > li:first-child .ids a").len(),
        20
    );
    assert_eq!(site.page("FA-00080").texts("[aria-label=Variants] a").len(), 13);
    assert_eq!(site.page("FA-00080").texts(".related a").len(), 12);
    let home = page("index.html");
    assert_eq!(home.texts(".counts dd"), ["579", "487", "423", "11"]);
    let percent = |name| {
        home.attributes(".map .edge", name)
            .into_iter()
            .map(|text| text.trim_end_matches('%').parse::<f64>().unwrap())
    };
    let areas: Vec<_> = percent("width")
        .zip(percent("height"))
        .map(|(width, height)| width * height / 100.0)
        .collect();
    let cases: Vec<f64> =
        home.texts(".map span").iter().map(|text| text.parse().unwrap()).collect();
    assert_eq!(cases[0], 60.0);
    for (area, own) in areas.iter().zip(&cases) {
        assert!(*area > 1.1 && (area - 100.0 * own / cases.iter().sum::<f64>()).abs() < 0.05);
    }
    assert!(home.text(".tiles").contains(&format!("the {} largest of 423", areas.len())));
}

#[test]
fn what_needs_an_absolute_url_comes_with_a_base_url() {
    let dated = |id, family, date| with(record(id, family), "/provenance/generated_at", date);
    let site = Site::with(&[
        dated("FA-10001", "<old> & \u{1}", "2026-01-01"),
        dated("FA-10002", "new", "2026-03-01T01:00:00+02:00"),
        dated("FA-10003", "new", "2026-03-01 12:00"),
        dated("FA-10004", "unclear", "01/02/2026"),
    ]);
    assert_eq!(site.build("").ok().text.matches("no base URL").count(), 1);
    assert!(!site.has("public/sitemap.xml") && !site.has("public/feed.xml"));
    assert_eq!(
        site.page("FA-10001").attributes("[rel=canonical], [rel=alternate]", "href").len(),
        0
    );

    site.build(&format!("--base-url {BASE}"))
        .ok()
        .never_says("no base URL")
        .says("FA-10004: `provenance.generated_at` is not read as a date");
    let url = format!("{BASE}cases/fa-10/fa-10001.html");
    let texts = |file: &str, tag: &str| -> Vec<String> {
        let text = site.read(file);
        let document = roxmltree::Document::parse(&text).unwrap();
        document
            .descendants()
            .filter(|node| node.tag_name().name() == tag)
            .map(|node| node.text().unwrap().into())
            .collect()
    };
    assert_eq!(
        texts("public/feed.xml", "updated"),
        ["2026-02-28T23:00:00Z", "2026-02-28T23:00:00Z", "2026-01-01T00:00:00Z"]
    );
    assert_eq!(texts("public/feed.xml", "title")[2], "Distance from zero in <old> & \u{fffd}");
    assert!(texts("public/sitemap.xml", "loc").contains(&url));
    assert!(site.read("public/robots.txt").contains(&format!("Sitemap: {BASE}sitemap.xml")));
    assert_eq!(site.page("FA-10001").attributes("[rel=canonical]", "href"), [url]);
    assert_eq!(
        Page::of(&site.read("public/404.html")).attributes(".brand", "href"),
        ["/a&b/index.html"]
    );

    site.build(&format!("--edition member --base-url {BASE}")).ok();
    assert!(
        site.read("members/robots.txt").contains("Disallow: /") && !site.has("members/sitemap.xml")
    );
}

#[test]
#[ignore = "slow: builds 50,000 pages"]
fn a_sitemap_past_50_000_urls_gets_an_index() {
    let site = archive((0..50_000).map(|n| small(n, n / 20, 0)));
    site.write("templates/case.html", "");
    site.build(&format!("--no-search --base-url {BASE}")).ok();
    assert_eq!(site.read("public/sitemap.xml").matches("<sitemap>").count(), 2);
    assert_eq!(
        [1, 2]
            .map(|part| site.read(&format!("public/sitemap-{part}.xml")).matches("<url>").count()),
        [50_000, 102]
    );
}

#[test]
fn a_broken_link_in_a_page_fails_the_build() {
    let site = Site::with(&[
        record("FA-10001", "abs"),
        with(record("FA-10002", "abs"), "/visibility", "private"),
    ]);
    site.write("content/pages/Guides/First Steps.md", "# Steps\n\n## Step one\n");
    site.write("static/logo.png", "");
    let good = "[a](Guides/First%20Steps.md#step-one) [b](/cases/fa-10/fa-10001.zip) ![c](/logo.png) [d](/) [e](https://example.org/x.md)";
    site.write("content/pages/links.md", good);
    site.build("").ok();
    assert_eq!(
        Page::of(&site.read("public/links.html")).attributes("article a", "href")[0],
        "./guides/first-steps.html#step-one"
    );
    for link in [
        "missing.md",
        "guides/first-steps.html#step-two",
        "/cases/fa-10/fa-10002.html",
        "../index.html",
        "#nowhere",
    ] {
        site.write(
            "content/pages/links.md",
            format!("+++\ntitle = 'Links'\n+++\nSee [this]({link})."),
        );
        site.build("").fails().says("links.md:4:5: broken link");
    }
}

#[test]
fn a_withdrawn_case_keeps_its_url_and_nothing_else() {
    let site = Site::with(&[gated("FA-10001", "abs"), record("FA-10002", "abs")]);
    site.build("").ok();
    site.add(&with(
        with(gated("FA-10001", "abs"), "/withdrawn", "The <fixtures> were wrong."),
        "/checks",
        99,
    ));
    site.add(&json!({ "id": "FA-10003", "withdrawn": "A duplicate." }));
    site.build(&format!("--base-url {BASE}")).ok().says("1 case,");
    site.run("export --python off").ok();
    assert_eq!(site.page("FA-10001").text(".lead"), "The <fixtures> were wrong.");
    assert_eq!(
        site.files_holding("public", "FA-10001"),
        [".casebook-manifest", "cases/fa-10/fa-10001.html", "pagefind/ids/0.json"]
    );
    assert!(
        site.files_holding("dataset", "FA-10001").is_empty()
            && site.files_holding("public", SECRET).is_empty()
    );
    site.add(&json!({ "id": "FA-10003", "withdrawn": true }));
    site.build("").fails().says("`withdrawn` gives no reason");
}

#[test]
fn search_holds_one_redacted_entry_per_mechanism() {
    let site = Site::with(&[gated("FA-10001", "abs"), record("FA-10002", "abs")]);
    site.build("").ok();
    site.build("--edition member").ok();
    assert_eq!(site.files_holding("public/pagefind/fragment", "The sign is kept").len(), 1);
    assert!(site.files_holding("public/pagefind", SECRET).is_empty());
    assert_eq!(site.files_holding("members/pagefind", SECRET).len(), 2);
    site.build("--no-search").ok();
    assert!(!site.has("public/pagefind") && site.files_holding("public", "search.html").is_empty());
    Site::empty().build("").ok().says("0 cases");
}

#[test]
fn corrections_show_on_the_page_and_once_in_the_feed() {
    let corrections = json!([
        { "date": "2026/11/2", "note": "A <b> was wrong." },
        { "date": "2026-10-01T09:00:00Z", "note": "Earlier." },
        { "date": "1 October", "note": "Undated." },
    ]);
    let corrected = |case| with(case, "/corrections", corrections.clone());
    let withheld = with(
        with_own_repair(record("FA-10003", "other"), "other"),
        "/member_only",
        json!({ "fields": ["corrections.note"] }),
    );
    let site = Site::with(&[
        corrected(record("FA-10001", "abs")),
        corrected(record("FA-10002", "abs")),
        corrected(withheld),
    ]);
    site.run("new authored --id FA-20001").ok();
    site.edit(
        "content/cases/authored/case.md",
        "edition\n+++",
        "edition\n[[corrections]]\ndate = 2020-01-02\nnote = 'Typed.'\n+++",
    );
    site.build(&format!("--base-url {BASE}")).ok().says("correction 3 lacks");
    assert_eq!(
        site.page("FA-10002").texts("#corrections li"),
        ["2026-10-01 Earlier.", "2026-11-02 A <b> was wrong."]
    );
    assert_eq!(site.page("FA-20005").texts("#corrections li"), ["2020-01-02 Typed."]);
    let feed = site.read("public/feed.xml");
    let feed = roxmltree::Document::parse(&feed).unwrap();
    let titles =
        feed.descendants().filter(|node| node.has_tag_name("title")).filter_map(|node| node.text());
    let corrected: Vec<_> = titles
        .filter_map(|title| title.strip_prefix("Correction to ")?.split(':').next())
        .collect();
    assert_eq!(corrected, ["FA-10001", "FA-10001", "FA-20001"]);
}
