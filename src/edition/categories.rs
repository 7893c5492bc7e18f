//! An edition's categories: which spellings are one, what each lists, and its address.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Catalog, Listing, Repair};
use crate::model::Digest;
use crate::model::names::{case_folded, slug};

/// Variants folded into one entry of a listing; a larger family takes several.
const SHELF_LENGTH: usize = 20;

#[derive(Default)]
pub struct Category {
    /// Its commonest spelling.
    pub name: String,
    pub slug: String,
    /// A second address, which leaves out the name's `+` and `#`. Links to it are in use.
    pub short_slug: Option<String>,
    pub cases: usize,
    pub mechanisms: usize,
    /// In the order of [`Repair::ALL`].
    cases_by_repair: [usize; 3],
    pub(super) shelves: Vec<Shelf>,
    /// With the cases that use each, in the order of first use.
    spellings: Vec<(String, usize)>,
}

/// One entry of a category's listing.
pub(super) struct Shelf {
    mechanism: usize,
    pub cases: Vec<usize>,
}

/// In slug order.
pub(super) fn categorise(catalog: &Catalog) -> Vec<Category> {
    let mut categories: Vec<Category> = Vec::new();
    let (mut by_spelling, mut by_name) = (HashMap::default(), HashMap::default());
    for (number, mechanism) in catalog.mechanisms.iter().enumerate() {
        for case in catalog.listings(&mechanism.cases) {
            let spelling = case.category_as_written();
            let (category, spelt) = *by_spelling.entry(spelling).or_insert_with(|| {
                let name = case_folded(spelling);
                let at = *by_name.entry(name).or_insert_with(|| {
                    categories.push(Category::default());
                    categories.len() - 1
                });
                categories[at].spellings.push((spelling.to_owned(), 0));
                (at, categories[at].spellings.len() - 1)
            });
            categories[category].spellings[spelt].1 += 1;
            categories[category].shelve(&case, number);
        }
    }
    for category in &mut categories {
        let commonest = category.spellings.iter().min_by_key(|(_, cases)| Reverse(*cases));
        category.name = commonest.map(|(name, _)| name.clone()).unwrap_or_default();
    }
    give_addresses(&mut categories);
    categories.sort_by(|a, b| a.slug.cmp(&b.slug));
    categories
}

/// The categories come in the order of their first IDs, and the earlier one keeps a slug that two
/// want. So an address stays while the archive grows.
fn give_addresses(categories: &mut [Category]) {
    let mut taken = HashSet::default();
    let mut claim = |slug: String| taken.insert(slug.clone()).then_some(slug);
    let short: Vec<_> =
        categories.iter().map(|category| claim(slug(category.first_spelling()))).collect();
    for (category, short) in categories.iter_mut().zip(short) {
        let name = category.first_spelling();
        let spelt_out = slug(&with_symbols_as_words(name));
        let with_digest = || format!("{spelt_out}-{}", Digest::sha256(name.to_lowercase()).short());
        (category.slug, category.short_slug) = match claim(spelt_out.clone()) {
            Some(own) => (own, short),
            None => (short.unwrap_or_else(with_digest), None),
        };
    }
}

/// As in C++ and F#, where they end a word.
fn with_symbols_as_words(name: &str) -> String {
    let (mut words, mut follows_word) = (String::new(), false);
    for c in name.chars() {
        match c {
            '+' if follows_word => words.push_str(" plus "),
            '#' if follows_word => words.push_str(" sharp "),
            _ => {
                words.push(c);
                follows_word = c.is_alphanumeric();
            }
        }
    }
    words
}

impl Category {
    fn first_spelling(&self) -> &str {
        self.spellings.first().map_or("", |(name, _)| name)
    }

    /// A mechanism's cases come one after another.
    fn shelve(&mut self, case: &Listing, mechanism: usize) {
        self.cases += 1;
        self.cases_by_repair[case.repair() as usize] += 1;
        match self.shelves.last_mut().filter(|shelf| shelf.mechanism == mechanism) {
            Some(shelf) if shelf.cases.len() < SHELF_LENGTH => return shelf.cases.push(case.at),
            Some(_full) => {}
            None => self.mechanisms += 1,
        }
        self.shelves.push(Shelf { mechanism, cases: vec![case.at] });
    }

    pub fn cases_with(&self, repair: Repair) -> usize {
        self.cases_by_repair[repair as usize]
    }

    pub fn shelf_count(&self) -> usize {
        self.shelves.len()
    }

    pub fn shelf<'c>(&'c self, at: usize, catalog: &'c Catalog) -> Vec<Listing<'c>> {
        self.shelves.get(at).into_iter().flat_map(|shelf| catalog.listings(&shelf.cases)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_readable_and_stays_with_the_first_to_have_it() {
        for (names, addresses) in [
            (&["C", "C++", "C#"][..], &["c", "c-plus-plus", "c-sharp"][..]),
            (&["C++", "Issue #1"], &["c-plus-plus c", "issue-1"]),
            (&["I/O", "I-O"], &["i-o", "i-o-#"]),
            (&["C#", "C"], &["c-sharp c", "c-#"]),
            (&["C#", "C sharp"], &["c", "c-sharp"]),
        ] {
            let named = |name: &&str| Category {
                spellings: vec![((*name).into(), 1)],
                ..Category::default()
            };
            let mut categories: Vec<_> = names.iter().map(named).collect();
            give_addresses(&mut categories);
            let written = |(category, name): (Category, &&str)| {
                let slugs: Vec<_> =
                    [category.slug].into_iter().chain(category.short_slug).collect();
                slugs.join(" ").replace(&Digest::sha256(name.to_lowercase()).short(), "#")
            };
            assert_eq!(
                categories.into_iter().zip(names).map(written).collect::<Vec<_>>(),
                addresses
            );
        }
    }
}
