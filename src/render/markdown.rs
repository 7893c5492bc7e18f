//! Markdown, for pages and for a mechanism's notes. Raw HTML in it stays text.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Alignment, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};
use url::Url;

use super::html;
use crate::edition::Listing;
use crate::load::images;
use crate::load::markdown::{OPTIONS, Uncommented};
use crate::model::names::slug;
use crate::model::{CaseId, Route, Stage};
use crate::site::LINK_SCHEMES;

/// Stands for the site while a link is resolved. The extra folder shows when a link climbs out.
const ORIGIN: &str = "https://site.invalid/root/";
/// Every page has these.
pub const COMMON_ANCHORS: [&str; 3] = ["", "main", "top"];
const CASE_ANCHORS: [&str; 4] = ["corrections", "hidden-checks", "related", "verification"];
/// Keeps the headings of notes apart from those.
const NOTE_PREFIX: &str = "note-";

/// Where the HTML will stand.
#[derive(Clone, Copy, PartialEq)]
enum Setting<'s> {
    /// Under the page's title, which an opening level-one heading gives.
    OwnPage,
    /// Under the "Notes" heading of a case's page. An authored case has images under some case's ID.
    CaseNotes { images: Option<&'s CaseId> },
}

pub struct Rendered {
    pub html: String,
    /// The text of an opening level-one heading, which is left out of `html`.
    pub title: Option<String>,
    pub anchors: HashSet<String>,
    pub links: Vec<InternalLink>,
    markdown: Uncommented,
}

pub struct InternalLink {
    offset: usize,
    pub written: String,
    /// From the site's root; absent if the link leaves the site.
    pub path: Option<String>,
    pub fragment: Option<String>,
}

impl Rendered {
    pub fn offset_as_written(&self, link: &InternalLink) -> usize {
        self.markdown.offset_as_written(link.offset)
    }

    /// On the page that has these notes.
    pub fn has_case_anchor(&self, anchor: &str) -> bool {
        is_case_anchor(anchor) || self.anchors.contains(anchor)
    }
}

impl InternalLink {
    /// For one that is written outside of Markdown.
    pub fn from_root(written: &str) -> Self {
        let path = resolve(written, "").and_then(|url| path_in_site(&url)).map(with_index);
        Self { offset: 0, written: written.trim_start_matches('.').into(), path, fragment: None }
    }
}

/// `path` is where the page is published.
pub fn page(text: &str, path: &str) -> Rendered {
    render(text, path, Setting::OwnPage)
}

pub fn notes(text: &str, case: &Listing) -> Rendered {
    let images = case.entry().source.is_authored().then(|| case.notes_owner().id);
    render(text, &Route::case_page(case.id).path(), Setting::CaseNotes { images })
}

fn render(text: &str, path: &str, setting: Setting) -> Rendered {
    let markdown = Uncommented::new(text);
    let mut writer = Writer {
        path,
        setting,
        events: Vec::new(),
        heading_start: 0,
        anchor_uses: HashMap::new(),
        title: None,
        anchors: HashSet::new(),
        links: Vec::new(),
    };
    for (event, range) in Parser::new_ext(&markdown.text, OPTIONS).into_offset_iter() {
        writer.take(event, range.start);
    }
    let Writer { events, title, anchors, links, .. } = writer;
    let (mut html, mut in_block) = (String::new(), false);
    pulldown_cmark::html::push_html(
        &mut html,
        events.into_iter().map(|event| as_code(event, &mut in_block)),
    );
    Rendered { html, title, anchors, links, markdown }
}

/// Code keeps its order, as on the rest of a page.
fn as_code<'t>(event: Event<'t>, in_block: &mut bool) -> Event<'t> {
    let written = |before: &str, code: &str, after: &str| {
        let mut out = before.to_owned();
        html::code(code, &mut out);
        Event::Html((out + after).into())
    };
    match event {
        Event::Code(code) if !code.is_ascii() => written("<code>", &code, "</code>"),
        Event::Text(code) if *in_block => written("", &code, ""),
        _ => {
            *in_block = matches!(event, Event::Start(Tag::CodeBlock(_)));
            event
        }
    }
}

struct Writer<'t> {
    path: &'t str,
    setting: Setting<'t>,
    events: Vec<Event<'t>>,
    /// Where in `events` the latest heading opened.
    heading_start: usize,
    anchor_uses: HashMap<String, usize>,
    title: Option<String>,
    anchors: HashSet<String>,
    links: Vec<InternalLink>,
}

impl<'t> Writer<'t> {
    fn take(&mut self, mut event: Event<'t>, offset: usize) {
        match &mut event {
            Event::Html(raw) | Event::InlineHtml(raw) => event = Event::Text(raw.clone()),
            Event::Start(Tag::HtmlBlock) => event = Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => event = Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Table(alignments)) => {
                // Alignment would be written as inline styles, which a strict CSP refuses.
                alignments.fill(Alignment::None);
                self.events.push(Event::Html("<div class=\"wide\" tabindex=\"0\">".into()));
            }
            Event::End(TagEnd::Table) => {
                return self.events.extend([event, Event::Html("</div>".into())]);
            }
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
        if opens_the_page && written_level == HeadingLevel::H1 && self.title.is_none() {
            self.title = Some(words);
            self.events.clear();
            return;
        }
        let below_title = written_level.max(HeadingLevel::H2);
        let (level, stem) = match self.setting {
            Setting::OwnPage => (below_title, slug(&words)),
            Setting::CaseNotes { .. } => {
                (one_deeper(below_title), format!("{NOTE_PREFIX}{}", slug(&words)))
            }
        };
        let id = Some(self.new_anchor(stem).into());
        self.events[self.heading_start] =
            Event::Start(Tag::Heading { level, id, classes: Vec::new(), attrs: Vec::new() });
        self.events.push(Event::End(TagEnd::Heading(level)));
    }

    /// A numbered anchor may be another heading's own.
    fn new_anchor(&mut self, stem: String) -> String {
        let uses = self.anchor_uses.entry(stem.clone()).or_default();
        loop {
            let anchor = if *uses == 0 { stem.clone() } else { format!("{stem}-{uses}") };
            *uses += 1;
            if anchor != "main" && self.anchors.insert(anchor.clone()) {
                return anchor;
            }
        }
    }

    /// Makes an internal link relative, so that it works under any sub-path, and disarms a script link.
    fn destination(&mut self, written: &str, offset: usize) -> String {
        let Some(mut url) = resolve(written, self.path) else { return String::new() };
        if url.host_str() != Some("site.invalid") {
            return if LINK_SCHEMES.contains(&url.scheme()) {
                written.into()
            } else {
                String::new()
            };
        }
        let mut path = path_in_site(&url).map(built_path);
        if let Setting::CaseNotes { images } = self.setting {
            if let Some((id, name)) = images.zip(images::name(written, "")) {
                path = Some(Route::Image(id.clone(), name).path());
            }
            let is_heading =
                |anchor: &&str| !is_case_anchor(anchor) && !anchor.starts_with(NOTE_PREFIX);
            if let Some(heading) = written.strip_prefix('#').filter(is_heading) {
                url.set_fragment(Some(&format!("{NOTE_PREFIX}{heading}")));
            }
        }
        let target = html::address(path.as_deref().unwrap_or_default());
        let fragment = url.fragment().map(decoded);
        self.links.push(InternalLink { offset, written: written.into(), path, fragment });
        format!("./{}{target}{}", html::way_up(self.path), &url[url::Position::AfterPath..])
    }
}

/// One of a case page's own, such as a stage or a line of one.
fn is_case_anchor(anchor: &str) -> bool {
    let stage = anchor.split_once("-L").map_or(anchor, |(stage, _)| stage);
    let fixed = COMMON_ANCHORS.into_iter().chain(CASE_ANCHORS);
    fixed.chain(Stage::ALL.map(Stage::name)).any(|known| known == stage)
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

/// Nothing if the link climbs out of the site.
fn path_in_site(url: &Url) -> Option<String> {
    url.path().strip_prefix("/root/").map(decoded)
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The file that a link to a Markdown page, or to a folder, means.
fn built_path(linked: String) -> String {
    match linked.rsplit_once('.') {
        Some((name, extension)) if extension.eq_ignore_ascii_case("md") => page_path(name),
        _ => with_index(linked),
    }
}

fn with_index(path: String) -> String {
    if path.is_empty() || path.ends_with('/') { path + "index.html" } else { path }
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
        let notes = render(text, "a.html", Setting::CaseNotes { images: None });
        assert!(notes.title.is_none() && notes.html.starts_with("<h3 id=\"note-top\">Top</h3>"));
    }

    #[test]
    fn no_two_headings_share_an_anchor() {
        let page = render("## A\n## A 1\n## A\n## A 2\n## Main", "a.html", Setting::OwnPage);
        let anchors = page.html.split('"').skip(1).step_by(2);
        assert!(anchors.eq(["a", "a-1", "a-2", "a-2-1", "main-1"]), "{}", page.html);
    }

    #[test]
    fn a_link_becomes_relative_or_harmless() {
        for (written, href) in [
            ("Other%20Page.md#part", "./../guide/other-page.html#part"),
            ("/cases/", "./../cases/index.html"),
            ("https://example.org/a", "https://example.org/a"),
            ("tel:+15550100", "tel:+15550100"),
            ("javascript:alert", ""),
        ] {
            let html = render(&format!("[a]({written})"), "guide/a.html", Setting::OwnPage).html;
            assert_eq!(html, format!("<p><a href=\"{href}\">a</a></p>\n"));
        }
    }
}
