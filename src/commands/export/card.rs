//! The dataset card: a README with the front matter that Hugging Face reads.

use std::collections::BTreeMap;

use super::{Shard, row, splits};
use crate::config::Config;
use crate::edition::Edition;
use crate::problem::thousands;

pub fn card(config: &Config, edition: Edition, shards: &[Shard]) -> String {
    let total = |split, field: fn(&Shard) -> usize| {
        shards.iter().filter(|shard| shard.split == split).map(field).sum::<usize>()
    };
    // `datasets` refuses a split that has no files.
    let present = || {
        splits::NAMES
            .into_iter()
            .enumerate()
            .filter(|(split, _)| total(*split, |shard| shard.cases) > 0)
    };
    let files: String = present()
        .map(|(_, name)| format!("  - split: {name}\n    path: {name}/*.jsonl\n"))
        .collect();
    let count_row = |(split, name)| {
        format!(
            "| {name} | {} | {} |\n",
            thousands(total(split, |shard| shard.cases)),
            thousands(total(split, |shard| shard.withheld))
        )
    };
    let counts: String = splits::NAMES.into_iter().enumerate().map(count_row).collect();
    let mut licences: BTreeMap<_, usize> = BTreeMap::new();
    for (licence, cases) in shards.iter().flat_map(|shard| &shard.licences) {
        *licences.entry(licence.as_deref()).or_default() += cases;
    }
    let licence = match licences.keys().collect::<Vec<_>>()[..] {
        [Some(only)] => only.to_lowercase(),
        [] | [None] => "unknown".into(),
        _ => "other".into(),
    };
    let licence_row = |(name, cases): (Option<&str>, usize)| {
        format!("| {} | {} |\n", literal(name.unwrap_or("Not stated")), thousands(cases))
    };
    format!(
        include_str!("card.md"),
        quoted_title = serde_json::Value::from(config.title.as_str()),
        quoted_licence = serde_json::Value::from(licence),
        title = literal(&config.title),
        description = literal(&config.description),
        edition = edition.name(),
        features = row::features(),
        licences = licences.into_iter().map(licence_row).collect::<String>(),
        files = files,
        counts = counts,
    )
}

/// Text that Markdown shows as it is, on one line.
fn literal(text: &str) -> String {
    let escaped = |c: char| {
        ["\\`*_[]<>|#&!~".contains(c).then_some('\\'), Some(if c.is_control() { ' ' } else { c })]
    };
    text.chars().flat_map(escaped).flatten().collect()
}
