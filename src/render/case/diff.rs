//! A stage's difference from the failure: changed lines in context, with the changed words marked.

use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag};

use super::highlight::Highlighted;

const CONTEXT_LINES: usize = 2;
/// Diffing is quadratic in what differs. Past this many lines or words, all of it counts as
/// changed; a deadline would do the same job, but not the same way twice.
const EFFORT: usize = 600;
const LINE_WIDTH: usize = 400;
const SHOWN_LINES: usize = 200;

#[derive(Serialize)]
pub struct Line {
    /// `same`, `removed`, `added`, or `gap` between hunks.
    kind: &'static str,
    number: usize,
    html: String,
}

struct Side<'s> {
    code: &'s Highlighted<'s>,
    lines: Vec<Range<usize>>,
}

impl<'s> Side<'s> {
    fn of(code: &'s Highlighted<'s>) -> Self {
        let mut start = 0;
        let line = |text: &str| {
            start += text.len();
            start - text.len()..start - text.len() + text.trim_end_matches(['\r', '\n']).len()
        };
        Self { code, lines: code.source.split_inclusive('\n').map(line).collect() }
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

    fn line(&self, kind: &'static str, line: usize, marks: &[Range<usize>]) -> Line {
        let (visible, mut html) = (self.visible(line), String::new());
        let mut done = visible.start;
        for mark in marks {
            let (start, end) = (mark.start.max(visible.start), mark.end.min(visible.end));
            let indent = self
                .code
                .source
                .get(start..end)
                .map_or(0, |text| text.len() - text.trim_start().len());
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
    let (old, new) = (Side::of(old), Side::of(new));
    let gap = || Line { kind: "gap", number: 0, html: String::new() };
    let mut shown = Vec::new();
    for hunk in similar::group_diff_ops(
        compare(&old.texts(&old.lines), &new.texts(&new.lines)),
        CONTEXT_LINES,
    ) {
        shown.extend((!shown.is_empty()).then(gap));
        for (tag, removed, added) in hunk.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                shown.extend(added.map(|line| new.line("same", line, &[])));
                continue;
            }
            let [old_marks, new_marks] =
                changed_words((&old, removed.clone()), (&new, added.clone()));
            shown.extend(
                removed.take(SHOWN_LINES).map(|line| old.line("removed", line, &old_marks)),
            );
            shown.extend(added.take(SHOWN_LINES).map(|line| new.line("added", line, &new_marks)));
        }
    }
    if shown.len() >= SHOWN_LINES {
        shown.truncate(SHOWN_LINES);
        shown.push(gap());
    }
    shown
}

fn changed_words(
    (old, removed): (&Side, Range<usize>),
    (new, added): (&Side, Range<usize>),
) -> [Vec<Range<usize>>; 2] {
    let words = [old.words(removed), new.words(added)];
    let mut marks = [Vec::new(), Vec::new()];
    for change in compare(&old.texts(&words[0]), &new.texts(&words[1]))
        .iter()
        .filter(|op| op.tag() != DiffTag::Equal)
    {
        for (side, range) in [change.old_range(), change.new_range()].into_iter().enumerate() {
            let changed = words[side].get(range).unwrap_or_default();
            marks[side].extend(
                changed.first().zip(changed.last()).map(|(first, last)| first.start..last.end),
            );
        }
    }
    marks
}

fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let (head, tail) = super::cells::shared_ends(old, new, |a, b| a == b);
    let (old_len, new_len) = (old.len() - head - tail, new.len() - head - tail);
    if old_len + new_len <= EFFORT {
        return similar::capture_diff_slices(Algorithm::Myers, old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: head },
        DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
        DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
    ]
}
