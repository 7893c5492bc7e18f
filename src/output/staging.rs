//! The staging area, where files are written before they are renamed into place.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::model::{Problem, Result};
use crate::system::files;

const FOLDER_IN_OUTPUT: &str = ".casebook-staging";

pub struct Staging {
    root: PathBuf,
    /// The staged files, laid out as in the output.
    tree: PathBuf,
    pub is_outside_output: bool,
}

impl Staging {
    /// Opens an empty staging area at `outside`, where no web server sees it. A rename cannot cross
    /// file systems, so an output on another one gets the area inside itself.
    pub fn open(outside: PathBuf, output: &Path) -> Self {
        let inside = output.join(FOLDER_IN_OUTPUT);
        for left_over in [&outside, &inside] {
            let _ = fs::remove_dir_all(left_over);
        }
        let can_rename =
            fs::create_dir_all(&outside).and_then(|()| fs::rename(&outside, &inside)).is_ok();
        let _ = fs::remove_dir(if can_rename { &inside } else { &outside });
        let root = if can_rename { outside } else { inside };
        Self { tree: root.join("tree"), root, is_outside_output: can_rename }
    }

    pub fn add(&self, relative: &str, bytes: &[u8]) -> Result<()> {
        write(&self.tree.join(relative), bytes)
    }

    pub fn remove(&self, relative: &str) -> Result<()> {
        files::remove(&self.tree, relative)
    }

    /// Writes a manifest or journal and returns its path, for the caller to rename into place.
    pub fn write_list(&self, name: &str, bytes: Vec<u8>) -> Result<PathBuf> {
        let path = self.root.join(name);
        write(&path, &bytes).map(|()| path)
    }

    /// Moves every staged file into `output`.
    pub fn install(&self, output: &Path) -> Result<()> {
        if self.tree.exists() { move_tree(&self.tree, output) } else { Ok(()) }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.root);
    }
}

/// Moves the contents of `from` into `to`. A new folder moves whole, which spares a first build a
/// rename per file.
fn move_tree(from: &Path, to: &Path) -> Result<()> {
    let listed = fs::read_dir(from)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let names: Vec<_> = listed.map_err(|error| Problem::io("read", from, &error))?;
    let move_child = |name: OsString| {
        let (from, to) = (from.join(&name), to.join(&name));
        if !from.is_dir() {
            return rename(&from, &to);
        }
        // A link may lead to another file system, where files must be moved one by one.
        if to.is_dir() || fs::rename(&from, &to).is_err() {
            fs::create_dir_all(&to)
                .map_err(|error| Problem::io("make this folder", &to, &error))?;
            move_tree(&from, &to)?;
        }
        Ok(())
    };
    // No new page goes in before the assets that it uses.
    let (assets, rest): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name == "assets");
    assets.into_iter().try_for_each(move_child)?;
    rest.into_par_iter().try_for_each(move_child)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    files::write(path, bytes).map_err(|error| Problem::io("write", path, &error))
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    files::move_file(from, to).map_err(|error| Problem::io("put a file in place", to, &error))
}
