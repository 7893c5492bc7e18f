//! A case as one edition shows it.

use super::Edition;
use super::redact::redact;
use crate::digest::Digest;
use crate::load::fixtures::Table;
use crate::load::{self, Case, CaseId, Implementation, Language, Marker, Stage};
use crate::solvers::Solver;
use crate::value::{Value, json};
use crate::verify::{Evidence, Strength, Witness};

/// What a computed case digest covers, before the digests of the two public stages.
const DIGESTED: [&str; 10] = [
    "id",
    "title",
    "category",
    "family",
    "variant",
    "abstract",
    "contract",
    "root_cause",
    "failed_approach",
    "fixtures",
];

const UNCHECKED_CLAIM_LIMIT: usize = 10_000;

pub struct Published {
    pub id: CaseId,
    /// In the published format, complete enough to build again.
    pub record: Value,
    pub stages: Vec<PublishedStage>,
    pub solver: Option<&'static Solver>,
    /// Whether the marker stands in place of the `fixed` stage.
    pub repair_withheld: bool,
    /// Whether this holds anything that the public edition would not.
    pub for_members: bool,
    /// Keeps other modules from making one.
    _redacted: (),
}

pub struct PublishedStage {
    pub implementation: Implementation,
    pub evidence: Evidence,
    /// Present only if they match the table row for row.
    pub fixtures: Option<Table>,
}

impl Published {
    pub(super) fn new(
        case: Case,
        evidence: Vec<Evidence>,
        marker: Option<&Marker>,
        edition: Edition,
    ) -> Self {
        let withheld = marker.filter(|_| edition == Edition::Public);
        let is_withheld = |field: &str| withheld.is_some_and(|marker| marker.covers(field));
        let fixtures: Vec<_> = case.stages.iter().map(|stage| case.fixtures(stage)).collect();
        let mut stages: Vec<_> = (case.stages.into_iter().zip(evidence).zip(fixtures))
            .map(|((implementation, evidence), fixtures)| {
                PublishedStage::new(implementation, evidence, fixtures)
            })
            .collect();
        stages.retain(|stage| {
            stage.evidence.stage != Stage::Fixed || !is_withheld("implementations.fixed")
        });
        for evidence in stages.iter_mut().map(|stage| &mut stage.evidence) {
            if is_withheld(&format!("verification.{}.stderr", evidence.stage.name())) {
                evidence
                    .others
                    .iter_mut()
                    .chain([&mut evidence.shown])
                    .for_each(|(_, run)| run.stderr.clear());
            }
        }
        let mut record = complete(case.record, &stages, marker);
        // Digested before it is redacted, but from public fields alone: both editions agree on it.
        if record.get("sha256").is_none() {
            record = record.with("sha256", case_digest(&record, &stages, marker).to_string());
        }
        Self {
            id: case.id,
            solver: case.solver,
            repair_withheld: marker.is_some_and(|marker| marker.repair)
                && stages.len() < Stage::ALL.len(),
            for_members: edition == Edition::Member
                && (marker.is_some() || !load::is_public(&record)),
            record: withheld.map_or_else(|| record.clone(), |marker| redact(&record, marker)),
            stages,
            _redacted: (),
        }
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.record.text(field).filter(|text| !text.trim().is_empty())
    }

    pub fn provenance(&self, field: &str) -> Option<&str> {
        self.record.get("provenance")?.text(field)
    }

    pub fn checks(&self) -> usize {
        let claimed =
            self.record.get("checks").and_then(Value::as_int).and_then(|n| usize::try_from(n).ok());
        // Where every stage crashed, nothing has checked the claim.
        claimed
            .filter(|claimed| *claimed <= UNCHECKED_CLAIM_LIMIT)
            .unwrap_or_else(|| checks(&self.stages))
    }

    /// A case is as well verified as its least verified stage.
    pub fn strength(&self) -> Strength {
        self.stages.iter().map(|stage| stage.evidence.strength).min().unwrap_or(Strength::Recorded)
    }

    pub fn language(&self) -> Language {
        self.stages.first().map_or(Language::Python, |stage| stage.implementation.language)
    }
}

impl PublishedStage {
    fn new(implementation: Implementation, evidence: Evidence, fixtures: Option<Table>) -> Self {
        let table = &evidence.run().table;
        let fixtures = fixtures.filter(|fixtures| {
            fixtures.len() == table.len()
                && fixtures.iter().zip(table).all(|(fixture, row)| fixture.label.same(&row.check))
        });
        Self { implementation, evidence, fixtures }
    }
}

fn checks(stages: &[PublishedStage]) -> usize {
    stages.iter().map(|stage| stage.evidence.run().table.len()).max().unwrap_or(0)
}

/// Adds what the record left to Casebook, and changes nothing that it came with but its marker.
fn complete(mut record: Value, stages: &[PublishedStage], marker: Option<&Marker>) -> Value {
    let section = |record: &Value, name| record.get(name).cloned().unwrap_or_default();
    let (mut sources, mut runs) =
        (section(&record, "implementations"), section(&record, "verification"));
    for PublishedStage { implementation, evidence, .. } in stages {
        let name = implementation.stage.name();
        let lent = || {
            Value::dict([
                ("language", implementation.language.name().into()),
                ("source", Value::Str(implementation.source.clone())),
            ])
        };
        let fields = sources.get(name).cloned().unwrap_or_else(lent);
        sources =
            sources.with(name, fields.or_with("sha256", || implementation.digest.to_string()));
        if evidence.of(Witness::Recorded).is_none() {
            runs = runs.with(name, evidence.run().to_recording());
        }
    }
    record = record.with("implementations", sources).with("verification", runs);
    if checks(stages) > 0 {
        record = record.or_with("checks", || checks(stages));
    }
    let is_own = |marker: &Marker| {
        Marker::of(&record).ok().flatten().is_some_and(|own| own.paths().eq(marker.paths()))
    };
    match marker.filter(|marker| !is_own(marker)) {
        Some(marker) => record.with("member_only", marker.to_value()),
        None => record,
    }
}

fn case_digest(record: &Value, stages: &[PublishedStage], marker: Option<&Marker>) -> Digest {
    let public = |field: &str| {
        record.get(field).filter(|_| !marker.is_some_and(|marker| marker.covers(field))).cloned()
    };
    let fields = DIGESTED.into_iter().map(|field| Value::from(public(field)));
    let sources = stages.iter().take(2).map(|stage| stage.implementation.digest.to_string().into());
    Digest::of(json::to_vec(&fields.chain(sources).collect()))
}
