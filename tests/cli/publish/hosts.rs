use crate::support::*;

#[test]
fn a_preset_writes_its_hosts_files() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    for (host, file) in
        [("cloudflare-pages", "_headers"), ("netlify", "_headers"), ("github-pages", ".nojekyll")]
    {
        site.write("casebook.toml", format!("[publish.live]\nfolder = 'www'\nhost = '{host}'"));
        publish(&site, "live").ok();
        let text = site.read(&format!("www/{file}"));
        assert_eq!(
            text.contains("default-src 'none'")
                && text.contains("/assets/*.css\n  Cache-Control: public, max-age=31536000"),
            file == "_headers"
        );
    }
    assert!(!site.has("www/_headers"));
}

#[test]
fn a_site_over_a_limit_is_told_what_would_fit() {
    let site = archive((0..40).map(|n| small(n, 0, 0)));
    let with_limit = |most: usize, downloads: &str| {
        site.write("casebook.toml", format!("[downloads]\n{downloads}\n[publish.live]\nfolder = 'www'\nhost = 'cloudflare-pages'\nmax_files = {most}"));
        publish(&site, "live --no-search")
    };
    with_limit(100, "")
        .fails()
        .says("has 139 files, 39 over the limit of 100")
        .says("`zip = false` under [downloads] it would fit, at 99");
    with_limit(49, "").fails().says("about 10 cases would fit");
    assert!(!site.has("www"));
    with_limit(59, "zip = false\njson = false").ok();
    assert_eq!(site.tree("www").len(), 59);
    assert_eq!(
        crawl(&site.tree("www")).iter().filter(|path| path.starts_with("cases/")).count(),
        40
    );

    site.write("static/large.bin", vec![b' '; 26 << 20]);
    with_limit(100, "zip = false").fails().says("1 over the limit of 25").says("large.bin");
}

#[test]
fn missing_credentials_fail_before_anything_is_built() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    // Should the guard fail, every address that the client could ask is this listener.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let local = format!("http://{}", listener.local_addr().unwrap());
    let command = |target: &str| {
        let mut command = site.command(&format!("publish --python off {target}"));
        command.env_clear().envs([("AWS_ENDPOINT_URL", &local), ("AWS_METADATA_ENDPOINT", &local)]);
        command
    };
    Ran::of(&mut command("s3://bucket/site")).fails().says("no S3 credentials");
    Ran::of(&mut command("s3://key:hunter2@bucket")).fails().never_says("hunter2");
    Ran::of(
        command("s3://bucket")
            .envs([("AWS_ACCESS_KEY_ID", "key\n"), ("AWS_SECRET_ACCESS_KEY", "hunter2")]),
    )
    .fails()
    .says("malformed");
    assert!(listener.accept().is_err() && !site.has("public"));
}

#[test]
fn cloudflare_gets_addresses_that_do_not_redirect() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("casebook.toml", "base_url = 'https://example.org/a/'\n[publish.www]\nfolder = 'www'\nhost = 'cloudflare-pages'");
    publish(&site, "www").ok().says("add \"Sitemap: https://example.org/a/sitemap.xml\"");
    let page = "https://example.org/a/cases/fa-10/fa-10001";
    assert_eq!(site.page("FA-10001").attributes("[rel=canonical]", "href"), [page]);
    let (sitemap, feed) = (site.read("www/sitemap.xml"), site.read("www/feed.xml"));
    assert!(!sitemap.contains(".html") && sitemap.contains("/a/categories/numbers/</loc>"));
    assert!(
        feed.contains(&format!("<id>{page}.html</id>"))
            && feed.contains(&format!("href=\"{page}\""))
    );
    site.add(&gated("FA-10001", "abs"));
    publish(&site, "www").ok().says("for a week");
}
