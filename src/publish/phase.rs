//! Orders uploads so that no link is ever broken: a file goes up after those that it links to.

use crate::model::Route;

#[derive(Clone, Copy, PartialEq)]
pub enum FileChange {
    Added,
    Changed,
}

/// A group of uploads, earliest first. Each phase ends before the next begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UploadPhase {
    /// Assets, downloads and other files that link to no page.
    Resources,
    /// New case pages, which nothing links to yet.
    NewCases,
    /// Other new pages, which nothing links to yet and which may list the new cases.
    NewListings,
    /// Changed case pages, which link to their new siblings.
    ChangedCases,
    /// The home page, the search entry point, and changed files that link to everything else.
    EntryPoints,
}

pub fn phase(route: &Route, change: FileChange) -> UploadPhase {
    let links_to_pages = matches!(route, Route::IdTable(_))
        || [".html", ".xml"].iter().any(|ending| route.path().ends_with(ending));
    match (route, change) {
        (Route::Home | Route::SearchEntry, _) => UploadPhase::EntryPoints,
        _ if !links_to_pages => UploadPhase::Resources,
        (Route::Case(..), FileChange::Added) => UploadPhase::NewCases,
        (Route::Case(..), FileChange::Changed) => UploadPhase::ChangedCases,
        (_, FileChange::Added) => UploadPhase::NewListings,
        (_, FileChange::Changed) => UploadPhase::EntryPoints,
    }
}

#[cfg(test)]
mod tests {
    use super::FileChange::{Added, Changed};
    use super::*;

    #[test]
    fn a_file_is_uploaded_after_those_that_it_links_to() {
        let order = [
            ("assets/site.0123456789.css", Added, UploadPhase::Resources),
            ("cases/fa-10/fa-10001.zip", Changed, UploadPhase::Resources),
            ("pagefind/fragment/en_1.pf_fragment", Added, UploadPhase::Resources),
            ("cases/fa-10/fa-10002.html", Added, UploadPhase::NewCases),
            ("categories/time/index.html", Added, UploadPhase::NewListings),
            ("pagefind/ids/1.json", Added, UploadPhase::NewListings),
            ("sitemap-2.xml", Added, UploadPhase::NewListings),
            ("cases/fa-10/fa-10001.html", Changed, UploadPhase::ChangedCases),
            ("categories/index.html", Changed, UploadPhase::EntryPoints),
            ("feed.xml", Changed, UploadPhase::EntryPoints),
            ("index.html", Added, UploadPhase::EntryPoints),
            ("pagefind/pagefind-entry.json", Added, UploadPhase::EntryPoints),
        ];
        assert!(order.is_sorted_by_key(|(.., phase)| *phase));
        for (path, change, expected) in order {
            assert_eq!(phase(&Route::from_path(path), change), expected, "{path}");
        }
    }
}
