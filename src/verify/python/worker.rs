//! Casebook's end of one `worker.py` process.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Setup;
use crate::model::Limit;
use crate::system::files::{self, MB};

pub const SCRIPT: &str = include_str!("worker.py");
/// The end of a program's error output is where its traceback is.
const STDERR_KEPT: usize = 8 << 10;
/// Bytes that stay in an output file. Ext4 flushes a file to disk once it has been cut to nothing.
const PADDING: u64 = 1;

/// What running a program gave.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    /// Negative for a signal, as Python reports it.
    pub exit_code: Option<i64>,
    pub limit: Option<Limit>,
}

pub struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: PathBuf,
    source: File,
    stdout: File,
    stderr: File,
    pub hash_seed: u32,
}

impl Worker {
    pub fn start(setup: &Setup, hash_seed: u32) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let home = builder.prefix("casebook-").tempdir()?;
        let folder = files::resolve(home.path());
        let scratch = folder.join("scratch");
        fs::create_dir(&scratch)?;
        fs::write(folder.join("worker.py"), SCRIPT)?;
        let open = |name| {
            File::create_new(folder.join(name))
                .and_then(|file| file.set_len(PADDING).map(|()| file))
        };
        let (source, stdout, stderr) = (open("source")?, open("stdout")?, open("stderr")?);
        let settings = json!({
            "seconds": setup.limits.seconds.get(),
            "memory_bytes": u64::from(setup.limits.memory_mb.get()) * MB,
            // One byte more than the limit, so that passing it shows.
            "file_bytes": PADDING + u64::from(setup.limits.output_mb.get()) * MB + 1,
            "sandbox": setup.sandbox.as_ref().map(|sandbox| &sandbox.settings),
        });
        let mut command = Command::new(&setup.interpreter.executable);
        command
            .args(["-S", "-s", "-B"])
            .arg(folder.join("worker.py"))
            .arg(settings.to_string())
            .current_dir(&folder);
        // Windows cannot start Python without SYSTEMROOT. Each malloc arena would reserve 64 MB of the limit.
        command.env_clear().envs(
            std::env::var_os("SYSTEMROOT")
                .filter(|_| cfg!(windows))
                .map(|root| ("SYSTEMROOT", root)),
        );
        command.envs([
            ("TZ", "UTC"),
            ("LC_ALL", "C.UTF-8"),
            ("PYTHONUTF8", "1"),
            ("MALLOC_ARENA_MAX", "1"),
        ]);
        command
            .env("PYTHONHASHSEED", hash_seed.to_string())
            .env("HOME", &scratch)
            .env("TMPDIR", &scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(match &setup.sandbox {
            Some(sandbox) => sandbox.ruleset(&setup.interpreter, &scratch)?,
            None => Stdio::null(),
        });
        // Out of Ctrl-C's reach, so that it lives to clean up after us.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let _ = home.keep();
        Ok(Self { process, replies, folder, source, stdout, stderr, hash_seed })
    }

    pub fn run(&mut self, source: &str, setup: &Setup) -> io::Result<Outcome> {
        self.source.rewind()?;
        self.source.write_all(source.as_bytes())?;
        self.source.set_len(source.len() as u64)?;
        self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(b".")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        let exit_code = exit_code(reply.trim())?;

        let most = u64::from(setup.limits.output_mb.get()) * MB;
        let stdout = drain(&mut self.stdout, most + 1)?;
        let stderr = drain(&mut self.stderr, most + 1)?;
        if (stdout.len() + stderr.len()) as u64 > most {
            return Ok(Outcome { limit: Some(Limit::Output), ..Outcome::default() });
        }
        let stdout = String::from_utf8_lossy(&stdout).into_owned();
        let stderr = self.tidy_traceback(&String::from_utf8_lossy(&stderr), setup);
        let last_words = stderr.trim_end().lines().next_back().unwrap_or_default();
        let limit = match exit_code {
            None => Some(Limit::Time),
            Some(_)
                if last_words.starts_with("MemoryError") && !stdout.contains("observations") =>
            {
                Some(Limit::Memory)
            }
            Some(_) => None,
        };
        Ok(Outcome { stdout, stderr, exit_code, limit })
    }

    /// Its end, with no path of this machine.
    fn tidy_traceback(&self, stderr: &str, setup: &Setup) -> String {
        let stderr = stderr
            .replace(&*self.folder.to_string_lossy(), "<sandbox>")
            .replace(&setup.interpreter.library, "<python>");
        stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(STDERR_KEPT))..].into()
    }
}

/// From the worker's reply. A program that ran out of time has none.
fn exit_code(reply: &str) -> io::Result<Option<i64>> {
    match (reply, reply.parse()) {
        (_, Ok(code)) => Ok(Some(code)),
        ("timeout", _) => Ok(None),
        ("", _) => Err(io::Error::other("the worker died")),
        (fault, _) => Err(io::Error::other(fault.trim_start_matches("fault ").to_owned())),
    }
}

/// Takes what a program wrote, and leaves the file empty for the next.
fn drain(file: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(PADDING))?;
    file.take(most).read_to_end(&mut bytes)?;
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
