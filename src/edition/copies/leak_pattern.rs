//! Matches the leak patterns of a repair in a text.
//!
//! Within a line a copy may differ only in insignificant bytes (blanks, quotes and backslashes), or
//! by being wrapped. Between two lines it may have anything short: a prompt, a comment sign, a line
//! number, a notebook's JSON.
//!
//! A failing stage is nearly the repair, so a quotation of it can match too. Public lines *explain* a
//! match if they fit the same text at least as well, and an explained match is no leak.

use std::ops::Range;

use super::plain;
use super::source::{self, Line, NormalizedSource, indent_after, is_insignificant};
use crate::model::Keyword;

/// The most bytes between two lines of a copy.
const LONGEST_GAP: usize = 300;
/// The most bytes between the two parts of a wrapped line.
const LONGEST_WRAP_GAP: usize = 80;
/// How many bytes before a match the public lines that explain it can start.
const CONTEXT_BEFORE: usize = 1000;
/// How many bytes after a match the public lines that explain it can end.
const CONTEXT_AFTER: usize = 8000;
/// The most public matches that are kept from one source.
const MOST_PUBLIC_MATCHES: usize = 8;

/// Consecutive lines of a repair that are distinctive enough to leak it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeakPattern {
    lines: Vec<Line>,
    /// The `def` line of the enclosing function. A text that has it between two matched lines holds
    /// two listings of the function, and not one copy.
    opening: Option<Line>,
    /// Whether the lines end where a top-level statement does.
    ends_block: bool,
    /// Letters that every copy contains.
    pub keyword: Keyword,
}

/// Lines of a public stage that a leak pattern matches.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PublicMatch {
    lines: Vec<Line>,
    /// The index of the line that matches the pattern's last line.
    last_shared: usize,
}

/// A text to search, which may be one part of a longer text.
#[derive(Clone, Copy)]
pub struct Excerpt<'t> {
    pub text: &'t [u8],
    /// Whether it starts where the whole text does.
    pub has_start: bool,
    /// Whether it ends where the whole text does.
    pub has_end: bool,
}

/// The byte range of each line of a match.
type LineSpans = Vec<Range<usize>>;

impl<'t> Excerpt<'t> {
    pub fn whole(text: &'t [u8]) -> Self {
        Self { text, has_start: true, has_end: true }
    }

    /// Tells whether a match is far enough from any cut end for a public match to be seen around
    /// it. If not, the neighbouring part, which overlaps this one, judges it.
    fn can_judge(&self, copy: Range<usize>) -> bool {
        (self.has_start || copy.start >= CONTEXT_BEFORE)
            && (self.has_end || copy.end + CONTEXT_AFTER <= self.text.len())
    }
}

impl LeakPattern {
    /// Builds a pattern of `lines`. `changed` are those that the failing stages lack, and the keyword
    /// comes from one of them if it has enough letters.
    pub(super) fn new(
        lines: &[Line],
        changed: &[Line],
        opening: Option<&Line>,
        ends_block: bool,
    ) -> Option<Self> {
        let most_letters = |lines: &[Line]| {
            lines.iter().map(|line| plain::letters(&line.significant)).max_by_key(Vec::len)
        };
        let distinctive =
            most_letters(changed).filter(|letters| letters.len() >= Keyword::DISTINCTIVE_LENGTH);
        let keyword = Keyword::from_suffix(&distinctive.or_else(|| most_letters(lines))?)?;
        Some(Self { lines: lines.into(), opening: opening.cloned(), ends_block, keyword })
    }

    /// Finds the pattern in a public stage, both with and without its comments.
    pub fn matches_in(&self, public: &NormalizedSource) -> Vec<PublicMatch> {
        let mut public_matches = self.matches_among(&public.written);
        public_matches.extend(self.matches_among(&public.bare));
        public_matches.dedup();
        public_matches
    }

    fn matches_among(&self, lines: &[Line]) -> Vec<PublicMatch> {
        let (mut text, mut starts) = (Vec::new(), Vec::new());
        for line in lines {
            starts.push(text.len());
            text.extend(line.text.iter().chain(b"\n"));
        }
        let line_at = |offset| starts.partition_point(|&start| start <= offset) - 1;
        let public_match = |spans: LineSpans| {
            let (first, last) = (line_at(spans.first()?.start), line_at(spans.last()?.end - 1));
            // Some repairs just delete the end of a function. Only that end tells the two apart.
            let rest_of_block = source::blocks(&lines[last..]).first()?.len();
            let end = last + if self.ends_block { rest_of_block } else { 1 };
            Some(PublicMatch { lines: lines[first..end].into(), last_shared: last - first })
        };
        let found = find_matches(&self.lines, &text, 0..text.len());
        found.filter_map(public_match).take(MOST_PUBLIC_MATCHES).collect()
    }

    /// Tells whether a match is pieced together from two quotations of the function.
    fn spans_quotations(&self, copy: &LineSpans, text: &[u8]) -> bool {
        let Some(opening) = &self.opening else { return false };
        copy.windows(2)
            .any(|pair| line_matches(opening, text, pair[0].end..pair[1].start).next().is_some())
    }

    /// Tells whether the excerpt has a match that no public match explains. `public_matches` is
    /// called only if there is a match.
    pub fn is_copied_in<R: AsRef<[PublicMatch]>>(
        &self,
        excerpt: Excerpt,
        public_matches: impl FnOnce() -> R,
    ) -> bool {
        let text = excerpt.text;
        let mut found = find_matches(&self.lines, text, 0..text.len())
            .filter(|spans| excerpt.can_judge(extent(spans)) && !self.spans_quotations(spans, text))
            .peekable();
        if found.peek().is_none() {
            return false;
        }
        let public = public_matches();
        found.any(|spans| !public.as_ref().iter().any(|lines| lines.explains(self, &spans, text)))
    }
}

impl PublicMatch {
    /// Tells whether a match of the pattern fits these public lines at least as well.
    fn explains(&self, pattern: &LeakPattern, copy: &LineSpans, text: &[u8]) -> bool {
        let (Some(first), Some(last)) = (copy.first(), copy.last()) else { return false };
        // The public lines must overlap the match's first and last lines, and reach at least as far.
        let is_aligned = |own: &LineSpans| {
            extent(own).end >= last.end
                && own.first().is_some_and(|line| line.end > first.start)
                && own.get(self.last_shared).is_some_and(|line| line.start < last.end)
        };
        let starts = first.start.saturating_sub(CONTEXT_BEFORE)..first.start + 1;
        let has_same_bytes = self.lines.len() == pattern.lines.len()
            && self.lines.iter().zip(&pattern.lines).all(|(a, b)| a.significant == b.significant);
        let pattern_fits_better =
            || has_same_bytes && is_nearer(&pattern.lines, &self.lines, copy, text);
        find_matches(&self.lines, text, starts).any(|own| is_aligned(&own))
            && !pattern_fits_better()
    }
}

/// Tells whether a match is closer to `lines` than to `others`, which differ from them only in
/// indentation, blanks or quotes.
fn is_nearer(lines: &[Line], others: &[Line], copy: &LineSpans, text: &[u8]) -> bool {
    let copied_indent = |span: &Range<usize>| indent_after(&text[..span.start]);
    let depth = |lines: &[Line], at: usize| lines[at].indent as isize - lines[0].indent as isize;
    let distance = |lines: &[Line], at: usize| {
        let span = &copy[at];
        let copied_depth = copied_indent(span) as isize - copied_indent(&copy[0]) as isize;
        let after = text[span.end..].iter().take(LONGEST_WRAP_GAP);
        let closing_quotes = after.take_while(|&&byte| is_insignificant(byte) && byte != b'\n');
        let copied: Vec<_> = text[span.clone()].iter().chain(closing_quotes).copied().collect();
        depth(lines, at).abs_diff(copied_depth)
            + strsim::generic_levenshtein(&copied, &lines[at].text.to_vec())
    };
    let differing = (0..copy.len())
        .filter(|&at| lines[at].text != others[at].text || depth(lines, at) != depth(others, at));
    let total = |lines| differing.clone().map(|at| distance(lines, at)).sum::<usize>();
    total(lines) < total(others)
}

fn extent(spans: &LineSpans) -> Range<usize> {
    spans.first().map_or(0, |first| first.start)..spans.last().map_or(0, |last| last.end)
}

/// Returns every match of `lines` that starts within `starts`.
fn find_matches(
    lines: &[Line],
    text: &[u8],
    starts: Range<usize>,
) -> impl Iterator<Item = LineSpans> {
    let firsts = lines.first().map(|first| line_matches(first, text, starts));
    firsts.into_iter().flatten().filter_map(move |first| {
        let mut copy = vec![first];
        for line in &lines[1..] {
            let done = copy.last()?.end;
            let mut nearby = line_matches(line, text, done..done + LONGEST_GAP);
            copy.push(nearby.find(|next| can_separate_lines(&text[done..next.start]))?);
        }
        Some(copy)
    })
}

/// Tells whether a gap can separate two lines of a copy. Words are a sentence, which may state a
/// formula without leaking it, unless a line break or the end of a JSON string is among them.
fn can_separate_lines(gap: &[u8]) -> bool {
    gap.contains(&b'\n') || gap.contains(&b'"') || !gap.iter().any(u8::is_ascii_alphabetic)
}

/// Returns every match of one line that starts within `starts`.
fn line_matches(
    line: &Line,
    text: &[u8],
    starts: Range<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let searched = text.get(starts.start..starts.end.min(text.len())).unwrap_or_default();
    let first_byte = line.significant.first().copied().unwrap_or_default();
    memchr::memchr_iter(first_byte, searched).filter_map(move |offset| {
        let start = starts.start + offset;
        Some(start..end_of_match(&line.significant, text, start)?)
    })
}

/// The part of a text that matches the start of a line's significant bytes.
#[derive(Clone, Copy)]
struct CommonPrefix {
    /// How many significant bytes match.
    length: usize,
    /// Where the match ends in the text.
    end: usize,
}

/// Returns the end of a line's match at `start`, following it across wrapped lines.
fn end_of_match(mut significant: &[u8], text: &[u8], start: usize) -> Option<usize> {
    let mut prefix = common_prefix(significant, text, start);
    while prefix.length < significant.len() {
        significant = &significant[prefix.length..];
        let resumed =
            resume_offsets(text, prefix.end).map(|start| common_prefix(significant, text, start));
        prefix = resumed.rev().max_by_key(|next| next.length).filter(|next| next.length > 0)?;
    }
    Some(prefix.end)
}

fn common_prefix(significant: &[u8], text: &[u8], start: usize) -> CommonPrefix {
    let found_bytes = (start..).zip(&text[start..]).filter(|&(_, &byte)| !is_insignificant(byte));
    let alike = found_bytes.zip(significant).take_while(|((_, found), wanted)| found == wanted);
    alike.fold(CommonPrefix { length: 0, end: start }, |so_far, ((at, _), _)| CommonPrefix {
        length: so_far.length + 1,
        end: at + 1,
    })
}

/// Returns the offsets at which a line wrapped at `end` may resume, after a margin such as `# `.
fn resume_offsets(text: &[u8], end: usize) -> Range<usize> {
    let gap = &text[end..text.len().min(end + LONGEST_WRAP_GAP)];
    let joins_strings = |byte: &&u8| is_insignificant(**byte) || matches!(byte, b',' | b'+');
    match gap.iter().take_while(joins_strings).position(|&byte| byte == b'\n') {
        Some(line_break) => {
            let margin = gap[line_break..].iter().take_while(|byte| !byte.is_ascii_alphabetic());
            end + line_break..end + line_break + margin.count() + 1
        }
        None => end..end,
    }
}
