//! The threads that do the work.

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::model::{Kind, Problem, Result};

/// Room to parse any ordinary program without growing the stack.
const STACK_BYTES: usize = 32 << 20;

/// The process's own pool: `jobs` threads, or one per core.
pub fn start(jobs: Option<u16>) -> Result<()> {
    builder(jobs).build_global().map_err(failure)
}

/// A second pool, whose work the first does not queue behind.
pub fn background_pool(jobs: Option<u16>) -> Result<ThreadPool> {
    builder(jobs).start_handler(|_| give_way()).build().map_err(failure)
}

/// Lowers this thread's priority, so that a browser on the same cores goes first. Only on Linux has a
/// thread one of its own.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);
}

fn builder(jobs: Option<u16>) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(STACK_BYTES)
}

fn failure(error: ThreadPoolBuildError) -> Problem {
    Problem::error(Kind::System, format!("cannot start threads: {error}")).remedy("lower --jobs")
}
