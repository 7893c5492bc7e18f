//! Escaping and links, for the markup that is assembled outside templates.

use std::ops::Range;

use unicode_bidi::{BidiClass, bidi_class};

/// A function that writes text as HTML, such as [`text`] or [`code`].
pub type Escape = fn(&str, &mut String);

/// Escapes text between tags. A carriage return is escaped too, or a parser makes it a line feed.
pub fn text(text: &str, out: &mut String) {
    let mut done = 0;
    // `>` needs no escape between tags, and leaving it out keeps this to one vectorised search.
    for at in memchr::memchr3_iter(b'&', b'<', b'\r', text.as_bytes()) {
        out.push_str(&text[done..at]);
        out.push_str(match text.as_bytes()[at] {
            b'&' => "&amp;",
            b'<' => "&lt;",
            _ => "&#13;",
        });
        done = at + 1;
    }
    out.push_str(&text[done..]);
}

/// Escapes code or a value, so that it reads from left to right whatever it holds. Each
/// right-to-left phrase is isolated, and each invisible control is isolated and named.
pub fn code(source: &str, out: &mut String) {
    let mut done = 0;
    for phrase in phrases(source, 0..source.len()) {
        prose(&source[done..phrase.start], out);
        done = phrase.end;
        out.extend(["<bdi>", &source[phrase], "</bdi>"]);
    }
    prose(&source[done..], out);
}

/// Escapes text that keeps its own direction. Each invisible control is isolated and named.
pub fn prose(source: &str, out: &mut String) {
    let mut done = 0;
    if !source.is_ascii() {
        for (at, control) in source.char_indices().filter(|(_, c)| is_control(*c)) {
            text(&source[done..at], out);
            out.push_str(&format!(
                "<bdi data-control=\"U+{:04X}\">{control}</bdi>",
                u32::from(control)
            ));
            done = at + control.len_utf8();
        }
    }
    text(&source[done..], out);
}

/// Returns the right-to-left phrases in `range` of a text.
pub fn phrases(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let (mut phrases, mut done) = (Vec::new(), range.start);
    if !text[range.clone()].is_ascii() {
        while let Some(at) = text[done..range.end].find(|c| is_right_to_left(c) && !is_control(c)) {
            let start = done + at;
            done = start + phrase_length(&text[start..range.end]);
            phrases.push(start..done);
        }
    }
    phrases
}

/// Tells whether `c` is a direction control or a zero-width space.
fn is_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Tells whether `c` runs right to left. Arabic digits count: a list of them is drawn backwards.
fn is_right_to_left(c: char) -> bool {
    !c.is_ascii() && matches!(bidi_class(c), BidiClass::R | BidiClass::AL | BidiClass::AN)
}

/// Returns the length of the leading right-to-left words, with their accents, joiners and spaces.
fn phrase_length(text: &str) -> usize {
    let is_part = |c: char| {
        let is_attached = !c.is_ascii() && matches!(bidi_class(c), BidiClass::NSM | BidiClass::BN);
        !is_control(c) && (c == ' ' || is_right_to_left(c) || is_attached)
    };
    let end = text.find(|c| !is_part(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(' ').len()
}

/// Escapes a file's path for use in a link.
pub fn link_path(path: &str) -> String {
    path.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}

/// Returns the relative path from a page to the site's root.
pub fn path_to_root(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_code_can_reorder_its_neighbours() {
        for (written, html) in [
            ("é < 1", "é &lt; 1"),
            ("['אב גד ', 2]", "['<bdi>אב גד</bdi> ', 2]"),
            ("[١, ٢]", "[<bdi>١</bdi>, <bdi>٢</bdi>]"),
            ("א\u{202e}b", "<bdi>א</bdi><bdi data-control=\"U+202E\">\u{202e}</bdi>b"),
        ] {
            let mut out = String::new();
            code(written, &mut out);
            assert_eq!(out, html);
        }
    }
}
