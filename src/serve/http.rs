//! The preview's HTTP server.

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Query, Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use clap::ValueEnum;

use super::overlay::{self, Overlay};
use super::preview::{Preview, START_CASE_PATH};
use super::respond::{Reply, respond};
use crate::archive::WithErrors;
use crate::model::{Edition, Problem, Route};

/// How long to wait for the watcher to report a change that a request has run into.
const EVENT_DELAY: Duration = Duration::from_millis(15);
/// How many times a request is retried while files keep changing.
const MAX_RETRIES: usize = 20;
const POLL_TIMEOUT: Duration = Duration::from_secs(50);
const HTML: &str = "text/html; charset=utf-8";

pub fn serve(listener: TcpListener, preview: Arc<Preview>) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    // Few rendering threads, since each holds on to memory.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(8)
        .build()?;
    runtime.block_on(async {
        let app = axum::Router::new().fallback(handle).with_state(preview);
        axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await
    })
}

async fn handle(
    State(preview): State<Arc<Preview>>,
    Query(query): Query<HashMap<String, String>>,
    request: Request,
) -> Response {
    let headers = request.headers();
    // Another site can point its own name at 127.0.0.1, and would then read withheld repairs.
    if !is_local(headers) || request.uri().host().is_some() {
        return (StatusCode::FORBIDDEN, "This preview answers only to 127.0.0.1 and localhost.\n")
            .into_response();
    }
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    }
    // Only a tab's URL says which edition it shows, so its other requests go by their referrer.
    let chosen = query.get("view").and_then(|name| parse_edition(name));
    let edition = chosen.or(referrer_edition(headers)).unwrap_or(preview.default_edition());
    let is_navigation = header_text(headers, "sec-fetch-mode") == "navigate";
    if is_navigation && chosen.is_none() && edition != preview.default_edition() {
        let others = request.uri().query().map(|query| format!("{query}&")).unwrap_or_default();
        let path = request.uri().path().trim_start_matches('/');
        return Redirect::temporary(&format!("/{path}?{others}view={}", edition.name()))
            .into_response();
    }

    let path = request.uri().path().to_owned();
    let mut response = match path.as_str() {
        "/_preview/preview.js" => preview_asset(path, overlay::SCRIPT),
        "/_preview/preview.css" => preview_asset(path, overlay::STYLE),
        "/_preview/generation" => {
            generation(&preview, query.get("after").and_then(|after| after.parse().ok())).await
        }
        "/_preview/follow" => {
            let page = query.get("page").cloned().unwrap_or_default();
            blocking(move || current_path(&preview, &page).into_response()).await
        }
        _ => blocking(move || site_response(&preview, edition, &path)).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

async fn blocking(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn referrer_edition(headers: &HeaderMap) -> Option<Edition> {
    let referrer = url::Url::parse(header_text(headers, header::REFERER)).ok()?;
    let (_, view) = referrer.query_pairs().find(|(name, _)| name == "view")?;
    parse_edition(&view)
}

/// Returns the current URL path of a page shown earlier, whose ID or base URL may have changed.
fn current_path(preview: &Preview, page: &str) -> String {
    let moved = match route_at(page) {
        Route::Case(id, _) => preview.current_id(&id).map(|id| Route::case_page(&id).path()),
        _ => None,
    };
    format!("{}{}", preview.loaded().base_path(), moved.as_deref().unwrap_or(page))
}

fn parse_edition(name: &str) -> Option<Edition> {
    let ignore_case = true;
    Edition::from_str(name, ignore_case).ok()
}

fn preview_asset(path: String, text: &str) -> Response {
    file(StatusCode::OK, &Route::Named(path).content_type(), text.into())
}

fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn is_local(headers: &HeaderMap) -> bool {
    let host = header_text(headers, header::HOST);
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost"].iter().any(|local| name.eq_ignore_ascii_case(local))
}

/// Replies with the current generation. With `after`, long-polls until it differs from that.
async fn generation(preview: &Preview, after: Option<u64>) -> Response {
    let mut current = preview.generation.subscribe();
    let next = current.wait_for(|generation| Some(*generation) != after);
    drop(tokio::time::timeout(POLL_TIMEOUT, next).await);
    current.borrow().to_string().into_response()
}

fn site_response(preview: &Preview, edition: Edition, url_path: &str) -> Response {
    let mut overlay = Overlay { edition, generation: preview.settled_generation(), page: None };
    let loaded = preview.loaded();
    let base_path = loaded.base_path();
    if url_path == START_CASE_PATH {
        return match preview.start_path().as_str() {
            START_CASE_PATH => {
                let view = match edition {
                    Edition::Public => preview.full_view(edition),
                    Edition::Member => preview.partial_member_view(),
                };
                broken(&overlay, &view.redacted_errors)
            }
            page => Redirect::temporary(page).into_response(),
        };
    }
    let Some(path) = url_path.strip_prefix(base_path) else {
        let means_home = url_path == "/" || format!("{url_path}/") == base_path;
        return if means_home {
            Redirect::temporary(base_path).into_response()
        } else {
            missing(&overlay)
        };
    };
    let route = route_at(path);
    overlay.page = Some(path.into());
    match respond_with_retries(preview, &route, &mut overlay) {
        Reply::File(WithErrors { content, errors: banner }) if route.is_html() => {
            file(StatusCode::OK, HTML, overlay.add_to(&content, &banner))
        }
        Reply::File(WithErrors { content, .. }) => {
            file(StatusCode::OK, &route.content_type(), content)
        }
        Reply::Missing(Some(page)) => file(StatusCode::NOT_FOUND, HTML, overlay.add_to(&page, &[])),
        Reply::Missing(None) => missing(&overlay),
        Reply::Broken(problems) => broken(&overlay, &problems),
    }
}

fn route_at(url_path: &str) -> Route {
    let mut path = percent_encoding::percent_decode_str(url_path).decode_utf8_lossy().into_owned();
    if path.is_empty() || path.ends_with('/') {
        path.push_str("index.html");
    }
    Route::from_path(&path)
}

/// Renders `route`, retrying a failure while files are changing, since it may come from a
/// half-written save. Sets the overlay's generation to the one that the reply belongs to.
fn respond_with_retries(preview: &Preview, route: &Route, overlay: &mut Overlay) -> Reply {
    let mut reply = respond(preview, overlay.edition, route);
    for _ in 0..MAX_RETRIES {
        if matches!(reply, Reply::File(_)) {
            break;
        }
        std::thread::sleep(EVENT_DELAY);
        let generation = preview.settled_generation();
        if generation == overlay.generation && !reply.is_stale() {
            break;
        }
        overlay.generation = generation;
        reply = respond(preview, overlay.edition, route);
    }
    reply
}

fn missing(overlay: &Overlay) -> Response {
    file(StatusCode::NOT_FOUND, HTML, overlay.error_page("There is nothing at this address", &[]))
}

fn broken(overlay: &Overlay, problems: &[Problem]) -> Response {
    let page = overlay.error_page("This page cannot be built", problems);
    file(StatusCode::INTERNAL_SERVER_ERROR, HTML, page)
}

fn file(status: StatusCode, content_type: &str, bytes: Vec<u8>) -> Response {
    (status, [(header::CONTENT_TYPE, content_type)], bytes).into_response()
}
