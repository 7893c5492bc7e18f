//! Formats numbers and quoted text for messages.

/// Shortens text to `limit` characters and an ellipsis.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Returns the last line of a program's error output, which names the exception if there was one.
pub fn last_error_line(stderr: &str) -> Option<&str> {
    stderr.trim_end().lines().next_back()
}

/// Formats a number with its noun: "1 case", "12,000 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Escapes text so that Markdown shows it literally, on one line.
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
