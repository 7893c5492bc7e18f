//! A case as one edition shows it.

use std::sync::Arc;

use crate::model::{
    Case, CaseId, Digest, Evidence, Fields, Fixture, Hidden, HiddenEvidence, Implementation,
    Language, Marker, Record, SmallestFailingStatus, Stage, Stages, Strength, Table, Value,
    Witness,
};

/// The largest `checks` count that is believed. If every stage crashed, nothing has verified it.
const UNCHECKED_CLAIM_LIMIT: usize = 10_000;

/// A verified case, with only what one edition may show.
pub struct Published {
    pub id: CaseId,
    /// The fields of `record`, so that a page can show nothing that its JSON lacks.
    pub fields: Fields,
    pub stages: Stages<VerifiedStage>,
    pub solver: Option<&'static str>,
    /// Whether the marker stands in place of the `fixed` stage.
    pub repair_withheld: bool,
    /// Whether this holds anything that the public edition would not.
    pub for_members: bool,
    /// The hidden checks. The public edition has only their summary.
    pub hidden: Option<Hidden>,
    pub hidden_evidence: HiddenEvidence,
    /// The record in the published format, complete enough to build again.
    record: Record,
}

/// A stage's source and its evidence. It keeps no recording of its own, which redaction could miss.
#[derive(Clone)]
pub struct VerifiedStage {
    pub implementation: Implementation,
    pub evidence: Evidence,
    /// The fixtures, if they are known to be the ones that ran, row for row.
    pub fixtures: Option<Table>,
}

impl VerifiedStage {
    pub(super) fn new(mut implementation: Implementation, evidence: Evidence) -> Self {
        implementation.recording = None;
        let (outline, table) = (&*implementation.outline, &evidence.run().table);
        let did_run = evidence.run_by(Witness::Solver).is_some()
            || implementation.runner.is_some()
            || (outline.call_style.is_some() && implementation.written_fixtures().is_some());
        let fixtures = implementation.fixtures.clone().filter(|fixtures| {
            did_run
                && fixtures.len() == table.len()
                && table
                    .iter()
                    .zip(fixtures.iter())
                    .all(|(row, fixture)| row.matches_fixture(fixture))
        });
        Self { implementation, evidence, fixtures }
    }

    pub fn stage(&self) -> Stage {
        self.implementation.stage
    }

    pub fn source(&self) -> &Arc<str> {
        &self.implementation.source
    }

    pub fn digest(&self) -> Digest {
        self.implementation.digest
    }
}

impl Published {
    /// Builds a case from these stages, with no field redacted.
    pub(super) fn whole(
        case: &Case,
        stages: Stages<VerifiedStage>,
        hidden_evidence: HiddenEvidence,
        marker: Option<&Marker>,
    ) -> Self {
        let mut record = completed_record(case, &stages, marker);
        let mut hidden = case.hidden.clone();
        if let Some(hidden) = &mut hidden {
            hidden
                .smallest_failing
                .take_if(|_| hidden_evidence.smallest_failing == SmallestFailingStatus::Invalid);
            record.set_hidden(hidden);
        }
        Self {
            id: case.id.clone(),
            fields: record.fields(),
            solver: case.solver,
            repair_withheld: stages.fixed.is_none() && marker.is_some_and(|marker| marker.repair),
            for_members: false,
            hidden,
            hidden_evidence,
            stages,
            record,
        }
    }

    /// Removes the fields that `marker` withholds.
    pub(super) fn redacted(self, marker: &Marker) -> Self {
        let record = self.record.redacted(marker);
        let is_withheld = |path: &str| path.split('.').next() == Some(Hidden::SUMMARY_KEY);
        let hidden = self.hidden.filter(|_| !marker.paths().any(is_withheld));
        Self { fields: record.fields(), record, hidden, ..self }
    }

    pub(super) fn without_hidden_checks(mut self) -> Self {
        if self.record.has_hidden_checks() {
            self.record.drop_hidden_checks();
        }
        Self { hidden: self.hidden.as_ref().map(Hidden::without_checks), ..self }
    }

    pub fn write_json(&self, out: &mut Vec<u8>) {
        self.record.write_json(out);
    }

    /// Returns the record's fields that hold its hidden checks and their summary.
    pub fn hidden_fields(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.record.hidden_fields()
    }

    /// Returns the number of checks: the record's own count if it is plausible, or else the row
    /// count.
    pub fn checks(&self) -> usize {
        let claimed = self.fields.checks.and_then(|checks| usize::try_from(checks).ok());
        claimed
            .filter(|claimed| *claimed <= UNCHECKED_CLAIM_LIMIT)
            .unwrap_or_else(|| longest_table(&self.stages))
    }

    /// Returns the strength of the least verified stage.
    pub fn strength(&self) -> Strength {
        self.stages.iter().map(|stage| stage.evidence.strength).min().unwrap_or(Strength::Recorded)
    }

    /// Returns the function that fixtures are passed to. Doctest examples are passed to none.
    pub fn called_entry(&self) -> Option<&str> {
        let failure = &self.stages.broken.implementation;
        let has_only_examples =
            failure.fixtures.as_ref().is_some_and(|table| table.iter().all(Fixture::is_doctest));
        failure.entry().filter(|_| !has_only_examples)
    }

    pub fn language(&self) -> Language {
        self.stages.broken.implementation.language
    }
}

fn longest_table(stages: &Stages<VerifiedStage>) -> usize {
    stages.iter().map(|stage| stage.evidence.run().table.len()).max().unwrap_or(0)
}

/// Returns the case's record with its omitted fields filled in and its family's marker set. Nothing
/// else in it changes.
fn completed_record(
    case: &Case,
    stages: &Stages<VerifiedStage>,
    marker: Option<&Marker>,
) -> Record {
    let mut record = case.record.clone();
    for stage in stages.iter() {
        record.fill_in_source(&stage.implementation);
    }
    for VerifiedStage { evidence, .. } in stages.iter() {
        if evidence.run_by(Witness::Recorded).is_none() {
            record.set_run(evidence.stage, evidence.run());
        }
    }
    if let checks @ 1.. = longest_table(stages) {
        record.fill_in_checks(checks);
    }
    if let Some(marker) = marker
        && !case.marker.as_ref().is_some_and(|own| own.paths().eq(marker.paths()))
    {
        record.set_marker(marker);
    }
    record.fill_in_case_digest(stages.map(|stage| &stage.implementation), marker);
    record
}
