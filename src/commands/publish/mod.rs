//! `casebook publish`: build, check, compare, and only then send.

mod consent;
mod report;

use super::build;
use crate::members::Membership;
use crate::model::Problems;
use crate::publish::{self, Difference, History, Target, host};
use crate::site::Site;
use crate::{cli, console, render};

pub fn run(site: &Site, args: &cli::Publish) -> Result<(), Problems> {
    let target = Target::find(site, &args.target, args.edition)?;
    site.refuse_sparse_checkout()?;
    let history = if args.no_history { History::Replace } else { History::Keep };
    let membership = Membership::load(site, args.edition)?;
    if let Membership::Keyless(problem) = membership {
        return Err(problem.into());
    }
    let mut destination = target.open(site, history)?;

    let render = render::Options {
        edition: args.edition,
        base_url: args.base_url.clone().or(target.settings.base_url.clone()),
        addresses: host::addresses(&target),
        search: !args.no_search,
        seals: membership.seals(),
    };
    let request = build::Request { common: &args.common, out: None, render, keep_going: false };
    // The output stays locked until the end, so no other build can change it under the upload.
    let built = build::build(site, &request)?;
    let catalog = &built.view.catalog;
    let host_files = host::files(&target);
    let uploads = publish::uploads(&built.output, catalog, &host_files, &target)?;
    host::check_limits(&target, &uploads)?;

    let remote = destination.inspect()?;
    let difference = Difference::between(
        &uploads,
        &remote,
        catalog,
        built.archive.entries(),
        membership.seals().as_deref(),
    )?;
    report::openings(&difference.openings);
    built.report();
    if args.dry_run {
        report::paths(&difference);
        console::say(format!("Would publish to {}: {}", target.name, report::totals(&difference)));
    }
    consent::objections(&difference, &target, &membership, args).or(())?;
    if !args.dry_run {
        destination.apply(&difference)?;
        console::say(format!("Published to {}: {}", target.name, report::totals(&difference)));
    }
    report::what_hosts_keep(&difference, &target, history);
    report::unread_robots(built.base_url.as_ref(), args.edition);
    Ok(())
}
