//! Text as it was before something escaped it, or marked it up.

use memchr::memmem;

use crate::model::Digest;

const OPENERS: [u8; 3] = *b"\\%&";
/// `&#x1F600;`, `\U0001F600` and most named entities are shorter.
const LONGEST_ESCAPE: usize = 12;
const TERMINAL_ESCAPE: u8 = 0x1b;
const LONGEST_TAG: usize = 2000;
const DIGEST_DIGITS: usize = 64;
/// A longer run of hexadecimal digits is data, or else digests end to end.
const LONGEST_RUN_AROUND_DIGEST: usize = 256;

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

/// Each way in which some bytes could be holding code.
pub fn readings(raw: &[u8]) -> Vec<Vec<u8>> {
    let mut readings = vec![unescaped(raw)];
    readings.extend(without_markup(&readings[0]));
    readings.extend(readings.last().and_then(|text| patched(text)));
    // In a URL's query a plus is a space, which only the escaped text can tell from a real one.
    if raw.contains(&b'+')
        && [b"%0A", b"%0a"].iter().any(|escape| memmem::find(raw, *escape).is_some())
    {
        let spaced: Vec<_> =
            raw.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        readings.push(unescaped(&spaced));
    }
    readings
}

/// Undoes the escapes of string literals, URLs and HTML, nested in any order, and drops zero bytes.
pub fn unescaped(text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    let [first, second, third] = OPENERS;
    for mut rest in text.split(|&byte| byte == 0) {
        while !rest.is_empty() {
            let is_in_escape = tail(&plain).iter().any(|byte| OPENERS.contains(byte));
            let next_opener = || memchr::memchr3(first, second, third, rest).unwrap_or(rest.len());
            let length = if is_in_escape { 1 } else { next_opener().max(1) };
            plain.extend(&rest[..length]);
            rest = &rest[length..];
            while is_in_escape && let Some(escape) = closing_escape(tail(&plain)) {
                escape.undo(&mut plain);
            }
        }
    }
    plain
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
fn without_markup(plain: &[u8]) -> Option<Vec<u8>> {
    let (mut kept, mut done) = (Vec::new(), 0);
    for at in memchr::memchr2_iter(b'<', TERMINAL_ESCAPE, plain) {
        if let Some(length) = markup_length(&plain[at..]).filter(|_| at >= done) {
            kept.extend(&plain[done..at]);
            done = at + length;
        }
    }
    (done > 0).then(|| [&kept, &plain[done..]].concat())
}

/// What a diff leaves, if the text may be one. Its removed lines would pass for the failure's own.
fn patched(plain: &[u8]) -> Option<Vec<u8>> {
    let has = |sign: &str| memmem::find(plain, sign.as_bytes()).is_some();
    if !has("\n-") || !["\n+", "@@", "diff"].into_iter().any(has) {
        return None;
    }
    let mut kept = Vec::with_capacity(plain.len());
    for line in plain.split_inclusive(|&byte| byte == b'\n') {
        match line {
            [b'-', ..] => {}
            [b'+', added @ ..] => kept.extend(b" ".iter().chain(added)),
            _ => kept.extend(line),
        }
    }
    Some(kept)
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
    long_hex_runs(plain).flat_map(|run| {
        let step = if run.len() > LONGEST_RUN_AROUND_DIGEST { DIGEST_DIGITS } else { 1 };
        run.windows(DIGEST_DIGITS).step_by(step).filter_map(Digest::parse)
    })
}

fn long_hex_runs(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        // From the end of each window, so that most text is passed over unread.
        while let Some(other) =
            rest.get(..DIGEST_DIGITS)?.iter().rposition(|byte| !byte.is_ascii_hexdigit())
        {
            rest = &rest[other + 1..];
        }
        let run;
        (run, rest) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
        Some(run)
    })
}

/// Whether some prose may be quoting a program: it defines a function, or has lines with code's signs.
pub fn may_hold_code(raw: &[u8]) -> bool {
    let opens_definition = |text: &[u8], space: usize| {
        let after_name =
            text[space + 1..].iter().find(|&&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        text[..space].ends_with(b"lambda")
            || ((text[..space].ends_with(b"def") || text[..space].ends_with(b"fn"))
                && after_name == Some(&b'('))
    };
    readings(raw).iter().any(|text| {
        memchr::memchr_iter(b' ', text).any(|space| opens_definition(text, space))
            || (text.contains(&b'\n') && memchr::memchr3(b'=', b'(', b'[', text).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_undone_however_they_nest() {
        for (escaped, plain) in [
            (r"a\nb\tc", "a\nb\tc"),
            (r"a \u003c b \x3e \U0000003d", "a < b > ="),
            ("a &lt; b &amp;amp;gt; &#39;&#x27;", "a < b > ''"),
            (r"\u0026lt; %26gt%3B %255Cn", "< > \n"),
            ("%C3%A9 100% & a;", "é 100% & a;"),
            ("d\0e\0f\0", "def"),
            ("%def f", "%def f"),
        ] {
            assert_eq!(
                String::from_utf8(unescaped(escaped.as_bytes())).unwrap(),
                plain,
                "{escaped}"
            );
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
