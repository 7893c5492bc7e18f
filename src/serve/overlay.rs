//! What the preview adds to a page: the view switch, the banner and live reload. It is added to
//! the finished bytes, so none of it can reach a built site.

use html_escape::encode_text as escaped;

use crate::console::printer::{self, Line};
use crate::model::{Edition, Problem};

pub const SCRIPT: &str = include_str!("preview.js");
pub const STYLE: &str = include_str!("preview.css");

pub struct Overlay {
    pub edition: Edition,
    pub generation: u64,
    /// From the site's root, if the request was for a file of the site.
    pub page: Option<String>,
}

impl Overlay {
    pub fn add_to(&self, page: &[u8], faults: &[Problem]) -> Vec<u8> {
        let body = memchr::memmem::find(page, b"<body")
            .and_then(|start| Some(start + memchr::memchr(b'>', &page[start..])? + 1));
        let (before, after) = page.split_at(body.unwrap_or(page.len()));
        let banner = match faults {
            [] => String::new(),
            _ if faults.iter().any(Problem::is_error) => {
                problems("strong", "A build would stop here", faults)
            }
            _ => problems("strong", "A build would warn of this", faults),
        };
        let link = |edition: Edition, label| {
            let current = if edition == self.edition { " aria-current=\"true\"" } else { "" };
            format!("<a href=\"?view={}\"{current}>{label}</a>", edition.name())
        };
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.append_pair("generation", &self.generation.to_string());
        query.extend_pairs(self.page.iter().map(|page| ("page", page)));
        let overlay = format!(
            "<link rel=\"stylesheet\" href=\"/_preview/preview.css\">\
             <script type=\"module\" src=\"/_preview/preview.js?{}\"></script>\
             <nav class=\"preview-switch\" aria-label=\"Preview\">{}{}</nav>{banner}",
            escaped(&query.finish()),
            link(Edition::Public, "Public"),
            link(Edition::Member, "Member"),
        );
        [before, overlay.as_bytes(), after].concat()
    }

    /// A page that needs nothing of the site, since the site may be what is broken.
    pub fn page(&self, title: &str, found: &[Problem]) -> Vec<u8> {
        let page = format!(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>{title}</title><link rel=\"icon\" href=\"data:,\"><body class=\"preview-page\"><main>{}\
             <p>This page reloads when you save.</p></main></body></html>",
            problems("h1", title, found)
        );
        self.add_to(page.as_bytes(), &[])
    }
}

fn problems(heading: &str, title: &str, problems: &[Problem]) -> String {
    let are_warnings = !problems.is_empty() && !problems.iter().any(Problem::is_error);
    let class = if are_warnings { "preview-problems preview-warnings" } else { "preview-problems" };
    let mut html = format!("<div class=\"{class}\" role=\"alert\"><{heading}>{title}</{heading}>");
    // A banner is read from the top, and a terminal from the bottom.
    let (errors, warnings): (Vec<_>, Vec<_>) =
        problems.iter().cloned().partition(Problem::is_error);
    for line in printer::draw(&errors).into_iter().chain(printer::draw(&warnings)) {
        html += &match line {
            Line::Headline(text) | Line::More(text) => format!("<p>{}</p>", escaped(&text)),
            Line::Excerpt(text) => format!("<pre>\n{}</pre>", escaped(&text)),
            Line::Help(text) => format!("<p class=\"preview-help\">{}</p>", escaped(&text)),
        };
    }
    html + "</div>"
}
