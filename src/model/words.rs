//! Numbers and quotations, as messages spell them.

/// Shortens text to `limit` characters and an ellipsis.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The last line of a program's error output, which names the exception if there was one.
pub fn last_words(stderr: &str) -> Option<&str> {
    stderr.trim_end().lines().next_back()
}

/// "1 case", "12,000 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Text that Markdown shows as it is, on one line.
pub fn markdown_literal(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\`*_[]<>|#&!~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
