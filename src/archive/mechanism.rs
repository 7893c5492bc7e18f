//! The unit of work: one mechanism's records are loaded, fingerprinted and verified together, so
//! that what its variants share is parsed, analysed and run once.

use std::sync::Arc;

use super::Context;
use crate::edition::copies::Fingerprinter;
use crate::edition::{Listing, Split};
use crate::load::authored;
use crate::load::python::Outliner;
use crate::load::{self, LoadOutcome, Loaded, ReadFailure};
use crate::model::{
    Case, Content, Entry, Evidence, ExceptionLine, Finding, Fingerprints, Hidden, HiddenEvidence,
    Implementation, Kind, Problem, Problems, Result, Severity, Source, Stages, Status, Summary,
    ValidFile, Value, Withdrawal, Witness,
};
use crate::verify::{Verification, Verifier};

/// The most variants that are in memory together. A larger family is loaded in several parts.
pub const MOST_VARIANTS: usize = authored::VARIANT_LIMIT;

/// The loaded records of one family. They may differ in any field, and come from any files.
pub struct Mechanism {
    variants: Vec<Variant>,
    /// The file that states its domain, if it has one.
    pub valid: Result<Option<ValidFile>>,
}

struct Variant {
    /// The record's entry, with what has been found so far.
    entry: Entry,
    /// The case, unless the record is withdrawn or does not load.
    case: Option<Case>,
    /// The evidence, once the case is verified and if every stage has some.
    evidence: Option<(Stages<Evidence>, HiddenEvidence)>,
}

/// Content and the errors found in it. A preview shows both, and a build stops at the errors.
pub struct WithErrors<T> {
    pub content: T,
    pub errors: Vec<Problem>,
}

/// What the variants of a mechanism share while they load.
struct Loader {
    outliner: Outliner,
    fingerprinter: Fingerprinter,
    hidden: Result<Option<Hidden>>,
}

impl Mechanism {
    /// Reads and checks these records, which are of one family. It runs nothing.
    pub(super) fn load(entries: &[&Entry], context: &Context) -> Self {
        let family = entries.first().and_then(|entry| entry.finding.family());
        let hidden = context.hidden.checks(family);
        let mut loader = Loader {
            outliner: Outliner::default(),
            fingerprinter: Fingerprinter::default(),
            hidden,
        };
        let records = entries.iter().zip(load::reread_all(entries));
        Self {
            variants: records.map(|(entry, record)| loader.variant(entry, record)).collect(),
            valid: entries
                .first()
                .map_or(Ok(None), |entry| context.hidden.valid(family, &entry.source)),
        }
    }

    /// Runs the stages of every case, and judges them.
    pub(super) fn verify(&mut self, verifier: &Verifier) {
        let verifications = verifier.verify(&Vec::from_iter(self.cases()), &self.valid);
        let cases = self.variants.iter_mut().filter(|variant| variant.case.is_some());
        for (variant, verification) in cases.zip(verifications) {
            variant.record_verification(verification);
        }
    }

    /// Returns the updated entries, in the order in which they were loaded.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.variants.iter().map(|variant| &variant.entry)
    }

    /// Returns the records that loaded as cases.
    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.variants.iter().filter_map(|variant| variant.case.as_ref())
    }

    /// Returns each record's case, or the errors that loading it found.
    pub fn into_cases(self) -> impl Iterator<Item = Result<Case, Problems>> {
        self.variants.into_iter().map(|Variant { entry, case, .. }| {
            case.filter(|_| !entry.finding.has_errors())
                .ok_or_else(|| entry.problems(Severity::Error).collect())
        })
    }

    /// Tells whether this holds the record of a listing.
    pub fn holds(&self, listing: &Listing) -> bool {
        self.variant(listing).is_some()
    }

    fn variant(&self, listing: &Listing) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.entry.digest == listing.entry().digest)
    }

    /// Returns every error and warning about a case, redacted for the listing's edition.
    pub fn problems(&self, listing: &Listing) -> Vec<Problem> {
        let problems =
            self.variant(listing).into_iter().flat_map(|variant| &variant.entry.finding.problems);
        problems
            .map(|problem| listing.redact_problem(listing.entry().locate(problem.clone())))
            .collect()
    }

    /// Returns a verified case, from which each edition's part can be taken.
    pub fn split<'s>(&'s self, listing: &Listing<'s>) -> Result<WithErrors<Split<'s>>, Problems> {
        let errors: Vec<_> = self.problems(listing).into_iter().filter(Problem::is_error).collect();
        let Some(Variant { case: Some(case), evidence: Some((evidence, hidden)), .. }) =
            self.variant(listing)
        else {
            return Err(errors.into());
        };
        // A failing stage that passes may be the repair, saved under the wrong name.
        let withholds_repair = listing.withheld().is_some_and(|marker| marker.repair);
        if withholds_repair
            && !errors.is_empty()
            && evidence.failing().any(|stage| stage.run().passed())
        {
            return Err(errors.into());
        }
        Ok(WithErrors {
            content: Split::new(case, evidence.clone(), *hidden, listing.marker()),
            errors,
        })
    }
}

impl Loader {
    fn variant(&mut self, entry: &Entry, record: Result<Value>) -> Variant {
        let Loaded { gating, outcome, mut problems } =
            load::classify(record.map_err(ReadFailure::from), &mut self.outliner);
        let (content, case) = match outcome {
            LoadOutcome::Invalid(id) => (id.map_or(Content::Unidentified, Content::Invalid), None),
            LoadOutcome::Withdrawn(withdrawal, case) => {
                let repair = case.and_then(|case| self.fingerprinter.fingerprints(&case).repair);
                (Content::Withdrawn(Withdrawal { repair, ..*withdrawal }.into()), None)
            }
            LoadOutcome::Case(mut case) => {
                match self.hidden.clone() {
                    Ok(in_file) => case.hidden = in_file.or(case.hidden.take()),
                    Err(problem) => problems.push(problem),
                }
                (Content::Case(self.summary(&case, &entry.finding).into()), Some(*case))
            }
        };
        let finding = Finding {
            gating,
            content,
            problems: with_errors_located(problems, &entry.source),
            status: if case.is_some() { Status::Loaded } else { Status::Verified },
            hidden_digest: entry.finding.hidden_digest,
            valid_digest: entry.finding.valid_digest,
        };
        let entry = Entry { finding: Arc::new(finding), ..entry.clone() };
        Variant { entry, case, evidence: None }
    }

    fn summary(&mut self, case: &Case, earlier: &Finding) -> Summary {
        let languages = case.stages.map(|stage| stage.language);
        let recorded = |stage: &Implementation| match &stage.recording {
            Some(recording) => ExceptionLine::all(stage.stage, &recording.run, &recording.run),
            None => Vec::new(),
        };
        Summary {
            search_key: case.search_key(),
            exceptions: case.stages.iter().flat_map(recorded).collect(),
            has_hidden_checks: case.has_hidden_checks(),
            fingerprints: self.fingerprints(case, earlier),
            ..Summary::new(case.id.clone(), &case.fields, languages, load::note_links(&case.fields))
        }
    }

    /// Returns the fingerprints of the `earlier` finding if it has them, or else computes them.
    fn fingerprints(&mut self, case: &Case, earlier: &Finding) -> Fingerprints {
        match earlier.summary().filter(|_| earlier.status >= Status::Loaded) {
            Some(known) => known.fingerprints.clone(),
            None => self.fingerprinter.fingerprints(case),
        }
    }
}

impl Variant {
    fn record_verification(&mut self, verification: Verification) {
        let Verification { evidence, hidden, mut problems, may_not_recur } = verification;
        let finding = Arc::make_mut(&mut self.entry.finding);
        if let (Some(case), Some(evidence), Content::Case(summary)) =
            (&self.case, &evidence, &mut finding.content)
        {
            summary.strengths = Some(evidence.map(|stage| stage.strength));
            let shown = |stage: &Evidence| {
                ExceptionLine::all(stage.stage, stage.diagnostic_run(), stage.run())
            };
            summary.exceptions = evidence.iter().flat_map(shown).collect();
            problems.splice(..0, authoring_warnings(case, evidence, &self.entry.source));
        }
        finding.problems.extend(with_errors_located(problems, &self.entry.source));
        finding.status = if may_not_recur { Status::VerifiedForNow } else { Status::Verified };
        self.evidence = evidence.map(|evidence| (evidence, hidden));
    }
}

impl<T> WithErrors<T> {
    pub fn without_errors(content: T) -> Self {
        Self { content, errors: Vec::new() }
    }

    /// Returns the content if there are no errors.
    pub fn into_result(self) -> Result<T, Problems> {
        Problems(self.errors).or(self.content)
    }
}

/// Applies [`locate`] to the errors. Warnings are cached, and an edit may move their lines.
pub(super) fn with_errors_located(problems: Vec<Problem>, source: &Source) -> Vec<Problem> {
    let located =
        |problem: Problem| if problem.is_error() { locate(problem, source) } else { problem };
    problems.into_iter().map(located).collect()
}

/// Points a problem at the file and line that its author wrote, if the record is an authored one.
pub(super) fn locate(problem: Problem, source: &Source) -> Problem {
    match source {
        Source::Authored(case_file) => authored::locate(problem, case_file),
        Source::Json(_) | Source::Lines(_) => problem,
    }
}

/// Returns the warnings about an authored mechanism as a whole, which its first variant carries.
fn authoring_warnings(case: &Case, evidence: &Stages<Evidence>, source: &Source) -> Vec<Problem> {
    let mut warnings = Vec::new();
    if !source.is_authored() || case.fields.variant != Some(1) {
        return warnings;
    }
    if evidence.iter().any(|stage| stage.shown.witness == Witness::Program) {
        let message = "its saved runs are stale or missing, so it will not build without Python";
        let remedy = "run `casebook check --record`";
        warnings.push(Problem::warning(Kind::NoEvidence, message).remedy(remedy));
    }
    warnings.extend(authored::warnings(case, source.path()));
    warnings
}
