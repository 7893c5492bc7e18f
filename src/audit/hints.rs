//! What the contract's words and the repair's constants say about inputs that no fixture shows.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ModModule, Operator, Stmt};
use ruff_text_size::Ranged;

use crate::load::python::{self, literal};
use crate::model::Value;

/// Something that a contract can name as part of its domain, or rule out.
#[derive(Clone, Copy)]
pub enum Topic {
    Empty,
    Negative,
    Zero,
    Repeats,
    Ties,
    Order,
    Spacing,
    LetterCase,
    Huge,
    Multiples,
    NoAnswer,
}

impl Topic {
    /// Beginnings of words that name it, and of those that rule it out.
    fn phrases(self) -> (&'static str, &'static str) {
        match self {
            Self::Empty => (
                "empty",
                "non empty|nonempty|not empty|never empty|not be empty|at least one|is empty or|no empty",
            ),
            Self::Negative => (
                "negative|any integer|either sign",
                "non negative|nonnegative|not negative|never negative|not be negative|no negative|positive",
            ),
            Self::Zero => (
                "zero or more|non negative|nonnegative|may be zero|can be zero",
                "non zero|nonzero|not zero|never zero",
            ),
            Self::Repeats => (
                "duplicat|repeat|equal|same |tie |ties |tied |occur|twice|more than once|times",
                "distinct|unique|no duplicate|without duplicate|no repeat|none repeat|permutation|strictly|no two|all different|no ties",
            ),
            Self::Ties => (
                "tie |ties |tied |first|last|earlie|later|latest|leftmost|stable|original order|input order",
                "no ties",
            ),
            Self::Order => (
                "sorted|ascending|descending|increasing|decreasing|in order|ordered|chronolog|oldest first",
                "any order|unsorted",
            ),
            Self::Spacing => (
                "whitespace|white space|runs of spaces|extra spaces|more spaces|any number of spaces",
                "single space|no spaces|no whitespace",
            ),
            Self::LetterCase => (
                "case insensitiv|ignoring case|ignore case|regardless of case|either case|any case|case sensitiv|case is ignored|letter case",
                "lowercase letters only|only lowercase",
            ),
            Self::Huge => (
                "any size|arbitrar|however large|very large|huge|no matter how large|large integer|large number|big integer|exactly for",
                "at most|up to",
            ),
            Self::Multiples => {
                ("multiple of|multiples of|is odd|is even|an odd|an even|power of", "")
            }
            Self::NoAnswer => ("none|null|-1 |negative", ""),
        }
    }
}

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
        let _ = python::with_valid_module(repair, |module| {
            hints.parameters = parameters(module);
            let mut reader = CodeReader { source: repair, hints: &mut hints };
            reader.visit_body(&module.body);
            Ok(())
        });
        let takes_a_root =
            |source: &&str| ["sqrt(", "0.5", "log"].iter().any(|sign| source.contains(sign));
        hints.is_about_exactness = !uses_floats(repair)
            && (repair.contains("isqrt(")
                || failing.iter().any(|source| uses_floats(source) && takes_a_root(source)));
        let compared = hints.compared.values().map(|values| texts(values.iter()));
        hints.word_lists.extend(compared.collect::<Vec<_>>());
        hints
    }

    fn read_contract(&mut self, contract: &str) {
        let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
        self.contract_words = contract.split(is_edge).map(String::from).collect();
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

    fn says<'h>(&'h self, phrases: &'h str) -> impl Iterator<Item = &'h String> {
        let has = |sentence: &str, phrase: &str| {
            !phrase.is_empty() && sentence.contains(&format!(" {phrase}"))
        };
        self.sentences
            .iter()
            .filter(move |sentence| phrases.split('|').any(|phrase| has(sentence, phrase)))
    }

    pub fn rules_out(&self, topic: Topic) -> bool {
        self.says(topic.phrases().1).next().is_some()
    }

    pub fn allows(&self, topic: Topic) -> bool {
        self.says(topic.phrases().0).next().is_some() && !self.rules_out(topic)
    }

    /// Where the input has several parts, the sentence has to name this one.
    pub fn allows_for(&self, topic: Topic, name: Option<&str>) -> bool {
        let is_named = |sentence: &String| self.is_about(sentence, name);
        self.says(topic.phrases().0).any(is_named) && !self.rules_out(topic)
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
    pub fn vocabulary<'w>(&self, words: &BTreeSet<&'w str>) -> Option<BTreeSet<String>> {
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

/// Those of `solve`, or the names that it unpacks its only one into.
fn parameters(module: &ModModule) -> Vec<String> {
    let mut functions = module.body.iter().filter_map(Stmt::as_function_def_stmt);
    let Some(solve) = functions.rfind(|function| &function.name == "solve") else {
        return Vec::new();
    };
    let declared: Vec<_> =
        solve.parameters.iter().map(|parameter| parameter.name().to_string()).collect();
    let name = |expression: &Expr| expression.as_name_expr().map(|name| name.id.to_string());
    let unpacked = solve.body.iter().filter_map(Stmt::as_assign_stmt).find_map(|assign| {
        let parts = &assign.targets.first()?.as_tuple_expr()?.elts;
        (declared == [name(&assign.value)?]).then(|| parts.iter().map(name).collect())?
    });
    unpacked.unwrap_or(declared)
}

fn uses_floats(source: &str) -> bool {
    struct Finder(bool);
    impl Visitor<'_> for Finder {
        fn visit_expr(&mut self, expression: &Expr) {
            let is_inexact =
                |name: &str| matches!(name, "float" | "sqrt" | "log" | "log2" | "log10" | "cbrt");
            self.0 |= match expression {
                Expr::BinOp(sum) => sum.op == Operator::Div,
                Expr::NumberLiteral(number) => number.value.is_float(),
                Expr::Name(name) => is_inexact(&name.id),
                Expr::Attribute(member) => is_inexact(&member.attr),
                _ => false,
            };
            visitor::walk_expr(self, expression);
        }
    }
    let found = python::with_valid_module(source, |module| {
        let mut finder = Finder(false);
        finder.visit_body(&module.body);
        Ok(finder.0)
    });
    found.unwrap_or(true)
}

struct CodeReader<'r> {
    source: &'r str,
    hints: &'r mut Hints,
}

impl CodeReader<'_> {
    fn constant(&self, expression: &Expr) -> Option<Value> {
        literal::value(expression, self.source).ok()
    }

    /// `order["total"]` goes by its key.
    fn name(&self, expression: &Expr) -> String {
        let key =
            expression.as_subscript_expr().and_then(|item| item.slice.as_string_literal_expr());
        key.map_or(&self.source[expression.range()], |key| key.value.to_str()).into()
    }

    fn see_comparison(&mut self, subject: &Expr, other: &Expr) {
        if let Some(value) = self.constant(other) {
            let values = value.parts().map_or_else(|| vec![value.clone()], <[Value]>::to_vec);
            let name = self.name(subject);
            self.hints.compared.entry(name).or_default().extend(values);
        }
    }
}

impl Visitor<'_> for CodeReader<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let listed: Vec<_> = match expression {
            Expr::Dict(table) => table.iter_keys().flatten().collect(),
            Expr::List(list) => list.iter().collect(),
            Expr::Tuple(tuple) => tuple.iter().collect(),
            Expr::Set(set) => set.iter().collect(),
            Expr::NumberLiteral(_) => {
                self.hints
                    .numbers
                    .extend(self.constant(expression).and_then(|number| number.as_float()));
                Vec::new()
            }
            Expr::StringLiteral(text) => {
                self.hints.texts_in_repair.insert(text.value.to_str().into());
                Vec::new()
            }
            Expr::Compare(chain) => {
                let operands: Vec<_> =
                    [&*chain.left].into_iter().chain(&chain.comparators).collect();
                for pair in operands.windows(2) {
                    self.see_comparison(pair[0], pair[1]);
                    self.see_comparison(pair[1], pair[0]);
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        let words = listed.into_iter().filter_map(Expr::as_string_literal_expr);
        let words: Vec<_> = words.map(|word| word.value.to_str().to_owned()).collect();
        self.hints.word_lists.extend((!words.is_empty()).then_some(words));
        visitor::walk_expr(self, expression);
    }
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
        ] {
            let hints = Hints::new(contract, "def solve(x):\n  items, k = x", &[]);
            assert_eq!(hints.allows_for(topic, Some("k")), is_allowed, "{contract}");
        }
    }
}
