//! Chooses the Markdown pages that the header links to.

use super::pages::MarkdownPage;
use crate::model::{Kind, Problem};
use crate::site::HeaderLink;

/// The most pages that the header links to.
const LIMIT: usize = 6;

/// Returns the top-level pages in the header's order: those with a weight first, lowest first.
fn top_level(pages: &[MarkdownPage]) -> Vec<&MarkdownPage> {
    let mut top_level: Vec<_> = pages.iter().filter(|page| !page.path.contains('/')).collect();
    top_level
        .sort_by_key(|page| (page.source.settings.weight.is_none(), page.source.settings.weight));
    top_level
}

/// Returns the title and path of each page in the header.
pub fn links(pages: &[MarkdownPage]) -> Vec<(&str, &str)> {
    let shown = top_level(pages).into_iter().take(LIMIT);
    shown.map(|page| (page.title.as_str(), page.path.as_str())).collect()
}

/// Warns of each page that the header has no room for, if it has a weight or nothing else links to it.
pub fn warnings(pages: &[MarkdownPage], header_links: &[HeaderLink]) -> Vec<Problem> {
    let in_pages = pages.iter().flat_map(|page| {
        let targets = page.body.links.iter().filter_map(|link| link.path.as_deref());
        targets.filter(|path| *path != page.path)
    });
    let in_header = header_links.iter().filter_map(|link| link.target.url.strip_prefix("./"));
    let linked: std::collections::HashSet<_> = in_pages.chain(in_header).collect();
    let is_missed = |page: &&MarkdownPage| {
        page.source.settings.weight.is_some() || !linked.contains(page.path.as_str())
    };
    let warning = |page: &MarkdownPage| {
        let message = format!("the header leaves this page out, since it links to only {LIMIT}");
        Problem::warning(Kind::Link, message)
            .file(&page.source.file)
            .remedy("give it a lower `weight` than a page that is there; or give it none, and link to it from another page")
    };
    top_level(pages).into_iter().skip(LIMIT).filter(is_missed).map(warning).collect()
}
