//! A stage's difference from the failure: changed lines in context, with the changed words marked.

use std::ops::Range;

use serde::Serialize;
use similar::{DiffOp, DiffTag};

use super::highlight::Highlighted;
use super::marks::{self, Marks, moved};
use crate::model::diff::compare;

const CONTEXT_LINES: usize = 2;
/// One side of a change shows this many lines at its start, and as many at its end.
const LINES_AT_EACH_END: usize = 50;
/// No further hunk is begun after this many lines.
const SHOWN_LINES: usize = 400;

pub struct Diff<'d> {
    old: &'d Highlighted<'d>,
    new: &'d Highlighted<'d>,
    changes: Vec<DiffOp>,
}

/// A line of one side that the other does not leave alone.
#[derive(Clone, Copy, Serialize)]
pub struct Touch {
    pub number: usize,
    pub change: Change,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Line,
    /// The line itself stays, and the other side has more there.
    Before,
    After,
}

impl Touch {
    fn of_line(at: usize) -> Self {
        Self { number: at + 1, change: Change::Line }
    }
}

#[derive(Clone, Serialize)]
pub struct Line {
    kind: Kind,
    number: usize,
    pub html: String,
    /// How many changed lines a gap stands for.
    left_out: usize,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Same,
    Removed,
    Added,
    Gap,
}

impl Line {
    fn gap(left_out: usize) -> Self {
        Self { kind: Kind::Gap, number: 0, html: String::new(), left_out }
    }
}

impl<'d> Diff<'d> {
    pub fn new(old: &'d Highlighted, new: &'d Highlighted) -> Self {
        Self { old, new, changes: compare(&old.line_texts(), &new.line_texts()) }
    }

    /// In the failure.
    pub fn old_touches(&self) -> Vec<Touch> {
        let mut touches = Vec::new();
        for lines in self.changes.iter().filter(is_change).map(DiffOp::old_range) {
            match (lines.len(), lines.start) {
                (0, 0) => touches.push(Touch { number: 1, change: Change::Before }),
                (0, number) => touches.push(Touch { number, change: Change::After }),
                _ => touches.extend(lines.map(Touch::of_line)),
            }
        }
        touches
    }

    pub fn new_touches(&self) -> Vec<Touch> {
        self.changes
            .iter()
            .filter(is_change)
            .flat_map(DiffOp::new_range)
            .map(Touch::of_line)
            .collect()
    }

    /// The first that rewrites lines, which says more than one that adds an import.
    pub fn main_change(&self) -> Option<&DiffOp> {
        let rewrites =
            |change: &&DiffOp| !change.old_range().is_empty() && !change.new_range().is_empty();
        let mut changes = self.changes.iter().filter(is_change);
        changes.clone().find(rewrites).or(changes.next())
    }

    /// What `solve` needs is shown first, if not everything can be.
    pub fn lines(&self) -> Vec<Line> {
        let hunks = similar::group_diff_ops(self.changes.clone(), CONTEXT_LINES);
        let mut by_interest: Vec<_> = hunks.iter().enumerate().collect();
        by_interest.sort_by_key(|(_, hunk)| self.is_in_harness(hunk));
        let (mut drawn, mut length) = (Vec::new(), 0);
        drawn.resize_with(hunks.len(), Vec::new);
        for (at, hunk) in by_interest {
            if length < SHOWN_LINES {
                drawn[at] = self.hunk(hunk);
                length += drawn[at].len();
            }
        }

        let (mut lines, mut left_out) = (Vec::new(), 0);
        for (hunk, drawn) in hunks.iter().zip(drawn) {
            if drawn.is_empty() {
                left_out += changed_lines(hunk);
                continue;
            }
            if !lines.is_empty() || left_out > 0 {
                lines.push(Line::gap(std::mem::take(&mut left_out)));
            }
            lines.extend(drawn);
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
                lines.extend(added.map(|at| line(self.new, Kind::Same, at, &[])));
                continue;
            }
            let (old, new) = (self.old.extent(removed.clone()), self.new.extent(added.clone()));
            let found =
                marks::differences(&self.old.source[old.clone()], &self.new.source[new.clone()]);
            side(self.old, Kind::Removed, removed, &moved(found.old, old.start), &mut lines);
            side(self.new, Kind::Added, added, &moved(found.new, new.start), &mut lines);
        }
        lines
    }
}

fn is_change(change: &&DiffOp) -> bool {
    change.tag() != DiffTag::Equal
}

fn changed_lines(hunk: &[DiffOp]) -> usize {
    let both_sides = |change: &DiffOp| change.old_range().len() + change.new_range().len();
    hunk.iter().filter(is_change).map(both_sides).sum()
}

fn side(code: &Highlighted, kind: Kind, all: Range<usize>, marks: &Marks, lines: &mut Vec<Line>) {
    let left_out = all.len().saturating_sub(2 * LINES_AT_EACH_END);
    let cut = all.end.min(all.start + LINES_AT_EACH_END);
    lines.extend((all.start..cut).map(|at| line(code, kind, at, marks)));
    lines.extend((left_out > 0).then(|| Line::gap(left_out)));
    lines.extend((cut + left_out..all.end).map(|at| line(code, kind, at, marks)));
}

fn line(code: &Highlighted, kind: Kind, at: usize, marks: &[Range<usize>]) -> Line {
    let range = code.extent(at..at + 1);
    let mut marks = marks::within(marks, &range).to_vec();
    // A line that is new altogether has no change of indentation to show.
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

    fn drawn(old: &str, new: &str) -> Vec<String> {
        let draw = |Line { kind, number, html, left_out }| match kind {
            Kind::Same => format!("{number} {html}"),
            Kind::Removed => format!("{number}-{html}"),
            Kind::Added => format!("{number}+{html}"),
            Kind::Gap => format!("gap {left_out}"),
        };
        let (old, new) = (Highlighted::uncoloured(old), Highlighted::uncoloured(new));
        Diff::new(&old, &new).lines().into_iter().map(draw).collect()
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
            assert_eq!(drawn(old, new), expected, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn a_rewrite_shows_both_sides_and_counts_what_it_leaves_out() {
        let lines = drawn(&"old\n".repeat(1000), &"new\n".repeat(1000));
        assert_eq!(lines.len(), 202);
        assert_eq!(
            [&lines[50], &lines[151], &lines[201]],
            ["gap 900", "gap 900", "1000+<mark>new</mark>"]
        );
    }

    #[test]
    fn changes_far_apart_are_each_shown_alone() {
        let between: String = (0..2000).map(|number| format!("{number}\n")).collect();
        let lines = drawn(&format!("a\n{between}b"), &format!("c\n{between}d"));
        assert_eq!((lines.len(), lines[8].as_str()), (9, "2002+<mark>d</mark>"));
    }
}
