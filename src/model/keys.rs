//! Finds and masks site keys and invitations in text.

use std::ops::Range;

pub const SITE_KEY_PREFIX: &str = "casebook-key-1-";
pub const INVITATION_PREFIX: &str = "invite=1.";
const DIGITS: usize = 64;

/// Tells whether `text` contains a complete key or invitation, of any site.
pub fn appear_in(text: &[u8]) -> bool {
    digit_ranges(text).any(|digits| digits.len() >= DIGITS)
}

/// Replaces each digit of a key or invitation, complete or not, with `*`.
pub(super) fn masked(text: &[u8]) -> Vec<u8> {
    let mut masked = text.to_vec();
    digit_ranges(text).for_each(|digits| masked[digits].fill(b'*'));
    masked
}

/// Returns the range of hex digits after each key or invitation prefix.
fn digit_ranges(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let starts = |prefix: &'static str| {
        memchr::memmem::find_iter(text, prefix).map(move |at| at + prefix.len())
    };
    let run = |start: usize| {
        start..start + text[start..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count()
    };
    starts(SITE_KEY_PREFIX).chain(starts(INVITATION_PREFIX)).map(run)
}
