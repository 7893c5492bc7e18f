//! Consecutive lines of a source, and finding them in other text.
//!
//! Within a line a copy may differ only in incidental bytes, or by being wrapped. Between two lines
//! it may have anything short: a prompt, a comment sign, a line number, a notebook's JSON.

use std::ops::Range;

use super::plain;
use super::script::{self, Line, Script, indent_after, is_incidental};
use crate::model::Clue;

/// Bytes between two lines of a copy.
const LONGEST_GAP: usize = 300;
/// Bytes between the two parts of a wrapped line.
const LONGEST_SEAM: usize = 80;
/// A rival's first line can start this much earlier than the passage's.
const LONGEST_LEAD: usize = 1000;
/// A match this near to where a longer text was cut may have lost its rival.
const LONGEST_RIVAL: usize = 8000;
/// From one source.
const MOST_RIVALS: usize = 8;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Passage {
    lines: Vec<Line>,
    /// The first line of its function. Past that, a text has begun another quotation.
    opening: Option<Line>,
    /// Whether it ends where a top-level statement does.
    ends_block: bool,
    /// Letters that every copy has.
    pub clue: Clue,
}

/// Lines of a public source, in which a passage can be found.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rival {
    lines: Vec<Line>,
    /// The one that holds the passage's last.
    last_shared: usize,
}

/// Text to search. It may be a part of something longer.
#[derive(Clone, Copy)]
pub struct Excerpt<'t> {
    pub text: &'t [u8],
    pub has_start: bool,
    pub has_end: bool,
}

/// Where each line of a copy is.
type Places = Vec<Range<usize>>;

impl<'t> Excerpt<'t> {
    pub fn whole(text: &'t [u8]) -> Self {
        Self { text, has_start: true, has_end: true }
    }

    /// The neighbouring part, which overlaps this one, judges the rest.
    fn can_judge(&self, copy: Range<usize>) -> bool {
        (self.has_start || copy.start >= LONGEST_LEAD)
            && (self.has_end || copy.end + LONGEST_RIVAL <= self.text.len())
    }
}

impl Passage {
    /// `changed` are those of the lines that are new in the repair, and so make the best clue.
    pub(super) fn new(
        lines: &[Line],
        changed: &[Line],
        opening: Option<&Line>,
        ends_block: bool,
    ) -> Option<Self> {
        let most_letters = |lines: &[Line]| {
            lines.iter().map(|line| plain::letters(&line.essence)).max_by_key(Vec::len)
        };
        let telling = most_letters(changed).filter(|letters| letters.len() >= Clue::TELLING);
        let clue = Clue::ending(&telling.or_else(|| most_letters(lines))?)?;
        Some(Self { lines: lines.into(), opening: opening.cloned(), ends_block, clue })
    }

    pub fn rivals_in(&self, public: &Script) -> Vec<Rival> {
        let mut rivals = self.rivals_among(&public.written);
        rivals.extend(self.rivals_among(&public.bare));
        rivals.dedup();
        rivals
    }

    fn rivals_among(&self, lines: &[Line]) -> Vec<Rival> {
        let (mut text, mut starts) = (Vec::new(), Vec::new());
        for line in lines {
            starts.push(text.len());
            text.extend(line.text.iter().chain(b"\n"));
        }
        let line_at = |offset| starts.partition_point(|&start| start <= offset) - 1;
        let rival = |places: Places| {
            let (first, last) = (line_at(places.first()?.start), line_at(places.last()?.end - 1));
            // A repair may only drop the end of a function, and the rival has to have that.
            let rest_of_block = script::blocks(&lines[last..]).first()?.len();
            let end = last + if self.ends_block { rest_of_block } else { 1 };
            Some(Rival { lines: lines[first..end].into(), last_shared: last - first })
        };
        copies(&self.lines, &text, 0..text.len()).filter_map(rival).take(MOST_RIVALS).collect()
    }

    fn spans_quotations(&self, copy: &Places, text: &[u8]) -> bool {
        let Some(opening) = &self.opening else { return false };
        copy.windows(2)
            .any(|pair| places(opening, text, pair[0].end..pair[1].start).next().is_some())
    }

    /// `rivals` is asked only if the lines are there.
    pub fn is_copied_in<R: AsRef<[Rival]>>(
        &self,
        excerpt: Excerpt,
        rivals: impl FnOnce() -> R,
    ) -> bool {
        let text = excerpt.text;
        let mut found = copies(&self.lines, text, 0..text.len())
            .filter(|places| {
                excerpt.can_judge(extent(places)) && !self.spans_quotations(places, text)
            })
            .peekable();
        if found.peek().is_none() {
            return false;
        }
        let rivals = rivals();
        found.any(|places| !rivals.as_ref().iter().any(|rival| rival.explains(self, &places, text)))
    }
}

impl Rival {
    /// Whether what looks like a copy of the passage is at least as much one of these lines.
    fn explains(&self, passage: &Passage, copy: &Places, text: &[u8]) -> bool {
        let (Some(first), Some(last)) = (copy.first(), copy.last()) else { return false };
        let is_in_its_place = |own: &Places| {
            extent(own).end >= last.end
                && own.first().is_some_and(|line| line.end > first.start)
                && own.get(self.last_shared).is_some_and(|line| line.start < last.end)
        };
        let starts = first.start.saturating_sub(LONGEST_LEAD)..first.start + 1;
        let is_same_in_essence = self
            .lines
            .iter()
            .map(|line| &line.essence)
            .eq(passage.lines.iter().map(|line| &line.essence));
        copies(&self.lines, text, starts).any(|own| is_in_its_place(&own))
            && (!is_same_in_essence || !is_nearer(&passage.lines, &self.lines, copy, text))
    }
}

/// For two texts that differ only in indentation, blanks or quotes: which of them a copy is of.
fn is_nearer(lines: &[Line], others: &[Line], copy: &Places, text: &[u8]) -> bool {
    let copied_indent = |place: &Range<usize>| indent_after(&text[..place.start]);
    let depth = |lines: &[Line], at: usize| lines[at].indent as isize - lines[0].indent as isize;
    let distance = |lines: &[Line], at: usize| {
        let place = &copy[at];
        let copied_depth = copied_indent(place) as isize - copied_indent(&copy[0]) as isize;
        let after = text[place.end..].iter().take(LONGEST_SEAM);
        let closing = after.take_while(|&&byte| is_incidental(byte) && byte != b'\n');
        let copied: Vec<_> = text[place.clone()].iter().chain(closing).copied().collect();
        depth(lines, at).abs_diff(copied_depth)
            + strsim::generic_levenshtein(&copied, &lines[at].text.to_vec())
    };
    let differing = (0..copy.len())
        .filter(|&at| lines[at].text != others[at].text || depth(lines, at) != depth(others, at));
    let total = |lines| differing.clone().map(|at| distance(lines, at)).sum::<usize>();
    total(lines) < total(others)
}

fn extent(places: &Places) -> Range<usize> {
    places.first().map_or(0, |first| first.start)..places.last().map_or(0, |last| last.end)
}

/// Every copy that starts within `starts`.
fn copies(lines: &[Line], text: &[u8], starts: Range<usize>) -> impl Iterator<Item = Places> {
    let firsts = lines.first().map(|first| places(first, text, starts));
    firsts.into_iter().flatten().filter_map(move |first| {
        let mut copy = vec![first];
        for line in &lines[1..] {
            let done = copy.last()?.end;
            let mut nearby = places(line, text, done..done + LONGEST_GAP);
            copy.push(nearby.find(|next| can_part_lines(&text[done..next.start]))?);
        }
        Some(copy)
    })
}

/// Words with no line break or quote among them are a sentence, which may well state a formula.
fn can_part_lines(gap: &[u8]) -> bool {
    gap.contains(&b'\n') || gap.contains(&b'"') || !gap.iter().any(u8::is_ascii_alphabetic)
}

fn places(line: &Line, text: &[u8], starts: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let searched = text.get(starts.start..starts.end.min(text.len())).unwrap_or_default();
    let opening = line.essence.first().copied().unwrap_or_default();
    memchr::memchr_iter(opening, searched).filter_map(move |offset| {
        let start = starts.start + offset;
        Some(start..end_of_copy(&line.essence, text, start)?)
    })
}

/// How far some text agrees with a line's essence.
#[derive(Clone, Copy)]
struct Agreement {
    length: usize,
    /// In the text.
    end: usize,
}

fn end_of_copy(mut essence: &[u8], text: &[u8], start: usize) -> Option<usize> {
    let mut agreed = agreement(essence, text, start);
    while agreed.length < essence.len() {
        essence = &essence[agreed.length..];
        let resumed = past_wrap(text, agreed.end).map(|start| agreement(essence, text, start));
        agreed = resumed.rev().max_by_key(|next| next.length).filter(|next| next.length > 0)?;
    }
    Some(agreed.end)
}

fn agreement(essence: &[u8], text: &[u8], start: usize) -> Agreement {
    let essential = (start..).zip(&text[start..]).filter(|&(_, &byte)| !is_incidental(byte));
    let alike = essential.zip(essence).take_while(|((_, found), wanted)| found == wanted);
    alike.fold(Agreement { length: 0, end: start }, |so_far, ((at, _), _)| Agreement {
        length: so_far.length + 1,
        end: at + 1,
    })
}

/// Where a line may go on, if it is wrapped at `end`: after a prefix of anything but letters.
fn past_wrap(text: &[u8], end: usize) -> Range<usize> {
    let seam = &text[end..text.len().min(end + LONGEST_SEAM)];
    let joins_strings = |byte: &&u8| is_incidental(**byte) || matches!(byte, b',' | b'+');
    match seam.iter().take_while(joins_strings).position(|&byte| byte == b'\n') {
        Some(line_break) => {
            let prefix = seam[line_break..].iter().take_while(|byte| !byte.is_ascii_alphabetic());
            end + line_break..end + line_break + prefix.count() + 1
        }
        None => end..end,
    }
}
