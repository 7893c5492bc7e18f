//! `casebook score`: someone's own `solve` against all the fixtures of a mechanism.
//!
//! Only the `broken` stage and the fixtures are consulted, so there is no repair here to give away.

mod report;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::archive::Archive;
use crate::cli::{self, Format};
use crate::load::{self, python};
use crate::model::{Case, Entry, Kind, Language, Problem, Problems, Result};
use crate::site::Site;
use crate::system::files;
use crate::{console, solvers};
use report::Report;
use trial::{Trial, Variant};

pub fn run(site: &Site, args: &cli::Score) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let python = verifier.require_python("score")?;
    let candidate = read_candidate(&args.candidate)?;
    let archive = Archive::unverified(site);
    let entry = archive.entry(&args.id).map_err(|absence| {
        // A mechanism that does not load has no IDs.
        let has_unread = archive.entries().iter().any(|entry| entry.finding.id().is_none());
        if has_unread {
            absence.remedy("some files do not load; `casebook check` says why")
        } else {
            absence
        }
    })?;
    // The problems themselves might quote the repair.
    let case = load::case_at(entry).map_err(|_| {
        let problem = Problem::error(Kind::Shape, "the case does not load");
        entry.blame(problem.remedy("`casebook check` says why"))
    })?;
    let variants = variants(&archive, entry, &case)?;

    let trial =
        Trial { python, solver: case.solver.and_then(solvers::named), candidate: &candidate };
    let scored = variants.par_iter().map(|variant| trial.score(variant));
    let checks = scored.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let report = Report::new(&case.id, variants.len(), checks);
    match args.format {
        Format::Text => report.print(),
        Format::Json => console::emit_json(&report),
    }
    if report.full_repair { Ok(()) } else { Err(Problems::default()) }
}

fn read_candidate(path: &Path) -> Result<String> {
    let source = files::read_text(path)?;
    python::with_valid_module(&source, |_| Ok(())).map_err(|problem| problem.file(path))?;
    Ok(source)
}

/// The mechanism's variants in order: those in the case's own program, overruled by its siblings.
fn variants(archive: &Archive, entry: &Entry, case: &Case) -> Result<Vec<Variant>> {
    let mut variants = BTreeMap::new();
    let own = &case.stages.broken;
    let in_program = own.outline.tables.as_deref().filter(|_| own.outline.variant.is_some());
    for (number, table) in (1..).zip(in_program.unwrap_or_default()) {
        variants.insert(number, Variant { number, fixtures: table.clone(), failure: own.clone() });
    }
    let family = entry.finding.family();
    let siblings = archive.entries().iter().filter(|other| other.finding.family() == family);
    for (position, sibling) in (1..).zip(siblings.filter_map(|entry| load::case_at(entry).ok())) {
        let failure = sibling.stages.broken;
        let stated = sibling.fields.variant.and_then(|variant| usize::try_from(variant).ok());
        let number = failure.outline.variant.or(stated).unwrap_or(position);
        let fixtures = failure.fixtures.clone().unwrap_or_default();
        // A Python program can judge without them.
        if !fixtures.is_empty() || failure.language == Language::Python {
            variants.insert(number, Variant { number, fixtures, failure });
        }
    }
    if variants.is_empty() {
        let message = "its fixtures are not known: the record has no `fixtures`";
        return Err(entry.blame(Problem::error(Kind::NoEvidence, message)));
    }
    Ok(variants.into_values().collect())
}
