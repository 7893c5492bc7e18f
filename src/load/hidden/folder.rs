//! The files in `content/hidden/`. Each is named after its mechanism, so it is parsed only when
//! that mechanism's cases are.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::text::HiddenText;
use crate::load::authored::{MechanismFolder, VALID_FILE};
use crate::load::python;
use crate::model::{
    Digest, Entry, Hidden, Kind, Problem, Problems, Result, Source, ValidFile, names,
};
use crate::system::files;

#[derive(PartialEq)]
pub struct HiddenFolder {
    path: PathBuf,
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

/// A file that is named after no mechanism.
pub struct StrayFile<'e> {
    pub warning: Problem,
    /// The family whose checks it holds, if that has been renamed and has no other file.
    pub renamed_to: Option<&'e str>,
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
        Self { path: folder.into(), files, errors: problems.0 }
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

    /// Returns the files that belong to the family of none of these entries.
    pub fn stray_files<'e>(&self, entries: &'e [Arc<Entry>]) -> Vec<StrayFile<'e>> {
        if self.files.is_empty() {
            return Vec::new();
        }
        let families: HashSet<_> =
            entries.iter().filter_map(|entry| entry.finding.family()).collect();
        let own: HashSet<_> =
            families.iter().flat_map(|family| [checks_name(family), valid_name(family)]).collect();
        let stray: Vec<_> = self.files.iter().filter(|(name, _)| !own.contains(*name)).collect();
        if stray.is_empty() {
            return Vec::new();
        }
        let family_by_id: HashMap<_, _> = (entries.iter())
            .filter_map(|entry| Some((entry.finding.id()?.lower(), entry.finding.family()?)))
            .collect();
        stray.into_iter().map(|(_, file)| self.stray_file(file, &family_by_id)).collect()
    }

    /// Explains a stray file by the case that it was made for, if it names one.
    fn stray_file<'e>(
        &self,
        file: &HiddenFile,
        family_by_id: &HashMap<String, &'e str>,
    ) -> StrayFile<'e> {
        let parsed = file.read().and_then(|text| HiddenText::parse(text, &file.path));
        let case = parsed.ok().and_then(|text| text.hidden.made_for).map(|made_for| made_for.case);
        let family = case.as_ref().and_then(|case| family_by_id.get(&case.to_lowercase())).copied();
        let renamed_to = family.filter(|family| self.file(family).is_none());
        let (message, remedy) = match (case, family, renamed_to) {
            (Some(case), _, Some(family)) => (
                format!("these checks are not used, because the family of {case} has been renamed"),
                format!("rename this file to {}", checks_name(family)),
            ),
            (Some(case), None, _) => (
                format!("these checks were made for {case}, which was not found"),
                "if you meant to delete that case, remove this file too".into(),
            ),
            _ => (
                "this is named after no mechanism, so it is not used".into(),
                "rename it after its mechanism's `family`, or remove it".into(),
            ),
        };
        let warning = Problem::warning(Kind::Shape, message).file(&file.path).remedy(remedy);
        StrayFile { warning, renamed_to }
    }

    /// Returns the path of a mechanism's hidden checks, whether or not the file exists.
    pub fn checks_path(&self, family: &str) -> PathBuf {
        self.path_of(checks_name(family))
    }

    /// Returns the path of the file for a mechanism's `valid` function, whether or not it exists.
    /// It is beside the checks, or beside an authored mechanism's stages if there is none there.
    pub fn valid_path(&self, family: &str, source: &Source) -> PathBuf {
        let name = valid_name(family);
        match source {
            Source::Authored(case_file) if !self.files.contains_key(&name) => {
                MechanismFolder::containing(case_file).file(VALID_FILE)
            }
            _ => self.path_of(name),
        }
    }

    /// Returns the path of the file for a mechanism's `valid` function, if it exists.
    fn existing_valid_path(&self, family: Option<&str>, source: &Source) -> Option<PathBuf> {
        let family = family?;
        // Most records are not authored, and for those no file is looked for on the disk.
        let is_beside_checks = || !self.is_empty() && self.files.contains_key(&valid_name(family));
        let may_exist = source.is_authored() || is_beside_checks();
        may_exist.then(|| self.valid_path(family, source)).filter(|path| path.exists())
    }

    /// Returns the unchecked text of a mechanism's `valid` file, if it has one.
    pub fn valid_source(&self, family: Option<&str>, source: &Source) -> Option<String> {
        self.existing_valid_path(family, source)
            .map(|path| files::read_text(&path).unwrap_or_default())
    }

    pub fn valid_digest(&self, family: Option<&str>, source: &Source) -> Option<Digest> {
        self.valid_source(family, source).map(|text| Digest::of_bytes(text.as_bytes()))
    }

    /// Loads a mechanism's `valid` file, if it has one. Fails unless that defines the function.
    pub fn valid(&self, family: Option<&str>, source: &Source) -> Result<Option<ValidFile>> {
        let Some(path) = self.existing_valid_path(family, source) else { return Ok(None) };
        let source = files::read_text(&path)?;
        python::with_valid_module(&source, |module| python::require_name(module, "valid"))
            .map_err(|problem| problem.file(&path))?;
        Ok(Some(ValidFile { path, source: source.into() }))
    }

    fn path_of(&self, name: String) -> PathBuf {
        self.files.get(&name).map_or_else(|| self.path.join(name), |file| file.path.clone())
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
