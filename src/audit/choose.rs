//! Choosing a few of many inputs, so that each does something that no earlier check does.

use std::collections::HashMap;

use super::contract::Probe;
use super::domain::Domain;
use crate::model::{Digest, Value};
use crate::verify::runner::TracedAnswer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Jump(u32),
    /// All the jumps together.
    Path(Digest),
    Input(u64),
    Answer(Digest),
}

fn features(input: &Value, repair: &TracedAnswer, domain: &Domain) -> Vec<Feature> {
    let mut path = repair.path.clone();
    path.sort_unstable();
    let mut traits = domain.traits(input);
    traits.sort_unstable();
    traits.dedup();
    let whole = [
        Feature::Path(Digest::key(&path)),
        Feature::Answer(Digest::key(&repair.answer.to_string())),
    ];
    path.into_iter()
        .map(Feature::Jump)
        .chain(traits.into_iter().map(Feature::Input))
        .chain(whole)
        .collect()
}

/// Up to `count` of the probes. A feature is worth less each time that it has been had, by those
/// or by what is `covered` already.
pub fn varied<'p>(
    probes: &[&'p Probe],
    covered: impl Iterator<Item = (&'p Value, &'p TracedAnswer)>,
    count: usize,
    domain: &Domain,
) -> Vec<&'p Probe> {
    let mut times_had: HashMap<Feature, i32> = HashMap::new();
    for feature in covered.flat_map(|(input, repair)| features(input, repair, domain)) {
        times_had.insert(feature, 1);
    }
    let mut left: Vec<_> = probes
        .iter()
        .map(|probe| (*probe, features(&probe.input, &probe.repair, domain)))
        .collect();
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let worth = |feature: &Feature| {
            1_u32 << (8 - 2 * times_had.get(feature).map_or(0, |times| *times).min(4))
        };
        let worths = left.iter().map(|(_, own)| own.iter().map(worth).sum::<u32>());
        // Of equals, the first is the nearest to a fixture.
        let Some((best, _)) = worths.enumerate().rev().max_by_key(|(_, worth)| *worth) else {
            break;
        };
        let (probe, own) = left.remove(best);
        own.into_iter().for_each(|feature| *times_had.entry(feature).or_default() += 1);
        chosen.push(probe);
    }
    chosen
}
