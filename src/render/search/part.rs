//! Pagefind's index of one batch of entries, in a form that can be merged with others.

use std::collections::{BTreeMap, HashMap};

use pagefind::api::PagefindIndex;
use pagefind::options::PagefindServiceConfig;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::json;

use super::entry::{Field, SearchEntry};
use super::format::{self, Error, Filter, LANGUAGE, Meta, Page, Word};
use crate::model::Digest;
use crate::system::files;

/// The symbols that count as part of a word. They tell C++ from C#, and belong to U+FFFD.
/// `search/query.js` keeps them too.
const WORD_SYMBOLS: &str = "+#";
/// The fragments in one file. With the chunks and ID tables, 100,000 cases stay under 1,000 files.
const FRAGMENTS_PER_FILE: usize = 30;
/// The size at which a file is closed sooner, so that long notes do not weigh on every search.
const FRAGMENT_FILE_BYTES: usize = 100_000;

/// File contents by path within the index's folder.
pub type Files = BTreeMap<String, ByteBuf>;

#[derive(Deserialize, Serialize)]
pub struct PartialIndex {
    pub meta: Meta,
    pub words: Vec<Word>,
    pub filters: Vec<Filter>,
    /// The fragments, plus the entry file and the engine, which are alike in every batch.
    pub files: Files,
}

/// What a browser downloads of an entry to show it as a result.
#[derive(Deserialize, Serialize)]
struct Fragment {
    url: String,
    /// Pagefind's other fields.
    #[serde(flatten)]
    rest: serde_json::Map<String, serde_json::Value>,
    /// The field, number of words, label and variant of each section. Pagefind passes it on unread.
    #[serde(default)]
    sections: Vec<serde_json::Value>,
}

impl PartialIndex {
    pub fn new(entries: &[SearchEntry]) -> Result<Self, Error> {
        let mut written = pagefind_files(entries)?;
        let meta_name = written.keys().find(|name| name.ends_with(".pf_meta")).cloned();
        let mut take =
            |name: String| format::decompress(&written.remove(&name).ok_or(name + " is missing")?);
        let mut meta: Meta = minicbor::decode(&take(meta_name.unwrap_or_default())?)?;
        let (mut words, mut filters) = (Vec::new(), Vec::new());
        for chunk in meta.chunks.drain(..) {
            words.extend(Word::read_all(&take(format!("index/{}.pf_index", chunk.name))?)?);
        }
        for filter in meta.filters.drain(..) {
            filters.push(minicbor::decode(&take(format!("filter/{}.pf_filter", filter.name))?)?);
        }

        let by_path: HashMap<_, _> = entries.iter().map(|entry| (&entry.path, entry)).collect();
        let mut fragments = Vec::new();
        for page in &mut meta.pages {
            let text = take(format!("fragment/{}.pf_fragment", page.name))?;
            let fragment: Fragment = serde_json::from_slice(&text)?;
            let entry = by_path.get(&fragment.url).ok_or("a fragment has no entry")?;
            // Pagefind's own names are unique only within a part.
            page.name = entry.name.clone();
            let fragment =
                serde_json::to_string(&Fragment { sections: sections(entry), ..fragment })?;
            fragments.push(format!("\"{}\":{fragment}", page.name));
        }
        let mut files = group_fragments(&mut meta.pages, &fragments)?;
        // Pagefind also emits its own user interfaces, which this site does not use.
        let engine = [format::ENTRY, "pagefind.js", &format!("wasm.{LANGUAGE}.pagefind")];
        files.extend(engine.into_iter().filter_map(|name| written.remove_entry(name)));
        Ok(Self { meta, words, filters, files })
    }
}

fn sections(entry: &SearchEntry) -> Vec<serde_json::Value> {
    let mut sections = Vec::new();
    for section in &entry.sections {
        let length = section.words.split(' ').count();
        sections.push(json!([section.field, length, section.label, section.variant]));
    }
    sections
}

/// Packs the pages' fragments into files, and notes in each page which file is its own.
fn group_fragments(pages: &mut [Page], fragments: &[String]) -> Result<Files, Error> {
    let (mut files, mut start, mut bytes) = (Files::new(), 0, 0);
    for (end, fragment) in (1..).zip(fragments) {
        bytes += fragment.len();
        let is_full = end - start == FRAGMENTS_PER_FILE || bytes >= FRAGMENT_FILE_BYTES;
        if is_full || end == fragments.len() {
            let group = format!("{{{}}}", fragments[start..end].join(","));
            let name = format!("{LANGUAGE}_{}", Digest::sha256(&group).short());
            let compressed = format::compress(group.as_bytes())?;
            files.insert(format!("fragment/{name}.pf_fragment"), compressed.into());
            pages[start..end].iter_mut().for_each(|page| page.group = name.clone());
            (start, bytes) = (end, 0);
        }
    }
    Ok(files)
}

/// Runs Pagefind on these entries, and returns the files that it makes.
///
/// Only prose is Pagefind's "content". The other fields are its "meta" fields, since a result says
/// which of those matched without a further download.
pub fn pagefind_files(entries: &[SearchEntry]) -> Result<Files, Error> {
    let config = PagefindServiceConfig::builder()
        .keep_index_url(true)
        .include_characters(WORD_SYMBOLS.into());
    let mut index = PagefindIndex::new(Some(config.build()))?;
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build()?;
    let written = runtime.block_on(async {
        for entry in entries {
            let filters = [
                ("category".into(), entry.categories.clone()),
                ("repair".into(), Vec::from_iter(entry.repair.map(|repair| repair.name().into()))),
            ];
            // Every entry has every field, so that all parts number them alike.
            let meta = [
                ("title".into(), entry.title.clone()),
                ("exceptions".into(), entry.text(Field::Exceptions)),
                ("code".into(), entry.text(Field::Code)),
            ];
            let (path, prose) = (entry.path.clone(), entry.text(Field::Prose));
            let (meta, filters) = (Some(meta.into()), Some(filters.into()));
            index.add_custom_record(path, prose, LANGUAGE.into(), meta, filters, None).await?;
        }
        index.get_files().await
    })?;
    let named = written
        .into_iter()
        .filter_map(|file| Some((files::to_slash_path(&file.filename)?, file.contents.into())));
    Ok(named.collect())
}
