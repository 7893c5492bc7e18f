//! Finds the site's hidden checks in a text.
//!
//! The index has a few clues for each mechanism, and its checks are loaded only once one turns up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use rayon::prelude::*;

use crate::edition::copies::{CheckPattern, squeezed};
use crate::load;
use crate::load::hidden::HiddenFolder;
use crate::load::hidden::text::HiddenText;
use crate::model::{Clue, Entry, Hidden, Kind, Problem, Result};

pub struct HiddenChecks<'a> {
    folder: &'a HiddenFolder,
    /// One pattern for each group.
    clues: AhoCorasick,
    groups: Vec<Group<'a>>,
}

/// The checks that share a clue.
struct Group<'a> {
    clue: Clue,
    cases: Vec<&'a Entry>,
    patterns: OnceLock<Result<AhoCorasick>>,
}

impl<'a> HiddenChecks<'a> {
    pub fn new(entries: &'a [Arc<Entry>], folder: &'a HiddenFolder) -> Result<Self> {
        let mut cases: BTreeMap<Clue, Vec<&Entry>> = BTreeMap::new();
        let mut seen_files = HashSet::default();
        for entry in entries {
            let finding = &entry.finding;
            let Some(summary) = finding.summary() else { continue };
            if finding.hidden_file.is_none_or(|file| seen_files.insert(file)) {
                for &clue in &summary.traces.check_clues {
                    cases.entry(clue).or_default().push(entry);
                }
            }
        }
        let clues = automaton(cases.keys())?;
        let group = |(clue, cases)| Group { clue, cases, patterns: OnceLock::new() };
        Ok(Self { folder, clues, groups: cases.into_iter().map(group).collect() })
    }

    /// Tells whether the text holds any of them.
    pub fn are_in(&self, text: &[u8]) -> Result<bool> {
        let squeezed = if self.groups.is_empty() { Vec::new() } else { squeezed(text) };
        let found = self.clues.find_overlapping_iter(&squeezed);
        for at in found.map(|found| found.pattern().as_usize()).collect::<BTreeSet<_>>() {
            let group = &self.groups[at];
            let patterns = group.patterns.get_or_init(|| self.load(group));
            if patterns.as_ref().map_err(Clone::clone)?.is_match(&squeezed) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn load(&self, group: &Group) -> Result<AhoCorasick> {
        let patterns_of = |entry: &&Entry| {
            let Some(mut case) = load::case_if_whole(entry)? else { return Ok(Vec::new()) };
            case.hidden = self.folder.checks(entry.finding.family())?.or(case.hidden);
            let own = CheckPattern::all_of(&case)
                .into_iter()
                .filter(|pattern| pattern.clue == group.clue);
            Ok(own.map(|pattern| pattern.text).collect())
        };
        let patterns: Vec<Vec<_>> =
            group.cases.par_iter().map(patterns_of).collect::<Result<_>>()?;
        automaton(patterns.iter().flatten())
    }
}

/// Tells whether a text is itself a file of hidden checks. One that was moved out of
/// `content/hidden/` has left nothing there to compare it with.
pub fn is_file_of_checks(text: &[u8]) -> bool {
    let parse = || HiddenText::parse(String::from_utf8_lossy(text).into(), Path::new(""));
    memchr::memmem::find(text, Hidden::FORMAT.as_bytes()).is_some()
        && parse().is_ok_and(|file| file.hidden.count > 0)
}

fn automaton(patterns: impl Iterator<Item: AsRef<[u8]>>) -> Result<AhoCorasick> {
    AhoCorasick::new(patterns).map_err(|error| Problem::error(Kind::Limit, error))
}
