//! Markdown, for pages and for a mechanism's notes. Raw HTML in it stays text.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Alignment, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

use super::html;
use crate::edition::slug;

/// Stands for the site while a link is resolved. The extra folder shows when a link climbs out.
const ORIGIN: &str = "https://site.invalid/root/";

/// Where the HTML will stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// Under the page's title, which an opening level-one heading gives.
    OwnPage,
    /// Under the "Notes" heading of a case's page, among that page's own anchors.
    CaseNotes,
}

#[derive(Default)]
pub struct Rendered {
    pub html: String,
    /// The text of an opening level-one heading, which is left out of `html`.
    pub title: Option<String>,
    pub anchors: HashSet<String>,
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

/// `path` is the page that will hold the HTML.
pub fn render(text: &str, path: &str, setting: Setting) -> Rendered {
    let mut writer = Writer {
        path,
        setting,
        events: Vec::new(),
        heading_start: 0,
        in_comment: false,
        anchor_uses: HashMap::new(),
        rendered: Rendered::default(),
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        writer.take(event, range.start);
    }
    pulldown_cmark::html::push_html(&mut writer.rendered.html, writer.events.into_iter());
    writer.rendered
}

struct Writer<'t> {
    path: &'t str,
    setting: Setting,
    events: Vec<Event<'t>>,
    /// Where in `events` the latest heading opened.
    heading_start: usize,
    in_comment: bool,
    anchor_uses: HashMap<String, usize>,
    rendered: Rendered,
}

impl<'t> Writer<'t> {
    fn take(&mut self, mut event: Event<'t>, offset: usize) {
        match &mut event {
            Event::Html(raw) | Event::InlineHtml(raw)
                if self.in_comment || raw.trim_start().starts_with("<!--") =>
            {
                self.in_comment = !raw.contains("-->");
                return;
            }
            Event::Html(raw) | Event::InlineHtml(raw) => event = Event::Text(raw.clone()),
            Event::Start(Tag::HtmlBlock) => event = Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => event = Event::End(TagEnd::Paragraph),
            // Alignment would be written as inline styles, which a strict CSP refuses.
            Event::Start(Tag::Table(alignments)) => alignments.fill(Alignment::None),
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                *dest_url = self.destination(dest_url, offset).into();
            }
            Event::Start(Tag::Heading { .. }) => self.heading_start = self.events.len(),
            Event::End(TagEnd::Heading(level)) => return self.close_heading(*level),
            _ => {}
        }
        self.events.push(event);
    }

    fn close_heading(&mut self, written_level: HeadingLevel) {
        let words: String = self.events[self.heading_start..].iter().filter_map(words_in).collect();
        let opens_the_page = self.setting == Setting::OwnPage && self.heading_start == 0;
        if opens_the_page && written_level == HeadingLevel::H1 && self.rendered.title.is_none() {
            self.rendered.title = Some(words);
            self.events.clear();
            return;
        }
        let below_title = written_level.max(HeadingLevel::H2);
        let (level, stem) = match self.setting {
            Setting::OwnPage => (below_title, slug(&words)),
            Setting::CaseNotes => (one_deeper(below_title), format!("note-{}", slug(&words))),
        };
        let id = Some(self.new_anchor(stem).into());
        self.events[self.heading_start] =
            Event::Start(Tag::Heading { level, id, classes: Vec::new(), attrs: Vec::new() });
        self.events.push(Event::End(TagEnd::Heading(level)));
    }

    fn new_anchor(&mut self, stem: String) -> String {
        let earlier_uses = self.anchor_uses.entry(stem.clone()).or_default();
        let anchor = if *earlier_uses == 0 { stem } else { format!("{stem}-{earlier_uses}") };
        *earlier_uses += 1;
        self.rendered.anchors.insert(anchor.clone());
        anchor
    }

    /// Makes an internal link relative, so that it works under any sub-path, and disarms a script link.
    fn destination(&mut self, written: &str, offset: usize) -> String {
        let Some(url) = resolve(written, self.path) else { return String::new() };
        if url.host_str() != Some("site.invalid") {
            let is_harmless = matches!(url.scheme(), "http" | "https" | "mailto");
            return if is_harmless { written.into() } else { String::new() };
        }
        let path = url.path().strip_prefix("/root/").map(|path| built_path(decoded(path)));
        let target = path.as_deref().unwrap_or_default();
        let target = target.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
        let fragment = url.fragment().map(decoded);
        self.rendered.links.push(InternalLink { offset, written: written.into(), path, fragment });
        format!("./{}{target}{}", html::way_up(self.path), &url[url::Position::AfterPath..])
    }
}

fn one_deeper(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6)
}

fn words_in<'e>(event: &'e Event) -> Option<&'e str> {
    if let Event::Text(text) | Event::Code(text) = event { Some(text) } else { None }
}

/// A link that starts with one slash counts from the site's root, and any other from its page.
fn resolve(link: &str, page: &str) -> Option<Url> {
    let root = Url::parse(ORIGIN).ok()?;
    match link.strip_prefix('/').filter(|rest| !rest.starts_with('/')) {
        Some(from_root) => root.join(&format!("./{from_root}")).ok(),
        None => root.join(page).ok()?.join(link).ok(),
    }
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The file that a link to a Markdown page, or to a folder, means.
fn built_path(linked: String) -> String {
    match linked.rsplit_once('.') {
        Some((name, extension)) if extension.eq_ignore_ascii_case("md") => page_path(name),
        _ if linked.is_empty() || linked.ends_with('/') => linked + "index.html",
        _ => linked,
    }
}

/// Where a Markdown page is published, given its name less `.md`.
pub fn page_path(name: &str) -> String {
    name.split('/').map(slug).collect::<Vec<_>>().join("/") + ".html"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_stand_below_those_of_their_page() {
        let text = "# Top\n# Again\n## Again\n###### Deep";
        let page = render(text, "a.html", Setting::OwnPage);
        assert_eq!(page.title.as_deref(), Some("Top"));
        assert_eq!(
            page.html,
            "<h2 id=\"again\">Again</h2>\n<h2 id=\"again-1\">Again</h2>\n<h6 id=\"deep\">Deep</h6>\n"
        );
        let notes = render(text, "a.html", Setting::CaseNotes);
        assert!(notes.title.is_none() && notes.html.starts_with("<h3 id=\"note-top\">Top</h3>"));
    }

    #[test]
    fn a_link_becomes_relative_or_harmless() {
        for (written, href) in [
            ("Other%20Page.md#part", "./../guide/other-page.html#part"),
            ("/cases/", "./../cases/index.html"),
            ("https://example.org/a", "https://example.org/a"),
            ("javascript:alert", ""),
        ] {
            let html = render(&format!("[a]({written})"), "guide/a.html", Setting::OwnPage).html;
            assert_eq!(html, format!("<p><a href=\"{href}\">a</a></p>\n"));
        }
    }
}
