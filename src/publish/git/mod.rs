//! A git branch as a target. A publish is one commit, made in a bare repository under `.casebook/`,
//! so the user's own work tree, index and branches are never touched.

mod command;

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Destination, Difference, Remote};
use crate::console::Progress;
use crate::model::{Digest, Kind, Problem, Result};
use crate::output::receipt::{self, Receipt};
use crate::site::{CACHE, CASES, Site, TargetSettings};
use command::Git;

/// In the store: the branch as fetched, and the commit to push.
const FETCHED: &str = "refs/casebook/fetched";
const NEXT: &str = "refs/casebook/next";

/// What becomes of the branch's earlier commits.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    Keep,
    Replace,
}

pub struct Branch {
    home: PathBuf,
    store: PathBuf,
    remote: String,
    reference: String,
    history: History,
    /// The branch's commit, if the branch exists.
    head: Option<String>,
}

impl Branch {
    pub fn open(
        site: &Site,
        remote: &str,
        settings: &TargetSettings,
        history: History,
    ) -> Result<Self> {
        let (home, branch) = (site.home(), settings.branch.as_deref().unwrap_or("gh-pages"));
        Git::around(&home).run(&["--version"])?;
        let reference = format!("refs/heads/{branch}");
        Git::around(&home)
            .run(&["check-ref-format", &reference])
            .map_err(|_| Problem::error(Kind::Target, format!("`{branch}` is no branch name")))?;
        let remote = Git::around(&home)
            .text(&["remote", "get-url", "--push", "--", remote])
            .unwrap_or_else(|_| remote.into());
        let name = Digest::key(&(command::without_password(&remote), branch)).short();
        Ok(Self {
            store: home.join(CACHE).join(format!("git-{name}")),
            home,
            remote,
            reference,
            history,
            head: None,
        })
    }

    fn git(&self) -> Git {
        Git::in_store(&self.home, &self.store, &self.remote)
    }

    fn fetch(&self) -> Result<Option<String>> {
        std::fs::create_dir_all(&self.store)
            .map_err(|error| Problem::io("make this folder", &self.store, &error))?;
        self.git().run(&["init", "--quiet", "--bare", "--template="])?;
        let listed = self.git().text(&["ls-remote", "target", &self.reference])?;
        if !listed.lines().any(|line| line.split('\t').nth(1) == Some(&self.reference)) {
            return Ok(None);
        }
        let refspec = format!("+{}:{FETCHED}", self.reference);
        self.git().run(&[
            "fetch",
            "--quiet",
            "--depth=1",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "target",
            &refspec,
        ])?;
        self.git().text(&["rev-parse", FETCHED]).map(Some)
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
        // The store is only a cache, and a killed git leaves locks in it.
        let locks = [
            "shallow.lock",
            "config.lock",
            "HEAD.lock",
            "refs/casebook/next.lock",
            "refs/casebook/fetched.lock",
        ];
        if locks.iter().any(|lock| self.store.join(lock).exists()) {
            let _ = std::fs::remove_dir_all(&self.store);
        }
        self.head = self.fetch()?;
        let Some(head) = &self.head else { return Ok(Remote::default()) };
        let listing = self.git().run(&["ls-tree", "-r", "-l", "-z", head])?;
        let file = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            Some((path.to_owned(), facts.rsplit(' ').next()?.parse().unwrap_or(u64::MAX)))
        };
        let mut remote = Remote {
            sizes: String::from_utf8_lossy(&listing).split('\0').filter_map(file).collect(),
            receipt: None,
        };
        if remote.sizes.keys().any(|path| path.contains(&format!("{CASES}/"))) {
            let problem = Problem::error(
                Kind::Target,
                format!("{} holds a site's source, withheld repairs and all", self.reference),
            );
            return Err(problem.remedy("publish to a branch of its own, such as gh-pages"));
        }
        if remote.sizes.contains_key(receipt::NAME) {
            remote.receipt = Some(self.git().run(&[
                "cat-file",
                "blob",
                &format!("{head}:{}", receipt::NAME),
            ])?);
        }
        Ok(remote)
    }

    fn apply(&mut self, difference: &Difference) -> Result<()> {
        if difference.is_empty() && self.history == History::Keep {
            return Ok(());
        }
        self.git().feed(&["fast-import", "--quiet", "--force", "--done"], |out| {
            self.commit(difference, out)
        })?;
        // The push holds only if the branch is still where it was found.
        let lease = format!(
            "--force-with-lease={}:{}",
            self.reference,
            self.head.as_deref().unwrap_or_default()
        );
        let pushed = self.git().run(&[
            "push",
            "--quiet",
            &lease,
            "target",
            &format!("{NEXT}:{}", self.reference),
        ]);
        pushed.map(drop).map_err(|problem| problem.remedy("the branch is as it was; publish again"))
    }
}
