//! Writes what an audit proposes: a mechanism's hidden checks, and a draft of its `valid`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::audit::{Findings, Subject};
use crate::load::hidden::HiddenFolder;
use crate::load::hidden::text::{self, HiddenEdits, HiddenText};
use crate::model::{Case, MadeFor, Problem, Prose, Result};
use crate::system::atomic::PendingFile;

/// The result of saving a mechanism's checks.
#[derive(Default)]
pub struct Saved {
    /// The file, if it changed.
    pub written: Option<PathBuf>,
    /// The error about the checks in it that the repair fails, which their author has to correct.
    pub out_of_date: Option<Problem>,
}

/// Saves a draft of `valid`. It fails rather than replace a file.
pub fn draft(path: &Path, source: &str) -> Result<()> {
    PendingFile::new(path, source.as_bytes())?.create()
}

/// Applies the proposal to a mechanism's file of checks, or makes that file. `cases` is not empty.
pub fn checks(
    folder: &HiddenFolder,
    family: &str,
    cases: &[Case],
    subject: &Subject,
    findings: &Findings,
) -> Result<Saved> {
    let (path, proposal) = (folder.checks_path(family), &findings.proposal);
    let saved = folder.text(family)?;
    let mut added: Vec<_> = proposal.added.iter().map(|check| check.row.clone()).collect();
    let is_new = saved.is_none();
    let (old, dropped) = match saved {
        Some(old) => (old, &proposal.dropped[..]),
        // A file overrides the checks in the records, so copy those into it.
        None => {
            added.extend(proposal.kept(&subject.hidden).map(text::row));
            (HiddenText::blank(&path)?, &[][..])
        }
    };
    let contract = |case: &Case| {
        MadeFor::contract_digest(case.fields.text(Prose::Contract).unwrap_or_default())
    };
    let contracts = Vec::from_iter(BTreeSet::from_iter(cases.iter().map(contract)));
    let revised = old.revised(&HiddenEdits {
        domain: findings.domain,
        made_for: &MadeFor { case: cases[0].id.to_string(), contracts },
        smallest_failing: proposal.smallest_failing.as_deref(),
        dropped,
        added: &added,
    });
    // Never replace a file with text that does not parse.
    let revised = HiddenText::parse(revised, &path)?;
    let is_changed = revised.as_str() != old.as_str();
    if is_changed {
        let pending = PendingFile::new(&path, revised.as_str().as_bytes())?;
        // The author may have made the file by hand while the audit ran.
        if is_new { pending.create() } else { pending.replace() }?;
    }

    let new_position = |at: &usize| {
        revised.hidden.checks.iter().position(|check| check.input.same(&subject.hidden[*at].input))
    };
    let contradicted: Vec<_> = proposal.contradicted.iter().filter_map(new_position).collect();
    Ok(Saved {
        written: is_changed.then_some(path),
        out_of_date: revised.hidden.failure(&contradicted, &cases[0].id),
    })
}
