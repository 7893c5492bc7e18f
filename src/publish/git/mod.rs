//! Publishes to a git branch. A publish is one commit, made in a bare repository under
//! `.casebook/`, so the user's own work tree, index and branches are never touched.

mod repository;

pub use repository::Repository;

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Destination, NestedSite, PublishPlan, Remote, target_error};
use crate::console::Progress;
use crate::model::{Digest, Edition, Problem, Result};
use crate::output::placement;
use crate::output::receipt::{self, Receipt};
use crate::site::{CASES, Site, TargetSettings};
use crate::system::files;
use crate::system::git::{Git, without_password};

const DEFAULT_BRANCH: &str = "gh-pages";
/// The bare repository's reference to the branch as fetched.
const FETCHED: &str = "refs/casebook/fetched";
/// The bare repository's reference to the commit to push.
const NEXT: &str = "refs/casebook/next";
const SHA1: &str = "sha1";
const SHA256: &str = "sha256";
const LOCKS: [&str; 5] = [
    "shallow.lock",
    "config.lock",
    "HEAD.lock",
    "refs/casebook/next.lock",
    "refs/casebook/fetched.lock",
];

/// What becomes of the branch's earlier commits.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    Keep,
    Replace,
}

pub struct Branch {
    home: PathBuf,
    /// The bare repository's path, less the extension that names its object format.
    bare_repo_stem: PathBuf,
    /// The remote's object format, whichever git is configured to prefer.
    format: &'static str,
    /// False if the remote is empty, and so does not show its format.
    is_format_known: bool,
    remote: String,
    reference: String,
    edition: Edition,
    history: History,
    /// The branch's commit, if the branch exists.
    head: Option<String>,
}

impl Branch {
    pub fn open(
        site: &Site,
        remote: &str,
        settings: &TargetSettings,
        edition: Edition,
        history: History,
    ) -> Result<Self> {
        let (home, branch) =
            (site.absolute_root(), settings.branch.as_deref().unwrap_or(DEFAULT_BRANCH));
        Git::at(&home).run(&["--version"])?;
        let reference = format!("refs/heads/{branch}");
        Git::at(&home)
            .run(&["check-ref-format", &reference])
            .map_err(|_| target_error(format!("`{branch}` is no branch name")))?;
        let remote = repository::url(site, remote);
        let name = Digest::key(&(without_password(&remote), branch)).short();
        Ok(Self {
            bare_repo_stem: files::resolve(site.cache()).join(format!("git-{name}")),
            format: SHA1,
            is_format_known: false,
            home,
            remote,
            reference,
            edition,
            history,
            head: None,
        })
    }

    fn bare_repo(&self) -> PathBuf {
        self.bare_repo_stem.with_extension(self.format)
    }

    fn git(&self) -> Git {
        Git::in_bare_repo(&self.home, &self.bare_repo(), &self.remote)
    }

    /// Switches to the bare repository for `format`, creating it if needed.
    fn use_bare_repo(&mut self, format: &'static str) -> Result<()> {
        self.format = format;
        let bare_repo = self.bare_repo();
        // A killed git leaves locks behind. The repository is only a cache, so start again.
        if LOCKS.iter().any(|lock| bare_repo.join(lock).exists()) {
            let _ = std::fs::remove_dir_all(&bare_repo);
        }
        std::fs::create_dir_all(&bare_repo)
            .map_err(|error| Problem::io("make this folder", &bare_repo, &error))?;
        let format = format!("--object-format={format}");
        self.git().run(&["init", "--quiet", "--bare", "--template=", &format]).map(drop)
    }

    /// Fetches the branch and returns its commit, or `None` if it does not exist.
    fn fetch(&mut self) -> Result<Option<String>> {
        self.use_bare_repo(SHA1)?;
        let listed = self.git().run_text(&["ls-remote", "--heads", "target"])?;
        let mut branches = listed.lines().filter_map(|line| line.split_once('\t')).peekable();
        if let Some((commit, _)) = branches.peek() {
            self.use_bare_repo(if Digest::parse(commit).is_some() { SHA256 } else { SHA1 })?;
            self.is_format_known = true;
        }
        let branches: Vec<_> = branches.map(|(_, reference)| reference).collect();
        let default = &*format!("refs/heads/{DEFAULT_BRANCH}");
        let has_other_site = default != self.reference && branches.contains(&default);
        if self.edition == Edition::Member && has_other_site {
            self.refuse_public_branch(default)?;
        }
        branches.contains(&&*self.reference).then(|| self.fetch_branch(&self.reference)).transpose()
    }

    /// Fetches `reference` without its history, and returns its commit.
    fn fetch_branch(&self, reference: &str) -> Result<String> {
        let refspec = format!("+{reference}:{FETCHED}");
        let flags = ["--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"];
        self.git().run(&[&["fetch"], &flags[..], &["target", &refspec]].concat())?;
        self.git().run_text(&["rev-parse", FETCHED])
    }

    fn read(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        self.git().run(&["cat-file", "blob", &format!("{commit}:{path}")])
    }

    fn refuse_public_branch(&self, reference: &str) -> Result<()> {
        let receipt = self.read(&self.fetch_branch(reference)?, receipt::NAME).unwrap_or_default();
        if placement::listed_edition(&receipt) == Some(Edition::Public) {
            let message = format!("{reference} of this repository holds the public edition");
            return Err(
                target_error(message).remedy("give the member edition a repository of its own")
            );
        }
        Ok(())
    }

    fn import(&self, plan: &PublishPlan) -> Result<()> {
        let arguments = ["fast-import", "--quiet", "--force", "--done"];
        self.git().run_with_input(&arguments, |out| self.write_commit(plan, out))
    }

    /// Pushes the new commit, unless the branch has moved since it was fetched.
    fn push(&self) -> Result<()> {
        let (reference, head) = (&self.reference, self.head.as_deref().unwrap_or_default());
        let lease = format!("--force-with-lease={reference}:{head}");
        let pushed =
            self.git().run(&["push", "--quiet", &lease, "target", &format!("{NEXT}:{reference}")]);
        pushed.map(drop).map_err(|problem| problem.remedy("the branch is as it was; publish again"))
    }

    /// Writes the commit as a `git fast-import` stream. The inner error is the pipe's.
    fn write_commit(&self, plan: &PublishPlan, out: &mut dyn Write) -> Result<io::Result<()>> {
        let mut header = self.commit_header(plan)?;
        header.extend(plan.removed.iter().map(|path| format!("D {}\n", quoted(path))));
        let mut written = out.write_all(header.as_bytes());
        let progress = Progress::start("Committing", plan.to_send().count() as u64);
        for upload in plan.to_send() {
            let bytes = upload.bytes()?;
            written = written.and_then(|()| write_file(upload.path, &bytes, out));
            progress.advance(1);
        }
        let exposed = self.history == History::Keep && plan.history_has_withheld();
        let receipt = Receipt { exposed, ..plan.final_receipt() };
        Ok(written.and_then(|()| {
            write_file(receipt::NAME, &receipt.to_bytes(), out)?;
            out.write_all(b"\ndone\n")?;
            out.flush()
        }))
    }

    fn commit_header(&self, plan: &PublishPlan) -> Result<String> {
        let identity = Git::at(&self.home).run_text(&["var", "GIT_COMMITTER_IDENT"]);
        let committer = identity.unwrap_or_else(|_| {
            format!("Casebook <casebook@localhost> {} +0000", jiff::Timestamp::now().as_second())
        });
        let [added, changed, removed] = [plan.added.len(), plan.changed.len(), plan.removed.len()];
        let message =
            format!("Publish the site: {added} added, {changed} changed, {removed} removed\n");
        let start = match (&self.head, self.history) {
            (None, _) => String::new(),
            (Some(head), History::Keep) => format!("from {head}\n"),
            // A commit with no parent that starts from the old tree, to keep other people's files.
            (Some(head), History::Replace) => {
                let tree = self.git().run_text(&["rev-parse", &format!("{head}^{{tree}}")])?;
                format!("M 040000 {tree} \"\"\n")
            }
        };
        let length = message.len();
        Ok(format!(
            "reset {NEXT}\ncommit {NEXT}\ncommitter {committer}\ndata {length}\n{message}{start}"
        ))
    }
}

fn write_file(path: &str, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "M 100644 inline {}\ndata {}", quoted(path), bytes.len())?;
    out.write_all(bytes)
}

/// Quotes a path for `git fast-import`. Paths have no backslash or control character to escape.
fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('"', "\\\""))
}

impl Destination for Branch {
    fn inspect(&mut self) -> Result<Remote> {
        self.head = self.fetch()?;
        let Some(head) = &self.head else { return Ok(Remote::default()) };
        let listing = self.git().run(&["ls-tree", "-r", "-l", "-z", head])?;
        let file = |line: &str| {
            let (metadata, path) = line.split_once('\t')?;
            Some((path.to_owned(), metadata.rsplit(' ').next()?.parse().unwrap_or(u64::MAX)))
        };
        let mut remote = Remote {
            sizes: String::from_utf8_lossy(&listing).split('\0').filter_map(file).collect(),
            ..Remote::default()
        };
        if remote.sizes.keys().any(|path| path.contains(&format!("{CASES}/"))) {
            let message =
                format!("{} holds a site's source, withheld repairs and all", self.reference);
            return Err(
                target_error(message).remedy("publish to a branch of its own, such as gh-pages")
            );
        }
        if remote.sizes.contains_key(receipt::NAME) {
            remote.receipt = Some(self.read(head, receipt::NAME)?);
        }
        remote.nested = NestedSite::find(&remote, |list| self.read(head, list).map(Some))?;
        Ok(remote)
    }

    fn apply(&mut self, plan: &PublishPlan) -> Result<()> {
        if plan.is_empty() && self.history == History::Keep {
            return Ok(());
        }
        self.import(plan)?;
        match self.push() {
            Err(first_failure) if !self.is_format_known => {
                self.use_bare_repo(SHA256)?;
                self.import(plan)?;
                self.push().map_err(|_| first_failure)
            }
            pushed => pushed,
        }
    }
}
