//! Markdown, for pages and for a mechanism's notes. Raw HTML in it stays text.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

use super::paths;
use crate::edition::slug;

/// Stands for the site while a link is resolved. The extra folder shows when a link climbs out.
const ORIGIN: &str = "https://site.invalid/root/";

#[derive(Default)]
pub struct Rendered {
    pub html: String,
    /// The text of an opening level-one heading, which is left out of `html`.
    pub title: Option<String>,
    pub anchors: Vec<String>,
    pub links: Vec<InternalLink>,
}

pub struct InternalLink {
    /// In the Markdown text.
    pub offset: usize,
    pub written: String,
    /// From the site's root; absent if the link leaves the site.
    pub path: Option<String>,
    pub fragment: Option<String>,
}

/// `path` is the page that will hold the HTML; `sink` is how many headings stand above it there.
pub fn render(text: &str, path: &str, sink: usize) -> Rendered {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let (mut rendered, mut events) = (Rendered::default(), Vec::new());
    let (mut heading_start, mut in_comment, mut used) = (0, false, HashMap::new());
    for (mut event, range) in Parser::new_ext(text, options).into_offset_iter() {
        match &mut event {
            Event::Html(raw) | Event::InlineHtml(raw)
                if in_comment || raw.trim_start().starts_with("<!--") =>
            {
                in_comment = !raw.contains("-->");
                continue;
            }
            Event::Html(raw) | Event::InlineHtml(raw) => event = Event::Text(raw.clone()),
            Event::Start(Tag::HtmlBlock) => event = Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => event = Event::End(TagEnd::Paragraph),
            // Alignment would be written as inline styles, which a strict CSP refuses.
            Event::Start(Tag::Table(alignments)) => {
                alignments.fill(pulldown_cmark::Alignment::None)
            }
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                *dest_url = destination(dest_url, path, range.start, &mut rendered.links).into();
            }
            Event::Start(Tag::Heading { .. }) => heading_start = events.len(),
            Event::End(TagEnd::Heading(level)) => {
                let words: String = events[heading_start..].iter().filter_map(words_of).collect();
                if sink == 0
                    && heading_start == 0
                    && *level == HeadingLevel::H1
                    && rendered.title.is_none()
                {
                    rendered.title = Some(words);
                    events.clear();
                    continue;
                }
                *level = HeadingLevel::try_from((*level as usize).max(2) + sink.saturating_sub(1))
                    .unwrap_or(HeadingLevel::H6);
                let stem = format!("{}{}", if sink > 0 { "note-" } else { "" }, slug(&words));
                let uses = used.entry(stem.clone()).and_modify(|uses| *uses += 1).or_insert(0);
                let anchor = if *uses == 0 { stem } else { format!("{stem}-{uses}") };
                let id = Some(anchor.clone().into());
                events[heading_start] = Event::Start(Tag::Heading {
                    level: *level,
                    id,
                    classes: Vec::new(),
                    attrs: Vec::new(),
                });
                rendered.anchors.push(anchor);
            }
            _ => {}
        }
        events.push(event);
    }
    pulldown_cmark::html::push_html(&mut rendered.html, events.into_iter());
    rendered
}

fn words_of<'e>(event: &'e Event) -> Option<&'e str> {
    if let Event::Text(text) | Event::Code(text) = event { Some(text) } else { None }
}

/// Where a Markdown page is published, given its name less `.md`.
pub fn page_path(name: &str) -> String {
    name.split('/').map(slug).collect::<Vec<_>>().join("/") + ".html"
}

/// Makes an internal link relative, so that it works under any sub-path, and disarms a script link.
fn destination(written: &str, page: &str, offset: usize, links: &mut Vec<InternalLink>) -> String {
    let (from, link) = match written.strip_prefix('/').filter(|rest| !rest.starts_with('/')) {
        Some(rest) => ("", format!("./{rest}")),
        None => (page, written.into()),
    };
    let Ok(url) = Url::parse(ORIGIN).and_then(|origin| origin.join(from)?.join(&link)) else {
        return String::new();
    };
    if url.host_str() != Some("site.invalid") {
        return if matches!(url.scheme(), "http" | "https" | "mailto") {
            written.into()
        } else {
            String::new()
        };
    }
    let decoded =
        |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let path =
        url.path().strip_prefix("/root/").map(decoded).map(|path| match path.rsplit_once('.') {
            Some((name, extension)) if extension.eq_ignore_ascii_case("md") => page_path(name),
            _ if path.is_empty() || path.ends_with('/') => path + "index.html",
            _ => path,
        });
    let target = path
        .as_deref()
        .unwrap_or_default()
        .replace('%', "%25")
        .replace('#', "%23")
        .replace('?', "%3F");
    links.push(InternalLink {
        offset,
        written: written.into(),
        path,
        fragment: url.fragment().map(decoded),
    });
    format!("./{}{target}{}", paths::root_of(page), &url[url::Position::AfterPath..])
}
