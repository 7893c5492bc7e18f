//! The search page and its index: one Pagefind entry for each mechanism and each Markdown page, and
//! tables for jumping to an ID.
//!
//! ```text
//! catalog ──> batches of entries ──> PartialIndex (cached) ──> merge ──> one index
//! ```
//!
//! Pagefind needs 50 KB of memory for each entry, and cannot update an index. So it is given a few
//! hundred at a time, and an edit costs one part. A browser gets one index, since it would have to
//! download a chunk of every part for each word.

mod entry;
mod format;
mod ids;
mod merge;
mod part;

pub use ids::table_count as id_table_count;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Builder;

use rayon::prelude::*;
use serde::Serialize;

use super::pages::MarkdownPage;
use super::{Page, Renderer};
use crate::archive::View;
use crate::console::Reporting;
use crate::edition::{Catalog, Listing};
use crate::model::{CaseId, Digest, File, Kind, Problem, Result, Route};
use crate::system::store::Store;
use crate::system::threads;
use entry::SearchEntry;
use part::PartialIndex;

const FILTER_CATEGORIES: usize = 500;
/// The average and the greatest number of mechanisms in a batch.
const AVERAGE_BATCH: u32 = 400;
const MAX_BATCH: usize = 1000;
/// The most threads that index at once. Each holds a batch in memory.
const MAX_THREADS: usize = 4;

/// The `search` variable of `search.html`.
#[derive(Serialize)]
struct SearchView<'c> {
    categories: Vec<&'c str>,
    id_tables: usize,
    /// The length of the longest ID, or 0 if there is no case to search.
    longest_id: usize,
    /// The number of Markdown pages.
    pages: usize,
}

/// The entries that Pagefind is given at once.
enum Batch<'b> {
    /// Mechanisms, by their first cases.
    Mechanisms(&'b [Listing<'b>]),
    Pages(&'b [&'b MarkdownPage]),
}

impl Batch<'_> {
    /// Returns the key of each entry.
    fn keys(&self) -> Vec<Digest> {
        match self {
            Self::Mechanisms(firsts) => firsts.iter().map(SearchEntry::mechanism_key).collect(),
            Self::Pages(pages) => pages.iter().copied().map(SearchEntry::page_key).collect(),
        }
    }

    fn entries(&self, view: &View) -> Result<Vec<SearchEntry>> {
        match self {
            Self::Mechanisms(firsts) => {
                firsts.iter().map(|first| SearchEntry::for_mechanism(first, view)).collect()
            }
            Self::Pages(pages) => Ok(pages.iter().copied().map(SearchEntry::for_page).collect()),
        }
    }
}

impl Renderer {
    pub(super) fn search_page(&self, catalog: &Catalog) -> Result<File> {
        let categories = catalog.categories.iter().take(FILTER_CATEGORIES);
        let view = SearchView {
            categories: categories.map(|category| category.name.as_str()).collect(),
            id_tables: id_table_count(catalog),
            longest_id: catalog.cases().map(|case| case.id.as_str().len()).max().unwrap_or(0),
            pages: self.site_files.pages.len(),
        };
        self.page(Page::new(Route::Search, "search.html", "search", &view).with_heading("Search"))
    }

    pub(super) fn search_index(&self, view: &View, reporting: Reporting) -> Result<Vec<File>> {
        let path = self.site.cache().join(format!("search-{}.db", self.edition.name()));
        let store = Store::for_this_binary(path);
        let firsts: Vec<_> = view.catalog.mechanisms().collect();
        let pages: Vec<_> = self.site_files.pages.values().collect();
        let progress = reporting.start("Indexing", (firsts.len() + pages.len()) as u64);
        let parts = map_on_threads(&batches(&firsts, &pages), |batch| {
            let keys = batch.keys();
            let make = || PartialIndex::new(&batch.entries(view)?).map_err(index_problem);
            let part = store.get_or_make(Digest::key(&keys), make);
            progress.advance(keys.len() as u64);
            part
        })?;
        let mut files = merge::merge(parts, &store).map_err(index_problem)?;
        store.discard_unused();
        files.extend(ids::tables(&view.catalog));
        Ok(files)
    }

    /// Returns a key that changes whenever the index would.
    pub(super) fn search_key(&self, catalog: &Catalog) -> Digest {
        let firsts: Vec<_> = catalog.mechanisms().collect();
        let mechanisms: Vec<_> = firsts.par_iter().map(SearchEntry::mechanism_key).collect();
        let pages: Vec<_> = self.site_files.pages.values().map(SearchEntry::page_key).collect();
        let ids: Vec<_> = ids::all(catalog).map(CaseId::as_str).collect();
        Digest::key(&(catalog.edition, mechanisms, pages, ids))
    }
}

/// Splits the entries into batches. Boundaries depend only on nearby mechanisms, so adding one
/// changes a single batch.
fn batches<'b>(firsts: &'b [Listing<'b>], pages: &'b [&'b MarkdownPage]) -> Vec<Batch<'b>> {
    let ends_a_batch =
        |first: &Listing| Digest::sha256(first.family()).number().is_multiple_of(AVERAGE_BATCH);
    let mechanisms = firsts.split_inclusive(ends_a_batch).flat_map(|batch| batch.chunks(MAX_BATCH));
    mechanisms.map(Batch::Mechanisms).chain(pages.chunks(MAX_BATCH).map(Batch::Pages)).collect()
}

/// Maps `items` in order, on threads outside Rayon's pool. Pagefind waits for Rayon inside a Tokio
/// runtime, where a Rayon thread could take up another batch and start a second runtime.
fn map_on_threads<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(positions.map_while(|at| Some((at, work(items.get(at)?)))))
    };
    let done = std::thread::scope(|scope| {
        let start = |_| Builder::new().stack_size(threads::STACK_BYTES).spawn_scoped(scope, worker);
        let started: Vec<_> =
            (0..rayon::current_num_threads().min(MAX_THREADS)).map(start).collect();
        started.into_iter().map(|thread| thread.ok()?.join().ok()).collect::<Option<Vec<_>>>()
    });
    let done = done.ok_or_else(|| index_problem("a thread stopped".into()))?;
    let mut done: Vec<_> = done.into_iter().flatten().collect();
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

fn index_problem(error: format::Error) -> Problem {
    Problem::error(Kind::System, format!("cannot build the search index: {error}"))
        .remedy("add --no-search to build without it")
}
