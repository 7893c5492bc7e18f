//! Packs a mechanism's member files into the bytes that get sealed.
//!
//! Variants share nearly every line, but too far apart for deflate to notice. So each line is
//! stored once in a pool, and a file is a list of ranges of that pool.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::model::{File, Kind, Problem, Result};

/// Payloads are padded to a multiple of this, to hide their exact size.
const PADDING: usize = 4096;
/// The shortest line worth sharing. A shorter one costs less to repeat than to refer to.
const SHORTEST_SHARED: usize = 32;

/// A set of files with their repeated lines shared. `docs/formats.md` has the layout.
pub struct SealPayload<'f> {
    pool: Vec<u8>,
    /// The offset of each line in the pool.
    lines: HashMap<&'f [u8], usize>,
    /// For each file's path, the start and end in the pool of each of its pieces.
    ranges: BTreeMap<String, Vec<[usize; 2]>>,
}

impl<'f> SealPayload<'f> {
    pub fn new(files: &'f [File]) -> Self {
        let mut payload = Self {
            pool: Vec::with_capacity(files.iter().map(|file| file.bytes.len()).sum()),
            lines: HashMap::new(),
            ranges: BTreeMap::new(),
        };
        for File { route, bytes } in files {
            let ranges = payload.add(bytes);
            payload.ranges.insert(route.path(), ranges);
        }
        payload
    }

    /// Adds a file's lines to the pool, and returns the ranges that make up the file.
    fn add(&mut self, bytes: &'f [u8]) -> Vec<[usize; 2]> {
        let mut ranges: Vec<[usize; 2]> = Vec::new();
        for line in lines(bytes) {
            let continuation = ranges
                .last()
                .map(|[_, end]| *end)
                .filter(|&end| self.pool[end..].starts_with(line));
            let start = continuation.unwrap_or_else(|| self.intern(line));
            match ranges.last_mut() {
                Some([_, end]) if *end == start => *end += line.len(),
                _ => ranges.push([start, start + line.len()]),
            }
        }
        ranges
    }

    /// Returns the offset of `line` in the pool, appending it if it is new or short.
    fn intern(&mut self, line: &'f [u8]) -> usize {
        let end = self.pool.len();
        let start =
            if line.len() < SHORTEST_SHARED { end } else { *self.lines.entry(line).or_insert(end) };
        if start == end {
            self.pool.extend(line);
        }
        start
    }

    /// Encodes the payload: the length of a zlib stream, that stream, and zero padding. The stream
    /// holds the ranges as a line of JSON, and then the pool.
    pub(super) fn into_bytes(self) -> Result<Vec<u8>> {
        let pack = || -> std::io::Result<_> {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&serde_json::to_vec(&self.ranges)?)?;
            encoder.write_all(b"\n")?;
            encoder.write_all(&self.pool)?;
            let packed = encoder.finish()?;
            let length = u32::try_from(packed.len()).map_err(std::io::Error::other)?;
            Ok([&length.to_be_bytes()[..], &packed].concat())
        };
        let mut bytes = pack().map_err(|error| {
            Problem::error(Kind::Limit, format!("cannot seal a mechanism: {error}"))
        })?;
        bytes.resize(bytes.len().next_multiple_of(PADDING), 0);
        Ok(bytes)
    }
}

/// Splits after each newline, and also at each escaped one, since a record is one line of JSON.
fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_break = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) == Some(&b'n');
    let ends = memchr::memchr2_iter(b'\n', b'\\', bytes).filter(is_break).map(|at| at + 1);
    let mut start = 0;
    ends.chain([bytes.len()]).map(move |end| &bytes[std::mem::replace(&mut start, end)..end])
}
