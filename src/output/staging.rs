//! Where files are written before they are renamed into place.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::model::{Problem, Result};
use crate::system::files;

const INSIDE: &str = ".casebook-staging";

pub struct Staging {
    home: PathBuf,
    tree: PathBuf,
    pub is_outside_output: bool,
}

impl Staging {
    /// At `outside`, out of a web server's sight. A rename cannot cross file systems, so an
    /// output on another one has to hold its own staging area.
    pub fn open(outside: PathBuf, output: &Path) -> Self {
        let inside = output.join(INSIDE);
        for left_over in [&outside, &inside] {
            let _ = fs::remove_dir_all(left_over);
        }
        let can_rename =
            fs::create_dir_all(&outside).and_then(|()| fs::rename(&outside, &inside)).is_ok();
        let _ = fs::remove_dir(if can_rename { &inside } else { &outside });
        let home = if can_rename { outside } else { inside };
        Self { tree: home.join("tree"), home, is_outside_output: can_rename }
    }

    pub fn add(&self, relative: &str, bytes: &[u8]) -> Result<()> {
        let path = self.tree.join(relative);
        files::write(&path, bytes).map_err(|error| Problem::io("write", &path, &error))
    }

    pub fn remove(&self, relative: &str) -> Result<()> {
        files::remove(&self.tree, relative)
    }

    /// A file that the caller will rename itself.
    pub fn draft(&self, name: &str, bytes: Vec<u8>) -> Result<PathBuf> {
        let path = self.home.join(name);
        files::write(&path, &bytes)
            .map_err(|error| Problem::io("write", &path, &error))
            .map(|()| path)
    }

    pub fn install(&self, output: &Path) -> Result<()> {
        if self.tree.exists() { merge(&self.tree, output) } else { Ok(()) }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.home);
    }
}

/// A folder that is new moves whole, which spares a first build a rename per file.
fn merge(from: &Path, to: &Path) -> Result<()> {
    let listed = fs::read_dir(from)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let names: Vec<_> = listed.map_err(|error| Problem::io("read", from, &error))?;
    let place = |name: OsString| {
        let (from, to) = (from.join(&name), to.join(&name));
        if !from.is_dir() {
            return rename(&from, &to);
        }
        // A link may lead to another file system, which takes each file by itself.
        if to.is_dir() || fs::rename(&from, &to).is_err() {
            fs::create_dir_all(&to)
                .map_err(|error| Problem::io("make this folder", &to, &error))?;
            merge(&from, &to)?;
        }
        Ok(())
    };
    // No new page goes in before the assets that it uses.
    let (assets, rest): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name == "assets");
    assets.into_iter().try_for_each(place)?;
    rest.into_par_iter().try_for_each(place)
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    files::move_file(from, to).map_err(|error| Problem::io("put a file in place", to, &error))
}
