//! The example case on the home page, with one line from each of its stages.

use std::cmp::Reverse;

use serde::Serialize;

use super::diff::{ChangedLine, Diff, LineChange};
use super::highlight::Highlighted;
use super::marks;
use crate::archive::View;
use crate::edition::{Listing, Published, Repair};
use crate::model::{Stage, Strength};
use crate::render::listing::Link;

/// The most mechanisms that are considered. Each one's record is read on every build.
const CANDIDATES: usize = 8;
const SHORT_LINE: usize = 64;

#[derive(Serialize)]
pub struct Example<'c> {
    case: Link<'c>,
    strength: Strength,
    stages: Vec<StageLine>,
    /// Whether the stages differ in nothing but these lines.
    is_whole: bool,
    #[serde(skip)]
    longest_line: usize,
}

#[derive(Serialize)]
struct StageLine {
    name: Stage,
    heading: &'static str,
    html: String,
    /// Whether the stage inserts this line, and so keeps the failure's.
    is_added: bool,
    passes: usize,
    checks: usize,
}

/// Picks the clearest of the first few mechanisms, trying those with an open repair first.
pub fn example(view: &View) -> Option<Example<'_>> {
    let with = |repair| view.catalog.mechanisms().filter(move |first| first.repair() == repair);
    let candidates = Repair::ALL.into_iter().flat_map(with).take(CANDIDATES);
    let mut examples = Vec::new();
    for listing in candidates.filter(|listing| !view.awaits_verifying(listing)) {
        let Some(case) = view.published(&[listing]).ok().and_then(|mut cases| cases.pop()) else {
            continue;
        };
        let Some(example) = Example::new(listing, &case) else { continue };
        let is_clear = example.is_whole && example.longest_line <= SHORT_LINE;
        examples.push(example);
        if is_clear {
            break;
        }
    }
    examples.into_iter().min_by_key(|example| {
        (Reverse(example.stages.len()), !example.is_whole, example.longest_line)
    })
}

impl<'c> Example<'c> {
    fn new(listing: Listing<'c>, case: &Published) -> Option<Self> {
        let code = case.stages.map(|stage| Highlighted::new(&stage.implementation));
        let diffs: Vec<_> = code.iter().skip(1).map(|own| Diff::new(&code.broken, own)).collect();
        let in_broken: Vec<_> = diffs.iter().flat_map(Diff::old_changed_lines).collect();
        let in_others: Vec<_> = diffs.iter().map(Diff::new_changed_lines).collect();
        let changes: Vec<_> = diffs.iter().map(Diff::main_change).collect::<Option<_>>()?;
        // The last stage that replaces a line is the best guide to which one was wrong.
        let replacing = changes.iter().rposition(|change| !change.old_range().is_empty());
        let guide = replacing.unwrap_or(changes.len().checked_sub(1)?);
        let wrong = changes[guide].old_range().start.min(code.broken.line_count().checked_sub(1)?);
        let shown =
            [wrong].into_iter().chain(changes.iter().map(|change| change.new_range().start));

        let lines: Vec<_> = code.iter().zip(shown).map(|(code, at)| Line::new(code, at)).collect();
        let stages = case.stages.iter().zip(&lines).enumerate().map(|(at, (stage, line))| {
            let is_added = at > 0 && changes[at - 1].old_range().is_empty();
            let counterpart = match at {
                0 => replacing.map(|guide| &lines[guide + 1]),
                _ => (!is_added).then(|| &lines[0]),
            };
            StageLine {
                name: stage.stage(),
                heading: stage.stage().heading(),
                html: line.html_against(counterpart.unwrap_or(line)),
                is_added,
                passes: stage.evidence.run().passed_count(),
                checks: stage.evidence.run().table.len(),
            }
        });
        let is_wrong_line =
            |line: &ChangedLine| line.number == wrong + 1 && line.change == LineChange::Line;
        Some(Self {
            case: Link::to_mechanism(listing),
            strength: case.strength(),
            stages: stages.collect(),
            is_whole: in_others.iter().all(|changed| changed.len() == 1)
                && in_broken.iter().all(is_wrong_line),
            longest_line: lines.iter().map(|line| line.text.len()).max()?,
        })
    }
}

/// A line of source, without its indentation.
struct Line<'l> {
    code: &'l Highlighted<'l>,
    start: usize,
    text: &'l str,
}

impl<'l> Line<'l> {
    fn new(code: &'l Highlighted, at: usize) -> Self {
        let whole = code.byte_range(at..at + 1);
        let text = code.source[whole.clone()].trim_start();
        Self { code, start: whole.end - text.len(), text }
    }

    fn html_against(&self, other: &Self) -> String {
        // One stretch reads better at a glance than each changed word.
        let words = marks::differences(self.text, other.text).old;
        let stretch = words.first().zip(words.last()).map(|(first, last)| first.start..last.end);
        let marks = marks::shifted(stretch.into_iter().collect(), self.start);
        self.code.excerpt(self.start..self.start + self.text.len(), &marks)
    }
}
