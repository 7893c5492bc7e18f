//! Reads the cases in what a reader downloads from a page: its JSON, or its bundle.

use std::collections::HashSet;
use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use super::case::case;
use super::records;
use crate::model::value::json;
use crate::model::{Case, Digest, Hidden, Kind, Problem, Problems, Result, Source, Value, names};
use crate::site::{CASES, Limits};
use crate::system::files::{self, MB};

const SUMS_FILE: &str = "SHA256SUMS";
const FILE_LIMIT_MB: u64 = 64;

/// A bundle's files, zipped or unpacked.
enum Bundle<'p> {
    Zip { archive: ZipArchive<Cursor<Vec<u8>>>, folder: String },
    Folder(&'p Path),
}

pub fn is_unpacked_bundle(folder: &Path) -> bool {
    folder.join(SUMS_FILE).is_file() && folder.join("README.txt").is_file()
}

/// Reads a JSON file, a zip or an unpacked bundle. All of its cases have to be of one mechanism.
pub fn cases(path: &Path) -> Result<Vec<Case>, Problems> {
    let records = if path.is_dir() || files::has_extension(path, "zip") {
        vec![Bundle::open(path).and_then(|mut bundle| bundle.record()).map_err(Problems::from)]
    } else {
        let limits = Limits { record_mb: FILE_LIMIT_MB as u32, ..Limits::default() };
        records::read(&Source::Json(path.into()), &limits, &|raw| {
            Ok(raw.map_err(|failure| failure.problems)?.parse(&limits)?)
        })
    };
    let family = |record: &Value| record.text("family").map(names::fold_lookalikes);
    let families: HashSet<_> = records.iter().flatten().map(family).collect();
    if records.is_empty() || families.len() > 1 {
        return Err(not_a_download("it does not hold exactly one mechanism").file(path).into());
    }
    let load = |record: Result<Value, Problems>| case(record?, &mut Default::default());
    let cases: Result<Vec<_>, _> = records.into_iter().map(load).collect();
    cases.map_err(|problems| problems.map(|problem| problem.file(path)))
}

fn not_a_download(cause: &str) -> Problem {
    Problem::error(Kind::Usage, cause)
        .remedy("name the JSON or the source bundle that a case's page offers")
}

impl<'p> Bundle<'p> {
    fn open(path: &'p Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path));
        }
        let archive = ZipArchive::new(Cursor::new(files::read(path, FILE_LIMIT_MB)?))
            .map_err(|error| not_a_download(&format!("this zip cannot be read: {error}")))?;
        let names = archive.file_names().flatten();
        let folder = names.filter_map(|name| Some(name.strip_suffix(SUMS_FILE)?.to_owned())).next();
        Ok(Self::Zip { folder: folder.unwrap_or_default(), archive })
    }

    fn read(&mut self, name: &str) -> Result<String> {
        let lacking = || not_a_download(&format!("this is not a bundle, since it has no {name}"));
        match self {
            Self::Folder(folder) if folder.join(name).is_file() => {
                files::read_text(&folder.join(name))
            }
            Self::Folder(_) => Err(lacking()),
            Self::Zip { archive, folder } => {
                let file = archive.by_name(&format!("{folder}{name}")).map_err(|_| lacking())?;
                std::io::read_to_string(file.take(FILE_LIMIT_MB * MB))
                    .map_err(|error| not_a_download(&format!("its {name} cannot be read: {error}")))
            }
        }
    }

    /// Returns the record in the bundle. One of self-contained programs has none, and needs only
    /// its failure to judge a candidate.
    fn record(&mut self) -> Result<Value> {
        let sums = self.read(SUMS_FILE)?;
        let mut listed = sums.lines().filter_map(|line| Some(line.split_once("  ")?.1));
        if let Some(name) =
            listed.find(|name| name.starts_with(CASES) && files::is_plain_path(name))
        {
            return json::parse(self.read(name)?.as_bytes());
        }
        let readme = self.read("README.txt")?;
        let id = readme.lines().next().unwrap_or_default();
        let page = json::parse(self.read("page.json")?.as_bytes())?;
        let source = self.read("broken.py")?;
        if !sums.contains(&format!("{}  broken.py", Digest::sha256(&source))) {
            return Err(Problem::error(Kind::Usage, "its broken.py has been changed").remedy(
                "name the zip itself, or unpack it again; your file can be the candidate",
            ));
        }
        let named = ["id", "title", "category", "family", "contract", "root_cause"];
        let record = Value::dict(named.map(|key| (key, id.into()))).with(
            "implementations",
            Value::dict([("broken", Value::dict([("source", source.into())]))]),
        );
        let hidden = [Hidden::SUMMARY_KEY, Hidden::CHECKS_KEY].into_iter();
        let hidden = hidden.filter_map(|key| Some((key, page.get(key)?.clone())));
        Ok(hidden.fold(record, |record, (key, value)| record.with(key, value)))
    }
}
