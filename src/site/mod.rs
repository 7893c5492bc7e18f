//! A site's folders and its config.

mod branding;
pub mod config;
mod lock;
mod targets;
mod urls;

pub use branding::{Accent, HeaderLink, LINK_SCHEMES, LinkTarget, Logo};
pub use config::{Config, Limits, ProgramLimits};
pub use lock::LockScope;
pub use targets::{Host, TargetSettings};
pub use urls::{BaseUrl, SignInUrl};

use std::path::{Path, PathBuf};

use crate::model::{Kind, Problem, Problems, Result};
use crate::system::{checkout, files};

const CONTENT: &str = "content";
pub const CASES: &str = "content/cases";
pub const HIDDEN: &str = "content/hidden";
pub const PAGES: &str = "content/pages";
pub const TEMPLATES: &str = "templates";
pub const STATIC: &str = "static";
const CACHE: &str = ".casebook";

/// A site's root folder and its config.
#[derive(Clone, Debug)]
pub struct Site {
    /// The root as the user gave it, or empty for the current folder, to keep messages short.
    root: PathBuf,
    cache: PathBuf,
    pub config: Config,
}

impl Site {
    /// Finds the site at `root` and loads its config.
    pub fn open(root: &Path) -> Result<Self, Problems> {
        let root = &find_root(root);
        if !root.join(CASES).is_dir() {
            checkout::refuse_unfetched_submodule(&root.join(CONTENT))?;
            let message = "there is no such folder, so this is not a Casebook site";
            let problem = Problem::error(Kind::Usage, message);
            let remedy = if root.join(config::FILE).exists() {
                "make this folder, which holds the site's cases"
            } else {
                "make a site with `casebook init .`, or name one with --root"
            };
            return Err(problem.file(root.join(CASES)).remedy(remedy).into());
        }
        Ok(Self { config: Config::load(&root.join(config::FILE))?, ..Self::unconfigured(root) })
    }

    /// Returns the site with the default config, for when its own is missing or invalid.
    pub fn unconfigured(root: &Path) -> Self {
        let root = find_root(root);
        Self { cache: root.join(CACHE), root, config: Config::default() }
    }

    pub fn with_cache(&self, cache: PathBuf) -> Self {
        Self { cache, ..self.clone() }
    }

    pub fn cache(&self) -> &Path {
        &self.cache
    }

    /// Joins a relative path to the site's root.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Strips the site's root from a path, if it starts with that.
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// Returns the root as an absolute path, with links resolved.
    pub fn absolute_root(&self) -> PathBuf {
        files::resolve(&self.path("."))
    }

    /// Refuses a sparse checkout that lacks any of the site's input.
    pub fn refuse_sparse_checkout(&self) -> Result<()> {
        checkout::refuse_sparse(&self.absolute_root(), &[CONTENT, TEMPLATES, STATIC])
    }

    /// Refuses an output folder that contains an input folder, or lies inside one.
    pub fn refuse_overlap(&self, folder: &Path) -> Result<()> {
        let resolved = files::resolve(folder);
        for name in [CONTENT, CASES, HIDDEN, PAGES, TEMPLATES, STATIC, CACHE] {
            let input = files::resolve(&self.path(name));
            if resolved.starts_with(&input) || input.starts_with(&resolved) {
                let message = format!("this folder overlaps the site's own {name}/");
                let problem = Problem::error(Kind::Usage, message);
                return Err(problem.file(folder).remedy("choose a folder apart from the input"));
            }
        }
        Ok(())
    }
}

/// Returns the nearest enclosing site if `given` is the current folder, and otherwise `given`.
fn find_root(given: &Path) -> PathBuf {
    let given = given.strip_prefix(".").unwrap_or(given);
    let here = std::env::current_dir().ok().filter(|_| given.as_os_str().is_empty());
    let is_site = |folder: &Path| folder.join(CASES).is_dir() || folder.join(config::FILE).exists();
    match here.and_then(|here| here.ancestors().position(is_site)) {
        Some(levels_up) => std::iter::repeat_n("..", levels_up).collect(),
        None => given.to_owned(),
    }
}
