//! The two file lists in an output folder. Each has a header line, then one line per file.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::OutputKind;
use crate::model::{Digest, Kind, Problem, Result};
use crate::system::files;

/// The manifest: `DIGEST SIZE PATH` for every file of the last complete build.
pub const MANIFEST: &str = ".casebook-manifest";
/// The journal: `- - PATH` for each file that may be there. Only an incomplete folder has one.
pub const JOURNAL: &str = ".casebook-incomplete";
const HEADER: &str = "casebook-output 1";
const LINES_PER_CHUNK: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub path: Box<str>,
    pub digest: Digest,
    pub size: u64,
}

/// A parsed manifest or journal.
pub struct FileList {
    pub kind: OutputKind,
    pub paths: Vec<Box<str>>,
    /// The digest of the list itself.
    pub digest: Digest,
}

/// Returns the bytes of a manifest.
pub fn write<'l>(
    kind: OutputKind,
    lines: impl IndexedParallelIterator<Item = &'l Line>,
) -> Vec<u8> {
    let add = |mut text: Vec<u8>, Line { path, digest, size }: &Line| {
        text.extend(digest.to_hex());
        let _ = writeln!(text, " {size} {path}");
        text
    };
    let mut pieces = vec![header(kind)];
    pieces.par_extend(lines.fold_chunks(LINES_PER_CHUNK, Vec::new, add));
    pieces.concat()
}

fn header(kind: OutputKind) -> Vec<u8> {
    format!("{HEADER} {}\n", kind.name()).into_bytes()
}

/// Returns the bytes of a journal.
pub fn journal<'p>(kind: OutputKind, paths: impl Iterator<Item = &'p str>) -> Vec<u8> {
    let mut text = header(kind);
    for path in paths {
        let _ = writeln!(text, "- - {path}");
    }
    text
}

/// Returns the kind of output in `folder`, if Casebook wrote it.
pub fn kind_in(folder: &Path) -> Option<OutputKind> {
    [MANIFEST, JOURNAL].iter().find_map(|name| Some(read(&folder.join(name)).ok()??.kind))
}

/// Reads a manifest or journal, if it exists.
pub fn read(path: &Path) -> Result<Option<FileList>> {
    if !path.exists() {
        return Ok(None);
    }
    let bytes = std::fs::read(path).map_err(|error| Problem::io("read", path, &error))?;
    // Without the list there is no knowing which files are stale, and one may be a withheld repair.
    parse(&bytes).map(Some).ok_or_else(|| {
        let message = "this list of built files is damaged, or comes from a later Casebook";
        Problem::error(Kind::Output, message)
            .file(path)
            .remedy("move the output folder away, and build again")
    })
}

/// Returns the digest of each file of the last complete build, by path.
pub fn digests(folder: &Path) -> HashMap<String, Digest> {
    let file = |line: &str| {
        let (digest, rest) = line.split_once(' ')?;
        Some((rest.split_once(' ')?.1.into(), Digest::parse(digest)?))
    };
    let text = std::fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    text.lines().filter_map(file).collect()
}

pub(super) fn parse_kind(header: &str) -> Option<OutputKind> {
    let name = header.strip_prefix(HEADER)?.trim();
    OutputKind::ALL.into_iter().find(|kind| kind.name() == name)
}

fn parse(bytes: &[u8]) -> Option<FileList> {
    let text = std::str::from_utf8(bytes).ok().filter(|text| text.ends_with('\n'))?;
    let (header, lines) = text.split_once('\n')?;
    let kind = parse_kind(header)?;
    let path = |line: &str| {
        line.splitn(3, ' ').nth(2).filter(|path| files::is_plain_path(path)).map(Box::from)
    };
    let (paths, digest) = rayon::join(
        || lines.par_lines().map(path).collect::<Option<_>>(),
        || Digest::of_bytes(bytes),
    );
    Some(FileList { kind, paths: paths?, digest })
}
