//! Merges partial indexes into the one index that Pagefind would have made of all their entries.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_bytes::ByteBuf;

use super::format::{self, Chunk, Error, Filter, FilterName, LANGUAGE, Meta, Word};
use super::part::{Files, PartialIndex};
use crate::model::{Digest, File, Route};
use crate::system::store::Store;

/// The weight at which Pagefind ends a chunk, which gives one of about 40 KB.
const CHUNK_WEIGHT: u64 = 20_000;

#[derive(Default)]
struct MergedIndex {
    meta: Meta,
    words: BTreeMap<String, Word>,
    /// Page numbers by filter, and then by value.
    filters: BTreeMap<String, BTreeMap<String, Vec<u32>>>,
    files: Files,
}

/// Returns the files of the merged index. A site without entries has none.
pub fn merge(parts: Vec<PartialIndex>, store: &Store) -> Result<Vec<File>, Error> {
    if parts.is_empty() {
        return Ok(Vec::new());
    }
    let mut index = MergedIndex::default();
    parts.into_iter().try_for_each(|part| index.append(part))?;
    let file = |(name, bytes): (String, ByteBuf)| File {
        route: Route::in_search_index(&name),
        bytes: bytes.into_vec(),
    };
    Ok(index.into_files(store)?.into_iter().map(file).collect())
}

impl MergedIndex {
    fn append(
        &mut self,
        PartialIndex { meta, words, filters, files }: PartialIndex,
    ) -> Result<(), Error> {
        let first_number = u32::try_from(self.meta.pages.len())?;
        (self.meta.version, self.meta.fields) = (meta.version, meta.fields);
        self.meta.pages.extend(meta.pages);
        self.files.extend(files);
        for Word { text, postings, forms } in words {
            let word = self.words.entry(text).or_default();
            word.postings.append(&postings, first_number)?;
            for (form, postings) in forms {
                let known = word.forms.iter().position(|(known, _)| *known == form);
                let at = known.unwrap_or_else(|| {
                    word.forms.push((form, Default::default()));
                    word.forms.len() - 1
                });
                word.forms[at].1.append(&postings, first_number)?;
            }
        }
        for Filter { filter, values } in filters {
            let known = self.filters.entry(filter).or_default();
            for (value, pages) in values {
                let pages = pages.iter().map(|page| first_number + page);
                known.entry(value).or_default().extend(pages);
            }
        }
        Ok(())
    }

    fn into_files(self, store: &Store) -> Result<Files, Error> {
        let Self { mut meta, words, filters, mut files } = self;
        // Compression is cached, since most chunks are unchanged after an edit.
        let pack = |content: Vec<u8>| {
            let digest = Digest::of_bytes(&content);
            let bytes =
                store.get_or_make(digest, || format::compress(&content).map(ByteBuf::from))?;
            Ok::<_, Error>((format!("{LANGUAGE}_{}", digest.short()), bytes))
        };
        let chunks = chunks(words);
        let packed = chunks.par_iter().map(|words| pack(Word::write_all(words)?));
        for (at, (name, bytes)) in packed.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
            files.insert(format!("index/{name}.pf_index"), bytes);
            meta.chunks.push(chunk_range(&chunks, at, name));
        }
        for (filter, values) in filters {
            let filter = Filter { filter, values: values.into_iter().collect() };
            let (name, bytes) = pack(minicbor::to_vec(&filter)?)?;
            files.insert(format!("filter/{name}.pf_filter"), bytes);
            meta.filters.push(FilterName { filter: filter.filter, name });
        }
        let (name, bytes) = pack(minicbor::to_vec(&meta)?)?;
        files.insert(format!("pagefind.{name}.pf_meta"), bytes);

        let entry = files.entry(format::ENTRY.into()).or_default();
        let mut fields: serde_json::Value = serde_json::from_slice(entry)?;
        fields["languages"][LANGUAGE]["hash"] = name.into();
        fields["languages"][LANGUAGE]["page_count"] = meta.pages.len().into();
        *entry = serde_json::to_vec(&fields)?.into();
        Ok(files)
    }
}

fn chunks(words: BTreeMap<String, Word>) -> Vec<Vec<Word>> {
    let (mut chunks, mut current, mut weight) = (Vec::new(), Vec::new(), 0);
    for (text, word) in words {
        weight += word.postings.weight
            + word.forms.iter().map(|(_, postings)| postings.weight + 1).sum::<u64>();
        current.push(Word { text, ..word });
        if weight >= CHUNK_WEIGHT {
            chunks.push(std::mem::take(&mut current));
            weight = 0;
        }
    }
    chunks.extend((!current.is_empty()).then_some(current));
    chunks
}

/// Returns the range of a chunk: its first and last words, each cut to the shortest prefix that
/// sets it apart from the neighbouring chunk.
fn chunk_range(chunks: &[Vec<Word>], at: usize, name: String) -> Chunk {
    let first = |at: usize| Some(chunks.get(at)?.first()?.text.as_str());
    let last = |at: usize| Some(chunks.get(at)?.last()?.text.as_str());
    let distinct_prefix = |own: Option<&str>, other: Option<&str>| -> String {
        let own = own.unwrap_or_default();
        let shared =
            other.map(|other| own.chars().zip(other.chars()).take_while(|(a, b)| a == b).count());
        own.chars().take(shared.map_or(usize::MAX, |shared| shared + 1)).collect()
    };
    let from = distinct_prefix(first(at), at.checked_sub(1).and_then(last));
    let to = Some(distinct_prefix(last(at), first(at + 1))).filter(|to| *to >= from);
    Chunk { to: to.unwrap_or_else(|| distinct_prefix(last(at), None)), from, name }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::super::entry::{Field, SearchEntry, Section};
    use super::super::part::pagefind_files;
    use super::*;
    use crate::edition::Repair;

    fn entries(numbers: Range<u64>) -> Vec<SearchEntry> {
        let entry = |number: u64| {
            let mut random = fastrand::Rng::with_seed(number);
            let mut word =
                || format!("w{}{}", random.u32(..40), ["e", "é", "è-x"][random.usize(..3)]);
            let mut section = |field, length| {
                let words = Vec::from_iter((0..length).map(|_| word())).join(" ");
                Section { field, label: "", variant: None, words }
            };
            SearchEntry {
                name: format!("c{number:03}"),
                path: format!("cases/_/c{number:03}.html"),
                title: ["Running late", "Café"][number as usize % 2].into(),
                categories: vec![["A", "B", "C"][number as usize % 3].into()],
                repair: Some(Repair::Open),
                sections: vec![section(Field::Prose, 400), section(Field::Code, number % 4)],
            }
        };
        numbers.map(entry).collect()
    }

    /// Returns the contents of the chunks and the filters, and the ranges of the chunks.
    fn index_in(files: &Files) -> (Vec<Vec<u8>>, Vec<[String; 2]>) {
        let of_kind = |ending| files.iter().filter(move |(name, _)| name.ends_with(ending));
        let decompress = |(_, bytes): (_, &ByteBuf)| format::decompress(bytes).unwrap();
        let mut contents: Vec<_> =
            of_kind(".pf_index").chain(of_kind(".pf_filter")).map(decompress).collect();
        contents.sort();
        let meta: Meta =
            minicbor::decode(&of_kind(".pf_meta").map(decompress).next().unwrap()).unwrap();
        (contents, meta.chunks.into_iter().map(|chunk| [chunk.from, chunk.to]).collect())
    }

    #[test]
    fn merged_parts_are_what_pagefind_makes_of_the_whole() {
        let mut index = MergedIndex::default();
        for part in [0..1, 1..40, 40..70].map(entries) {
            index.append(PartialIndex::new(&part).unwrap()).unwrap();
        }
        let merged = index_in(&index.into_files(&Store::temporary()).unwrap());
        assert!(merged.1.len() > 2);
        assert!(merged == index_in(&pagefind_files(&entries(0..70)).unwrap()));
    }
}
