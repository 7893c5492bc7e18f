//! The places on disk that a site's input really is, wherever its links lead.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use notify::{RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::system::files;

/// Of links inside linked folders, which may lead in a circle.
const LINK_DEPTH: usize = 6;

pub struct Watched {
    watcher: Box<dyn Watcher + Send>,
    /// From a real path to those by which the site knows it.
    names: HashMap<PathBuf, BTreeSet<PathBuf>>,
    /// Real folders that are watched with all that is in them.
    trees: HashSet<PathBuf>,
    /// Those that are watched for one of their entries.
    parents: HashSet<PathBuf>,
}

impl Watched {
    /// The watcher must not follow links itself.
    pub fn new(watcher: Box<dyn Watcher + Send>) -> Self {
        Self { watcher, names: HashMap::new(), trees: HashSet::new(), parents: HashSet::new() }
    }

    /// A file or a folder, which need not exist yet.
    pub fn add(&mut self, input: &Path) -> notify::Result<()> {
        let folder = files::resolve(&Path::new(".").join(input.parent().unwrap_or(input)));
        self.add_place(folder.join(input.file_name().unwrap_or_default()), input)?;
        self.renew(input)
    }

    /// After a change at this path, which may now be another folder, or hold new links.
    pub fn renew(&mut self, path: &Path) -> notify::Result<()> {
        self.follow_links(path, 0)
    }

    fn follow_links(&mut self, path: &Path, depth: usize) -> notify::Result<()> {
        let real = files::resolve(path);
        if path.is_symlink() {
            self.add_place(real.clone(), path)?;
        }
        if !real.is_dir() {
            return Ok(());
        }
        if !self.is_inside_a_tree(&real) {
            self.watcher.watch(&real, RecursiveMode::Recursive)?;
            self.trees.insert(real);
        }
        let entries = WalkDir::new(path).min_depth(1).into_iter();
        let entries = entries.filter_entry(|entry| !files::is_hidden(entry.file_name())).flatten();
        let mut links = entries.filter(|entry| entry.path_is_symlink() && depth < LINK_DEPTH);
        links.try_for_each(|link| self.follow_links(link.path(), depth + 1))
    }

    /// Its folder is what is watched, since a save by rename replaces a file, and a checkout a folder.
    fn add_place(&mut self, real: PathBuf, name: &Path) -> notify::Result<()> {
        if let Some(folder) = real.parent().filter(|folder| folder.is_dir())
            && !self.is_inside_a_tree(&real)
            && self.parents.insert(folder.into())
        {
            self.watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.names.entry(real).or_default().insert(name.into());
        Ok(())
    }

    fn is_inside_a_tree(&self, real: &Path) -> bool {
        real.ancestors().skip(1).any(|folder| self.trees.contains(folder))
    }

    /// The paths by which the site knows a real one. None, if it is no input.
    pub fn names_of(&self, real: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for place in real.ancestors() {
            let inside = real.strip_prefix(place).unwrap_or(real);
            // What is gone may have been a folder.
            let is_dropping = inside.file_name().is_some_and(files::is_dropping) && real.is_file();
            if is_dropping || inside.iter().any(files::is_hidden) {
                break;
            }
            let names = self.names.get(place).into_iter().flatten();
            found.extend(names.map(|name| name.iter().chain(inside).collect::<PathBuf>()));
        }
        found
    }
}
