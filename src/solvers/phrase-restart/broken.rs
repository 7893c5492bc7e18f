fn after_mismatch(_matched: &[&str], _word: &str) -> usize {
    0
}
