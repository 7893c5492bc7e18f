//! A mechanism's files for members, as the bytes that get sealed.
//!
//! Its variants share nearly every line, further apart than deflate can see. So each line is kept
//! once, in a pool, and a file is a list of stretches of that.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::model::{File, Kind, Problem, Result};

/// A sealed file tells its size only to this many bytes.
const PADDING: usize = 4096;
/// A shorter line costs less to repeat than to point at.
const SHORTEST_SHARED: usize = 32;

pub struct Parcel<'f> {
    pool: Vec<u8>,
    /// Where each line is in the pool.
    lines: HashMap<&'f [u8], usize>,
    /// By path: where each stretch starts, and where it ends.
    stretches: BTreeMap<String, Vec<[usize; 2]>>,
}

impl<'f> Parcel<'f> {
    pub fn new(files: &'f [File]) -> Self {
        let mut parcel = Self {
            pool: Vec::with_capacity(files.iter().map(|file| file.bytes.len()).sum()),
            lines: HashMap::new(),
            stretches: BTreeMap::new(),
        };
        for File { route, bytes } in files {
            let stretches = parcel.add(bytes);
            parcel.stretches.insert(route.path(), stretches);
        }
        parcel
    }

    fn add(&mut self, bytes: &'f [u8]) -> Vec<[usize; 2]> {
        let mut stretches: Vec<[usize; 2]> = Vec::new();
        for line in lines(bytes) {
            let going_on = stretches
                .last()
                .map(|[_, end]| *end)
                .filter(|&end| self.pool[end..].starts_with(line));
            let start = going_on.unwrap_or_else(|| self.find_or_keep(line));
            match stretches.last_mut() {
                Some([_, end]) if *end == start => *end += line.len(),
                _ => stretches.push([start, start + line.len()]),
            }
        }
        stretches
    }

    fn find_or_keep(&mut self, line: &'f [u8]) -> usize {
        let end = self.pool.len();
        let start =
            if line.len() < SHORTEST_SHARED { end } else { *self.lines.entry(line).or_insert(end) };
        if start == end {
            self.pool.extend(line);
        }
        start
    }

    /// The length of a zlib stream, that stream, and zeros. It holds a line of JSON, and the pool.
    pub(super) fn into_bytes(self) -> Result<Vec<u8>> {
        let pack = || -> std::io::Result<_> {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&serde_json::to_vec(&self.stretches)?)?;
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

/// A record is one line of JSON, in which a backslash ends each line of a source.
fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_break = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) == Some(&b'n');
    let ends = memchr::memchr2_iter(b'\n', b'\\', bytes).filter(is_break).map(|at| at + 1);
    let mut start = 0;
    ends.chain([bytes.len()]).map(move |end| &bytes[std::mem::replace(&mut start, end)..end])
}
