//! Casebook's end of one `worker.py` process.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::interpreter::LOADER_VARIABLES;
use super::{HASH_SEED, Setup};
use crate::model::Limit;
use crate::system::files::{self, MB};
use crate::verify::runner;

pub const SCRIPTS: [(&str, &str); 4] = [
    ("worker.py", include_str!("worker.py")),
    ("casebook_limits.py", include_str!("casebook_limits.py")),
    ("casebook_program.py", include_str!("casebook_program.py")),
    ("casebook_sandbox.py", include_str!("casebook_sandbox.py")),
];
/// The end of a program's error output is where its traceback is.
const STDERR_KEPT: usize = 8 << 10;
/// Bytes that stay in an output file. Ext4 flushes a file to disk once it has been cut to nothing.
const PADDING: u64 = 1;
const PROGRESS_BYTES: usize = 8;
/// What a shared child writes around a variant's exit code, when that variant has finished.
const VARIANT_END: char = '\0';

/// One run of a program.
#[derive(Serialize)]
pub struct Request<'r> {
    #[serde(skip)]
    pub source: &'r str,
    /// How many fixtures it may announce, each for a time of its own.
    pub fixtures: usize,
    /// Those that it is to pass over, by position.
    pub lost: BTreeMap<usize, Limit>,
    /// A time limit that is shorter than the site's.
    pub seconds: Option<f64>,
    /// Present if it is to run once for each of several variants, within one program's limits.
    pub variants: Option<Variants>,
}

#[derive(Serialize)]
pub struct Variants {
    /// Where the value of `N` is in the source.
    pub digits: Range<usize>,
    pub values: Vec<usize>,
}

impl<'r> Request<'r> {
    pub fn new(source: &'r str, fixtures: usize) -> Self {
        Self { source, fixtures, lost: BTreeMap::new(), seconds: None, variants: None }
    }
}

/// What a worker is started for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Stages {
        hash_seed: u32,
    },
    /// It has Casebook's scripts for calling `solve` loaded, which a stage must not find.
    Calls,
}

impl Purpose {
    fn hash_seed(self) -> u32 {
        match self {
            Self::Stages { hash_seed } => hash_seed,
            Self::Calls => HASH_SEED,
        }
    }

    fn scripts(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Stages { .. } => &[],
            Self::Calls => &runner::SCRIPTS,
        }
    }
}

/// What running a program gave.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    /// Lines of JSON that it sent past its own streams.
    pub reports: String,
    /// Negative for a signal, as Python reports it.
    pub exit_code: Option<i64>,
    pub limit: Option<Limit>,
    /// The fixture that it had begun, and not finished.
    pub unfinished_fixture: Option<usize>,
    /// By the wall clock. No built file has it.
    pub elapsed_ms: f64,
    /// Whether it ran in one child with other variants of its stage.
    pub shared_child: bool,
}

impl Outcome {
    /// Cuts a shared child's outcome into one for each variant that finished.
    pub fn of_each_variant(&self) -> impl Iterator<Item = Self> {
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

/// Why there is no outcome. None of these says anything about the program.
pub enum Trouble {
    NoRoom,
    Killed { signal: i64 },
    Other(io::Error),
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::NoRoom,
            _ => Self::Other(error),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Ended(Ending),
    Full,
    Fault(String),
}

#[derive(Deserialize)]
struct Ending {
    exit_code: Option<i64>,
    limit: Option<Limit>,
    fixture: i64,
}

pub struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: PathBuf,
    source: File,
    stdout: File,
    stderr: File,
    reports: File,
    pub purpose: Purpose,
}

impl Worker {
    pub fn start(setup: &Setup, purpose: Purpose) -> io::Result<Self> {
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
        for (module, script) in purpose.scripts() {
            fs::write(folder.join(format!("{module}.py")), script)?;
        }
        let create = |name| private_file(&folder.join(name));
        let (source, reports) = (create("program.py")?, create("reports")?);
        let (stdout, stderr) = (create("stdout")?, create("stderr")?);

        let mut process = command(setup, &folder, purpose)?.spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let _ = home.keep();
        Ok(Self { process, replies, folder, source, stdout, stderr, reports, purpose })
    }

    pub fn run(&mut self, request: &Request, setup: &Setup) -> Result<Outcome, Trouble> {
        self.source.rewind()?;
        self.source.write_all(request.source.as_bytes())?;
        self.source.set_len(request.source.len() as u64)?;
        let started = Instant::now();
        let Ending { exit_code, limit, fixture } = self.exchange(request)?;
        let elapsed_ms = started.elapsed().as_micros() as f64 / 1000.0;
        if let Some(code) = exit_code.filter(|code| is_signal_from_outside(*code)) {
            return Err(Trouble::Killed { signal: -code });
        }
        let unfinished_fixture = usize::try_from(fixture).ok().filter(|at| *at < request.fixtures);
        let mut outcome =
            Outcome { exit_code, limit, unfinished_fixture, elapsed_ms, ..Outcome::default() };

        let [stdout, stderr, reports] =
            [&mut self.stdout, &mut self.stderr, &mut self.reports].map(drain);
        // How far a program got before it was cut off differs from run to run.
        if exit_code.is_some() {
            let stderr = self.without_local_paths(&stderr?, setup);
            let kept_from = stderr.ceil_char_boundary(stderr.len().saturating_sub(STDERR_KEPT));
            outcome.stderr = stderr[kept_from..].into();
            outcome.stdout = self.without_local_paths(&stdout?, setup);
        }
        outcome.reports = self.without_local_paths(&reports?, setup);
        Ok(outcome)
    }

    fn exchange(&mut self, request: &Request) -> Result<Ending, Trouble> {
        let died = || io::Error::other("the worker died");
        let line = serde_json::to_string(request).map_err(io::Error::from)? + "\n";
        self.process.stdin.as_mut().ok_or_else(died)?.write_all(line.as_bytes())?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        match serde_json::from_str(&reply).map_err(|_| died())? {
            Reply::Ended(ending) => Ok(ending),
            Reply::Full => Err(Trouble::NoRoom),
            Reply::Fault(cause) => Err(io::Error::other(cause).into()),
        }
    }

    fn without_local_paths(&self, bytes: &[u8], setup: &Setup) -> String {
        String::from_utf8_lossy(bytes)
            .replace(&*self.folder.to_string_lossy(), "<sandbox>")
            .replace(&setup.interpreter.library, "<python>")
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

fn command(setup: &Setup, folder: &Path, purpose: Purpose) -> io::Result<Command> {
    let bytes = |megabytes: std::num::NonZeroU32| u64::from(megabytes.get()) * MB;
    let (output, scratch) = (bytes(setup.limits.output_mb), bytes(setup.limits.scratch_mb));
    let settings = json!({
        "seconds": setup.limits.seconds.get(),
        "memory_bytes": bytes(setup.limits.memory_mb),
        "output_bytes": output + 2 * PADDING,
        "scratch_bytes": scratch,
        // More than either limit, so that passing one shows.
        "file_bytes": output.max(scratch) + 2 * PADDING + 1,
        "loader_variables": LOADER_VARIABLES,
        "scripts": purpose.scripts().iter().map(|(module, _)| module).collect::<Vec<_>>(),
        "sandbox": setup.sandbox.as_ref().map(|sandbox| &sandbox.settings),
    });
    let scratch = folder.join("scratch");
    let mut command = setup.interpreter.command();
    command.arg(folder.join("worker.py")).arg(settings.to_string()).current_dir(folder);
    command.env("PYTHONHASHSEED", purpose.hash_seed().to_string());
    command.env("HOME", &scratch).env("TMPDIR", &scratch);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(match &setup.sandbox {
        Some(sandbox) => sandbox.ruleset(&setup.interpreter, folder)?,
        None => Stdio::null(),
    });
    // Out of Ctrl-C's reach, so that it lives to clean up after us.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok(command)
}

/// Hang-up, interrupt, quit, kill and terminate, which every Unix numbers alike. A program's own
/// faults bring other signals.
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
        // Waiting closes its stdin, on which it removes its folder; unless it was killed.
        if !self.process.wait().is_ok_and(|status| status.success()) || cfg!(windows) {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}
