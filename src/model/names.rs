//! Makes safe file names, and normalises names for comparison.

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

use super::Digest;

const STEM_LIMIT: usize = 120;
const SLUG_LIMIT: usize = 60;

/// Converts a name to a lower-case path segment.
pub fn slug(name: &str) -> String {
    let mut slug = slug::slugify(name);
    if slug.is_empty() || slug.len() > SLUG_LIMIT || is_device_name(&slug) {
        slug.truncate(SLUG_LIMIT);
        slug = format!("{slug}-{}", Digest::sha256(name).short()).trim_start_matches('-').into();
    }
    slug
}

/// Returns a file stem that is unique to the family and valid on every file system.
pub fn file_stem(family: &str) -> String {
    let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    if family.bytes().all(is_plain)
        && (1..=STEM_LIMIT).contains(&family.len())
        && !is_device_name(family)
    {
        return family.into();
    }
    let mut slug = slug::slugify(family);
    slug.truncate(STEM_LIMIT);
    format!("{slug}+{}", Digest::sha256(family).short())
}

/// Tells whether Windows reserves this lower-case name, so that no file or folder can have it.
pub(super) fn is_device_name(name: &str) -> bool {
    match name.as_bytes() {
        [port @ .., b'1'..=b'9'] => matches!(port, b"com" | b"lpt"),
        _ => matches!(name, "con" | "prn" | "aux" | "nul"),
    }
}

/// Normalises a path's letter case and accents, as the file systems of macOS and Windows do.
pub fn case_folded(path: &str) -> String {
    path.to_lowercase().nfc().collect()
}

/// Normalises a name so that names that look alike become equal.
///
/// It ignores letter case, spacing, invisible characters, the kind of dash, the encoding of
/// accents, and the script of letters that look Latin. ASCII letters stay distinct: `modern` is
/// not `modem`.
pub fn fold_lookalikes(name: &str) -> String {
    let latin = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkd().flat_map(char::to_lowercase).map(as_latin).collect::<String>().nfc().collect()
    };
    if !latin.contains(char::is_whitespace) {
        return latin;
    }
    latin.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Returns the ASCII that a character looks like, nothing if it is invisible, or else itself.
fn as_latin(character: char) -> String {
    let lookalike = |character: char| {
        let twin: String = unicode_security::skeleton(&character.to_string()).collect();
        twin.is_ascii().then(|| twin.to_ascii_lowercase())
    };
    match get_general_category(character) {
        _ if character.is_ascii() => character.into(),
        GeneralCategory::DashPunctuation => "-".into(),
        GeneralCategory::Format => String::new(),
        // Variation selectors.
        _ if ('\u{fe00}'..='\u{fe0f}').contains(&character) => String::new(),
        _ => (lookalike(character).or_else(|| lookalike(character.to_uppercase().next()?)))
            .unwrap_or_else(|| character.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_fold_together_only_if_they_look_alike() {
        for (name, other, look_alike) in [
            ("café au-lait", " CAFE\u{301}\u{a0} au\u{2011}lait\u{200b}", true),
            ("square", "squ\u{430}r\u{435}", true),
            ("test", "\u{422}est", true),
            ("fix-1", "\u{feff}\u{fb01}x\u{2212}\u{ff11}", true),
            ("тест", "ТЕСТ", true),
            ("modern", "modem", false),
            ("step-1", "step-l", false),
            ("cafe", "café", false),
            ("東京", "東亰", false),
        ] {
            assert_eq!(
                fold_lookalikes(name) == fold_lookalikes(other),
                look_alike,
                "{name} and {other}"
            );
        }
    }
}
