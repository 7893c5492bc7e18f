//! The files with which a reader's browser runs Python: Pyodide, and Casebook's own runner.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::case::RERUN_SCRIPT;
use super::theme::StaticFile;
use crate::console;
use crate::model::{Digest, Kind, Problem, Result, Route};
use crate::site::{ProgramLimits, Site, config};
use crate::system::files;
use crate::verify::python::{HASH_SEED, PROGRAM_ENV};
use crate::verify::runner::{PRACTICE_SCRIPT, SCRIPTS};

/// What the paths of practice's assets start with, under `static/`. A site without practice omits
/// the built-in ones.
pub(super) const ASSETS: &str = "assets/practice";
/// The files of Pyodide's npm package that a browser needs.
const PYODIDE_FILES: [&str; 5] = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
];
const PACKAGE_FILE: &str = "package.json";
const INSTALLED_AT: &str = "node_modules/pyodide";
const FILE_LIMIT_MB: u64 = 64;

/// A site's copy of Pyodide, with the manifest that tells a page about it.
pub struct PracticeRuntime {
    files: Vec<RuntimeFile>,
    pub(super) view: RuntimeView,
}

/// The `practice` variable of `practice.html`.
#[derive(Clone, Hash, Serialize)]
pub(super) struct RuntimeView {
    /// The manifest's path, which changes with any of the runtime's files.
    pub manifest: String,
    licence: String,
    version: String,
}

#[derive(Serialize)]
struct RuntimeFile {
    name: &'static str,
    path: String,
    size: usize,
    #[serde(skip)]
    bytes: Vec<u8>,
}

#[derive(Deserialize)]
struct Package {
    version: String,
    license: String,
}

impl PracticeRuntime {
    /// Reads the runtime that the site's config names, if it names one.
    pub fn load(site: &Site) -> Result<Option<Arc<Self>>> {
        let Some(setting) = &site.config.practice.runtime else { return Ok(None) };
        let folder = site.path(setting);
        let read = |name: &str| {
            let path = folder.join(name);
            if !path.is_file() {
                return Err(missing(site, &folder, name));
            }
            files::read(&path, FILE_LIMIT_MB)
        };
        let mut files = Vec::new();
        for name in PYODIDE_FILES {
            files.push(RuntimeFile::new(name, read(name)?));
        }
        let package: Package = serde_json::from_slice(&read(PACKAGE_FILE)?)
            .map_err(|_| missing(site, &folder, PACKAGE_FILE))?;
        let manifest = RuntimeFile::new("manifest.json", manifest(&files, &site.config.programs));
        let licence = RuntimeFile::new("LICENSE.txt", licence_notice(&package).into());
        let view = RuntimeView {
            manifest: manifest.path.clone(),
            licence: licence.path.clone(),
            version: package.version,
        };
        files.extend([manifest, licence]);
        Ok(Some(Arc::new(Self { files, view })))
    }

    /// Like [`Self::load`], for a command that can go on without practice.
    pub fn load_or_warn(site: &Site) -> Option<Arc<Self>> {
        Self::load(site).unwrap_or_else(|error| {
            let message = format!("{}, so practice is left out", error.message);
            let warning = Problem::warning(error.kind, message);
            console::report(&[Problem { file: error.file, remedy: error.remedy, ..warning }]);
            None
        })
    }

    pub(super) fn static_files(&self) -> impl Iterator<Item = StaticFile> {
        self.files.iter().map(|file| StaticFile::from_bytes(file.path.clone(), file.bytes.clone()))
    }
}

impl RuntimeFile {
    /// Gives a file a path with a hash of its content, so that it can be cached for ever.
    fn new(name: &'static str, bytes: Vec<u8>) -> Self {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let hash = Digest::sha256(&bytes).short();
        let path = format!("{}{stem}.{hash}.{extension}", Route::RUNTIME_FOLDER);
        Self { name, path, size: bytes.len(), bytes }
    }
}

/// Returns all that `practice/runtime.js` needs to download Python and start it.
fn manifest(pyodide: &[RuntimeFile], limits: &ProgramLimits) -> Vec<u8> {
    let scripts = SCRIPTS.into_iter().chain([PRACTICE_SCRIPT, ("rerun", RERUN_SCRIPT)]);
    let seed = HASH_SEED.to_string();
    let environment = PROGRAM_ENV.into_iter().chain([("PYTHONHASHSEED", seed.as_str())]);
    let manifest = json!({
        "files": pyodide,
        "worker": include_str!("worker.js"),
        "scripts": BTreeMap::from_iter(scripts),
        "environment": BTreeMap::from_iter(environment),
        "limits": {
            "seconds": limits.seconds.get(),
            "memory_mb": limits.memory_mb,
            "output_mb": limits.output_mb,
        },
    });
    manifest.to_string().into()
}

/// Names Pyodide's licence and its source, since its package holds no licence file to copy.
fn licence_notice(Package { version, license }: &Package) -> String {
    format!(
        "The pyodide.* and python_stdlib.* files in this folder are unchanged copies from Pyodide {version}.\n\n\
        Pyodide is under the licence {license}: https://spdx.org/licenses/{license}.html\n\
        Its source code is at https://github.com/pyodide/pyodide/tree/{version}\n\n\
        It includes CPython, copyright the Python Software Foundation and others, under the\n\
        licences at https://docs.python.org/3/license.html\n"
    )
}

/// Returns the error for a folder that lacks one of Pyodide's files, with the command that gets it.
fn missing(site: &Site, folder: &Path, name: &str) -> Problem {
    let lack = if folder.is_dir() { format!("has no usable {name}") } else { "is missing".into() };
    let message = format!("`practice.runtime` names {}, which {lack}", folder.display());
    let install_in = |prefix: &Path| {
        let prefix = if prefix.as_os_str().is_empty() { Path::new(".") } else { prefix };
        format!("run `npm install --prefix \"{}\" pyodide@latest`", prefix.display())
    };
    let remedy = match folder.ancestors().nth(2).filter(|_| folder.ends_with(INSTALLED_AT)) {
        Some(prefix) => install_in(prefix),
        None => format!("{}, and set runtime = \"{INSTALLED_AT}\"", install_in(&site.path(""))),
    };
    Problem::error(Kind::Link, message).file(site.path(config::FILE)).remedy(remedy)
}
