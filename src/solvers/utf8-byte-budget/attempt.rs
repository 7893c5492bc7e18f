fn shorten(text: &str, budget: usize) -> String {
    String::from_utf8_lossy(&text.as_bytes()[..budget]).into_owned()
}
