fn after_mismatch(matched: &[&str], word: &str) -> usize {
    let resumes = |&kept: &usize| matched[kept] == word && matched.ends_with(&matched[..kept]);
    (0..matched.len()).rev().find(resumes).map_or(0, |kept| kept + 1)
}
