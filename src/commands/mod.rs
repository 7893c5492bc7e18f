//! One module per command, each of which drives the pipeline.

mod audit;
mod build;
mod check;
mod diff;
mod export;
mod import;
mod members;
mod publish;
mod scaffold;
mod score;
mod tally;
mod theme;
mod verifying;

use clap::CommandFactory;

use crate::cli::{Cli, Command, Common};
use crate::model::Problems;
use crate::site::Site;
use crate::system::threads;
use crate::{console, load, serve};

pub fn dispatch(command: Command) -> Result<(), Problems> {
    match command {
        Command::Build(args) => {
            threads::start(args.common.jobs)?;
            build::run(&args)
        }
        Command::Check(args) => check::run(&open_site(&args.common)?, &args),
        Command::Audit(args) => audit::run(&open_site(&args.common)?, &args),
        Command::Diff(args) => diff::run(&open_site(&args.common)?, &args),
        Command::Score(args) => score::run(&args),
        Command::Init { dir } => scaffold::init(&dir),
        Command::New(args) => scaffold::new(&open_site(&args.common)?, &args),
        Command::Import(args) => import::run(&open_site(&args.common)?, &args),
        Command::Serve(args) => serve::run(&open_site(&args.common)?, args),
        Command::Export(args) => export::run(&open_site(&args.common)?, &args),
        Command::Publish(args) => publish::run(&open_site(&args.common)?, &args),
        Command::Members(args) => members::run(&args),
        Command::Theme(args) => theme::run(&args),
        Command::Schema => {
            console::emit_json(&load::schema::record());
            Ok(())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "casebook", &mut script);
            console::emit(&script);
            Ok(())
        }
    }
}

/// Starts the thread pool and opens the site.
fn open_site(common: &Common) -> Result<Site, Problems> {
    threads::start(common.jobs)?;
    Site::open(&common.root)
}
