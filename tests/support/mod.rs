//! What both test programs share. Neither uses all of it.
#![allow(dead_code, unused_imports)]

mod archive;
mod guide;
mod mechanism;
mod page;
mod publishing;
mod record;
mod server;

pub use archive::*;
pub use guide::follow_guide;
pub use mechanism::*;
pub use page::Page;
pub use publishing::*;
pub use record::*;
pub use server::*;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_casebook");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub type Tree = BTreeMap<String, Vec<u8>>;

pub struct Site(TempDir);

impl Site {
    pub fn empty() -> Self {
        let site = Self(TempDir::new().unwrap());
        fs::create_dir_all(site.path("content/cases")).unwrap();
        site
    }

    pub fn with(records: &[Value]) -> Self {
        let site = Self::empty();
        records.iter().for_each(|record| site.add(record));
        site
    }

    /// A copy of the repository's own content.
    pub fn sample() -> Self {
        let site = Self::empty();
        site.copy(&Path::new(REPOSITORY).join("content"), "content");
        site
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn copy(&self, from: &Path, to: &str) {
        tree(from).iter().for_each(|(name, bytes)| self.write(&format!("{to}/{name}"), bytes));
    }

    pub fn add(&self, record: &Value) {
        self.write(
            &format!("content/cases/{}.json", record["id"].as_str().unwrap()),
            record.to_string(),
        );
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), bytes).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} lacks {from}");
        self.write(relative, text.replace(from, to));
    }

    pub fn remove(&self, relative: &str) {
        fs::remove_file(self.path(relative))
            .or_else(|_| fs::remove_dir_all(self.path(relative)))
            .unwrap();
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn has(&self, relative: &str) -> bool {
        self.path(relative).exists()
    }

    pub fn tree(&self, relative: &str) -> Tree {
        tree(&self.path(relative))
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(line.split_whitespace()).current_dir(self.root());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Builds without Python.
    pub fn build(&self, flags: &str) -> Ran {
        self.run(&format!("build --python off {flags}"))
    }

    #[track_caller]
    pub fn page(&self, id: &str) -> Page {
        Page::of(&self.read(&format!("public/{}", case_path(id, "html"))))
    }

    #[track_caller]
    pub fn json(&self, id: &str) -> Value {
        serde_json::from_str(&self.read(&format!("public/{}", case_path(id, "json")))).unwrap()
    }

    /// The files of a case's zip, less their folder.
    pub fn bundle(&self, id: &str) -> Tree {
        let files =
            unzip(&fs::read(self.path(&format!("public/{}", case_path(id, "zip")))).unwrap());
        files
            .into_iter()
            .map(|(name, bytes)| (name.split_once('/').unwrap().1.into(), bytes))
            .collect()
    }

    /// The files under a folder that hold `needle`, looking inside compressed ones.
    pub fn files_holding(&self, folder: &str, needle: &str) -> Vec<String> {
        let holds = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes).to_lowercase().contains(&needle.to_lowercase())
        };
        let found = self.tree(folder).into_iter().filter(|(_, bytes)| match bytes[..] {
            [b'P', b'K', ..] => unzip(bytes).values().any(|inner| holds(inner)),
            [0x1f, 0x8b, ..] => holds(&read_all(flate2::read::GzDecoder::new(&bytes[..]))),
            _ => holds(bytes),
        });
        found.map(|(name, _)| name).collect()
    }
}

pub fn case_path(id: &str, extension: &str) -> String {
    format!("cases/{}/{id}.{extension}", &id[..id.len() - 3]).to_lowercase()
}

pub fn tree(folder: &Path) -> Tree {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

#[track_caller]
pub fn assert_same(a: &Tree, b: &Tree) {
    let differing: Vec<_> =
        a.keys().chain(b.keys()).filter(|name| a.get(*name) != b.get(*name)).collect();
    assert!(differing.is_empty(), "these files differ: {differing:?}");
}

fn unzip(bytes: &[u8]) -> Tree {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |at| {
        let file = archive.by_index(at).unwrap();
        (String::from_utf8_lossy(file.name_raw()).into(), read_all(file))
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(entry).collect()
}

pub fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 30, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// One large seeded value, for tests that put many samples through a single run.
pub fn sample<S: proptest::strategy::Strategy>(strategy: S) -> S::Value {
    proptest::strategy::ValueTree::current(&strategy.new_tree(&mut seeded(1)).unwrap())
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    /// Stdout, then stderr.
    pub text: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let stdout = String::from_utf8_lossy(&stdout).into_owned();
        Self {
            code: status.code(),
            text: format!("{stdout}{}", String::from_utf8_lossy(&stderr)),
            stdout,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        self.exits(1)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{}", self.text))
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "expected {words:?} in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "did not expect {words:?} in:\n{}", self.text);
        self
    }
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if condition() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    panic!("it never happened");
}
