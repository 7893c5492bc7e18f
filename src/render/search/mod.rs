//! The search index: one Pagefind entry per mechanism, and tables for jumping to an ID.

use std::error::Error;

use pagefind::api::PagefindIndex;
use pagefind::options::PagefindServiceConfig;
use rayon::prelude::*;
use serde::Serialize;

use super::{Page, Renderer};
use crate::archive::View;
use crate::console::{Progress, Reporting};
use crate::edition::{Catalog, Listing, Repair};
use crate::model::{CaseId, Digest, File, Kind, Problem, Result, Route};
use crate::system::files;

/// With the index chunks and ID tables, this keeps 100,000 cases under 1,000 files.
const FRAGMENT_FILES: u32 = 700;
const IDS_PER_TABLE: usize = 2000;
const FILTER_CATEGORIES: usize = 500;
/// They tell C++ from C#, and belong to U+FFFD. `search/words.js` keeps them too.
const WORD_SYMBOLS: &str = "+#";

/// `search`, in `search.html`.
#[derive(Serialize)]
struct SearchView<'c> {
    categories: Vec<&'c str>,
    id_tables: usize,
    /// In characters; 0 if there is no case to search.
    longest_id: usize,
}

impl Renderer {
    pub(super) fn search_page(&self, catalog: &Catalog) -> Result<File> {
        let categories = catalog.categories.iter().take(FILTER_CATEGORIES);
        self.page(Page {
            route: Route::Search,
            template: "search.html",
            heading: Some("Search"),
            summary: None,
            variable: "search",
            view: &SearchView {
                categories: categories.map(|category| category.name.as_str()).collect(),
                id_tables: id_table_count(catalog),
                longest_id: catalog.cases().map(|case| case.id.as_str().len()).max().unwrap_or(0),
            },
        })
    }
}

/// What a mechanism's entry takes from the catalog rather than from its first record.
#[derive(Hash)]
struct Card<'c> {
    path: String,
    title: &'c str,
    categories: Vec<&'c str>,
    repair: Repair,
}

impl<'c> Card<'c> {
    fn new(first: &Listing<'c>) -> Self {
        Self {
            path: Route::case_page(first.id).path(),
            title: first.mechanism_title(),
            categories: first.categories(),
            repair: first.repair(),
        }
    }
}

/// Changes whenever [`index`] would. Editing a case's source or fixtures does not change it.
pub fn key(catalog: &Catalog) -> Digest {
    let entries: Vec<_> =
        catalog.mechanisms().map(|first| (Card::new(&first), first.search_key())).collect();
    let ids: Vec<_> = ids(catalog).map(CaseId::as_str).collect();
    Digest::key(&(catalog.edition, entries, ids))
}

pub fn index(view: &View, reporting: Reporting) -> Result<Vec<File>> {
    let firsts: Vec<_> = view.catalog.mechanisms().collect();
    let progress = reporting.start("Indexing", firsts.len() as u64);
    let texts = firsts.par_iter().map(|first| view.search_text(first)).collect::<Result<_>>()?;
    let build = || {
        let runtime =
            tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build()?;
        runtime.block_on(pagefind_files(&firsts, texts, &progress))
    };
    let mut files = build().map_err(|error| {
        Problem::error(Kind::System, format!("cannot build the search index: {error}"))
            .remedy("--no-search builds without it")
    })?;
    files.extend(id_tables(&view.catalog));
    Ok(files)
}

async fn pagefind_files(
    firsts: &[Listing<'_>],
    texts: Vec<String>,
    progress: &Progress,
) -> Result<Vec<File>, Box<dyn Error>> {
    let config = PagefindServiceConfig::builder()
        .keep_index_url(true)
        .max_fragments(FRAGMENT_FILES)
        .include_characters(WORD_SYMBOLS.into())
        .build();
    let mut index = PagefindIndex::new(Some(config))?;
    for (card, text) in firsts.iter().map(Card::new).zip(texts) {
        let categories = card.categories.into_iter().map(String::from).collect();
        let filters =
            [("category".into(), categories), ("repair".into(), vec![card.repair.name().into()])];
        let meta = [("title".into(), card.title.into())];
        let (meta, filters) = (Some(meta.into()), Some(filters.into()));
        index.add_custom_record(card.path, text, "en".into(), meta, filters, None).await?;
        progress.advance(1);
    }
    let needed = index.get_files().await?.into_iter().filter_map(|file| {
        let name = files::slashed(&file.filename).filter(|name| is_needed(name))?;
        Some(File { route: Route::in_search_index(&name), bytes: file.contents })
    });
    Ok(needed.collect())
}

/// Pagefind also emits its own user interfaces, which this site does not use.
fn is_needed(name: &str) -> bool {
    name == "pagefind.js"
        || !(name.ends_with(".js") || name.ends_with(".css") || name.starts_with("wasm.unknown"))
}

pub fn id_table_count(catalog: &Catalog) -> usize {
    catalog.case_count().div_ceil(IDS_PER_TABLE).max(1)
}

/// All that have a page.
fn ids(catalog: &Catalog) -> impl Iterator<Item = &CaseId> {
    let withdrawn = catalog.withdrawals().map(|notice| &notice.withdrawal.id);
    catalog.cases().map(|case| case.id).chain(withdrawn)
}

/// By the last digits, so that an ID and its number alone lead to the same table.
/// `search/ids.js` does the same sum.
fn id_table_of(id: &CaseId, tables: usize) -> usize {
    let digits = id.parts().1;
    digits[digits.len().saturating_sub(6)..].parse().unwrap_or(0) % tables
}

fn id_tables(catalog: &Catalog) -> impl Iterator<Item = File> {
    let count = id_table_count(catalog);
    let mut tables = vec![Vec::new(); count];
    for id in ids(catalog) {
        tables[id_table_of(id, count)].push(id.lower());
    }
    tables.into_iter().enumerate().map(|(number, ids)| File {
        route: Route::IdTable(number),
        bytes: serde_json::Value::from(ids).to_string().into(),
    })
}
