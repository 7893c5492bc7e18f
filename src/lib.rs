//! Casebook, a static site generator for archives of small, executable bug cases.
//!
//! ```text
//! load ──> verify ──> edition ──> render ──> output ──> publish
//! ```
//!
//! `survey` is the first pass over that pipeline, and `commands` holds its drivers. The command line
//! is the product's interface; the library offers only [`run`].

#![forbid(unsafe_code)]

mod cache;
mod cli;
mod commands;
mod config;
mod console;
mod digest;
mod edition;
mod files;
mod load;
mod output;
mod problem;
mod publish;
mod render;
mod serve;
mod site;
mod solvers;
mod survey;
mod sync;
mod value;
mod verify;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process was called with.
pub fn run() -> ExitCode {
    match commands::dispatch(cli::Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problems) => {
            console::errors(&problems.0);
            ExitCode::FAILURE
        }
    }
}
