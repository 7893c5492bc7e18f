//! The preview's HTTP side.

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
use super::preview::{ENTRANCE, Preview};
use super::respond::{Reply, respond};
use crate::archive::Shown;
use crate::model::{Edition, Problem, Route};

/// Long enough for a change that a request ran into to reach the watcher.
const EVENT_DELAY: Duration = Duration::from_millis(15);
/// How often a request that keeps running into changes is tried.
const ATTEMPTS: usize = 20;
const LONGEST_POLL: Duration = Duration::from_secs(50);
const HTML: &str = "text/html; charset=utf-8";

pub fn serve(listener: TcpListener, preview: Arc<Preview>) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    // A few threads for rendering: each keeps some memory of its own.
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
    // A tab's view is in its address alone, and what its page asks for inherits that.
    let chosen = query.get("view").and_then(|name| edition_named(name));
    let edition = chosen.or(view_of_referrer(headers)).unwrap_or(preview.default_edition());
    let is_navigation =
        text(headers, header::HeaderName::from_static("sec-fetch-mode")) == "navigate";
    if is_navigation && chosen.is_none() && edition != preview.default_edition() {
        let others = request.uri().query().map(|query| format!("{query}&")).unwrap_or_default();
        let path = request.uri().path().trim_start_matches('/');
        return Redirect::temporary(&format!("/{path}?{others}view={}", edition.name()))
            .into_response();
    }

    let path = request.uri().path().to_owned();
    let mut response = match path.as_str() {
        "/_preview/preview.js" => own_asset(path, overlay::SCRIPT),
        "/_preview/preview.css" => own_asset(path, overlay::STYLE),
        "/_preview/generation" => {
            generation(&preview, query.get("after").and_then(|after| after.parse().ok())).await
        }
        "/_preview/follow" => {
            let page = query.get("page").cloned().unwrap_or_default();
            blocking(move || follow(&preview, &page).into_response()).await
        }
        _ => blocking(move || site_path(&preview, edition, &path)).await,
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

fn view_of_referrer(headers: &HeaderMap) -> Option<Edition> {
    let referrer = url::Url::parse(text(headers, header::REFERER)).ok()?;
    referrer
        .query_pairs()
        .find(|(name, _)| name == "view")
        .and_then(|(_, view)| edition_named(&view))
}

/// Where a page that has been shown is now.
fn follow(preview: &Preview, page: &str) -> String {
    let moved = match route_at(page) {
        Route::Case(id, _) => preview.present_id(&id).map(|id| Route::case_page(&id).path()),
        _ => None,
    };
    format!("{}{}", preview.setup().base_path(), moved.as_deref().unwrap_or(page))
}

fn edition_named(name: &str) -> Option<Edition> {
    let ignore_case = true;
    Edition::from_str(name, ignore_case).ok()
}

fn own_asset(path: String, text: &str) -> Response {
    file(StatusCode::OK, &Route::Named(path).content_type(), text.into())
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn is_local(headers: &HeaderMap) -> bool {
    let host = text(headers, header::HOST);
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost"].iter().any(|local| name.eq_ignore_ascii_case(local))
}

/// The current generation; with `after`, not until it is another.
async fn generation(preview: &Preview, after: Option<u64>) -> Response {
    let mut current = preview.generation.subscribe();
    let next = current.wait_for(|generation| Some(*generation) != after);
    drop(tokio::time::timeout(LONGEST_POLL, next).await);
    current.borrow().to_string().into_response()
}

fn site_path(preview: &Preview, edition: Edition, url_path: &str) -> Response {
    let mut overlay = Overlay { edition, generation: preview.settled_generation(), page: None };
    let setup = preview.setup();
    let base_path = setup.base_path();
    if url_path == ENTRANCE {
        return match preview.entrance().as_str() {
            ENTRANCE => {
                let view = match edition {
                    Edition::Public => preview.whole_view(edition),
                    Edition::Member => preview.member_view_so_far(),
                };
                broken(&overlay, &view.screened_errors)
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
    match steady_reply(preview, &route, &mut overlay) {
        Reply::File(Shown { content, faults }) if route.is_html() => {
            file(StatusCode::OK, HTML, overlay.add_to(&content, &faults))
        }
        Reply::File(Shown { content, .. }) => file(StatusCode::OK, &route.content_type(), content),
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
    Route::in_site(&path)
}

/// A failure may be a save caught halfway, so it stands only if nothing was changing. The overlay
/// is left with the generation that the reply belongs to.
fn steady_reply(preview: &Preview, route: &Route, overlay: &mut Overlay) -> Reply {
    let mut reply = respond(preview, overlay.edition, route);
    for _ in 0..ATTEMPTS {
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
    file(StatusCode::NOT_FOUND, HTML, overlay.page("There is nothing at this address", &[]))
}

fn broken(overlay: &Overlay, problems: &[Problem]) -> Response {
    file(
        StatusCode::INTERNAL_SERVER_ERROR,
        HTML,
        overlay.page("This page cannot be built", problems),
    )
}

fn file(status: StatusCode, content_type: &str, bytes: Vec<u8>) -> Response {
    (status, [(header::CONTENT_TYPE, content_type)], bytes).into_response()
}
