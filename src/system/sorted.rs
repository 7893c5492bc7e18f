//! Compares long lists that are already sorted.

/// Returns the items of `all` that are not in `others`. Both must be in ascending order.
pub fn difference<T: Ord>(
    all: impl Iterator<Item = T>,
    others: impl Iterator<Item = T>,
) -> impl Iterator<Item = T> {
    let mut others = others.peekable();
    all.filter(move |item| {
        while others.next_if(|other| other < item).is_some() {}
        others.peek() != Some(item)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_the_others_lack_is_left() {
        for (all, others, left) in
            [("bdf", "acdg", "bf"), ("abc", "", "abc"), ("", "a", ""), ("aab", "abb", "")]
        {
            assert_eq!(super::difference(all.chars(), others.chars()).collect::<String>(), left);
        }
    }
}
