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
use crate::model::{Case, Entry, Kind, Problem, Problems, Result};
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
    let entry = archive.entry(&args.id)?;
    // The problems themselves might quote the repair.
    let case = load::case_at(entry).map_err(|_| {
        let problem = Problem::error(Kind::Shape, "the case does not load");
        entry.blame(problem.remedy("`casebook check` says why"))
    })?;
    let variants = variants(&archive, entry, &case)?;

    let trial =
        Trial { python, solver: case.solver.and_then(solvers::named), candidate: &candidate };
    let scored = variants.par_iter().map(|(number, variant)| trial.score(*number, variant));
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

/// The mechanism's variants by number: those in the case's own program, then its siblings'.
fn variants(archive: &Archive, entry: &Entry, case: &Case) -> Result<BTreeMap<usize, Variant>> {
    let own = &case.stages.broken;
    let in_program = own.outline.tables.as_deref().unwrap_or_default().iter();
    let in_program =
        in_program.map(|table| Variant { fixtures: table.clone(), failure: own.clone() });
    let mut variants: BTreeMap<_, _> = (1..).zip(in_program).collect();
    let family = entry.finding.family();
    let siblings = archive.entries().iter().filter(|other| other.finding.family() == family);
    for (position, sibling) in (1..).zip(siblings.filter_map(|entry| load::case_at(entry).ok())) {
        let failure = sibling.stages.broken;
        let stated = sibling.fields.variant.and_then(|variant| usize::try_from(variant).ok());
        let number = failure.outline.variant.or(stated).unwrap_or(position);
        if let Some(fixtures) = failure.fixtures.clone() {
            variants.insert(number, Variant { fixtures, failure });
        }
    }
    if variants.values().all(|variant| variant.fixtures.is_empty()) {
        let message = "its fixtures are not known: the program has no `fixtures` literal, and the record no `fixtures`";
        return Err(entry.blame(Problem::error(Kind::NoEvidence, message)));
    }
    Ok(variants)
}
