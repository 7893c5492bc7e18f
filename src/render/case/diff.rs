//! Diffs a stage against the broken one: changed lines in context, with changed words marked.

use std::ops::Range;

use serde::Serialize;
use similar::{DiffOp, DiffTag};

use super::highlight::Highlighted;
use super::marks::{self, Marks, shifted};
use crate::model::diff::compare;

const CONTEXT_LINES: usize = 2;
/// The number of lines shown at the start, and at the end, of one side of a long change.
const LINES_AT_EACH_END: usize = 50;
/// The number of lines after which no further hunk is begun.
const SHOWN_LINES: usize = 400;

pub struct Diff<'d> {
    old: &'d Highlighted<'d>,
    new: &'d Highlighted<'d>,
    changes: Vec<DiffOp>,
}

/// A line that the other side of a diff changes, or adds lines next to.
#[derive(Clone, Copy, Serialize)]
pub struct ChangedLine {
    pub number: usize,
    pub change: LineChange,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LineChange {
    /// The line itself differs.
    Line,
    /// The line stays, and the other side adds lines before it.
    Before,
    /// The line stays, and the other side adds lines after it.
    After,
}

impl ChangedLine {
    fn of_line(at: usize) -> Self {
        Self { number: at + 1, change: LineChange::Line }
    }
}

#[derive(Clone, Serialize)]
pub struct Line {
    kind: LineKind,
    number: usize,
    pub html: String,
    /// The number of changed lines that a gap stands for.
    left_out: usize,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    Same,
    Removed,
    Added,
    Gap,
}

impl Line {
    fn gap(left_out: usize) -> Self {
        Self { kind: LineKind::Gap, number: 0, html: String::new(), left_out }
    }
}

impl<'d> Diff<'d> {
    pub fn new(old: &'d Highlighted, new: &'d Highlighted) -> Self {
        Self { old, new, changes: compare(&old.line_texts(), &new.line_texts()) }
    }

    /// Returns the changed lines of the old side, which is the broken stage.
    pub fn old_changed_lines(&self) -> Vec<ChangedLine> {
        let mut changed = Vec::new();
        for lines in self.changes.iter().filter(is_change).map(DiffOp::old_range) {
            match (lines.len(), lines.start) {
                (0, 0) => changed.push(ChangedLine { number: 1, change: LineChange::Before }),
                (0, number) => changed.push(ChangedLine { number, change: LineChange::After }),
                _ => changed.extend(lines.map(ChangedLine::of_line)),
            }
        }
        changed
    }

    pub fn new_changed_lines(&self) -> Vec<ChangedLine> {
        let lines = self.changes.iter().filter(is_change).flat_map(DiffOp::new_range);
        lines.map(ChangedLine::of_line).collect()
    }

    /// Returns the first change that rewrites lines, which says more than one that adds an import,
    /// or else the first change.
    pub fn main_change(&self) -> Option<&DiffOp> {
        let rewrites =
            |change: &&DiffOp| !change.old_range().is_empty() && !change.new_range().is_empty();
        let mut changes = self.changes.iter().filter(is_change);
        changes.clone().find(rewrites).or(changes.next())
    }

    /// Returns the lines to show. If not all hunks fit, those in the harness are left out first.
    pub fn lines(&self) -> Vec<Line> {
        let hunks = similar::group_diff_ops(self.changes.clone(), CONTEXT_LINES);
        let mut by_priority: Vec<_> = hunks.iter().enumerate().collect();
        by_priority.sort_by_key(|(_, hunk)| self.is_in_harness(hunk));
        let (mut rendered, mut length) = (vec![Vec::new(); hunks.len()], 0);
        for (at, hunk) in by_priority {
            if length < SHOWN_LINES {
                rendered[at] = self.hunk(hunk);
                length += rendered[at].len();
            }
        }

        let (mut lines, mut left_out) = (Vec::new(), 0);
        for (hunk, rendered) in hunks.iter().zip(rendered) {
            if rendered.is_empty() {
                left_out += changed_line_count(hunk);
                continue;
            }
            if !lines.is_empty() || left_out > 0 {
                lines.push(Line::gap(std::mem::take(&mut left_out)));
            }
            lines.extend(rendered);
        }
        lines.extend((left_out > 0).then(|| Line::gap(left_out)));
        lines
    }

    fn is_in_harness(&self, hunk: &[DiffOp]) -> bool {
        hunk.iter().filter(is_change).all(|change| {
            change.old_range().all(|at| self.old.is_harness(at))
                && change.new_range().all(|at| self.new.is_harness(at))
        })
    }

    fn hunk(&self, hunk: &[DiffOp]) -> Vec<Line> {
        let mut lines = Vec::new();
        for change in hunk {
            let (removed, added) = (change.old_range(), change.new_range());
            if change.tag() == DiffTag::Equal {
                lines.extend(added.map(|at| line(self.new, LineKind::Same, at, &[])));
                continue;
            }
            let (old, new) =
                (self.old.byte_range(removed.clone()), self.new.byte_range(added.clone()));
            let found =
                marks::differences(&self.old.source[old.clone()], &self.new.source[new.clone()]);
            push_side(
                self.old,
                LineKind::Removed,
                removed,
                &shifted(found.old, old.start),
                &mut lines,
            );
            push_side(self.new, LineKind::Added, added, &shifted(found.new, new.start), &mut lines);
        }
        lines
    }
}

fn is_change(change: &&DiffOp) -> bool {
    change.tag() != DiffTag::Equal
}

fn changed_line_count(hunk: &[DiffOp]) -> usize {
    let both_sides = |change: &DiffOp| change.old_range().len() + change.new_range().len();
    hunk.iter().filter(is_change).map(both_sides).sum()
}

/// Appends one side of a change, with a gap in the middle if it is long.
fn push_side(
    code: &Highlighted,
    kind: LineKind,
    all: Range<usize>,
    marks: &Marks,
    lines: &mut Vec<Line>,
) {
    let left_out = all.len().saturating_sub(2 * LINES_AT_EACH_END);
    let cut = all.end.min(all.start + LINES_AT_EACH_END);
    lines.extend((all.start..cut).map(|at| line(code, kind, at, marks)));
    lines.extend((left_out > 0).then(|| Line::gap(left_out)));
    lines.extend((cut + left_out..all.end).map(|at| line(code, kind, at, marks)));
}

fn line(code: &Highlighted, kind: LineKind, at: usize, marks: &[Range<usize>]) -> Line {
    let range = code.byte_range(at..at + 1);
    let mut marks = marks::within(marks, &range).to_vec();
    // The indentation of a wholly new line is not marked.
    let text = &code.source[range.clone()];
    if let Some(whole) =
        marks.iter_mut().find(|mark| mark.start <= range.start && mark.end >= range.end)
        && !text.trim().is_empty()
    {
        whole.start = range.end - text.trim_start().len();
    }
    Line { kind, number: at + 1, html: code.excerpt(range, &marks), left_out: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(old: &str, new: &str) -> Vec<String> {
        let render = |Line { kind, number, html, left_out }| match kind {
            LineKind::Same => format!("{number} {html}"),
            LineKind::Removed => format!("{number}-{html}"),
            LineKind::Added => format!("{number}+{html}"),
            LineKind::Gap => format!("gap {left_out}"),
        };
        let (old, new) = (Highlighted::without_tokens(old), Highlighted::without_tokens(new));
        Diff::new(&old, &new).lines().into_iter().map(render).collect()
    }

    #[test]
    fn changed_words_are_marked_among_their_neighbours() {
        for (old, new, expected) in [
            ("a\nb\n", "a\r\nb", &[][..]),
            ("x < 10", "x <= 10", &["1-x &lt; 10", "1+x &lt;<mark>=</mark> 10"]),
            ("é_1 + b", "é_2 + b", &["1-<mark>é_1</mark> + b", "1+<mark>é_2</mark> + b"]),
            ("a\nb\nc\nd", "a\nb\nc\nd\n  e f", &["3 c", "4 d", "5+  <mark>e f</mark>"]),
            ("a", "  a", &["1-a", "1+<mark class=\"spaces\">  </mark>a"]),
            (
                "' '",
                "'\t'",
                &["1-'<mark class=\"spaces\"> </mark>'", "1+'<mark class=\"tabs\">\t</mark>'"],
            ),
            (
                "p\n1\n2\n3\n4\n5\nq",
                "1\n2\n3\n4\n5",
                &["1-<mark>p</mark>", "1 1", "2 2", "gap 0", "4 4", "5 5", "7-<mark>q</mark>"],
            ),
        ] {
            assert_eq!(rendered(old, new), expected, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn a_rewrite_shows_both_sides_and_counts_what_it_leaves_out() {
        let lines = rendered(&"old\n".repeat(1000), &"new\n".repeat(1000));
        assert_eq!(lines.len(), 202);
        assert_eq!(
            [&lines[50], &lines[151], &lines[201]],
            ["gap 900", "gap 900", "1000+<mark>new</mark>"]
        );
    }

    #[test]
    fn changes_far_apart_are_each_shown_alone() {
        let between: String = (0..2000).map(|number| format!("{number}\n")).collect();
        let lines = rendered(&format!("a\n{between}b"), &format!("c\n{between}d"));
        assert_eq!((lines.len(), lines[8].as_str()), (9, "2002+<mark>d</mark>"));
    }
}
