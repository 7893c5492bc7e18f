//! The dataset card: a README with the front matter that Hugging Face reads.

use std::collections::BTreeMap;

use super::{ShardSummary, Version, licence, row};
use crate::model::words::{markdown_literal, thousands};
use crate::model::{DatasetSplit, Edition};
use crate::site::Config;

pub fn card(config: &Config, edition: Edition, shards: &[ShardSummary]) -> String {
    let (mut files, mut counts) = (String::new(), String::new());
    for split in DatasetSplit::ALL {
        let in_split = || shards.iter().filter(|shard| shard.split == split);
        let cases: usize = in_split().map(|shard| shard.cases).sum();
        let withheld: usize = in_split().map(|shard| shard.withheld).sum();
        let name = split.name();
        // `datasets` refuses a split that has no files.
        if cases > 0 {
            files += &format!("  - split: {name}\n    path: {name}/*.jsonl\n");
        }
        counts += &format!("| {name} | {} | {} |\n", thousands(cases), thousands(withheld));
    }

    let mut licences: BTreeMap<_, usize> = BTreeMap::new();
    for (licence, cases) in shards.iter().flat_map(|shard| &shard.licences) {
        *licences.entry(licence.as_deref()).or_default() += cases;
    }
    let version = Version::new(shards);
    let licence_row = |(name, cases): (Option<&str>, usize)| {
        format!("| {} | {} |\n", markdown_literal(name.unwrap_or("Not stated")), thousands(cases))
    };
    format!(
        include_str!("card.md"),
        quoted_title = serde_json::Value::from(config.title.as_str()),
        quoted_licence = serde_json::Value::from(licence::overall(licences.keys().copied())),
        version = version,
        digest = version.digest,
        title = markdown_literal(&config.title),
        description = markdown_literal(&config.description),
        edition = edition.name(),
        features = row::features(),
        licences = licences.into_iter().map(licence_row).collect::<String>(),
        files = files,
        counts = counts,
    )
}
