//! Where things are in a built site. These paths are permanent.

use crate::load::CaseId;

pub const NOT_FOUND: &str = "404.html";

pub fn case(id: &CaseId, extension: &str) -> String {
    format!("cases/{}/{}.{extension}", id.shard(), id.lower())
}

/// The ID and extension in a path that [`case`] could have made.
pub fn parse_case(path: &str) -> Option<(CaseId, &str)> {
    let (stem, extension) = path.rsplit('/').next()?.split_once('.')?;
    CaseId::parse(stem).ok().filter(|id| case(id, extension) == path).map(|id| (id, extension))
}

/// Pages count from 0.
pub fn category(slug: &str, page: usize) -> String {
    numbered(&format!("categories/{slug}"), page)
}

pub fn categories(page: usize) -> String {
    numbered("categories", page)
}

fn numbered(folder: &str, page: usize) -> String {
    if page == 0 {
        format!("{folder}/index.html")
    } else {
        format!("{folder}/page-{}.html", page + 1)
    }
}

/// The way from a page up to the site's root.
pub fn root_of(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

pub fn content_type(path: &str) -> String {
    if path == "feed.xml" {
        return "application/atom+xml".into();
    }
    match mime_guess::from_path(path).first_or_octet_stream() {
        text if text.type_() == mime_guess::mime::TEXT => format!("{text}; charset=utf-8"),
        other => other.to_string(),
    }
}

/// The home page is known by the base URL alone.
pub fn canonical(path: &str) -> &str {
    if path == "index.html" { "" } else { path }
}

/// Whether a file's name holds the hash of its content, so that it can be cached for ever.
/// Pagefind's files are not counted: its hashes are short enough to collide.
pub fn is_hashed(path: &str) -> bool {
    path.starts_with("assets/") && (path.ends_with(".css") || path.ends_with(".js"))
}
