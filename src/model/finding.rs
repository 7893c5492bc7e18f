//! What the index keeps of an examined record. 100,000 findings fit in memory, which their cases
//! would not.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::words::clip;
use super::{
    CaseId, Correction, Digest, ExceptionLine, Fields, Fingerprints, Language, MarkerState,
    Problem, Prose, RepairFingerprint, Stages, Strength, Visibility,
};

/// The most characters of a title or an abstract that a listing shows.
const LISTED_LENGTH: usize = 300;
const LISTED_NOTE_LENGTH: usize = 1000;
const LISTED_CORRECTIONS: usize = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub gating: Gating,
    pub content: Content,
    /// Errors and warnings. They have no location yet, because a record can move.
    pub problems: Vec<Problem>,
    pub status: Status,
    /// The digest of the mechanism's hidden checks file when the record was examined.
    pub hidden_digest: Option<Digest>,
    /// The same for the file that defines its `valid`.
    pub valid_digest: Option<Digest>,
}

/// How far a record has been examined, least first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Status {
    /// Only the fields that listings show have been read, and nothing has been checked.
    Skimmed,
    /// It has been checked and prepared for the leak scan, and no stage has been run.
    Loaded,
    /// It was verified, but hit a time-out that its recording lacks. That may not happen again, so
    /// the finding is valid for one command only.
    VerifiedForNow,
    /// Examination is complete.
    Verified,
}

/// A record's effect on gating, which applies even when the record is invalid or left out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Gating {
    Known(FamilyGating),
    /// The record may hold any marker, for any mechanism.
    Unknown,
}

/// The family that a record belongs to, and what the record asks to withhold of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FamilyGating {
    /// The family after [`super::names::fold_lookalikes`], so that a stray character cannot expose a
    /// sibling's repair.
    pub family: String,
    /// The family only trimmed and lower-cased, if that differs. It picks the dataset's split.
    pub spelling: Option<String>,
    pub solver: Option<String>,
    pub marker_state: MarkerState,
    pub visibility: Visibility,
    /// The gated case whose repair this mechanism shows on purpose.
    pub open_copy_of: Option<CaseId>,
}

/// What a record turned out to hold.
#[derive(Clone, Serialize, Deserialize)]
pub enum Content {
    /// A record without a readable ID.
    Unidentified,
    /// A record that failed to load.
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
    /// The fingerprint of the repair, if the record still has one. It may be withheld.
    pub repair: Option<RepairFingerprint>,
}

/// What listings and leak checks need to know about a case.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: CaseId,
    pub title: String,
    pub category: String,
    pub group: Option<String>,
    /// The start of the abstract.
    pub lead: Option<String>,
    pub variant: Option<i64>,
    #[serde(with = "jiff::fmt::serde::timestamp::nanosecond::optional")]
    pub date: Option<Timestamp>,
    /// The latest corrections, newest first, for the feed.
    pub corrections: Box<[Correction]>,
    pub visibility: Visibility,
    /// The value of [`super::Case::search_key`], once the case has been loaded.
    pub search_key: Digest,
    /// The exceptions in the case's runs. Until it is verified, those are its recordings.
    pub exceptions: Box<[ExceptionLine]>,
    /// The language of the repair, if the record has one.
    pub repair_language: Option<Language>,
    /// The links from the case's notes to other files of the site, as written.
    pub note_links: Box<[String]>,
    pub fingerprints: Fingerprints,
    /// Whether the case has the hidden checks themselves, rather than only their count.
    pub has_hidden_checks: bool,
    /// The number of stages written in Python.
    pub python_stages: usize,
    /// The strength of each stage's evidence, once the case has been verified.
    pub strengths: Option<Stages<Strength>>,
}

impl Summary {
    /// Summarises a case's fields, leaving out all that comes from its code and its runs.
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
        let latest_corrections = fields.corrections.iter().rev().take(LISTED_CORRECTIONS);
        Self {
            id,
            title: listed(Prose::Title).unwrap_or_default(),
            category: fields.trimmed(Prose::Category).unwrap_or_default().into(),
            group: fields.group(),
            lead: listed(Prose::Abstract),
            variant: fields.variant,
            date: fields.provenance.date(),
            corrections: latest_corrections.map(listed_correction).collect(),
            visibility: fields.visibility,
            search_key: Digest::default(),
            exceptions: Box::default(),
            repair_language: languages.fixed,
            python_stages: languages
                .iter()
                .filter(|&&language| language == Language::Python)
                .count(),
            has_hidden_checks: false,
            strengths: None,
            note_links,
            fingerprints: Fingerprints::default(),
        }
    }
}

impl Finding {
    /// Returns the finding of a record without a readable ID, which may still affect gating.
    pub fn unidentified(gating: Gating, problems: Vec<Problem>) -> Self {
        Self {
            gating,
            content: Content::Unidentified,
            problems,
            status: Status::Verified,
            hidden_digest: None,
            valid_digest: None,
        }
    }

    pub fn id(&self) -> Option<&CaseId> {
        match &self.content {
            Content::Unidentified => None,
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

    pub fn family_gating(&self) -> Option<&FamilyGating> {
        if let Gating::Known(gating) = &self.gating { Some(gating) } else { None }
    }

    pub fn family(&self) -> Option<&str> {
        self.family_gating().map(|gating| gating.family.as_str())
    }

    pub fn group(&self) -> Option<&str> {
        match &self.content {
            Content::Unidentified | Content::Invalid(_) => None,
            Content::Withdrawn(withdrawal) => withdrawal.group.as_deref(),
            Content::Case(summary) => summary.group.as_deref(),
        }
    }

    pub fn is_public(&self) -> bool {
        match &self.content {
            Content::Unidentified | Content::Invalid(_) => false,
            Content::Withdrawn(withdrawal) => withdrawal.visibility == Visibility::Public,
            Content::Case(summary) => summary.visibility == Visibility::Public,
        }
    }

    /// Tells whether this is a public case with a repair. Gating may still withhold the repair.
    pub fn offers_repair(&self) -> bool {
        self.is_public() && self.summary().is_some_and(|summary| summary.repair_language.is_some())
    }

    pub fn repair_fingerprint(&self) -> Option<&RepairFingerprint> {
        match &self.content {
            Content::Unidentified | Content::Invalid(_) => None,
            Content::Withdrawn(withdrawal) => withdrawal.repair.as_ref(),
            Content::Case(summary) => summary.fingerprints.repair.as_ref(),
        }
    }

    /// Tells whether the case's repair is Rust, and so may come from its solver.
    pub fn has_rust_repair(&self) -> bool {
        self.summary().is_some_and(|summary| summary.repair_language == Some(Language::Rust))
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    /// Tells whether the finding stays valid while its record is unchanged. One with an error does
    /// not, since the error may be a transient fault of the machine.
    pub fn is_cacheable(&self) -> bool {
        !self.has_errors() && self.status != Status::VerifiedForNow
    }
}
