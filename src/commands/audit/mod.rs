//! `casebook audit`: each named mechanism is audited, or recalled, and perhaps gets hidden checks.

mod report;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::archive::{Archive, Named};
use crate::audit::{self, Findings, Obstacle, Subject};
use crate::cli::{self, Format};
use crate::console::{self, Progress};
use crate::load::hidden::text::{HiddenText, Revision};
use crate::load::python;
use crate::model::{Case, Digest, Entry, Kind, Problem, Problems, Result, Severity};
use crate::site::Site;
use crate::system::{cache, files};
use crate::verify::python::Python;
use report::{Audited, Discretion, Report, Saved};

/// A family's cases, in the order of their IDs.
struct Mechanism<'m> {
    family: &'m str,
    first: &'m Entry,
    entries: Vec<&'m Entry>,
}

struct Auditor<'a> {
    site: &'a Site,
    archive: &'a Archive,
    python: Option<&'a Python>,
    args: &'a cli::Audit,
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
    let mut archive = Archive::unverified(site);
    let mut problems = archive.include_named(&names);
    Problems(archive.hidden().errors.clone()).or(())?;
    let is_named = |entry: &Entry| names.is_empty() || names.iter().any(|name| name.covers(entry));
    let unloaded =
        archive.entries().iter().filter(|entry| is_named(entry) && entry.finding.id().is_none());
    problems.extend(unloaded.flat_map(|entry| entry.problems(Severity::Error)));

    let auditor = Auditor { site, archive: &archive, python: verifier.python(), args };
    let mechanisms = mechanisms(&archive, is_named);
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
        match problems.keep(outcome).unwrap_or(Outcome::Skipped(Obstacle::Unloaded)) {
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
fn mechanisms(archive: &Archive, is_named: impl Fn(&Entry) -> bool) -> Vec<Mechanism<'_>> {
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
        entries.sort_by_key(|entry| entry.finding.id());
        if let Some(&first) = entries.first() {
            mechanisms.push(Mechanism { family, first, entries });
        }
    }
    mechanisms.sort_by_key(|mechanism| mechanism.first.finding.id());
    mechanisms
}

impl Auditor<'_> {
    fn mechanism(&self, mechanism: &Mechanism) -> Result<Outcome, Problems> {
        let Mechanism { family, first, entries } = mechanism;
        let cases: Vec<_> =
            entries.iter().map(|entry| self.archive.case(entry)).collect::<Result<_, _>>()?;
        let valid_path = self.archive.hidden().valid_path(self.site, family, &first.source);
        let subject = match Subject::new(&cases, self.python, read_valid(&valid_path)?) {
            Ok(subject) => subject,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
        let blame = |problem: Problem| {
            if problem.kind == Kind::Shape {
                problem.file(&valid_path)
            } else {
                first.blame(problem)
            }
        };
        let findings = match self.recall_or_audit(family, &subject, &cases).map_err(blame)? {
            Ok(findings) => findings,
            Err(obstacle) => return Ok(Outcome::Skipped(obstacle)),
        };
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
            self.python.map(|python| python.key),
            self.args.seed,
            sources,
            subject.key(),
        ));
        let path: PathBuf =
            self.site.cache().join("audit").join(Digest::sha256(family).to_string());
        if let Some((_, recalled)) =
            cache::load::<(Digest, _)>(&path).filter(|(own, _)| *own == key)
        {
            return Ok(recalled);
        }
        let found = audit::audit(subject, self.args.seed)?;
        cache::save(&path, &(key, &found));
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
        if let Some(at) = proposal.contradicted.first() {
            let line = saved.and_then(|saved| saved.hidden.file?.lines.get(*at).copied());
            let problem = Problem::error(
                Kind::Unsound,
                format!("the repair does not pass hidden check {}", at + 1),
            );
            return Err(Problem { line, ..problem }.file(path).remedy(
                "mend the repair, or correct or remove the check; or remove the file, to start again",
            ));
        }
        let mut added: Vec<_> = proposal.added.iter().map(|check| check.row.clone()).collect();
        let (text, dropped) = match saved {
            Some(text) => (text, &proposal.dropped[..]),
            // Any that came in its records move to the file, which overrules those.
            None => {
                let kept = subject
                    .hidden
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !proposal.dropped.contains(at));
                added.extend(kept.map(|(_, check)| crate::load::hidden::text::row(check)));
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
        files::replace(path, revised.as_str().as_bytes()).map(|()| true)
    }
}

fn read_valid(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let source = files::read_text(path)?;
    python::with_valid_module(&source, |_| Ok(())).map_err(|problem| problem.file(path))?;
    Ok(Some(source))
}
