//! Watches a site's inputs through symlinks, and maps real paths back to the site's own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use notify::{RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::system::files;

type PathMap = HashMap<PathBuf, BTreeSet<PathBuf>>;

pub struct InputWatcher {
    watcher: Box<dyn Watcher + Send>,
    /// The site's root, with links resolved.
    home: PathBuf,
    /// For each real path, the paths by which the site refers to it.
    aliases: PathMap,
    /// For each real folder, the inputs that are replaced if it is.
    enclosed: PathMap,
    /// Real folders that are watched recursively.
    trees: HashSet<PathBuf>,
}

/// The folders that one call of `watch` has handled, since links may form a cycle.
#[derive(Default)]
struct Visited {
    trees: HashSet<PathBuf>,
    enclosing: HashSet<PathBuf>,
}

impl InputWatcher {
    /// Wraps `watcher`, which must not follow links itself.
    pub fn new(watcher: Box<dyn Watcher + Send>, home: PathBuf) -> Self {
        let (aliases, enclosed, trees) = Default::default();
        Self { watcher, home, aliases, enclosed, trees }
    }

    /// Watches a file or folder, which need not exist yet. Call it again after a change, since the
    /// path may now be another folder or hold new links.
    pub fn watch(&mut self, input: &Path) -> notify::Result<()> {
        let folder = files::resolve(&Path::new(".").join(input.parent().unwrap_or(input)));
        let real_path = folder.join(input.file_name().unwrap_or_default());
        let seen = &mut Visited::default();
        if !self.is_inside_a_tree(&real_path) {
            self.add_path(real_path, input, seen)?;
        }
        self.follow_links(input, seen)
    }

    fn follow_links(&mut self, path: &Path, seen: &mut Visited) -> notify::Result<()> {
        let real = files::resolve(path);
        if path.is_symlink() {
            self.add_path(real.clone(), path, seen)?;
        }
        if !real.is_dir() || !seen.trees.insert(real.clone()) {
            return Ok(());
        }
        if !self.is_inside_a_tree(&real) {
            self.watcher.watch(&real, RecursiveMode::Recursive)?;
            self.trees.insert(real);
        }
        let entries = WalkDir::new(path).min_depth(1).into_iter();
        let entries = entries.filter_entry(|entry| !files::is_hidden(entry.file_name())).flatten();
        let mut links = entries.filter(|entry| entry.path_is_symlink());
        links.try_for_each(|link| self.follow_links(link.path(), seen))
    }

    /// Records that the site calls `real` by `name`, and watches its ancestors up to one that also
    /// holds the site: a save by rename replaces a file, and a checkout can replace any folder.
    fn add_path(&mut self, real: PathBuf, name: &Path, seen: &mut Visited) -> notify::Result<()> {
        for folder in real.ancestors().skip(1) {
            let is_watched = self.trees.contains(folder) || self.is_inside_a_tree(folder);
            if !is_watched && folder.is_dir() && seen.enclosing.insert(folder.into()) {
                match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                    // Only the direct parent must be watchable; others may be unreadable.
                    Err(error) if real.parent() == Some(folder) => return Err(error),
                    _ => {}
                }
            }
            if self.home.starts_with(folder) {
                break;
            }
            self.enclosed.entry(folder.into()).or_default().insert(name.into());
        }
        self.aliases.entry(real).or_default().insert(name.into());
        Ok(())
    }

    fn is_inside_a_tree(&self, real: &Path) -> bool {
        real.ancestors().skip(1).any(|folder| self.trees.contains(folder))
    }

    /// Returns the paths by which the site refers to `real`, or none if it is not an input.
    pub fn site_paths_of(&self, real: &Path) -> Vec<PathBuf> {
        let mut found: Vec<_> = self.enclosed.get(real).into_iter().flatten().cloned().collect();
        for ancestor in real.ancestors() {
            let inside = real.strip_prefix(ancestor).unwrap_or(real);
            // A deleted path may have been a folder, whose name says nothing about junk.
            let is_junk = inside.file_name().is_some_and(files::is_junk) && real.is_file();
            if is_junk || inside.iter().any(files::is_hidden) {
                break;
            }
            let aliases = self.aliases.get(ancestor).into_iter().flatten();
            found.extend(aliases.map(|name| name.iter().chain(inside).collect::<PathBuf>()));
        }
        found
    }
}
