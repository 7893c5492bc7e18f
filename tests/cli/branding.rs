use crate::support::*;

#[test]
fn the_config_brands_every_page() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.build("").ok();
    site.write("static/our logo#1.png", "logo");
    site.write("static/assets/custom.css", "@import url(more/a.css);");
    site.write("static/assets/more/a.css", "h1 { color: red }");
    site.write(
        "casebook.toml",
        "logo = './static/our logo#1.png'\naccent = '0A7D5C'\nfooter = '<b>Ours</b>'\n\
         links = [{ title = 'Call', url = 'tel:123' }, { title = '<i>', url = '/gone.html' }]",
    );
    site.build("").ok().says("warning: casebook.toml: broken link: `/gone.html`");
    let page = site.page("FA-10001");
    assert_eq!(page.attributes(".brand img", "src"), ["../../our logo%231.png"]);
    assert_eq!(page.texts("footer p")[0], "<b>Ours</b>");
    assert_eq!(
        page.attributes("nav[aria-label=Site] a", "href")[1..],
        ["tel:123", "../.././gone.html"]
    );
    let sheets = page.attributes("[rel=stylesheet]", "href");
    let [_, accent, custom] = &sheets[..] else { panic!("{sheets:?}") };
    assert!(site.read(&accent.replace("../../", "public/")).contains("#0a7d5c"));
    let import = site.read(&custom.replace("../../", "public/"));
    let imported = import.split(['(', ')']).nth(1).unwrap();
    assert_eq!(site.read(&format!("public/assets/{imported}")), "h1 { color: red }");
}

#[test]
fn a_wrong_setting_is_refused_with_its_remedy() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    let repair = gated("FA-10001", "abs")["implementations"]["fixed"]["source"].to_string();
    for (config, message) in [
        ("accent = 'red; } body { display: none'", "a colour such as"),
        ("title = ' '", "`title` is empty"),
        ("logo = 'none.svg'", "the logo static/none.svg is missing"),
        ("logo = '../casebook.toml'", "a file in static/"),
        ("links = [{ title = 'a', url = 'javascript:x' }]", "starts with https://"),
        ("links = [{ title = 'a', url = '//example.org' }]", "starts with https://"),
        (&format!("footer = {repair}"), "repair"),
    ] {
        site.write("casebook.toml", config);
        site.build("").fails().says("casebook.toml").says(message);
    }
}

#[test]
fn the_written_theme_builds_the_same_site_and_is_never_overwritten() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.run("theme nothing.html base.html").fails().says("--list");
    site.run("theme Stage.html static/assets/site.css").ok().says("templates/case/stage.html");
    assert_eq!(site.tree("templates").len() + site.tree("static").len(), 2);
    site.build("").ok();
    let built_in = site.tree("public");

    site.run("theme").ok().says("kept your static/assets/site.css");
    assert!(site.run("theme --list").ok().stdout.lines().all(|path| site.has(path)));
    site.build("").ok();
    assert_same(&built_in, &site.tree("public"));
}
