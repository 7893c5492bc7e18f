//! Loads the archive as of a git revision. Only the files that may differ are read from git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::{Archive, Scope};
use crate::console;
use crate::load::authored::CASE_FILE;
use crate::load::hidden::HiddenFolder;
use crate::model::{Entry, Kind, Problem, Result};
use crate::site::{CASES, HIDDEN, Site};
use crate::system::files;
use crate::system::git::Git;
use crate::verify::Verifier;

pub struct GitRevision {
    pub commit: String,
    /// The cases' folder, in which git runs. It may be a link, or a repository of its own.
    folder: PathBuf,
    /// A temporary git index, so that the user's is left alone.
    index: PathBuf,
    /// The temporary folder into which the revision's files are checked out.
    checkout: PathBuf,
    /// The cases' folder inside `checkout`.
    checked_out_folder: PathBuf,
}

/// The contents of a folder in the revision, as paths relative to the cases' folder.
#[derive(Default)]
struct Tree {
    files: HashSet<PathBuf>,
    /// Links and submodules, whose contents git does not hold.
    links: Vec<PathBuf>,
}

impl GitRevision {
    /// Resolves a revision's name. Its entries can be read for as long as the folder `temp` exists.
    pub fn find(site: &Site, name: &str, temp: &Path) -> Result<Self> {
        let folder = files::resolve(&site.path(CASES));
        let git = || Git::at(&folder);
        let remedy = "`diff` needs git, and a site that is kept in a repository";
        let in_repository = git().run(&["rev-parse", "--git-dir"]);
        in_repository.map_err(|problem| problem.file(site.path(CASES)).remedy(remedy))?;
        let commit = format!("{name}^{{commit}}");
        let found = git().run_text(&["rev-parse", "--verify", "--end-of-options", &commit]);
        let commit = found.map_err(|_| {
            Problem::error(Kind::Usage, format!("git knows no revision `{name}` here")).remedy(
                "name a branch, a tag or a commit; a shallow clone may have to fetch it first",
            )
        })?;
        let checkout = temp.join("then");
        let checked_out_folder = checkout.join(git().run_text(&["rev-parse", "--show-prefix"])?);
        Ok(Self { commit, folder, index: temp.join("index"), checkout, checked_out_folder })
    }

    /// Maps the path of a checked-out file to its path in the work tree.
    pub fn in_work_tree(&self, site: &Site, path: &Path) -> PathBuf {
        path.strip_prefix(&self.checked_out_folder)
            .map_or_else(|_| path.into(), |inside| site.path(CASES).join(inside))
    }

    /// Returns the revision's entries, reusing those of `current` whose files are unchanged.
    pub fn entries(&self, site: &Site, current: &Archive) -> Result<Vec<Arc<Entry>>> {
        let tree = self.tree(".")?;
        for link in &tree.links {
            let path = site.path(CASES).join(link);
            console::notice(format!(
                "{} is a link or a submodule, so its cases are not compared",
                path.display()
            ));
        }
        let stale = self.stale_files(&tree)?;
        let is_unchanged = |entry: &&Arc<Entry>| {
            let Ok(path) = entry.source.path().strip_prefix(site.path(CASES)) else { return false };
            (tree.files.contains(path) && !stale.contains(path))
                || tree.links.iter().any(|link| path.starts_with(link))
        };
        let mut old =
            Archive::empty(site, Arc::new(Verifier::without_python(site)), Scope::Nothing);
        self.check_out(&stale)?;
        old.update(&self.checked_out_folder);
        Ok(current.entries().iter().filter(is_unchanged).chain(old.entries()).cloned().collect())
    }

    /// Returns the revision's hidden checks, or `None` if git does not hold them beside the cases.
    pub fn hidden(&self, site: &Site) -> Result<Option<HiddenFolder>> {
        let is_beside = files::resolve(&site.path(HIDDEN)) == self.folder.with_file_name("hidden");
        let tree = self.tree("../hidden").ok().filter(|tree| is_beside && tree.links.is_empty());
        let Some(tree) = tree else { return Ok(None) };
        self.check_out(&tree.files.iter().map(PathBuf::as_path).collect())?;
        Ok(Some(HiddenFolder::scan(&self.checked_out_folder.with_file_name("hidden"))))
    }

    fn git(&self) -> Git {
        Git::at(&self.folder)
    }

    fn tree(&self, folder: &str) -> Result<Tree> {
        let listing = self.git().run(&["ls-tree", "-r", "-z", &self.commit, folder])?;
        let mut tree = Tree::default();
        for (metadata, path) in
            String::from_utf8_lossy(&listing).split('\0').filter_map(|line| line.split_once('\t'))
        {
            match metadata.split(' ').next() {
                Some("100644" | "100755") => drop(tree.files.insert(path.into())),
                _ => tree.links.push(path.into()),
            }
        }
        Ok(tree)
    }

    /// Returns the files to check out: the modified ones, and all files of every authored
    /// mechanism, since one is read as a whole.
    fn stale_files<'t>(&self, tree: &'t Tree) -> Result<HashSet<&'t Path>> {
        // Unlike `git diff`, this never refreshes the index.
        let arguments =
            ["diff-index", "--name-only", "-z", "--relative", "--no-renames", &self.commit];
        let modified = String::from_utf8_lossy(&self.git().run(&arguments)?).into_owned();
        let modified: HashSet<_> = modified.split('\0').map(Path::new).collect();
        let all = || tree.files.iter().map(PathBuf::as_path);
        let mechanisms: HashSet<_> =
            all().filter(|path| files::is_named(path, CASE_FILE)).map(Path::parent).collect();
        Ok(all()
            .filter(|path| modified.contains(path) || mechanisms.contains(&path.parent()))
            .collect())
    }

    /// Writes these files of the revision into `checkout`, with git's filters applied.
    fn check_out(&self, paths: &HashSet<&Path>) -> Result<()> {
        let git = || self.git().with_index(&self.index);
        git().run(&["read-tree", "--no-sparse-checkout", &self.commit])?;
        let prefix = format!("--prefix={}/", self.checkout.display());
        git().run_with_input(&["checkout-index", &prefix, "-z", "--stdin"], |out| {
            let written = paths.iter().try_for_each(|path| write!(out, "{}\0", path.display()));
            Ok(written.and_then(|()| out.flush()))
        })
    }
}
