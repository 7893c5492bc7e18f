//! `casebook init` and `casebook new`. Neither ever overwrites a file.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::archive::Archive;
use crate::edition::{KEPT_IDS, slug};
use crate::load::authored::{CASE_FILE, FIXTURES_FILE, example};
use crate::model::{CaseId, Kind, Problem, Problems, Result, Severity};
use crate::site::{CASES, Site, config};
use crate::system::files;
use crate::{cli, console, solvers};

const FIRST_ID: &str = "FA-00001";

pub fn init(root: &Path) -> Result<(), Problems> {
    let (config, ignore) = (root.join(config::FILE), root.join(".gitignore"));
    if config.symlink_metadata().is_ok() {
        return Err(Problem::error(Kind::Usage, "this folder is a site already")
            .file(config)
            .remedy("add a case with `casebook new`")
            .into());
    }
    let cases = root.join(CASES);
    std::fs::create_dir_all(&cases)
        .map_err(|error| Problem::io("make this folder", &cases, &error))?;
    let folder = mechanism(&Site::open(root)?, "leap-year", None, None)?;
    create(&config, include_str!("site/casebook.toml"))?;
    match ignore.symlink_metadata() {
        Ok(_) => console::notice(
            "kept your .gitignore; add /members/ and /.casebook/ to it, since they hold withheld repairs",
        ),
        Err(_) => create(&ignore, include_str!("site/gitignore"))?,
    }
    console::say(format!("Made a site in {}. To see its case, from that folder:", root.display()));
    console::say(format!("  casebook serve {} --open", folder.display()));
    Ok(())
}

pub fn new(site: &Site, args: &cli::New) -> Result<(), Problems> {
    let folder = mechanism(site, &args.name, args.id.as_ref(), args.solver.as_deref())?;
    console::say("To see it as you edit:");
    console::say(format!("  casebook serve {} --open", folder.display()));
    Ok(())
}

/// Returns the new folder, from the site's root.
fn mechanism(
    site: &Site,
    name: &str,
    id: Option<&CaseId>,
    solver: Option<&str>,
) -> Result<PathBuf, Problems> {
    let solver = solver
        .map(|name| solvers::named(name).ok_or_else(|| solvers::unknown(name)))
        .transpose()?;
    if name.contains(['/', '\\']) || !name.contains(char::is_alphanumeric) {
        return Err(Problem::error(Kind::Usage, "a mechanism's name is a few words, and no path")
            .remedy("try a name such as off-by-one")
            .into());
    }
    let family = slug(name);
    let relative = Path::new(CASES).join(&family);
    let folder = site.path(&relative);
    let archive = Archive::unverified(site);
    let is_taken = archive.entries().iter().any(|entry| entry.finding.family() == Some(&family));
    if is_taken || folder.symlink_metadata().is_ok() {
        return Err(Problem::error(
            Kind::Usage,
            format!("the mechanism `{family}` exists already"),
        )
        .file(folder)
        .remedy("choose another name")
        .into());
    }
    let id = first_id(&archive, id)?;
    let (prose, parts) = match solver {
        Some(solver) => (
            format!("solver = \"{}\"\n{}", solver.name, example::SOLVER_PROSE),
            vec![(FIXTURES_FILE, solver.example)],
        ),
        None => (example::PYTHON_PROSE.into(), example::PYTHON_FILES.into()),
    };
    // The case file goes last: until it is there, a running preview has nothing to trip over.
    parts.into_iter().rev().try_for_each(|(name, text)| create(&folder.join(name), text))?;
    create(&folder.join(CASE_FILE), &case_file(&id, name, &prose))?;
    console::say(format!("Wrote {}, starting at {id}", folder.display()));
    Ok(relative)
}

fn case_file(id: &CaseId, name: &str, prose: &str) -> String {
    let words = name.trim().replace(['-', '_'], " ");
    let mut letters = words.chars();
    let title: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let title = toml::Value::String(title);
    let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
    format!(
        "+++\nid = \"{id}\"  # of the first variant; the others count on from it\ntitle = {title}\n\
         category = \"Examples\"\ndate = {today}\n{prose}# member_only = true  # keeps the repair out of the public edition\n+++\n\n\
         <!-- Notes in Markdown go here. They are public, even if the repair is not. -->\n"
    )
}

/// The one that was asked for, if it leaves room for the variants, or else the next free one.
fn first_id(archive: &Archive, asked: Option<&CaseId>) -> Result<CaseId, Problems> {
    let nameless = archive.entries().iter().filter(|entry| entry.finding.id().is_none());
    let mut problems: Problems =
        nameless.flat_map(|entry| entry.problems(Severity::Error)).collect();
    if !problems.is_empty() {
        problems.push(Problem::error(
            Kind::Usage,
            "which IDs are free is not known until these files can be read",
        ));
        return Err(problems);
    }
    let free = archive.next_free_id().map_or_else(|| CaseId::parse(FIRST_ID), Ok)?;
    let Some(first) = asked else { return Ok(free) };
    for variant in 0..KEPT_IDS {
        let id = first.after(variant)?;
        if let Ok(owner) = archive.entry(&id) {
            let message = format!(
                "a mechanism from {first} on needs {KEPT_IDS} IDs, and {id} is in {}",
                owner.place()
            );
            return Err(Problem::error(Kind::Clash, message)
                .remedy(format!("the next free one is {free}"))
                .into());
        }
    }
    Ok(first.clone())
}

fn create(path: &Path, text: &str) -> Result<()> {
    files::in_folder(path, || File::create_new(path)?.write_all(text.as_bytes()))
        .map_err(|error| Problem::io("write", path, &error))
}
