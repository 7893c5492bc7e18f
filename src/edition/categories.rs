//! Groups an edition's cases into categories, merges their spellings and gives each a slug.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Catalog, Listing, Repair};
use crate::model::Digest;
use crate::model::names::{case_folded, slug};

/// The most variants in one row of a category's page. A larger family takes several rows.
const ROW_LENGTH: usize = 20;

#[derive(Default)]
pub struct Category {
    /// The most common spelling.
    pub name: String,
    pub slug: String,
    /// A second slug, which leaves out the name's `+` and `#`. Existing links use it.
    pub short_slug: Option<String>,
    pub cases: usize,
    pub mechanisms: usize,
    /// The number of cases for each of [`Repair::ALL`], in that order.
    cases_by_repair: [usize; 3],
    pub(super) rows: Vec<CategoryRow>,
    /// Each spelling and the number of cases that use it, in order of first use.
    spellings: Vec<(String, usize)>,
}

/// One row of a category's page, which lists variants of one mechanism.
pub(super) struct CategoryRow {
    mechanism: usize,
    pub cases: Vec<usize>,
}

/// Returns the catalog's categories, in slug order.
pub(super) fn categorise(catalog: &Catalog) -> Vec<Category> {
    let mut categories: Vec<Category> = Vec::new();
    let (mut by_spelling, mut by_name) = (HashMap::default(), HashMap::default());
    for (number, mechanism) in catalog.mechanisms.iter().enumerate() {
        for case in catalog.listings(&mechanism.cases) {
            let spelling = case.category_as_written();
            let (category, spelling_at) = *by_spelling.entry(spelling).or_insert_with(|| {
                let name = case_folded(spelling);
                let at = *by_name.entry(name).or_insert_with(|| {
                    categories.push(Category::default());
                    categories.len() - 1
                });
                categories[at].spellings.push((spelling.to_owned(), 0));
                (at, categories[at].spellings.len() - 1)
            });
            categories[category].spellings[spelling_at].1 += 1;
            categories[category].add(&case, number);
        }
    }
    for category in &mut categories {
        let commonest = category.spellings.iter().min_by_key(|(_, cases)| Reverse(*cases));
        category.name = commonest.map(|(name, _)| name.clone()).unwrap_or_default();
    }
    assign_slugs(&mut categories);
    categories.sort_by(|a, b| a.slug.cmp(&b.slug));
    categories
}

/// Gives each category a unique slug. They come in the order of their first IDs, and the earlier
/// one keeps a contested slug, so that slugs stay the same as the archive grows.
fn assign_slugs(categories: &mut [Category]) {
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

/// Spells out `+` and `#` where they end a word, as in C++ and F#.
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

    /// Adds a case. A mechanism's cases must be added consecutively.
    fn add(&mut self, case: &Listing, mechanism: usize) {
        self.cases += 1;
        self.cases_by_repair[case.repair() as usize] += 1;
        match self.rows.last_mut().filter(|row| row.mechanism == mechanism) {
            Some(row) if row.cases.len() < ROW_LENGTH => return row.cases.push(case.at),
            Some(_full) => {}
            None => self.mechanisms += 1,
        }
        self.rows.push(CategoryRow { mechanism, cases: vec![case.at] });
    }

    pub fn cases_with(&self, repair: Repair) -> usize {
        self.cases_by_repair[repair as usize]
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Returns the cases in one row.
    pub fn row<'c>(&'c self, at: usize, catalog: &'c Catalog) -> Vec<Listing<'c>> {
        self.rows.get(at).into_iter().flat_map(|row| catalog.listings(&row.cases)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_are_readable_and_the_first_category_keeps_a_contested_one() {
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
            assign_slugs(&mut categories);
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
