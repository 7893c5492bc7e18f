//! The search index: one Pagefind entry per mechanism, and tables for jumping to an ID.

use std::collections::BTreeMap;

use pagefind::api::PagefindIndex;
use pagefind::options::PagefindServiceConfig;
use rayon::prelude::*;
use serde::Serialize;

use super::paths;
use crate::console::Progress;
use crate::digest::Digest;
use crate::edition::{Catalog, Listing};
use crate::load::CaseId;
use crate::output::File;
use crate::problem::{Problem, Result};

pub const FOLDER: &str = "pagefind/";
/// With the index chunks and ID tables, this keeps 100,000 cases under 1,000 files.
const FRAGMENT_FILES: u32 = 700;
const IDS_PER_TABLE: usize = 2000;
const FILTER_CATEGORIES: usize = 500;

/// `search`, in `search.html`.
#[derive(Serialize)]
pub struct SearchView<'c> {
    categories: Vec<&'c str>,
    id_tables: usize,
    /// An ID this long cannot be the start of another, so typing one can jump at once.
    longest_id: usize,
}

pub fn view(catalog: &Catalog) -> SearchView<'_> {
    SearchView {
        categories: catalog
            .categories
            .iter()
            .take(FILTER_CATEGORIES)
            .map(|category| category.name.as_str())
            .collect(),
        id_tables: id_table_count(catalog),
        longest_id: catalog.cases().map(|case| case.id.as_str().len()).max().unwrap_or(0),
    }
}

/// What a mechanism's entry takes from the catalog rather than from its first record.
#[derive(Serialize)]
struct Card<'c> {
    id: &'c str,
    title: &'c str,
    categories: Vec<&'c str>,
    repair: &'static str,
}

impl<'c> Card<'c> {
    fn of(first: &Listing<'c>) -> Self {
        Self {
            id: first.id.as_str(),
            title: first.mechanism_title(),
            categories: first.categories(),
            repair: first.repair().name(),
        }
    }
}

/// Changes whenever [`index`] would. Editing a case's source or fixtures does not change it.
pub fn key(catalog: &Catalog) -> Digest {
    let entries: Vec<_> =
        catalog.mechanisms().map(|first| (Card::of(&first), first.prose_key())).collect();
    Digest::key(&(
        FOLDER,
        catalog.edition,
        entries,
        catalog.cases().map(|case| case.id).collect::<Vec<_>>(),
    ))
}

pub fn index(catalog: &Catalog, progress: &Progress) -> Result<Vec<File>> {
    let firsts: Vec<_> = catalog.mechanisms().collect();
    let texts: Vec<_> = firsts.par_iter().map(Listing::prose).collect::<Result<_>>()?;
    let failed = |error: &dyn std::fmt::Display| {
        Problem::new(format!("cannot build the search index: {error}"))
            .remedy("--no-search builds without it")
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(1)
        .build()
        .map_err(|error| failed(&error))?;
    let built = runtime.block_on(async {
        let config = PagefindServiceConfig::builder()
            .keep_index_url(true)
            .max_fragments(FRAGMENT_FILES)
            .build();
        let mut index = PagefindIndex::new(Some(config))?;
        for (first, text) in firsts.iter().zip(texts) {
            let card = Card::of(first);
            let categories = card.categories.iter().map(|name| (*name).into()).collect();
            let filters =
                [("category".into(), categories), ("repair".into(), vec![card.repair.into()])];
            let meta = [("title".into(), card.title.into())];
            index
                .add_custom_record(
                    paths::case(first.id, "html"),
                    text,
                    "en".into(),
                    Some(meta.into()),
                    Some(filters.into()),
                    None,
                )
                .await?;
            progress.advance(1);
        }
        index.get_files().await
    });
    let files = built.map_err(|error| failed(&error))?.into_iter().filter_map(|file| {
        let name = crate::files::slashed(&file.filename).filter(|name| is_needed(name))?;
        Some(File { path: format!("{FOLDER}{name}"), bytes: file.contents })
    });
    Ok(files.chain(id_tables(catalog)).collect())
}

/// Pagefind also emits its own user interfaces, which this site does not use.
fn is_needed(name: &str) -> bool {
    name == "pagefind.js"
        || !(name.ends_with(".js") || name.ends_with(".css") || name.starts_with("wasm.unknown"))
}

fn id_table_count(catalog: &Catalog) -> usize {
    catalog.cases().count().div_ceil(IDS_PER_TABLE).max(1)
}

/// By the last digits, so that an ID and its number alone lead to the same table.
/// `search.js` does the same sum.
fn id_table_of(id: &CaseId, tables: usize) -> usize {
    let digits = id.parts().1;
    digits[digits.len().saturating_sub(6)..].parse().unwrap_or(0) % tables
}

fn id_tables(catalog: &Catalog) -> impl Iterator<Item = File> {
    let count = id_table_count(catalog);
    let mut tables: BTreeMap<_, Vec<_>> = (0..count).map(|table| (table, Vec::new())).collect();
    for case in catalog.cases() {
        tables.entry(id_table_of(case.id, count)).or_default().push(case.id.lower());
    }
    tables.into_iter().map(|(table, ids)| File {
        path: format!("{FOLDER}ids/{table}.json"),
        bytes: serde_json::Value::from(ids).to_string().into(),
    })
}
