//! An HTTP client that works around two flaws of `object_store`: it has one timeout for requests of
//! any size, and it fails a whole listing over one key that it cannot parse.

use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use tokio::time::timeout;

use crate::system::files;

/// How long a server may be silent.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// The slowest rate allowed for one of many parallel uploads. Their progress cannot be seen, but
/// TCP notices a dead connection.
const SLOWEST_BYTES_PER_SECOND: usize = 1000;

#[derive(Debug)]
pub struct Connector;

#[derive(Debug)]
struct PatchedClient(HttpClient);

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(PatchedClient(ReqwestConnector::default().connect(options)?)))
    }
}

#[async_trait::async_trait]
impl HttpService for PatchedClient {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let timed_out = |error| HttpError::new(HttpErrorKind::Timeout, error);
        let mut parameters = request.uri().query().unwrap_or_default().split('&');
        let is_listing = parameters.any(|parameter| parameter == "list-type=2");
        let upload_seconds = request.body().content_length() / SLOWEST_BYTES_PER_SECOND;
        let deadline = IDLE_TIMEOUT + Duration::from_secs(upload_seconds as u64);
        let response = timeout(deadline, self.0.execute(request)).await.map_err(timed_out)??;

        let (head, body) = response.into_parts();
        let (mut chunks, mut bytes) = (body.bytes_stream(), Vec::new());
        while let Some(chunk) =
            timeout(IDLE_TIMEOUT, chunks.try_next()).await.map_err(timed_out)??
        {
            bytes.extend(chunk);
        }
        if is_listing {
            bytes = without_invalid_keys(&String::from_utf8_lossy(&bytes)).into();
        }
        Ok(HttpResponse::from_parts(head, bytes.into()))
    }
}

/// Removes keys such as `a//b` from an XML listing. They are not ours, and block no file of ours.
fn without_invalid_keys(listing: &str) -> String {
    let is_plain = |object: &str| {
        let key = object.split_once("<Key>").and_then(|(_, rest)| rest.split_once("</Key>"));
        key.is_none_or(|(key, _)| {
            let key = html_escape::decode_html_entities(key);
            // What is still escaped is a control character.
            files::is_plain_path(&key) && !key.contains("&#")
        })
    };
    let mut kept = String::new();
    for part in listing.split_inclusive("</Contents>") {
        kept += match part.split_once("<Contents>") {
            Some((before, object)) if !is_plain(object) => before,
            _ => part,
        };
    }
    kept
}
