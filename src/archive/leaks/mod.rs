//! The leak scan, which looks for secrets in all that the public edition would give out.
//!
//! Redaction removes a secret from the field where it belongs. The scan looks everywhere else: in
//! what is left of each record, and in the files that a site publishes as they are. Each withheld
//! repair and each hidden check has a few *leak patterns*, and each pattern has a short *keyword*
//! that every copy of it contains. The archive's index holds only the keywords. A text is decoded
//! and searched for all of them at once, and where one turns up, its patterns are loaded from their
//! records and matched. A match is a leak, unless a public stage explains it as well.

mod checks;
mod files;
mod keyword_index;
mod records;
mod repairs;
mod secrets;

pub use files::{scan_config, scan_images, scan_site_files};
pub use records::Leaks;
pub use secrets::Secrets;
