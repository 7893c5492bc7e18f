//! What a maintainer sees of sealing. `tests/browser/members.test.js` is the member's side.

use serde_json::json;

use crate::support::*;

const KEY: &str = "CASEBOOK_MEMBERS_KEY";
const NAMES: [&str; 2] = ["Quokka", "Wombat"];

/// Two gated mechanisms and an open one, with two members. Returns their links too.
fn with_members() -> (Site, [String; 2]) {
    let other = with(
        with_own_repair(record("FA-20001", "other"), "one"),
        "/member_only",
        json!({ "stages": ["fixed"] }),
    );
    let site =
        Site::with(&[gated("FA-10001", "abs"), record("FA-10002", "abs"), other, small(1, 1, 1)]);
    site.write(
        "casebook.toml",
        "[publish.www]\nfolder = 'www'\nbase_url = 'https://example.org/a/'",
    );
    let links =
        NAMES.map(|name| site.run(&format!("members add {name}")).ok().never_says(name).stdout);
    (site, links)
}

fn secret_in(link: &str) -> &str {
    link.trim().rsplit(['.', '-']).next().unwrap()
}

/// The files that a change, and then a build, leave otherwise than they were.
fn changed_by(site: &Site, change: impl FnOnce()) -> Vec<String> {
    let before = served(site.tree("public"));
    change();
    site.build("").ok();
    let after = served(site.tree("public"));
    let mut paths: Vec<_> = before
        .keys()
        .chain(after.keys())
        .filter(|path| before.get(*path) != after.get(*path))
        .cloned()
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

#[test]
fn the_first_member_gets_a_key_made_and_nothing_secret_goes_public() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.write(".gitignore", "/public");
    site.run("members add Quokka")
        .ok()
        .says("back it up")
        .says(KEY)
        .never_says(secret_in(&site.read("members.key")));
    assert_eq!(site.read(".gitignore"), "/public\n/members.key*\n");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&site.path("members.key").metadata().unwrap()) & 0o777,
        0o600
    );

    let (site, links) = with_members();
    assert!(links[0].starts_with("https://example.org/a/sealed/sign-in.html#invite=1."));
    assert_eq!(site.run("members link quokka").ok().stdout, links[0]);
    assert_eq!(site.run("members list").ok().stdout, "Quokka\nWombat\n");
    site.run("members add WOMBAT").fails().says("has that name already");
    site.run("members remove Numbat").fails().never_says("Numbat");
    let (ran, key) = (publish(&site, "www").ok(), site.read("members.key"));
    for secret in [SECRET, NAMES[0], NAMES[1], secret_in(&key), secret_in(&links[0])] {
        assert!(
            site.files_holding("www", secret).is_empty() && !ran.text.contains(secret),
            "{secret}"
        );
    }
    assert!(site.files_holding(".casebook", secret_in(&key)).is_empty());
    let sealed = site.tree("www/sealed");
    assert_eq!(sealed.keys().filter(|path| path.starts_with("slots/")).count(), 2);
    assert_eq!(sealed.len(), 6);
}

#[test]
fn each_change_seals_no_more_than_it_must_and_a_rebuild_equals_a_clean_build() {
    let (site, links) = with_members();
    site.build("").ok();
    let run = |line: &str| drop(site.run(line).ok());
    let is_slot = |path: &String| path.starts_with("sealed/slots/");
    assert!(
        matches!(&changed_by(&site, || run("members add Numbat"))[..], [slot] if is_slot(slot))
    );
    let edit = || site.add(&with(record("FA-10002", "abs"), "/repair", "Otherwise."));
    assert!(
        matches!(&changed_by(&site, edit)[..], [sealed] if sealed.starts_with("sealed/") && !is_slot(sealed))
    );

    let removals: [(&dyn Fn(), usize); 3] = [
        (&|| run("members remove Numbat"), 3),
        (&|| run("members relink Wombat"), 3),
        (&|| run("members remove Wombat"), 2),
    ];
    for (removal, slots) in removals {
        let (changed_slots, sealed): (Vec<_>, Vec<_>) =
            changed_by(&site, removal).into_iter().partition(is_slot);
        assert_eq!((changed_slots.len(), sealed.len()), (slots, 3));
    }
    assert_eq!(site.run("members link Quokka").stdout, links[0]);

    let rebuilt = site.tree("public");
    ["public", ".casebook"].iter().for_each(|folder| site.remove(folder));
    site.build("--jobs 1").ok();
    assert_same(&rebuilt, &site.tree("public"));
}

#[test]
fn without_the_key_a_sealed_site_is_never_replaced() {
    let (site, _) = with_members();
    let key = site.read("members.key");
    publish(&site, "www").ok();
    let sealed = [site.tree("public"), site.tree("www")];
    site.remove("members.key");
    let with_key = |line: &str, key: &str| {
        Ran::of(site.command(&format!("{line} --python off")).env(KEY, key))
    };
    let wrong = format!("casebook-key-1-{}", "0".repeat(64));
    for (given, cause) in [
        ("", "there is no site key"),
        (&wrong, "is not the one"),
        (&key[..70], "no site key can be read"),
    ] {
        with_key("publish www", given).fails().says(cause).never_says(&key[20..60]);
        with_key("check", given).ok().says("without seals");
        with_key("build", given).ok().says("without seals").says("building in public-unsealed");
        with_key("build --out public", given).fails().says("holds a sealed site");
    }
    assert!(
        sealed == [site.tree("public"), site.tree("www")] && !site.has("public-unsealed/sealed")
    );
    assert_eq!(Preview::of(&site, "").get("/sealed/sign-in.html").status, 404);
    with_key("publish www", &format!("\u{feff} {}\r\n", key.to_uppercase()))
        .ok()
        .says("0 added, 0 changed, 0 removed");

    site.remove("members.toml");
    publish(&site, "www").fails().says("lock every member out");
}

#[test]
fn a_new_key_ends_every_link() {
    let (site, links) = with_members();
    publish(&site, "www").ok();
    site.remove("members.key");
    site.run("members add Numbat").fails().says("casebook members rekey");
    site.run("members rekey").ok().says("  casebook members link Quokka\n");
    assert_ne!(site.run("members link Quokka").ok().stdout, links[0]);
    publish(&site, "www").ok().says("2 added, 3 changed, 2 removed");
    let key = site.read("members.key");
    site.run("members rekey").ok();
    assert!(matches!(&site.files_holding("", key.trim())[..], [kept] if kept.ends_with(".old")));
}

#[test]
fn a_member_who_leaves_the_list_by_way_of_git_needs_a_new_key_too() {
    let (site, _) = with_members();
    let before_adding = site.read("members.toml");
    site.run("members add Numbat").ok();
    publish(&site, "www").ok();
    for _reverted_twice in 0..2 {
        site.write("members.toml", &before_adding);
        publish(&site, "www --allow-removals").fails().says("casebook members reseal");
        site.run("members reseal").ok();
        publish(&site, "www").ok();
    }
}

#[test]
fn with_no_member_list_a_site_is_as_it_was() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    publish(&site, "www").ok();
    let before = served(site.tree("www"));
    assert!(before.keys().all(|path| !path.contains("members") && !path.starts_with("sealed")));
    for action in ["add", "remove"] {
        site.run(&format!("members {action} Two words")).ok();
        publish(&site, "www").ok();
        assert!(site.has("www/sealed/sign-in.html"));
    }
    site.remove("members.toml");
    publish(&site, "www").ok();
    assert_same(&before, &served(site.tree("www")));
}

#[test]
fn an_error_quotes_no_part_of_a_key() {
    let (site, links) = with_members();
    let key = site.read("members.key");
    for line in [
        key.clone(),
        format!("title = 1\n{} = 1", key.trim()),
        format!("downloads = '{}'", links[0].trim()),
    ] {
        site.write("casebook.toml", line);
        let ran = site.build("").fails().says("casebook.toml");
        [&key, &links[0]].iter().fold(ran, |ran, secret| {
            ran.never_says(&secret_in(secret)[..8]).never_says(&secret_in(secret)[40..48])
        });
    }
}

#[test]
fn a_key_a_link_or_the_list_in_a_public_place_stops_the_build() {
    let (site, links) = with_members();
    let key = site.read("members.key");
    for (path, text) in [
        ("static/backup.txt", key.clone()),
        ("content/pages/join.md", format!("[Join]({})", links[1].trim())),
        ("casebook.toml", format!("sign_in_url = '{}'", links[0].trim())),
        ("static/members.toml", site.read("members.toml")),
        (
            "content/cases/FA-00002.json",
            with(small(2, 2, 1), "/limitations", links[0].as_str()).to_string(),
        ),
    ] {
        site.write(path, text);
        site.build("")
            .fails()
            .says(path)
            .says("holds a site key, a member's invitation")
            .never_says(secret_in(&key));
        site.remove(path);
    }
    site.remove("members.key");
    for secret in [&key, &links[0]] {
        site.write("static/backup.txt", secret);
        site.build("").fails().says("holds a site key");
    }
}

#[test]
fn a_damaged_list_is_an_error_that_quotes_no_name() {
    let (site, _) = with_members();
    let list = site.read("members.toml");
    for damaged in [
        list.replace("\"Wombat\"", "Wombat"),
        list.replace("name = \"Wombat\"", "Wombat = 1"),
        list.replace("Wombat", "quokka"),
    ] {
        site.write("members.toml", damaged);
        site.build("").fails().says("members.toml").never_says("Wombat").never_says("uokka");
    }
    site.write("members.toml", list.replace("format = 1", "format = 2\nmore = 1"));
    site.build("").fails().says("a later Casebook");
}

#[test]
fn only_a_public_case_that_has_its_repair_is_sealed() {
    let stripped = without(
        gated("FA-10001", "abs"),
        &["/implementations/fixed", "/verification/fixed", "/repair"],
    );
    let site = Site::with(&[
        with(stripped, "/member_only/note", "Until <May>."),
        with(gated("FA-20001", "other"), "/visibility", "draft"),
    ]);
    site.write("casebook.toml", "sign_in_url = '/members/{path}'");
    site.run("members add Quokka").ok();
    site.build("").ok();
    assert_eq!(site.tree("public/sealed").len(), 3);
    let page = site.page("FA-10001");
    assert!(page.texts("script[data-sealed]").is_empty());
    assert_eq!(
        (page.text(".marker-note"), page.texts("[data-member-only] a").len()),
        ("Until <May>.".into(), 1)
    );

    site.build("--edition member").ok();
    let page = Page::of(&site.read(&format!("members/{}", case_path("FA-10001", "html"))));
    assert_eq!(
        page.texts("[data-member-only] p"),
        ["This copy of the record came without its repair.", "Until <May>."]
    );
    assert!(!site.has("members/sealed"));
}

#[test]
fn the_preview_serves_the_seals_that_a_build_writes() {
    let (site, _) = with_members();
    site.build("").ok();
    let preview = Preview::of(&site, "");
    for (path, bytes) in
        site.tree("public/sealed").into_iter().filter(|(path, _)| path.ends_with(".bin"))
    {
        assert!(preview.get(&format!("/sealed/{path}")).bytes == bytes, "{path}");
    }
}
