//! The list that a target holds of the files that Casebook put there.
//!
//! A header line, `casebook-publish 1 EDITION`, then `DIGEST HEADERS WITHHELD PATH` per file, with
//! `-` for the first two while an upload is pending.

use std::collections::BTreeMap;
use std::io::Write;

use clap::ValueEnum;

use crate::digest::Digest;
use crate::edition::Edition;
use crate::files;
use crate::problem::{Problem, Result};

pub const NAME: &str = ".casebook-published";
const HEADER: &str = "casebook-publish 1";
const EXPOSED: &str = " exposed";

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// The path is ours, and may hold anything or nothing.
    Pending,
    Sent {
        digest: Digest,
        headers: u32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub state: State,
    /// For a case's page, how many fields were withheld, plus [`Self::REPAIR`] if the repair was.
    /// A rise means that history holds a secret.
    pub withheld: u32,
}

impl Entry {
    pub const REPAIR: u32 = 1 << 20;
    pub const ALL_WITHHELD: u32 = u32::MAX;
}

#[derive(Default)]
pub struct Manifest<'m> {
    pub edition: Edition,
    /// Whether the target's history holds something that is now withheld.
    pub exposed: bool,
    pub files: BTreeMap<&'m str, Entry>,
}

impl<'m> Manifest<'m> {
    pub fn parse(bytes: &'m [u8]) -> Result<Self> {
        Self::of(bytes).ok_or_else(|| {
            Problem::new(format!("the target's {NAME} is damaged, or comes from a later Casebook"))
                .remedy("remove it and the site's `cases` folder from the target, and publish with --allow-overwrites")
        })
    }

    fn of(bytes: &'m [u8]) -> Option<Self> {
        let mut lines = std::str::from_utf8(bytes).ok()?.strip_suffix('\n')?.lines();
        let header = lines.next()?.strip_prefix(HEADER)?.strip_prefix(' ')?;
        let file = |line: &'m str| {
            let mut words = line.splitn(4, ' ');
            let state = match (words.next()?, words.next()?) {
                ("-", "-") => State::Pending,
                (digest, headers) => State::Sent {
                    digest: Digest::parse(digest)?,
                    headers: u32::from_str_radix(headers, 16).ok()?,
                },
            };
            let withheld = words.next()?.parse().ok()?;
            Some((
                words.next().filter(|path| files::is_plain_path(path))?,
                Entry { state, withheld },
            ))
        };
        let edition = Edition::from_str(header.trim_end_matches(EXPOSED), false).ok()?;
        Some(Self {
            edition,
            exposed: header.ends_with(EXPOSED),
            files: lines.map(file).collect::<Option<_>>()?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = format!(
            "{HEADER} {}{}\n",
            self.edition.name(),
            if self.exposed { EXPOSED } else { "" }
        )
        .into_bytes();
        for (path, Entry { state, withheld }) in &self.files {
            let _ = match state {
                State::Pending => writeln!(text, "- - {withheld} {path}"),
                State::Sent { digest, headers } => {
                    writeln!(text, "{digest} {headers:x} {withheld} {path}")
                }
            };
        }
        text
    }
}
