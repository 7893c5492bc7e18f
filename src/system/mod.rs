//! Utilities that every step uses: files, caches, locks, threads and git.

pub mod atomic;
pub mod cache;
pub mod checkout;
pub mod files;
pub mod git;
pub mod sorted;
pub mod stamp;
pub mod store;
mod sync;
pub mod threads;

pub use sync::Lock;
