use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Change {
    Add,
    Edit,
    Rename,
    Remove,
    Gate,
    Withdraw,
    Lines,
    Fixtures,
    HiddenChecks,
    Members,
    Template,
    Asset,
    Page,
    Config,
    Search,
    Interpreter,
    Binary,
    DeleteOutput,
    SneakyEdit,
    SneakyOutputEdit,
    DamageCache,
}
use Change::*;

const CHANGES: [Change; 21] = [
    Add,
    Edit,
    Rename,
    Remove,
    Gate,
    Withdraw,
    Lines,
    Fixtures,
    HiddenChecks,
    Members,
    Template,
    Asset,
    Page,
    Config,
    Search,
    Interpreter,
    Binary,
    DeleteOutput,
    SneakyEdit,
    SneakyOutputEdit,
    DamageCache,
];

struct World {
    site: Site,
    binary: PathBuf,
    pythons: &'static [&'static str],
    python: usize,
    search: bool,
}

fn case(n: usize) -> serde_json::Value {
    let id = format!("FA-{:05}", 997 + n % 8);
    let case = with_own_repair(record(&id, &format!("family-{}", n % 3)), &id);
    with(with(case, "/evaluation_group", "all"), "/category", format!("Category {}", n % 5))
}

/// Swaps a letter's case, keeping the file's size and modification time.
fn sneak(path: &std::path::Path, after: &str) {
    let (mut bytes, modified) =
        (fs::read(path).unwrap(), path.metadata().unwrap().modified().unwrap());
    if let Some(at) = memchr::memmem::find(&bytes, after.as_bytes()) {
        bytes[at + after.len()] ^= 0x20;
        fs::write(path, bytes).unwrap();
        File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    }
}

/// Changes a built-in template inside the binary, so that every page it renders differs.
fn with_another_template(mut binary: Vec<u8>) -> Vec<u8> {
    let places: Vec<_> = memchr::memmem::find_iter(&binary, "Skip to content").collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| binary[at..at + 4].copy_from_slice(b"Jump"));
    binary
}

impl World {
    fn pick(&self, folder: &str, n: usize, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let names: Vec<_> =
            self.site.tree(folder).into_keys().filter(|name| wanted(name)).collect();
        names.get(n % names.len().max(1)).map(|name| format!("{folder}/{name}"))
    }

    fn change(&mut self, change: Change, n: usize) {
        let site = &self.site;
        let existing = self.pick("content/cases", n, |name| name.contains("FA-"));
        let output = self.pick("public", n, |name| !name.starts_with('.')).unwrap();
        let rewrite = |file: &str, pointer: &str, value| {
            site.write(
                file,
                with(serde_json::from_str(&site.read(file)).unwrap(), pointer, value).to_string(),
            )
        };
        match (change, existing) {
            (Add, _)
                if self
                    .pick("content/cases", 0, |name| name.contains(case(n)["id"].as_str().unwrap()))
                    .is_none() =>
            {
                site.add(&case(n))
            }
            (Edit, Some(file)) => rewrite(
                &file,
                [
                    "/title",
                    "/abstract",
                    "/contract",
                    "/category",
                    "/family",
                    "/limitations",
                    "/visibility",
                ][n % 7],
                json!(format!("Text {n}")),
            ),
            (Rename, Some(file)) => {
                fs::rename(site.path(&file), site.path(&file.replace(".json", "-moved.json")))
                    .unwrap()
            }
            (Remove, Some(file)) => site.remove(&file),
            (Gate, Some(file)) => rewrite(
                &file,
                "/member_only",
                [json!({ "stages": ["fixed"] }), json!({ "fields": ["abstract"] }), json!(null)]
                    [n % 3]
                    .clone(),
            ),
            (Withdraw, Some(file)) => rewrite(&file, "/withdrawn", json!("Wrong.")),
            (SneakyEdit, Some(file)) => sneak(&site.path(&file), "\"root_cause\":\""),
            (Lines, _) => site.write(
                "content/cases/a.jsonl",
                (n % 3..4).map(|at| format!("{}\n", small(at, at / 2, n % 2))).collect::<String>(),
            ),
            (Fixtures, _) => site.edit(
                "content/cases/authored/fixtures.py",
                "    ],\n]",
                &format!("        ('more', [{n}], [{n}]),\n    ],\n]"),
            ),
            (HiddenChecks, _) => {
                let (family, row) =
                    [("gated", "('far', -99, 99),"), ("authored", "('far', [7, 65534], [7]),")]
                        [n % 2];
                site.write(&format!("content/hidden/{family}.py"), hidden_file(&row.repeat(n % 3)));
            }
            (Members, _) => {
                let action = ["add Wombat", "remove Quokka", "relink Quokka", "rekey"][n % 4];
                site.run(&format!("members {action}")).ok();
            }
            (Template, _) => site.write("templates/case/grid.html", format!("<p>Grid {n}</p>")),
            (Asset, _) => site.write("static/assets/site.css", format!("/* {n} */")),
            (Page, _) => site.write("content/pages/about.md", format!("# About {n}")),
            (Config, _) => {
                let settings = [
                    "title = 'Other'",
                    "base_url = 'https://example.org'",
                    "sign_in_url = '/in/{id}'",
                    "downloads.zip = false",
                    "",
                ];
                site.write("casebook.toml", settings[n % settings.len()]);
            }
            (Search, _) => self.search = !self.search,
            (Interpreter, _) => self.python = (self.python + 1) % self.pythons.len(),
            (Binary, _) => {
                site.write("patched", with_another_template(fs::read(BINARY).unwrap()));
                self.binary = site.path(&format!("casebook-{n}"));
                // A file written by this process could be held open by another test's fork, and not start.
                Ran::of(Command::new("install").arg(site.path("patched")).arg(&self.binary)).ok();
            }
            (DeleteOutput, _) => site.remove(&output),
            (SneakyOutputEdit, _) => sneak(&site.path(&output), ""),
            (DamageCache, _) => sneak(
                &site.path(&self.pick(".casebook", n, |name| !name.starts_with("runs")).unwrap()),
                "fa",
            ),
            _ => {}
        }
    }

    fn build(&self, site: &Site) -> Tree {
        let mut command = Command::new(&self.binary);
        command
            .args(["build", "--python", self.pythons[self.python]])
            .args((!self.search).then_some("--no-search"));
        Ran::of(command.current_dir(site.root())).ok();
        site.tree("public")
    }

    fn clean_build(&self) -> Tree {
        let clean = Site::empty();
        ["content", "templates", "static"]
            .iter()
            .for_each(|folder| clean.copy(&self.site.path(folder), folder));
        for file in ["casebook.toml", "members.toml", "members.key"] {
            clean.write(file, self.site.read(file));
        }
        self.build(&clean)
    }
}

/// Every kind of change, in a random order, some of them between the same two builds.
fn rebuilds_equal_clean_builds(rounds: u32, pythons: &'static [&'static str]) {
    let steps = (
        Just(CHANGES.to_vec()).prop_shuffle(),
        prop::collection::vec((0..1000usize, prop::bool::weighted(0.7)), CHANGES.len()),
    );
    let outcome = seeded(rounds).run(&steps.no_shrink(), |(changes, details)| {
        let site = Site::with(&(0..5).map(case).collect::<Vec<_>>());
        site.run("new authored --solver sequence-wraparound").ok();
        site.edit("content/cases/authored/case.md", "FA-01002", "FA-02000");
        site.write("casebook.toml", "");
        site.add(&gated("FA-03000", "gated"));
        site.write("content/hidden/gated.py", hidden_file("('far', -98, 98),"));
        site.run("members add Quokka").ok();
        let mut world = World { site, binary: BINARY.into(), pythons, python: 0, search: true };
        world.build(&world.site);
        for (change, (n, then_build)) in changes.into_iter().zip(details) {
            world.change(change, n);
            if then_build {
                assert_same(&world.build(&world.site), &world.clean_build());
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[cfg(unix)]
#[test]
fn a_rebuild_equals_a_clean_build() {
    rebuilds_equal_clean_builds(4, &["off"]);
}

#[test]
#[ignore = "needs two Pythons and the Linux sandbox"]
fn a_rebuild_equals_a_clean_build_across_interpreters() {
    rebuilds_equal_clean_builds(2, &["auto", "/usr/bin/python3", "off"]);
}

#[cfg(unix)]
#[test]
fn a_rebuild_touches_only_the_files_that_differ() {
    let site = Site::with(&[record("FA-10001", "abs"), record("FA-10002", "abs")]);
    let times = || -> Vec<_> {
        site.tree("public")
            .into_keys()
            .map(|name| {
                (site.path("public").join(&name).metadata().unwrap().modified().unwrap(), name)
            })
            .collect()
    };
    site.build("").ok();
    let before = times();
    site.build("").ok().says("0 verified anew, 0 rendered, 2 reused").says("0 written");
    site.remove(".casebook");
    site.build("").ok().says("2 rendered").says("0 written");
    assert_eq!(times(), before);

    let mut edited = record("FA-10002", "abs");
    set_source(&mut edited, "attempt", &program("return 0 - x"));
    site.add(&edited);
    site.build("").ok().says("1 verified anew, 2 rendered, 0 reused");
    let touched: Vec<_> =
        times().into_iter().filter(|file| !before.contains(file)).map(|(_, name)| name).collect();
    assert_eq!(
        touched,
        [
            ".casebook-manifest",
            "cases/fa-10/fa-10002.html",
            "cases/fa-10/fa-10002.json",
            "cases/fa-10/fa-10002.zip"
        ]
    );
}

#[cfg(unix)]
#[test]
fn caches_outlive_a_new_checkout_and_no_change_to_the_binary() {
    let (site, checkout) = (Site::sample(), Site::empty());
    site.build("").ok();
    checkout.copy(site.root(), ".");
    let copy = checkout.path("casebook");
    let build = || {
        Ran::of(Command::new(&copy).args(["build", "--python", "off"]).current_dir(checkout.root()))
            .ok()
    };
    let shell = |line: &str| Ran::of(Command::new("sh").args(["-c", line, BINARY]).arg(&copy)).ok();
    shell("cp \"$0\" \"$1\"");
    sneak(&checkout.path("public/cases/fa-78/fa-78011.html"), "");
    build().says(" 0 verified anew, 5 rendered, 54 reused").says("files: 1 written");
    assert_same(&checkout.tree("public"), &site.tree("public"));

    checkout.remove("public");
    build().says(" 0 verified anew").says(" 0 reused");
    shell("echo >> \"$1\"");
    build().never_says(" 0 verified anew").says(" 0 reused");
}

#[test]
fn an_index_of_several_parts_is_rebuilt_as_a_clean_one_is_built() {
    let site = archive((0..1100).map(|n| small(n, n, n % 3)));
    site.write("casebook.toml", "[downloads]\njson = false\nzip = false");
    site.build("").ok();
    site.add(&with(small(5000, 5000, 0), "/contract", "A numbat."));
    let files = site.tree("public/pagefind/fragment");
    site.build("").ok();
    let rebuilt = site.tree("public/pagefind");
    let kept = files.keys().filter(|name| rebuilt.contains_key(&format!("fragment/{name}")));
    assert!(kept.count() >= files.len() - 1);
    site.remove(".casebook");
    site.build("").ok().says("files: 0 written");
    assert_eq!(site.files_holding("public/pagefind", "numbat").len(), 2);
}

/// Pages are rendered as their mechanism is verified, before it is known which others are sound.
#[test]
fn a_case_that_fails_late_leaves_no_trace_in_its_neighbours() {
    let sound: Vec<_> = (1..6).map(|n| with(small(n, n, 0), "/evaluation_group", "all")).collect();
    let unsound = with(small(6, 6, 0), "/fixtures", json!([["a", [2, 65535], ["wrong"]]]));
    let site = Site::with(&sound);
    site.add(&with(unsound, "/evaluation_group", "all"));
    site.build("").fails();
    assert!(!site.has("public"));

    site.remove(".casebook");
    site.build("--keep-going").fails().says("FA-00006");
    let clean = Site::with(&sound);
    clean.build("").ok();
    assert_same(&site.tree("public"), &clean.tree("public"));
}
