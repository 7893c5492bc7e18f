//! `check --record`: saving the runs of authored Python mechanisms beside them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::load;
use crate::load::authored::runs::{self, SavedRun};
use crate::load::authored::{self, Folder};
use crate::model::{CaseId, Problem, Problems, Result, Witness};
use crate::site::{CASES, Site};
use crate::verify::{self, Verifier};

/// Returns the files written. A mechanism that is not sound is passed over: the check that
/// follows says why.
pub fn save(site: &Site, verifier: &Verifier, ids: &BTreeSet<CaseId>) -> Result<Vec<PathBuf>> {
    verifier.require_python("check --record")?;
    let sources = load::discover(&site.path(CASES), &mut Problems::default());
    let save_one = |case_file: &Path| {
        let saved = sound_runs(case_file, verifier, ids)?;
        let path = Folder::holding(case_file).part(runs::FILE);
        Some(runs::write(&path, &saved).map(|()| path))
    };
    let mechanisms = sources.par_iter().filter(|source| source.is_authored());
    mechanisms.filter_map(|source| save_one(source.path())).collect()
}

fn sound_runs(
    case_file: &Path,
    verifier: &Verifier,
    ids: &BTreeSet<CaseId>,
) -> Option<Vec<SavedRun>> {
    let cases = authored::unrecorded_cases(case_file)?;
    if !ids.is_empty() && !cases.iter().any(|case| ids.contains(&case.id)) {
        return None;
    }
    let mut saved = Vec::new();
    for case in &cases {
        let evidence = verifier.gather(case).ok()?;
        if verify::judge(case, &evidence).iter().any(Problem::is_error) {
            return None;
        }
        for (stage, evidence) in case.stages.iter().zip(evidence.iter()) {
            let run = evidence.seen_by(Witness::Program)?.clone();
            saved.push(SavedRun { digest: stage.digest, run });
        }
    }
    // Two stages may be the same program, and a key stands only once.
    let mut seen = BTreeSet::new();
    saved.retain(|run| seen.insert(run.digest));
    Some(saved)
}
