//! The unit of work: one mechanism's records are loaded, traced for leaks and verified together, so
//! that what its variants share is parsed, analysed and run once.

use std::sync::Arc;

use super::Context;
use crate::edition::copies::Tracer;
use crate::edition::{Listing, Split};
use crate::load::authored::{self, example};
use crate::load::python::Outliner;
use crate::load::{self, Loaded, Outcome, Unread};
use crate::model::{
    Case, Content, Entry, Evidence, Finding, Hidden, HiddenEvidence, Kind, Problem, Problems,
    Prose, Result, Severity, Source, Stages, Status, Summary, Traces, Value, Withdrawal, Witness,
};
use crate::verify::{Verification, Verifier};

/// The most variants that are in memory together. A larger family is loaded in several parts.
pub const MOST_VARIANTS: usize = authored::VARIANT_LIMIT;

/// Records of one family, loaded. They may differ in anything, and lie in any files.
pub struct Mechanism {
    variants: Vec<Variant>,
}

struct Variant {
    /// With what has been found out so far.
    entry: Entry,
    /// Absent if the record is withdrawn, or does not load.
    case: Option<Case>,
    /// Absent until the case is verified, and if a stage has none.
    evidence: Option<(Stages<Evidence>, HiddenEvidence)>,
}

/// Something ready to be seen. A preview shows it under its faults, and a build stops at them.
pub struct Shown<T> {
    pub content: T,
    pub faults: Vec<Problem>,
}

/// What the variants of a mechanism share while they load.
struct Loader {
    outliner: Outliner,
    tracer: Tracer,
    hidden: Result<Option<Hidden>>,
}

impl Mechanism {
    /// Reads and checks these records, which are of one family. It runs nothing.
    pub(super) fn load(entries: &[&Entry], context: &Context) -> Self {
        let family = entries.first().and_then(|entry| entry.finding.family());
        let hidden = context.hidden.checks(family);
        let mut loader =
            Loader { outliner: Outliner::default(), tracer: Tracer::default(), hidden };
        let records = entries.iter().zip(load::reread_all(entries));
        Self { variants: records.map(|(entry, record)| loader.variant(entry, record)).collect() }
    }

    /// Runs the stages of every case, and judges them.
    pub(super) fn verify(&mut self, verifier: &Verifier) {
        let verifications = verifier.verify(&Vec::from_iter(self.cases()));
        let cases = self.variants.iter_mut().filter(|variant| variant.case.is_some());
        for (variant, verification) in cases.zip(verifications) {
            variant.take_in(verification);
        }
    }

    /// Gives the entries that it was loaded from, in their order, with what is now known of them.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.variants.iter().map(|variant| &variant.entry)
    }

    /// Gives the records that loaded as cases.
    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.variants.iter().filter_map(|variant| variant.case.as_ref())
    }

    /// Gives a result for each record: its case, or the errors that loading it found.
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

    /// Gives every error and warning about a case, in words that its edition's reader may see.
    pub fn problems(&self, listing: &Listing) -> Vec<Problem> {
        let problems =
            self.variant(listing).into_iter().flat_map(|variant| &variant.entry.finding.problems);
        problems.map(|problem| listing.screen(listing.entry().blame(problem.clone()))).collect()
    }

    /// Gives a verified case, ready to be cut for an edition.
    pub fn split<'s>(&'s self, listing: &Listing<'s>) -> Result<Shown<Split<'s>>, Problems> {
        let faults: Vec<_> = self.problems(listing).into_iter().filter(Problem::is_error).collect();
        let Some(Variant { case: Some(case), evidence: Some((evidence, hidden)), .. }) =
            self.variant(listing)
        else {
            return Err(faults.into());
        };
        // A failing stage that passes may be the repair, saved under the wrong name.
        let withholds_repair = listing.withheld().is_some_and(|marker| marker.repair);
        if withholds_repair
            && !faults.is_empty()
            && evidence.failing().iter().any(|stage| stage.run().passed())
        {
            return Err(faults.into());
        }
        Ok(Shown { content: Split::new(case, evidence.clone(), *hidden, listing.marker()), faults })
    }
}

impl Loader {
    fn variant(&mut self, entry: &Entry, record: Result<Value>) -> Variant {
        let Loaded { gating, outcome, mut problems } =
            load::triage(record.map_err(Unread::from), &mut self.outliner);
        let (content, case) = match outcome {
            Outcome::Invalid(id) => (id.map_or(Content::Nameless, Content::Invalid), None),
            Outcome::Withdrawn(withdrawal, case) => {
                let repair = case.and_then(|case| self.tracer.traces(&case).repair);
                (Content::Withdrawn(Withdrawal { repair, ..*withdrawal }.into()), None)
            }
            Outcome::Case(mut case) => {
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
            hidden_file: entry.finding.hidden_file,
        };
        Variant {
            entry: Entry { finding: Arc::new(finding), ..entry.clone() },
            case,
            evidence: None,
        }
    }

    fn summary(&mut self, case: &Case, earlier: &Finding) -> Summary {
        let languages = case.stages.map(|stage| stage.language);
        Summary {
            has_hidden_checks: case.has_hidden_checks(),
            traces: self.traces(case, earlier),
            ..Summary::new(case.id.clone(), &case.fields, languages, load::note_links(&case.fields))
        }
    }

    fn traces(&mut self, case: &Case, earlier: &Finding) -> Traces {
        match earlier.summary().filter(|_| earlier.status >= Status::Loaded) {
            Some(known) => known.traces.clone(),
            None => self.tracer.traces(case),
        }
    }
}

impl Variant {
    fn take_in(
        &mut self,
        Verification { evidence, hidden, mut problems, is_provisional }: Verification,
    ) {
        let finding = Arc::make_mut(&mut self.entry.finding);
        if let (Some(case), Some(evidence), Content::Case(summary)) =
            (&self.case, &evidence, &mut finding.content)
        {
            summary.strengths = Some(evidence.map(|stage| stage.strength));
            problems.splice(..0, authoring_warnings(case, evidence, &self.entry.source));
        }
        finding.problems.extend(with_errors_located(problems, &self.entry.source));
        finding.status = if is_provisional { Status::Provisional } else { Status::Verified };
        self.evidence = evidence.map(|evidence| (evidence, hidden));
    }
}

impl<T> Shown<T> {
    pub fn faultless(content: T) -> Self {
        Self { content, faults: Vec::new() }
    }

    pub fn if_sound(self) -> Result<T, Problems> {
        Problems(self.faults).or(self.content)
    }
}

/// Locates only the errors. A warning is cached, and an edit may move its line.
pub(super) fn with_errors_located(problems: Vec<Problem>, source: &Source) -> Vec<Problem> {
    let located =
        |problem: Problem| if problem.is_error() { locate(problem, source) } else { problem };
    problems.into_iter().map(located).collect()
}

/// Moves a problem to the file and line that an author wrote, where a record is made from several.
pub(super) fn locate(problem: Problem, source: &Source) -> Problem {
    match source {
        Source::Authored(case_file) => authored::locate(problem, case_file),
        Source::Json(_) | Source::Lines(_) => problem,
    }
}

/// Gives the warnings about an authored mechanism as a whole, which its first variant carries.
fn authoring_warnings(case: &Case, evidence: &Stages<Evidence>, source: &Source) -> Vec<Problem> {
    let mut warnings = Vec::new();
    if !source.is_authored() || case.fields.variant != Some(1) {
        return warnings;
    }
    if evidence.iter().any(|stage| stage.shown.witness == Witness::Program) {
        let message = "its saved runs are stale or missing, so it will not build without Python";
        warnings.push(
            Problem::warning(Kind::NoEvidence, message).remedy("run `casebook check --record`"),
        );
    }
    warnings.extend(authored::marker_slips(case));
    if case.fields.text(Prose::RootCause).is_some_and(example::has_root_cause) {
        let problem = Problem::warning(
            Kind::Shape,
            "it still tells the example's story, as it was scaffolded",
        );
        warnings.push(
            problem.remedy("describe your own bug in it before you publish, or remove its folder"),
        );
    }
    warnings
}
