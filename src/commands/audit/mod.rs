//! `casebook audit`: audits the named mechanisms, and with `--write` saves their hidden checks.

mod report;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::archive::{Archive, CaseSelector};
use crate::audit::{self, Findings, Obstacle, Subject, ValidFile};
use crate::cli::{self, Format};
use crate::console::{self, Progress};
use crate::edition;
use crate::load::hidden::text::{HiddenEdits, HiddenText};
use crate::load::{hidden, python};
use crate::model::{Case, Digest, Edition, Entry, Problems, Result, Severity};
use crate::site::{LockScope, Site};
use crate::system::atomic::PendingFile;
use crate::system::files;
use crate::system::store::Store;
use crate::verify::runner::Runner;
use report::{MechanismReport, Report, SavedChecks, Visibility};

/// The entries of one mechanism.
struct Family<'a> {
    name: &'a str,
    /// Never empty. The public cases come first, and then the order is by ID.
    entries: Vec<&'a Entry>,
}

struct Auditor<'a> {
    site: &'a Site,
    archive: &'a Archive,
    runner: Runner<'a>,
    args: &'a cli::Audit,
    store: Store,
}

enum Outcome {
    Audited(Box<MechanismReport>),
    Skipped(Obstacle),
}

pub fn run(site: &Site, args: &cli::Audit) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    if args.deny_survivors {
        verifier.require_python("audit --deny-survivors")?;
    }
    let names: Vec<_> =
        args.cases.iter().map(|given| CaseSelector::find(given, site)).collect::<Result<_>>()?;
    let _lock = args.write.then(|| site.lock(LockScope::Content)).transpose()?;
    let mut archive = Archive::unverified(site);
    let mut problems = archive.include_named(&names);
    Problems(archive.hidden().errors.clone()).or(())?;
    let is_named = |entry: &Entry| names.is_empty() || names.iter().any(|name| name.covers(entry));
    // A record that gives no ID may be the case that a name failed to match.
    let has_unmatched_name = !problems.is_empty();
    for entry in archive.entries() {
        if entry.finding.id().is_none() && (has_unmatched_name || is_named(entry)) {
            problems.extend(entry.problems(Severity::Error));
        }
    }

    let store = Store::for_this_binary(site.cache().join("audit.db"));
    let auditor = Auditor { site, archive: &archive, runner: verifier.runner(), args, store };
    let mut families = named_families(&archive, is_named);
    let is_public = args.edition == Some(Edition::Public);
    if is_public {
        families.retain(|family| family.entries[0].finding.is_public());
    }
    let progress = Progress::start("Auditing", families.len() as u64);
    let audit = |family| {
        let outcome = auditor.audit(family);
        progress.advance(1);
        outcome
    };
    let outcomes: Vec<_> = families.par_iter().with_max_len(1).map(audit).collect();
    drop(progress);

    let mut report = Report::new(args.seed);
    for (family, outcome) in families.iter().zip(outcomes) {
        match problems.keep(outcome).unwrap_or(Outcome::Skipped(Obstacle::Faulty)) {
            Outcome::Audited(audited) => report.add(*audited),
            Outcome::Skipped(obstacle) => report.skip(family.entries[0], obstacle),
        }
    }
    let problems = if is_public { problems.map(edition::redact_problem) } else { problems };
    let is_denied = args.deny_survivors && report.summary.uncaught_survivors > 0;
    report.ok = problems.is_empty() && !is_denied;
    report.problems = problems.0.clone();
    match args.format {
        Format::Text => text::print(&report, args),
        Format::Json => console::emit_json(&report),
    }
    if report.ok { Ok(()) } else { Err(problems) }
}

/// Returns every family that has a named case, ordered by its first entry's ID.
fn named_families(archive: &Archive, is_named: impl Fn(&Entry) -> bool) -> Vec<Family<'_>> {
    let mut by_name: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in archive.entries() {
        let is_case = entry.finding.id().is_some() && entry.finding.withdrawal().is_none();
        if is_case && let Some(name) = entry.finding.family() {
            by_name.entry(name).or_default().push(entry);
        }
    }
    let mut families = Vec::new();
    for (name, mut entries) in by_name {
        if entries.iter().any(|entry| is_named(entry)) {
            entries.sort_by_key(|entry| (!entry.finding.is_public(), entry.finding.id()));
            families.push(Family { name, entries });
        }
    }
    families.sort_by_key(|family| family.entries[0].finding.id());
    families
}

impl Auditor<'_> {
    /// Audits one mechanism, and saves its hidden checks if `--write` was given.
    fn audit(&self, Family { name: family, entries }: &Family) -> Result<Outcome, Problems> {
        let first = entries[0];
        let cases: Vec<_> =
            self.archive.mechanism(entries).into_cases().collect::<Result<_, _>>()?;
        let valid_path = self.archive.hidden().valid_path(self.site, family, &first.source);
        let subject = match Subject::new(&cases, self.runner, read_valid(&valid_path)?) {
            Ok(subject) => subject,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
        let result = self.findings(family, &subject, &cases);
        let findings = match result.map_err(|problem| first.locate(problem))? {
            Ok(findings) => findings,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
        let hidden = cases.iter().find_map(|case| case.hidden.as_ref());
        if let Some((hidden, at)) = hidden.zip(findings.proposal.contradicted.first()) {
            return Err(first.locate(hidden.failure(*at)).into());
        }
        let path = self.archive.hidden().checks_path(self.site, family);
        let is_written = self.args.write
            && !subject.fixtures.is_empty()
            && self.write_checks(family, &subject, &findings, &path)?;
        let saved =
            SavedChecks::new(&subject, &findings, self.args.write, is_written.then_some(path));
        let visibility = Visibility::new(self.args.edition, self.archive.is_open(first));
        let report = MechanismReport::new(first, &subject, findings, valid_path, saved, visibility);
        Ok(Outcome::Audited(report.into()))
    }

    /// Returns the cached findings if nothing has changed, and otherwise runs the audit.
    fn findings(
        &self,
        family: &str,
        subject: &Subject,
        cases: &[Case],
    ) -> Result<Result<Findings, Obstacle>> {
        let sources: Vec<_> =
            cases.iter().flat_map(|case| case.stages.iter()).map(|stage| stage.digest).collect();
        let python = self.runner.python().map(|python| python.key);
        let key = Digest::key(&(python, self.args.seed, sources, subject.key()));
        // Keyed by family, so that the store does not grow with each edit.
        let family_key = Digest::key(&family);
        if let Some((cached_key, findings)) = self.store.get::<(Digest, Findings)>(family_key)
            && cached_key == key
        {
            return Ok(Ok(findings));
        }
        // An obstacle is not cached: it is quick to find again, and the machine may have caused it.
        let result = audit::audit(subject, self.args.seed)?;
        if let Ok(findings) = &result {
            self.store.put(family_key, &(key, findings));
        }
        Ok(result)
    }

    /// Saves the proposed hidden checks, and tells whether the file changed.
    fn write_checks(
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
            // A file overrides the checks in the records, so copy those into it.
            None => {
                added.extend(proposal.kept(&subject.hidden).map(hidden::text::row));
                (HiddenText::blank(path)?, &[][..])
            }
        };
        let smallest_failing = proposal.smallest_failing.as_deref();
        let revised = text.revised(&HiddenEdits { smallest_failing, dropped, added: &added });
        if revised == text.as_str() {
            return Ok(false);
        }
        // Never replace a file with text that does not parse.
        let revised = HiddenText::parse(revised, path)?;
        let draft = PendingFile::new(path, revised.as_str().as_bytes())?;
        // The author may have made the file by hand while the audit ran.
        if is_new { draft.create() } else { draft.replace() }.map(|()| true)
    }
}

/// Reads and checks the file that defines `valid(input)`, if there is one.
fn read_valid(path: &Path) -> Result<Option<ValidFile>> {
    if !path.exists() {
        return Ok(None);
    }
    let source = files::read_text(path)?;
    python::with_valid_module(&source, |_| Ok(())).map_err(|problem| problem.file(path))?;
    Ok(Some(ValidFile { path: path.into(), source }))
}
