//! What the contract's words and the repair's constants say about inputs that no fixture shows.

mod code;
mod topic;

pub use topic::Topic;

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Value;
use topic::{DENIAL_REACH, DENIALS, Phrases, TELLTALE_LIMITS, USUAL_LIMITS};

#[derive(Default)]
pub struct Hints {
    /// Each in lower case, with one space around every word.
    sentences: Vec<String>,
    contract_words: BTreeSet<String>,
    contract_numbers: Vec<f64>,
    /// Such as "from 1 to 12", with the words before it.
    stated_ranges: Vec<StatedRange>,
    /// What the repair calls the parts of its input.
    pub parameters: Vec<String>,
    /// In the repair or the contract.
    pub numbers: Vec<f64>,
    /// What the repair compares each name or key with.
    compared: BTreeMap<String, Vec<Value>>,
    texts_in_repair: BTreeSet<String>,
    /// Texts that the repair lists together.
    word_lists: Vec<Vec<String>>,
    /// Whether the bug is in going through floats, which shows only on large numbers.
    pub is_about_exactness: bool,
    /// Whether neither the contract nor the repair cares for order, so that sorted fixtures are chance.
    pub is_order_free: bool,
}

pub struct StatedRange {
    pub low: f64,
    pub high: f64,
    lead_in: String,
}

impl Hints {
    /// `repair` and `failing` are Python, or empty.
    pub fn new(contract: &str, repair: &str, failing: &[&str]) -> Self {
        let mut hints = Self::default();
        hints.read_contract(contract);
        code::read(repair, &mut hints);
        hints.is_about_exactness = code::is_about_exactness(repair, failing);
        let compared = hints.compared.values().map(|values| texts(values.iter()));
        hints.word_lists.extend(compared.collect::<Vec<_>>());
        hints
    }

    fn read_contract(&mut self, contract: &str) {
        let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
        let quoted = contract.split(|c: char| c.is_whitespace() || "'\"`,()".contains(c));
        self.contract_words = contract.split(is_edge).chain(quoted).map(String::from).collect();
        for sentence in contract.to_lowercase().replace("\n", " ").replace("; ", ". ").split(". ") {
            let word = |word: &'_ str| {
                let word =
                    word.trim_start_matches(|c| is_edge(c) && c != '-').trim_end_matches(is_edge);
                let number = word.replace(',', "");
                if number.parse::<f64>().is_ok() { number } else { word.replace('-', " ") }
            };
            let spaced = sentence.replace("..", " to ").replace('–', " to ");
            let words: Vec<_> = spaced.split_whitespace().map(word).collect();
            let number =
                |word: &String| word.parse::<f64>().ok().filter(|number| number.is_finite());
            self.contract_numbers.extend(words.iter().filter_map(number));
            for (at, phrase) in words.windows(3).enumerate() {
                let joins = match &*phrase[1] {
                    "and" => at > 0 && words[at - 1] == "between",
                    other => other == "to" || other == "through",
                };
                if let (Some(low), true, Some(high)) =
                    (number(&phrase[0]), joins, number(&phrase[2]))
                {
                    let lead_in = format!(" {} ", words[at.saturating_sub(4)..at].join(" "));
                    self.stated_ranges.push(StatedRange { low, high, lead_in });
                }
            }
            self.sentences.push(format!(" {} ", words.join(" ")));
        }
        self.numbers.extend(&self.contract_numbers);
    }

    /// Each sentence that has one of the phrases, and the words before it there.
    fn mentions<'h>(&'h self, phrases: &'h str) -> impl Iterator<Item = (&'h str, &'h str)> {
        let phrases = phrases.split('|').filter(|phrase| !phrase.is_empty());
        phrases.flat_map(move |phrase| {
            let lead_in = move |sentence: &'h String| {
                Some((sentence.as_str(), sentence.split_once(&format!(" {phrase}"))?.0))
            };
            self.sentences.iter().filter_map(lead_in)
        })
    }

    pub fn rules_out(&self, topic: Topic) -> bool {
        let Phrases { naming, ruling_out } = topic.phrases();
        let is_denied = |(_, lead_in): (&str, &str)| {
            lead_in.rsplit(' ').take(DENIAL_REACH).any(|word| DENIALS.contains(&word))
        };
        self.mentions(ruling_out).next().is_some()
            || (topic.can_be_denied() && self.mentions(naming).any(is_denied))
    }

    pub fn allows(&self, topic: Topic) -> bool {
        self.mentions(topic.phrases().naming).next().is_some() && !self.rules_out(topic)
    }

    /// Where the input has several parts, the sentence has to name this one.
    pub fn allows_for(&self, topic: Topic, name: Option<&str>) -> bool {
        let is_named = |(sentence, _): (&str, &str)| self.is_about(sentence, name);
        self.mentions(topic.phrases().naming).any(is_named) && !self.rules_out(topic)
    }

    /// The least limit that goes without saying, such as 12 for a month.
    pub fn usual_ceiling(&self, highest: f64, name: Option<&str>) -> Option<f64> {
        let name = name.unwrap_or_default().to_lowercase();
        let applies = |words: &str| {
            self.mentions(words).next().is_some()
                || words.split('|').any(|word| name.starts_with(word))
        };
        let named = USUAL_LIMITS.into_iter().filter(|(_, words)| applies(words));
        let named = named.flat_map(|(limits, _)| limits).map(|limit| *limit as f64);
        let telltale =
            TELLTALE_LIMITS.iter().map(|limit| *limit as f64).find(|limit| *limit == highest);
        telltale.or(named.filter(|limit| *limit >= highest).min_by(f64::total_cmp))
    }

    /// Whether the contract spells out every one of these, as it would a set of operators.
    pub fn lists(&self, texts: &BTreeSet<&str>) -> bool {
        texts.len() > 1 && texts.iter().all(|text| self.contract_words.contains(*text))
    }

    fn is_about(&self, words: &str, name: Option<&str>) -> bool {
        self.parameters.len() == 1
            || name.is_some_and(|name| words.contains(&format!(" {} ", name.to_lowercase())))
    }

    /// The tightest that holds all these values, and whether it is said of this very part.
    pub fn stated_range(
        &self,
        low: f64,
        high: f64,
        name: Option<&str>,
    ) -> Option<(&StatedRange, bool)> {
        let holding =
            self.stated_ranges.iter().filter(|range| range.low <= low && high <= range.high);
        let tightest = holding.min_by(|a, b| (a.high - a.low).total_cmp(&(b.high - b.low)))?;
        Some((tightest, self.is_about(&tightest.lead_in, name)))
    }

    /// The least number in the contract that could be this one's upper limit.
    pub fn ceiling(&self, highest: f64) -> Option<f64> {
        self.contract_numbers
            .iter()
            .copied()
            .filter(|number| *number >= highest)
            .min_by(f64::total_cmp)
    }

    pub fn states(&self, number: f64) -> bool {
        self.contract_numbers.contains(&number)
    }

    pub fn is_in_repair(&self, text: &str) -> bool {
        self.texts_in_repair.contains(text)
    }

    pub fn thresholds(&self, name: Option<&str>) -> impl Iterator<Item = f64> {
        name.and_then(|name| self.compared.get(name))
            .into_iter()
            .flatten()
            .filter_map(Value::as_float)
    }

    /// All the words that these come from, if the repair knows them by name.
    pub fn vocabulary(&self, words: &BTreeSet<&str>) -> Option<BTreeSet<String>> {
        let share = |list: &[String]| {
            words.iter().filter(|word| list.iter().any(|own| own == *word)).count()
        };
        let list =
            self.word_lists.iter().max_by_key(|list| share(list)).filter(|list| share(list) > 0)?;
        let is_known = |word: &&&str| {
            list.iter().any(|own| own == **word) || self.contract_words.contains(**word)
        };
        (words.iter().filter(is_known).count() * 3 >= words.len() * 2).then(|| {
            list.iter().cloned().chain(words.iter().map(|word| word.to_string())).collect()
        })
    }
}

fn texts<'v>(values: impl Iterator<Item = &'v Value>) -> Vec<String> {
    values.filter_map(Value::as_str).filter(|text| !text.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contract_widens_the_domain_only_by_naming_a_case() {
        for (contract, topic, is_allowed) in [
            ("`k` may be negative.", Topic::Negative, true),
            ("The items may be negative; k counts them.", Topic::Negative, false),
            ("k is a non-negative integer.", Topic::Negative, false),
            ("k is a non-negative integer.", Topic::Zero, true),
            ("K may be EMPTY", Topic::Empty, true),
            ("k is never empty.", Topic::Empty, false),
            ("Count the duplicates in k.", Topic::Repeats, true),
            ("k will not contain any duplicates.", Topic::Repeats, false),
            ("k is a non-empty list.", Topic::Single, true),
        ] {
            let hints = Hints::new(contract, "def solve(x):\n  items, k = x", &[]);
            assert_eq!(hints.allows_for(topic, Some("k")), is_allowed, "{contract}");
        }
    }
}
