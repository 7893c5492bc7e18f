//! A text as numbers, words and marks.

use std::collections::BTreeSet;

/// Longer runs of digits are codes, and not quantities.
const NUMBER_DIGITS: usize = 9;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    /// Before the first token, and after the last.
    Edge,
    Number,
    Word(Casing),
    /// One of the few words that this place knows.
    Keyword(String),
    Mark(char),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Casing {
    Lower,
    Upper,
    Title,
    /// Also any, where the contract says that case varies.
    Mixed,
}

#[derive(Clone)]
pub struct Token<'t> {
    pub symbol: Symbol,
    pub text: &'t str,
}

#[derive(Default)]
pub struct Lexer {
    pub digits_are_letters: bool,
    pub ignores_case: bool,
    pub keywords: BTreeSet<String>,
}

impl Lexer {
    /// Whether digits are just characters in these texts, as in bits, hex or a card's number.
    pub fn are_codes(texts: &[&str]) -> bool {
        let all = || texts.iter().flat_map(|text| text.chars());
        let runs = || texts.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
        let are_bits = all().all(|c| !matches!(c, '2'..='9')) && runs().any(|run| run.len() > 2);
        let are_hex = all().filter(|c| c.is_alphabetic()).all(|c| c.is_ascii_hexdigit())
            && all().any(|c| c.is_alphabetic())
            && all().any(|c| c.is_ascii_digit());
        are_bits || are_hex || runs().any(|run| run.len() > NUMBER_DIGITS)
    }

    pub fn is_letter(&self, c: char) -> bool {
        c.is_alphabetic() || (self.digits_are_letters && c.is_ascii_digit())
    }

    pub fn tokens<'t>(&self, mut text: &'t str) -> Vec<Token<'t>> {
        let mut tokens = Vec::new();
        while let Some(first) = text.chars().next() {
            let run = |belongs: &dyn Fn(char) -> bool| {
                &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
            };
            let token = if self.is_letter(first) {
                let word = run(&|c| self.is_letter(c));
                Token { symbol: self.word(word), text: word }
            } else if first.is_ascii_digit() {
                Token { symbol: Symbol::Number, text: run(&|c| c.is_ascii_digit()) }
            } else {
                Token { symbol: Symbol::Mark(first), text: &text[..first.len_utf8()] }
            };
            text = &text[token.text.len()..];
            tokens.push(token);
        }
        tokens
    }

    fn word(&self, word: &str) -> Symbol {
        if self.keywords.contains(word) {
            return Symbol::Keyword(word.into());
        }
        let has_capitals = |skipped| word.chars().skip(skipped).any(char::is_uppercase);
        Symbol::Word(match (has_capitals(0), has_capitals(1), word.contains(char::is_lowercase)) {
            _ if self.ignores_case => Casing::Mixed,
            (false, ..) => Casing::Lower,
            (true, _, false) => Casing::Upper,
            (true, false, true) => Casing::Title,
            (true, true, true) => Casing::Mixed,
        })
    }
}

/// With an edge at either end.
pub fn symbols<'t>(tokens: &'t [Token]) -> Vec<&'t Symbol> {
    let inner = tokens.iter().map(|token| &token.symbol);
    [&Symbol::Edge].into_iter().chain(inner).chain([&Symbol::Edge]).collect()
}

/// Ways of being well formed that no run of symbols shows.
pub const FORMS: [fn(&str) -> bool; 5] =
    [is_balanced, has_balanced_words, has_paired_quotes, is_json, is_roman];

fn is_balanced(text: &str) -> bool {
    let mut closers = Vec::new();
    for c in text.chars() {
        match c {
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            ')' | ']' | '}' if closers.pop() != Some(c) => return false,
            _ => {}
        }
    }
    closers.is_empty()
}

fn has_balanced_words(text: &str) -> bool {
    text.split(' ').all(is_balanced)
}

/// And none opens or closes in the middle of a word.
fn has_paired_quotes(text: &str) -> bool {
    let pieces: Vec<_> = text.split('"').collect();
    let is_apart = |(at, outside): (usize, &&str)| {
        let after_a_quote = at > 0 && outside.starts_with(char::is_alphanumeric);
        let before_a_quote = at + 1 < pieces.len() && outside.ends_with(char::is_alphanumeric);
        !after_a_quote && !before_a_quote
    };
    pieces.len() % 2 == 1 && pieces.iter().enumerate().step_by(2).all(is_apart)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn is_roman(text: &str) -> bool {
    let mut rest = text
        .strip_prefix("MMM")
        .or(text.strip_prefix("MM"))
        .or(text.strip_prefix('M'))
        .unwrap_or(text);
    for digits in [
        "CM DCCC DCC DC D CD CCC CC C",
        "XC LXXX LXX LX L XL XXX XX X",
        "IX VIII VII VI V IV III II I",
    ] {
        rest = digits.split(' ').find_map(|digit| rest.strip_prefix(digit)).unwrap_or(rest);
    }
    rest.is_empty()
}
