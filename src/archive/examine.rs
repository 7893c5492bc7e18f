//! One record becomes a finding: it is loaded, and then verified, at once or later.

use std::sync::Arc;

use super::Scope;
use crate::edition::copies;
use crate::load::authored::{self, example};
use crate::load::hidden::HiddenFolder;
use crate::load::{self, Loaded, Outcome, Unread};
use crate::model::{
    Case, Content, Entry, Evidence, Finding, Kind, Problem, Problems, Prose, Source, Stages,
    Summary, Traces, Value, Verification, Withdrawal, Witness,
};
use crate::site::Site;
use crate::verify::{self, Verifier};

#[derive(Clone)]
pub struct Examiner {
    pub site: Site,
    pub verifier: Arc<Verifier>,
    pub hidden: Arc<HiddenFolder>,
    pub scope: Scope,
}

impl Examiner {
    pub fn case(&self, entry: &Entry) -> Result<Case, Problems> {
        let mut case = load::case_at(entry)?;
        self.hidden.attach(&mut case, entry.finding.family())?;
        Ok(case)
    }

    /// Runs no program. A case that needs none is verified now, which spares reading it again.
    pub fn examine(&self, record: Result<Value, Unread>, source: &Source) -> Finding {
        let needs_no_program =
            |summary: &Summary| summary.programs == 0 || self.verifier.python().is_none();
        let is_due = |summary: &Summary| self.scope == Scope::All && needs_no_program(summary);
        self.find(record, source, copies::traces, is_due)
    }

    pub fn verify(&self, entry: &Entry) -> Finding {
        let traces = |case: &Case| match entry.finding.summary() {
            Some(earlier) => earlier.traces.clone(),
            None => copies::traces(case),
        };
        self.find(load::reread(entry).map_err(Unread::from), &entry.source, traces, |_| true)
    }

    /// Whether the finding was made with its mechanism's hidden checks as they are now.
    pub fn is_current(&self, finding: &Finding) -> bool {
        finding.hidden_file == self.hidden.digest(finding.family())
    }

    fn find(
        &self,
        record: Result<Value, Unread>,
        source: &Source,
        traces: impl Fn(&Case) -> Traces,
        is_due: impl Fn(&Summary) -> bool,
    ) -> Finding {
        let Loaded { gating, outcome, mut problems } = load::triage(record);
        let family = gating.kinship().map(|kinship| kinship.family.as_str());
        let hidden_file = self.hidden.digest(family);
        let mut verification = Verification::Done;
        let content = match outcome {
            Outcome::Withdrawn(withdrawal, case) => {
                let repair = case.and_then(|case| traces(&case).repair);
                Content::Withdrawn(Withdrawal { repair, ..*withdrawal }.into())
            }
            Outcome::Invalid(Some(id)) => Content::Invalid(id),
            Outcome::Invalid(None) => Content::Nameless,
            Outcome::Case(mut case) => {
                problems.extend(self.hidden.attach(&mut case, family).err());
                let links = case.fields.text(Prose::Notes).map(load::markdown::local_links);
                let mut summary = Summary::new(&case, traces(&case), links.unwrap_or_default());
                match is_due(&summary).then(|| self.verifier.gather(&case)) {
                    None => verification = Verification::Pending,
                    Some(Err(errors)) => problems.extend(errors),
                    Some(Ok(evidence)) => {
                        summary.strengths = Some(evidence.map(|stage| stage.strength));
                        if has_unforetold_time_out(&case, &evidence) {
                            verification = Verification::Provisional;
                        }
                        problems.extend(authoring_warnings(&case, &evidence, source));
                        problems.extend(verify::judge(&case, &evidence));
                        if !problems.iter().any(Problem::is_error) {
                            let (_, found) = self.verifier.try_hidden(&case);
                            // A time-out may be behind any of these.
                            if found.iter().any(|problem| problem.kind != Kind::Shape) {
                                verification = Verification::Provisional;
                            }
                            problems.extend(found);
                        }
                    }
                }
                Content::Case(summary.into())
            }
        };
        // A warning outlasts an edit that only moves its line.
        let placed =
            |problem: Problem| if problem.is_error() { locate(problem, source) } else { problem };
        let problems = problems.into_iter().map(placed).collect();
        Finding { gating, content, problems, verification, hidden_file }
    }
}

/// In the file that an author wrote, where the record is made from several.
pub fn locate(problem: Problem, source: &Source) -> Problem {
    match source {
        Source::Authored(case_file) => authored::locate(problem, case_file),
        Source::Json(_) | Source::Lines(_) => problem,
    }
}

fn has_unforetold_time_out(case: &Case, evidence: &Stages<Evidence>) -> bool {
    case.stages.iter().zip(evidence.iter()).any(|(stage, evidence)| {
        let run = evidence.seen_by(Witness::Program);
        run.is_some_and(|run| run.timed_out() && !verify::is_foretold(stage, run))
    })
}

/// The first variant speaks for its whole mechanism.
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
