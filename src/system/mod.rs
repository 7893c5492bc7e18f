//! Plumbing that every step uses: files, caches, locks, threads and git.

pub mod cache;
pub mod checkout;
pub mod draft;
pub mod files;
pub mod git;
pub mod paged;
pub mod sorted;
pub mod store;
mod sync;
pub mod threads;

pub use sync::Lock;
