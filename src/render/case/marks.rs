//! Finds where two texts differ, and which segments of a long one to show so that this is seen.

use std::ops::Range;

use similar::DiffTag;

use crate::model::diff::compare;

/// The length above which a word is compared letter by letter.
const WORD_LIMIT: usize = 24;
/// The length in bytes up to which a text is shown whole.
const SHOWN_WHOLE: usize = 240;
/// The bytes kept on each side of a mark's start and end.
const CONTEXT_BYTES: usize = 36;
/// The bytes kept at the start of a text that has no mark.
const OPENING_BYTES: usize = 140;
/// The most marks in one text that are kept visible.
const VISIBLE_MARKS: usize = 8;
/// The fewest bytes that are worth eliding.
const SHORTEST_CUT: usize = 16;

/// Byte ranges to highlight, in order and without overlaps.
pub type Marks = Vec<Range<usize>>;

pub struct Differences {
    pub old: Marks,
    pub new: Marks,
}

pub enum Segment {
    Visible(Range<usize>),
    Elided(Range<usize>),
}

pub fn differences(old: &str, new: &str) -> Differences {
    let (old_words, new_words) = (Words::new(old), Words::new(new));
    let mut found = Differences { old: Vec::new(), new: Vec::new() };
    for change in compare(&old_words.texts(), &new_words.texts()) {
        if change.tag() != DiffTag::Equal {
            old_words.mark(change.old_range(), &mut found.old);
            new_words.mark(change.new_range(), &mut found.new);
        }
    }
    found
}

/// A text split into words: each run of letters and digits, and every other character alone.
struct Words<'t> {
    text: &'t str,
    /// The offset of each word, followed by the length of the text.
    starts: Vec<usize>,
}

impl<'t> Words<'t> {
    fn new(text: &'t str) -> Self {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let (mut starts, mut at) = (Vec::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            let letters = text[at..].find(|c| !is_letter(c)).unwrap_or(text.len() - at);
            let word = &text[at..at + letters.max(first.len_utf8())];
            if word.len() > WORD_LIMIT {
                starts.extend(word.char_indices().map(|(offset, _)| at + offset));
            } else {
                starts.push(at);
            }
            at += word.len();
        }
        starts.push(text.len());
        Self { text, starts }
    }

    fn texts(&self) -> Vec<&'t str> {
        self.starts.windows(2).map(|pair| &self.text[pair[0]..pair[1]]).collect()
    }

    /// Marks these words, joining the previous mark if at most a space lies between. An empty mark
    /// keeps the place of what only the other text has.
    fn mark(&self, words: Range<usize>, marks: &mut Marks) {
        let range = self.starts[words.start]..self.starts[words.end];
        let adjoins =
            |last: &&mut Range<usize>| matches!(&self.text[last.end..range.start], "" | " ");
        match marks.last_mut().filter(adjoins) {
            Some(last) if !range.is_empty() && last.start < last.end => last.end = range.end,
            _ => marks.push(range),
        }
    }
}

/// Shifts marks from offsets in a part of a text to offsets in the whole.
pub fn shifted(marks: Marks, by: usize) -> Marks {
    marks.into_iter().map(|mark| mark.start + by..mark.end + by).collect()
}

/// Returns the marks that touch `range`.
pub fn within<'m>(marks: &'m [Range<usize>], range: &Range<usize>) -> &'m [Range<usize>] {
    let later = &marks[marks.partition_point(|mark| mark.end < range.start)..];
    &later[..later.partition_point(|mark| mark.start <= range.end)]
}

/// Splits `range` into segments. A long one is elided except near its start, its end and its marks.
pub fn segments(text: &str, range: Range<usize>, marks: &[Range<usize>]) -> Vec<Segment> {
    if range.len() <= SHOWN_WHOLE {
        return vec![Segment::Visible(range)];
    }
    let marks = within(marks, &range);
    let opening = if marks.is_empty() { OPENING_BYTES - CONTEXT_BYTES } else { 0 };
    let windowed =
        marks.iter().take(VISIBLE_MARKS - 1).chain(marks.iter().skip(VISIBLE_MARKS - 1).last());
    let edges = windowed.flat_map(|mark| [mark.start, mark.end]);

    let (mut segments, mut shown) =
        (Vec::new(), range.start..range.start + opening + CONTEXT_BYTES);
    for edge in edges.chain([range.end]).map(|edge| edge.clamp(range.start, range.end)) {
        let window_start = edge.saturating_sub(CONTEXT_BYTES);
        if window_start > shown.end + SHORTEST_CUT {
            let cut = text.ceil_char_boundary(shown.end)..text.floor_char_boundary(window_start);
            segments
                .extend([Segment::Visible(shown.start..cut.start), Segment::Elided(cut.clone())]);
            shown.start = cut.end;
        }
        shown.end = shown.end.max(edge + CONTEXT_BYTES);
    }
    segments.push(Segment::Visible(shown.start..range.end));
    segments
}

/// Writes `range` of the text through `write`, with its marks around the stretches that they cover.
pub fn write_marked(
    text: &str,
    range: Range<usize>,
    marks: &[Range<usize>],
    out: &mut String,
    write: impl Fn(Range<usize>, &mut String),
) {
    let mut done = range.start;
    for mark in within(marks, &range) {
        let inside = mark.start.max(range.start)..mark.end.min(range.end);
        if inside.is_empty() {
            continue;
        }
        write(done..inside.start, out);
        done = inside.end;
        out.push_str(match &text[inside.clone()] {
            words if !words.trim().is_empty() => "<mark>",
            blank if blank.contains('\t') => "<mark class=\"tabs\">",
            _ => "<mark class=\"spaces\">",
        });
        write(inside, out);
        out.push_str("</mark>");
    }
    write(done..range.end, out);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_every_far_apart_change_in_sight() {
        let text = |a, b| format!("{0}{a}{0}{b}{0}", "é1".repeat(2000));
        let (old, new) = (text('x', 'y'), text('p', 'q'));
        let marks = differences(&old, &new).new;
        assert!(marks.iter().map(|mark| &new[mark.clone()]).eq(["p", "q"]));

        let (mut shown, mut whole) = (String::new(), String::new());
        for segment in segments(&new, 0..new.len(), &marks) {
            let (Segment::Visible(range) | Segment::Elided(range)) = &segment;
            whole += &new[range.clone()];
            shown += if let Segment::Visible(_) = segment { &new[range.clone()] } else { "" };
        }
        assert_eq!(whole, new);
        assert!(shown.len() < SHOWN_WHOLE && shown.contains("1pé") && shown.contains("1qé"));
    }
}
