//! A site key and an invitation as they are written, so that they can be found and kept out of sight.

use std::ops::Range;

pub const SITE_KEY_PREFIX: &str = "casebook-key-1-";
pub const INVITATION_PREFIX: &str = "invite=1.";
const DIGITS: usize = 64;

/// Whether some text has a whole one, of this site or any other.
pub fn are_in(text: &[u8]) -> bool {
    digits(text).any(|digits| digits.len() >= DIGITS)
}

/// With a star for each digit of one, whole or not.
pub fn masked(text: &[u8]) -> Vec<u8> {
    let mut masked = text.to_vec();
    digits(text).for_each(|digits| masked[digits].fill(b'*'));
    masked
}

fn digits(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let starts = |prefix: &'static str| {
        memchr::memmem::find_iter(text, prefix).map(move |at| at + prefix.len())
    };
    let run = |start: usize| {
        start..start + text[start..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count()
    };
    starts(SITE_KEY_PREFIX).chain(starts(INVITATION_PREFIX)).map(run)
}
