//! What differs between two sequences, such as the lines of two stages.

use std::hash::Hash;

use similar::{Algorithm, DiffOp};

/// Diffing is quadratic in what differs. Past this many items, all of it counts as changed; a
/// deadline would do the same job, but not the same way twice.
const EFFORT: usize = 600;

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
