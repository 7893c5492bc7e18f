//! Plumbing that every step uses: files, caches, locks and threads.

pub mod cache;
pub mod files;
mod sync;
pub mod threads;

pub use sync::Lock;
