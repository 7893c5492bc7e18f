//! The order of uploads that keeps a site whole at every moment: no file goes up before those
//! that it leads to.

use crate::model::Route;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Added,
    Changed,
}

/// Earliest first. A wave is complete before the next begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wave {
    /// What pages use, and what leads nowhere itself.
    Resources,
    /// Nothing links to these yet.
    NewCases,
    /// Nor to these, which may list the new cases.
    NewListings,
    /// They link to their new siblings.
    ChangedCases,
    /// Where readers come in, and the changed files that lead to everything else.
    Entrances,
}

pub fn wave(route: &Route, change: Change) -> Wave {
    let leads_to_pages = matches!(route, Route::IdTable(_))
        || [".html", ".xml"].iter().any(|ending| route.path().ends_with(ending));
    match (route, change) {
        (Route::Home | Route::SearchEntry, _) => Wave::Entrances,
        _ if !leads_to_pages => Wave::Resources,
        (Route::Case(..), Change::Added) => Wave::NewCases,
        (Route::Case(..), Change::Changed) => Wave::ChangedCases,
        (_, Change::Added) => Wave::NewListings,
        (_, Change::Changed) => Wave::Entrances,
    }
}

#[cfg(test)]
mod tests {
    use super::Change::{Added, Changed};
    use super::*;

    #[test]
    fn a_file_goes_up_after_those_that_it_leads_to() {
        let order = [
            ("assets/site.0123456789.css", Added, Wave::Resources),
            ("cases/fa-10/fa-10001.zip", Changed, Wave::Resources),
            ("pagefind/fragment/en_1.pf_fragment", Added, Wave::Resources),
            ("cases/fa-10/fa-10002.html", Added, Wave::NewCases),
            ("categories/time/index.html", Added, Wave::NewListings),
            ("pagefind/ids/1.json", Added, Wave::NewListings),
            ("sitemap-2.xml", Added, Wave::NewListings),
            ("cases/fa-10/fa-10001.html", Changed, Wave::ChangedCases),
            ("categories/index.html", Changed, Wave::Entrances),
            ("feed.xml", Changed, Wave::Entrances),
            ("index.html", Added, Wave::Entrances),
            ("pagefind/pagefind-entry.json", Added, Wave::Entrances),
        ];
        assert!(order.is_sorted_by_key(|(.., wave)| *wave));
        for (path, change, expected) in order {
            assert_eq!(wave(&Route::in_site(path), change), expected, "{path}");
        }
    }
}
