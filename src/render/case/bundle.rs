//! A case's zip: each published stage's exact source, their digests, and a way to run them again.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::digest::Digest;
use crate::edition::Published;
use crate::load::Language;
use crate::problem::{Problem, Result};

const RERUN: &str = include_str!("rerun.py");
/// A smaller file takes longer to set a compressor up for than it is worth.
const COMPRESS_FROM: usize = 2048;

/// `json` is the published record, which a Rust case needs in order to be checked.
pub fn zip(case: &Published, json: &[u8]) -> Result<Vec<u8>> {
    let source = |stage: &'_ crate::edition::PublishedStage| {
        let implementation = &stage.implementation;
        (
            format!("{}.{}", implementation.stage.name(), implementation.language.extension()),
            implementation.digest,
        )
    };
    let mut files: Vec<((String, Digest), &[u8])> = case
        .stages
        .iter()
        .map(|stage| (source(stage), stage.implementation.source.as_bytes()))
        .collect();
    let (name, bytes, command) = match case.language() {
        Language::Python => ("rerun.py".into(), RERUN.as_bytes(), "python3 rerun.py"),
        Language::Rust => {
            (format!("{}/{}.json", crate::site::CASES, case.id.lower()), json, "casebook check")
        }
    };
    files.push(((name, Digest::of(bytes)), bytes));
    let sums: String =
        files.iter().map(|((name, digest), _)| format!("{digest}  {name}\n")).collect();
    let readme = format!(
        "{}\n\nTo run its stages again, from this folder:\n\n    {command}\n\n\
         To check the files:\n\n    sha256sum -c SHA256SUMS\n",
        case.id
    );
    let entries = files.iter().map(|((name, _), bytes)| (name.as_str(), *bytes));
    let entries =
        entries.chain([("SHA256SUMS", sums.as_bytes()), ("README.txt", readme.as_bytes())]);
    write(&case.id.lower(), entries)
        .map_err(|error| Problem::new(format!("cannot make the bundle: {error}")))
}

fn write<'e>(
    folder: &str,
    entries: impl Iterator<Item = (&'e str, &'e [u8])>,
) -> zip::result::ZipResult<Vec<u8>> {
    let fixed =
        SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).unix_permissions(0o644);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        let options = match bytes.len() {
            COMPRESS_FROM.. => {
                fixed.compression_method(CompressionMethod::Deflated).compression_level(Some(1))
            }
            _ => fixed.compression_method(CompressionMethod::Stored),
        };
        archive.start_file(format!("{folder}/{name}"), options)?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
