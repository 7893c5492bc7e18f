//! Recognises verbatim copies of a repair or a hidden check in any text.
//!
//! ```text
//! stages ──> NormalizedStages ──> LeakPatterns ──┐
//! any bytes ──> plain::decodings ────────────────┴─> a copy, unless a PublicMatch explains it
//! ```
//!
//! A repair differs from its public stages by a line or two, so a quoted failure can match one of
//! its leak patterns. A [`PublicMatch`] holds the lines of a public stage that a pattern matches,
//! and text that fits those lines as well is not a copy.

mod checks;
mod fingerprinter;
mod leak_pattern;
pub mod plain;
mod source;
mod stages;

pub use checks::{CheckPattern, without_separators};
pub use fingerprinter::{Fingerprinter, LeakForm, copies_in};
pub use leak_pattern::{Excerpt, LeakPattern, PublicMatch};
pub use source::NormalizedSource;
pub use stages::NormalizedStages;
