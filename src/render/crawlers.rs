//! Files for programs rather than readers: `robots.txt`, sitemaps and the Atom feed.

use std::fmt::Write;

use super::{Renderer, Route, Routes, listing, paths};
use crate::edition::{Catalog, Edition};

const URLS_PER_SITEMAP: usize = 50_000;
const FEED_ENTRIES: usize = 30;
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";
const SITEMAPS: &str = "http://www.sitemaps.org/schemas/sitemap/0.9";

impl Renderer {
    /// The base of absolute URLs, which only a public site with a base URL gives out.
    fn address(&self) -> Option<&str> {
        self.base_url.as_ref().filter(|_| self.edition == Edition::Public).map(|url| url.as_str())
    }

    /// To be called once `routes` holds every page.
    pub(super) fn add_crawler_routes(&self, catalog: &Catalog, routes: &mut Routes) {
        // A `static/robots.txt` is meant for the public edition.
        if self.edition == Edition::Member || !routes.contains_key("robots.txt") {
            routes.insert("robots.txt".into(), Route::Robots);
        }
        if self.address().is_none() {
            return;
        }
        let parts =
            (indexable(routes).count() + catalog.cases().count()).div_ceil(URLS_PER_SITEMAP);
        if parts > 1 {
            routes.extend((0..parts).map(|part| (sitemap_path(part), Route::Sitemap { part })));
        }
        routes.insert(
            "sitemap.xml".into(),
            if parts > 1 { Route::SitemapIndex { parts } } else { Route::Sitemap { part: 0 } },
        );
        routes.insert("feed.xml".into(), Route::Feed);
    }

    pub(super) fn robots(&self) -> String {
        match (self.edition, self.address()) {
            (Edition::Member, _) => "User-agent: *\nDisallow: /\n".into(),
            (_, Some(base)) => format!("User-agent: *\nAllow: /\n\nSitemap: {base}sitemap.xml\n"),
            (_, None) => "User-agent: *\nAllow: /\n".into(),
        }
    }

    pub(super) fn sitemap(&self, catalog: &Catalog, routes: &Routes, part: usize) -> String {
        let base = xml(self.address().unwrap_or_default());
        let pages = indexable(routes).map(|path| paths::canonical(path).to_owned());
        let paths = pages.chain(catalog.cases().map(|case| paths::case(case.id, "html")));
        let mut out = format!("{DECLARATION}<urlset xmlns=\"{SITEMAPS}\">\n");
        for path in paths.skip(part * URLS_PER_SITEMAP).take(URLS_PER_SITEMAP) {
            let _ = writeln!(out, "<url><loc>{base}{path}</loc></url>");
        }
        out + "</urlset>\n"
    }

    pub(super) fn sitemap_index(&self, parts: usize) -> String {
        let base = xml(self.address().unwrap_or_default());
        let entries: String = (0..parts)
            .map(|part| format!("<sitemap><loc>{base}{}</loc></sitemap>\n", sitemap_path(part)))
            .collect();
        format!("{DECLARATION}<sitemapindex xmlns=\"{SITEMAPS}\">\n{entries}</sitemapindex>\n")
    }

    pub(super) fn feed(&self, catalog: &Catalog) -> String {
        let (base, title) = (xml(self.address().unwrap_or_default()), xml(&self.title));
        let newest = listing::newest(catalog, FEED_ENTRIES);
        // Atom requires a date, and the clock must not reach the output.
        let updated = newest.first().map_or(jiff::Timestamp::UNIX_EPOCH, |(date, _)| *date);
        let mut out = format!(
            "{DECLARATION}<feed xmlns=\"http://www.w3.org/2005/Atom\">\n<id>{base}</id>\n<title>{title}</title>\n\
             <updated>{updated}</updated>\n<author><name>{title}</name></author>\n\
             <link rel=\"self\" href=\"{base}feed.xml\"/>\n<link href=\"{base}\"/>\n"
        );
        for (date, case) in newest {
            let url = format!("{base}{}", paths::case(case.id, "html"));
            let [title, category, lead] =
                [case.mechanism_title(), case.category(), case.lead().unwrap_or_default()].map(xml);
            let _ = writeln!(
                out,
                "<entry><id>{url}</id><title>{title}</title><updated>{date}</updated><link href=\"{url}\"/>\
                 <category term=\"{category}\"/><summary>{lead}</summary></entry>"
            );
        }
        out + "</feed>\n"
    }
}

fn sitemap_path(part: usize) -> String {
    format!("sitemap-{}.xml", part + 1)
}

fn indexable(routes: &Routes) -> impl Iterator<Item = &str> {
    let is_content = |route: &Route| {
        matches!(
            route,
            Route::Home | Route::Categories { .. } | Route::Category { .. } | Route::Page { .. }
        )
    };
    routes.iter().filter(move |(_, route)| is_content(route)).map(|(path, _)| path.as_str())
}

/// XML has no way at all to write most control characters.
fn xml(text: &str) -> String {
    let legal = text.replace(|c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    html_escape::encode_double_quoted_attribute(&legal).into_owned()
}
