//! Utilities that every step uses: files, caches, locks, threads and git.

pub mod cache;
pub mod checkout;
#[deprecated(note = "rename: atomic")]
pub mod draft;
pub mod files;
pub mod git;
pub mod sorted;
pub mod stamp;
pub mod store;
mod sync;
pub mod threads;

pub use sync::Lock;
