//! What stands between the S3 library and the network, to mend two of its habits: one deadline for
//! a request of any size, and failing a whole listing over one key that it cannot spell.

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
const PATIENCE: Duration = Duration::from_secs(30);
/// Of one upload among many. There is no seeing how far one has come, but TCP notices a dead link.
const SLOWEST_BYTES_PER_SECOND: usize = 1000;

#[derive(Debug)]
pub struct Connector;

#[derive(Debug)]
struct Link(HttpClient);

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Link(ReqwestConnector::default().connect(options)?)))
    }
}

#[async_trait::async_trait]
impl HttpService for Link {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let timed_out = |error| HttpError::new(HttpErrorKind::Timeout, error);
        let mut parameters = request.uri().query().unwrap_or_default().split('&');
        let is_listing = parameters.any(|parameter| parameter == "list-type=2");
        let sending = request.body().content_length() / SLOWEST_BYTES_PER_SECOND;
        let deadline = PATIENCE + Duration::from_secs(sending as u64);
        let response = timeout(deadline, self.0.execute(request)).await.map_err(timed_out)??;

        let (head, body) = response.into_parts();
        let (mut pieces, mut bytes) = (body.bytes_stream(), Vec::new());
        while let Some(piece) = timeout(PATIENCE, pieces.try_next()).await.map_err(timed_out)?? {
            bytes.extend(piece);
        }
        if is_listing {
            bytes = without_odd_keys(&String::from_utf8_lossy(&bytes)).into();
        }
        Ok(HttpResponse::from_parts(head, bytes.into()))
    }
}

/// A key such as `a//b` is someone else's, and in the way of no file of ours.
fn without_odd_keys(listing: &str) -> String {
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
