//! `casebook theme`: writes out the built-in templates and assets, for editing.

use crate::cli;
use crate::console::{notice, say};
use crate::model::{Kind, Problem, Problems, Result};
use crate::render::{BuiltInFile, built_in_files};
use crate::site::Site;
use crate::system::atomic::PendingFile;

pub fn run(args: &cli::Theme) -> Result<(), Problems> {
    let all = built_in_files();
    if args.list {
        all.iter().for_each(|file| say(&file.path));
        return Ok(());
    }
    let site = Site::open(&args.root)?;
    let wanted = match &args.files[..] {
        [] => all.iter().collect(),
        names => names.iter().map(|name| find_file(name, &all)).collect::<Result<Vec<_>>>()?,
    };
    for BuiltInFile { path, bytes } in wanted {
        let path = site.path(path);
        if path.symlink_metadata().is_ok() {
            notice(format!("kept your {}; remove it first for a fresh copy", path.display()));
        } else {
            PendingFile::new(&path, bytes)?.create()?;
            say(format!("Wrote {}", path.display()));
        }
    }
    say("Delete the ones that you do not edit, so that new releases can update them.");
    Ok(())
}

/// Finds a built-in file by its path, or by the last components of its path.
fn find_file<'f>(given: &str, all: &'f [BuiltInFile]) -> Result<&'f BuiltInFile> {
    let name = given.replace('\\', "/").trim_start_matches("./").to_lowercase();
    let is_named = |file: &&BuiltInFile| format!("/{}", file.path).ends_with(&format!("/{name}"));
    all.iter().find(is_named).ok_or_else(|| {
        Problem::error(Kind::Usage, format!("the built-in theme has no file `{given}`"))
            .remedy("`casebook theme --list` names them all; styles of your own go in static/assets/custom.css")
    })
}
