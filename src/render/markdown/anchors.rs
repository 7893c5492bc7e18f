//! Names the anchors of headings. Each has Casebook's own, and answers to GitHub's as well.

use std::collections::{HashMap, HashSet};

/// Hands out anchors, none of them twice.
#[derive(Default)]
pub struct Anchors {
    uses: HashMap<String, usize>,
    pub taken: HashSet<String>,
}

impl Anchors {
    /// Returns `stem`, numbered until it is unused. A numbered anchor may be another heading's.
    pub fn claim(&mut self, stem: String) -> String {
        let uses = self.uses.entry(stem.clone()).or_default();
        loop {
            let anchor = if *uses == 0 { stem.clone() } else { format!("{stem}-{uses}") };
            *uses += 1;
            if anchor != "main" && self.taken.insert(anchor.clone()) {
                return anchor;
            }
        }
    }
}

/// Returns the anchor that GitHub gives the first heading with these words.
pub fn github_stem(words: &str) -> String {
    let is_kept = |c: &char| {
        c.is_alphanumeric()
            || unicode_normalization::char::is_combining_mark(*c)
            || " -_".contains(*c)
    };
    words.trim().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}
