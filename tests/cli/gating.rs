use serde_json::json;

use crate::support::*;

const NOWHERE: [&str; 0] = [];

#[test]
fn one_marker_gates_the_whole_family() {
    let site = Site::with(&[
        gated("FA-10001", "abs"),
        record("FA-10002", "abs"),
        record("FA-10003", " ABS "),
    ]);
    site.write(
        "casebook.toml",
        "sign_in_url = 'https://members.example.org/in?next=/{path}&case={id}'",
    );
    site.build("").ok();
    let digest =
        record("FA-1", "abs")["implementations"]["fixed"]["sha256"].as_str().unwrap().to_owned();
    assert_eq!(site.files_holding("public", SECRET), NOWHERE);
    assert_eq!(site.files_holding("public", &digest), NOWHERE);
    assert_eq!(site.json("FA-10002")["member_only"]["stages"], json!(["fixed"]));
    let page = site.page("FA-10002");
    assert_eq!(page.attributes("[data-stage]", "data-stage"), ["broken", "attempt"]);
    assert_eq!(page.texts(".grid thead th").len(), 3);
    assert_eq!(page.texts(".summary h2"), ["Root cause", "The failure"]);
    let marker = page.text("[data-member-only=fixed]");
    assert!(
        ["3 recorded checks", "share one repair", "invitation"]
            .iter()
            .all(|words| marker.contains(words))
    );
    let link = "https://members.example.org/in?next=/cases/fa-10/fa-10002.html&case=FA-10002";
    assert_eq!(page.attributes("[data-member-only] a", "href"), [link]);
    assert!(page.text("[type='application/ld+json']").contains(r#""isAccessibleForFree":false"#));
}

#[test]
fn a_case_that_turns_gated_leaves_nothing_behind() {
    let site = Site::with(&[record("FA-10001", "abs"), record("FA-10002", "abs")]);
    site.build("").ok();
    assert!(site.files_holding("public", SECRET).contains(&case_path("FA-10001", "zip")));
    site.add(&gated("FA-10002", "abs"));
    site.build("").ok();
    assert_eq!(site.files_holding("public", SECRET), NOWHERE);
}

#[test]
fn further_fields_are_withheld_everywhere_even_from_a_template() {
    let mut case = record("FA-10001", "abs");
    for field in ["abstract", "contract", "evaluation_group"] {
        case[field] = SECRET.into();
    }
    case["hints"] = json!([{ "Text": SECRET, "cost": 1 }]);
    case["member_only"] = json!({ "stages": ["Fixed"], "fields": ["abstract", "contract", "evaluation_group", "hints.text"] });
    let site = Site::with(&[case]);
    site.build("").ok();
    assert_eq!(site.files_holding("public", SECRET), NOWHERE);
    assert_eq!(site.json("FA-10001")["hints"], json!([{ "cost": 1 }]));
    Site::with(&[site.json("FA-10001")]).build("").ok();
    site.write("templates/case.html", "{{ __tera_context }}");
    site.build("").ok();
    assert!(site.read("public/cases/fa-10/fa-10001.html").contains("The sign is kept."));
    assert_eq!(site.files_holding("public", SECRET), NOWHERE);
}

#[test]
fn the_member_edition_is_whole_and_not_indexed() {
    let stripped = without(
        gated("FA-10003", "published"),
        &["/implementations/fixed", "/verification/fixed", "/repair"],
    );
    let site = Site::with(&[
        gated("FA-10001", "abs"),
        with(record("FA-10002", "other"), "/visibility", "draft"),
        stripped,
    ]);
    site.build("").ok();
    site.build("--edition member").ok();
    assert_eq!(site.files_holding("public", "FA-10002"), NOWHERE);
    let page = |id| Page::of(&site.read(&format!("members/{}", case_path(id, "html"))));
    assert!(page("FA-10001").source("fixed").contains(SECRET));
    assert_eq!(page("FA-10002").attributes("meta[name=robots]", "content"), ["noindex"]);
    assert_eq!(page("FA-10003").texts("[data-member-only]").len(), 1);
}

#[test]
fn neither_edition_goes_into_the_others_folder() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    site.build("--edition member --out public").fails().says("folder of the public edition");
    site.build("--out members").fails().says("folder of the member edition");
    site.build("--out www").ok();
    site.build("--edition member --out www").fails().says("folder of the public edition");
    site.build("--edition member --out www/private").fails().says("folder of the public edition");
    assert_eq!(site.files_holding("www", SECRET), NOWHERE);
    assert!(!site.has("public") && !site.has("members"));
    site.run("publish --python off live").ok();
    site.build("--edition member --out live/all").fails().says("folder of the public edition");
}

#[test]
fn a_marker_that_is_not_understood_frees_nothing() {
    let markers = [
        ("/member_only", json!({ "stages": ["fixd"] })),
        ("/member_only", json!({ "stage": ["fixed"] })),
        ("/member_only", json!({ "stages": "fixed" })),
        ("/member_only", json!({ "fields": ["title"] })),
        ("/member_only", json!(true)),
        ("/member_only", json!({ "fields": ["implementation.fixed"] })),
        ("/member_only", json!({ "fields": ["fixed"] })),
        ("/Visibility", json!("private")),
        ("/visiblity", json!("private")),
        ("/members_only", json!({ "stages": ["fixed"] })),
    ];
    for (key, marker) in markers {
        let other = without(
            record("FA-10003", "other"),
            &["/implementations/fixed", "/repair", "/harness"],
        );
        let site = Site::with(&[
            with(record("FA-10001", "abs"), key, marker),
            record("FA-10002", "abs"),
            other,
        ]);
        let cause = if key == "/member_only" { "marker cannot be applied" } else { "looks like" };
        site.build("--keep-going").fails().says(cause);
        assert!(site.has("public/cases/fa-10/fa-10003.html"));
        assert_eq!(site.files_holding("public", SECRET), NOWHERE);
    }
}

#[test]
fn a_skipped_case_still_gates_its_siblings() {
    for skipped in [
        without(gated("FA-10001", "abs"), &["/title"]),
        with(gated("FA-10001", "abs"), "/checks", 9),
    ] {
        let site = Site::with(&[skipped, record("FA-10002", "abs")]);
        site.build("--keep-going").fails();
        assert_eq!(site.page("FA-10002").texts("[data-member-only]").len(), 1);
        assert_eq!(site.files_holding("public", SECRET), NOWHERE);
    }
}

#[test]
fn unknown_markers_stop_all_public_output() {
    let wrapped = json!({ "cases": [gated("FA-10001", "abs")] }).to_string();
    for text in ["{\"id\": ", &wrapped] {
        let site = Site::with(&[record("FA-10002", "abs")]);
        site.write("content/cases/unknown.json", text);
        site.build("--keep-going").fails().says("markers are unknown");
        assert!(!site.has("public"));
        site.build("--keep-going --edition member").fails();
        assert!(site.has("members/cases/fa-10/fa-10002.html"));
    }
}

#[test]
fn a_solvers_repair_is_withheld_wherever_one_family_gates_it() {
    let fixtures = json!([["straggler", [65535, 0, 65535], [65535, 0]]]);
    let site = Site::with(&[solver_record("FA-10001", "sequence-wraparound", fixtures.clone())]);
    site.build("").ok();
    assert_ne!(site.files_holding("public", "wrapping_sub"), NOWHERE);
    let hidden =
        with(solver_record("FA-10002", "sequence-wraparound", fixtures), "/visibility", "private");
    site.add(&with(hidden, "/member_only", json!({ "stages": ["fixed"] })));
    site.build("").ok();
    assert_eq!(site.files_holding("public", "wrapping_sub"), NOWHERE);
    assert_eq!(site.page("FA-10001").texts("[data-member-only]").len(), 1);
}

#[test]
fn every_open_repair_beside_a_gated_one_is_warned_of() {
    let site = Site::empty();
    for group in 0..8 {
        let (gated_id, open_id) = (format!("FA-1000{group}"), format!("FA-2000{group}"));
        for case in
            [gated(&gated_id, &gated_id), with_own_repair(record(&open_id, &open_id), "open")]
        {
            site.add(&with(
                with(case, "/evaluation_group", group.to_string()),
                "/provenance/generated_at",
                "soon",
            ));
        }
    }
    let ran = site.build("").ok().says("… and 11 more");
    assert_eq!(ran.text.matches("in the same evaluation group is gated").count(), 8);
}

#[test]
fn a_marker_is_not_lost_to_a_name() {
    let site = Site::empty();
    for (at, folder) in ["4913", "old.bak", "#drafts#", "~new"].iter().enumerate() {
        site.write(
            &format!("content/cases/{folder}/#{at}.json"),
            gated(&format!("FA-1000{at}"), &format!("café-{at}")).to_string(),
        );
        let sibling =
            record(&format!("FA-2000{at}"), &format!("\u{200b}c\u{430}fe\u{301}\u{2011}{at}"));
        site.add(&with_own_repair(sibling, "quokka"));
    }
    site.build("").ok().says("8 cases");
    assert_eq!(site.files_holding("public", "quokka"), NOWHERE);
}

#[test]
fn a_marker_needs_a_family_even_on_a_withdrawn_case() {
    let site = Site::with(&[
        json!({ "id": "FA-10001", "withdrawn": "Wrong.", "member_only": { "stages": ["fixed"] } }),
    ]);
    for command in ["build", "check", "export"] {
        site.run(&format!("{command} --python off")).fails().says("no `family` for it to gate");
    }
}

#[test]
fn a_numbered_path_through_deep_lists_is_withheld() {
    let nested = (0..60).fold(json!(SECRET), |inner, _| json!([inner]));
    let marker = json!({ "stages": ["fixed"], "fields": [format!("extra{}", ".0".repeat(50))] });
    let site = Site::with(&[with(
        with(record("FA-10001", "abs"), "/extra", nested),
        "/member_only",
        marker,
    )]);
    site.build("").ok();
    assert_eq!(site.files_holding("public", SECRET), NOWHERE);
}
