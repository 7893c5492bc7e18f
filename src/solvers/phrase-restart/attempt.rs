fn after_mismatch(matched: &[&str], word: &str) -> usize {
    usize::from(matched.first() == Some(&word))
}
