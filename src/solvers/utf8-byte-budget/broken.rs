fn shorten(text: &str, budget: usize) -> String {
    text.chars().take(budget).collect()
}
