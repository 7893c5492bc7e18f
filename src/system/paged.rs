//! A cache of a long list, cut into pages so that every core reads and writes a share of it.
//!
//! Each page is its length and then a [cache](super::cache) of its own. One that is damaged is lost,
//! and the others still hold.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache;

/// Items in a page.
pub const LENGTH: usize = 1000;

/// What `open` makes of each page, in their order.
pub fn load<Page: DeserializeOwned, T: Send>(
    path: &Path,
    open: impl Fn(Page) -> T + Sync,
) -> Vec<T> {
    let Ok(mut file) = File::open(path) else { return Vec::new() };
    let encoded = std::iter::from_fn(|| read_page(&mut file)).fuse().enumerate();
    let decode = |(at, bytes): (usize, Vec<u8>)| Some((at, open(cache::decode(&bytes)?)));
    let mut pages: Vec<_> = encoded.par_bridge().filter_map(decode).collect();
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

pub fn save(path: &Path, pages: impl ParallelIterator<Item: Serialize>) {
    let encoded: Vec<_> = pages.filter_map(|page| cache::encode(&page)).collect();
    let _ = cache::replace(path, |file| {
        encoded.iter().try_for_each(|page| {
            file.write_all(&(page.len() as u64).to_le_bytes())?;
            file.write_all(page)
        })
    });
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
