//! Cutting a source into single records, without holding more than a batch of them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Source, authored};
use crate::config::Limits;
use crate::digest::Digest;
use crate::files::{self, BOM, MB};
use crate::problem::{Problem, Problems, Result};
use crate::value::{Value, json};

/// Small enough to stay in a core's cache, large enough to keep a mechanism's variants together.
const BATCH_BYTES: u64 = 512 << 10;

/// The message for a record that is no longer what the first pass saw.
pub const CHANGED: &str = "the file changed while it was being read";

/// Where a record lies in its source. In an authored mechanism, `offset` counts variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub offset: u64,
    pub length: u64,
    pub line: u32,
}

/// One record, found but not parsed yet.
pub struct Raw<'b> {
    pub place: Place,
    pub bytes: &'b [u8],
}

/// A source, or a part of one, that gave no record.
pub struct Unread {
    pub problems: Problems,
    /// As much of the record as could be read, if that includes its gating marker.
    pub salvage: Option<Value>,
}

impl<P: Into<Problems>> From<P> for Unread {
    fn from(problems: P) -> Self {
        Self { problems: problems.into(), salvage: None }
    }
}

impl Raw<'_> {
    pub fn parse(&self, limits: &Limits) -> Result<Value> {
        if self.bytes.len() as u64 > record_limit(limits) {
            return Err(too_large(limits).below(self.place.line));
        }
        json::parse(self.bytes).map_err(|problem| problem.below(self.place.line))
    }
}

impl Source {
    /// Visits every record in parallel, and returns the results in the source's order.
    pub fn read<T: Send>(
        &self,
        limits: &Limits,
        visit: impl Fn(Result<Raw, Unread>) -> T + Sync,
    ) -> Vec<T> {
        let visited = match self {
            Self::Json(path) => read_json(path, limits, &visit).map_err(Unread::from),
            Self::Lines(path) => read_lines(path, limits, &visit).map_err(Unread::from),
            Self::Authored(path) => authored::records(path).map(|records| {
                let variant = |(at, record): (usize, &Value)| {
                    let place = Place { offset: at as u64, length: 0, line: 1 };
                    visit(Ok(Raw { place, bytes: &json::to_vec(record) }))
                };
                records.par_iter().enumerate().map(variant).collect()
            }),
        };
        visited.unwrap_or_else(|unread| vec![visit(Err(unread))])
    }

    /// Reads one record again, and refuses it if it is not the one that was seen before.
    pub fn reread(&self, place: Place, digest: Digest) -> Result<Value> {
        let bytes = match self {
            Self::Json(path) | Self::Lines(path) => read_span(path, place).ok(),
            Self::Authored(path) => authored::records(path)
                .ok()
                .and_then(|records| records.get(place.offset as usize).map(json::to_vec)),
        };
        match bytes.filter(|bytes| Digest::of(bytes) == digest) {
            Some(bytes) => json::parse(&bytes),
            None => Err(Problem::new(CHANGED).remedy("run again")),
        }
        .map_err(|problem| problem.file(self.path()))
    }
}

fn read_span(path: &Path, place: Place) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(place.offset))?;
    let mut bytes = vec![0; place.length as usize];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn record_limit(limits: &Limits) -> u64 {
    u64::from(limits.record_mb) * MB
}

fn too_large(limits: &Limits) -> Problem {
    Problem::new(format!("the record is over the limit of {} MB", limits.record_mb))
        .remedy("shorten it, or raise `record_mb` under [limits] in casebook.toml")
}

type Visit<'v, T> = &'v (dyn Fn(Result<Raw, Unread>) -> T + Sync);

fn read_json<T: Send>(path: &Path, limits: &Limits, visit: Visit<T>) -> Result<Vec<T>> {
    let bytes =
        files::read(path, limits.file_mb.into()).map_err(|problem| match problem.remedy {
            Some(_) => problem.remedy(
                "save the records as .jsonl, or raise `file_mb` under [limits] in casebook.toml",
            ),
            None => problem,
        })?;
    let text = bytes.strip_prefix(BOM).unwrap_or(&bytes);
    let place = |start: usize, length: usize, line| Place {
        offset: (bytes.len() - text.len() + start) as u64,
        length: length as u64,
        line,
    };
    if !text.trim_ascii_start().starts_with(b"[") {
        return Ok(vec![visit(Ok(Raw { place: place(0, text.len(), 1), bytes: text }))]);
    }
    let (mut line, mut counted) = (1, 0);
    let element = |span: std::ops::Range<usize>| {
        line += newlines(&text[counted..span.start]);
        counted = span.start;
        Raw { place: place(span.start, span.len(), line), bytes: &text[span] }
    };
    let records: Vec<Raw> = json::elements(text)?.into_iter().map(element).collect();
    Ok(records.into_par_iter().map(|raw| visit(Ok(raw))).collect())
}

fn newlines(bytes: &[u8]) -> u32 {
    u32::try_from(memchr::memchr_iter(b'\n', bytes).count()).unwrap_or(0)
}

fn read_lines<T: Send>(path: &Path, limits: &Limits, visit: Visit<T>) -> Result<Vec<T>> {
    if !path.is_file() {
        return Err(Problem::new("this is not a regular file"));
    }
    let file = File::open(path).map_err(|error| Problem::io("read", path, &error))?;
    let batches = Batches {
        file: Some(file),
        path,
        limits,
        next: Batch { bytes: Vec::new(), offset: 0, line: 1 },
    };
    let mut visited: Vec<(usize, Vec<T>)> = (batches.enumerate().par_bridge())
        .map(|(at, batch)| match batch {
            Ok(batch) => (
                at,
                batch.records().into_par_iter().with_min_len(5).map(|raw| visit(Ok(raw))).collect(),
            ),
            Err(problem) => (at, vec![visit(Err(problem.into()))]),
        })
        .collect();
    visited.sort_unstable_by_key(|(at, _)| *at);
    Ok(visited.into_iter().flat_map(|(_, results)| results).collect())
}

/// Whole lines, with the place of the first.
struct Batch {
    bytes: Vec<u8>,
    offset: u64,
    line: u32,
}

impl Batch {
    fn records(&self) -> Vec<Raw<'_>> {
        let mut records = Vec::new();
        let mut start = 0;
        for (end, line) in
            memchr::memchr_iter(b'\n', &self.bytes).chain([self.bytes.len()]).zip(self.line..)
        {
            // Files joined with `cat` have a byte order mark on later lines too.
            let bytes = self.bytes[start..end].strip_prefix(BOM).unwrap_or(&self.bytes[start..end]);
            if !bytes.trim_ascii().is_empty() {
                let offset = self.offset + (end - bytes.len()) as u64;
                records
                    .push(Raw { place: Place { offset, length: bytes.len() as u64, line }, bytes });
            }
            start = end + 1;
        }
        records
    }
}

struct Batches<'r> {
    /// Gone after the last batch, or an error.
    file: Option<File>,
    path: &'r Path,
    limits: &'r Limits,
    /// The unfinished line that the last read ended in.
    next: Batch,
}

impl Iterator for Batches<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        let file = self.file.take()?;
        let mut bytes = std::mem::take(&mut self.next.bytes);
        let (offset, line) = (self.next.offset, self.next.line);
        loop {
            let searched = bytes.len();
            if searched as u64 > record_limit(self.limits) {
                return Some(Err(too_large(self.limits).below(line)));
            }
            bytes.reserve(BATCH_BYTES as usize);
            match (&file).take(BATCH_BYTES).read_to_end(&mut bytes) {
                Err(error) => return Some(Err(Problem::io("read", self.path, &error))),
                Ok(0) => return Some(Ok(Batch { bytes, offset, line })),
                Ok(_) => {}
            }
            if let Some(last) = memchr::memrchr(b'\n', &bytes[searched..]) {
                let rest = bytes.split_off(searched + last + 1);
                self.next = Batch {
                    bytes: rest,
                    offset: offset + bytes.len() as u64,
                    line: line + newlines(&bytes),
                };
                self.file = Some(file);
                return Some(Ok(Batch { bytes, offset, line }));
            }
        }
    }
}
