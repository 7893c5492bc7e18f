//! Chooses which parts of a long text to show: its start, its end and what is near its marks.

use std::ops::Range;

use super::marks::within;
use crate::render::html;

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
/// The most bytes by which a cut's end moves, to fall between two items or two words.
const LONGEST_MOVE: usize = 80;

pub enum Segment {
    Visible(Range<usize>),
    Elided(Range<usize>),
}

/// Splits `range` into segments. A long one is elided except near its start, its end and its marks.
pub fn segments(text: &str, range: Range<usize>, marks: &[Range<usize>]) -> Vec<Segment> {
    if range.len() <= SHOWN_WHOLE {
        return vec![Segment::Visible(range)];
    }
    let breaks = Breaks::new(text, range.clone());
    let (mut segments, mut done) = (Vec::new(), range.start);
    for wanted in cuts(range.clone(), within(marks, &range)) {
        let cut = breaks.shrink(wanted);
        if cut.len() >= SHORTEST_CUT {
            segments.extend([Segment::Visible(done..cut.start), Segment::Elided(cut.clone())]);
            done = cut.end;
        }
    }
    segments.push(Segment::Visible(done..range.end));
    segments
}

/// Returns the stretches of `range` that are far from its ends and from its marks' ends.
fn cuts(range: Range<usize>, marks: &[Range<usize>]) -> Vec<Range<usize>> {
    let windowed =
        marks.iter().take(VISIBLE_MARKS - 1).chain(marks.iter().skip(VISIBLE_MARKS - 1).last());
    let edges = windowed.flat_map(|mark| [mark.start, mark.end]);
    let mut shown_to = range.start + if marks.is_empty() { OPENING_BYTES } else { CONTEXT_BYTES };
    let mut cuts = Vec::new();
    for edge in edges.chain([range.end]).map(|edge| edge.clamp(range.start, range.end)) {
        cuts.push(shown_to..edge.saturating_sub(CONTEXT_BYTES));
        shown_to = shown_to.max(edge + CONTEXT_BYTES);
    }
    cuts.retain(|cut| !cut.is_empty());
    cuts
}

/// A place at which a text may be cut: just after a space.
struct Break {
    offset: usize,
    /// How many brackets are open, if this is between two items. Between words it is the greatest.
    depth: usize,
}

/// The places at which a text may be cut.
struct Breaks<'t> {
    text: &'t str,
    breaks: Vec<Break>,
    /// A cut inside one of these would put its two ends in the wrong order.
    right_to_left: Vec<Range<usize>>,
}

impl<'t> Breaks<'t> {
    fn new(text: &'t str, range: Range<usize>) -> Self {
        let mut breaks = Vec::new();
        let (mut quote, mut depth, mut previous, mut is_escaped) = (None, 0usize, 0, false);
        for (&byte, offset) in text.as_bytes()[range.clone()].iter().zip(range.start + 1..) {
            match (byte, quote) {
                (b' ', None) if previous == b',' => breaks.push(Break { offset, depth }),
                (b' ', _) => breaks.push(Break { offset, depth: usize::MAX }),
                (b'(' | b'[' | b'{', None) => depth += 1,
                (b')' | b']' | b'}', None) => depth = depth.saturating_sub(1),
                (b'\'' | b'"', None) => quote = Some(byte),
                (_, Some(opening)) if byte == opening && !is_escaped => quote = None,
                _ => {}
            }
            (previous, is_escaped) = (byte, byte == b'\\' && !is_escaped);
        }
        Self { text, breaks, right_to_left: html::phrases(text, range) }
    }

    /// Returns the breaks from one offset to another, both included.
    fn between(&self, from: usize, to: usize) -> impl DoubleEndedIterator<Item = &Break> {
        let rest = &self.breaks[self.breaks.partition_point(|found| found.offset < from)..];
        rest[..rest.partition_point(|found| found.offset <= to)].iter()
    }

    /// Moves each end of a cut inwards, to the nearest of the least nested breaks that are in reach.
    fn shrink(&self, cut: Range<usize>) -> Range<usize> {
        let after_start = self.between(cut.start, cut.end.min(cut.start + LONGEST_MOVE));
        let start = (after_start.min_by_key(|found| found.depth))
            .map_or(self.text.ceil_char_boundary(cut.start), |found| found.offset);
        let before_end = self.between(cut.end.saturating_sub(LONGEST_MOVE), cut.end).rev();
        let end = (before_end.min_by_key(|found| found.depth))
            .map_or(self.text.floor_char_boundary(cut.end), |found| found.offset);
        let phrase_around = |at: usize| {
            within(&self.right_to_left, &(at..at))
                .iter()
                .find(|found| found.start < at && at < found.end)
        };
        phrase_around(start).map_or(start, |found| found.end)
            ..phrase_around(end).map_or(end, |found| found.start)
    }
}

#[cfg(test)]
mod tests {
    use super::super::marks::differences;
    use super::*;

    /// Returns the text with `…` for each cut, after checking that no byte is lost.
    fn shown(text: &str, marks: &[Range<usize>]) -> String {
        let (mut shown, mut whole) = (String::new(), String::new());
        for segment in segments(text, 0..text.len(), marks) {
            let (Segment::Visible(range) | Segment::Elided(range)) = &segment;
            whole += &text[range.clone()];
            shown += if let Segment::Visible(_) = segment { &text[range.clone()] } else { "…" };
        }
        assert_eq!(whole, text);
        shown
    }

    #[test]
    fn a_long_text_keeps_every_far_apart_change_in_sight() {
        let text = |a, b| format!("{0}{a}{0}{b}{0}", "é1".repeat(2000));
        let (old, new) = (text('x', 'y'), text('p', 'q'));
        let marks = differences(&old, &new).new;
        assert!(marks.iter().map(|mark| &new[mark.clone()]).eq(["p", "q"]));
        let shown = shown(&new, &marks);
        assert!(shown.len() < SHOWN_WHOLE && shown.contains("1pé") && shown.contains("1qé"));
    }

    #[test]
    fn a_cut_falls_between_items_or_else_words_and_never_in_a_right_to_left_phrase() {
        for (item, around_the_cut) in [
            ("1234567, ", "7, …1"),
            (r"'a, b\', c', ", "c', …'a"),
            ("'key': {'a': [1, 2], 'b': (3, 4)}, ", "}, …'key'"),
            ("several ", "several …several"),
            ("אב גד הו אב גד הו!", "הו…אב"),
        ] {
            let shown = shown(&item.repeat(100), &[]);
            assert!(shown.contains(around_the_cut), "{shown}");
        }
    }
}
