//! `casebook export`: writes an edition as a dataset.

use rayon::prelude::*;

use super::tally;
use super::verifying::{self, OnLoadErrors};
use crate::archive::{Archive, Scope, leaks};
use crate::cli;
use crate::console::{self, Progress, say};
use crate::model::words::{count, thousands};
use crate::model::{DatasetSplit, Edition, Problems};
use crate::output::{Output, OutputKind};
use crate::render::dataset::{self, Shard, Splits, Version};
use crate::site::Site;

pub fn run(site: &Site, args: &cli::Export) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let output = Output::open(site, args.out.as_deref(), OutputKind::Dataset(args.edition))?;
    let mut archive = Archive::open(site, verifier, Scope::All);
    verifying::verify(&mut archive, args.edition, OnLoadErrors::Stop);
    let view = archive.view(args.edition);
    console::report(&archive.warnings());
    Problems(view.errors.to_vec()).or(())?;
    if args.edition == Edition::Public {
        leaks::scan_config(site, &archive.secrets()).or(())?;
    }

    let shards = dataset::shards(&view.catalog, &mut Splits::new(archive.entries()));
    let progress = Progress::start("Exporting", view.catalog.case_count() as u64);
    let write = |shard: &Shard| {
        let (file, summary) = shard.render(&view)?;
        output.put(None, &[file])?;
        progress.advance(shard.cases.len() as u64);
        Ok(summary)
    };
    let summaries: Vec<_> = shards.par_iter().map(write).collect::<Result<_, Problems>>()?;
    drop(progress);
    output.put(None, &dataset::card_and_sums(&site.config, args.edition, &summaries))?;
    let folder = output.commit()?.folder;

    let split_sizes = DatasetSplit::ALL.map(|split| {
        let in_split = shards.iter().filter(|shard| shard.split == split);
        format!("{} {}", thousands(in_split.map(|shard| shard.cases.len()).sum()), split.name())
    });
    let cases = count(view.catalog.case_count(), "case");
    say(format!("Exported {cases} to {}: {}", folder.display(), split_sizes.join(", ")));
    let version = Version::new(&summaries);
    say(format!("  version {version}, from the shards' SHA-256 {}", version.digest));
    tally::report(&archive);
    Ok(())
}
