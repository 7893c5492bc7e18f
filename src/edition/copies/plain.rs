//! Text as it was before something escaped it, or marked it up.

use crate::model::Digest;

const OPENERS: [u8; 3] = *b"\\%&";
/// `&#x1F600;`, `\U0001F600` and most named entities are shorter.
const LONGEST_ESCAPE: usize = 12;
const TERMINAL_ESCAPE: u8 = 0x1b;
const LONGEST_TAG: usize = 2000;
const DIGEST_DIGITS: usize = 64;

/// An escape that some text ends in.
struct Escape {
    length: usize,
    meaning: Meaning,
}

enum Meaning {
    Byte(u8),
    /// Of a character. Half a surrogate pair stands for nothing.
    CodePoint(u32),
}

pub fn unescaped(text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    unescape_onto(&mut plain, text);
    plain
}

/// Undoes the escapes of string literals, URLs and HTML, nested in any order, and drops the zero
/// bytes of UTF-16. The text can come in pieces, cut anywhere.
pub fn unescape_onto(plain: &mut Vec<u8>, text: &[u8]) {
    let [first, second, third] = OPENERS;
    for mut rest in text.split(|&byte| byte == 0) {
        while !rest.is_empty() {
            let is_in_escape = tail(plain).iter().any(|byte| OPENERS.contains(byte));
            let next_opener = || memchr::memchr3(first, second, third, rest).unwrap_or(rest.len());
            let length = if is_in_escape { 1 } else { next_opener().max(1) };
            plain.extend(&rest[..length]);
            rest = &rest[length..];
            while is_in_escape && let Some(escape) = closing_escape(tail(plain)) {
                escape.undo(plain);
            }
        }
    }
}

fn tail(plain: &[u8]) -> &[u8] {
    &plain[plain.len().saturating_sub(LONGEST_ESCAPE)..]
}

fn closing_escape(tail: &[u8]) -> Option<Escape> {
    let escape = &tail[tail.iter().rposition(|byte| OPENERS.contains(byte))?..];
    let meaning = match escape {
        b"\\n" | b"\\r" => Meaning::Byte(b'\n'),
        b"\\t" => Meaning::Byte(b'\t'),
        [b'\\', b'x', digits @ ..] if digits.len() == 2 => Meaning::CodePoint(hex(digits)?),
        [b'\\', b'u', digits @ ..] if digits.len() == 4 => Meaning::CodePoint(hex(digits)?),
        [b'\\', b'U', digits @ ..] if digits.len() == 8 => Meaning::CodePoint(hex(digits)?),
        // TeX comments a line out as `%def`.
        b"%de" => return None,
        [b'%', digits @ ..] if digits.len() == 2 => Meaning::Byte(hex(digits)?.try_into().ok()?),
        [b'&', .., b';'] => Meaning::CodePoint(entity(escape)?.into()),
        _ => return None,
    };
    Some(Escape { length: escape.len(), meaning })
}

fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &digit| Some(sum << 4 | char::from(digit).to_digit(16)?))
}

fn entity(escape: &[u8]) -> Option<char> {
    let decoded = html_escape::decode_html_entities(str::from_utf8(escape).ok()?);
    decoded.chars().next().filter(|_| decoded.len() < escape.len())
}

impl Escape {
    fn undo(self, plain: &mut Vec<u8>) {
        plain.truncate(plain.len() - self.length);
        match self.meaning {
            Meaning::Byte(byte) => plain.push(byte),
            Meaning::CodePoint(point) => {
                if let Some(character) = char::from_u32(point) {
                    plain.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
            }
        }
    }
}

/// The text less its tags and a terminal's colours, which highlighting puts inside a line of code.
/// Nothing if it has none.
pub fn without_markup(plain: &[u8]) -> Option<Vec<u8>> {
    let (mut kept, mut done) = (Vec::new(), 0);
    for at in memchr::memchr2_iter(b'<', TERMINAL_ESCAPE, plain) {
        if let Some(length) = markup_length(&plain[at..]).filter(|_| at >= done) {
            kept.extend(&plain[done..at]);
            done = at + length;
        }
    }
    (done > 0).then(|| [&kept, &plain[done..]].concat())
}

fn markup_length(text: &[u8]) -> Option<usize> {
    let text = &text[..text.len().min(LONGEST_TAG)];
    if let [TERMINAL_ESCAPE, b'[', rest @ ..] = text {
        let parameters = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        return (rest.get(parameters) == Some(&b'm')).then_some(parameters + "\x1b[m".len());
    }
    let inside = text.strip_prefix(b"<")?;
    let end = memchr::memchr3(b'<', b'>', TERMINAL_ESCAPE, inside)?;
    (inside[end] == b'>' && is_tag(&inside[..end])).then_some(end + "<>".len())
}

/// A name, and then nothing or `name=`. What stands between the signs of `a<b and c>d` is neither.
fn is_tag(inside: &[u8]) -> bool {
    fn past_name(text: &[u8]) -> Option<&[u8]> {
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'-');
        let rest = &text[text.iter().take_while(is_name).count()..];
        text.first()?.is_ascii_alphabetic().then_some(rest.trim_ascii_start())
    }
    match past_name(inside.strip_prefix(b"/").unwrap_or(inside)) {
        Some(b"" | b"/") => true,
        Some(attributes) => {
            matches!(past_name(attributes), Some([b'=', next, ..]) if *next != b'=')
        }
        None => false,
    }
}

/// All of a text that no quoting, prefix or line number can change.
pub fn letters(plain: &[u8]) -> Vec<u8> {
    // This runs over every record, and a branch on each byte would be mispredicted often.
    let (mut letters, mut length) = (vec![0; plain.len()], 0);
    for &byte in plain {
        letters[length] = byte;
        length += usize::from(byte.is_ascii_alphabetic());
    }
    letters.truncate(length);
    letters
}

/// Every SHA-256 that the text could be spelling out, in either letter case.
pub fn digests(plain: &[u8]) -> impl Iterator<Item = Digest> {
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let digits = plain.get(start..start + DIGEST_DIGITS)?;
            // From the end, so that most text is passed over unread.
            let last_other = digits.iter().rposition(|byte| !byte.is_ascii_hexdigit());
            start += last_other.unwrap_or(0) + 1;
            if last_other.is_none() {
                return Digest::parse(digits);
            }
        }
    })
}

/// Whether some prose may be quoting a program: it has an indented line, or defines a function.
pub fn may_hold_code(plain: &[u8]) -> bool {
    let opens_definition = |at: usize| {
        let mut rest = plain[at + 1..].iter();
        rest.find(|&&byte| !byte.is_ascii_alphanumeric() && byte != b'_') == Some(&b'(')
    };
    let follows_keyword =
        |&at: &usize| plain[..at].ends_with(b"def") || plain[..at].ends_with(b"fn");
    let is_indented = || plain.contains(&b'\t') || memchr::memmem::find(plain, b"   ").is_some();
    memchr::memchr_iter(b' ', plain).filter(follows_keyword).any(opens_definition)
        || (plain.contains(&b'\n') && is_indented())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_undone_however_they_nest_and_wherever_the_text_is_cut() {
        for (escaped, plain) in [
            (r"a\nb\tc", "a\nb\tc"),
            (r"a \u003c b \x3e \U0000003d", "a < b > ="),
            ("a &lt; b &amp;amp;gt; &#39;&#x27;", "a < b > ''"),
            (r"\u0026lt; %26gt%3B %255Cn", "< > \n"),
            ("%C3%A9 100% & a;", "é 100% & a;"),
            ("d\0e\0f\0", "def"),
            ("%def f", "%def f"),
        ] {
            for cut in 0..escaped.len() {
                let mut found = unescaped(&escaped.as_bytes()[..cut]);
                unescape_onto(&mut found, &escaped.as_bytes()[cut..]);
                assert_eq!(String::from_utf8(found).unwrap(), plain, "{escaped} cut at {cut}");
            }
        }
    }

    #[test]
    fn tags_go_and_comparisons_stay() {
        for (marked, left) in [
            ("<span class=\"k\">if</span> a<b and c>d:<br/>", Some("if a<b and c>d:")),
            ("<w:t>x</w:t> <y or z==1>0", Some("x <y or z==1>0")),
            ("\x1b[38;5;28mdef\x1b[0m f", Some("def f")),
            ("a < b > c <", None),
        ] {
            let found = without_markup(marked.as_bytes());
            assert_eq!(found.as_deref(), left.map(str::as_bytes), "{marked}");
        }
    }
}
