//! What a real S3 server cannot be made to do on demand, from a stand-in on loopback.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::support::*;

const LISTED: &str = "<LastModified>2026-01-01T00:00:00Z</LastModified>";

#[derive(Default)]
struct Bucket {
    objects: Tree,
    slow_upload: Option<Duration>,
    session_tokens: usize,
    refuses_cases: bool,
}

/// It has no bulk delete.
struct StandIn {
    port: u16,
    bucket: Arc<Mutex<Bucket>>,
}

impl StandIn {
    fn start(bucket: Bucket) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (port, bucket) = (listener.local_addr().unwrap().port(), Arc::new(Mutex::new(bucket)));
        let app = axum::Router::new().fallback(answer).with_state(bucket.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::spawn(move || {
            runtime.block_on(async {
                axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await
            })
        });
        Self { port, bucket }
    }

    fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn publish(&self, site: &Site, variables: &[(&str, &str)]) -> Ran {
        site.write(
            "casebook.toml",
            format!("[publish.live]\ns3 = 's3://cases/site'\nendpoint = '{}'", self.endpoint()),
        );
        let mut command = site.command("publish live --python off --no-search");
        command.env_clear().envs([("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "key")]);
        Ran::of(command.envs(variables.iter().copied()))
    }

    fn has(&self, key: &str) -> bool {
        self.bucket.lock().unwrap().objects.contains_key(key)
    }
}

async fn answer(State(bucket): State<Arc<Mutex<Bucket>>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let key = head.uri.path().strip_prefix("/cases/").unwrap_or_default().to_owned();
    let delay = bucket.lock().unwrap().slow_upload.filter(|_| key.ends_with("large.bin"));
    tokio::time::sleep(delay.unwrap_or_default()).await;
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();

    let mut bucket = bucket.lock().unwrap();
    bucket.session_tokens += usize::from(head.headers.contains_key("x-amz-security-token"));
    match (head.method, bucket.objects.get(&key)) {
        (Method::GET, _) if key.is_empty() => {
            let listed = |(key, bytes): (&String, &Vec<u8>)| {
                format!("<Contents><Key>{key}</Key><Size>{}</Size>{LISTED}</Contents>", bytes.len())
            };
            format!(
                "<ListBucketResult>{}</ListBucketResult>",
                bucket.objects.iter().map(listed).collect::<String>()
            )
            .into_response()
        }
        (Method::GET, Some(bytes)) => ([("etag", "0")], bytes.clone()).into_response(),
        (Method::PUT, _) if bucket.refuses_cases && key.contains("cases/") => {
            StatusCode::FORBIDDEN.into_response()
        }
        (Method::PUT, _) => {
            bucket.objects.insert(key, body.into());
            [("etag", "0")].into_response()
        }
        (Method::DELETE, Some(_)) => {
            bucket.objects.remove(&key);
            StatusCode::NO_CONTENT.into_response()
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

#[test]
fn a_targets_own_endpoint_wins_and_an_empty_variable_is_no_value() {
    let [own, other] = [(); 2].map(|()| StandIn::start(Bucket::default()));
    let site = Site::with(&[record("FA-10001", "abs")]);
    let elsewhere = other.endpoint();
    let empty = [
        "AWS_SESSION_TOKEN",
        "AWS_REGION",
        "AWS_DEFAULT_REGION",
        "AWS_ENDPOINT_URL",
        "AWS_ALLOW_HTTP",
    ];
    let mut variables = empty.map(|name| (name, "")).to_vec();
    variables.push(("AWS_ENDPOINT_URL_S3", &elsewhere));
    own.publish(&site, &variables).ok();
    assert!(own.has("site/index.html") && other.bucket.lock().unwrap().objects.is_empty());
    assert_eq!(own.bucket.lock().unwrap().session_tokens, 0);
    own.publish(&site, &[("AWS_SECRET_ACCESS_KEY", "")])
        .fails()
        .says("there are no S3 credentials");
}

#[test]
fn keys_that_the_library_cannot_spell_are_left_alone() {
    let odd = ["site/a//b.txt", "site/../c", "site/folder/", "site/bell&#x7;"];
    let objects = odd.iter().map(|key| (key.to_string(), b"theirs".to_vec())).collect();
    let (server, site) = (
        StandIn::start(Bucket { objects, ..Bucket::default() }),
        Site::with(&[record("FA-10001", "abs")]),
    );
    server.publish(&site, &[]).ok();
    server.publish(&site, &[]).ok().says("0 added, 0 changed");
    assert!(odd.iter().all(|key| server.has(key)));
}

#[test]
fn a_bulk_delete_that_is_not_found_is_a_failure() {
    let server = StandIn::start(Bucket::default());
    let (site, page) = (Site::with(&[record("FA-10001", "abs")]), "site/cases/fa-10/fa-10001.html");
    server.publish(&site, &[]).ok();
    site.remove("content/cases/FA-10001.json");
    server.publish(&site, &[]).fails().says("they are still served");
    assert!(server.has(page));
    server.publish(&site, &[("AWS_DISABLE_BULK_DELETE", "true")]).ok();
    assert!(!server.has(page));
}

#[test]
#[ignore = "takes over half a minute"]
fn a_large_file_may_take_its_time() {
    let server =
        StandIn::start(Bucket { slow_upload: Some(Duration::from_secs(33)), ..Bucket::default() });
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write("static/large.bin", vec![b'.'; 100_000]);
    server.publish(&site, &[]).ok();
    assert!(server.has("site/large.bin"));
}

#[test]
fn an_opening_that_failed_is_told_again() {
    let (server, site) = (
        StandIn::start(Bucket::default()),
        Site::with(&[gated("FA-10001", "abs"), record("FA-10002", "abs")]),
    );
    server.publish(&site, &[]).ok();
    site.add(&record("FA-10001", "abs"));
    server.bucket.lock().unwrap().refuses_cases = true;
    server.publish(&site, &[]).fails().says("cannot upload");
    server.bucket.lock().unwrap().refuses_cases = false;
    site.remove("content/cases/FA-10001.json");
    server.publish(&site, &[]).fails().says("--allow-opening");
}

#[test]
fn an_endpoint_with_a_placeholder_is_refused() {
    let site = Site::with(&[record("FA-10001", "abs")]);
    site.write(
        "casebook.toml",
        "[publish.live]\ns3 = 's3://cases'\nendpoint = 'http://127.0.0.1:1/<bucket>'",
    );
    let mut command = site.command("publish live --python off");
    Ran::of(
        command.env_clear().envs([("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "key")]),
    )
    .fails()
    .says("malformed");
}
