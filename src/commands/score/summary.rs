//! Sums up many verdicts as pass@k: the chance that at least one of k candidates is right.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Verdict;
use crate::model::DomainKind;

/// The normal deviate of a 95% interval.
const Z: f64 = 1.96;

/// The verdicts on one model's candidates for one mechanism.
pub struct MechanismScores {
    pub model: String,
    pub family: String,
    pub category: String,
    pub hidden_checks: usize,
    pub lacks_hidden: bool,
    pub domain: Option<DomainKind>,
    pub verdicts: Vec<Verdict>,
}

/// What the scores are of.
pub struct Setting<'s> {
    pub interpreter: String,
    pub dataset_version: Option<String>,
    /// How many mechanisms there were to answer.
    pub all_mechanisms: usize,
    pub ks: &'s [u32],
}

#[derive(Serialize)]
pub struct Summary {
    pub candidates: usize,
    #[serde(flatten)]
    pub verdicts: VerdictCounts,
    pub mechanisms: usize,
    pub mechanisms_unanswered: usize,
    pub mechanisms_without_hidden_checks: usize,
    /// Of those without hidden checks, the number that have some in the members' copy.
    pub mechanisms_with_withheld_checks: usize,
    pub mechanisms_with_stated_domain: usize,
    pub mechanisms_with_inferred_domain: usize,
    pub interpreter: String,
    pub dataset_version: Option<String>,
    pub overall: Rates,
    pub by_category: BTreeMap<String, Rates>,
    by_mechanism: BTreeMap<String, Rates>,
    pub by_model: BTreeMap<String, ModelSummary>,
}

#[derive(Serialize)]
pub struct VerdictCounts {
    pub repaired: usize,
    pub overfit: usize,
    pub failed: usize,
    pub invalid: usize,
}

#[derive(Serialize)]
pub struct ModelSummary {
    #[serde(flatten)]
    pub rates: Rates,
    #[serde(flatten)]
    verdicts: VerdictCounts,
    pub mechanisms_unanswered: usize,
    /// The rates on the mechanisms that every model answered.
    pub shared: Rates,
    by_category: BTreeMap<String, Rates>,
}

/// Mean rates over a group of mechanisms. A k is left out unless each has that many candidates.
#[derive(Serialize)]
pub struct Rates {
    pub mechanisms: usize,
    candidates: usize,
    hidden_checks: usize,
    pub pass_at_k: BTreeMap<usize, f64>,
    /// The 95% interval of each rate in `pass_at_k`.
    pub interval: BTreeMap<usize, [f64; 2]>,
    /// The rates if hidden checks are ignored.
    pub visible_pass_at_k: BTreeMap<usize, f64>,
}

/// Returns the unbiased estimate, 1 − C(n − c, k) / C(n, k), as a product that cannot overflow.
fn pass_at_k(candidates: usize, right: usize, k: usize) -> f64 {
    let wrong = candidates - right;
    let all_wrong: f64 = (0..k)
        .map(|drawn| wrong.saturating_sub(drawn) as f64 / (candidates - drawn) as f64)
        .product();
    1.0 - all_wrong
}

/// Returns Wilson's interval for a mean over mechanisms. A mechanism is one trial, however many
/// candidates it has, since those succeed or fail together.
fn interval(rate: f64, mechanisms: usize) -> [f64; 2] {
    let trials = mechanisms as f64;
    let pull = Z * Z / trials;
    let spread = Z * (rate * (1.0 - rate) / trials + pull / (4.0 * trials)).sqrt();
    [-spread, spread].map(|step| ((rate + pull / 2.0 + step) / (1.0 + pull)).clamp(0.0, 1.0))
}

type Group<'g> = Vec<&'g MechanismScores>;

fn grouped<'g>(
    scores: &[&'g MechanismScores],
    name: fn(&MechanismScores) -> &String,
) -> BTreeMap<String, Group<'g>> {
    let mut groups = BTreeMap::<_, Group>::new();
    for one in scores {
        groups.entry(name(one).clone()).or_default().push(one);
    }
    groups
}

/// Returns the scores of one model for each mechanism, so that none is counted twice.
fn distinct<'g>(scores: &[&'g MechanismScores]) -> Group<'g> {
    let mut seen = BTreeSet::new();
    scores.iter().copied().filter(|one| seen.insert(&one.family)).collect()
}

impl Rates {
    fn new(scores: &[&MechanismScores], ks: &[u32]) -> Self {
        let sizes = || scores.iter().map(|one| one.verdicts.len());
        let fewest = sizes().min().unwrap_or(0);
        let means = |right: &[Verdict]| -> BTreeMap<_, _> {
            let mean = |k: usize| {
                let rates = scores.iter().map(|MechanismScores { verdicts, .. }| {
                    let right = verdicts.iter().filter(|verdict| right.contains(verdict));
                    pass_at_k(verdicts.len(), right.count(), k)
                });
                (k, rates.sum::<f64>() / scores.len() as f64)
            };
            ks.iter().map(|k| *k as usize).filter(|k| *k <= fewest).map(mean).collect()
        };
        let (mechanisms, rates) = (distinct(scores), means(&[Verdict::Repaired]));
        Self {
            mechanisms: mechanisms.len(),
            candidates: sizes().sum(),
            hidden_checks: mechanisms.iter().map(|one| one.hidden_checks).sum(),
            interval: rates
                .iter()
                .map(|(k, rate)| (*k, interval(*rate, mechanisms.len())))
                .collect(),
            pass_at_k: rates,
            visible_pass_at_k: means(&[Verdict::Repaired, Verdict::Overfit]),
        }
    }

    fn by(
        name: fn(&MechanismScores) -> &String,
        scores: &[&MechanismScores],
        ks: &[u32],
    ) -> BTreeMap<String, Self> {
        let groups = grouped(scores, name).into_iter();
        groups.map(|(name, group)| (name, Self::new(&group, ks))).collect()
    }
}

impl VerdictCounts {
    fn new(verdicts: impl Iterator<Item = Verdict> + Clone) -> Self {
        let total = |wanted| verdicts.clone().filter(|verdict| *verdict == wanted).count();
        Self {
            repaired: total(Verdict::Repaired),
            overfit: total(Verdict::Overfit),
            failed: total(Verdict::Failed),
            invalid: total(Verdict::Invalid),
        }
    }
}

impl Summary {
    pub fn new(
        verdicts: impl Iterator<Item = Verdict> + Clone,
        scores: &[MechanismScores],
        setting: Setting,
    ) -> Self {
        let (scores, ks) = (Vec::from_iter(scores), setting.ks);
        let mechanisms = distinct(&scores);
        let count_where =
            |test: fn(&MechanismScores) -> bool| mechanisms.iter().filter(|one| test(one)).count();
        Self {
            candidates: verdicts.clone().count(),
            verdicts: VerdictCounts::new(verdicts),
            mechanisms: mechanisms.len(),
            mechanisms_unanswered: setting.all_mechanisms.saturating_sub(mechanisms.len()),
            mechanisms_without_hidden_checks: count_where(|one| one.hidden_checks == 0),
            mechanisms_with_withheld_checks: count_where(|one| one.lacks_hidden),
            mechanisms_with_stated_domain: count_where(|one| {
                one.domain == Some(DomainKind::Stated)
            }),
            mechanisms_with_inferred_domain: count_where(|one| {
                one.domain == Some(DomainKind::Inferred)
            }),
            overall: Rates::new(&scores, ks),
            by_category: Rates::by(|one| &one.category, &scores, ks),
            by_mechanism: Rates::by(|one| &one.family, &scores, ks),
            by_model: by_model(&scores, &setting),
            interpreter: setting.interpreter,
            dataset_version: setting.dataset_version,
        }
    }
}

fn by_model(scores: &[&MechanismScores], setting: &Setting) -> BTreeMap<String, ModelSummary> {
    let (models, families) =
        (grouped(scores, |one| &one.model), grouped(scores, |one| &one.family));
    let is_shared = |one: &&MechanismScores| families[&one.family].len() == models.len();
    let summarise = |own: &Group| ModelSummary {
        rates: Rates::new(own, setting.ks),
        verdicts: VerdictCounts::new(own.iter().flat_map(|one| one.verdicts.iter().copied())),
        mechanisms_unanswered: setting.all_mechanisms.saturating_sub(own.len()),
        shared: Rates::new(&Vec::from_iter(own.iter().copied().filter(is_shared)), setting.ks),
        by_category: Rates::by(|one| &one.category, own, setting.ks),
    };
    models.iter().map(|(model, own)| (model.clone(), summarise(own))).collect()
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

    #[test]
    fn the_interval_is_wilsons() {
        for (rate, mechanisms, per_mille) in
            [(1.0, 1, [207.0, 1000.0]), (0.0, 10, [0.0, 278.0]), (0.5, 100, [404.0, 596.0])]
        {
            assert_eq!(interval(rate, mechanisms).map(|end| (end * 1000.0).round()), per_mille);
        }
    }
}
