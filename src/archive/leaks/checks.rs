//! Finds the site's hidden checks in a text.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use rayon::prelude::*;

use super::keyword_index::{Group, KeywordIndex, automaton};
use crate::edition::copies::{CheckPattern, without_separators};
use crate::load;
use crate::load::hidden::HiddenFolder;
use crate::load::hidden::text::HiddenText;
use crate::model::{Entry, Hidden, Keyword, Result};

/// The keywords of every hidden check, each with the records that its patterns are loaded from.
pub struct HiddenChecks<'a> {
    folder: &'a HiddenFolder,
    index: KeywordIndex<&'a Entry, AhoCorasick>,
}

impl<'a> HiddenChecks<'a> {
    pub fn new(entries: &'a [Arc<Entry>], folder: &'a HiddenFolder) -> Result<Self> {
        let mut cases: BTreeMap<Keyword, Vec<&Entry>> = BTreeMap::new();
        let mut seen_files = HashSet::default();
        for entry in entries {
            let finding = &entry.finding;
            let Some(summary) = finding.summary() else { continue };
            if finding.hidden_digest.is_none_or(|file| seen_files.insert(file)) {
                for &keyword in &summary.fingerprints.check_keywords {
                    cases.entry(keyword).or_default().push(entry);
                }
            }
        }
        Ok(Self { folder, index: KeywordIndex::new(cases)? })
    }

    /// Tells whether the text holds any hidden check.
    pub fn are_in(&self, text: &[u8]) -> Result<bool> {
        if self.index.is_empty() {
            return Ok(false);
        }
        let text = without_separators(text);
        for group in self.index.found_in(&text) {
            if group.patterns(|| self.load(group))?.is_match(&text) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Loads the leak patterns that have the group's keyword.
    fn load(&self, group: &Group<&Entry, AhoCorasick>) -> Result<AhoCorasick> {
        let patterns_of = |entry: &&Entry| {
            let Some(mut case) = load::case_if_valid(entry)? else { return Ok(Vec::new()) };
            case.hidden = self.folder.checks(entry.finding.family())?.or(case.hidden);
            let own = CheckPattern::all_of(&case).into_iter();
            let own = own.filter(|pattern| pattern.keyword == group.keyword);
            Ok(own.map(|pattern| pattern.text).collect())
        };
        let patterns: Vec<Vec<_>> =
            group.origins.par_iter().map(patterns_of).collect::<Result<_>>()?;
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
