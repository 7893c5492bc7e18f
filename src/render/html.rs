//! Escaping and links, for the markup that is assembled outside templates.

/// Text between tags. A parser turns a bare carriage return into a line feed, so it is escaped too.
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

pub fn marked(content: &str, out: &mut String) {
    if !content.is_empty() {
        out.push_str("<mark>");
        text(content, out);
        out.push_str("</mark>");
    }
}

/// The way from a page up to the site's root.
pub fn way_up(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}
