//! Creates the thread pools.

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::model::{Kind, Problem, Result};

/// The stack size, which is enough to parse any ordinary program without growing the stack.
pub const STACK_BYTES: usize = 32 << 20;

/// Starts the global pool, with `jobs` threads or one per core.
pub fn start(jobs: Option<u16>) -> Result<()> {
    builder(jobs).build_global().map_err(start_error)
}

/// Creates a second, low-priority pool, whose work does not hold up the global one.
pub fn background_pool(jobs: Option<u16>) -> Result<ThreadPool> {
    builder(jobs).start_handler(|_| lower_priority()).build().map_err(start_error)
}

/// Lowers this thread's priority, so that a browser on the same cores goes first. Only Linux has
/// priorities for single threads.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);
}

fn builder(jobs: Option<u16>) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(STACK_BYTES)
}

fn start_error(error: ThreadPoolBuildError) -> Problem {
    Problem::error(Kind::System, format!("cannot start threads: {error}")).remedy("lower --jobs")
}
