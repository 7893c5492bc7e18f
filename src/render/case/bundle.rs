//! A case's zip: each published stage's exact source, their digests, and a way to run them again.

use std::borrow::Cow;
use std::io::{Cursor, Write};
use std::sync::{Arc, LazyLock};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::edition::Published;
use crate::load::authored::LICENSE_FILE;
use crate::model::value::json;
use crate::model::{Credit, Digest, Kind, Language, Module, Problem, Result, Value};
use crate::site::{CASES, ProgramLimits};
use crate::verify::python::{HASH_SEED, PROGRAM_ENV};
use crate::verify::runner::{STAGE_SCRIPTS, bundle_driver};

pub const RERUN_SCRIPT: &str = include_str!("rerun.py");
const RUNNER_FOLDER: &str = "runner";
/// The scripts that are the same in every bundle, each compressed once. `rerun.py` is the first.
static SHARED_SCRIPTS: LazyLock<Vec<BundleFile<'static>>> = LazyLock::new(|| {
    let of_runner =
        STAGE_SCRIPTS.map(|(module, text)| (format!("{RUNNER_FOLDER}/{module}.py"), text));
    let scripts = [("rerun.py".into(), RERUN_SCRIPT)].into_iter().chain(of_runner);
    scripts.map(|(name, text)| BundleFile::new(name, text.as_bytes()).compressed()).collect()
});
/// The size from which a file is worth setting a compressor up for.
const COMPRESS_FROM: usize = 2048;

#[derive(Clone, Copy)]
pub enum Packing {
    Deflated,
    /// Uncompressed, for a bundle that is compressed together with its siblings.
    Stored,
}

#[derive(Clone)]
struct BundleFile<'c> {
    name: String,
    bytes: Cow<'c, [u8]>,
    digest: Digest,
    /// A zip of this file alone, to copy it from.
    zipped: Option<Arc<[u8]>>,
}

impl<'c> BundleFile<'c> {
    fn new(name: impl Into<String>, bytes: impl Into<Cow<'c, [u8]>>) -> Self {
        let bytes = bytes.into();
        Self { name: name.into(), digest: Digest::sha256(&bytes), bytes, zipped: None }
    }

    fn compressed(self) -> Self {
        let zipped = write("", std::slice::from_ref(&self), &[], Packing::Deflated);
        Self { zipped: zipped.ok().map(Arc::from), ..self }
    }
}

/// Returns a case's bundle. `json` is the published record.
pub fn zip(
    case: &Published,
    json: &[u8],
    limits: &ProgramLimits,
    packing: Packing,
) -> Result<Vec<u8>> {
    let stages = case.stages.iter().map(|stage| &stage.implementation).map(|stage| BundleFile {
        name: format!("{}.{}", stage.stage, stage.language.extension()),
        bytes: stage.source.as_bytes().into(),
        digest: stage.digest,
        zipped: None,
    });
    let mut files: Vec<_> = stages.collect();
    if case.language() == Language::Python {
        files.extend(python_scripts(case));
        files.push(BundleFile::new("page.json", page_json(case, limits)));
    }
    // Casebook finds the fixtures there, unless the stages hold them.
    if case.language() == Language::Rust || case.stages.broken.implementation.runner.is_some() {
        files.push(BundleFile::new(format!("{CASES}/{}.json", case.id.lower()), json));
    }
    let license = case.fields.credit.license_text.as_ref();
    files.extend(license.map(|text| BundleFile::new(LICENSE_FILE, text.as_bytes())));
    let sums: String =
        files.iter().map(|file| format!("{}  {}\n", file.digest, file.name)).collect();
    let unlisted = [("SHA256SUMS", sums), ("README.txt", readme(case))];
    write(&case.id.lower(), &files, &unlisted, packing)
        .map_err(|error| Problem::error(Kind::System, format!("cannot make the bundle: {error}")))
}

/// Returns `rerun.py`, and for stages that hold no checks, their modules and the runner.
fn python_scripts(case: &Published) -> Vec<BundleFile<'static>> {
    let failure = &case.stages.broken;
    let Some(settings) = &failure.implementation.runner else {
        return SHARED_SCRIPTS[..1].to_vec();
    };
    let modules = case.stages.map(|stage| stage.implementation.clone()).modules();
    let names: Vec<_> = modules.iter().map(|module| &*module.name).collect();
    let fixtures = failure.implementation.fixtures.as_deref().unwrap_or_default();
    let driver = bundle_driver(settings, &names, fixtures);
    let file =
        |module: &Module| BundleFile::new(module.file_name(), module.source.as_bytes().to_vec());
    let main = BundleFile::new(format!("{RUNNER_FOLDER}/__main__.py"), driver.into_bytes());
    modules.iter().map(file).chain(SHARED_SCRIPTS.clone()).chain([main]).collect()
}

fn readme(case: &Published) -> String {
    let Credit { source, authors, license_text, .. } = &case.fields.credit;
    let mut text = format!("{}\n\n", case.id);
    let licence = match (case.fields.provenance.license.as_deref(), license_text) {
        (Some(name), Some(_)) => Some(format!("{name}, in the file {LICENSE_FILE}")),
        (None, Some(_)) => Some(format!("in the file {LICENSE_FILE}")),
        (name, None) => name.map(String::from),
    };
    let authors = (!authors.is_empty()).then(|| authors.join(", "));
    for (label, value) in
        [("Source", source.as_deref().map(String::from)), ("By", authors), ("Licence", licence)]
    {
        text.extend(value.map(|value| format!("{label}: {value}\n\n")));
    }
    let (command, attempt) = match case.language() {
        Language::Python => (
            "python3 rerun.py",
            "copy broken.py to mine.py in this folder, edit the copy, and run:\n\n    python3 rerun.py mine.py",
        ),
        Language::Rust => (
            "casebook check --bundle",
            "write `solve` in Python, in mine.py, and run:\n\n    casebook score . mine.py",
        ),
    };
    text += &format!(
        "To run its stages again and compare their tables with the page, from this folder:\n\n    {command}\n\n\
         To try a repair of your own, {attempt}\n\n\
         To check the files:\n\n    sha256sum -c SHA256SUMS\n"
    );
    text
}

/// Returns `page.json`: the page's tables, and the conditions under which programs run for it.
fn page_json(case: &Published, limits: &ProgramLimits) -> Vec<u8> {
    let seed = HASH_SEED.to_string();
    let environment = PROGRAM_ENV.into_iter().chain([("PYTHONHASHSEED", seed.as_str())]);
    let megabytes = |limit: std::num::NonZeroU32| Value::Int(limit.get().into());
    let runs =
        case.stages.iter().map(|stage| (stage.stage().name(), stage.evidence.run().to_recording()));
    let runner = case.stages.broken.implementation.runner.as_ref();
    let page = Value::dict([
        ("format", Value::Int(1)),
        ("environment", Value::dict(environment.map(|(name, value)| (name, value.into())))),
        ("seconds", Value::Float(limits.seconds.get())),
        ("memory_mb", megabytes(limits.memory_mb)),
        ("output_mb", megabytes(limits.output_mb)),
        ("scratch_mb", megabytes(limits.scratch_mb)),
        ("runs", Value::dict(runs)),
    ]);
    let page = case.hidden_fields().fold(page, |page, (key, value)| page.with(key, value));
    json::to_vec(&if runner.is_some() { page.with("runner", RUNNER_FOLDER) } else { page })
}

/// Zips the files, and then the `unlisted` ones, which `SHA256SUMS` does not cover.
fn write(
    folder: &str,
    files: &[BundleFile],
    unlisted: &[(&str, String)],
    packing: Packing,
) -> ZipResult<Vec<u8>> {
    let unpacked_size = files.iter().map(|file| file.bytes.len()).sum();
    let mut archive = ZipWriter::new(Cursor::new(Vec::with_capacity(unpacked_size)));
    for BundleFile { name, bytes, zipped, .. } in files {
        let path = format!("{folder}/{name}");
        match zipped {
            Some(zipped) => {
                let mut alone = ZipArchive::new(Cursor::new(zipped))?;
                archive.raw_copy_file_rename(alone.by_index_raw(0)?, path)?;
            }
            None => add_file(&mut archive, path, bytes, packing)?,
        }
    }
    for (name, text) in unlisted {
        add_file(&mut archive, format!("{folder}/{name}"), text.as_bytes(), packing)?;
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
