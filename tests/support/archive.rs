use std::collections::BTreeSet;

use serde_json::{Value, json};
use url::Url;

use super::*;

pub const BASE: &str = "https://example.org/a&b/";

/// A case that is quick to build by the thousand.
pub fn small(number: usize, family: usize, category: usize) -> Value {
    let case = solver_record(
        &format!("FA-{number:05}"),
        "sequence-wraparound",
        json!([["a", [2, 65535], [2]]]),
    );
    with(
        with(case, "/family", format!("family-{family}")),
        "/category",
        format!("Category {category}"),
    )
}

pub fn archive(cases: impl Iterator<Item = Value>) -> Site {
    let site = Site::empty();
    site.write(
        "content/cases/all.jsonl",
        cases.map(|case| format!("{case}\n")).collect::<String>(),
    );
    site
}

/// Follows every internal link from the home page, and returns the files reached.
pub fn crawl(files: &Tree) -> BTreeSet<String> {
    let (mut reached, mut queue) =
        (BTreeSet::new(), vec![Url::parse(BASE).unwrap().join("index.html").unwrap()]);
    while let Some(url) = queue.pop() {
        let path =
            url.path().strip_prefix("/a&b/").unwrap_or_else(|| panic!("{url} leaves the site"));
        let path = if path.is_empty() { "index.html" } else { path };
        let text = String::from_utf8_lossy(
            files.get(path).unwrap_or_else(|| panic!("broken link: {url}")),
        );
        assert!(
            url.fragment().is_none_or(|id| text.contains(&format!("id=\"{id}\""))),
            "broken link: {url}"
        );
        if reached.insert(path.to_owned()) && path.ends_with(".html") {
            let page = Page::of(&text);
            let links = ["href", "src", "action"]
                .into_iter()
                .flat_map(|name| page.attributes(&format!("[{name}]"), name));
            queue.extend(
                links.map(|link| url.join(&link).unwrap()).filter(|link| link.host() == url.host()),
            );
        }
    }
    reached
}
