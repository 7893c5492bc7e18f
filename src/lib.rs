//! Casebook, a static site generator for archives of small, executable bug cases.
//!
//! ```text
//! model <── load ──> verify ──> edition ──> render ──> output ──> publish
//!             └──── archive ──────┘
//! ```
//!
//! The command line is the product's interface; the library offers only [`run`].

#![forbid(unsafe_code)]

// A module imports only from those above it here. `tests/cli/layers.rs` reads this list.
mod model;

mod system;

mod console;

mod site;

mod members;

mod solvers;

mod load;

mod verify;

mod audit;

mod import;

mod edition;

mod archive;

mod render;

mod output;

mod publish;

mod cli;

mod serve;

mod commands;

use std::process::ExitCode;

use clap::Parser;

/// Parses the process's arguments, runs the command and reports its problems.
pub fn run() -> ExitCode {
    match commands::dispatch(cli::Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problems) => {
            console::report(&problems.0);
            ExitCode::FAILURE
        }
    }
}
