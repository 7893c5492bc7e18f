//! Names that a reader could not tell apart, and names for files.

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

use super::{Digest, is_device_name};

const STEM_LIMIT: usize = 120;
const SLUG_LIMIT: usize = 60;

/// A name as a lower-case path segment.
pub fn slug(name: &str) -> String {
    let mut slug = slug::slugify(name);
    if slug.is_empty() || slug.len() > SLUG_LIMIT || is_device_name(&slug) {
        slug.truncate(SLUG_LIMIT);
        slug = format!("{slug}-{}", Digest::sha256(name).short()).trim_start_matches('-').into();
    }
    slug
}

/// A name that any file system takes, and that no other family has.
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

/// Gives a path as a file system compares it that ignores letter case and the form of accents, as
/// those of macOS and Windows do.
pub fn case_folded(path: &str) -> String {
    path.to_lowercase().nfc().collect()
}

/// The same for names that differ only in letter case, spacing, invisible characters, the kind of
/// dash or accent, or letters of another script that look like Latin ones. Two names in plain ASCII
/// are never confused: `modern` is not `modem`.
pub fn by_looks(name: &str) -> String {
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

fn as_latin(character: char) -> String {
    let latin_twin = |character: char| {
        let twin: String = unicode_security::skeleton(&character.to_string()).collect();
        twin.is_ascii().then(|| twin.to_ascii_lowercase())
    };
    match get_general_category(character) {
        _ if character.is_ascii() => character.into(),
        GeneralCategory::DashPunctuation => "-".into(),
        GeneralCategory::Format => String::new(),
        // Variation selectors.
        _ if ('\u{fe00}'..='\u{fe0f}').contains(&character) => String::new(),
        _ => (latin_twin(character).or_else(|| latin_twin(character.to_uppercase().next()?)))
            .unwrap_or_else(|| character.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_one_only_if_they_look_the_same() {
        for (name, other, are_one) in [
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
            assert_eq!(by_looks(name) == by_looks(other), are_one, "{name} and {other}");
        }
    }
}
