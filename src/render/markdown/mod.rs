//! Renders the Markdown of pages and of a mechanism's notes. Raw HTML in it stays text.

mod anchors;
mod footnotes;

use std::collections::HashSet;

use pulldown_cmark::{BlockQuoteKind, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};
use url::Url;

use super::html;
use crate::edition::Listing;
use crate::load::images;
use crate::load::markdown::{OPTIONS, Uncommented};
use crate::model::names::slug;
use crate::model::{CaseId, Route, Stage};
use crate::site::LINK_SCHEMES;
use anchors::Anchors;

/// A stand-in URL for the site's root. The extra folder reveals a link that climbs out of the site.
const ORIGIN: &str = "https://site.invalid/root/";
/// The anchors that every page has.
pub const COMMON_ANCHORS: [&str; 3] = ["", "main", "top"];
const CASE_ANCHORS: [&str; 4] = ["corrections", "hidden-checks", "related", "verification"];
/// The prefix that keeps the anchors of headings in notes apart from a case page's own.
const NOTE_PREFIX: &str = "note-";

/// The kind of page that the HTML goes into.
#[derive(Clone, Copy, Default, PartialEq)]
enum PageKind<'s> {
    /// A page of its own, whose title an opening level-one heading gives.
    #[default]
    Standalone,
    /// A case's notes. For an authored case, `images` is the ID that its images go under.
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
    /// The target's path from the site's root, or `None` if the link climbs out of the site.
    pub path: Option<String>,
    pub fragment: Option<String>,
}

impl Rendered {
    /// Returns the link's offset in the text before its comments were removed.
    pub fn offset_as_written(&self, link: &InternalLink) -> usize {
        self.markdown.offset_as_written(link.offset)
    }

    /// Tells whether the case page that shows these notes has `anchor`.
    pub fn has_case_anchor(&self, anchor: &str) -> bool {
        is_case_anchor(anchor) || self.anchors.contains(anchor)
    }
}

impl InternalLink {
    /// Resolves a link that is written outside Markdown, such as in the config.
    pub fn from_root(written: &str) -> Self {
        let path = resolve(written, "").and_then(|url| path_in_site(&url)).map(with_index);
        Self { offset: 0, written: written.trim_start_matches('.').into(), path, fragment: None }
    }
}

/// Renders a Markdown page that is published at `path`.
pub fn page(text: &str, path: &str) -> Rendered {
    render(text, path, PageKind::Standalone)
}

pub fn notes(text: &str, case: &Listing) -> Rendered {
    let images = case.entry().source.is_authored().then(|| case.notes_owner().id);
    render(text, &Route::case_page(case.id).path(), PageKind::CaseNotes { images })
}

fn render(text: &str, path: &str, page_kind: PageKind) -> Rendered {
    let markdown = Uncommented::new(text);
    let mut rewriter = Rewriter { path, page_kind, ..Rewriter::default() };
    for (event, range) in Parser::new_ext(&markdown.text, OPTIONS).into_offset_iter() {
        rewriter.push(event, range.start);
    }
    rewriter.add_github_anchors();
    let Rewriter { events, title, anchors: Anchors { taken: mut anchors, .. }, links, .. } =
        rewriter;
    let events = footnotes::arrange(events, &mut anchors);
    let (mut html, mut in_block) = (String::new(), false);
    let events = events.into_iter().map(|event| escape_code(event, &mut in_block));
    pulldown_cmark::html::push_html(&mut html, events);
    // A strict CSP refuses inline styles. In the text itself, `<` is escaped.
    for cell in ["<th", "<td"] {
        html = html
            .replace(&format!("{cell} style=\"text-align: "), &format!("{cell} class=\"align-"));
    }
    Rendered { html, title, anchors, links, markdown }
}

/// Escapes code and formulas with [`html::code`], so that it reads left to right as on the rest of a page.
fn escape_code<'t>(event: Event<'t>, in_block: &mut bool) -> Event<'t> {
    let written = |before: &str, code: &str, after: &str| {
        let mut out = before.to_owned();
        html::code(code, &mut out);
        Event::Html((out + after).into())
    };
    match event {
        Event::Code(code) if !code.is_ascii() => written("<code>", &code, "</code>"),
        Event::InlineMath(formula) => written("<span class=\"math\">$", &formula, "$</span>"),
        Event::DisplayMath(formula) => {
            written("<span class=\"math display\">$$", &formula, "$$</span>")
        }
        Event::Text(code) if *in_block => written("", &code, ""),
        _ => {
            *in_block = matches!(event, Event::Start(Tag::CodeBlock(_)));
            event
        }
    }
}

/// Rewrites Markdown events, and collects the title, anchors and links.
#[derive(Default)]
struct Rewriter<'t> {
    path: &'t str,
    page_kind: PageKind<'t>,
    events: Vec<Event<'t>>,
    /// The index in `events` of the latest heading's start.
    heading_start: usize,
    headings: Vec<Heading>,
    title: Option<String>,
    anchors: Anchors,
    links: Vec<InternalLink>,
}

/// A heading that may need GitHub's anchor as well as its own.
struct Heading {
    words: String,
    /// The index of the empty event that holds the place of that anchor.
    slot: usize,
}

impl<'t> Rewriter<'t> {
    fn push(&mut self, mut event: Event<'t>, offset: usize) {
        match &mut event {
            Event::Html(raw) | Event::InlineHtml(raw) => event = Event::Text(raw.clone()),
            Event::Start(Tag::HtmlBlock) => event = Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => event = Event::End(TagEnd::Paragraph),
            Event::TaskListMarker(is_done) => {
                let (label, checked) = if *is_done { ("Done", " checked") } else { ("To do", "") };
                let html =
                    format!("<input type=\"checkbox\" disabled{checked} aria-label=\"{label}\"> ");
                event = Event::InlineHtml(html.into());
            }
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                let title = format!("<p class=\"alert-title\">{}</p>\n", alert_title(*kind));
                return self.events.extend([event, Event::Html(title.into())]);
            }
            Event::Start(Tag::Table(_)) => {
                self.events.push(Event::Html("<div class=\"wide\" tabindex=\"0\">".into()));
            }
            Event::End(TagEnd::Table) => {
                return self.events.extend([event, Event::Html("</div>".into())]);
            }
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                *dest_url = self.rewrite_link(dest_url, offset).into();
            }
            Event::Start(Tag::Heading { .. }) => self.heading_start = self.events.len(),
            Event::End(TagEnd::Heading(level)) => return self.close_heading(*level),
            _ => {}
        }
        self.events.push(event);
    }

    fn close_heading(&mut self, written_level: HeadingLevel) {
        let words: String = self.events[self.heading_start..].iter().filter_map(text_of).collect();
        let opens_the_page = self.page_kind == PageKind::Standalone && self.heading_start == 0;
        if opens_the_page && written_level == HeadingLevel::H1 && self.title.is_none() {
            self.title = Some(words.clone());
            self.events.clear();
            return self.hold_place_for_anchor(words);
        }
        let below_title = written_level.max(HeadingLevel::H2);
        let (level, stem) = match self.page_kind {
            PageKind::Standalone => (below_title, slug(&words)),
            PageKind::CaseNotes { .. } => {
                (one_deeper(below_title), format!("{NOTE_PREFIX}{}", slug(&words)))
            }
        };
        let id = Some(self.anchors.claim(stem).into());
        self.events[self.heading_start] =
            Event::Start(Tag::Heading { level, id, classes: Vec::new(), attrs: Vec::new() });
        self.hold_place_for_anchor(words);
        self.events.push(Event::End(TagEnd::Heading(level)));
    }

    fn hold_place_for_anchor(&mut self, words: String) {
        self.headings.push(Heading { words, slot: self.events.len() });
        self.events.push(Event::InlineHtml("".into()));
    }

    /// Gives each heading GitHub's anchor too, unless that is already some heading's own.
    fn add_github_anchors(&mut self) {
        let prefix = if self.page_kind == PageKind::Standalone { "" } else { NOTE_PREFIX };
        let mut on_github = Anchors::default();
        for Heading { words, slot } in &self.headings {
            let anchor = on_github.claim(format!("{prefix}{}", anchors::github_stem(words)));
            if !anchor.is_empty() && self.anchors.taken.insert(anchor.clone()) {
                let html = format!("<span class=\"anchor\" id=\"{anchor}\"></span>");
                self.events[*slot] = Event::InlineHtml(html.into());
            }
        }
    }

    /// Makes an internal link relative, so that it works under any sub-path. Empties a link whose
    /// scheme is not allowed, such as a script.
    fn rewrite_link(&mut self, written: &str, offset: usize) -> String {
        let Some(mut url) = resolve(written, self.path) else { return String::new() };
        if url.host_str() != Some("site.invalid") {
            let is_allowed = LINK_SCHEMES.contains(&url.scheme());
            return if is_allowed { written.into() } else { String::new() };
        }
        let mut path = path_in_site(&url).map(built_path);
        if let PageKind::CaseNotes { images } = self.page_kind {
            if let Some((id, name)) = images.zip(images::name(written, "")) {
                path = Some(Route::Image(id.clone(), name).path());
            }
            let is_heading =
                |anchor: &&str| !is_case_anchor(anchor) && !anchor.starts_with(NOTE_PREFIX);
            if let Some(heading) = written.strip_prefix('#').filter(is_heading) {
                url.set_fragment(Some(&format!("{NOTE_PREFIX}{heading}")));
            }
        }
        let target = html::link_path(path.as_deref().unwrap_or_default());
        let fragment = url.fragment().map(decoded);
        self.links.push(InternalLink { offset, written: written.into(), path, fragment });
        format!("./{}{target}{}", html::path_to_root(self.path), &url[url::Position::AfterPath..])
    }
}

/// Tells whether the anchor is one of a case page's own, such as a stage or a line of one.
fn is_case_anchor(anchor: &str) -> bool {
    let stage = anchor.split_once("-L").map_or(anchor, |(stage, _)| stage);
    let fixed = COMMON_ANCHORS.into_iter().chain(CASE_ANCHORS);
    fixed.chain(Stage::ALL.map(Stage::name)).any(|known| known == stage)
}

fn one_deeper(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6)
}

fn text_of<'e>(event: &'e Event) -> Option<&'e str> {
    match event {
        Event::Text(text) | Event::Code(text) | Event::InlineMath(text) => Some(text),
        _ => None,
    }
}

fn alert_title(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}

/// Resolves a link: from the site's root if it starts with one slash, and otherwise from `page`.
fn resolve(link: &str, page: &str) -> Option<Url> {
    let root = Url::parse(ORIGIN).ok()?;
    match link.strip_prefix('/').filter(|rest| !rest.starts_with('/')) {
        Some(from_root) => root.join(&format!("./{from_root}")).ok(),
        None => root.join(page).ok()?.join(link).ok(),
    }
}

/// Returns the path from the site's root, or `None` if the link climbs out of the site.
fn path_in_site(url: &Url) -> Option<String> {
    url.path().strip_prefix("/root/").map(decoded)
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Returns the built file that a link to a Markdown page or a folder means.
fn built_path(linked: String) -> String {
    match linked.rsplit_once('.') {
        Some((name, extension)) if extension.eq_ignore_ascii_case("md") => page_path(name),
        _ => with_index(linked),
    }
}

fn with_index(path: String) -> String {
    if path.is_empty() || path.ends_with('/') { path + "index.html" } else { path }
}

/// Returns the path at which a Markdown page is published, given its name without `.md`.
pub fn page_path(name: &str) -> String {
    name.split('/').map(slug).collect::<Vec<_>>().join("/") + ".html"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_stand_below_those_of_their_page() {
        let text = "# Top\n# Again\n## Again\n###### Deep";
        let page = render(text, "a.html", PageKind::Standalone);
        assert_eq!(page.title.as_deref(), Some("Top"));
        assert_eq!(
            page.html,
            "<span class=\"anchor\" id=\"top\"></span>\n<h2 id=\"again\">Again</h2>\n<h2 id=\"again-1\">Again</h2>\n<h6 id=\"deep\">Deep</h6>\n"
        );
        let notes = render(text, "a.html", PageKind::CaseNotes { images: None });
        assert!(notes.title.is_none() && notes.html.starts_with("<h3 id=\"note-top\">Top</h3>"));
    }

    #[test]
    fn no_two_headings_share_an_anchor() {
        let page = render("## A\n## A 1\n## A\n## A 2\n## Main", "a.html", PageKind::Standalone);
        let anchors = page.html.split('"').skip(1).step_by(2);
        assert!(anchors.eq(["a", "a-1", "a-2", "a-2-1", "main-1"]), "{}", page.html);
    }

    #[test]
    fn a_heading_answers_to_github_s_anchor_unless_that_is_another_s_own() {
        let page = render(
            "## solve_all()\n## A & B\n## Café\n## 1.5\n## 15",
            "a.html",
            PageKind::Standalone,
        );
        let anchors = page.html.split("id=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
        let expected =
            ["solve-all", "solve_all", "a-b", "a--b", "cafe", "café", "1-5", "15", "15-1"];
        assert_eq!(Vec::from_iter(anchors), expected);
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
            let html =
                render(&format!("[a]({written})"), "guide/a.html", PageKind::Standalone).html;
            assert_eq!(html, format!("<p><a href=\"{href}\">a</a></p>\n"));
        }
    }
}
