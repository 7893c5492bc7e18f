//! The receipt, `.casebook-published`: a publish target's list of the files that Casebook put
//! there. It is defined here so that member output can stay out of a public target.
//!
//! A header line, `casebook-publish 2 EDITION`, then `gate FAMILY HOLDER…` per gated mechanism, then
//! `DIGEST HEADERS WITHHELD PATH` per file, with `-` for the first two while an upload is pending.
//! A site that has had members has a line `epochs EPOCH…` before its gates. Version 1 has neither.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use clap::ValueEnum;

use crate::model::{Digest, Edition, Kind, Problem, Result};
use crate::system::files;

pub const NAME: &str = ".casebook-published";
const HEADER: &str = "casebook-publish 2 ";
const VERSION_1_HEADER: &str = "casebook-publish 1 ";
const GATE: &str = "gate";
const EPOCHS: &str = "epochs";
const EXPOSED: &str = " exposed";

#[derive(Default)]
pub struct Receipt<'r> {
    pub edition: Edition,
    /// Whether the target's history holds something that is now withheld.
    pub exposed: bool,
    /// The epoch of each key that the site has been sealed under, oldest first.
    pub epochs: Vec<Tag>,
    pub gates: GatedFamilies,
    pub files: BTreeMap<&'r str, PublishedFile>,
}

/// Maps each family whose repair is withheld to the cases whose markers withhold it.
pub type GatedFamilies = BTreeMap<Tag, BTreeSet<Tag>>;

/// A short hash of a name. A receipt is public, and the case that holds a marker may not be.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tag(u64);

impl Tag {
    pub fn of(name: &str) -> Self {
        Self(Digest::sha256(name).0.first_chunk().copied().map_or(0, u64::from_be_bytes))
    }
}

/// What a receipt records about one file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PublishedFile {
    pub state: UploadState,
    pub withheld: Withheld,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UploadState {
    /// The upload has not finished: the path is ours, and may hold anything or nothing.
    Pending,
    Sent {
        digest: Digest,
        headers: u32,
    },
}

/// How much a case's page withholds, least first. If it rises, the target's history holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Withheld {
    /// This many fields, and not the repair.
    Fields(u32),
    /// This many fields, the repair's own among them.
    Repair { fields: u32 },
    /// The case is withdrawn.
    Everything,
}

impl Withheld {
    pub const NOTHING: Self = Self::Fields(0);
    /// The number added to the stored count of fields when the repair is among them.
    const REPAIR_OFFSET: u32 = 1 << 20;

    pub fn includes_repair(self) -> bool {
        !matches!(self, Self::Fields(_))
    }

    fn from_number(number: u32) -> Self {
        match number {
            u32::MAX => Self::Everything,
            Self::REPAIR_OFFSET.. => Self::Repair { fields: number - Self::REPAIR_OFFSET },
            _ => Self::Fields(number),
        }
    }

    fn to_number(self) -> u32 {
        match self {
            Self::Fields(fields) => fields,
            Self::Repair { fields } => fields.saturating_add(Self::REPAIR_OFFSET),
            Self::Everything => u32::MAX,
        }
    }
}

impl<'r> Receipt<'r> {
    pub fn parse(bytes: &'r [u8]) -> Result<Self> {
        str::from_utf8(bytes).ok().and_then(Self::from_text).ok_or_else(|| {
            let message = format!("the target's {NAME} is damaged, or comes from a later Casebook");
            Problem::error(Kind::Target, message)
                .remedy("remove it and the site's `cases` folder from the target, and publish with --allow-overwrites")
        })
    }

    fn from_text(text: &'r str) -> Option<Self> {
        let mut lines = text.strip_suffix('\n')?.lines().peekable();
        let header = lines.next()?;
        let epochs =
            lines.next_if(|line| line.starts_with(EPOCHS)).map_or(Some(Vec::new()), parse_tags)?;
        let gates = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(GATE)));
        Some(Self {
            edition: parse_edition(header)?,
            exposed: header.ends_with(EXPOSED),
            epochs,
            gates: gates.map(parse_gate).collect::<Option<_>>()?,
            files: lines.map(parse_file).collect::<Option<_>>()?,
        })
    }

    pub fn has_files_under(&self, folder: &str) -> bool {
        self.files.keys().any(|path| files::folders_of(path).any(|own| own == folder))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let exposed = if self.exposed { EXPOSED } else { "" };
        let mut text = format!("{HEADER}{}{exposed}\n", self.edition.name()).into_bytes();
        let mut write_tags = |name: &str, tags: &mut dyn Iterator<Item = &Tag>| {
            let tags: String = tags.map(|Tag(tag)| format!(" {tag:016x}")).collect();
            let _ = writeln!(text, "{name}{tags}");
        };
        if !self.epochs.is_empty() {
            write_tags(EPOCHS, &mut self.epochs.iter());
        }
        for (family, cases) in &self.gates {
            write_tags(GATE, &mut [family].into_iter().chain(cases));
        }
        for (path, delivery) in &self.files {
            let withheld = delivery.withheld.to_number();
            let _ = match delivery.state {
                UploadState::Pending => writeln!(text, "- - {withheld} {path}"),
                UploadState::Sent { digest, headers } => {
                    writeln!(text, "{digest} {headers:x} {withheld} {path}")
                }
            };
        }
        text
    }
}

fn parse_gate(line: &str) -> Option<(Tag, BTreeSet<Tag>)> {
    let tags = parse_tags(line)?;
    let (family, cases) = tags.split_first()?;
    Some((*family, cases.iter().copied().collect()))
}

/// Parses the tags that follow a line's first word.
fn parse_tags(line: &str) -> Option<Vec<Tag>> {
    line.split(' ').skip(1).map(|word| u64::from_str_radix(word, 16).ok().map(Tag)).collect()
}

fn parse_file(line: &str) -> Option<(&str, PublishedFile)> {
    let mut words = line.splitn(4, ' ');
    let state = match (words.next()?, words.next()?) {
        ("-", "-") => UploadState::Pending,
        (digest, headers) => UploadState::Sent {
            digest: Digest::parse(digest)?,
            headers: u32::from_str_radix(headers, 16).ok()?,
        },
    };
    let withheld = Withheld::from_number(words.next()?.parse().ok()?);
    let path = words.next().filter(|path| files::is_plain_path(path))?;
    Some((path, PublishedFile { state, withheld }))
}

pub(super) fn parse_edition(header: &str) -> Option<Edition> {
    let rest = header.strip_prefix(HEADER).or_else(|| header.strip_prefix(VERSION_1_HEADER))?;
    Edition::from_str(rest.trim_end_matches(EXPOSED), false).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn withheld_round_trips_and_keeps_its_order() {
        let rising = [
            (Withheld::NOTHING, 0),
            (Withheld::Fields(9), 9),
            (Withheld::Repair { fields: 4 }, 1_048_580),
            (Withheld::Repair { fields: 5 }, 1_048_581),
            (Withheld::Everything, 4_294_967_295),
        ];
        assert!(rising.is_sorted_by_key(|(withheld, _)| *withheld));
        for (withheld, number) in rising {
            assert_eq!((withheld.to_number(), Withheld::from_number(number)), (number, withheld));
        }
    }
}
