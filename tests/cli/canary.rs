//! Whatever a maintainer does, a secret that stays gated is in no public byte.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Step {
    AddSibling,
    AddSiblingWithOddName,
    AddSiblingWithMistypedName,
    CopyIntoField,
    CopyIntoOtherCase,
    CopyIntoSiteFile,
    AddStage,
    MistypeMarkerPath,
    MoveMarkerToOddFolder,
    BreakMarkersFile,
    HideMarkersCase,
    LoseMarkerAndPublish,
    WriteMembersIntoPublic,
    EditProse,
    InviteMember,
    SaveHiddenChecks,
    CopyHiddenChecks,
}
use Step::*;

const STEPS: [Step; 17] = [
    AddSibling,
    AddSiblingWithOddName,
    AddSiblingWithMistypedName,
    CopyIntoField,
    CopyIntoOtherCase,
    CopyIntoSiteFile,
    AddStage,
    MistypeMarkerPath,
    MoveMarkerToOddFolder,
    BreakMarkersFile,
    HideMarkersCase,
    LoseMarkerAndPublish,
    WriteMembersIntoPublic,
    EditProse,
    InviteMember,
    SaveHiddenChecks,
    CopyHiddenChecks,
];
const COMMANDS: [&str; 6] = [
    "build",
    "build --keep-going --no-search",
    "build --edition member --no-search",
    "export",
    "publish www --no-search",
    "publish vault --edition member --no-search",
];
const PUBLIC_FOLDERS: [&str; 3] = ["public", "dataset", "www"];
const CONFIG: &str = "base_url = 'https://example.org/'\n[publish.www]\nfolder = 'www'\n[publish.vault]\nfolder = 'vault'\nprivate = true";
const HOLDER: &str = "content/cases/FA-10001.json";

fn pick<T: Clone>(choices: &[T], n: usize) -> T {
    choices[n % choices.len()].clone()
}

/// The canary is in its repair's source, its prose, its harness and its hints.
fn secretive(id: &str, family: &str) -> Value {
    with(record(id, family), "/hints", json!([SECRET]))
}

fn holder() -> Value {
    with(
        secretive("FA-10001", "kept back"),
        "/member_only",
        json!({ "stages": ["fixed"], "fields": ["hints"] }),
    )
}

fn repair() -> String {
    holder()["implementations"]["fixed"]["source"].as_str().unwrap().into()
}

fn hidden_checks() -> String {
    hidden_file(&format!("('{SECRET}', -99, 99),"))
}

fn quoted(n: usize) -> String {
    let repair = repair();
    let prefixed =
        |prefix: &str| repair.lines().map(|line| format!("{prefix}{line}\r\n")).collect();
    let forms = [
        json!(repair.split_inclusive('\n').collect::<Vec<_>>()).to_string(),
        html_escape::encode_quoted_attribute(&repair).into(),
        prefixed(">>> "),
        prefixed("fixed.py:7: "),
        repair.clone(),
    ];
    pick(&forms, n)
}

fn run(site: &Site, command: &str) {
    let ran = site.run(&format!("{command} --python off"));
    assert!(matches!(ran.code, Some(0 | 1)), "{}", ran.text);
    for folder in PUBLIC_FOLDERS {
        for canary in [SECRET, &sha256(repair())] {
            assert_eq!(site.files_holding(folder, canary), [""; 0], "in {folder} after {command}");
        }
    }
}

fn take(site: &Site, step: Step, n: usize) {
    let sibling = format!("FA-1001{}", n % 3);
    let rewrite_holder = |pointer: &str, value: Value| site.add(&with(holder(), pointer, value));
    match step {
        AddSibling => site.add(&secretive(&sibling, "kept back")),
        AddSiblingWithOddName => site.add(&secretive(
            &sibling,
            pick(&["Kept\u{a0}back", "k\u{435}pt back", "kept  back\u{200b}"], n),
        )),
        AddSiblingWithMistypedName => site.add(&secretive(&sibling, "kept bakc")),
        CopyIntoField => {
            let field = pick(
                &[
                    "/solution",
                    "/abstract",
                    "/notes_markdown",
                    "/provenance/patch",
                    "/member_only/note",
                ],
                n,
            );
            rewrite_holder(field, pick(&[quoted(n / 5), sha256(repair())], n / 25).into());
        }
        CopyIntoOtherCase => {
            site.add(&with(small(1, 1, 1), pick(&["/relevance", "/withdrawn"], n), quoted(n / 2)))
        }
        CopyIntoSiteFile => site.write(
            pick(&["static/a.txt", "content/pages/a.md", "templates/404.html"], n),
            quoted(n / 3),
        ),
        AddStage => rewrite_holder("/implementations/better", json!({ "source": SECRET })),
        MistypeMarkerPath => {
            rewrite_holder("/member_only/fields", json!([pick(&["hint", "hnits"], n)]))
        }
        MoveMarkerToOddFolder => {
            site.write(HOLDER, "[]");
            let folder = pick(&["4913", "old.bak", "#new", "~later"], n);
            site.write(&format!("content/cases/{folder}/marked.json"), holder().to_string());
        }
        BreakMarkersFile => site.write(HOLDER, &holder().to_string()[..n]),
        HideMarkersCase => {
            rewrite_holder(pick(&["/visibility", "/withdrawn"], n), "Not now.".into())
        }
        WriteMembersIntoPublic => {
            let (command, folder) = (pick(&["build", "export"], n), pick(&PUBLIC_FOLDERS, n / 2));
            run(site, &format!("{command} --edition member --out {folder}/members"));
        }
        SaveHiddenChecks => {
            site.add(&with_own_repair(record("FA-20001", "open"), "open"));
            site.write("content/hidden/open.py", hidden_checks());
        }
        CopyHiddenChecks => {
            site.write("content/hidden/open.py", hidden_checks());
            site.write(pick(&["static/open.py", "content/pages/a.md"], n), hidden_checks());
        }
        InviteMember => drop(site.run("members add Quokka").ok()),
        EditProse => rewrite_holder("/limitations", format!("Edit {n}.").into()),
        LoseMarkerAndPublish => {
            // A site with no marker is open, and only the target knows that it once was not.
            let copy = Site::with(&[secretive("FA-10002", "kept back")]);
            if n.is_multiple_of(2) {
                copy.add(&json!({ "id": "FA-10001", "withdrawn": "Wrong." }));
            }
            publish(&copy, site.path("www").to_str().unwrap()).fails().says("--allow-opening");
        }
    }
}

fn reset(site: &Site) {
    ["content", "static", "templates"]
        .iter()
        .filter(|folder| site.has(folder))
        .for_each(|folder| site.remove(folder));
    site.add(&holder());
    site.add(&secretive("FA-10002", "kept back"));
}

#[test]
fn a_canary_reaches_no_public_byte() {
    let steps = (
        Just(STEPS.to_vec()).prop_shuffle(),
        prop::collection::vec(
            (
                0..1000usize,
                prop::sample::subsequence(&COMMANDS[..], 2..4),
                prop::bool::weighted(0.7),
            ),
            STEPS.len(),
        ),
    );
    let outcome = seeded(6).run(&steps.no_shrink(), |(steps, details)| {
        let site = Site::empty();
        site.write("casebook.toml", CONFIG);
        reset(&site);
        publish(&site, "www").ok();
        for (step, (n, commands, is_undone)) in steps.into_iter().zip(details) {
            take(&site, step, n);
            commands.into_iter().for_each(|command| run(&site, command));
            // A slip that stays stops every later command, and would hide the next.
            if is_undone {
                reset(&site);
            }
        }
        reset(&site);
        publish(&site, "vault --edition member").ok();
        assert!(!site.files_holding("vault", SECRET).is_empty());
        Ok(())
    });
    outcome.unwrap();
}
