//! `casebook init` and `casebook new`. Neither ever overwrites a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::archive::Archive;
use crate::console::{notice, say};
use crate::edition::{RESERVED_IDS, highest_id, next_free_id_with};
use crate::load::authored::{CASE_FILE, FIXTURES_FILE, example};
use crate::model::names::slug;
use crate::model::{CaseId, Kind, Problem, Problems, Result};
use crate::site::{CASES, LockScope, Site, config};
use crate::system::atomic::{self, PendingFile};
use crate::{cli, load, solvers};

const DEFAULT_PREFIX: &str = "FA-";

pub fn init(root: &Path) -> Result<(), Problems> {
    let (config, ignore) = (root.join(config::FILE), root.join(".gitignore"));
    if config.symlink_metadata().is_ok() {
        let problem = Problem::error(Kind::Usage, "this folder is a site already");
        return Err(problem.file(config).remedy("add a case with `casebook new my-bug`").into());
    }
    let cases = root.join(CASES);
    std::fs::create_dir_all(&cases)
        .map_err(|error| Problem::io("make this folder", &cases, &error))?;
    // Write temporary files first, so that a full disk leaves nothing in the way of a second try.
    let config = PendingFile::new(&config, include_bytes!("site/casebook.toml"))?;
    let lacks_ignore = ignore.symlink_metadata().is_err();
    let ignore = lacks_ignore.then(|| PendingFile::new(&ignore, include_bytes!("site/gitignore")));
    let ignore = ignore.transpose()?;
    let name = create_mechanism(&Site::open(root)?, "leap-year", None, None)?;
    config.create()?;
    match ignore {
        Some(ignore) => ignore.create()?,
        None => notice(
            "kept your .gitignore; add /members/ and /.casebook/ to it, since they hold withheld repairs",
        ),
    }
    say(format!("Made a site in {}. To see its case, from that folder:", root.display()));
    say(format!("  casebook serve {name} --open"));
    Ok(())
}

pub fn new(site: &Site, args: &cli::New) -> Result<(), Problems> {
    let name = create_mechanism(site, &args.name, args.id.as_ref(), args.solver.as_deref())?;
    say("To see it as you edit:");
    say(format!("  casebook serve {name} --open"));
    Ok(())
}

/// Writes a new mechanism's folder, and returns the folder's name.
fn create_mechanism(
    site: &Site,
    name: &str,
    id: Option<&CaseId>,
    solver: Option<&str>,
) -> Result<String, Problems> {
    let solver = solver
        .map(|name| solvers::by_name(name).ok_or_else(|| solvers::unknown_name_error(name)))
        .transpose()?;
    let _lock = site.lock(LockScope::Content)?;
    let NewMechanism { family, folder, id } = NewMechanism::claim(site, name, id)?;
    let (prose, mut files) = match solver {
        Some(solver) => (
            format!("solver = \"{}\"\n{}", solver.name, example::SOLVER_PROSE),
            vec![(FIXTURES_FILE, solver.example)],
        ),
        None => (example::PYTHON_PROSE.into(), example::PYTHON_FILES.into()),
    };
    let case_file = case_file(&id, name, &prose);
    files.push((CASE_FILE, &case_file));
    atomic::create_folder(&folder, &files)?;
    say(format!("Wrote {}, starting at {id}", folder.display()));
    Ok(family)
}

/// The place and the first ID that a new mechanism is to have.
pub struct NewMechanism {
    pub family: String,
    pub folder: PathBuf,
    pub id: CaseId,
}

impl NewMechanism {
    /// Checks that a name and an ID are free. They stay so while the content is locked.
    pub fn claim(site: &Site, name: &str, id: Option<&CaseId>) -> Result<Self, Problems> {
        if name.contains(['/', '\\']) || !name.contains(char::is_alphanumeric) {
            let problem =
                Problem::error(Kind::Usage, "a mechanism's name is a few words, not a path");
            return Err(problem.remedy("try a name such as off-by-one").into());
        }
        let family = slug(name);
        let folder = site.path(CASES).join(&family);
        let archive = Archive::unverified(site);
        let is_taken =
            archive.entries().iter().any(|entry| entry.finding.family() == Some(&family));
        if is_taken || folder.symlink_metadata().is_ok() {
            let problem =
                Problem::error(Kind::Usage, format!("the mechanism `{family}` exists already"));
            return Err(problem.file(folder).remedy("choose another name").into());
        }
        Ok(Self { id: first_id(&archive, site.config.id_prefix.as_deref(), id)?, family, folder })
    }
}

/// Makes a title of a mechanism's name.
pub fn title_from(name: &str) -> String {
    let words = name.trim().replace(['-', '_'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Returns the text of a new mechanism's case file.
fn case_file(id: &CaseId, name: &str, prose: &str) -> String {
    let title = toml::Value::String(title_from(name));
    let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
    format!(
        "+++\nid = \"{id}\"  # of the first variant; the others count on from it\ntitle = {title}\n\
         category = \"Examples\"\ndate = {today}\n{prose}# member_only = true  # keeps the repair out of the public edition\n+++\n\n\
         <!-- Notes in Markdown go here. They are public, even if the repair is not. -->\n"
    )
}

/// Returns the first variant's ID: the requested one, or else the next free one. It fails if the
/// requested one leaves no room for the variants.
fn first_id(
    archive: &Archive,
    prefix: Option<&str>,
    requested: Option<&CaseId>,
) -> Result<CaseId, Problems> {
    let unreadable = archive.entries().iter().filter(|entry| entry.finding.id().is_none());
    let mut guessed_ids = BTreeMap::new();
    let mut sources: Vec<_> = unreadable.map(|entry| &entry.source).collect();
    sources.dedup();
    for source in sources {
        let path = source.path().display();
        notice(format!("{path} cannot be read, so its IDs are a guess; `casebook check` says why"));
        let variants = if source.is_authored() { RESERVED_IDS } else { 1 };
        for first in load::apparent_ids(source) {
            guessed_ids.extend(
                (0..variants).filter_map(|at| Some((first.after(at).ok()?, path.to_string()))),
            );
        }
    }
    let has_prefix =
        |id: &CaseId| prefix.is_none_or(|prefix| id.parts().0.eq_ignore_ascii_case(prefix));
    let after_guessed = guessed_ids.keys().filter_map(|id| id.after(1).ok()).filter(has_prefix);
    let after_known = match prefix {
        Some(prefix) => next_free_id_with(prefix, archive.entries()),
        None => archive.next_free_id(),
    };
    let lowest = || CaseId::parse(&format!("{}00001", prefix.unwrap_or(DEFAULT_PREFIX)));
    let free = highest_id(after_guessed.chain(after_known)).map_or_else(lowest, Ok)?;
    let Some(first) = requested else { return Ok(free) };
    for variant in 0..RESERVED_IDS {
        let id = first.after(variant)?;
        let owner = archive.entry(&id).ok().map(|owner| owner.location());
        if let Some(place) = owner.or_else(|| guessed_ids.remove(&id)) {
            let message = format!(
                "a mechanism from {first} on needs {RESERVED_IDS} IDs, and {id} is in {place}"
            );
            let remedy = format!("the next free one is {free}");
            return Err(Problem::error(Kind::Clash, message).remedy(remedy).into());
        }
    }
    Ok(first.clone())
}
