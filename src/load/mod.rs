//! Step one: files become cases.
//!
//! ```text
//! source ──> records  (.json, .jsonl) ──┬──> a record ──> shape ──> case
//!        └─> authored (case.md folder) ─┘
//! ```
//!
//! An authored mechanism is turned into records of the published format, so that no later step
//! knows two kinds of input.

pub mod authored;
mod case;
pub mod fixtures;
mod front_matter;
mod id;
pub mod literal;
mod marker;
pub mod outline;
pub mod pages;
mod records;
pub mod schema;
pub mod shape;
mod source;

pub use case::{Case, Implementation, Language, Stage, date_of, is_public, withdrawal};
pub use id::{CaseId, is_device_name};
pub use marker::{Marker, Marking};
pub use records::{CHANGED, Place, Unread};
pub use source::{Source, discover};
