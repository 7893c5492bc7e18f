//! A site's folders and its config.

mod branding;
pub mod config;
mod lock;
mod targets;
mod urls;

pub use branding::{Accent, HeaderLink, LINK_SCHEMES, Logo};
pub use config::{Config, Downloads, Limits, ProgramLimits};
pub use lock::Edited;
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

#[derive(Clone, Debug)]
pub struct Site {
    /// As the user gave it, and empty for the current folder, so that messages show short paths.
    root: PathBuf,
    cache: PathBuf,
    pub config: Config,
}

impl Site {
    pub fn open(root: &Path) -> Result<Self, Problems> {
        let root = &find_root(root);
        if !root.join(CASES).is_dir() {
            checkout::refuse_unfetched_submodule(&root.join(CONTENT))?;
            let problem = Problem::error(
                Kind::Usage,
                "there is no such folder, so this is not a Casebook site",
            );
            let remedy = "make a site with `casebook init`, or name one with --root";
            return Err(problem.file(root.join(CASES)).remedy(remedy).into());
        }
        Ok(Self { config: Config::load(&root.join(config::FILE))?, ..Self::unconfigured(root) })
    }

    /// With default settings, for finding what else is wrong when the config is.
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

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The root, absolute and with links resolved.
    pub fn home(&self) -> PathBuf {
        files::resolve(&self.path("."))
    }

    /// Refuses a sparse checkout that lacks any of the site's input.
    pub fn refuse_sparse_checkout(&self) -> Result<()> {
        checkout::refuse_sparse(&self.home(), &[CONTENT, TEMPLATES, STATIC])
    }

    /// Refuses a folder to write to that holds any input, or lies inside one.
    pub fn refuse_overlap(&self, folder: &Path) -> Result<()> {
        let resolved = files::resolve(folder);
        for name in [CONTENT, CASES, HIDDEN, PAGES, TEMPLATES, STATIC, CACHE] {
            let input = files::resolve(&self.path(name));
            if resolved.starts_with(&input) || input.starts_with(&resolved) {
                let problem = Problem::error(
                    Kind::Usage,
                    format!("this folder overlaps the site's own {name}/"),
                );
                return Err(problem.file(folder).remedy("choose a folder apart from the input"));
            }
        }
        Ok(())
    }
}

/// The current folder stands for the nearest site that it is in, and any other for itself.
fn find_root(given: &Path) -> PathBuf {
    let given = given.strip_prefix(".").unwrap_or(given);
    let here = std::env::current_dir().ok().filter(|_| given.as_os_str().is_empty());
    let is_site = |folder: &Path| folder.join(CASES).is_dir() || folder.join(config::FILE).exists();
    match here.and_then(|here| here.ancestors().position(is_site)) {
        Some(levels_up) => std::iter::repeat_n("..", levels_up).collect(),
        None => given.to_owned(),
    }
}
