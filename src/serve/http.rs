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
use crate::edition::Edition;
use crate::load::CHANGED;
use crate::render::paths;
use crate::sync::Lock;

/// Long enough for a change that a request ran into to reach the watcher.
const EVENT_DELAY: Duration = Duration::from_millis(15);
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
    let cookie = format!("casebook-view-{}=", preview.port);
    let remembered =
        text(headers, header::COOKIE).split(';').find_map(|pair| pair.trim().strip_prefix(&cookie));
    let parse = |name: Option<&str>| Edition::from_str(name?, true).ok();
    let chosen = parse(query.get("view").map(String::as_str));
    let edition = chosen.or(parse(remembered)).unwrap_or(preview.default_edition());

    let mut response = match request.uri().path().to_owned() {
        path if path == "/_preview/preview.js" => {
            file(StatusCode::OK, &paths::content_type(&path), overlay::SCRIPT.into())
        }
        path if path == "/_preview/preview.css" => {
            file(StatusCode::OK, &paths::content_type(&path), overlay::STYLE.into())
        }
        path if path == "/_preview/generation" => {
            generation(&preview, query.get("after").and_then(|after| after.parse().ok())).await
        }
        path => tokio::task::spawn_blocking(move || site_path(&preview, edition, &path))
            .await
            .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response()),
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if let Some(Ok(value)) = chosen
        .map(|edition| format!("{cookie}{}; Path=/; SameSite=Strict", edition.name()).try_into())
    {
        headers.insert(header::SET_COOKIE, value);
    }
    response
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
    let _ = tokio::time::timeout(
        LONGEST_POLL,
        current.wait_for(|generation| Some(*generation) != after),
    )
    .await
    .is_ok();
    current.borrow().to_string().into_response()
}

fn site_path(preview: &Preview, edition: Edition, url_path: &str) -> Response {
    let settled = || {
        drop(preview.changing.locked());
        *preview.generation.borrow()
    };
    let mut overlay = Overlay { edition, generation: settled() };
    let (setup, entrance) = (preview.setup(), preview.entrance());
    let Some(path) = url_path.strip_prefix(setup.base_path()).filter(|_| url_path != ENTRANCE)
    else {
        return match url_path {
            ENTRANCE if entrance == ENTRANCE => {
                broken(&overlay, &preview.view(Edition::Member, false).problems)
            }
            ENTRANCE => Redirect::temporary(&entrance).into_response(),
            _ if url_path == "/" || format!("{url_path}/") == setup.base_path() => {
                Redirect::temporary(setup.base_path()).into_response()
            }
            _ => missing(&overlay),
        };
    };
    let mut path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
    if path.is_empty() || path.ends_with('/') {
        path.push_str("index.html");
    }
    let mut reply = respond(preview, edition, &path);
    // A failure may be a save caught halfway, so it stands only if nothing was changing.
    for _ in 0..20 {
        if matches!(reply, Reply::File { .. }) {
            break;
        }
        std::thread::sleep(EVENT_DELAY);
        let is_stale = matches!(&reply, Reply::Broken(problems) if problems.iter().any(|problem| *problem.message == *CHANGED));
        if std::mem::replace(&mut overlay.generation, settled()) == overlay.generation && !is_stale
        {
            break;
        }
        reply = respond(preview, edition, &path);
    }
    match reply {
        Reply::File { bytes, faults } if path.ends_with(".html") => {
            file(StatusCode::OK, HTML, overlay.add_to(&bytes, &faults))
        }
        Reply::File { bytes, .. } => file(StatusCode::OK, &paths::content_type(&path), bytes),
        Reply::Missing(Some(page)) => file(StatusCode::NOT_FOUND, HTML, overlay.add_to(&page, &[])),
        Reply::Missing(None) => missing(&overlay),
        Reply::Broken(problems) => broken(&overlay, &problems),
    }
}

fn missing(overlay: &Overlay) -> Response {
    file(StatusCode::NOT_FOUND, HTML, overlay.page("There is nothing at this address", &[]))
}

fn broken(overlay: &Overlay, problems: &[crate::problem::Problem]) -> Response {
    file(
        StatusCode::INTERNAL_SERVER_ERROR,
        HTML,
        overlay.page("This page cannot be built", problems),
    )
}

fn file(status: StatusCode, content_type: &str, bytes: Vec<u8>) -> Response {
    (status, [(header::CONTENT_TYPE, content_type)], bytes).into_response()
}
