//! A git branch as a target. A publish is one commit, made in a bare repository under `.casebook/`,
//! so the user's own work tree, index and branches are never touched.

mod repository;

pub use repository::Repository;

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Destination, Difference, Nested, Remote};
use crate::console::Progress;
use crate::model::{Digest, Edition, Kind, Problem, Result};
use crate::output::placement;
use crate::output::receipt::{self, Receipt};
use crate::site::{CASES, Site, TargetSettings};
use crate::system::files;
use crate::system::git::{Git, without_password};

const USUAL_BRANCH: &str = "gh-pages";
/// In the store: the branch as fetched, and the commit to push.
const FETCHED: &str = "refs/casebook/fetched";
const NEXT: &str = "refs/casebook/next";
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

#[derive(Clone, Copy)]
enum ObjectFormat {
    Sha1,
    Sha256,
}

impl ObjectFormat {
    fn of_object(id: &str) -> Self {
        if Digest::parse(id).is_some() { Self::Sha256 } else { Self::Sha1 }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Sha1 => "sha1",
            Self::Sha256 => "sha256",
        }
    }
}

pub struct Branch {
    home: PathBuf,
    /// The start of a store's path. There is one for each object format.
    stores: PathBuf,
    /// The remote's, whatever git is configured to prefer.
    format: ObjectFormat,
    /// An empty remote does not tell.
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
        let (home, branch) = (site.home(), settings.branch.as_deref().unwrap_or(USUAL_BRANCH));
        Git::around(&home).run(&["--version"])?;
        let reference = format!("refs/heads/{branch}");
        Git::around(&home)
            .run(&["check-ref-format", &reference])
            .map_err(|_| Problem::error(Kind::Target, format!("`{branch}` is no branch name")))?;
        let remote = repository::url(site, remote);
        let name = Digest::key(&(without_password(&remote), branch)).short();
        Ok(Self {
            stores: files::resolve(site.cache()).join(format!("git-{name}")),
            format: ObjectFormat::Sha1,
            is_format_known: false,
            home,
            remote,
            reference,
            edition,
            history,
            head: None,
        })
    }

    fn store(&self) -> PathBuf {
        self.stores.with_extension(self.format.name())
    }

    fn git(&self) -> Git {
        Git::in_store(&self.home, &self.store(), &self.remote)
    }

    fn use_store(&mut self, format: ObjectFormat) -> Result<()> {
        self.format = format;
        let store = self.store();
        // The store is only a cache, and a killed git leaves locks in it.
        if LOCKS.iter().any(|lock| store.join(lock).exists()) {
            let _ = std::fs::remove_dir_all(&store);
        }
        std::fs::create_dir_all(&store)
            .map_err(|error| Problem::io("make this folder", &store, &error))?;
        let format = format!("--object-format={}", format.name());
        self.git().run(&["init", "--quiet", "--bare", "--template=", &format]).map(drop)
    }

    fn fetch(&mut self) -> Result<Option<String>> {
        self.use_store(ObjectFormat::Sha1)?;
        let listed = self.git().text(&["ls-remote", "--heads", "target"])?;
        let mut branches = listed.lines().filter_map(|line| line.split_once('\t')).peekable();
        if let Some((commit, _)) = branches.peek() {
            self.use_store(ObjectFormat::of_object(commit))?;
            self.is_format_known = true;
        }
        let branches: Vec<_> = branches.map(|(_, reference)| reference).collect();
        let usual = format!("refs/heads/{USUAL_BRANCH}");
        if self.edition == Edition::Member && usual != self.reference && branches.contains(&&*usual)
        {
            self.refuse_public_branch(&usual)?;
        }
        branches.contains(&&*self.reference).then(|| self.fetch_branch(&self.reference)).transpose()
    }

    /// Returns its commit.
    fn fetch_branch(&self, reference: &str) -> Result<String> {
        let refspec = format!("+{reference}:{FETCHED}");
        let quietly =
            ["--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"];
        self.git().run(&[&["fetch"], &quietly[..], &["target", &refspec]].concat())?;
        self.git().text(&["rev-parse", FETCHED])
    }

    fn read(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        self.git().run(&["cat-file", "blob", &format!("{commit}:{path}")])
    }

    fn refuse_public_branch(&self, reference: &str) -> Result<()> {
        let receipt = self.read(&self.fetch_branch(reference)?, receipt::NAME).unwrap_or_default();
        if placement::listed_edition(&receipt) == Some(Edition::Public) {
            let problem = Problem::error(
                Kind::Target,
                format!("{reference} of this repository holds the public edition"),
            );
            return Err(problem.remedy("give the member edition a repository of its own"));
        }
        Ok(())
    }

    fn import(&self, difference: &Difference) -> Result<()> {
        self.git().feed(&["fast-import", "--quiet", "--force", "--done"], |out| {
            self.commit(difference, out)
        })
    }

    /// It holds only if the branch is still where it was found.
    fn push(&self) -> Result<()> {
        let (reference, head) = (&self.reference, self.head.as_deref().unwrap_or_default());
        let lease = format!("--force-with-lease={reference}:{head}");
        let pushed =
            self.git().run(&["push", "--quiet", &lease, "target", &format!("{NEXT}:{reference}")]);
        pushed.map(drop).map_err(|problem| problem.remedy("the branch is as it was; publish again"))
    }

    /// The stream that `git fast-import` makes the commit from. The outer error is ours.
    fn commit(&self, difference: &Difference, out: &mut dyn Write) -> Result<io::Result<()>> {
        let mut opening = self.commit_header(difference)?;
        opening.extend(difference.removed.iter().map(|path| format!("D {}\n", quoted(path))));
        let mut written = out.write_all(opening.as_bytes());
        let progress = Progress::start("Committing", difference.to_send().count() as u64);
        for upload in difference.to_send() {
            let bytes = upload.bytes()?;
            written = written.and_then(|()| write_file(upload.path, &bytes, out));
            progress.advance(1);
        }
        let exposed = self.history == History::Keep && difference.exposes();
        let receipt = Receipt { exposed, ..difference.final_receipt() };
        Ok(written.and_then(|()| {
            write_file(receipt::NAME, &receipt.to_bytes(), out)?;
            out.write_all(b"\ndone\n")?;
            out.flush()
        }))
    }

    fn commit_header(&self, difference: &Difference) -> Result<String> {
        let known = Git::around(&self.home).text(&["var", "GIT_COMMITTER_IDENT"]);
        let committer = known.unwrap_or_else(|_| {
            format!("Casebook <casebook@localhost> {} +0000", jiff::Timestamp::now().as_second())
        });
        let message = format!(
            "Publish the site: {} added, {} changed, {} removed\n",
            difference.added.len(),
            difference.changed.len(),
            difference.removed.len()
        );
        let start = match (&self.head, self.history) {
            (None, _) => String::new(),
            (Some(head), History::Keep) => format!("from {head}\n"),
            // No parent, and still the files that are not ours.
            (Some(head), History::Replace) => {
                let tree = self.git().text(&["rev-parse", &format!("{head}^{{tree}}")])?;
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

/// A path has no backslash or control character, so only its quotes need escaping.
fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('"', "\\\""))
}

impl Destination for Branch {
    fn inspect(&mut self) -> Result<Remote> {
        self.head = self.fetch()?;
        let Some(head) = &self.head else { return Ok(Remote::default()) };
        let listing = self.git().run(&["ls-tree", "-r", "-l", "-z", head])?;
        let file = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            Some((path.to_owned(), facts.rsplit(' ').next()?.parse().unwrap_or(u64::MAX)))
        };
        let mut remote = Remote {
            sizes: String::from_utf8_lossy(&listing).split('\0').filter_map(file).collect(),
            ..Remote::default()
        };
        if remote.sizes.keys().any(|path| path.contains(&format!("{CASES}/"))) {
            let problem = Problem::error(
                Kind::Target,
                format!("{} holds a site's source, withheld repairs and all", self.reference),
            );
            return Err(problem.remedy("publish to a branch of its own, such as gh-pages"));
        }
        if remote.sizes.contains_key(receipt::NAME) {
            remote.receipt = Some(self.read(head, receipt::NAME)?);
        }
        remote.nested = Nested::find(&remote, |list| self.read(head, list).map(Some))?;
        Ok(remote)
    }

    fn apply(&mut self, difference: &Difference) -> Result<()> {
        if difference.is_empty() && self.history == History::Keep {
            return Ok(());
        }
        self.import(difference)?;
        match self.push() {
            Err(first_failure) if !self.is_format_known => {
                self.use_store(ObjectFormat::Sha256)?;
                self.import(difference)?;
                self.push().map_err(|_| first_failure)
            }
            pushed => pushed,
        }
    }
}
