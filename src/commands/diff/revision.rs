//! The archive's records as a git revision has them. Only the files that may differ are read from git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::{Archive, Scope};
use crate::console;
use crate::load::authored::CASE_FILE;
use crate::model::{Entry, Kind, Problem, Result};
use crate::site::{CASES, Site};
use crate::system::files;
use crate::system::git::Git;
use crate::verify::Verifier;

pub struct Revision {
    pub commit: String,
    /// The folder of the cases, where git is asked. It may be a link, or a repository of its own.
    folder: PathBuf,
}

/// Paths from that folder.
#[derive(Default)]
struct Tree {
    files: HashSet<PathBuf>,
    /// Links and submodules: git does not hold what is behind them.
    stand_ins: Vec<PathBuf>,
}

impl Revision {
    pub fn find(site: &Site, name: &str) -> Result<Self> {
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
        Ok(Self { commit, folder })
    }

    /// Some of them lie in `scratch`, and can be read for as long as that lasts.
    pub fn entries(&self, site: &Site, now: &Archive, scratch: &Path) -> Result<Vec<Arc<Entry>>> {
        let tree = self.tree()?;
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
        then.update(&self.check_out(&stale, scratch)?);
        Ok(now.entries().iter().filter(is_as_it_was).chain(then.entries()).cloned().collect())
    }

    fn git(&self) -> Git {
        Git::around(&self.folder)
    }

    fn tree(&self) -> Result<Tree> {
        let listing = self.git().run(&["ls-tree", "-r", "-z", &self.commit])?;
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

    /// As a checkout would write them, filters and all. Returns the folder that they are in.
    fn check_out(&self, paths: &HashSet<&Path>, scratch: &Path) -> Result<PathBuf> {
        let (index, top) = (scratch.join("index"), scratch.join("then"));
        self.git().with_index(&index).run(&["read-tree", "--no-sparse-checkout", &self.commit])?;
        let prefix = format!("--prefix={}/", top.display());
        self.git().with_index(&index).feed(
            &["checkout-index", &prefix, "-z", "--stdin"],
            |out| {
                let written = paths.iter().try_for_each(|path| write!(out, "{}\0", path.display()));
                Ok(written.and_then(|()| out.flush()))
            },
        )?;
        Ok(top.join(self.git().text(&["rev-parse", "--show-prefix"])?))
    }
}
