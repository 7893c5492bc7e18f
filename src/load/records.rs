//! Splits a source into single records, holding only a batch of them in memory at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;

use super::authored;
use super::classify::KEYS_SKIPPED_BY_SKIM;
use crate::model::value::json;
use crate::model::{Digest, Entry, Kind, Problem, Problems, Result, Source, Span, Value};
use crate::site::Limits;
use crate::system::checkout;
use crate::system::files::{self, BOM, MB};

/// How much of a `.jsonl` is read at a time: little enough to stay in a core's cache.
const BATCH_BYTES: u64 = 512 << 10;

/// One record, found but not parsed yet.
pub struct RawRecord<'b> {
    pub span: Span,
    pub bytes: &'b [u8],
}

/// The failure to read a record, or a whole source.
pub struct ReadFailure {
    pub problems: Problems,
    /// As much of the record as could be read, if that includes its gating marker.
    pub partial_record: Option<Value>,
}

impl<P: Into<Problems>> From<P> for ReadFailure {
    fn from(problems: P) -> Self {
        Self { problems: problems.into(), partial_record: None }
    }
}

impl RawRecord<'_> {
    pub fn parse(&self, limits: &Limits) -> Result<Value> {
        self.parse_without(&[], limits)
    }

    /// Parses as much of it as [`skim`](super::skim) needs.
    pub fn parse_for_skimming(&self, limits: &Limits) -> Result<Value> {
        // A full parse gives the better error message.
        self.parse_without(&KEYS_SKIPPED_BY_SKIM, limits).or_else(|_| self.parse(limits))
    }

    fn parse_without(&self, keys: &'static [&'static str], limits: &Limits) -> Result<Value> {
        if self.bytes.len() as u64 > record_limit(limits) {
            return Err(too_large(limits).offset_line(self.span.line));
        }
        json::parse_without(self.bytes, keys).map_err(|problem| problem.offset_line(self.span.line))
    }
}

/// A callback that gets each record of a source, or the failure to read it.
type RecordVisitor<'v, T> = &'v (dyn Fn(Result<RawRecord, ReadFailure>) -> T + Sync);

/// Visits every record in parallel, and returns the results in the source's order.
pub fn read<T: Send>(source: &Source, limits: &Limits, visit: RecordVisitor<T>) -> Vec<T> {
    let visited = match source {
        Source::Json(path) if is_orphaned_runs_file(path) => {
            let problem = authored::missing_case_file(&path.with_file_name(authored::CASE_FILE));
            // Saved runs hold no marker, so an empty record says all that gating needs.
            Err(ReadFailure { problems: problem.into(), partial_record: Some(Value::dict([])) })
        }
        Source::Json(path) => read_json(path, limits, visit).map_err(ReadFailure::from),
        Source::Lines(path) => read_lines(path, limits, visit).map_err(ReadFailure::from),
        Source::Authored(path) => read_authored(path, visit),
    };
    visited.unwrap_or_else(|failure| vec![visit(Err(failure))])
}

fn is_orphaned_runs_file(path: &Path) -> bool {
    files::is_named(path, authored::runs::FILE)
        && authored::MechanismFolder::containing(path).lacks_case_file()
}

/// Reads and parses records again. A record that has changed since it was indexed is an error.
pub fn reread_all(entries: &[&Entry]) -> Vec<Result<Value>> {
    let by_source = entries.chunk_by(|a, b| a.source == b.source);
    let records = by_source.flat_map(|entries| entries.iter().zip(reread_from_one_source(entries)));
    records
        .map(|(entry, bytes)| {
            json::parse(&bytes?).map_err(|problem| problem.offset_line(entry.span.line))
        })
        .collect()
}

pub(super) fn reread(entry: &Entry) -> Result<Value> {
    json::parse(&reread_bytes(entry)?).map_err(|problem| problem.file(entry.source.path()))
}

pub(super) fn reread_bytes(entry: &Entry) -> Result<Vec<u8>> {
    reread_from_one_source(&[entry])
        .pop()
        .unwrap_or_else(|| Err(Problem::changed(entry.source.path())))
}

/// Reads the bytes of records that share a source. An authored folder is read once for all of them.
fn reread_from_one_source(entries: &[&Entry]) -> Vec<Result<Vec<u8>>> {
    let authored = entries.first().map(|entry| &entry.source).filter(|source| source.is_authored());
    let variants = authored.map(|source| authored::records(source.path()).unwrap_or_default());
    let read = |entry: &&Entry| {
        let bytes = match &variants {
            Some(variants) => variants.get(entry.span.offset as usize).map(json::to_vec),
            None => read_span(entry.source.path(), entry.span).ok(),
        };
        bytes
            .filter(|bytes| Digest::of_bytes(bytes) == entry.digest)
            .ok_or_else(|| Problem::changed(entry.source.path()))
    };
    entries.iter().map(read).collect()
}

pub(super) fn read_span(path: &Path, span: Span) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(span.offset))?;
    let mut bytes = vec![0; span.length as usize];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn record_limit(limits: &Limits) -> u64 {
    u64::from(limits.record_mb) * MB
}

fn too_large(limits: &Limits) -> Problem {
    Problem::error(Kind::Limit, format!("the record is over the limit of {} MB", limits.record_mb))
        .remedy("shorten it, or raise `record_mb` under [limits] in casebook.toml")
}

fn read_authored<T: Send>(
    case_file: &Path,
    visit: RecordVisitor<T>,
) -> Result<Vec<T>, ReadFailure> {
    let variant = |(at, record): (usize, &Value)| {
        let span = Span { offset: at as u64, length: 0, line: 1 };
        visit(Ok(RawRecord { span, bytes: &json::to_vec(record) }))
    };
    Ok(authored::records(case_file)?.par_iter().enumerate().map(variant).collect())
}

fn read_json<T: Send>(path: &Path, limits: &Limits, visit: RecordVisitor<T>) -> Result<Vec<T>> {
    let bytes = files::read(path, limits.file_mb.into()).map_err(|problem| match problem.kind {
        Kind::Limit => problem.remedy(
            "save the records as .jsonl, or raise `file_mb` under [limits] in casebook.toml",
        ),
        _ => problem,
    })?;
    let text = bytes.strip_prefix(BOM).unwrap_or(&bytes);
    let text_start = bytes.len() - text.len();
    let is_array = text.trim_ascii_start().starts_with(b"[");
    let ranges =
        if is_array { json::elements(text)? } else { std::iter::once(0..text.len()).collect() };

    let mut records = Vec::with_capacity(ranges.len());
    let (mut line, mut counted_to) = (1, 0);
    for range in ranges {
        line += count_newlines(&text[counted_to..range.start]);
        counted_to = range.start;
        let span =
            Span { offset: (text_start + range.start) as u64, length: range.len() as u64, line };
        records.push(RawRecord { span, bytes: &text[range] });
    }
    Ok(visit_all(records, visit))
}

fn visit_all<T: Send>(records: Vec<RawRecord>, visit: RecordVisitor<T>) -> Vec<T> {
    records.into_par_iter().map(|record| visit(Ok(record))).collect()
}

fn count_newlines(bytes: &[u8]) -> u32 {
    u32::try_from(memchr::memchr_iter(b'\n', bytes).count()).unwrap_or(0)
}

fn read_lines<T: Send>(path: &Path, limits: &Limits, visit: RecordVisitor<T>) -> Result<Vec<T>> {
    files::regular_metadata(path)?;
    let file = File::open(path).map_err(|error| Problem::io("read", path, &error))?;
    let batches = Batches {
        file: Some(file),
        path,
        limits,
        next: Batch { bytes: Vec::new(), offset: 0, line: 1 },
    };
    let visit_batch = |batch: Result<Batch>| match batch {
        Ok(batch) => visit_all(batch.records(), visit),
        Err(problem) => vec![visit(Err(problem.into()))],
    };
    let mut visited: Vec<_> =
        batches.enumerate().par_bridge().map(|(at, batch)| (at, visit_batch(batch))).collect();
    visited.sort_unstable_by_key(|(at, _)| *at);
    Ok(visited.into_iter().flat_map(|(_, results)| results).collect())
}

/// Whole lines of a `.jsonl`, with the offset and number of the first.
struct Batch {
    bytes: Vec<u8>,
    offset: u64,
    line: u32,
}

impl Batch {
    fn records(&self) -> Vec<RawRecord<'_>> {
        let mut records = Vec::new();
        let mut start = 0;
        for (end, line) in
            memchr::memchr_iter(b'\n', &self.bytes).chain([self.bytes.len()]).zip(self.line..)
        {
            // Files joined with `cat` have a byte order mark on later lines too.
            let bytes = self.bytes[start..end].strip_prefix(BOM).unwrap_or(&self.bytes[start..end]);
            if !bytes.trim_ascii().is_empty() {
                let offset = self.offset + (end - bytes.len()) as u64;
                let span = Span { offset, length: bytes.len() as u64, line };
                records.push(RawRecord { span, bytes });
            }
            start = end + 1;
        }
        records
    }
}

/// An iterator that reads a `.jsonl` one batch at a time.
struct Batches<'r> {
    /// The open file, or `None` after the last batch or an error.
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
                return Some(Err(too_large(self.limits).offset_line(line)));
            }
            bytes.reserve(BATCH_BYTES as usize);
            match (&file).take(BATCH_BYTES).read_to_end(&mut bytes) {
                Err(error) => return Some(Err(Problem::io("read", self.path, &error))),
                Ok(0) => return Some(Ok(Batch { bytes, offset, line })),
                Ok(_) => {}
            }
            if offset == 0
                && let Err(problem) = checkout::refuse_lfs_pointer(&bytes, self.path)
            {
                return Some(Err(problem));
            }
            if let Some(last) = memchr::memrchr(b'\n', &bytes[searched..]) {
                let rest = bytes.split_off(searched + last + 1);
                self.next = Batch {
                    bytes: rest,
                    offset: offset + bytes.len() as u64,
                    line: line + count_newlines(&bytes),
                };
                self.file = Some(file);
                return Some(Ok(Batch { bytes, offset, line }));
            }
        }
    }
}
