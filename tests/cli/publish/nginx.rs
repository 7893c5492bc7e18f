use std::path::Path;
use std::process::Command;

use crate::support::*;

/// `member:sesame`
const SIGNED_IN: &str = "Authorization: Basic bWVtYmVyOnNlc2FtZQ==";

#[test]
#[ignore = "needs nginx"]
fn the_sign_in_link_lands_on_the_same_case_behind_a_login() {
    let (site, [port]) = (Site::with(&[gated("FA-10001", "abs")]), free_ports());
    let (root, origin) = (site.root().to_str().unwrap(), format!("http://127.0.0.1:{port}"));
    site.write(
        "casebook.toml",
        format!(
            "base_url = '{origin}'\nmember_base_url = '{origin}/members'\nsign_in_url = '{origin}/members/{{path}}'\n\
             [publish.www]\nfolder = 'srv/public'\n[publish.members]\nfolder = 'srv/members'\nprivate = true"
        ),
    );
    publish(&site, "www").ok();
    publish(&site, "members --edition member").ok();

    // The guide's own recipe, moved to this folder and port.
    let recipe =
        std::fs::read_to_string(Path::new(REPOSITORY).join("docs/examples/nginx.conf")).unwrap();
    let server = recipe
        .replace("/srv/casebook", &format!("{root}/srv"))
        .replace("listen 80;", &format!("listen 127.0.0.1:{port};"));
    site.write("srv/members.htpasswd", "member:{PLAIN}sesame\n");
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|name| format!("{name}_temp_path {root}/tmp;"))
        .concat();
    site.write("nginx.conf", format!("daemon off; master_process off; pid nginx.pid; events {{}}\nhttp {{ access_log off; {temporary}\n{server} }}"));
    let _nginx = Running::start(Command::new("nginx").args([
        "-p",
        root,
        "-c",
        "nginx.conf",
        "-e",
        "error.log",
    ]));
    eventually(|| is_listening(port));

    let public = get(port, "/cases/fa-10/fa-10001.html", "Accept: */*");
    let policy =
        std::fs::read_to_string(Path::new(REPOSITORY).join("src/publish/csp.txt")).unwrap();
    assert!(
        public.status == 200
            && !public.body.contains(SECRET)
            && public.head.contains(policy.trim())
    );
    let link = Page::of(&public.body).attributes("[data-member-only] a", "href").remove(0);
    let path = link.strip_prefix(&origin).unwrap();
    for guarded in
        [path, "/members/cases/fa-10/fa-10001.json", "/members/pagefind/pagefind-entry.json"]
    {
        assert_eq!(
            (get(port, guarded, "Accept: */*").status, get(port, guarded, SIGNED_IN).status),
            (401, 200)
        );
    }
    assert!(Page::of(&get(port, path, SIGNED_IN).body).source("fixed").contains(SECRET));
    assert_eq!(get(port, "/members.htpasswd", "Accept: */*").status, 404);
    assert!(get(port, "/no/such/page", "Accept: */*").body.contains("nothing at this address"));
}
