//! Finds keywords in a text, and loads the leak patterns behind a keyword when it first turns up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

use crate::model::{Keyword, Kind, Problem, Result};

/// The keywords of some secrets. `Origin` is what a pattern is loaded from.
pub struct KeywordIndex<Origin, Patterns> {
    /// A searcher for the keywords, in the order of `groups`.
    automaton: AhoCorasick,
    groups: Vec<Group<Origin, Patterns>>,
}

/// The leak patterns that share a keyword.
pub struct Group<Origin, Patterns> {
    pub keyword: Keyword,
    pub origins: Vec<Origin>,
    patterns: OnceLock<Result<Patterns>>,
}

impl<Origin, Patterns> KeywordIndex<Origin, Patterns> {
    pub fn new(origins: BTreeMap<Keyword, Vec<Origin>>) -> Result<Self> {
        let automaton = automaton(origins.keys())?;
        let group = |(keyword, origins)| Group { keyword, origins, patterns: OnceLock::new() };
        Ok(Self { automaton, groups: origins.into_iter().map(group).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Returns each group whose keyword is in the text, once.
    pub fn found_in(&self, text: &[u8]) -> Vec<&Group<Origin, Patterns>> {
        let found = self.automaton.find_overlapping_iter(text);
        let positions: BTreeSet<_> = found.map(|found| found.pattern().as_usize()).collect();
        positions.into_iter().map(|at| &self.groups[at]).collect()
    }
}

impl<Origin, Patterns> Group<Origin, Patterns> {
    /// Returns the group's patterns, and calls `load` for them the first time.
    pub fn patterns(&self, load: impl FnOnce() -> Result<Patterns>) -> Result<&Patterns> {
        self.patterns.get_or_init(load).as_ref().map_err(Clone::clone)
    }
}

/// Builds a searcher that finds any of these texts.
pub fn automaton(texts: impl Iterator<Item: AsRef<[u8]>>) -> Result<AhoCorasick> {
    AhoCorasick::new(texts).map_err(|error| Problem::error(Kind::Limit, error))
}
