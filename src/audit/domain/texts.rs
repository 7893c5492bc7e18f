//! The texts at one place: one of a few words, or else a pattern of numbers, words and marks.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::numbers::Numbers;
use super::scale::Unit;
use super::sequence::{self, Lengths};
use super::tokens::{FORMS, Lexer, Symbol, Token, symbols};
use super::{Dice, Place, Role};
use crate::audit::hints::Topic;
use crate::model::Value;

/// With this many different letters, texts are taken to use the whole alphabet.
const MANY_LETTERS: usize = 9;
const STRAY_CHARACTERS: &str = " -_.,:/0aZ9é\t";

pub struct Texts {
    seen: Vec<String>,
    /// All that is allowed, if the repair or the contract knows them by name.
    vocabulary: Option<Vec<String>>,
    lengths: Lengths,
    lexer: Lexer,
    letters: Vec<char>,
    marks: Vec<char>,
    word_lengths: Lengths,
    /// The runs of symbols that occur, all of one length.
    runs: HashSet<Vec<Symbol>>,
    run_length: usize,
    /// For symbols that occur a set number of times.
    counts: BTreeMap<Symbol, RangeInclusive<usize>>,
    /// By the symbols on either side.
    figures: BTreeMap<[Symbol; 2], Figures>,
    /// Marks that never stand between a greater number and a lesser.
    rising: BTreeSet<Symbol>,
    forms: Vec<fn(&str) -> bool>,
    has_free_spacing: bool,
}

/// Numbers as they are written in a text.
struct Figures {
    numbers: Numbers,
    /// Empty unless they are padded with zeros.
    widths: BTreeSet<usize>,
}

impl Texts {
    pub fn learn(values: &[Value], place: Place) -> Self {
        let texts: Vec<_> = values.iter().filter_map(Value::as_str).collect();
        let lexer = lexer(&texts, place);
        let tokens: Vec<_> = texts.iter().map(|text| lexer.tokens(text)).collect();
        let all = || tokens.iter().flatten();
        let is_word = |token: &&Token| matches!(token.symbol, Symbol::Word(_));
        let run_length = match (
            all().any(|token| token.symbol == Symbol::Number),
            all().any(|token| !matches!(token.symbol, Symbol::Mark(_))),
        ) {
            (true, _) => 3,
            (false, true) => 2,
            (false, false) => 1,
        };
        let runs = |tokens: &Vec<Token>| -> Vec<Vec<Symbol>> {
            symbols(tokens)
                .windows(run_length)
                .map(|run| run.iter().copied().cloned().collect())
                .collect()
        };
        let distinct: BTreeSet<_> = texts.iter().copied().collect();
        let marks = texts.iter().flat_map(|text| text.chars()).filter(|c| !lexer.is_letter(*c));
        let word_lengths = all().filter(is_word).map(|word| word.text.chars().count());
        Self {
            vocabulary: vocabulary(&distinct, texts.len(), place),
            lengths: Lengths::learn(texts.iter().map(|text| text.chars().count()), place),
            letters: letters(
                all().filter(is_word).flat_map(|word| word.text.chars()).collect(),
                &lexer,
            ),
            marks: Vec::from_iter(marks.collect::<BTreeSet<_>>()),
            word_lengths: Lengths::learn(word_lengths, Place { role: Role::Repeated, ..place }),
            runs: tokens.iter().flat_map(runs).collect(),
            run_length,
            counts: counts(&tokens),
            figures: figures(&tokens, place),
            rising: rising(&tokens),
            forms: FORMS.into_iter().filter(|form| texts.iter().all(|text| form(text))).collect(),
            has_free_spacing: place.hints.allows(Topic::Spacing),
            seen: distinct.into_iter().map(String::from).collect(),
            lexer,
        }
    }

    pub fn admits(&self, text: &str) -> bool {
        if let Some(vocabulary) = &self.vocabulary {
            return vocabulary.iter().any(|word| word == text);
        }
        if text.is_empty() {
            return self.lengths.admits(0);
        }
        // A number alone goes by its range, and not by its length.
        let is_a_number =
            !self.lexer.digits_are_letters && text.bytes().all(|byte| byte.is_ascii_digit());
        if !is_a_number && !self.lengths.admits(text.chars().count()) {
            return false;
        }
        let is_spaced = self.has_free_spacing && self.marks.contains(&' ');
        let tidied = is_spaced
            .then(|| text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
        let tokens = self.lexer.tokens(tidied.as_deref().unwrap_or(text));
        let around = symbols(&tokens);
        let is_known =
            |run: &[&Symbol]| self.runs.contains(&run.iter().copied().cloned().collect::<Vec<_>>());
        let is_counted = |(symbol, allowed): (&Symbol, &RangeInclusive<usize>)| {
            allowed.contains(&around.iter().filter(|own| **own == symbol).count())
        };
        around.windows(self.run_length).all(is_known)
            && self.counts.iter().all(is_counted)
            && tokens
                .iter()
                .zip(around.windows(3))
                .all(|(token, around)| self.admits_token(token, around))
            && between_numbers(&tokens).all(|(mark, rises)| rises || !self.rising.contains(mark))
            && self.forms.iter().all(|form| form(text))
    }

    fn admits_token(&self, token: &Token, around: &[&Symbol]) -> bool {
        match token.symbol {
            Symbol::Number => {
                self.figures_between(around).is_some_and(|figures| figures.admits(token.text))
            }
            Symbol::Word(_) => {
                self.word_lengths.admits(token.text.chars().count())
                    && token.text.chars().all(|letter| self.letters.contains(&letter))
            }
            Symbol::Edge | Symbol::Keyword(_) | Symbol::Mark(_) => true,
        }
    }

    fn figures_between(&self, around: &[&Symbol]) -> Option<&Figures> {
        let [before, _, after] = around else { return None };
        self.figures.get(&[(*before).clone(), (*after).clone()])
    }

    pub fn vary(&self, text: &str, dice: &mut Dice) -> String {
        if dice.strays() {
            let stray: Vec<_> = STRAY_CHARACTERS.chars().collect();
            let unchecked = dice.one_in(2).then(|| self.propose(text, dice)).flatten();
            return unchecked.unwrap_or_else(|| self.edit_characters(text, &stray, dice));
        }
        if let Some(word) = self.vocabulary.as_ref().and_then(|words| dice.pick(words)) {
            return word;
        }
        let tries = std::iter::repeat_with(|| self.propose(text, dice)).take(6);
        tries
            .flatten()
            .find(|other| other != text && self.admits(other))
            .unwrap_or_else(|| text.into())
    }

    fn propose(&self, text: &str, dice: &mut Dice) -> Option<String> {
        let tokens = self.lexer.tokens(text);
        let mut pieces: Vec<_> = tokens.iter().map(|token| token.text.to_owned()).collect();
        let donor = dice.pick(&self.seen)?;
        let donated = self.lexer.tokens(&donor);
        match dice.rng.u32(..10) {
            0 => return dice.pick_near()?.as_str().map(String::from),
            1 | 2 => return Some(self.edit_characters(text, &self.letters, dice)),
            3 => return Some(self.edit_characters(text, &self.marks, dice)),
            4 => sequence::rearrange(&mut pieces, dice),
            5 | 6 => {
                let (replaced, taken) =
                    (sequence::span(pieces.len(), dice), sequence::span(donated.len(), dice));
                pieces.splice(replaced, donated[taken].iter().map(|token| token.text.into()));
            }
            _ => {
                let at = dice.rng.choice(0..tokens.len())?;
                let token = &tokens[at];
                let mut alike: Vec<_> = tokens
                    .iter()
                    .chain(&donated)
                    .filter(|other| other.symbol == token.symbol)
                    .collect();
                alike.retain(|other| other.text != token.text);
                pieces[at] =
                    match (&token.symbol, self.figures_between(&symbols(&tokens)[at..at + 3])) {
                        (Symbol::Number, Some(figures)) if !dice.one_in(4) => {
                            figures.vary(token.text, dice)?
                        }
                        (Symbol::Keyword(_), _) => dice.rng.choice(&self.lexer.keywords)?.clone(),
                        (Symbol::Word(_), _) if dice.one_in(4) => {
                            dice.pick(&[token.text.to_uppercase(), token.text.to_lowercase()])?
                        }
                        _ => dice.pick(&alike)?.text.into(),
                    };
            }
        }
        Some(pieces.concat())
    }

    fn edit_characters(&self, text: &str, choices: &[char], dice: &mut Dice) -> String {
        let mut characters: Vec<_> = text.chars().collect();
        let at = dice.rng.usize(..=characters.len());
        match (dice.rng.u32(..5), dice.pick(choices)) {
            (0, Some(new)) => characters.insert(at, new),
            (1, Some(new)) => drop(characters.splice(at..characters.len().min(at + 1), [new])),
            (2, Some(_)) => {
                let palette: Vec<_> =
                    (0..dice.rng.usize(1..=4)).filter_map(|_| dice.pick(choices)).collect();
                characters =
                    (0..self.lengths.draw(dice)).filter_map(|_| dice.pick(&palette)).collect();
            }
            _ => sequence::rearrange(&mut characters, dice),
        }
        characters.into_iter().collect()
    }

    pub fn simpler(&self, text: &str) -> Vec<String> {
        let tokens = self.lexer.tokens(text);
        let pieces: Vec<_> = tokens.iter().map(|token| token.text).collect();
        let characters: Vec<_> = text.chars().collect();
        let mut simpler: Vec<_> =
            sequence::shortenings(&characters).map(String::from_iter).collect();
        simpler.extend(sequence::shortenings(&pieces).map(|pieces| pieces.concat()));
        let around = symbols(&tokens);
        let numbers =
            around.windows(3).enumerate().filter(|(_, around)| *around[1] == Symbol::Number);
        for (at, around) in numbers.take(sequence::SHORTENED_SINGLY) {
            for lesser in self
                .figures_between(around)
                .into_iter()
                .flat_map(|figures| figures.simpler(pieces[at]))
            {
                simpler.push([&pieces[..at], &[&*lesser], &pieces[at + 1..]].concat().concat());
            }
        }
        simpler.extend(self.seen.iter().min_by_key(|seen| seen.len()).cloned());
        simpler
    }
}

/// A contract also quotes its examples, so what it lists counts only if the fixtures repeat it.
fn vocabulary(distinct: &BTreeSet<&str>, uses: usize, place: Place) -> Option<Vec<String>> {
    let is_listed = 2 * uses >= 3 * distinct.len() && place.hints.lists(distinct);
    let listed = || is_listed.then(|| distinct.iter().map(|text| text.to_string()).collect());
    place.hints.vocabulary(distinct).or_else(listed).map(Vec::from_iter)
}

fn lexer(texts: &[&str], place: Place) -> Lexer {
    let mut lexer = Lexer { digits_are_letters: Lexer::are_codes(texts), ..Lexer::default() };
    let tokens: Vec<_> = texts.iter().flat_map(|text| lexer.tokens(text)).collect();
    let words: Vec<_> = tokens
        .iter()
        .filter(|token| matches!(token.symbol, Symbol::Word(_)))
        .map(|word| word.text)
        .collect();
    let distinct: BTreeSet<_> = words.iter().copied().collect();
    // Beside numbers, a few words that keep coming back are units or labels.
    let are_labels = tokens.iter().any(|token| token.symbol == Symbol::Number)
        && words.len() >= 3 * distinct.len() / 2;
    let labels = || are_labels.then(|| distinct.iter().map(|word| word.to_string()).collect());
    lexer.keywords = place.hints.vocabulary(&distinct).or_else(labels).unwrap_or_default();
    lexer.ignores_case = place.hints.allows(Topic::LetterCase);
    lexer
}

fn letters(mut seen: BTreeSet<char>, lexer: &Lexer) -> Vec<char> {
    let folded: BTreeSet<_> =
        seen.iter().filter(|c| c.is_ascii_alphabetic()).map(char::to_ascii_lowercase).collect();
    if folded.len() >= MANY_LETTERS {
        let has_capitals = seen.iter().any(char::is_ascii_uppercase);
        seen.extend(
            ('a'..='z')
                .filter(|_| folded.iter().any(|letter| seen.contains(letter)))
                .collect::<Vec<_>>(),
        );
        seen.extend(('A'..='Z').filter(|_| has_capitals));
    }
    if lexer.ignores_case {
        seen.extend(
            seen.clone().iter().flat_map(|c| [c.to_ascii_lowercase(), c.to_ascii_uppercase()]),
        );
    }
    Vec::from_iter(seen)
}

/// A mark or keyword that every text has, or none has twice, keeps to that.
fn counts(texts: &[Vec<Token>]) -> BTreeMap<Symbol, RangeInclusive<usize>> {
    let all: BTreeSet<_> = texts.iter().flatten().map(|token| &token.symbol).collect();
    let allowed = |symbol: &Symbol| {
        let filled = texts.iter().filter(|tokens| !tokens.is_empty());
        let counts =
            filled.map(|tokens| tokens.iter().filter(|token| token.symbol == *symbol).count());
        let (fewest, most) = (counts.clone().min()?, counts.max()?);
        let most = if fewest == most || most == 1 { most } else { usize::MAX };
        let is_counted = matches!(symbol, Symbol::Keyword(_) | Symbol::Mark(_));
        is_counted.then(|| (symbol.clone(), fewest..=most))
    };
    all.into_iter().filter_map(allowed).collect()
}

fn figures(texts: &[Vec<Token>], place: Place) -> BTreeMap<[Symbol; 2], Figures> {
    let mut written: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for tokens in texts {
        for (token, around) in tokens.iter().zip(symbols(tokens).windows(3)) {
            if token.symbol == Symbol::Number {
                written.entry([around[0].clone(), around[2].clone()]).or_default().push(token.text);
            }
        }
    }
    let place = Place { role: Role::Repeated, name: None, ..place };
    let everywhere: Vec<_> = written.values().flatten().copied().collect();
    let learn = |(around, own): (_, Vec<&str>)| {
        // One number says nothing of its own range.
        let examples = if own.len() > 1 { &own } else { &everywhere };
        Some((around, Figures::learn(examples, place)?))
    };
    written.into_iter().filter_map(learn).collect()
}

/// Each symbol between two numbers, and whether they do not fall.
fn between_numbers<'t>(tokens: &'t [Token]) -> impl Iterator<Item = (&'t Symbol, bool)> {
    let rises = |run: &'t [Token]| {
        Some((&run[1].symbol, number(run[0].text)?.as_int()? <= number(run[2].text)?.as_int()?))
    };
    tokens.windows(3).filter_map(rises)
}

fn rising(texts: &[Vec<Token>]) -> BTreeSet<Symbol> {
    let all = || texts.iter().flat_map(|tokens| between_numbers(tokens));
    let falling: BTreeSet<_> = all().filter(|(_, rises)| !rises).map(|(mark, _)| mark).collect();
    all().map(|(mark, _)| mark).filter(|mark| !falling.contains(mark)).cloned().collect()
}

fn number(digits: &str) -> Option<Value> {
    digits.parse().ok().map(Value::Int)
}

impl Figures {
    fn learn(written: &[&str], place: Place) -> Option<Self> {
        let values: Vec<_> = written.iter().filter_map(|digits| number(digits)).collect();
        let is_padded = written.iter().any(|digits| digits.len() > 1 && digits.starts_with('0'));
        let widths = written.iter().filter(|_| is_padded).map(|digits| digits.len()).collect();
        Some(Self { numbers: Numbers::learn(Unit::Integer, &values, place)?, widths })
    }

    fn admits(&self, digits: &str) -> bool {
        let is_well_written = if self.widths.is_empty() {
            digits.len() == 1 || !digits.starts_with('0')
        } else {
            self.widths.contains(&digits.len())
        };
        is_well_written && number(digits).is_some_and(|value| self.numbers.admits(&value))
    }

    fn write(&self, value: &Value, like: &str) -> String {
        let width = if self.widths.is_empty() { 0 } else { like.len() };
        format!("{:0>width$}", value.to_string())
    }

    fn vary(&self, digits: &str, dice: &mut Dice) -> Option<String> {
        Some(self.write(&self.numbers.vary(&number(digits)?, dice)?, digits))
    }

    fn simpler(&self, digits: &str) -> Vec<String> {
        let lesser = number(digits).into_iter().flat_map(|value| self.numbers.simpler(&value));
        lesser.map(|value| self.write(&value, digits)).collect()
    }
}
