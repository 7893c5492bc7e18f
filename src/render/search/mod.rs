//! The search page and its index: one Pagefind entry per mechanism, and tables for jumping to an ID.
//!
//! ```text
//! catalog ──> runs of mechanisms ──> Part (Pagefind's work, cached) ──> merge ──> one index
//! ```
//!
//! Pagefind needs 50 KB of memory for each entry, and cannot update an index. So it is given a few
//! hundred at a time, and an edit costs one part. A browser gets one index, since it would have to
//! download a chunk of every part for each word.

mod format;
mod ids;
mod merge;
mod part;

pub use ids::table_count as id_table_count;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::{Page, Renderer};
use crate::archive::View;
use crate::console::Reporting;
use crate::edition::{Catalog, Listing};
use crate::model::{CaseId, Digest, File, Kind, Problem, Result, Route};
use crate::system::store::Store;
use part::{Card, Part};

const FILTER_CATEGORIES: usize = 500;
/// Mechanisms in a part.
const USUAL_PART: u32 = 400;
const LARGEST_PART: usize = 1000;
/// Each holds a part in memory.
const MOST_THREADS: usize = 4;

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

    pub(super) fn search_index(&self, view: &View, reporting: Reporting) -> Result<Vec<File>> {
        let store =
            Store::for_this_binary(self.cache.join(format!("search-{}.db", self.edition.name())));
        let firsts: Vec<_> = view.catalog.mechanisms().collect();
        let progress = reporting.start("Indexing", firsts.len() as u64);
        let parts = on_plain_threads(&runs(&firsts), |run| {
            let part = store.get_or_make(key_of(run), || {
                let texts =
                    run.iter().map(|first| view.search_text(first)).collect::<Result<_>>()?;
                Part::new(run.iter().map(Card::new).collect(), texts).map_err(failure)
            });
            progress.advance(run.len() as u64);
            part
        })?;
        let mut files = merge::merge(parts, &store).map_err(failure)?;
        store.discard_unused();
        files.extend(ids::tables(&view.catalog));
        Ok(files)
    }
}

/// Changes whenever the index would. Editing a case's source or fixtures does not change it.
pub fn key(catalog: &Catalog) -> Digest {
    let firsts: Vec<_> = catalog.mechanisms().collect();
    let parts: Vec<_> = firsts.par_chunks(LARGEST_PART).map(key_of).collect();
    let ids: Vec<_> = ids::all(catalog).map(CaseId::as_str).collect();
    Digest::key(&(catalog.edition, parts, ids))
}

fn key_of(firsts: &[Listing]) -> Digest {
    Digest::key(&Vec::from_iter(firsts.iter().map(|first| (Card::new(first), first.search_key()))))
}

/// Where a run ends depends on the mechanisms near there alone, so adding one changes a single part.
fn runs<'r, 'c>(firsts: &'r [Listing<'c>]) -> Vec<&'r [Listing<'c>]> {
    let ends_a_run =
        |first: &Listing| Digest::sha256(first.family()).number().is_multiple_of(USUAL_PART);
    firsts.split_inclusive(ends_a_run).flat_map(|run| run.chunks(LARGEST_PART)).collect()
}

/// In order. Pagefind waits for Rayon inside a Tokio runtime, where a thread of Rayon's own could
/// take up another part and start a second one.
fn on_plain_threads<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(positions.map_while(|at| Some((at, work(items.get(at)?)))))
    };
    let done = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..rayon::current_num_threads().min(MOST_THREADS))
            .map(|_| scope.spawn(take_turns))
            .collect();
        threads.into_iter().map(|thread| thread.join()).collect::<Result<Vec<_>, _>>()
    });
    let mut done: Vec<_> =
        done.map_err(|_| failure("Pagefind stopped".into()))?.into_iter().flatten().collect();
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

fn failure(error: format::Error) -> Problem {
    Problem::error(Kind::System, format!("cannot build the search index: {error}"))
        .remedy("--no-search builds without it")
}
