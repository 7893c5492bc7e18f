//! `casebook export`: an edition as a dataset.

mod card;
mod row;
mod splits;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::tally;
use crate::cli;
use crate::console::{self, Progress};
use crate::digest::Digest;
use crate::edition::{Catalog, Listing};
use crate::output::{File, Kind, Output};
use crate::problem::{Problems, count, thousands};
use crate::site::Site;
use crate::survey::{Scope, Survey};
use crate::verify::Verifier;
use splits::Splits;

/// A shard is made in memory; this many cases come to some 20 MB.
const CASES_PER_SHARD: usize = 500;
const CARD: &str = "README.md";

/// What is remembered of a shard once it is written.
#[derive(Default)]
struct Shard {
    split: usize,
    path: String,
    digest: Digest,
    cases: usize,
    withheld: usize,
    licences: BTreeMap<Option<String>, usize>,
}

pub fn run(site: &Site, args: &cli::Export) -> Result<(), Problems> {
    let (verifier, kind) = (args.common.verifier(site)?, Kind::Dataset(args.edition));
    let output = Output::open(
        site,
        &args.out.clone().unwrap_or_else(|| site.path(kind.default_folder())),
        kind,
    )?;
    let survey = Survey::take(site, Scope::All(&verifier));
    let catalog = Catalog::of(&survey.entries, args.edition);
    console::warnings(&crate::edition::warnings(&survey));
    Problems([survey.problems(), catalog.problems.clone()].concat()).or(())?;

    let (mut splits, mut by_split) = (Splits::of(&survey.entries), [const { Vec::new() }; 3]);
    catalog.cases().for_each(|case| by_split[splits.split_of(case.family())].push(case));
    let chunks = by_split.iter().enumerate().flat_map(|(split, cases)| {
        cases.chunks(CASES_PER_SHARD).enumerate().map(move |chunk| (split, chunk))
    });
    let progress = Progress::start("Exporting", catalog.cases().count() as u64);
    let write = |(split, (number, cases))| {
        let shard = Shard {
            split,
            path: format!("{}/part-{number:05}.jsonl", splits::NAMES[split]),
            ..Shard::default()
        };
        shard.write(cases, &verifier, &output).inspect(|shard| progress.advance(shard.cases as u64))
    };
    let shards: Vec<_> =
        chunks.collect::<Vec<_>>().into_par_iter().map(write).collect::<Result<_, _>>()?;
    drop(progress);

    let card = card::card(&site.config, args.edition, &shards);
    let digests = shards
        .iter()
        .map(|shard| (shard.digest, shard.path.as_str()))
        .chain([(Digest::of(&card), CARD)]);
    let sums: String = digests.map(|(digest, path)| format!("{digest}  {path}\n")).collect();
    output.put(None, &[File { path: CARD.into(), bytes: card.into() }])?;
    output.put(None, &[File { path: "SHA256SUMS".into(), bytes: sums.into() }])?;
    let folder = output.commit()?.folder;
    let [train, validation, test] = by_split.each_ref().map(|cases| thousands(cases.len()));
    let cases = count(catalog.cases().count(), "case");
    console::say(format!(
        "Exported {cases} to {}: {train} train, {validation} validation, {test} test",
        folder.display()
    ));
    tally::report(&survey.entries, &verifier);
    Ok(())
}

impl Shard {
    fn write(
        mut self,
        cases: &[Listing],
        verifier: &Verifier,
        output: &Output,
    ) -> Result<Self, Problems> {
        let mut bytes = Vec::new();
        for listing in cases {
            let case = listing.publish(verifier)?;
            row::write(&case, &mut bytes);
            self.withheld += usize::from(case.repair_withheld);
            *self.licences.entry(case.provenance("license").map(String::from)).or_default() += 1;
        }
        let digest = Digest::of(&bytes);
        output.put(None, &[File { path: self.path.clone(), bytes }])?;
        Ok(Self { digest, cases: cases.len(), ..self })
    }
}
