//! The places on disk that a site's input really is, wherever its links lead.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use notify::{RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::system::files;

type Names = HashMap<PathBuf, BTreeSet<PathBuf>>;

pub struct Watched {
    watcher: Box<dyn Watcher + Send>,
    /// The site's real folder.
    home: PathBuf,
    /// From a real path to those by which the site knows it.
    names: Names,
    /// From a real folder to the inputs that are replaced if it is.
    enclosed: Names,
    /// Real folders that are watched with all that is in them.
    trees: HashSet<PathBuf>,
}

/// What one look at the disk has dealt with already. Links may lead in a circle.
#[derive(Default)]
struct Seen {
    trees: HashSet<PathBuf>,
    enclosing: HashSet<PathBuf>,
}

impl Watched {
    /// The watcher must not follow links itself.
    pub fn new(watcher: Box<dyn Watcher + Send>, home: PathBuf) -> Self {
        Self { watcher, home, names: Names::new(), enclosed: Names::new(), trees: HashSet::new() }
    }

    /// A file or a folder, which need not exist yet. After a change it is watched again, since it may
    /// be another folder now, or hold new links.
    pub fn watch(&mut self, input: &Path) -> notify::Result<()> {
        let folder = files::resolve(&Path::new(".").join(input.parent().unwrap_or(input)));
        let (place, seen) =
            (folder.join(input.file_name().unwrap_or_default()), &mut Seen::default());
        if !self.is_inside_a_tree(&place) {
            self.add_place(place, input, seen)?;
        }
        self.follow_links(input, seen)
    }

    fn follow_links(&mut self, path: &Path, seen: &mut Seen) -> notify::Result<()> {
        let real = files::resolve(path);
        if path.is_symlink() {
            self.add_place(real.clone(), path, seen)?;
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

    /// The folders around it are watched, up to one that holds the site too: a save by rename
    /// replaces a file, and a checkout any folder.
    fn add_place(&mut self, real: PathBuf, name: &Path, seen: &mut Seen) -> notify::Result<()> {
        for folder in real.ancestors().skip(1) {
            let is_watched = self.trees.contains(folder) || self.is_inside_a_tree(folder);
            if !is_watched && folder.is_dir() && seen.enclosing.insert(folder.into()) {
                match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                    // One further out need not be ours to read.
                    Err(error) if real.parent() == Some(folder) => return Err(error),
                    _ => {}
                }
            }
            if self.home.starts_with(folder) {
                break;
            }
            self.enclosed.entry(folder.into()).or_default().insert(name.into());
        }
        self.names.entry(real).or_default().insert(name.into());
        Ok(())
    }

    fn is_inside_a_tree(&self, real: &Path) -> bool {
        real.ancestors().skip(1).any(|folder| self.trees.contains(folder))
    }

    /// The paths by which the site knows a real one. None, if it is no input.
    pub fn names_of(&self, real: &Path) -> Vec<PathBuf> {
        let mut found: Vec<_> = self.enclosed.get(real).into_iter().flatten().cloned().collect();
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
