//! A cache of a long list that is loaded and saved whole, such as the index of all records.
//!
//! The list is split into pages, so that all cores can share the work. A page is stored as its
//! length, its items and a checksum. A damaged page is dropped, and the others stay valid.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::atomic;
use crate::model::Digest;

/// The number of items in a page.
pub const PAGE_LENGTH: usize = 1000;

/// Returns the digest of the running binary. A cache is valid only for the binary that wrote it, or
/// a copy of that, so its format is free to change.
pub fn binary_digest() -> Option<Digest> {
    static DIGEST: LazyLock<Option<Digest>> = LazyLock::new(|| {
        // This is the running binary even after an upgrade has replaced its file.
        let running = File::open("/proc/self/exe");
        running.or_else(|_| File::open(std::env::current_exe()?)).and_then(Digest::of_reader).ok()
    });
    *DIGEST
}

/// Loads the valid pages in order, passing each through `open`.
pub fn load<Page: DeserializeOwned, T: Send>(
    path: &Path,
    open: impl Fn(Page) -> T + Sync,
) -> Vec<T> {
    let Ok(mut file) = File::open(path) else { return Vec::new() };
    let encoded = std::iter::from_fn(|| read_page(&mut file)).fuse().enumerate();
    let opened = |(at, bytes): (usize, Vec<u8>)| Some((at, open(decode(&bytes)?)));
    let mut pages: Vec<_> = encoded.par_bridge().filter_map(opened).collect();
    pages.sort_unstable_by_key(|(at, _)| *at);
    pages.into_iter().map(|(_, page)| page).collect()
}

fn read_page(file: &mut File) -> Option<Vec<u8>> {
    let mut length = [0; size_of::<u64>()];
    file.read_exact(&mut length).ok()?;
    let length = u64::from_le_bytes(length).min(file.metadata().ok()?.len());
    let mut bytes = vec![0; usize::try_from(length).ok()?];
    file.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// Replaces the cache atomically. It is not synced to disk, since its checksums show any damage.
pub fn save(path: &Path, pages: impl ParallelIterator<Item: Serialize>) {
    let encoded: Vec<_> = pages.filter_map(|page| encode(&page)).collect();
    let _ = atomic::temporary_beside(path).and_then(|mut file| {
        for page in &encoded {
            file.write_all(&(page.len() as u64).to_le_bytes())?;
            file.write_all(page)?;
        }
        Ok(file.persist(path)?)
    });
}

fn encode(page: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(page).ok()?;
    bytes.extend(checksum(&bytes)?.0);
    Some(bytes)
}

fn decode<Page: DeserializeOwned>(bytes: &[u8]) -> Option<Page> {
    let (body, stored) = bytes.split_last_chunk()?;
    (checksum(body)?.0 == *stored).then(|| postcard::from_bytes(body).ok())?
}

fn checksum(body: &[u8]) -> Option<Digest> {
    Some(Digest::key(&(binary_digest()?, Digest::of_bytes(body))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_page_is_lost_and_no_other_is_changed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("list");
        save(&path, ["one", "two", "three"].into_par_iter());
        let whole = std::fs::read(&path).unwrap();
        let second = memchr::memmem::find(&whole, b"two").unwrap();
        let flipped = |at: usize| {
            let mut bytes = whole.clone();
            bytes[at] ^= 0x40;
            bytes
        };
        for (bytes, expected) in [
            (whole.clone(), &["one", "two", "three"][..]),
            (flipped(second), &["one", "three"]),
            (whole[..second].to_vec(), &["one"]),
            (flipped(7), &[]),
        ] {
            std::fs::write(&path, bytes).unwrap();
            assert_eq!(load(&path, |page: String| page), expected);
        }
    }
}
