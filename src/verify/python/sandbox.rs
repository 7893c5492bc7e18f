//! The Linux sandbox, prepared here and applied by `worker.py`.
//!
//! Landlock decides which files a program may open. Seccomp allows the worker a short list of
//! system calls, none of which can reach a network. Each program then loses those that only the
//! worker needs. There are two layers because a filter's install time grows with its length.

use std::collections::BTreeMap;
use std::error::Error;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Stdio;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    path_beneath_rules,
};
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use serde_json::{Value, json};

use super::interpreter::Interpreter;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The first version that can stop a file from being truncated (Linux 6.2).
const LANDLOCK: ABI = ABI::V3;
/// A placeholder in the program's filter for its process ID, which is known only after the fork.
const OWN_PID: u32 = 0x7ca5_eb00;
/// The bits of a socket's type that are not flags.
const SOCKET_KIND_BITS: u64 = 0xf;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Files, as far as Landlock allows. It cannot guard modes, owners or times, so those are out.
    SYS_openat, SYS_close, SYS_close_range, SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev,
    SYS_pwrite64, SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_getdents64, SYS_getcwd,
    SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_readlinkat, SYS_symlinkat,
    SYS_faccessat, SYS_faccessat2, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_umask, SYS_dup,
    SYS_dup3, SYS_pipe2, SYS_pselect6, SYS_ppoll, SYS_sendfile, SYS_statfs, SYS_fstatfs,
    // An event loop, and the pair of sockets that wakes it. No other socket can be made.
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_sendto, SYS_recvfrom, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt, SYS_shutdown,
    // Memory and threads.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_futex, SYS_rseq,
    SYS_set_robust_list, SYS_sched_yield, SYS_sched_getaffinity, SYS_exit, SYS_exit_group, SYS_clone3,
    // Its own signals, clocks and identity.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_setitimer, SYS_getitimer, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getrusage, SYS_getrandom, SYS_uname,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    // For the worker; `program_filter` takes them back.
    SYS_clone, SYS_wait4, SYS_kill, SYS_tgkill, SYS_setpgid, SYS_prctl, SYS_landlock_restrict_self,
];

#[rustfmt::skip]
#[cfg(target_arch = "x86_64")]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[
    SYS_open, SYS_stat, SYS_lstat, SYS_access, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_renameat, SYS_readlink, SYS_symlink, SYS_dup2, SYS_pipe, SYS_select, SYS_poll, SYS_alarm,
    SYS_pause, SYS_time, SYS_epoll_wait,
];
/// `renameat`, which `libc` does not name on every target.
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[38];

pub struct Sandbox {
    /// The filters and constants that `worker.py` needs to apply the sandbox.
    pub settings: Value,
}

impl Sandbox {
    /// Prepares the sandbox, or says why programs cannot be confined here.
    pub fn new(interpreter: &Interpreter, site: &Path) -> std::result::Result<Self, String> {
        if let Some(folder) = interpreter.readable.iter().find(|folder| site.starts_with(folder)) {
            let folder = folder.display();
            return Err(format!(
                "the site lies inside {folder}, which programs must be able to read"
            ));
        }
        if !interpreter.has_ctypes {
            return Err("this Python was built without ctypes".into());
        }
        let has_seccomp = Path::new("/proc/sys/kernel/seccomp/actions_avail").exists();
        if !has_seccomp || ruleset(interpreter, None).is_err() {
            return Err("the kernel lacks seccomp or Landlock 3 (Linux 6.2)".into());
        }
        settings()
            .map(|settings| Self { settings })
            .map_err(|error| format!("no seccomp filter for this machine: {error}"))
    }

    /// Returns the Landlock ruleset for one worker's programs, to be passed as its standard error.
    pub fn ruleset(&self, interpreter: &Interpreter, folder: &Path) -> std::io::Result<Stdio> {
        ruleset(interpreter, Some(folder))
            .map(Stdio::from)
            .map_err(|error| std::io::Error::other(error.to_string()))
    }
}

fn ruleset(interpreter: &Interpreter, worker_folder: Option<&Path>) -> Result<OwnedFd> {
    let in_folder = |name| worker_folder.map(|folder| folder.join(name));
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    let read_write = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;
    let change = AccessFs::WriteFile
        | AccessFs::Truncate
        | AccessFs::MakeReg
        | AccessFs::MakeDir
        | AccessFs::MakeSym
        | AccessFs::RemoveFile
        | AccessFs::RemoveDir
        | AccessFs::Refer;
    let created = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(&interpreter.readable, read))?
        .add_rules(path_beneath_rules(["/etc/ld.so.cache", "/dev/urandom"], AccessFs::ReadFile))?
        .add_rules(path_beneath_rules(["/dev/null"], read_write))?
        .add_rules(path_beneath_rules(in_folder("program.py"), AccessFs::ReadFile))?
        .add_rules(path_beneath_rules(in_folder("scratch"), read | change))?;
    Option::<OwnedFd>::from(created).ok_or_else(|| "Landlock is off".into())
}

fn settings() -> Result<Value> {
    let [denied, missing] = [EPERM, ENOSYS].map(|errno| SeccompAction::Errno(errno as u32));
    // A filter cannot see `clone3`'s flags behind their pointer. Without it, libc uses `clone`.
    let no_clone3 = compile([(SYS_clone3, Vec::new())].into(), missing, SeccompAction::Allow)?;
    Ok(json!({
        "restrict_self": SYS_landlock_restrict_self,
        "own_pid": OWN_PID,
        "worker_filters": [no_clone3, compile(worker_filter()?, SeccompAction::Allow, denied.clone())?],
        "program_filter": compile(program_filter()?, denied, SeccompAction::Allow)?,
    }))
}

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// Returns the system calls that a worker may make.
fn worker_filter() -> Result<Rules> {
    let one_of = |argument, values: &[u64]| -> Result<Vec<_>> {
        values.iter().map(|value| when(argument, SeccompCmpOp::Eq, *value)).collect()
    };
    let mut rules: Rules =
        ALLOWED.iter().chain(ALLOWED_ON_THIS_ARCH).map(|call| (*call, Vec::new())).collect();
    // SQLite needs locks. Other commands can aim a signal at another process.
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK];
    rules.insert(SYS_fcntl, one_of(1, &commands.map(|command| command as u64))?);
    let requests = [TCGETS, FIOCLEX, FIONCLEX, FIONBIO];
    rules.insert(SYS_ioctl, one_of(1, &requests.map(|request| request as _))?);
    rules.insert(SYS_prlimit64, one_of(0, &[0])?);
    // A stream pair talks only to itself. A datagram socket could send to any address.
    let local =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, AF_UNIX as u64)?;
    let kind = SeccompCmpOp::MaskedEq(SOCKET_KIND_BITS);
    let stream = SeccompCondition::new(1, SeccompCmpArgLen::Dword, kind, SOCK_STREAM as u64)?;
    rules.insert(SYS_socketpair, vec![SeccompRule::new(vec![local, stream])?]);
    Ok(rules)
}

/// Returns the system calls that a worker may make, but a program may not.
fn program_filter() -> Result<Rules> {
    let at_another_process = || when(0, SeccompCmpOp::Ne, OWN_PID.into());
    let sets_a_limit = SeccompCondition::new(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?;
    Ok(Rules::from([
        (SYS_clone, vec![when(0, SeccompCmpOp::MaskedEq(CLONE_THREAD as u64), 0)?]),
        (SYS_kill, vec![at_another_process()?]),
        (SYS_tgkill, vec![at_another_process()?]),
        (SYS_prlimit64, vec![SeccompRule::new(vec![sets_a_limit])?]),
        (SYS_setpgid, Vec::new()),
        (SYS_prctl, Vec::new()),
    ]))
}

fn when(argument: u8, comparison: SeccompCmpOp, value: u64) -> Result<SeccompRule> {
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?;
    Ok(SeccompRule::new(vec![condition])?)
}

/// Compiles a filter, and returns its instructions in hex.
fn compile(rules: Rules, matched: SeccompAction, otherwise: SeccompAction) -> Result<String> {
    let program: BpfProgram =
        SeccompFilter::new(rules, otherwise, matched, std::env::consts::ARCH.try_into()?)?
            .try_into()?;
    let bytes = program.iter().flat_map(|step| {
        [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
    });
    Ok(hex::encode(bytes.collect::<Vec<_>>()))
}
