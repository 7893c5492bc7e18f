//! Starts a `worker.py` process, and sends it programs to run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::WorkerConfig;
use super::interpreter::LOADER_VARIABLES;
use crate::model::Limit;
use crate::system::files::{self, MB};
use crate::verify::runner;

pub const SCRIPTS: [(&str, &str); 4] = [
    ("worker.py", include_str!("worker.py")),
    ("casebook_limits.py", include_str!("casebook_limits.py")),
    ("casebook_program.py", include_str!("casebook_program.py")),
    ("casebook_sandbox.py", include_str!("casebook_sandbox.py")),
];
/// How many bytes to keep from the end of a program's error output, where its traceback is.
const STDERR_KEPT: usize = 8 << 10;
/// How many bytes stay in an output file, since ext4 flushes a file that is truncated to zero.
const PADDING: u64 = 1;
const PROGRESS_BYTES: usize = 8;
/// What a shared child writes around a variant's exit code, when that variant has finished.
const VARIANT_END: char = '\0';

/// A request to run one program.
#[derive(Default, Serialize)]
pub struct Request<'r> {
    #[serde(skip)]
    pub source: &'r str,
    /// How many fixtures it may announce. Each has its own time limit.
    pub fixtures: usize,
    /// The fixtures to skip, by position, with the limit that each hit in an earlier run.
    pub lost: BTreeMap<usize, Limit>,
    /// A time limit that is shorter than the site's.
    pub seconds: Option<f64>,
    /// The variants to run it for, if several are to share one program's limits.
    pub variants: Option<Variants>,
}

#[derive(Serialize)]
pub struct Variants {
    /// Where the value of `N` is in the source.
    pub digits: Range<usize>,
    pub values: Vec<usize>,
}

/// What a worker is started with.
#[derive(Clone, Copy, PartialEq)]
pub struct WorkerKind {
    /// Whether it has the runner's scripts loaded, which a self-contained program must not find.
    pub has_runner: bool,
    pub hash_seed: u32,
}

impl WorkerKind {
    fn scripts(self) -> &'static [(&'static str, &'static str)] {
        if self.has_runner { &runner::SCRIPTS } else { &[] }
    }
}

/// The raw output of running a program.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ProgramOutput {
    pub stdout: String,
    pub stderr: String,
    /// The lines of JSON that it reported, apart from stdout and stderr.
    pub reports: String,
    /// The exit code, which is negative for a signal, as Python reports it.
    pub exit_code: Option<i64>,
    pub limit: Option<Limit>,
    /// The fixture that it had begun, and not finished.
    pub unfinished_fixture: Option<usize>,
    /// The wall-clock time. It never reaches a built file.
    pub elapsed_ms: f64,
    /// Whether it ran in one child with other variants of its stage.
    pub shared_child: bool,
}

impl ProgramOutput {
    /// Splits a shared child's output into one for each variant that finished.
    pub fn split_by_variant(&self) -> impl Iterator<Item = Self> {
        let (mut stdout, mut reports) =
            (self.stdout.split(VARIANT_END), self.reports.split(VARIANT_END));
        std::iter::from_fn(move || {
            let (printed, exit_code) = (stdout.next()?, stdout.next()?.parse().ok()?);
            let (reported, _exit_code) = (reports.next()?, reports.next()?);
            Some(Self {
                stdout: printed.into(),
                reports: reported.into(),
                exit_code: Some(exit_code),
                shared_child: true,
                ..Self::default()
            })
        })
    }
}

/// A failure of the worker or the machine, which says nothing about the program.
pub enum WorkerError {
    DiskFull,
    Killed { signal: i64 },
    Other(io::Error),
}

impl From<io::Error> for WorkerError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Other(error),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Ended(ChildExit),
    Full,
    Fault(String),
}

/// How a worker's child ended.
#[derive(Deserialize)]
struct ChildExit {
    exit_code: Option<i64>,
    limit: Option<Limit>,
    fixture: i64,
}

/// A running `worker.py`, with the files that its programs read and write.
pub struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: PathBuf,
    source: File,
    stdout: File,
    stderr: File,
    reports: File,
    pub kind: WorkerKind,
}

impl Worker {
    pub fn start(config: &WorkerConfig, kind: WorkerKind) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let home = builder.prefix("casebook-").tempdir()?;
        let folder = files::resolve(home.path());
        fs::create_dir(folder.join("scratch"))?;
        fs::write(folder.join("progress"), [0; PROGRESS_BYTES])?;
        for (name, script) in SCRIPTS {
            fs::write(folder.join(name), script)?;
        }
        for (module, script) in kind.scripts() {
            fs::write(folder.join(format!("{module}.py")), script)?;
        }
        let create = |name| private_file(&folder.join(name));
        let (source, reports) = (create("program.py")?, create("reports")?);
        let (stdout, stderr) = (create("stdout")?, create("stderr")?);

        let mut process = command(config, &folder, kind)?.spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let _ = home.keep();
        Ok(Self { process, replies, folder, source, stdout, stderr, reports, kind })
    }

    pub fn run(
        &mut self,
        request: &Request,
        config: &WorkerConfig,
    ) -> Result<ProgramOutput, WorkerError> {
        self.source.rewind()?;
        self.source.write_all(request.source.as_bytes())?;
        self.source.set_len(request.source.len() as u64)?;
        let started = Instant::now();
        let ChildExit { exit_code, limit, fixture } = self.exchange(request)?;
        let elapsed_ms = started.elapsed().as_micros() as f64 / 1000.0;
        if let Some(code) = exit_code.filter(|code| is_signal_from_outside(*code)) {
            return Err(WorkerError::Killed { signal: -code });
        }
        let unfinished_fixture = usize::try_from(fixture).ok().filter(|at| *at < request.fixtures);
        let mut output = ProgramOutput {
            exit_code,
            limit,
            unfinished_fixture,
            elapsed_ms,
            ..Default::default()
        };

        let [stdout, stderr, reports] =
            [&mut self.stdout, &mut self.stderr, &mut self.reports].map(drain);
        // How far a program got before it was cut off differs from run to run.
        if exit_code.is_some() {
            let stderr = self.without_local_paths(&stderr?, config);
            let kept_from = stderr.ceil_char_boundary(stderr.len().saturating_sub(STDERR_KEPT));
            output.stderr = stderr[kept_from..].into();
            output.stdout = self.without_local_paths(&stdout?, config);
        }
        output.reports = self.without_local_paths(&reports?, config);
        Ok(output)
    }

    /// Sends a request, and waits for the reply.
    fn exchange(&mut self, request: &Request) -> Result<ChildExit, WorkerError> {
        let died = || io::Error::other("the worker died");
        let line = serde_json::to_string(request).map_err(io::Error::from)? + "\n";
        self.process.stdin.as_mut().ok_or_else(died)?.write_all(line.as_bytes())?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        match serde_json::from_str(&reply).map_err(|_| died())? {
            Reply::Ended(exit) => Ok(exit),
            Reply::Full => Err(WorkerError::DiskFull),
            Reply::Fault(cause) => Err(io::Error::other(cause).into()),
        }
    }

    fn without_local_paths(&self, bytes: &[u8], config: &WorkerConfig) -> String {
        String::from_utf8_lossy(bytes)
            .replace(&*self.folder.to_string_lossy(), "<sandbox>")
            .replace(&config.interpreter.library, "<python>")
    }
}

fn private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).write(true).create_new(true).open(path)?;
    file.set_len(PADDING)?;
    Ok(file)
}

fn command(config: &WorkerConfig, folder: &Path, kind: WorkerKind) -> io::Result<Command> {
    let bytes = |megabytes: std::num::NonZeroU32| u64::from(megabytes.get()) * MB;
    let (output, scratch) = (bytes(config.limits.output_mb), bytes(config.limits.scratch_mb));
    let settings = json!({
        "seconds": config.limits.seconds.get(),
        "memory_bytes": bytes(config.limits.memory_mb),
        "output_bytes": output + 2 * PADDING,
        "scratch_bytes": scratch,
        // More than either limit, so that passing one shows.
        "file_bytes": output.max(scratch) + 2 * PADDING + 1,
        "loader_variables": LOADER_VARIABLES,
        "scripts": kind.scripts().iter().map(|(module, _)| module).collect::<Vec<_>>(),
        "sandbox": config.sandbox.as_ref().map(|sandbox| &sandbox.settings),
    });
    let scratch = folder.join("scratch");
    let mut command = config.interpreter.command();
    command.arg(folder.join("worker.py")).arg(settings.to_string()).current_dir(folder);
    command.env("PYTHONHASHSEED", kind.hash_seed.to_string());
    command.env("HOME", &scratch).env("TMPDIR", &scratch);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(match &config.sandbox {
        Some(sandbox) => sandbox.ruleset(&config.interpreter, folder)?,
        None => Stdio::null(),
    });
    // In its own process group, it survives Ctrl-C and can clean up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok(command)
}

/// Tells whether a signal is hang-up, interrupt, quit, kill or terminate, which every Unix numbers
/// alike. A program's own faults raise other signals.
fn is_signal_from_outside(exit_code: i64) -> bool {
    matches!(-exit_code, 1 | 2 | 3 | 9 | 15)
}

/// Takes what a program wrote, and leaves the file empty for the next.
fn drain(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(PADDING))?;
    file.read_to_end(&mut bytes)?;
    file.set_len(PADDING)?;
    Ok(bytes)
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its stdin, which makes it remove its folder, unless it was killed.
        if !self.process.wait().is_ok_and(|status| status.success()) || cfg!(windows) {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}
