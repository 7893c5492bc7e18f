//! Finds where two texts differ, and writes a text with those places marked.

use std::ops::Range;

use similar::DiffTag;

use crate::model::diff::compare;
use crate::render::html::{self, Escape};

/// The length above which a word is compared letter by letter.
const WORD_LIMIT: usize = 24;

/// Byte ranges to highlight, in order and without overlaps.
pub type Marks = Vec<Range<usize>>;

pub struct Differences {
    pub old: Marks,
    pub new: Marks,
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

/// Writes `range` of the text through `write`, with its marks around the stretches that they cover.
pub fn write_marked(
    text: &str,
    range: Range<usize>,
    marks: &[Range<usize>],
    out: &mut String,
    write: impl Fn(Range<usize>, Escape, &mut String),
) {
    let with = |escape: Escape, range, out: &mut String| {
        write_stretch(text, range, marks, out, |range, out| write(range, escape, out));
    };
    let mut done = range.start;
    // A right-to-left phrase is isolated whole, or a mark would cut it into pieces that run the other way.
    for phrase in html::phrases(text, range.clone()) {
        let mut edges = within(marks, &phrase).iter().flat_map(|mark| [mark.start, mark.end]);
        if edges.any(|edge| phrase.start < edge && edge < phrase.end) {
            with(html::code, done..phrase.start, out);
            done = phrase.end;
            out.push_str("<bdi>");
            with(html::text, phrase, out);
            out.push_str("</bdi>");
        }
    }
    with(html::code, done..range.end, out);
}

fn write_stretch(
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
