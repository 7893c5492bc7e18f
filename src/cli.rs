//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::config::BaseUrl;
use crate::edition::Edition;

/// Builds a verified, static site from an archive of small, executable bug cases.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 on success, 1 for a problem in the content or the run, 2 for a wrong call.")]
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
    Check(Check),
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
    #[command(flatten)]
    pub common: Common,
}
