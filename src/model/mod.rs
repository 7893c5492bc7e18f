//! The data types that every step of the pipeline shares.
//!
//! ```text
//! Record ──> Case ─┬─ Fields                   prose, variant, provenance
//!                  └─ Stages<Implementation>   source, fixtures, recorded Run
//!
//! Case + Stages<Evidence> ──> Finding, which an Entry keeps until the record changes
//! ```
//!
//! This module imports no other of the crate, reads no file and runs nothing.

mod call;
mod case;
mod credit;
pub mod diff;
mod digest;
mod edition;
mod entry;
mod evidence;
mod exceptions;
mod fields;
mod finding;
mod fingerprints;
mod fixture;
mod hidden;
mod id;
pub mod keys;
mod marker;
pub mod names;
mod observation;
mod outline;
mod problem;
mod record;
mod route;
mod run;
mod runner;
mod signal;
mod stage;
pub mod traceback;
pub mod value;
pub mod words;

pub use call::{Answer, Call, CallResult, Exception};
pub use case::{Case, Implementation, Language, Recording};
pub use credit::{Credit, is_web_url};
pub use digest::Digest;
pub use edition::Edition;
pub use entry::{Entry, Source, Span};
pub use evidence::{Evidence, Strength, Witness, WitnessRun};
pub use exceptions::{ExceptionLine, ExceptionOrigin};
pub use fields::{Correction, Fields, Prose, Provenance, Visibility};
pub use finding::{Content, FamilyGating, Finding, Gating, Status, Summary, Withdrawal};
pub use fingerprints::{Fingerprints, Keyword, RepairFingerprint};
pub use fixture::{Fixture, Table};
pub use hidden::{
    AuditLabel, DomainKind, Hidden, HiddenEvidence, HiddenLocations, HiddenRow, MadeFor,
    SmallestFailing, SmallestFailingStatus, ValidFile,
};
pub use id::CaseId;
pub use marker::{Marker, MarkerState};
pub use observation::{Observation, ObservedValue};
pub use outline::{CallStyle, Outline, SyntaxStatus, Token, TokenKind};
pub use problem::{Disclosure, FaultyPart, Kind, Problem, Problems, Result, Severity};
pub use record::{FieldText, Record};
pub use route::{CaseFile, DatasetSplit, File, Route, UrlStyle};
pub use run::{Limit, Run};
pub use runner::{Module, RunnerSettings};
pub use stage::{Stage, Stages};
pub use value::Value;
