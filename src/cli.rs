//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::config::BaseUrl;
use crate::edition::Edition;
use crate::load::CaseId;
use crate::problem::Result;
use crate::site::Site;
use crate::verify::Verifier;

/// Builds a verified, static site from an archive of small, executable bug cases.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 on success, 1 for a problem in the content or the run, 2 for a wrong call."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Verify every case and write the site
    #[command(after_help = "Examples:
  casebook build
  casebook build --base-url https://example.org/archive/
  casebook build --edition member")]
    Build(Build),
    /// Verify cases without writing a site
    #[command(after_help = "Examples:
  casebook check
  casebook check FA-78011            print one case's tables
  casebook check --format json
  casebook check --repeat 5          look for flaky cases
  casebook check --record            after editing an authored Python case")]
    Check(Check),
    /// Try your own `solve` on all the fixtures of a mechanism
    #[command(after_help = "Example:
  casebook score FA-79866 my_fix.py")]
    Score(Score),
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Site options")]
pub struct Common {
    /// The site's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub root: PathBuf,
    /// Threads, and programs run at once [default: one per core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: Option<u16>,
    /// The CPython that runs programs; `auto` searches $PATH
    #[arg(long, value_name = "auto|off|PATH", default_value = "auto")]
    pub python: OsString,
    /// Run programs unconfined: only for records that you trust
    #[arg(long)]
    pub no_sandbox: bool,
}

impl Common {
    pub fn verifier(&self, site: &Site) -> Result<Verifier> {
        Verifier::new(site, &self.python, !self.no_sandbox)
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct Build {
    /// Where to write [default: public/ or members/ under the root]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Whom the site is for
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub edition: Edition,
    /// Where the site will be served, in place of the config's
    #[arg(long, value_name = "URL")]
    pub base_url: Option<BaseUrl>,
    /// Write the sound cases even if others are not; the exit status is still 1
    #[arg(long)]
    pub keep_going: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Check {
    /// The cases to check [default: all]
    #[arg(value_name = "ID")]
    pub ids: Vec<CaseId>,
    /// How to report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Save the runs of authored Python cases beside them, for builds without Python
    #[arg(long)]
    pub record: bool,
    /// Run each program N more times, uncached and under other hash seeds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub repeat: Option<u32>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Score {
    /// Any case of the mechanism
    pub id: CaseId,
    /// A Python file that defines `solve`
    #[arg(value_name = "CANDIDATE.py")]
    pub candidate: PathBuf,
    /// How to report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub common: Common,
}
