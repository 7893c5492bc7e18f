//! Checking what the public edition would give out, for repairs that are in the wrong place.
//!
//! Redaction removes a repair where it belongs. These checks look everywhere else: in what is left
//! of each record, in open cases, and in the files that a site publishes as they are.

mod checks;
mod files;
mod records;
mod secrets;

pub use files::{scan_config, scan_images, scan_site_files};
pub use records::Leaks;
pub use secrets::Secrets;
