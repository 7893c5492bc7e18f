//! The files in `content/hidden/`. Each is named after its mechanism, so it is parsed only when
//! that mechanism's cases are.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::text::HiddenText;
use crate::load::authored::{MechanismFolder, VALID_FILE};
use crate::model::{Digest, Hidden, Kind, Problem, Problems, Result, Source, names};
use crate::site::{HIDDEN, Site};
use crate::system::files;

#[derive(PartialEq)]
pub struct HiddenFolder {
    /// The files, by lower-case name.
    files: BTreeMap<String, HiddenFile>,
    /// The problems met in reading the folder.
    pub errors: Vec<Problem>,
}

#[derive(PartialEq)]
struct HiddenFile {
    path: PathBuf,
    digest: Digest,
}

impl HiddenFolder {
    pub fn scan(folder: &Path) -> Self {
        let mut problems = Problems::default();
        let mut paths = files::walk(folder, &mut problems);
        paths.retain(|path| files::has_extension(path, "py"));
        let read = |path: PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let digest = Digest::of_bytes(files::read_text(&path)?.as_bytes());
            Ok::<_, Problem>((name, HiddenFile { path, digest }))
        };
        let mut files = BTreeMap::new();
        for found in paths.into_par_iter().map(read).collect::<Vec<_>>() {
            let Some((name, file)) = problems.keep(found) else { continue };
            let second = file.path.clone();
            if let Some(first) = files.insert(name, file) {
                let message = format!("{} has the same name", first.path.display());
                let problem = Problem::error(Kind::Clash, message).file(second);
                problems.push(problem.remedy("keep one file for each mechanism"));
            }
        }
        Self { files, errors: problems.0 }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    fn file(&self, family: &str) -> Option<&HiddenFile> {
        if self.files.is_empty() { None } else { self.files.get(&checks_name(family)) }
    }

    pub fn digest(&self, family: Option<&str>) -> Option<Digest> {
        self.file(family?).map(|file| file.digest)
    }

    /// Loads the checks in a mechanism's file. They overrule any that its records hold.
    pub fn checks(&self, family: Option<&str>) -> Result<Option<Hidden>> {
        let Some(family) = family else { return Ok(None) };
        Ok(self.text(family)?.map(|text| text.hidden))
    }

    pub fn text(&self, family: &str) -> Result<Option<HiddenText>> {
        self.file(family).map(|file| HiddenText::parse(file.read()?, &file.path)).transpose()
    }

    /// Returns the unparsed text of a mechanism's file, which is empty if there is no file.
    pub fn source(&self, family: &str) -> Result<String> {
        self.file(family).map_or(Ok(String::new()), HiddenFile::read)
    }

    /// Returns a warning for each file that belongs to none of these families.
    pub fn unused_file_warnings<'f>(
        &self,
        families: impl Iterator<Item = &'f str>,
    ) -> Vec<Problem> {
        if self.files.is_empty() {
            return Vec::new();
        }
        let families: HashSet<_> = families.collect();
        let own: HashSet<_> =
            families.iter().flat_map(|family| [checks_name(family), valid_name(family)]).collect();
        let warning = |file: &HiddenFile| {
            Problem::warning(Kind::Shape, "this is named after no mechanism, so it is not used")
                .file(&file.path)
                .remedy("rename it after its mechanism's `family`, or remove it")
        };
        let unused = self.files.iter().filter(|(name, _)| !own.contains(*name));
        unused.map(|(_, file)| warning(file)).collect()
    }

    /// Returns the path of a mechanism's hidden checks, whether or not the file exists.
    pub fn checks_path(&self, site: &Site, family: &str) -> PathBuf {
        self.path(site, checks_name(family))
    }

    /// Returns the path of the file for a mechanism's `valid` function, whether or not it exists.
    /// It is beside the checks, or beside an authored mechanism's stages if there is none there.
    pub fn valid_path(&self, site: &Site, family: &str, source: &Source) -> PathBuf {
        let beside_checks = self.path(site, valid_name(family));
        match source {
            Source::Authored(case_file) if !beside_checks.exists() => {
                MechanismFolder::containing(case_file).file(VALID_FILE)
            }
            _ => beside_checks,
        }
    }

    fn path(&self, site: &Site, name: String) -> PathBuf {
        self.files.get(&name).map_or_else(|| site.path(HIDDEN).join(name), |file| file.path.clone())
    }
}

impl HiddenFile {
    fn read(&self) -> Result<String> {
        let text = files::read_text(&self.path)?;
        let is_unchanged = Digest::of_bytes(text.as_bytes()) == self.digest;
        if is_unchanged { Ok(text) } else { Err(Problem::changed(&self.path)) }
    }
}

fn checks_name(family: &str) -> String {
    format!("{}.py", names::file_stem(family))
}

fn valid_name(family: &str) -> String {
    format!("{}.{VALID_FILE}", names::file_stem(family))
}
