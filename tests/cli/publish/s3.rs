use std::process::{Command, Stdio};

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::{ObjectStore, ObjectStoreExt};

use crate::support::*;

const KEYS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "test-key-id"), ("AWS_SECRET_ACCESS_KEY", "test-secret-key")];

/// SeaweedFS on loopback, with one bucket.
struct Server {
    home: Site,
    ports: [u16; 8],
    process: Option<Running>,
}

impl Server {
    fn new() -> Self {
        let mut server = Self { home: Site::empty(), ports: free_ports(), process: None };
        let credentials = serde_json::json!([{ "accessKey": KEYS[0].1, "secretKey": KEYS[1].1 }]);
        let identities = serde_json::json!({ "identities": [
            { "name": "publisher", "credentials": credentials, "actions": ["Admin"] },
            { "name": "anonymous", "actions": ["Read"] },
        ] });
        server.home.write("s3.json", identities.to_string());
        server.start();
        server
    }

    fn start(&mut self) {
        let mut weed = Command::new("weed");
        weed.args("server -ip=127.0.0.1 -dir=. -s3 -s3.config=s3.json -s3.port.iceberg=0 -master.telemetry=false -master.peers=none".split(' '));
        weed.args([
            "-master.volumeSizeLimitMB=64",
            "-volume.max=40",
            "-volume.minFreeSpace=0",
            "-volume.preStopSeconds=0",
        ]);
        weed.args(["filer", "s3"].map(|part| {
            format!("-{part}.localSocket={}", self.home.path(part).with_extension("sock").display())
        }));
        for (part, ports) in ["s3", "master", "volume", "filer"].iter().zip(self.ports.chunks(2)) {
            weed.args([
                format!("-{part}.port={}", ports[0]),
                format!("-{part}.port.grpc={}", ports[1]),
            ]);
        }
        self.process = Some(Running::start(
            weed.current_dir(self.home.root()).stdout(Stdio::null()).stderr(Stdio::null()),
        ));
        eventually(|| is_listening(self.ports[0]));
        // An administrator's first write makes the bucket.
        eventually(|| {
            block_on(self.client().put(&"site/theirs.txt".into(), "not ours".into())).is_ok()
        });
    }

    fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.ports[0])
    }

    fn client(&self) -> AmazonS3 {
        #[expect(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = AmazonS3Builder::new()
            .with_endpoint(self.endpoint())
            .with_allow_http(true)
            .with_bucket_name("cases");
        builder.with_access_key_id(KEYS[0].1).with_secret_access_key(KEYS[1].1).build().unwrap()
    }

    fn get(&self, path: &str) -> Response {
        get(self.ports[0], &format!("/cases/site/{path}"), "Host: 127.0.0.1")
    }

    /// The site that the bucket holds. The file that is not ours must be there too.
    fn tree(&self) -> Tree {
        let listed: Vec<_> =
            block_on(async { self.client().list(Some(&"site".into())).try_collect().await })
                .unwrap();
        let paths =
            listed.iter().map(|object| object.location.as_ref().strip_prefix("site/").unwrap());
        let mut files: Tree = paths.map(|path| (path.into(), self.get(path).bytes)).collect();
        assert_eq!(files.remove("theirs.txt").unwrap(), b"not ours");
        served(files)
    }

    fn publish(&self, site: &Site, arguments: &str) -> Command {
        let mut command = site.command(&format!("publish --python off {arguments}"));
        command.env_clear().envs(KEYS).env("AWS_ENDPOINT_URL", self.endpoint());
        command
    }
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

fn set_cases(site: &Site, numbers: std::ops::Range<usize>) {
    site.write(
        "content/cases/all.jsonl",
        numbers.map(|n| format!("{}\n", small(n, n / 20, 0))).collect::<String>(),
    );
}

#[test]
#[ignore = "needs SeaweedFS"]
fn a_bucket_gets_the_site_with_its_headers() {
    let (server, site) = (Server::new(), Site::empty());
    set_cases(&site, 0..400);
    let publish = |arguments: &str| Ran::of(&mut server.publish(&site, arguments));
    Ran::of(server.publish(&site, "s3://cases/site").env("AWS_SECRET_ACCESS_KEY", "wrong-secret"))
        .fails()
        .never_says("wrong-secret")
        .never_says(KEYS[0].1);
    publish("s3://cases/site --dry-run").ok();
    assert!(server.tree().is_empty());
    publish("s3://cases/site/").ok();
    let files = served(site.tree("public"));
    assert!(files.len() > 1200);
    assert_same(&server.tree(), &files);
    publish("s3://cases/site").ok().says("0 added, 0 changed, 0 removed");
    assert!(KEYS.iter().all(|(_, secret)| site.files_holding("", secret).is_empty()));

    let stylesheet = files.keys().find(|path| path.ends_with(".css")).unwrap();
    for (path, kind, caching) in [
        ("index.html", "text/html; charset=utf-8", "public, max-age=0, must-revalidate"),
        ("cases/fa-00/fa-00001.zip", "application/zip", "public, max-age=0, must-revalidate"),
        (stylesheet, "text/css; charset=utf-8", "public, max-age=31536000, immutable"),
    ] {
        let head = server.get(path).head;
        assert!(
            head.contains(&format!("content-type: {kind}"))
                && head.contains(&format!("cache-control: {caching}")),
            "{head}"
        );
    }
    site.write(
        "casebook.toml",
        "[publish.live]\ns3 = 's3://cases/site'\ncache_control = 'max-age=60'",
    );
    let is_hashed = |path: &&String| path.starts_with("assets/");
    let hashed = files.keys().filter(is_hashed).count();
    publish("live").ok().says(&format!("0 removed, {hashed} unchanged"));
    assert!(server.get("index.html").head.contains("cache-control: max-age=60"));
    set_cases(&site, 0..5);
    publish("live --allow-removals").ok();
    assert_same(&server.tree(), &served(site.tree("public")));
}

#[test]
#[ignore = "needs SeaweedFS"]
fn an_interrupted_publish_leaves_a_working_site_and_the_next_finishes() {
    let (mut server, site) = (Server::new(), Site::empty());
    let arguments = "s3://cases/site --allow-removals";
    set_cases(&site, 0..20);
    Ran::of(&mut server.publish(&site, arguments)).ok();

    for (first, stop_the_server) in [(1000, false), (2000, true)] {
        set_cases(&site, first..first + 500);
        site.write("static/assets/site.css", format!("/* {first} */"));
        let mut client = Running::start(
            server.publish(&site, arguments).stdout(Stdio::null()).stderr(Stdio::null()),
        );
        let shard = format!("site/cases/fa-0{}", first / 1000).into();
        eventually(|| {
            block_on(async { server.client().list(Some(&shard)).try_next().await })
                .unwrap()
                .is_some()
        });
        if stop_the_server {
            server.process = None;
            assert_eq!(client.0.wait().unwrap().code(), Some(1));
            server.start();
        }
        drop(client);
        assert!(crawl(&server.tree()).contains("cases/fa-00/fa-00019.html"));
    }
    set_cases(&site, 2400..2450);
    Ran::of(&mut server.publish(&site, arguments)).ok();
    assert_same(&server.tree(), &served(site.tree("public")));
}

#[test]
#[ignore = "needs SeaweedFS"]
fn text_can_be_gzipped_and_members_stay_out() {
    let (server, site) = (Server::new(), Site::with(&[gated("FA-10001", "abs")]));
    let publish = |arguments: &str| Ran::of(&mut server.publish(&site, arguments));
    publish("s3://cases/site").ok();
    site.write("casebook.toml", "[publish.live]\ns3 = 's3://cases/site'\ngzip = true");
    publish("live").ok();
    publish("live").ok().says("0 added, 0 changed");
    let fetch = |path: &str| {
        get(
            server.ports[0],
            &format!("/cases/site/{path}"),
            "Host: 127.0.0.1\r\nAccept-Encoding: gzip",
        )
    };
    let page = fetch("index.html");
    assert!(page.head.contains("content-encoding: gzip") && page.head.contains("text/html"));
    assert_eq!(
        read_all(flate2::read::GzDecoder::new(&page.bytes[..])),
        site.read("public/index.html").as_bytes()
    );
    assert!(fetch(&case_path("FA-10001", "zip")).bytes.starts_with(b"PK"));

    let members = |prefix| {
        site.write(
            "casebook.toml",
            format!("[publish.members]\ns3 = 's3://cases/{prefix}'\nprivate = true"),
        )
    };
    members("site/deep/members");
    publish("members --edition member").fails().says("lies inside /site/");
    members("other/members");
    publish("members --edition member").ok();
    publish("s3://cases/other").fails().says("members/ in the target holds the member edition");
}
