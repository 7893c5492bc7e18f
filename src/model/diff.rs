//! Diffs two sequences, such as the lines of two stages, in bounded time.

use std::hash::Hash;

use similar::{Algorithm, DiffOp};

/// The most differing items for which the exact, quadratic diff is used. Beyond this, only a few
/// small changes are isolated. A deadline would bound the time too, but not deterministically.
const MAX_EXACT_ITEMS: usize = 600;
/// The most items in a small change, both sides together.
const MAX_CHANGE_ITEMS: usize = 300;
const MAX_CHANGES: usize = 200;
/// How many consecutive equal items end a change.
const MATCHING_RUN: usize = 3;

/// The lengths of two lists' common prefix and common suffix, which do not overlap.
pub struct SharedEnds {
    pub head: usize,
    pub tail: usize,
}

pub fn shared_ends<T>(a: &[T], b: &[T], alike: impl Fn(&T, &T) -> bool) -> SharedEnds {
    let is_alike = |(a, b): &(&T, &T)| alike(a, b);
    let head = a.iter().zip(b).take_while(is_alike).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(is_alike).count();
    SharedEnds { head, tail }
}

/// Returns the operations that turn `old` into `new`.
pub fn compare<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let SharedEnds { head, tail } = shared_ends(old, new, |a, b| a == b);
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    if old_end + new_end - 2 * head <= MAX_EXACT_ITEMS {
        return similar::capture_diff_slices(Algorithm::Myers, old, new);
    }
    let (mut changes, mut old_index, mut new_index) = (Vec::new(), 0, 0);
    while old_index < old_end || new_index < new_end {
        let pairs = old[old_index..old_end].iter().zip(&new[new_index..new_end]);
        let len = pairs.take_while(|(a, b)| a == b).count();
        changes.push(DiffOp::Equal { old_index, new_index, len });
        (old_index, new_index) = (old_index + len, new_index + len);

        let (old_rest, new_rest) = (&old[old_index..old_end], &new[new_index..new_end]);
        let small =
            (changes.len() < 2 * MAX_CHANGES).then(|| small_change(old_rest, new_rest)).flatten();
        let (old_len, new_len) = small.unwrap_or((old_rest.len(), new_rest.len()));
        changes.push(DiffOp::Replace { old_index, old_len, new_index, new_len });
        (old_index, new_index) = (old_index + old_len, new_index + new_len);
    }
    changes.push(DiffOp::Equal { old_index, new_index, len: tail });
    changes.retain(|change| !change.old_range().is_empty() || !change.new_range().is_empty());
    changes
}

/// Returns the fewest items to skip on each side for the two lists to match again.
fn small_change<T: Eq>(old: &[T], new: &[T]) -> Option<(usize, usize)> {
    let mut skips =
        (1..=MAX_CHANGE_ITEMS).flat_map(|total| (0..=total).map(move |a| (a, total - a)));
    skips.find(|&(a, b)| {
        old.get(a..a + MATCHING_RUN).is_some_and(|run| new.get(b..b + MATCHING_RUN) == Some(run))
    })
}
