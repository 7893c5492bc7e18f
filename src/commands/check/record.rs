//! `check --record`: saving the runs of authored Python mechanisms beside them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::load::authored::{self, Folder, runs};
use crate::load::{self, Case, CaseId, Source};
use crate::problem::{Problems, Result};
use crate::site::{CASES, Site};
use crate::value::Value;
use crate::verify::{Verifier, Witness, judge};

/// Returns the files written. A mechanism that is not sound is passed over: the check that
/// follows says why.
pub fn save(site: &Site, verifier: &Verifier, ids: &BTreeSet<CaseId>) -> Result<Vec<PathBuf>> {
    verifier.require_python("check --record")?;
    let sources = load::discover(&site.path(CASES), &mut Problems::default());
    let mechanisms = sources.par_iter().filter(|source| matches!(source, Source::Authored(_)));
    mechanisms.filter_map(|source| save_one(source.path(), verifier, ids)).collect()
}

fn save_one(
    case_file: &Path,
    verifier: &Verifier,
    ids: &BTreeSet<CaseId>,
) -> Option<Result<PathBuf>> {
    let unrecorded = |record: Value| Case::of(record.with("verification", Value::None)).ok();
    let cases: Vec<_> =
        authored::records(case_file).ok()?.into_iter().map(unrecorded).collect::<Option<_>>()?;
    if !ids.is_empty() && !cases.iter().any(|case| ids.contains(&case.id)) {
        return None;
    }
    let mut saved = Vec::new();
    for case in &cases {
        let evidence =
            verifier.gather(case).ok().filter(|evidence| judge(case, evidence).is_empty())?;
        for (stage, evidence) in case.stages.iter().zip(&evidence) {
            saved.push((stage.digest, evidence.of(Witness::Program)?.to_recording()));
        }
    }
    // Two stages may be the same program, and a key stands only once.
    let mut seen = BTreeSet::new();
    saved.retain(|(digest, _)| seen.insert(*digest));
    let path = Folder::of(case_file).part(runs::FILE);
    Some(runs::write(&path, &saved).map(|()| path))
}
