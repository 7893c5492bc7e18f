use crate::support::*;

needs! {
    Git:
    a_publish_is_one_commit_and_leaves_the_work_tree_alone,
    history_that_holds_a_gated_repair_is_warned_of_until_it_is_dropped,
    a_token_in_the_remotes_url_is_never_printed_or_written,
    history_is_warned_of_when_a_case_with_other_fields_withheld_turns_private,
    the_remotes_object_format_is_used_whatever_git_prefers,
    members_get_no_branch_of_a_public_repository,
    a_submodule_that_was_not_fetched_stops_a_publish,
    a_sparse_checkout_is_not_published,
}

/// A site that is a repository, with a bare remote and uncommitted work.
fn repository() -> Site {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("casebook.toml", "[publish.pages]\ngit = 'origin'\nhost = 'github-pages'\n[publish.slip]\ngit = 'remote.git'\nbranch = 'main'");
    for line in [
        "init -b main",
        "init --bare remote.git",
        "remote add origin remote.git",
        "add content",
        "commit -m cases",
        "push origin main",
        "add casebook.toml",
    ] {
        git(&site, line);
    }
    site
}

fn check_out(site: &Site) -> Tree {
    let _ = std::fs::remove_dir_all(site.path("clone"));
    git(site, "clone -q -b gh-pages remote.git clone");
    site.tree("clone").into_iter().filter(|(path, _)| !path.starts_with(".git/")).collect()
}

fn commits(site: &Site) -> usize {
    git(site, "-C remote.git rev-list gh-pages").lines().count()
}

fn a_publish_is_one_commit_and_leaves_the_work_tree_alone() {
    let site = repository();
    site.write("static/a \"quoted\" näme.txt", "odd");
    let before = site.tree(".git");
    publish(&site, "pages --dry-run").ok();
    assert!(!git(&site, "-C remote.git branch").contains("gh-pages"));
    Ran::of(site.command("publish pages --python off").env("GIT_DIR", site.path(".git"))).ok();
    publish(&site, "pages").ok().says("0 added, 0 changed");
    let mut branch = served(check_out(&site));
    assert_eq!((commits(&site), branch.remove(".nojekyll")), (1, Some(Vec::new())));
    assert_same(&branch, &served(site.tree("public")));
    assert_same(&before, &site.tree(".git"));
    publish(&site, "slip").fails().says("holds a site's source");
}

fn history_that_holds_a_gated_repair_is_warned_of_until_it_is_dropped() {
    let site = repository();
    publish(&site, "pages").ok().never_says("history");
    check_out(&site);
    site.write("clone/CNAME", "cases.example.org");
    ["-C clone add CNAME", "-C clone commit -m domain", "-C clone push"]
        .iter()
        .for_each(|line| drop(git(&site, line)));

    site.add(&gated("FA-10001", "abs"));
    publish(&site, "pages").ok().says("history still holds a repair").says("--no-history");
    check_out(&site);
    assert!(site.files_holding("clone/cases", SECRET).is_empty());
    site.remove(".casebook");
    publish(&site, "pages").ok().says("history still holds a repair");
    assert!(commits(&site) == 3 && git(&site, "-C remote.git log -p gh-pages").contains(SECRET));

    publish(&site, "pages --no-history").ok();
    assert!(commits(&site) == 1 && !git(&site, "-C remote.git log -p gh-pages").contains(SECRET));
    assert_eq!(check_out(&site)["CNAME"], b"cases.example.org");
    publish(&site, "pages").ok().never_says("history");
}

fn a_token_in_the_remotes_url_is_never_printed_or_written() {
    let (site, [closed]) = (Site::with(&[record("FA-10001", "abs")]), free_ports());
    site.write(
        "casebook.toml",
        format!("[publish.pages]\ngit = 'http://user:hunter2@127.0.0.1:{closed}/site.git'"),
    );
    publish(&site, "pages").fails().says("git ls-remote failed").never_says("hunter2");
    assert!(site.files_holding(".casebook", "hunter2").is_empty());
}

fn history_is_warned_of_when_a_case_with_other_fields_withheld_turns_private() {
    let (site, case) = (
        repository(),
        with(
            record("FA-10001", "abs"),
            "/member_only",
            serde_json::json!({ "fields": ["abstract"] }),
        ),
    );
    site.add(&case);
    publish(&site, "pages").ok().never_says("history");
    site.add(&with(case, "/visibility", "members"));
    publish(&site, "pages").ok().says("history still holds a repair");
}

fn the_remotes_object_format_is_used_whatever_git_prefers() {
    for (remote, preferred) in [("sha1", "sha256"), ("sha256", "sha1")] {
        let site = Site::with(&[record("FA-10001", "abs")]);
        git(&site, &format!("init --bare --object-format={remote} remote.git"));
        site.write("casebook.toml", "[publish.pages]\ngit = 'remote.git'");
        site.write("gitconfig", format!("[init]\ndefaultObjectFormat = {preferred}"));
        for id in ["FA-10002", "FA-10003"] {
            site.add(&record(id, "abs"));
            Ran::of(
                site.command("publish pages --python off")
                    .env("GIT_CONFIG_GLOBAL", site.path("gitconfig")),
            )
            .ok();
        }
        assert_eq!(commits(&site), 2);
    }
}

fn members_get_no_branch_of_a_public_repository() {
    let site = repository();
    git(&site, "init --bare www/members.git");
    let config = site.read("casebook.toml") + "\n[publish.www]\nfolder = 'www'";
    for remote in ["origin", "./remote.git/", "remote", "www/members.git"] {
        site.write(
            "casebook.toml",
            format!(
                "{config}\n[publish.members]\ngit = '{remote}'\nbranch = 'members'\nprivate = true"
            ),
        );
        publish(&site, "members --edition member").fails().says("the public edition");
    }
    publish(&site, "pages").ok();
    site.write(
        "casebook.toml",
        "[publish.members]\ngit = 'origin'\nbranch = 'members'\nprivate = true",
    );
    publish(&site, "members --edition member")
        .fails()
        .says("gh-pages of this repository holds the public edition");
}

fn a_submodule_that_was_not_fetched_stops_a_publish() {
    let case = record("FA-20001", "other").to_string();
    for (submodule, file, content) in [
        ("content", "cases/a.json", &*case),
        ("content/cases", "a.json", &case),
        ("content/cases/more", "a.json", &case),
        ("static/media", "a.txt", "Text."),
    ] {
        let site = Site::empty();
        site.write(&format!("part/{file}"), content);
        site.write("whole/casebook.toml", "");
        if !"content/cases".starts_with(submodule) {
            site.write("whole/content/cases/own.json", record("FA-10001", "abs").to_string());
        }
        for line in [
            "-C part init",
            "-C part add .",
            "-C part commit -m part",
            "-C whole init",
            &format!("-C whole -c protocol.file.allow=always submodule add ../part {submodule}"),
            "-C whole add .",
            "-C whole commit -m whole",
            "clone whole clone",
        ] {
            git(&site, line);
        }
        publish(&site, "www --root whole").ok();
        let published = site.tree("www");
        let is_refused = || {
            let told = format!("clone/{submodule}: this git submodule has not been fetched");
            publish(&site, "www --root clone").fails().says(&told);
            assert_same(&published, &site.tree("www"));
        };
        is_refused();
        // Either of these is enough to know it by.
        for sign in [".git", ".gitmodules"] {
            std::fs::rename(site.path(&format!("clone/{sign}")), site.path("aside")).unwrap();
            is_refused();
            std::fs::rename(site.path("aside"), site.path(&format!("clone/{sign}"))).unwrap();
        }
        git(&site, "-C clone -c protocol.file.allow=always submodule update --init --recursive");
        std::fs::create_dir(site.path("clone/content/cases/empty")).unwrap();
        publish(&site, "www --root clone").ok().says("0 added, 0 changed, 0 removed");
    }
}

fn a_sparse_checkout_is_not_published() {
    let site = repository();
    site.write("content/cases/more/a.json", record("FA-20001", "other").to_string());
    for line in ["add content", "commit -m more", "sparse-checkout set content/cases/other"] {
        git(&site, line);
    }
    publish(&site, "./www").fails().says("leaves out content/cases/more/a.json");
    git(&site, "sparse-checkout disable");
    publish(&site, "./www").ok();
}
