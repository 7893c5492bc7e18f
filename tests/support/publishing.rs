use std::process::Command;

use super::{Ran, Site, Tree};

pub fn publish(site: &Site, arguments: &str) -> Ran {
    site.run(&format!("publish --python off {arguments}"))
}

/// A site's own files, less Casebook's lists of them.
pub fn served(mut files: Tree) -> Tree {
    files.retain(|path, _| !path.starts_with(".casebook-"));
    files
}

pub fn git(site: &Site, line: &str) -> String {
    let mut command = Command::new("git");
    command
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.org"])
        .args(line.split(' '));
    Ran::of(command.current_dir(site.root())).ok().stdout
}
