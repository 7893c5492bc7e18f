//! One record becomes a finding: it is loaded and, if it is in scope, verified.

use super::Scope;
use crate::load::{self, Loaded, Outcome, Unread};
use crate::model::{
    Case, Content, Evidence, Finding, Gating, Kind, Limit, Problem, Source, Stages, Summary, Value,
    Witness,
};
use crate::site::Site;
use crate::verify::{self, Verifier};

pub struct Examiner<'a> {
    pub site: &'a Site,
    pub verifier: &'a Verifier,
    pub scope: &'a Scope,
}

impl Examiner<'_> {
    pub fn examine(&self, record: Result<Value, Unread>, source: &Source) -> Finding {
        let Loaded { gating, outcome, problems } = load::triage(record);
        let content = match outcome {
            Outcome::Case(case) => return self.examine_case(&case, source, gating, problems),
            Outcome::Withdrawn(withdrawal) => Content::Withdrawn(withdrawal),
            Outcome::Invalid(Some(id)) => Content::Invalid(id),
            Outcome::Invalid(None) => Content::Nameless,
        };
        Finding { gating, content, problems, timed_out: false }
    }

    fn examine_case(
        &self,
        case: &Case,
        source: &Source,
        gating: Gating,
        mut problems: Vec<Problem>,
    ) -> Finding {
        let mut summary = Summary::new(case);
        let mut timed_out = false;
        let is_in_scope = match self.scope {
            Scope::All => true,
            Scope::Only(ids) => ids.contains(&case.id),
            Scope::Nothing => false,
        };
        match is_in_scope.then(|| self.verifier.gather(case)) {
            None => {}
            Some(Err(errors)) => problems.extend(errors),
            Some(Ok(evidence)) => {
                summary.strengths = Some(evidence.map(|stage| stage.strength));
                let mut programs =
                    evidence.iter().filter_map(|stage| stage.seen_by(Witness::Program));
                timed_out = programs.any(|run| run.limit == Some(Limit::Time));
                // One warning speaks for the whole mechanism.
                if source.is_authored() && case.fields.variant == Some(1) {
                    problems.extend(unsaved_runs(&evidence));
                }
                problems.extend(verify::judge(case, &evidence));
            }
        }
        Finding { gating, content: Content::Case(summary), problems, timed_out }
    }
}

fn unsaved_runs(evidence: &Stages<Evidence>) -> Option<Problem> {
    let is_unsaved = |stage: &Evidence| stage.shown.witness == Witness::Program;
    evidence.iter().any(is_unsaved).then(|| {
        let message = "its saved runs are stale or missing, so it will not build without Python";
        Problem::warning(Kind::NoEvidence, message).remedy("run `casebook check --record`")
    })
}
