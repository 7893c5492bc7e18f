//! Every test drives the real binary over a tiny site of its own.
//!
//! None needs anything but Rust, unless it is ignored: then it needs something that a bare clone lacks, and says what. `.ci/run` provides it.

mod authored;
mod bad_input;
mod branding;
mod browsing;
mod canary;
mod case_page;
mod check;
mod compatibility;
mod content;
mod credit;
mod export;
mod faults;
mod gating;
mod hidden;
mod layers;
mod leaks;
mod members;
mod output;
mod practice;
mod preview;
mod publish;
mod rebuild;
mod reference;
mod scaffold;
mod serve;
mod solvers;
#[path = "../support/mod.rs"]
mod support;
mod user_files;
mod verification;
