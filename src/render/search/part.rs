//! Pagefind's index of one batch of mechanisms, in a form that can be merged with others.

use std::collections::BTreeMap;

use pagefind::api::PagefindIndex;
use pagefind::options::PagefindServiceConfig;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::format::{self, Error, Filter, LANGUAGE, Meta, Word};
use crate::edition::{Listing, Repair};
use crate::model::{Digest, Route};
use crate::system::files;

/// The symbols that count as part of a word. They tell C++ from C#, and belong to U+FFFD.
/// `search/words.js` keeps them too.
const WORD_SYMBOLS: &str = "+#";
/// The fragments in one file. With the chunks and ID tables, 100,000 cases stay under 1,000 files.
const FRAGMENTS_PER_FILE: usize = 30;

/// File contents by path within the index's folder.
pub type Files = BTreeMap<String, ByteBuf>;

/// What a mechanism's entry takes from the catalog rather than from its first record.
#[derive(Hash)]
pub struct EntryInfo<'c> {
    pub path: String,
    pub title: &'c str,
    pub categories: Vec<&'c str>,
    pub repair: Repair,
}

impl<'c> EntryInfo<'c> {
    pub fn new(first: &Listing<'c>) -> Self {
        Self {
            path: Route::case_page(first.id).path(),
            title: first.mechanism_title(),
            categories: first.categories(),
            repair: first.repair(),
        }
    }
}

#[derive(Deserialize, Serialize)]
pub struct PartialIndex {
    pub meta: Meta,
    pub words: Vec<Word>,
    pub filters: Vec<Filter>,
    /// The fragments, plus the entry file and the engine, which are alike in every batch.
    pub files: Files,
}

/// The one field of a Pagefind fragment that is read here.
#[derive(Deserialize)]
struct Fragment {
    url: String,
}

impl PartialIndex {
    pub fn new(infos: Vec<EntryInfo>, texts: Vec<String>) -> Result<Self, Error> {
        let mut written = pagefind_files(infos, texts)?;
        let meta_name = written.keys().find(|name| name.ends_with(".pf_meta")).cloned();
        let mut take =
            |name: String| format::decompress(&written.remove(&name).ok_or(name + " is missing")?);
        let mut meta: Meta = minicbor::decode(&take(meta_name.unwrap_or_default())?)?;
        let (mut words, mut filters, mut files) = (Vec::new(), Vec::new(), Files::new());
        for chunk in meta.chunks.drain(..) {
            words.extend(Word::read_all(&take(format!("index/{}.pf_index", chunk.name))?)?);
        }
        for filter in meta.filters.drain(..) {
            filters.push(minicbor::decode(&take(format!("filter/{}.pf_filter", filter.name))?)?);
        }
        for pages in meta.pages.chunks_mut(FRAGMENTS_PER_FILE) {
            let mut fragments = Vec::new();
            for page in pages.iter_mut() {
                let text = String::from_utf8(take(format!("fragment/{}.pf_fragment", page.name))?)?;
                // Pagefind's own names are unique only within a part.
                let Fragment { url } = serde_json::from_str(&text)?;
                page.name = url.rsplit(['/', '.']).nth(1).unwrap_or_default().into();
                fragments.push(format!("\"{}\":{text}", page.name));
            }
            let group = format!("{{{}}}", fragments.join(","));
            let name = format!("{LANGUAGE}_{}", Digest::sha256(&group).short());
            let compressed = format::compress(group.as_bytes())?;
            files.insert(format!("fragment/{name}.pf_fragment"), compressed.into());
            pages.iter_mut().for_each(|page| page.group = name.clone());
        }
        // Pagefind also emits its own user interfaces, which this site does not use.
        let engine = [format::ENTRY, "pagefind.js", &format!("wasm.{LANGUAGE}.pagefind")];
        files.extend(engine.into_iter().filter_map(|name| written.remove_entry(name)));
        Ok(Self { meta, words, filters, files })
    }
}

/// Runs Pagefind on these entries, and returns the files that it makes.
pub fn pagefind_files(infos: Vec<EntryInfo>, texts: Vec<String>) -> Result<Files, Error> {
    let config = PagefindServiceConfig::builder()
        .keep_index_url(true)
        .include_characters(WORD_SYMBOLS.into());
    let mut index = PagefindIndex::new(Some(config.build()))?;
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build()?;
    let written = runtime.block_on(async {
        for (info, text) in infos.into_iter().zip(texts) {
            let categories = info.categories.into_iter().map(String::from).collect();
            let filters = [
                ("category".into(), categories),
                ("repair".into(), vec![info.repair.name().into()]),
            ];
            let meta = [("title".into(), info.title.into())];
            let (meta, filters) = (Some(meta.into()), Some(filters.into()));
            index.add_custom_record(info.path, text, LANGUAGE.into(), meta, filters, None).await?;
        }
        index.get_files().await
    })?;
    let named = written
        .into_iter()
        .filter_map(|file| Some((files::to_slash_path(&file.filename)?, file.contents.into())));
    Ok(named.collect())
}
