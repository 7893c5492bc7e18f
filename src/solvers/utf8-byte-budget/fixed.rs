fn shorten(text: &str, budget: usize) -> String {
    text[..text.floor_char_boundary(budget)].to_owned()
}
