//! Recognising a word-for-word copy of a repair, in text that redaction knows nothing about.
//!
//! ```text
//! stages ──> Script (lines that matter) ──> Telltale passages ──┐
//! any bytes ──> plain (escapes undone, markup out) ─────────────┴─> a copy, unless a rival fits
//! ```
//!
//! A repair differs from its public stages by a line or two, so a quoted failure comes close to
//! it. The lines of a public source that a passage matches are its *rival*, and text that a rival
//! explains as well is no copy.

mod checks;
mod own;
mod passage;
pub mod plain;
mod script;
mod telltales;

pub use checks::{CheckPattern, squeezed};
pub use own::{Giveaway, Tracer, copies_in};
pub use passage::{Excerpt, Passage, Rival};
pub use script::Script;
pub use telltales::Scripts;
