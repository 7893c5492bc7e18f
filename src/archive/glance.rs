//! Finding an edit in a `.jsonl` that takes too long to read while an author waits.
//!
//! As a rule a save changes one stretch of lines, and moves all that follow by what the file has
//! grown. A few records then tell where that stretch is. It is a guess, since any other line may
//! have changed too, and so a [`Rereading`](super::large::Rereading) has to follow.

use std::ops::Range;

use crate::model::Span;

/// The most bytes that a stretch may have, before the edit and after it.
const REACH: u64 = 8 << 20;

pub struct Glance<'g> {
    /// Of the records, as they were.
    pub spans: &'g [Span],
    pub old_length: u64,
    pub new_length: u64,
    /// Whether the record of this position now lies at this offset.
    pub is_at: &'g dyn Fn(usize, u64) -> bool,
}

#[derive(Debug, PartialEq)]
pub struct Edit {
    /// The positions of the records that the stretch replaces.
    pub replaced: Range<usize>,
    /// Whole lines of the file as it is now. A record that is as it was stands at each end, unless
    /// the file ends there.
    pub stretch: Span,
}

impl Glance<'_> {
    /// An edit that keeps its line's length moves nothing, and is found only among the `suspects`.
    /// There is no guess that leaves out a change to one of them.
    pub fn edit(&self, suspects: &[usize]) -> Option<Edit> {
        let first_changed = self.first_changed(suspects)?;
        let (first, start) = match first_changed.checked_sub(1) {
            Some(before) if self.is_in_place(before) => (before, self.spans[before]),
            Some(_) => return None,
            None => (0, Span { offset: 0, length: 0, line: 1 }),
        };
        let is_in_reach = |offset: u64| offset.saturating_sub(start.offset) <= REACH;
        let moved = |at: usize| self.moved(self.spans[at].offset);
        let has_only_moved = |at: &usize| moved(*at).is_some_and(|to| (self.is_at)(*at, to));
        let mut near =
            (first_changed..self.spans.len()).take_while(|&at| is_in_reach(self.spans[at].offset));
        let (replaced, end) = match near.find(has_only_moved) {
            Some(last) => (first..last + 1, moved(last)? + self.spans[last].length),
            None if is_in_reach(self.old_length) => (first..self.spans.len(), self.new_length),
            None => return None,
        };
        let length = end.checked_sub(start.offset).filter(|_| is_in_reach(end))?;
        let is_all = suspects.iter().filter(|&&at| at >= replaced.end).all(has_only_moved);
        is_all.then_some(Edit { replaced, stretch: Span { length, ..start } })
    }

    /// Where a byte that followed the edit is now.
    pub fn moved(&self, offset: u64) -> Option<u64> {
        (offset + self.new_length).checked_sub(self.old_length)
    }

    fn is_in_place(&self, at: usize) -> bool {
        (self.is_at)(at, self.spans[at].offset)
    }

    fn first_changed(&self, suspects: &[usize]) -> Option<usize> {
        let is_in_place = |at: &usize| self.is_in_place(*at);
        let first_moved = (self.new_length != self.old_length)
            .then(|| Vec::from_iter(0..self.spans.len()).partition_point(is_in_place));
        suspects.iter().copied().filter(|at| !is_in_place(at)).chain(first_moved).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The positions that are replaced, and the text that replaces them.
    fn edit<'n>(old: &str, new: &'n str, suspects: &[usize]) -> Option<(Range<usize>, &'n str)> {
        let lines: Vec<_> = old.lines().collect();
        let span = |(text, line): (&&str, u32)| {
            let offset = (text.as_ptr().addr() - old.as_ptr().addr()) as u64;
            Span { offset, length: text.len() as u64, line }
        };
        let glance = Glance {
            spans: &Vec::from_iter(lines.iter().zip(1..).map(span)),
            old_length: old.len() as u64,
            new_length: new.len() as u64,
            is_at: &|at, offset| {
                new.get(offset as usize..).is_some_and(|rest| rest.starts_with(lines[at]))
            },
        };
        let Edit { replaced, stretch } = glance.edit(suspects)?;
        Some((replaced, &new[stretch.offset as usize..][..stretch.length as usize]))
    }

    #[test]
    fn one_stretch_of_changed_lines_is_found_with_its_neighbours() {
        let old = "[a]\n[b]\n[c]\n[d]\n[e]\n";
        for (new, suspects, expected) in [
            ("[a]\n[b]\n[cc]\n[d]\n[e]\n", &[][..], Some((1..4, "[b]\n[cc]\n[d]"))),
            ("[]\n[b]\n[c]\n[d]\n[e]\n", &[], Some((0..2, "[]\n[b]"))),
            ("[a]\n[b]\n[c]\n[d]\n[ee]", &[4], Some((3..5, "[d]\n[ee]"))),
            ("[a]\n[b]\n[c]\n[d]\n[e]\n[f]\n", &[], Some((4..5, "[e]\n[f]\n"))),
            ("[a]\n[new]\n[b]\n[c]\n[d]\n[e]\n", &[], Some((0..2, "[a]\n[new]\n[b]"))),
            ("[a]\n[d]\n[e]\n", &[], Some((0..4, "[a]\n[d]"))),
            ("[a]\n[b],\n[c]\n[d]\n[e]\n", &[], Some((1..3, "[b],\n[c]"))),
            ("[a]\n[b]\n[x]\n[d]\n[e]\n", &[0, 2], Some((1..4, "[b]\n[x]\n[d]"))),
            ("[a]\n[b]\n[x]\n[d]\n[e]\n", &[0], None),
            ("[x]\n[b]\n[c]\n[dd]\n[e]\n", &[0], Some((0..5, "[x]\n[b]\n[c]\n[dd]\n[e]"))),
            ("[aa]\n[b]\n[c]\n[x]\n[e]\n", &[3], None),
            ("[x]\n[b]\n[c]\n[x]\n[e]\n", &[0, 3], None),
            ("[d]\n[a]\n[b]\n[c]\n[e]\n", &[2], None),
            ("", &[], Some((0..5, ""))),
        ] {
            assert_eq!(edit(old, new, suspects), expected, "{new}");
        }
    }

    #[test]
    fn a_file_that_is_half_written_or_much_changed_gives_no_guess() {
        let long = "x".repeat(REACH as usize);
        let old = format!("[a]\n[b]\n[{long}]\n[c]\n");
        for new in ["[a]\n[b".into(), old.replace('\n', "\r\n"), format!("[{long}]\n{old}")] {
            assert_eq!(edit(&old, &new, &[]), None);
        }
    }
}
