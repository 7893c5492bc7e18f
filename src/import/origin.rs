//! Finds who wrote a bug's code, and its licence.

use std::path::{Path, PathBuf};

use crate::load::authored::is_license;
use crate::load::python::literal;
use crate::model::Result;
use crate::system::files;

/// What is known of where a bug came from.
#[derive(Default)]
pub struct Origin {
    /// The URL of the fix.
    pub source: Option<String>,
    pub authors: Vec<String>,
    pub date: Option<String>,
    /// The first line of the commit's message.
    pub subject: Option<String>,
    /// The name of the package.
    pub project: Option<String>,
    pub license_name: Option<String>,
    pub license_files: Vec<PathBuf>,
    pub license_text: Option<String>,
}

impl Origin {
    /// Looks for a licence beside a file. Within a repository it also looks in the folders above.
    pub fn of_file(path: &Path) -> Result<Self> {
        let path = files::resolve(path);
        let root = path.ancestors().find(|folder| folder.join(".git").exists());
        Self::of_file_within(&path, root.or(path.parent()).unwrap_or(&path))
    }

    /// Looks for the licence that is nearest to a file, up to the folder `root`.
    pub fn of_file_within(path: &Path, root: &Path) -> Result<Self> {
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let mut found = folders.map(|folder| (folder, license_files_in(folder)));
        let Some((folder, license_files)) = found.find(|(_, files)| !files.is_empty()) else {
            return Ok(Self::default());
        };
        // An old licence may be in Latin-1, for the sake of its copyright sign.
        let read = |file: &PathBuf| {
            Ok(String::from_utf8_lossy(&files::read(file, 1)?).replace("\r\n", "\n"))
        };
        let text = license_files.iter().map(read).collect::<Result<Vec<_>>>()?.join("\n\n");
        let declared = in_pyproject(&folder.join("pyproject.toml"));
        let declared = declared.or_else(|| {
            ["setup.cfg", "setup.py"].iter().find_map(|name| in_setup(&folder.join(name)))
        });
        Ok(Self {
            license_name: declared.or_else(|| title(&text)),
            license_files,
            license_text: Some(text),
            ..Self::default()
        })
    }
}

/// Returns the files such as `LICENSE`, `LICENSE.BSD` and `COPYING` in a folder.
fn license_files_in(folder: &Path) -> Vec<PathBuf> {
    let is_license_file = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let first_word = name.split(['.', '-', '_']).next().unwrap_or_default();
        is_license(Path::new(first_word))
            && !files::has_extension(path, "py")
            && path.is_file()
            && !path.is_symlink()
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.map(|entry| entry.path()).filter(is_license_file).collect();
    found.sort();
    found
}

/// Returns the licence that a line such as `license="MIT",` names.
fn in_setup(file: &Path) -> Option<String> {
    let text = files::read_text(file).ok()?;
    let value = text
        .lines()
        .find_map(|line| line.trim().strip_prefix("license")?.trim_start().strip_prefix('='))?;
    let name = if files::has_extension(file, "py") {
        literal::parse(value.trim().trim_end_matches(','))?.as_str()?.to_owned()
    } else {
        value.trim().to_owned()
    };
    (!name.is_empty()).then_some(name)
}

/// Returns the licence that a `pyproject.toml` names.
fn in_pyproject(pyproject: &Path) -> Option<String> {
    let settings: toml::Value = toml::from_str(&files::read_text(pyproject).ok()?).ok()?;
    let project = settings.get("project").or_else(|| settings.get("tool")?.get("poetry"))?;
    let license = project.get("license")?;
    let name = license.get("text").unwrap_or(license).as_str()?.trim();
    (!name.contains('\n')).then(|| name.into())
}

/// Returns a licence's first line, if that is a heading such as "MIT License".
fn title(text: &str) -> Option<String> {
    let first =
        text.trim_start_matches('\u{feff}').trim_start().lines().next()?.trim_matches(['#', ' ']);
    let is_heading =
        first.len() <= 60 && first.contains(' ') && first.to_lowercase().contains("licen");
    is_heading.then(|| first.into())
}
