//! The archive's records as a git revision has them. Only the files that may differ are read from git.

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

pub struct Revision {
    pub commit: String,
    /// The folder of the cases, where git is asked. It may be a link, or a repository of its own.
    folder: PathBuf,
    index: PathBuf,
    /// Where the repository's files are checked out, and where that folder is among them.
    checkout: PathBuf,
    checked_out_folder: PathBuf,
}

/// Paths from that folder.
#[derive(Default)]
struct Tree {
    files: HashSet<PathBuf>,
    /// Links and submodules: git does not hold what is behind them.
    stand_ins: Vec<PathBuf>,
}

impl Revision {
    /// Its entries can be read for as long as `scratch` lasts.
    pub fn find(site: &Site, name: &str, scratch: &Path) -> Result<Self> {
        let folder = files::resolve(&site.path(CASES));
        Git::around(&folder).run(&["rev-parse", "--git-dir"]).map_err(|problem| {
            problem
                .file(site.path(CASES))
                .remedy("`diff` needs git, and a site that is kept in a repository")
        })?;
        let commit = format!("{name}^{{commit}}");
        let found =
            Git::around(&folder).text(&["rev-parse", "--verify", "--end-of-options", &commit]);
        let commit = found.map_err(|_| {
            Problem::error(Kind::Usage, format!("git knows no revision `{name}` here")).remedy(
                "name a branch, a tag or a commit; a shallow clone may have to fetch it first",
            )
        })?;
        let checkout = scratch.join("then");
        let checked_out_folder =
            checkout.join(Git::around(&folder).text(&["rev-parse", "--show-prefix"])?);
        Ok(Self { commit, folder, index: scratch.join("index"), checkout, checked_out_folder })
    }

    /// Where one of its sources would be in the work tree.
    pub fn in_work_tree(&self, site: &Site, path: &Path) -> PathBuf {
        path.strip_prefix(&self.checked_out_folder)
            .map_or_else(|_| path.into(), |inside| site.path(CASES).join(inside))
    }

    pub fn entries(&self, site: &Site, now: &Archive) -> Result<Vec<Arc<Entry>>> {
        let tree = self.tree(".")?;
        for stand_in in &tree.stand_ins {
            let path = site.path(CASES).join(stand_in);
            console::notice(format!(
                "{} is a link or a submodule, so its cases are not compared",
                path.display()
            ));
        }
        let stale = self.stale_files(&tree)?;
        let is_as_it_was = |entry: &&Arc<Entry>| {
            let Ok(path) = entry.source.path().strip_prefix(site.path(CASES)) else { return false };
            (tree.files.contains(path) && !stale.contains(path))
                || tree.stand_ins.iter().any(|stand_in| path.starts_with(stand_in))
        };
        let mut then =
            Archive::empty(site, Arc::new(Verifier::without_python(site)), Scope::Nothing);
        self.check_out(&stale)?;
        then.update(&self.checked_out_folder);
        Ok(now.entries().iter().filter(is_as_it_was).chain(then.entries()).cloned().collect())
    }

    /// Nothing if git does not hold the folder as it holds the cases.
    pub fn hidden(&self, site: &Site) -> Result<Option<HiddenFolder>> {
        let is_beside = files::resolve(&site.path(HIDDEN)) == self.folder.with_file_name("hidden");
        let tree =
            self.tree("../hidden").ok().filter(|tree| is_beside && tree.stand_ins.is_empty());
        let Some(tree) = tree else { return Ok(None) };
        self.check_out(&tree.files.iter().map(PathBuf::as_path).collect())?;
        Ok(Some(HiddenFolder::scan(&self.checked_out_folder.with_file_name("hidden"))))
    }

    fn git(&self) -> Git {
        Git::around(&self.folder)
    }

    fn tree(&self, folder: &str) -> Result<Tree> {
        let listing = self.git().run(&["ls-tree", "-r", "-z", &self.commit, folder])?;
        let mut tree = Tree::default();
        for (facts, path) in
            String::from_utf8_lossy(&listing).split('\0').filter_map(|line| line.split_once('\t'))
        {
            match facts.split(' ').next() {
                Some("100644" | "100755") => drop(tree.files.insert(path.into())),
                _ => tree.stand_ins.push(path.into()),
            }
        }
        Ok(tree)
    }

    /// Those that have been touched, and all of every authored mechanism, which is read as a whole.
    fn stale_files<'t>(&self, tree: &'t Tree) -> Result<HashSet<&'t Path>> {
        // Unlike `git diff`, this never refreshes the index.
        let arguments =
            ["diff-index", "--name-only", "-z", "--relative", "--no-renames", &self.commit];
        let touched = String::from_utf8_lossy(&self.git().run(&arguments)?).into_owned();
        let touched: HashSet<_> = touched.split('\0').map(Path::new).collect();
        let all = || tree.files.iter().map(PathBuf::as_path);
        let mechanisms: HashSet<_> =
            all().filter(|path| files::is_named(path, CASE_FILE)).map(Path::parent).collect();
        Ok(all()
            .filter(|path| touched.contains(path) || mechanisms.contains(&path.parent()))
            .collect())
    }

    /// As a checkout would write them, filters and all.
    fn check_out(&self, paths: &HashSet<&Path>) -> Result<()> {
        self.git().with_index(&self.index).run(&[
            "read-tree",
            "--no-sparse-checkout",
            &self.commit,
        ])?;
        let prefix = format!("--prefix={}/", self.checkout.display());
        self.git().with_index(&self.index).feed(
            &["checkout-index", &prefix, "-z", "--stdin"],
            |out| {
                let written = paths.iter().try_for_each(|path| write!(out, "{}\0", path.display()));
                Ok(written.and_then(|()| out.flush()))
            },
        )
    }
}
