//! `casebook audit`: each named mechanism is audited, or recalled, and perhaps gets hidden checks.

mod report;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use crate::archive::{Archive, Named};
use crate::audit::{self, Findings, Obstacle, Subject, ValidFile};
use crate::cli::{self, Format};
use crate::console::{self, Progress};
use crate::load::hidden::text::{HiddenText, Revision};
use crate::load::{hidden, python};
use crate::model::{Case, Digest, Edition, Entry, Problems, Result, Severity};
use crate::site::{Edited, Site};
use crate::system::draft::Draft;
use crate::system::files;
use crate::system::store::Store;
use crate::verify::runner::Runner;
use report::{Audited, Discretion, Report, Saved};

/// A family's cases in the order of their IDs, the public ones first.
struct Family<'m> {
    family: &'m str,
    first: &'m Entry,
    entries: Vec<&'m Entry>,
}

struct Auditor<'a> {
    site: &'a Site,
    archive: &'a Archive,
    runner: Runner<'a>,
    args: &'a cli::Audit,
    store: Store,
}

enum Outcome {
    Audited(Box<Audited>),
    Skipped(Obstacle),
}

pub fn run(site: &Site, args: &cli::Audit) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    if args.deny_survivors {
        verifier.require_python("audit --deny-survivors")?;
    }
    let names: Vec<_> =
        args.cases.iter().map(|given| Named::find(given, site)).collect::<Result<_>>()?;
    let _lock = args.write.then(|| site.lock(Edited::Content)).transpose()?;
    let mut archive = Archive::unverified(site);
    let mut problems = archive.include_named(&names);
    Problems(archive.hidden().errors.clone()).or(())?;
    let is_named = |entry: &Entry| names.is_empty() || names.iter().any(|name| name.covers(entry));
    let is_a_name_absent = !problems.is_empty();
    let may_be_meant = |entry: &Entry| is_a_name_absent || is_named(entry);
    let nameless = archive.entries().iter().filter(|entry| entry.finding.id().is_none());
    let unloaded: Vec<_> = nameless.filter(|entry| may_be_meant(entry)).collect();
    problems.extend(unloaded.iter().flat_map(|entry| entry.problems(Severity::Error)));

    let store = Store::for_this_binary(site.cache().join("audit.db"));
    let auditor = Auditor { site, archive: &archive, runner: verifier.runner(), args, store };
    let mut mechanisms = mechanisms(&archive, is_named);
    if args.edition == Some(Edition::Public) {
        mechanisms
            .retain(|mechanism| mechanism.entries.iter().any(|entry| entry.finding.is_public()));
    }
    let progress = Progress::start("Auditing", mechanisms.len() as u64);
    let audit = |mechanism| {
        let outcome = auditor.mechanism(mechanism);
        progress.advance(1);
        outcome
    };
    let outcomes: Vec<_> = mechanisms.par_iter().with_max_len(1).map(audit).collect();
    drop(progress);

    let mut report = Report::new(args.seed);
    for (mechanism, outcome) in mechanisms.iter().zip(outcomes) {
        match problems.keep(outcome).unwrap_or(Outcome::Skipped(Obstacle::Faulty)) {
            Outcome::Audited(audited) => report.add(*audited),
            Outcome::Skipped(obstacle) => report.skip(mechanism.first, obstacle),
        }
    }
    let problems = problems.map(|problem| Discretion::screen(args.edition, problem));
    let is_denied = args.deny_survivors && report.summary.uncaught_survivors > 0;
    report.conclude(&problems, is_denied);
    match args.format {
        Format::Text => text::print(&report, args),
        Format::Json => console::emit_json(&report),
    }
    if report.ok { Ok(()) } else { Err(problems) }
}

/// All of each mechanism that has a named case.
fn mechanisms(archive: &Archive, is_named: impl Fn(&Entry) -> bool) -> Vec<Family<'_>> {
    let cases = || {
        let entries = archive.entries().iter().map(|entry| &**entry);
        entries.filter(|entry| entry.finding.id().is_some() && entry.finding.withdrawal().is_none())
    };
    let named: HashSet<_> = cases()
        .filter(|entry| is_named(entry))
        .filter_map(|entry| entry.finding.family())
        .collect();
    let mut families: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in cases() {
        if let Some(family) = entry.finding.family().filter(|family| named.contains(family)) {
            families.entry(family).or_default().push(entry);
        }
    }
    let mut mechanisms = Vec::new();
    for (family, mut entries) in families {
        entries.sort_by_key(|entry| (!entry.finding.is_public(), entry.finding.id()));
        if let Some(&first) = entries.first() {
            mechanisms.push(Family { family, first, entries });
        }
    }
    mechanisms.sort_by_key(|mechanism| mechanism.first.finding.id());
    mechanisms
}

impl Auditor<'_> {
    fn mechanism(&self, mechanism: &Family) -> Result<Outcome, Problems> {
        let Family { family, first, entries } = mechanism;
        let cases: Vec<_> =
            self.archive.mechanism(entries).into_cases().collect::<Result<_, _>>()?;
        let valid_path = self.archive.hidden().valid_path(self.site, family, &first.source);
        let subject = match Subject::new(&cases, self.runner, read_valid(&valid_path)?) {
            Ok(subject) => subject,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
        let found = self.recall_or_audit(family, &subject, &cases);
        let findings = match found.map_err(|problem| first.blame(problem))? {
            Ok(findings) => findings,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
        let hidden = cases.iter().find_map(|case| case.hidden.as_ref());
        if let Some((hidden, at)) = hidden.zip(findings.proposal.contradicted.first()) {
            return Err(first.blame(hidden.failure(*at)).into());
        }
        let path = self.archive.hidden().checks_path(self.site, family);
        let is_written = self.args.write && self.write(family, &subject, &findings, &path)?;
        let saved = Saved::new(&subject, &findings, self.args.write, is_written.then_some(path));
        let discretion = Discretion::new(self.args.edition, self.archive.is_open(first));
        Ok(Outcome::Audited(
            Audited::new(first, &subject, findings, valid_path, saved, discretion).into(),
        ))
    }

    fn recall_or_audit(
        &self,
        family: &str,
        subject: &Subject,
        cases: &[Case],
    ) -> Result<Result<Findings, Obstacle>> {
        let sources: Vec<_> =
            cases.iter().flat_map(|case| case.stages.iter()).map(|stage| stage.digest).collect();
        let key = Digest::key(&(
            self.runner.python().map(|python| python.key),
            self.args.seed,
            sources,
            subject.key(),
        ));
        // Filed under the family, so that the store does not grow with each edit.
        let slot = Digest::key(&family);
        if let Some((_, recalled)) =
            self.store.get::<(Digest, Findings)>(slot).filter(|(own, _)| *own == key)
        {
            return Ok(Ok(recalled));
        }
        // An obstacle is quick to find again, and may have been the machine's doing.
        let found = audit::audit(subject, self.args.seed)?;
        if let Ok(findings) = &found {
            self.store.put(slot, &(key, findings));
        }
        Ok(found)
    }

    /// Returns whether the file changed.
    fn write(
        &self,
        family: &str,
        subject: &Subject,
        findings: &Findings,
        path: &Path,
    ) -> Result<bool> {
        let proposal = &findings.proposal;
        let saved = self.archive.hidden().text(family)?;
        let mut added: Vec<_> = proposal.added.iter().map(|check| check.row.clone()).collect();
        let is_new = saved.is_none();
        let (text, dropped) = match saved {
            Some(text) => (text, &proposal.dropped[..]),
            // Any that came in its records move to the file, which overrules those.
            None => {
                added.extend(proposal.kept(&subject.hidden).map(hidden::text::row));
                (HiddenText::blank(path)?, &[][..])
            }
        };
        let smallest_failing = proposal.smallest_failing.as_deref();
        let revised = text.revised(&Revision { smallest_failing, dropped, added: &added });
        if revised == text.as_str() {
            return Ok(false);
        }
        // What would not load again must not replace what does.
        let revised = HiddenText::parse(revised, path)?;
        let draft = Draft::new(path, revised.as_str().as_bytes())?;
        // The author may have made the file by hand while the audit ran.
        if is_new { draft.create() } else { draft.replace() }.map(|()| true)
    }
}

fn read_valid(path: &Path) -> Result<Option<ValidFile>> {
    if !path.exists() {
        return Ok(None);
    }
    let source = files::read_text(path)?;
    python::with_valid_module(&source, |_| Ok(())).map_err(|problem| problem.file(path))?;
    Ok(Some(ValidFile { path: path.into(), source }))
}
