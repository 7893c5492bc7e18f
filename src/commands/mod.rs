//! The drivers of the pipeline, one per command.

mod build;
mod check;
mod export;
mod publish;
mod scaffold;
mod score;
mod tally;

use clap::CommandFactory;

use crate::cli::{Cli, Command, Common};
use crate::problem::{Problem, Problems};
use crate::site::Site;
use crate::{console, load, serve};

/// Room to parse any ordinary program without growing the stack.
const STACK_BYTES: usize = 32 << 20;

pub fn dispatch(command: Command) -> Result<(), Problems> {
    match command {
        Command::Build(args) => {
            start_threads(&args.common)?;
            build::run(&args)
        }
        Command::Check(args) => on_site(&args.common, |site| check::run(site, &args)),
        Command::Score(args) => on_site(&args.common, |site| score::run(site, &args)),
        Command::Init { dir } => scaffold::init(&dir),
        Command::New(args) => on_site(&args.common, |site| scaffold::new(site, &args)),
        Command::Serve(args) => on_site(&args.common.clone(), |site| serve::run(site, args)),
        Command::Export(args) => on_site(&args.common, |site| export::run(site, &args)),
        Command::Publish(args) => on_site(&args.common, |site| publish::run(site, &args)),
        Command::Schema => {
            console::emit_json(&load::schema::record());
            Ok(())
        }
        Command::Completions { shell } => {
            print_completions(shell);
            Ok(())
        }
    }
}

pub fn threads(common: &Common) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.jobs.map_or(0, usize::from))
        .stack_size(STACK_BYTES)
}

fn start_threads(common: &Common) -> Result<(), Problem> {
    threads(common).build_global().map_err(|error| {
        Problem::new(format!("cannot start threads: {error}")).remedy("lower --jobs")
    })
}

fn on_site(
    common: &Common,
    run: impl FnOnce(&Site) -> Result<(), Problems>,
) -> Result<(), Problems> {
    start_threads(common)?;
    run(&Site::open(&common.root)?)
}

fn print_completions(shell: clap_complete::Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "casebook", &mut script);
    console::emit(&script);
}
