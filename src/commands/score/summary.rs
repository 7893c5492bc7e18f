//! Sums up many verdicts as pass@k: the chance that at least one of k candidates is right.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Verdict;
use crate::console::say;
use crate::model::words::{clip, count, thousands};

const NAME_WIDTH: usize = 32;

/// The verdicts on one mechanism's candidates.
pub struct MechanismScores {
    pub family: String,
    pub category: String,
    pub hidden_checks: usize,
    pub lacks_hidden: bool,
    pub verdicts: Vec<Verdict>,
}

#[derive(Serialize)]
pub struct Summary {
    candidates: usize,
    repaired: usize,
    overfit: usize,
    failed: usize,
    invalid: usize,
    mechanisms: usize,
    mechanisms_without_hidden_checks: usize,
    /// Of those without hidden checks, the number that have some in the members' copy.
    mechanisms_with_withheld_checks: usize,
    overall: Rates,
    by_category: BTreeMap<String, Rates>,
    by_mechanism: BTreeMap<String, Rates>,
}

/// Mean rates over a group of mechanisms. A k is left out unless each has that many candidates.
#[derive(Serialize)]
struct Rates {
    mechanisms: usize,
    candidates: usize,
    hidden_checks: usize,
    pass_at_k: BTreeMap<usize, f64>,
    /// The rates if hidden checks are ignored.
    visible_pass_at_k: BTreeMap<usize, f64>,
}

/// Returns the unbiased estimate, 1 − C(n − c, k) / C(n, k), as a product that cannot overflow.
fn pass_at_k(candidates: usize, right: usize, k: usize) -> f64 {
    let wrong = candidates - right;
    let all_wrong: f64 = (0..k)
        .map(|drawn| wrong.saturating_sub(drawn) as f64 / (candidates - drawn) as f64)
        .product();
    1.0 - all_wrong
}

impl Rates {
    fn new(mechanisms: &[&MechanismScores], ks: &[u32]) -> Self {
        let sizes = || mechanisms.iter().map(|mechanism| mechanism.verdicts.len());
        let fewest = sizes().min().unwrap_or(0);
        let means = |right: &[Verdict]| {
            let mean = |k: usize| {
                let rates = mechanisms.iter().map(|MechanismScores { verdicts, .. }| {
                    let right = verdicts.iter().filter(|verdict| right.contains(verdict));
                    pass_at_k(verdicts.len(), right.count(), k)
                });
                (k, rates.sum::<f64>() / mechanisms.len() as f64)
            };
            ks.iter().map(|k| *k as usize).filter(|k| *k <= fewest).map(mean).collect()
        };
        Self {
            mechanisms: mechanisms.len(),
            candidates: sizes().sum(),
            hidden_checks: mechanisms.iter().map(|mechanism| mechanism.hidden_checks).sum(),
            pass_at_k: means(&[Verdict::Repaired]),
            visible_pass_at_k: means(&[Verdict::Repaired, Verdict::Overfit]),
        }
    }

    fn print(&self, name: &str) {
        let rates = self.pass_at_k.iter().zip(self.visible_pass_at_k.values());
        let rates = rates.map(|((k, rate), visible)| {
            format!("  pass@{k} {:5.1}% ({:.1}%)", rate * 100.0, visible * 100.0)
        });
        let (name, rates) = (clip(name, NAME_WIDTH - 1), rates.collect::<String>());
        say(format!("  {name:NAME_WIDTH$}{rates}"));
    }
}

impl Summary {
    pub fn new(
        verdicts: impl Iterator<Item = Verdict> + Clone,
        mechanisms: &[MechanismScores],
        ks: &[u32],
    ) -> Self {
        let total = |wanted| verdicts.clone().filter(|verdict| *verdict == wanted).count();
        let count_where =
            |test: fn(&MechanismScores) -> bool| mechanisms.iter().filter(|one| test(one)).count();
        let grouped = |name: fn(&MechanismScores) -> &String| {
            let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for mechanism in mechanisms {
                groups.entry(name(mechanism).clone()).or_default().push(mechanism);
            }
            groups.into_iter().map(|(name, group)| (name, Rates::new(&group, ks))).collect()
        };
        Self {
            candidates: verdicts.clone().count(),
            repaired: total(Verdict::Repaired),
            overfit: total(Verdict::Overfit),
            failed: total(Verdict::Failed),
            invalid: total(Verdict::Invalid),
            mechanisms: mechanisms.len(),
            mechanisms_without_hidden_checks: count_where(|one| one.hidden_checks == 0),
            mechanisms_with_withheld_checks: count_where(|one| one.lacks_hidden),
            overall: Rates::new(&Vec::from_iter(mechanisms), ks),
            by_category: grouped(|mechanism| &mechanism.category),
            by_mechanism: grouped(|mechanism| &mechanism.family),
        }
    }

    pub fn print(&self) {
        let [repaired, overfit, failed, invalid] =
            [self.repaired, self.overfit, self.failed, self.invalid].map(thousands);
        let (candidates, mechanisms) =
            (count(self.candidates, "candidate"), count(self.mechanisms, "mechanism"));
        say(format!(
            "Scored {candidates} for {mechanisms}: {repaired} repaired, {overfit} overfit, {failed} failed, {invalid} invalid"
        ));
        if self.mechanisms == 0 {
            return;
        }
        let without = count(self.mechanisms_without_hidden_checks, "mechanism");
        match (self.mechanisms_without_hidden_checks, self.mechanisms_with_withheld_checks) {
            (0, _) => {}
            (_, 0) => say(format!("  {without} had no hidden checks")),
            (_, withheld) => say(format!(
                "  {without} had no hidden checks; the members' copy has them for {}",
                thousands(withheld)
            )),
        }
        say("With hidden checks (and without):");
        self.overall.print("Overall");
        self.by_category.iter().for_each(|(category, rates)| rates.print(category));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pass_at_k_is_the_share_of_draws_that_hold_a_right_candidate() {
        for (candidates, right, k, share) in [
            (1, 0, 1, 0.0),
            (1, 1, 1, 1.0),
            (4, 1, 2, 0.5),
            (5, 2, 2, 0.7),
            (5, 2, 4, 1.0),
            (2000, 1, 1000, 0.5),
        ] {
            let error = (pass_at_k(candidates, right, k) - share).abs();
            assert!(error < 1e-12, "{candidates} {right} {k}");
        }
    }
}
