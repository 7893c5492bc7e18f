use crate::solvers::Fault;

/// The input is a document and a phrase, both split at spaces.
/// The answer is the word position at which the phrase first starts.
pub fn solve((document, phrase): (String, String)) -> Result<Option<usize>, Fault> {
    let phrase: Vec<&str> = phrase.split_whitespace().collect();
    if !(1..=32).contains(&phrase.len()) {
        return Err(Fault::Contract("the phrase has 1 to 32 words"));
    }
    let mut matched = 0;
    for (position, word) in document.split_whitespace().enumerate() {
        if word == phrase[matched] {
            matched += 1;
        } else {
            matched = after_mismatch(&phrase[..matched], word);
        }
        if matched == phrase.len() {
            return Ok(Some(position + 1 - matched));
        }
    }
    Ok(None)
}
