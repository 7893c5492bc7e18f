//! A case's zip: each published stage's exact source, their digests, and a way to run them again.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::edition::{Published, VerifiedStage};
use crate::model::value::json;
use crate::model::{Digest, Kind, Language, Problem, Result, Value};
use crate::site::{CASES, ProgramLimits};
use crate::verify::python::{HASH_SEED, PROGRAM_ENV};

const RERUN_NAME: &str = "rerun.py";
const RERUN: &str = include_str!("rerun.py");
static RERUN_DIGEST: LazyLock<Digest> = LazyLock::new(|| Digest::sha256(RERUN));
/// A zip of `rerun.py` alone. The file is the same in every bundle, so it is compressed once.
static RERUN_ZIPPED: LazyLock<Option<Vec<u8>>> = LazyLock::new(|| {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    add_file(&mut archive, RERUN_NAME.into(), RERUN.as_bytes(), Packing::Deflated).ok()?;
    Some(archive.finish().ok()?.into_inner())
});
/// The size from which a file is worth setting a compressor up for.
const COMPRESS_FROM: usize = 2048;

#[derive(Clone, Copy)]
pub enum Packing {
    Deflated,
    /// Uncompressed, for a bundle that is compressed together with its siblings.
    Stored,
}

struct BundleFile<'c> {
    name: String,
    bytes: &'c [u8],
}

/// Returns a case's bundle. `json` is the published record, which checking a Rust case needs.
pub fn zip(
    case: &Published,
    json: &[u8],
    limits: &ProgramLimits,
    packing: Packing,
) -> Result<Vec<u8>> {
    let page =
        if case.language() == Language::Python { page_json(case, limits) } else { Vec::new() };
    let mut files = Vec::new();
    let mut sums = String::new();
    let mut add = |name: String, bytes, digest| {
        sums += &format!("{digest}  {name}\n");
        files.push(BundleFile { name, bytes });
    };
    for VerifiedStage { implementation, .. } in case.stages.iter() {
        let name = format!("{}.{}", implementation.stage, implementation.language.extension());
        add(name, implementation.source.as_bytes(), implementation.digest);
    }
    let command = match case.language() {
        Language::Python => {
            add(RERUN_NAME.into(), RERUN.as_bytes(), *RERUN_DIGEST);
            add("page.json".into(), &page, Digest::sha256(&page));
            "python3 rerun.py"
        }
        Language::Rust => {
            add(format!("{CASES}/{}.json", case.id.lower()), json, Digest::sha256(json));
            "casebook check --bundle"
        }
    };
    let readme = format!(
        "{}\n\nTo run its stages again and compare their tables with the page, from this folder:\n\n    {command}\n\n\
         To check the files:\n\n    sha256sum -c SHA256SUMS\n",
        case.id
    );
    files.push(BundleFile { name: "SHA256SUMS".into(), bytes: sums.as_bytes() });
    files.push(BundleFile { name: "README.txt".into(), bytes: readme.as_bytes() });
    write(&case.id.lower(), &files, packing)
        .map_err(|error| Problem::error(Kind::System, format!("cannot make the bundle: {error}")))
}

/// Returns `page.json`: the page's tables, and the conditions under which programs run for it.
fn page_json(case: &Published, limits: &ProgramLimits) -> Vec<u8> {
    let seed = HASH_SEED.to_string();
    let environment = PROGRAM_ENV.into_iter().chain([("PYTHONHASHSEED", seed.as_str())]);
    let megabytes = |limit: std::num::NonZeroU32| Value::Int(limit.get().into());
    let runs =
        case.stages.iter().map(|stage| (stage.stage().name(), stage.evidence.run().to_recording()));
    json::to_vec(&Value::dict([
        ("format", Value::Int(1)),
        ("environment", Value::dict(environment.map(|(name, value)| (name, value.into())))),
        ("seconds", Value::Float(limits.seconds.get())),
        ("memory_mb", megabytes(limits.memory_mb)),
        ("output_mb", megabytes(limits.output_mb)),
        ("scratch_mb", megabytes(limits.scratch_mb)),
        ("runs", Value::dict(runs)),
    ]))
}

fn write(folder: &str, files: &[BundleFile], packing: Packing) -> ZipResult<Vec<u8>> {
    let unpacked_size = files.iter().map(|member| member.bytes.len()).sum();
    let mut archive = ZipWriter::new(Cursor::new(Vec::with_capacity(unpacked_size)));
    for BundleFile { name, bytes } in files {
        let path = format!("{folder}/{name}");
        if name == RERUN_NAME {
            let zipped = RERUN_ZIPPED.as_ref().ok_or(ZipError::FileNotFound)?;
            let mut rerun = ZipArchive::new(Cursor::new(zipped))?;
            archive.raw_copy_file_rename(rerun.by_index_raw(0)?, path)?;
        } else {
            add_file(&mut archive, path, bytes, packing)?;
        }
    }
    Ok(archive.finish()?.into_inner())
}

fn add_file(
    archive: &mut ZipWriter<Cursor<Vec<u8>>>,
    path: String,
    bytes: &[u8],
    packing: Packing,
) -> ZipResult<()> {
    let options =
        SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).unix_permissions(0o644);
    let options = match (packing, bytes.len()) {
        (Packing::Deflated, COMPRESS_FROM..) => {
            options.compression_method(CompressionMethod::Deflated).compression_level(Some(1))
        }
        _ => options.compression_method(CompressionMethod::Stored),
    };
    archive.start_file(path, options)?;
    Ok(archive.write_all(bytes)?)
}
