//! Decodes text that was escaped or marked up, and picks out the parts that the leak scan compares.

use memchr::memmem;

use crate::model::Digest;

/// The bytes that start an escape.
const OPENERS: [u8; 3] = *b"\\%&";
/// The longest escape that is decoded. `&#x1F600;`, `\U0001F600` and most named entities fit.
const LONGEST_ESCAPE: usize = 12;
const TERMINAL_ESCAPE: u8 = 0x1b;
const LONGEST_TAG: usize = 2000;
const DIGEST_DIGITS: usize = 64;
/// The longest run of hexadecimal digits that is searched at every offset. A longer one is data, or
/// digests end to end.
const LONGEST_RUN_AROUND_DIGEST: usize = 256;

/// What an escape stands for.
enum Decoded {
    Byte(u8),
    /// A character's code point. Half a surrogate pair decodes to nothing.
    CodePoint(u32),
}

/// Returns each plausible decoding of some bytes: unescaped, without markup, as the result of a
/// diff, and as a URL's query.
pub fn decodings(raw: &[u8]) -> Vec<Vec<u8>> {
    let mut decodings = vec![unescaped(raw)];
    decodings.extend(without_markup(&decodings[0]));
    decodings.extend(decodings.last().and_then(|text| patched(text)));
    // In a URL's query a plus is a space, which only the escaped text can tell from a real one.
    if raw.contains(&b'+')
        && [b"%0A", b"%0a"].iter().any(|escape| memmem::find(raw, *escape).is_some())
    {
        let spaced: Vec<_> =
            raw.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        decodings.push(unescaped(&spaced));
    }
    decodings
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
            while is_in_escape && undo_last_escape(&mut plain).is_some() {}
        }
    }
    plain
}

fn tail(plain: &[u8]) -> &[u8] {
    &plain[plain.len().saturating_sub(LONGEST_ESCAPE)..]
}

/// Decodes the escape that the text ends in. Returns `None` if it ends in none.
fn undo_last_escape(plain: &mut Vec<u8>) -> Option<()> {
    let tail = tail(plain);
    let escape = &tail[tail.iter().rposition(|byte| OPENERS.contains(byte))?..];
    let decoded = match escape {
        b"\\n" | b"\\r" => Decoded::Byte(b'\n'),
        b"\\t" => Decoded::Byte(b'\t'),
        [b'\\', b'x', digits @ ..] if digits.len() == 2 => Decoded::CodePoint(hex(digits)?),
        [b'\\', b'u', digits @ ..] if digits.len() == 4 => Decoded::CodePoint(hex(digits)?),
        [b'\\', b'U', digits @ ..] if digits.len() == 8 => Decoded::CodePoint(hex(digits)?),
        // TeX comments a line out as `%def`.
        b"%de" => return None,
        [b'%', digits @ ..] if digits.len() == 2 => Decoded::Byte(hex(digits)?.try_into().ok()?),
        [b'&', .., b';'] => Decoded::CodePoint(entity(escape)?.into()),
        _ => return None,
    };
    plain.truncate(plain.len() - escape.len());
    match decoded {
        Decoded::Byte(byte) => plain.push(byte),
        Decoded::CodePoint(point) => {
            if let Some(character) = char::from_u32(point) {
                plain.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
    }
    Some(())
}

fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &digit| Some(sum << 4 | char::from(digit).to_digit(16)?))
}

fn entity(escape: &[u8]) -> Option<char> {
    let decoded = html_escape::decode_html_entities(str::from_utf8(escape).ok()?);
    decoded.chars().next().filter(|_| decoded.len() < escape.len())
}

/// Removes the tags and terminal colours that highlighting puts inside a line of code. Returns
/// `None` if there are none.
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

/// Returns the new side of a text that may be a diff. Left in, its removed lines would make it pass
/// for the failing stage.
fn patched(plain: &[u8]) -> Option<Vec<u8>> {
    let has = |needle: &str| memmem::find(plain, needle.as_bytes()).is_some();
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

/// Returns the length of the tag or colour code that the text starts with.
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

/// Tells whether the text between `<` and `>` is a name followed by nothing or by `name=`. The
/// middle of `a<b and c>d` is neither.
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

/// Returns the ASCII letters of a text, which no quoting, prefix or line number changes.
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

/// Returns every SHA-256 digest that the text may contain, in either letter case.
pub fn digests(plain: &[u8]) -> impl Iterator<Item = Digest> {
    long_hex_runs(plain).flat_map(|run| {
        let step = if run.len() > LONGEST_RUN_AROUND_DIGEST { DIGEST_DIGITS } else { 1 };
        run.windows(DIGEST_DIGITS).step_by(step).filter_map(Digest::parse)
    })
}

fn long_hex_runs(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        // Searching each window from its end skips most of the text.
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

/// Tells whether prose may quote a program: it defines a function, or has several lines and one of
/// `=`, `(` and `[`.
pub fn may_hold_code(raw: &[u8]) -> bool {
    let opens_definition = |text: &[u8], space: usize| {
        let after_name =
            text[space + 1..].iter().find(|&&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        text[..space].ends_with(b"lambda")
            || ((text[..space].ends_with(b"def") || text[..space].ends_with(b"fn"))
                && after_name == Some(&b'('))
    };
    decodings(raw).iter().any(|text| {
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
    fn tags_are_removed_and_comparisons_are_kept() {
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
