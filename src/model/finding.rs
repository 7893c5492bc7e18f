//! What is remembered of a record once it has been examined. 100,000 of these fit in memory,
//! which their cases would not.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::words::clip;
use super::{
    Case, CaseId, Digest, Language, Marking, Problem, Prose, Stages, Strength, Visibility,
};

/// Characters of a title or an abstract that a listing shows.
const LISTED_LENGTH: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub gating: Gating,
    pub content: Content,
    /// Errors and warnings, not yet placed in a file: a record can move.
    pub problems: Vec<Problem>,
    pub verification: Verification,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Verification {
    /// The case has only been loaded.
    Pending,
    /// There is nothing more to find out.
    Done,
    /// A time-out that no recording foretold may not happen again, so this holds for one run only.
    Provisional,
}

/// What a record means for gating. It counts even when the record is broken or left out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Gating {
    Known(Kinship),
    /// The record may hold any marker, for any mechanism.
    Unknown,
}

/// The mechanism that a record belongs to, and what it asks to be withheld of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Kinship {
    /// Trimmed and in lower case, so that a stray capital cannot free a sibling's repair.
    pub family: String,
    pub solver: Option<String>,
    pub marking: Marking,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// Not even an ID could be read.
    Nameless,
    /// It did not load.
    Invalid(CaseId),
    Withdrawn(Withdrawal),
    Case(Summary),
}

#[derive(Serialize, Deserialize)]
pub struct Withdrawal {
    pub id: CaseId,
    pub reason: String,
    pub group: Option<String>,
    pub visibility: Visibility,
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub id: CaseId,
    pub title: String,
    pub category: String,
    pub group: Option<String>,
    pub lead: Option<String>,
    pub variant: Option<i64>,
    pub date: Option<Timestamp>,
    pub visibility: Visibility,
    /// Changes with the fields in [`Prose::SEARCHED`].
    pub prose_key: Digest,
    pub repair: Option<RepairSource>,
    /// How many stages are Python.
    pub programs: usize,
    /// Absent until the case has been verified.
    pub strengths: Option<Stages<Strength>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RepairSource {
    pub digest: Digest,
    pub language: Language,
}

impl Summary {
    pub fn new(case: &Case) -> Self {
        let (fields, stages) = (&case.fields, &case.stages);
        let listed = |field| fields.trimmed(field).map(|text| clip(text, LISTED_LENGTH));
        Self {
            id: case.id.clone(),
            title: listed(Prose::Title).unwrap_or_default(),
            category: fields.trimmed(Prose::Category).unwrap_or_default().into(),
            group: fields.group(),
            lead: listed(Prose::Abstract),
            variant: fields.variant,
            date: fields.provenance.date(),
            visibility: fields.visibility,
            prose_key: Digest::key(&Prose::SEARCHED.map(|field| fields.verbatim(field))),
            repair: (stages.fixed.as_ref())
                .map(|fixed| RepairSource { digest: fixed.digest, language: fixed.language }),
            programs: stages.iter().filter(|stage| stage.language == Language::Python).count(),
            strengths: None,
        }
    }
}

impl Finding {
    /// One that holds no case, and may still have its part in gating.
    pub fn nameless(gating: Gating, problems: Vec<Problem>) -> Self {
        Self { gating, content: Content::Nameless, problems, verification: Verification::Done }
    }

    pub fn id(&self) -> Option<&CaseId> {
        match &self.content {
            Content::Nameless => None,
            Content::Invalid(id)
            | Content::Withdrawn(Withdrawal { id, .. })
            | Content::Case(Summary { id, .. }) => Some(id),
        }
    }

    pub fn summary(&self) -> Option<&Summary> {
        if let Content::Case(summary) = &self.content { Some(summary) } else { None }
    }

    pub fn withdrawal(&self) -> Option<&Withdrawal> {
        if let Content::Withdrawn(withdrawal) = &self.content { Some(withdrawal) } else { None }
    }

    pub fn kinship(&self) -> Option<&Kinship> {
        if let Gating::Known(kinship) = &self.gating { Some(kinship) } else { None }
    }

    pub fn family(&self) -> Option<&str> {
        self.kinship().map(|kinship| kinship.family.as_str())
    }

    pub fn group(&self) -> Option<&str> {
        match &self.content {
            Content::Nameless | Content::Invalid(_) => None,
            Content::Withdrawn(Withdrawal { group, .. }) | Content::Case(Summary { group, .. }) => {
                group.as_deref()
            }
        }
    }

    pub fn is_public(&self) -> bool {
        match self.content {
            Content::Nameless | Content::Invalid(_) => false,
            Content::Withdrawn(Withdrawal { visibility, .. })
            | Content::Case(Summary { visibility, .. }) => visibility == Visibility::Public,
        }
    }

    pub fn repair(&self) -> Option<RepairSource> {
        self.summary()?.repair
    }

    /// Whether the repair on the case's page is Rust, and so may be its solver's.
    pub fn has_rust_repair(&self) -> bool {
        self.repair().is_some_and(|repair| repair.language == Language::Rust)
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    /// Whether it holds for as long as its record does. An error may be the machine's fault, and pass.
    pub fn lasts(&self) -> bool {
        !self.has_errors() && self.verification != Verification::Provisional
    }
}
