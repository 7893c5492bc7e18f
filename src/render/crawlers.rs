//! Renders the files for crawlers and feed readers: `robots.txt`, sitemaps and the Atom feed.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;

use jiff::Timestamp;

use super::{Renderer, listing};
use crate::edition::{Catalog, Listing};
use crate::model::{Correction, Digest, Edition, Route};

const URLS_PER_SITEMAP: usize = 50_000;
const FEED_ENTRIES: usize = 30;
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";
const SITEMAPS: &str = "http://www.sitemaps.org/schemas/sitemap/0.9";

impl Renderer {
    /// Returns the routes of these files, for a site with this many pages worth indexing.
    pub(super) fn crawler_routes(&self, pages: usize) -> Vec<Route> {
        if self.public_base_url().is_none() {
            return vec![Route::Robots];
        }
        let mut routes = vec![Route::Robots, Route::Sitemap, Route::Feed];
        routes.extend((0..sitemap_parts(pages)).map(Route::SitemapPart));
        routes
    }

    pub(super) fn robots(&self) -> String {
        match (self.edition, self.public_base_url()) {
            (Edition::Member, _) => "User-agent: *\nDisallow: /\n".into(),
            (_, Some(base)) => format!("User-agent: *\nAllow: /\n\nSitemap: {base}sitemap.xml\n"),
            (_, None) => "User-agent: *\nAllow: /\n".into(),
        }
    }

    /// Returns `sitemap.xml`: the URLs if they fit in one file, or else an index of its parts.
    pub(super) fn sitemap(&self, catalog: &Catalog) -> String {
        let parts = sitemap_parts(self.content_routes(catalog).len() + catalog.case_count());
        if parts == 0 {
            return self.sitemap_part(catalog, 0);
        }
        let base = escape_xml(self.public_base_url().unwrap_or_default());
        let mut out = format!("{DECLARATION}<sitemapindex xmlns=\"{SITEMAPS}\">\n");
        for path in (0..parts).map(|part| Route::SitemapPart(part).path()) {
            let _ = writeln!(out, "<sitemap><loc>{base}{path}</loc></sitemap>");
        }
        out + "</sitemapindex>\n"
    }

    pub(super) fn sitemap_key(&self, catalog: &Catalog, part: usize) -> Digest {
        let pages: Vec<_> = self.content_routes(catalog).iter().map(Route::path).collect();
        let ids: Vec<_> = catalog.cases().map(|case| case.id.as_str()).collect();
        Digest::key(&(self.key, part, pages, ids))
    }

    pub(super) fn sitemap_part(&self, catalog: &Catalog, part: usize) -> String {
        let base = escape_xml(self.public_base_url().unwrap_or_default());
        let cases = catalog.cases().map(|case| Route::case_page(case.id));
        let routes = self.content_routes(catalog).into_iter().chain(cases);
        let mut out = format!("{DECLARATION}<urlset xmlns=\"{SITEMAPS}\">\n");
        for route in routes.skip(part * URLS_PER_SITEMAP).take(URLS_PER_SITEMAP) {
            let _ =
                writeln!(out, "<url><loc>{base}{}</loc></url>", route.canonical(self.addresses));
        }
        out + "</urlset>\n"
    }

    pub(super) fn feed(&self, catalog: &Catalog) -> String {
        let base = escape_xml(self.public_base_url().unwrap_or_default());
        let title = escape_xml(&self.site.config.title);
        let mut entries = latest_corrections(catalog);
        let newest = listing::newest(catalog, FEED_ENTRIES);
        entries.extend(newest.into_iter().filter_map(FeedEntry::for_mechanism));
        entries.sort_by_key(|entry| Reverse(entry.date));
        // Atom requires a date, and the clock must not reach the output.
        let updated = entries.first().map_or(Timestamp::UNIX_EPOCH, |latest| latest.date);
        let mut out = format!(
            "{DECLARATION}<feed xmlns=\"http://www.w3.org/2005/Atom\">\n<id>{base}</id>\n<title>{title}</title>\n\
             <updated>{updated}</updated>\n<author><name>{title}</name></author>\n\
             <link rel=\"self\" href=\"{base}feed.xml\"/>\n<link href=\"{base}\"/>\n"
        );
        for FeedEntry { date, case, title, summary, fragment } in entries {
            let page = Route::case_page(case.id);
            // An ID is permanent, wherever the host serves the page.
            let (id, link) = (page.path(), page.canonical(self.addresses));
            let [title, category, summary] =
                [&title, &case.category().name, summary].map(escape_xml);
            let _ = writeln!(
                out,
                "<entry><id>{base}{id}{fragment}</id><title>{title}</title><updated>{date}</updated>\
                 <link href=\"{base}{link}\"/><category term=\"{category}\"/><summary>{summary}</summary></entry>"
            );
        }
        out + "</feed>\n"
    }
}

struct FeedEntry<'c> {
    date: Timestamp,
    case: Listing<'c>,
    title: String,
    summary: &'c str,
    /// The suffix that sets this entry's ID apart from the case's other entries.
    fragment: String,
}

impl<'c> FeedEntry<'c> {
    fn for_mechanism(case: Listing<'c>) -> Option<Self> {
        let (title, summary) = (case.mechanism_title().into(), case.lead().unwrap_or_default());
        Some(Self { date: case.date()?, case, title, summary, fragment: String::new() })
    }

    fn for_correction(case: Listing<'c>, correction: &'c Correction) -> Self {
        let (day, note) = (correction.day(), &correction.note);
        Self {
            date: correction.date,
            title: format!("Correction to {}: {}", case.id, case.mechanism_title()),
            summary: note,
            fragment: format!("#correction-{day}-{}", Digest::sha256(note).short()),
            case,
        }
    }
}

/// Returns the latest corrections. One that a mechanism's variants share is listed once.
fn latest_corrections(catalog: &Catalog) -> Vec<FeedEntry<'_>> {
    let (mut seen, mut all) = (BTreeSet::new(), Vec::new());
    for case in catalog.cases() {
        for correction in case.corrections() {
            if seen.insert((case.family(), correction)) {
                all.push((case, correction));
            }
        }
    }
    all.sort_by_key(|(_, correction)| Reverse(correction.date));
    all.truncate(FEED_ENTRIES);
    all.into_iter().map(|(case, correction)| FeedEntry::for_correction(case, correction)).collect()
}

/// Returns the number of sitemap parts, which is 0 if the sitemap itself can hold every page.
fn sitemap_parts(pages: usize) -> usize {
    if pages <= URLS_PER_SITEMAP { 0 } else { pages.div_ceil(URLS_PER_SITEMAP) }
}

/// Escapes text for XML, and replaces the control characters that XML cannot represent.
fn escape_xml(text: &str) -> String {
    let legal = text.replace(|c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    html_escape::encode_double_quoted_attribute(&legal).into_owned()
}
