use crate::solvers::Fault;

/// The input is a text and how many bytes of UTF-8 a field can hold.
/// The answer is what gets stored, and its size in bytes.
pub fn solve((text, budget): (String, usize)) -> Result<(String, usize), Fault> {
    let stored = if text.len() <= budget { text } else { shorten(&text, budget) };
    let size = stored.len();
    Ok((stored, size))
}
