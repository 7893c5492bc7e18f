//! The command line's arguments. The doc comments on clap's types are the `--help` text.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::model::{CaseId, Edition, Result};
use crate::site::{BaseUrl, Site};
use crate::verify::Verifier;
use crate::verify::python::Confinement;

/// Builds a verified, static site from an archive of small, executable bug cases.
#[derive(Parser)]
#[command(
    version,
    after_help = "A mechanism is one bug: its failing code, its repair and its tests, which are called fixtures.
A case is one table of those fixtures, and has an ID and a page.

Exit status: 0 on success, 1 for a problem in the content or the run, 2 for a wrong command line."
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
  casebook check content/cases/off-by-one
  casebook check --format json
  casebook check --repeat 5          look for flaky cases
  casebook check --record            after editing an authored Python case
  casebook check --record FA-78011   record a JSON record again, in its file")]
    Check(Check),
    /// Find what a mechanism's fixtures fail to test, and save hidden checks for it
    #[command(after_help = "Examples:
  casebook audit FA-78011
  casebook audit --write             save hidden checks in content/hidden/
  casebook audit --deny-survivors --edition public      in CI")]
    Audit(Audit),
    /// List the cases that differ from a git revision, and verify them
    #[command(after_help = "Examples:
  casebook diff
  casebook diff origin/main --format markdown
  casebook diff --edition member     with the withheld text")]
    Diff(Diff),
    /// Judge your own repair, or a file of a model's answers
    #[command(after_help = "Examples:
  casebook score FA-79866 my_fix.py
  casebook score fa-79866.zip my_fix.py      with no site
  casebook score --predictions predictions.jsonl
  casebook score --predictions predictions.jsonl --dataset dataset-members --format json")]
    Score(Score),
    /// Make a small site with one working mechanism
    #[command(after_help = "Example:
  casebook init my-archive")]
    Init {
        /// The folder to make it in
        dir: PathBuf,
    },
    /// Start a new mechanism from an example, to write by hand
    #[command(after_help = "Examples:
  casebook new off-by-one
  casebook new off-by-one --id FA-90501
  casebook new long-names --solver utf8-byte-budget")]
    New(New),
    /// Make a mechanism from a real bug, its fix and its tests
    #[command(
        after_help = "The test command runs as you, OUTSIDE the sandbox. With --broken and --fixed it runs in
the current folder, and with --repo in a temporary checkout of the commit. Without a
command, the examples in the entry's docstring are the tests.

Examples:
  casebook import gcd --broken old/gcd.py --fixed gcd.py --entry gcd -- pytest test_gcd.py
  casebook import slug --repo ../tools --commit 1a2b3c --entry tools/text.py:slugify -- pytest
  casebook import queue --broken old.py --fixed new.py --entry Queue --examples queue.txt"
    )]
    Import(Import),
    /// Preview the site on 127.0.0.1, reloading on every save
    #[command(after_help = "Examples:
  casebook serve --open
  casebook serve FA-78011 --open
  casebook serve off-by-one
  casebook serve ../draft.json --port 0")]
    Serve(Serve),
    /// Write the archive as a dataset, in train, validation and test splits
    #[command(after_help = "Examples:
  casebook export
  casebook export --edition member --out ../private-dataset")]
    Export(Export),
    /// Build the site, and upload the files that changed
    #[command(after_help = "Examples:
  casebook publish /var/www/cases
  casebook publish s3://my-bucket/cases --dry-run
  casebook publish pages                      a [publish.pages] table in casebook.toml
  casebook publish members --edition member")]
    Publish(Publish),
    /// Invite members, who then read gated repairs on the public site, and remove them
    #[command(after_help = "Examples:
  casebook members add \"Reviewer 1\"
  casebook members remove \"Reviewer 1\"")]
    Members(Members),
    /// Write the built-in templates and assets into the site, for editing
    #[command(after_help = "Examples:
  casebook theme --list
  casebook theme base.html site.css")]
    Theme(Theme),
    /// Print the JSON Schema of a record, for editors
    #[command(after_help = "Example:
  casebook schema > record.schema.json")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:
  source <(casebook completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Site options")]
pub struct Common {
    /// The site's folder [default: the one that you are in]
    #[arg(long, value_name = "DIR", default_value = ".", hide_default_value = true)]
    pub root: PathBuf,
    /// How many threads and programs run at once [default: one per core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: Option<u16>,
    /// The CPython that runs programs; `auto` searches $PATH
    #[arg(long, value_name = "auto|off|PATH", default_value = "auto")]
    pub python: OsString,
    /// Run Python programs without the sandbox; only for cases that you wrote or trust
    #[arg(long)]
    pub no_sandbox: bool,
}

impl Common {
    /// Creates the verifier that `--python` and `--no-sandbox` ask for.
    pub fn verifier(&self, site: &Site) -> Result<Arc<Verifier>> {
        let confinement =
            if self.no_sandbox { Confinement::Unconfined } else { Confinement::Sandboxed };
        Verifier::new(site, &self.python, confinement).map(Arc::new)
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
    /// The edition to build
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub edition: Edition,
    /// The site's address; overrides `base_url` in casebook.toml
    #[arg(long, value_name = "URL")]
    pub base_url: Option<BaseUrl>,
    /// Write the cases that have no errors, even if others do; the exit status is still 1
    #[arg(long)]
    pub keep_going: bool,
    /// Leave out the search index and the search box
    #[arg(long)]
    pub no_search: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Check {
    /// The cases to check: IDs, mechanisms' names, record files or folders [default: all]
    #[arg(value_name = "ID or PATH")]
    pub cases: Vec<PathBuf>,
    /// The report's format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Save the results in each mechanism's runs.json, and in the JSON records that you name
    #[arg(long)]
    pub record: bool,
    /// Check the unpacked source bundle of a Rust case against its page
    #[arg(long, conflicts_with_all = ["cases", "record"])]
    pub bundle: bool,
    /// Run each program N more times, uncached and under other hash seeds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub repeat: Option<u32>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Audit {
    /// Cases whose mechanisms to audit: IDs, mechanisms' names, record files or folders [default: all]
    #[arg(value_name = "ID or PATH")]
    pub cases: Vec<PathBuf>,
    /// Save hidden checks, or bring the saved ones up to date
    #[arg(long)]
    pub write: bool,
    /// Replace the hidden checks that the audit made, and keep yours; use it after changing a case's answers
    #[arg(long)]
    pub renew: bool,
    /// Save a draft of `valid`, the function that says which inputs the audit may try
    #[arg(long)]
    pub draft: bool,
    /// List the mutants that answered every input as the repair did, and not only count them
    #[arg(long)]
    pub list_equivalent: bool,
    /// Exit 1 if a mutant (the repair with one mistake) is wrong, yet passes the fixtures and hidden checks
    #[arg(long)]
    pub deny_survivors: bool,
    /// The seed of the random search; another seed tries other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The report's format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// What the report may show [default: everything but the hidden checks]
    #[arg(long, value_enum, ignore_case = true)]
    pub edition: Option<Edition>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PageFormat {
    #[default]
    Text,
    Markdown,
    Json,
}

#[derive(Args)]
pub struct Diff {
    /// A branch, a tag or a commit
    #[arg(value_name = "REV", default_value = "HEAD")]
    pub revision: String,
    /// The report's format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: PageFormat,
    /// What the report may show; only `member` shows withheld text
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub edition: Edition,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Score {
    /// Any case of the mechanism, or its name; or the JSON or the bundle that its page offers
    #[arg(required_unless_present = "predictions")]
    pub id: Option<PathBuf>,
    /// A Python file that defines the case's entry, which is `solve` unless the case names another
    #[arg(value_name = "CANDIDATE.py", required_unless_present = "predictions")]
    pub candidate: Option<PathBuf>,
    /// Score lines of {"id": …, "solution": …} instead
    #[arg(long, value_name = "FILE.jsonl", conflicts_with_all = ["id", "candidate"])]
    pub predictions: Option<PathBuf>,
    /// Read the cases from a dataset that `export` wrote, instead of from a site
    #[arg(long, value_name = "DIR")]
    pub dataset: Option<PathBuf>,
    /// The values of k for pass@k
    #[arg(long, short, value_name = "K,…", value_delimiter = ',', default_value = "1,2,5,10,100", value_parser = clap::value_parser!(u32).range(1..))]
    pub k: Vec<u32>,
    /// What the report may show; only `member` shows hidden checks
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub edition: Edition,
    /// The report's format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: PageFormat,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct New {
    /// The mechanism's name, such as off-by-one; it also names the folder
    pub name: String,
    /// The first variant's ID [default: the next free one]
    #[arg(long)]
    pub id: Option<CaseId>,
    /// Use a built-in solver's stages instead of Python files
    #[arg(long, value_name = "NAME")]
    pub solver: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Import {
    /// The mechanism's name, such as off-by-one; it also names the folder
    pub name: String,
    /// The function that has the bug, or Class.method; with --repo, FILE:FUNCTION
    #[arg(long, value_name = "FUNCTION")]
    pub entry: String,
    /// The Python file with the bug
    #[arg(long, value_name = "FILE", required_unless_present = "repo", requires = "fixed")]
    pub broken: Option<PathBuf>,
    /// The same file, repaired
    #[arg(long, value_name = "FILE", requires = "broken")]
    pub fixed: Option<PathBuf>,
    /// The same file with a fix that was really tried, and did not work
    #[arg(long, value_name = "FILE", requires = "broken")]
    pub attempt: Option<PathBuf>,
    /// A git repository, in place of the files
    #[arg(long, value_name = "DIR", requires = "commit", conflicts_with_all = ["broken", "fixed", "attempt"])]
    pub repo: Option<PathBuf>,
    /// The commit that fixed the bug
    #[arg(long, value_name = "REV", requires = "repo")]
    pub commit: Option<String>,
    /// A file of doctest examples, for objects and sequences of calls
    #[arg(long, value_name = "FILE")]
    pub examples: Option<PathBuf>,
    /// The case's ID [default: the next free one]
    #[arg(long)]
    pub id: Option<CaseId>,
    /// The command that runs the tests, after `--`
    #[arg(last = true, value_name = "TEST COMMAND")]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Serve {
    /// The case to show: an ID, a mechanism's name or folder, or a record file
    #[arg(value_name = "ID, NAME or PATH")]
    pub target: Option<PathBuf>,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 4000)]
    pub port: u16,
    /// Open the page in a browser
    #[arg(long)]
    pub open: bool,
    /// Look for changes twice a second; needed on network drives and in Windows folders under WSL
    #[arg(long)]
    pub poll: bool,
    /// Serve under this URL's path; overrides `base_url` in casebook.toml
    #[arg(long, value_name = "URL")]
    pub base_url: Option<BaseUrl>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Theme {
    /// The files to write [default: all]
    #[arg(value_name = "FILE")]
    pub files: Vec<String>,
    /// Name the files, and write none
    #[arg(long, conflicts_with = "files")]
    pub list: bool,
    /// The site's folder [default: the one that you are in]
    #[arg(long, value_name = "DIR", default_value = ".", hide_default_value = true)]
    pub root: PathBuf,
}

#[derive(Args)]
pub struct Export {
    /// Where to write [default: dataset/ or dataset-members/ under the root]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The edition to export
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub edition: Edition,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Publish {
    /// A folder, an s3://bucket/prefix URL, or a name from casebook.toml
    pub target: String,
    /// Say what would change, and change nothing at the target
    #[arg(long)]
    pub dry_run: bool,
    /// The edition to publish; `member` needs a target with `private = true`
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub edition: Edition,
    /// The site's address; overrides `base_url` in casebook.toml
    #[arg(long, value_name = "URL")]
    pub base_url: Option<BaseUrl>,
    /// Leave out the search index and the search box
    #[arg(long)]
    pub no_search: bool,
    /// Confirm making withheld repairs public, when the case that gated them is gone or `max_opened_repairs` is exceeded
    #[arg(long)]
    pub allow_opening: bool,
    /// Confirm removing more cases than the target's `max_removed_cases`
    #[arg(long)]
    pub allow_removals: bool,
    /// Confirm overwriting files that Casebook did not put there
    #[arg(long)]
    pub allow_overwrites: bool,
    /// On a git target, replace the branch's history with a single commit
    #[arg(long)]
    pub no_history: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Members {
    #[command(subcommand)]
    pub action: MemberAction,
    /// The site's folder [default: the one that you are in]
    #[arg(long, global = true, value_name = "DIR", default_value = ".", hide_default_value = true)]
    pub root: PathBuf,
    /// The site's address, for the printed link; overrides `base_url` in casebook.toml
    #[arg(long, global = true, value_name = "URL")]
    pub base_url: Option<BaseUrl>,
}

#[derive(Subcommand)]
pub enum MemberAction {
    /// Add a member, and print their invitation link
    Add(MemberName),
    /// Print every member's name
    List,
    /// Print a member's link again
    Link(MemberName),
    /// Remove a member; their link stops working with the next publish
    Remove(MemberName),
    /// End a member's leaked link, and print their new one
    Relink(MemberName),
    /// Encrypt everything under a new key, after an edit or a merge has dropped a member from the list
    Reseal,
    /// Replace a lost or leaked site key, which ends every link
    Rekey,
}

#[derive(Args)]
pub struct MemberName {
    /// The member's name
    // An unquoted name is several arguments, and clap's error for extra ones would print part of
    // it.
    #[arg(value_name = "NAME", required = true)]
    words: Vec<String>,
}

impl MemberName {
    pub fn joined(&self) -> String {
        self.words.join(" ")
    }
}
