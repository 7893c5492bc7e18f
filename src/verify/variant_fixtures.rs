//! Collects the fixtures of every variant of a mechanism, even from only some of its cases.

use std::collections::BTreeMap;

use crate::model::{Case, Implementation, Language, Table};

/// One variant's fixtures, with the stage that checks them.
pub struct VariantFixtures {
    pub number: usize,
    /// The fixtures, or none if they are not known.
    pub fixtures: Table,
    /// The failing stage, whose checks judge an answer.
    pub failure: Implementation,
}

/// Returns the variants by number: those in the first case's program, overridden by each case.
pub fn fixtures_by_variant(cases: &[Case]) -> Vec<VariantFixtures> {
    let mut variants = BTreeMap::new();
    if let Some(first) = cases.first().map(|case| &case.stages.broken) {
        let in_program = first.outline.tables.as_deref().filter(|_| first.variant.is_some());
        for (number, table) in (1..).zip(in_program.unwrap_or_default()) {
            let (fixtures, failure) = (table.clone(), first.clone());
            variants.insert(number, VariantFixtures { number, fixtures, failure });
        }
    }
    for (position, case) in (1..).zip(cases) {
        let failure = case.stages.broken.clone();
        let stated = case.fields.variant.and_then(|variant| usize::try_from(variant).ok());
        let number = failure.variant.or(stated).unwrap_or(position);
        let fixtures = failure.fixtures.clone().unwrap_or_default();
        // A Python program can judge without them.
        if !fixtures.is_empty() || failure.language == Language::Python {
            variants.insert(number, VariantFixtures { number, fixtures, failure });
        }
    }
    variants.into_values().collect()
}
