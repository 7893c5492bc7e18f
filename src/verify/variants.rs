//! All of a mechanism's fixtures, from however many of its cases are at hand.

use std::collections::BTreeMap;

use crate::model::{Case, Implementation, Language, Table};

pub struct Variant {
    pub number: usize,
    /// Empty if they are not known.
    pub fixtures: Table,
    /// Its checks are the ones that judge.
    pub failure: Implementation,
}

/// In order: those in the first case's own program, overruled by each case itself.
pub fn variants(cases: &[Case]) -> Vec<Variant> {
    let mut variants = BTreeMap::new();
    if let Some(own) = cases.first().map(|case| &case.stages.broken) {
        let in_program = own.outline.tables.as_deref().filter(|_| own.variant.is_some());
        for (number, table) in (1..).zip(in_program.unwrap_or_default()) {
            variants
                .insert(number, Variant { number, fixtures: table.clone(), failure: own.clone() });
        }
    }
    for (position, case) in (1..).zip(cases) {
        let failure = case.stages.broken.clone();
        let stated = case.fields.variant.and_then(|variant| usize::try_from(variant).ok());
        let number = failure.variant.or(stated).unwrap_or(position);
        let fixtures = failure.fixtures.clone().unwrap_or_default();
        // A Python program can judge without them.
        if !fixtures.is_empty() || failure.language == Language::Python {
            variants.insert(number, Variant { number, fixtures, failure });
        }
    }
    variants.into_values().collect()
}
