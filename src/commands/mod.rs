//! The drivers of the pipeline, one per command.

mod build;
mod check;
mod score;
mod tally;

use crate::cli::{Command, Common};
use crate::problem::{Problem, Problems};
use crate::site::Site;

/// Room to parse any ordinary program without growing the stack.
const STACK_BYTES: usize = 32 << 20;

pub fn dispatch(command: Command) -> Result<(), Problems> {
    match command {
        Command::Build(args) => on_site(&args.common, |site| build::run(site, &args)),
        Command::Check(args) => on_site(&args.common, |site| check::run(site, &args)),
        Command::Score(args) => on_site(&args.common, |site| score::run(site, &args)),
    }
}

fn on_site(
    common: &Common,
    run: impl FnOnce(&Site) -> Result<(), Problems>,
) -> Result<(), Problems> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.jobs.map_or(0, usize::from))
        .stack_size(STACK_BYTES)
        .build_global()
        .map_err(|error| {
            Problem::new(format!("cannot start threads: {error}")).remedy("lower --jobs")
        })?;
    run(&Site::open(&common.root)?)
}
