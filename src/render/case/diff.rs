//! A stage's difference from the failure: changed lines in context, with the changed words marked.

use std::ops::Range;

use serde::Serialize;
use similar::{DiffOp, DiffTag};

use super::highlight::Highlighted;
use crate::model::diff::compare;

const CONTEXT_LINES: usize = 2;
const LINE_WIDTH: usize = 400;
const SHOWN_LINES: usize = 200;

#[derive(Serialize)]
pub struct Line {
    kind: Kind,
    number: usize,
    html: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Same,
    Removed,
    Added,
    /// Between hunks, and after the last line that fits.
    Gap,
}

const GAP: Line = Line { kind: Kind::Gap, number: 0, html: String::new() };

/// Where the changed words are, on each side of one change.
#[derive(Default)]
struct Marks {
    old: Vec<Range<usize>>,
    new: Vec<Range<usize>>,
}

struct Side<'s> {
    code: &'s Highlighted<'s>,
    lines: Vec<Range<usize>>,
}

impl<'s> Side<'s> {
    fn new(code: &'s Highlighted<'s>) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in code.source.split_inclusive('\n') {
            lines.push(start..start + line.trim_end_matches(['\r', '\n']).len());
            start += line.len();
        }
        Self { code, lines }
    }

    fn texts(&self, ranges: &[Range<usize>]) -> Vec<&'s str> {
        ranges.iter().map(|range| &self.code.source[range.clone()]).collect()
    }

    /// The part of a line that is shown.
    fn visible(&self, line: usize) -> Range<usize> {
        let Range { start, end } = self.lines[line];
        start..self.code.source.floor_char_boundary(end.min(start + LINE_WIDTH))
    }

    /// Runs of letters and digits, and every other character alone.
    fn words(&self, lines: Range<usize>) -> Vec<Range<usize>> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut words: Vec<Range<usize>> = Vec::new();
        for line in lines.take(SHOWN_LINES).map(|line| self.visible(line)) {
            let mut in_word = false;
            for (at, c) in self.code.source[line.clone()].char_indices() {
                let range = line.start + at..line.start + at + c.len_utf8();
                match words.last_mut().filter(|_| in_word && is_word(c)) {
                    Some(word) => word.end = range.end,
                    None if c.is_whitespace() => {}
                    None => words.push(range),
                }
                in_word = is_word(c);
            }
        }
        words
    }

    fn line(&self, kind: Kind, line: usize, marks: &[Range<usize>]) -> Line {
        let (visible, mut html) = (self.visible(line), String::new());
        let mut done = visible.start;
        for mark in marks {
            let (start, end) = (mark.start.max(visible.start), mark.end.min(visible.end));
            let marked = self.code.source.get(start..end).unwrap_or_default();
            let indent = marked.len() - marked.trim_start().len();
            if start + indent < end {
                self.code.write(done..start + indent, &mut html);
                html.push_str("<mark>");
                self.code.write(start + indent..end, &mut html);
                html.push_str("</mark>");
                done = end;
            }
        }
        self.code.write(done..visible.end, &mut html);
        html.extend((visible.end < self.lines[line].end).then_some('…'));
        Line { kind, number: line + 1, html }
    }
}

pub fn diff(old: &Highlighted, new: &Highlighted) -> Vec<Line> {
    let (old, new) = (Side::new(old), Side::new(new));
    let changes = compare(&old.texts(&old.lines), &new.texts(&new.lines));
    let mut shown = Vec::new();
    for hunk in similar::group_diff_ops(changes, CONTEXT_LINES) {
        if !shown.is_empty() {
            shown.push(GAP);
        }
        for change in hunk {
            let (removed, added) = (change.old_range(), change.new_range());
            if change.tag() == DiffTag::Equal {
                shown.extend(added.map(|line| new.line(Kind::Same, line, &[])));
                continue;
            }
            let marks = changed_words(&old, &new, &change);
            shown.extend(
                removed.take(SHOWN_LINES).map(|at| old.line(Kind::Removed, at, &marks.old)),
            );
            shown.extend(added.take(SHOWN_LINES).map(|at| new.line(Kind::Added, at, &marks.new)));
        }
    }
    if shown.len() >= SHOWN_LINES {
        shown.truncate(SHOWN_LINES);
        shown.push(GAP);
    }
    shown
}

fn changed_words(old: &Side, new: &Side, lines: &DiffOp) -> Marks {
    let (old_words, new_words) = (old.words(lines.old_range()), new.words(lines.new_range()));
    let extent = |words: &[Range<usize>], changed: Range<usize>| {
        let changed = words.get(changed)?;
        Some(changed.first()?.start..changed.last()?.end)
    };
    let mut marks = Marks::default();
    for change in compare(&old.texts(&old_words), &new.texts(&new_words)) {
        if change.tag() != DiffTag::Equal {
            marks.old.extend(extent(&old_words, change.old_range()));
            marks.new.extend(extent(&new_words, change.new_range()));
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(old: &str, new: &str) -> Vec<String> {
        let draw = |Line { kind, number, html }| match kind {
            Kind::Same => format!("{number} {html}"),
            Kind::Removed => format!("{number}-{html}"),
            Kind::Added => format!("{number}+{html}"),
            Kind::Gap => "gap".into(),
        };
        let lines = diff(&Highlighted::uncoloured(old), &Highlighted::uncoloured(new));
        lines.into_iter().map(draw).collect()
    }

    #[test]
    fn changed_words_are_marked_among_their_neighbours() {
        for (old, new, expected) in [
            ("a\nb\n", "a\r\nb", &[][..]),
            ("x < 10", "x <= 10", &["1-x &lt; 10", "1+x &lt;<mark>=</mark> 10"]),
            ("é_1 + b", "é_2 + b", &["1-<mark>é_1</mark> + b", "1+<mark>é_2</mark> + b"]),
            ("a\nb\nc\nd", "a\nb\nc\nd\n  e f", &["3 c", "4 d", "5+  <mark>e f</mark>"]),
            (
                "p\n1\n2\n3\n4\n5\nq",
                "1\n2\n3\n4\n5",
                &["1-<mark>p</mark>", "1 1", "2 2", "gap", "4 4", "5 5", "7-<mark>q</mark>"],
            ),
        ] {
            assert_eq!(drawn(old, new), expected, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn a_rewrite_is_cut_to_a_bounded_length() {
        let lines = drawn(&"old\n".repeat(1000), &"new\n".repeat(1000));
        assert_eq!((lines.len(), lines[SHOWN_LINES].as_str()), (SHOWN_LINES + 1, "gap"));
    }
}
