//! What is remembered of a record once it has been examined. 100,000 of these fit in memory,
//! which their cases would not.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::words::clip;
use super::{
    CaseId, Correction, Digest, Fields, Language, Marking, Problem, Prose, RepairTraces, Stages,
    Strength, Traces, Visibility,
};

/// Characters of a title or an abstract that a listing shows.
const LISTED_LENGTH: usize = 300;
const LISTED_NOTE_LENGTH: usize = 1000;
const LISTED_CORRECTIONS: usize = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub gating: Gating,
    pub content: Content,
    /// Errors and warnings, not yet placed in a file: a record can move.
    pub problems: Vec<Problem>,
    pub status: Status,
    /// Of its mechanism's file of hidden checks, as that was then.
    pub hidden_file: Option<Digest>,
}

/// How far a record has been examined, least first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Status {
    /// Only the fields that listings show have been read, and nothing has been checked.
    Skimmed,
    /// It has been checked and prepared for the leak scan, and no stage has been run.
    Loaded,
    /// It was verified, but with a time-out that its recording lacks. That may not happen again, so
    /// the finding holds for one command only.
    Provisional,
    /// There is nothing more to find out.
    Verified,
}

/// What a record means for gating. It counts even when the record is broken or left out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Gating {
    Known(Kinship),
    /// The record may hold any marker, for any mechanism.
    Unknown,
}

impl Gating {
    pub fn kinship(&self) -> Option<&Kinship> {
        if let Self::Known(kinship) = self { Some(kinship) } else { None }
    }
}

/// The mechanism that a record belongs to, and what it asks to be withheld of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Kinship {
    /// [By its looks](super::names::by_looks), so that no stray character can free a sibling's repair.
    pub family: String,
    /// Only trimmed and in lower case, if that is something else. It picks the dataset's split.
    pub spelling: Option<String>,
    pub solver: Option<String>,
    pub marking: Marking,
    pub visibility: Visibility,
    /// The gated case whose repair this mechanism means to show.
    pub open_copy_of: Option<CaseId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Content {
    /// Not even an ID could be read.
    Nameless,
    /// It did not load.
    Invalid(CaseId),
    Withdrawn(Box<Withdrawal>),
    Case(Box<Summary>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Withdrawal {
    pub id: CaseId,
    pub reason: String,
    pub group: Option<String>,
    pub visibility: Visibility,
    /// If the record still has one, which may be withheld.
    pub repair: Option<RepairTraces>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: CaseId,
    pub title: String,
    pub category: String,
    pub group: Option<String>,
    pub lead: Option<String>,
    pub variant: Option<i64>,
    #[serde(with = "jiff::fmt::serde::timestamp::nanosecond::optional")]
    pub date: Option<Timestamp>,
    /// The latest, for the feed.
    pub corrections: Box<[Correction]>,
    pub visibility: Visibility,
    /// Changes with the fields in [`Prose::SEARCHED`].
    pub prose_key: Digest,
    /// Absent if the record has no repair.
    pub repair_language: Option<Language>,
    /// Where its notes lead, within the site, as written.
    pub note_links: Box<[String]>,
    pub traces: Traces,
    /// Whether it has them, and not only their count.
    pub has_hidden_checks: bool,
    /// How many stages are Python.
    pub programs: usize,
    /// Absent until the case has been verified.
    pub strengths: Option<Stages<Strength>>,
}

impl Summary {
    /// Summarises a case that has no hidden checks, and has been neither traced nor verified.
    pub fn new(
        id: CaseId,
        fields: &Fields,
        languages: Stages<Language>,
        note_links: Box<[String]>,
    ) -> Self {
        let listed = |field| fields.trimmed(field).map(|text| clip(text, LISTED_LENGTH));
        let listed_correction = |Correction { date, note }: &Correction| Correction {
            date: *date,
            note: clip(note, LISTED_NOTE_LENGTH),
        };
        Self {
            id,
            title: listed(Prose::Title).unwrap_or_default(),
            category: fields.trimmed(Prose::Category).unwrap_or_default().into(),
            group: fields.group(),
            lead: listed(Prose::Abstract),
            variant: fields.variant,
            date: fields.provenance.date(),
            corrections: fields
                .corrections
                .iter()
                .rev()
                .take(LISTED_CORRECTIONS)
                .map(listed_correction)
                .collect(),
            visibility: fields.visibility,
            prose_key: Digest::key(&Prose::SEARCHED.map(|field| fields.verbatim(field))),
            repair_language: languages.fixed,
            programs: languages.iter().filter(|&&language| language == Language::Python).count(),
            has_hidden_checks: false,
            strengths: None,
            note_links,
            traces: Traces::default(),
        }
    }
}

impl Finding {
    /// One that holds no case, and may still have its part in gating.
    pub fn nameless(gating: Gating, problems: Vec<Problem>) -> Self {
        Self {
            gating,
            content: Content::Nameless,
            problems,
            status: Status::Verified,
            hidden_file: None,
        }
    }

    pub fn id(&self) -> Option<&CaseId> {
        match &self.content {
            Content::Nameless => None,
            Content::Invalid(id) => Some(id),
            Content::Withdrawn(withdrawal) => Some(&withdrawal.id),
            Content::Case(summary) => Some(&summary.id),
        }
    }

    pub fn summary(&self) -> Option<&Summary> {
        if let Content::Case(summary) = &self.content { Some(summary) } else { None }
    }

    pub fn withdrawal(&self) -> Option<&Withdrawal> {
        if let Content::Withdrawn(withdrawal) = &self.content { Some(withdrawal) } else { None }
    }

    pub fn kinship(&self) -> Option<&Kinship> {
        self.gating.kinship()
    }

    pub fn family(&self) -> Option<&str> {
        self.kinship().map(|kinship| kinship.family.as_str())
    }

    pub fn group(&self) -> Option<&str> {
        match &self.content {
            Content::Nameless | Content::Invalid(_) => None,
            Content::Withdrawn(withdrawal) => withdrawal.group.as_deref(),
            Content::Case(summary) => summary.group.as_deref(),
        }
    }

    pub fn is_public(&self) -> bool {
        match &self.content {
            Content::Nameless | Content::Invalid(_) => false,
            Content::Withdrawn(withdrawal) => withdrawal.visibility == Visibility::Public,
            Content::Case(summary) => summary.visibility == Visibility::Public,
        }
    }

    /// Whether it is a public case with a repair, which gating may yet withhold.
    pub fn offers_repair(&self) -> bool {
        self.is_public() && self.summary().is_some_and(|summary| summary.repair_language.is_some())
    }

    pub fn repair_traces(&self) -> Option<&RepairTraces> {
        match &self.content {
            Content::Nameless | Content::Invalid(_) => None,
            Content::Withdrawn(withdrawal) => withdrawal.repair.as_ref(),
            Content::Case(summary) => summary.traces.repair.as_ref(),
        }
    }

    /// Whether the repair on the case's page is Rust, and so may be its solver's.
    pub fn has_rust_repair(&self) -> bool {
        self.summary().is_some_and(|summary| summary.repair_language == Some(Language::Rust))
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    /// Whether it holds for as long as its record does. An error may be the machine's fault, and pass.
    pub fn lasts(&self) -> bool {
        !self.has_errors() && self.status != Status::Provisional
    }
}
