//! Every test drives the real binary over a tiny site of its own.
//!
//! An ignored test needs something that a bare clone lacks, and says what. `.ci/run` provides it.

mod authored;
mod bad_input;
mod browsing;
mod case_page;
mod check;
mod execution;
mod export;
mod faults;
mod gating;
mod output;
mod publish;
mod rebuild;
mod reference;
mod sandbox;
mod scaffold;
mod serve;
mod solvers;
mod support;
mod verification;
