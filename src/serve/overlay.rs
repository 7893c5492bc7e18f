//! Adds the view switch, the problem banner and live reload to a page. They go into the rendered
//! bytes, so none of them can reach a built site.

use html_escape::encode_text as escaped;

use crate::console::printer::{self, Line};
use crate::model::{Edition, Problem};

pub const SCRIPT: &str = include_str!("preview.js");
pub const STYLE: &str = include_str!("preview.css");

pub struct Overlay {
    pub edition: Edition,
    pub generation: u64,
    /// The requested path from the site's root, if the request was for a file of the site.
    pub page: Option<String>,
}

impl Overlay {
    /// Inserts the overlay at the start of the page's body, with a banner if there are problems.
    pub fn add_to(&self, page: &[u8], problems: &[Problem]) -> Vec<u8> {
        let body = memchr::memmem::find(page, b"<body")
            .and_then(|start| Some(start + memchr::memchr(b'>', &page[start..])? + 1));
        let (before, after) = page.split_at(body.unwrap_or(page.len()));
        let banner = if problems.is_empty() {
            String::new()
        } else if problems.iter().any(Problem::is_error) {
            problem_list("strong", "A build would stop here", problems)
        } else {
            problem_list("strong", "A build would warn of this", problems)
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

    /// Renders an error page. It uses nothing of the site, which may be what is broken.
    pub fn error_page(&self, title: &str, problems: &[Problem]) -> Vec<u8> {
        let page = format!(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>{title}</title><link rel=\"icon\" href=\"data:,\"><body class=\"preview-page\"><main>{}\
             <p>This page reloads when you save.</p></main></body></html>",
            problem_list("h1", title, problems)
        );
        self.add_to(page.as_bytes(), &[])
    }
}

fn problem_list(heading: &str, title: &str, problems: &[Problem]) -> String {
    let are_warnings = !problems.is_empty() && !problems.iter().any(Problem::is_error);
    let class = if are_warnings { "preview-problems preview-warnings" } else { "preview-problems" };
    let mut html = format!("<div class=\"{class}\" role=\"alert\"><{heading}>{title}</{heading}>");
    // Errors come first: unlike a terminal, a banner is read from the top.
    let (errors, warnings): (Vec<_>, Vec<_>) =
        problems.iter().cloned().partition(Problem::is_error);
    for line in printer::to_lines(&errors).into_iter().chain(printer::to_lines(&warnings)) {
        html += &match line {
            Line::Headline(text) | Line::More(text) => format!("<p>{}</p>", escaped(&text)),
            Line::Excerpt(text) => format!("<pre>\n{}</pre>", escaped(&text)),
            Line::Help(text) => format!("<p class=\"preview-help\">{}</p>", escaped(&text)),
        };
    }
    html + "</div>"
}
