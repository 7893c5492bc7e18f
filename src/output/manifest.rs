//! The two lists kept in an output folder. Both have a header line, then one file a line.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::OutputKind;
use crate::model::{Digest, Kind, Problem, Result};
use crate::system::files;

/// `DIGEST SIZE PATH` for every file of the last complete build.
pub const MANIFEST: &str = ".casebook-manifest";
/// `- - PATH` for every file that may be there. It exists only while the folder is incomplete.
pub const JOURNAL: &str = ".casebook-incomplete";
const HEADER: &str = "casebook-output 1";
const LINES_AT_ONCE: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub path: Box<str>,
    pub digest: Digest,
    pub size: u64,
}

pub struct List {
    pub kind: OutputKind,
    pub paths: Vec<Box<str>>,
    /// Of the list's own bytes.
    pub digest: Digest,
}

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
    pieces.par_extend(lines.fold_chunks(LINES_AT_ONCE, Vec::new, add));
    pieces.concat()
}

fn header(kind: OutputKind) -> Vec<u8> {
    format!("{HEADER} {}\n", kind.name()).into_bytes()
}

pub fn journal<'p>(kind: OutputKind, paths: impl Iterator<Item = &'p str>) -> Vec<u8> {
    let mut text = header(kind);
    for path in paths {
        let _ = writeln!(text, "- - {path}");
    }
    text
}

/// The kind of output that a folder holds, if it is ours.
pub fn kind_in(folder: &Path) -> Option<OutputKind> {
    [MANIFEST, JOURNAL]
        .into_iter()
        .find_map(|name| read(&folder.join(name)).ok()?)
        .map(|list| list.kind)
}

pub fn read(path: &Path) -> Result<Option<List>> {
    if !path.exists() {
        return Ok(None);
    }
    let bytes = std::fs::read(path).map_err(|error| Problem::io("read", path, &error))?;
    // Without the list there is no knowing which files are stale, and one may be a withheld repair.
    parse(&bytes).map(Some).ok_or_else(|| {
        Problem::error(
            Kind::Output,
            "this list of built files is damaged, or comes from a later Casebook",
        )
        .file(path)
        .remedy("move the output folder away, and build again")
    })
}

/// What the last complete build wrote, by path.
pub fn digests(folder: &Path) -> HashMap<String, Digest> {
    let file = |line: &str| {
        let (digest, rest) = line.split_once(' ')?;
        Some((rest.split_once(' ')?.1.into(), Digest::parse(digest)?))
    };
    std::fs::read_to_string(folder.join(MANIFEST))
        .unwrap_or_default()
        .lines()
        .filter_map(file)
        .collect()
}

pub(super) fn parse_kind(header: &str) -> Option<OutputKind> {
    let name = header.strip_prefix(HEADER)?.trim();
    OutputKind::ALL.into_iter().find(|kind| kind.name() == name)
}

fn parse(bytes: &[u8]) -> Option<List> {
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
    Some(List { kind, paths: paths?, digest })
}
