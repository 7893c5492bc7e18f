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
fn member_output_stays_out_of_a_public_target_even_before_its_first_publish() {
    let site = Site::with(&[gated("FA-10001", "abs")]);
    let members = |place: &str| format!("[publish.members]\n{place}\nprivate = true\n");
    let nested = members("folder = 'www/members'");
    for config in [
        format!("{nested}[publish.www]\nfolder = './www/'"),
        members("s3 = 's3://cases/site/members'") + "[publish.www]\ns3 = 's3://cases/site/'",
    ] {
        site.write("casebook.toml", config);
        publish(&site, "members --edition member")
            .fails()
            .says("`www`, which holds the public edition");
    }
    site.write("casebook.toml", "[publish.www]\nfolder = 'www'");
    for command in ["build", "export"] {
        site.run(&format!("{command} --python off --edition member --out www/all"))
            .fails()
            .says("public edition");
    }
    assert!(!site.has("www"));

    site.write("casebook.toml", &nested);
    publish(&site, "members --edition member").ok();
    publish(&site, "./www").fails().says("members/ in the target holds the member edition");
    site.remove("www");
    publish(&site, "./www").ok();
    publish(&site, "members --edition member").fails().says("folder of the public edition");
}
