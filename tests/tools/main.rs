//! Tests that drive the real binary together with Python or git. Each runs wherever its tool is
//! present, and is reported as ignored where it is not.

/// Lists a module's tests. One that is left out is dead code, which clippy refuses.
macro_rules! needs {
    ($tool:ident: $($test:ident,)+) => {
        pub const SUITE: crate::Suite = crate::Suite {
            module: module_path!(),
            tool: crate::Tool::$tool,
            tests: &[$((stringify!($test), $test)),+],
        };
    };
}

mod audit;
mod authoring;
mod bundles;
mod claims;
mod diff;
mod domain;
mod execution;
mod git;
mod guides;
mod import;
mod limits;
mod own_files;
mod predictions;
mod recording;
mod runner;
#[cfg(target_os = "linux")]
mod sandbox;
mod score;
mod sharing;
mod solvers;
#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

const SUITES: &[Suite] = &[
    audit::SUITE,
    authoring::SUITE,
    bundles::SUITE,
    claims::SUITE,
    diff::SUITE,
    domain::SUITE,
    execution::SUITE,
    git::SUITE,
    guides::SUITE,
    import::SUITE,
    limits::SUITE,
    own_files::SUITE,
    predictions::SUITE,
    recording::SUITE,
    runner::SUITE,
    #[cfg(target_os = "linux")]
    sandbox::SUITE,
    score::SUITE,
    sharing::SUITE,
    solvers::SUITE,
];

const IS_RECENT_PYTHON: &str = "import sys; assert sys.version_info >= (3, 9)";
/// Asks the kernel for its Landlock version. Asking Casebook would let a fault in it skip its tests.
const HAS_SANDBOX: &str = "
import ctypes, os, sys
assert sys.platform == 'linux' and sys.version_info >= (3, 9)
assert os.path.exists('/proc/sys/kernel/seccomp/actions_avail')
assert ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1) >= 3
";

pub struct Suite {
    module: &'static str,
    tool: Tool,
    tests: &'static [(&'static str, fn())],
}

#[derive(Clone, Copy, Debug)]
enum Tool {
    Git,
    Python,
    /// Python, on a Linux that can confine it.
    Sandbox,
}

impl Tool {
    fn is_present(self) -> bool {
        let (program, arguments) = match self {
            Self::Git => ("git", ["--config-env=probe.name=PATH", "version"]),
            Self::Python => ("python3", ["-c", IS_RECENT_PYTHON]),
            Self::Sandbox => ("python3", ["-c", HAS_SANDBOX]),
        };
        Command::new(program).args(arguments).output().is_ok_and(|ran| ran.status.success())
    }
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for Suite { module, tool, tests } in SUITES {
        let (module, is_missing) = (module.trim_start_matches("tools::"), !tool.is_present());
        for &(name, test) in *tests {
            let trial = Trial::test(format!("{module}::{name}"), move || {
                test();
                Ok(())
            });
            trials.push(trial.with_kind(format!("needs {tool:?}")).with_ignored_flag(is_missing));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
