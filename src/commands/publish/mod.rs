//! `casebook publish`: builds the site, compares it with the target, and sends the difference.

mod report;
mod safeguards;

use super::build;
use crate::members::Membership;
use crate::model::Problems;
use crate::publish::{self, History, PublishPlan, Target, host};
use crate::site::Site;
use crate::{cli, console, render};

pub fn run(site: &Site, args: &cli::Publish) -> Result<(), Problems> {
    let target = Target::find(site, &args.target, args.edition)?;
    site.refuse_sparse_checkout()?;
    let history = if args.no_history { History::Replace } else { History::Keep };
    let membership = Membership::load(site, args.edition)?;
    if let Membership::NoKey(problem) = membership {
        return Err(problem.into());
    }
    let practice = render::PracticeRuntime::load(site)?;
    let mut destination = target.open(site, history)?;

    let render = render::Options {
        edition: args.edition,
        base_url: args.base_url.clone().or(target.settings.base_url.clone()),
        addresses: host::addresses(&target),
        search: !args.no_search,
        seals: membership.seals(),
        practice,
    };
    let request = build::Request { common: &args.common, out: None, render, keep_going: false };
    // The output stays locked until the end, so no other build can change it under the upload.
    let built = build::build(site, &request)?;
    let catalog = &built.view.catalog;
    let host_files = host::files(&target);
    let uploads = publish::uploads(&built.output, catalog, &host_files, &target)?;
    host::check_limits(&target, &uploads)?;

    let remote = destination.inspect()?;
    let (entries, seals) = (built.archive.entries(), membership.seals());
    let difference = PublishPlan::between(&uploads, &remote, catalog, entries, seals.as_deref())?;
    report::print_openings(&difference.gate_changes);
    built.report();
    if args.dry_run {
        report::print_paths(&difference);
        console::say(format!("Would publish to {}: {}", target.name, report::totals(&difference)));
    }
    safeguards::check(&difference, &target, &membership, args)?;
    if !args.dry_run {
        destination.apply(&difference)?;
        console::say(format!("Published to {}: {}", target.name, report::totals(&difference)));
    }
    report::warn_of_old_copies(&difference, &target, history);
    report::note_ignored_robots(built.base_url.as_ref(), args.edition);
    Ok(())
}
