//! `casebook audit`: audits the named mechanisms, and with `--write` saves their hidden checks.

mod report;
mod save;
mod text;

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::archive::{Archive, CaseSelector};
use crate::audit::{self, Findings, Obstacle, SavedChecks, Subject};
use crate::cli::{self, Format};
use crate::console::{self, Progress};
use crate::edition;
use crate::load::hidden::StrayFile;
use crate::model::{Case, Digest, Edition, Entry, Problem, Problems, Result, Severity};
use crate::site::{LockScope, Site};
use crate::system::store::Store;
use crate::verify::runner::Runner;
use report::{ChecksOnDisk, MechanismReport, Report, ValidOnDisk, Visibility};

/// The entries of one mechanism.
struct Family<'a> {
    name: &'a str,
    /// Never empty. The public cases come first, and then the order is by ID.
    entries: Vec<&'a Entry>,
}

struct Auditor<'a> {
    archive: &'a Archive,
    runner: Runner<'a>,
    args: &'a cli::Audit,
    store: Store,
    stray_files: Vec<StrayFile<'a>>,
}

enum Outcome {
    /// The report, and the error about any of the author's checks that are out of date.
    Audited(Box<MechanismReport>, Option<Problem>),
    Skipped(Obstacle),
}

pub fn run(site: &Site, args: &cli::Audit) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    if args.deny_survivors {
        verifier.require_python("audit --deny-survivors")?;
    }
    let names: Vec<_> =
        args.cases.iter().map(|given| CaseSelector::find(given, site)).collect::<Result<_>>()?;
    let changes_files = args.write || args.renew || args.draft;
    let _lock = changes_files.then(|| site.lock(LockScope::Content)).transpose()?;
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
    let stray_files = archive.stray_hidden_files();
    let auditor =
        Auditor { archive: &archive, runner: verifier.runner(), args, store, stray_files };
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
            Outcome::Audited(audited, problem) => {
                report.add(*audited);
                problems.extend(problem);
            }
            Outcome::Skipped(obstacle) => report.skip(family.entries[0], obstacle),
        }
    }
    let problems = if is_public { problems.map(edition::redact_problem) } else { problems };
    if names.is_empty() && !is_public {
        let unexplained = auditor.stray_files.iter().filter(|file| file.renamed_to.is_none());
        console::report(&Vec::from_iter(unexplained.map(|file| file.warning.clone())));
    }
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
    /// Audits one mechanism, and saves what the flags ask for.
    fn audit(&self, Family { name: family, entries }: &Family) -> Result<Outcome, Problems> {
        let (first, folder) = (entries[0], self.archive.hidden());
        // A new file would stand in the way of the old one, which may hold the author's own checks.
        if let Some(file) = self.stray_files.iter().find(|file| file.renamed_to == Some(family)) {
            return Err(first
                .locate(Problem { severity: Severity::Error, ..file.warning.clone() })
                .into());
        }
        let mechanism = self.archive.mechanism(entries);
        let valid = mechanism.valid.clone()?;
        let cases: Vec<_> = mechanism.into_cases().collect::<Result<_, _>>()?;
        let subject = match Subject::new(&cases, self.runner, valid) {
            Ok(subject) => subject,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
        let result = self.findings(family, &subject, &cases);
        let findings = match result.map_err(|problem| first.locate(problem))? {
            Ok(findings) => findings,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };

        let mut valid =
            ValidOnDisk { path: folder.valid_path(family, &first.source), is_new: false };
        if let Some(draft) = findings.draft.as_ref().filter(|_| self.args.draft) {
            save::draft(&valid.path, draft)?;
            valid.is_new = true;
        }
        let hidden = cases.iter().find_map(|case| case.hidden.as_ref());
        let out_of_date =
            hidden.and_then(|hidden| hidden.failure(&findings.proposal.contradicted, &cases[0].id));
        if let Some(problem) = out_of_date.filter(|_| !self.args.renew) {
            return Err(first.locate(problem).into());
        }
        let is_applied = (self.args.write || self.args.renew) && !subject.fixtures.is_empty();
        let saved = is_applied
            .then(|| save::checks(folder, family, &cases, &subject, &findings))
            .transpose()?;
        let save::Saved { written, out_of_date } = saved.unwrap_or_default();

        let checks = ChecksOnDisk::new(&subject, &findings, is_applied, written);
        let visibility = Visibility::new(self.args.edition, self.archive.is_open(first));
        let report = MechanismReport::new(first, &subject, findings, valid, checks, visibility);
        Ok(Outcome::Audited(report.into(), out_of_date.map(|problem| first.locate(problem))))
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
        let saved = if self.args.renew { SavedChecks::Renew } else { SavedChecks::Keep };
        let key = Digest::key(&(python, self.args.seed, saved, sources, subject.key()));
        // Keyed by family, so that the store does not grow with each edit.
        let family_key = Digest::key(&family);
        if let Some((cached_key, findings)) = self.store.get::<(Digest, Findings)>(family_key)
            && cached_key == key
        {
            return Ok(Ok(findings));
        }
        // An obstacle is not cached: it is quick to find again, and the machine may have caused it.
        let result = audit::audit(subject, self.args.seed, saved)?;
        if let Ok(findings) = &result {
            self.store.put(family_key, &(key, findings));
        }
        Ok(result)
    }
}
