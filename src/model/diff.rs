//! What differs between two sequences, such as the lines of two stages.

use std::hash::Hash;

use similar::{Algorithm, DiffOp};

/// Diffing is quadratic in what differs. Past this many items, only changes that are few and small
/// are told apart; a deadline would do the same job, but not the same way twice.
const EFFORT: usize = 600;
/// Of such a change, both sides together.
const SMALL: usize = 300;
const FEW: usize = 200;
/// Items in a row that end one.
const AGREEMENT: usize = 3;

/// How many items two lists share at the start, and how many more at the end.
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

pub fn compare<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let SharedEnds { head, tail } = shared_ends(old, new, |a, b| a == b);
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    if old_end + new_end - 2 * head <= EFFORT {
        return similar::capture_diff_slices(Algorithm::Myers, old, new);
    }
    let (mut changes, mut old_index, mut new_index) = (Vec::new(), 0, 0);
    while old_index < old_end || new_index < new_end {
        let pairs = old[old_index..old_end].iter().zip(&new[new_index..new_end]);
        let len = pairs.take_while(|(a, b)| a == b).count();
        changes.push(DiffOp::Equal { old_index, new_index, len });
        (old_index, new_index) = (old_index + len, new_index + len);

        let (old_rest, new_rest) = (&old[old_index..old_end], &new[new_index..new_end]);
        let small = (changes.len() < 2 * FEW).then(|| small_change(old_rest, new_rest)).flatten();
        let (old_len, new_len) = small.unwrap_or((old_rest.len(), new_rest.len()));
        changes.push(DiffOp::Replace { old_index, old_len, new_index, new_len });
        (old_index, new_index) = (old_index + old_len, new_index + new_len);
    }
    changes.push(DiffOp::Equal { old_index, new_index, len: tail });
    changes.retain(|change| !change.old_range().is_empty() || !change.new_range().is_empty());
    changes
}

/// The fewest items to pass over on each side for the two to agree again.
fn small_change<T: Eq>(old: &[T], new: &[T]) -> Option<(usize, usize)> {
    let mut skips = (1..=SMALL).flat_map(|total| (0..=total).map(move |a| (a, total - a)));
    skips.find(|&(a, b)| {
        old.get(a..a + AGREEMENT).is_some_and(|run| new.get(b..b + AGREEMENT) == Some(run))
    })
}
