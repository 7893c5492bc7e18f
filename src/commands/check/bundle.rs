//! `check --bundle`: checks that an unpacked bundle matches its page.
//!
//! A Rust stage runs as the solver that is compiled into Casebook, not from its file. So the file
//! must equal both that solver's source and the record's.

use crate::archive::Archive;
use crate::model::{Digest, Kind, Language, Problem, Problems};
use crate::site::Site;
use crate::system::files;
use crate::{console, load, solvers};

const SUMS: &str = "SHA256SUMS";
const FILE_LIMIT_MB: u64 = 64;

/// Reports each file that differs from its checksum, its record or the built-in solver.
pub fn check(site: &Site, archive: &Archive) -> Problems {
    let mut problems = Problems::default();
    let sums = problems.keep(files::read_text(&site.path(SUMS))).unwrap_or_default();
    let listed = sums.lines().filter_map(|line| line.split_once("  "));
    let mut expected: Vec<_> =
        listed.map(|(digest, name)| (name.to_owned(), Digest::parse(digest))).collect();

    for case in archive.entries().iter().filter_map(|entry| load::case_if_valid(entry).ok()?) {
        for stage in case.stages.iter() {
            let name = format!("{}.{}", stage.stage, stage.language.extension());
            let compiled = case
                .solver
                .and_then(solvers::by_name)
                .map(|solver| solver.stage(stage.stage).source);
            if stage.language == Language::Rust && compiled != Some(&stage.source) {
                let message =
                    "this Casebook's solver is not this source, so the source was not run";
                let problem = Problem::error(Kind::NoEvidence, message).file(site.path(&name));
                problems.push(problem.remedy("use the Casebook that built the page"));
            }
            expected.push((name, Some(stage.digest)));
        }
    }
    expected.sort();
    expected.dedup();
    for (name, digest) in expected.iter().filter(|(name, _)| files::is_plain_path(name)) {
        let path = site.path(name);
        let bytes = problems.keep(files::read(&path, FILE_LIMIT_MB));
        if bytes.is_some_and(|bytes| Some(Digest::sha256(bytes)) != *digest) {
            let problem =
                Problem::error(Kind::Contradiction, "this file has been altered").file(path);
            problems.push(problem.remedy("the tables are not its own; unpack the bundle again"));
        }
    }
    problems
}

pub fn print_verdict(problems: &Problems) {
    console::say(if problems.is_empty() {
        "The sources and their tables agree with the page."
    } else {
        "This bundle does NOT agree with the page."
    });
}
