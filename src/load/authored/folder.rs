//! The files of an authored mechanism.

use std::path::{Path, PathBuf};

use super::runs;
use crate::model::Stage;
use crate::system::files;

pub const CASE_FILE: &str = "case.md";
pub const FIXTURES_FILE: &str = "fixtures.py";
pub const EXAMPLES_FILE: &str = "examples.txt";
pub const VALID_FILE: &str = "valid.py";
pub const LICENSE_FILE: &str = "LICENSE";

/// An authored mechanism's folder. Its files are found in any letter case.
pub struct MechanismFolder {
    path: PathBuf,
    files: Vec<PathBuf>,
}

impl MechanismFolder {
    /// Lists the folder that contains `file`.
    pub fn containing(file: &Path) -> Self {
        let path = file.parent().unwrap_or(file).to_owned();
        let entries = std::fs::read_dir(Path::new(".").join(&path)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| path.join(entry.file_name())).collect();
        files.sort();
        Self { path, files }
    }

    pub(super) fn name(&self) -> String {
        let path = files::resolve(&Path::new(".").join(&self.path));
        path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Tells whether the folder has a `case.md` or a `fixtures.py`.
    pub fn is_mechanism(&self) -> bool {
        [CASE_FILE, FIXTURES_FILE].iter().any(|name| self.file(name).exists())
    }

    /// Tells whether the folder has fixtures but no `case.md`.
    pub fn lacks_case_file(&self) -> bool {
        self.case_file().is_none()
            && [FIXTURES_FILE, EXAMPLES_FILE].iter().any(|name| self.file(name).exists())
    }

    /// Returns the path of the folder's `case.md`, if it has one.
    pub fn case_file(&self) -> Option<PathBuf> {
        Some(self.file(CASE_FILE)).filter(|path| path.exists())
    }

    /// Returns the files that a mechanism can be made from.
    pub fn into_input_files(mut self) -> Vec<PathBuf> {
        self.files.retain(|file| {
            files::has_extension(file, "py")
                || is_license(file)
                || [CASE_FILE, EXAMPLES_FILE, runs::FILE]
                    .iter()
                    .any(|name| files::is_named(file, name))
        });
        self.files
    }

    /// Returns the path of the file called `name` in any letter case, whether or not it exists.
    pub fn file(&self, name: &str) -> PathBuf {
        let found = self.files.iter().rfind(|file| files::is_named(file, name));
        found.cloned().unwrap_or_else(|| self.path.join(name))
    }

    pub(super) fn license_file(&self) -> Option<&PathBuf> {
        self.files.iter().find(|file| is_license(file))
    }

    /// Returns the Python files that are neither a stage nor one of Casebook's own.
    pub(super) fn module_files(&self) -> impl Iterator<Item = &PathBuf> {
        let own = Stage::ALL.map(|stage| self.stage_file(stage));
        self.files.iter().filter(move |file| {
            files::has_extension(file, "py")
                && !file.file_name().is_some_and(files::is_hidden)
                && !own.contains(file)
                && ![FIXTURES_FILE, VALID_FILE].iter().any(|name| files::is_named(file, name))
        })
    }

    pub(super) fn stage_file(&self, stage: Stage) -> PathBuf {
        self.file(&format!("{stage}.py"))
    }
}

/// Tells whether a file is called `LICENSE`, in any of its usual spellings.
pub fn is_license(file: &Path) -> bool {
    let is_text = file.extension().is_none()
        || ["txt", "md", "rst"].iter().any(|extension| files::has_extension(file, extension));
    let stem = file.file_stem().unwrap_or_default();
    is_text
        && [LICENSE_FILE, "LICENCE", "COPYING"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}
