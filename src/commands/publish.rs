//! `casebook publish`: build, check, compare, and only then send.

use super::build;
use crate::model::words::{count, thousands};
use crate::model::{Edition, Kind, Problem, Problems};
use crate::publish::{self, Difference, History, Target, Upload, host, leaks};
use crate::site::Site;
use crate::{cli, console, render};

/// Paths of each kind that a dry run lists.
const LISTED: usize = 50;

pub fn run(site: &Site, args: &cli::Publish) -> Result<(), Problems> {
    let target = Target::find(site, &args.target, args.edition)?;
    let history = if args.no_history { History::Replace } else { History::Keep };
    let mut destination = target.open(site, history)?;

    let base_url = args.base_url.clone().or(target.settings.base_url.clone());
    let render = render::Options { edition: args.edition, base_url, search: !args.no_search };
    let request = build::Request { common: &args.common, out: None, render, keep_going: false };
    // The output stays locked until the end, so no other build can change it under the upload.
    let built = build::build(site, &request)?;
    if args.edition == Edition::Public {
        leaks::scan(site, &built.archive)?;
    }
    let host_files = host::files(&target);
    let uploads = publish::uploads(&built.output, &built.view.catalog, &host_files, &target)?;
    host::check_limits(&target, &uploads)?;

    let remote = destination.inspect()?;
    let difference = Difference::between(&uploads, &remote, args.edition)?;
    if args.dry_run {
        list(&difference);
        console::say(format!("Would publish to {}: {}", target.name, summary(&difference)));
    }
    unconfirmed(&difference, &target, args).or(())?;
    if !args.dry_run {
        destination.apply(&difference)?;
        console::say(format!("Published to {}: {}", target.name, summary(&difference)));
    }
    if target.is_git() && history == History::Keep && difference.exposes() {
        let problem = Problem::warning(
            Kind::Gating,
            "the branch's history still holds a repair that has since been gated or taken down",
        );
        console::report(&[problem.remedy("publish with --no-history to replace it with one commit; clones and forks keep what they have")]);
    }
    Ok(())
}

fn unconfirmed(difference: &Difference, target: &Target, args: &cli::Publish) -> Problems {
    let mut problems = Problems::default();
    let (removed, most) =
        (difference.removed_case_pages().count(), target.settings.max_removed_cases());
    if removed > most && !args.allow_removals {
        let problem = Problem::error(
            Kind::Target,
            format!(
                "this would remove {}, and the limit is {most}; nothing was changed",
                count(removed, "case")
            ),
        );
        problems.push(
            problem.remedy(
                "confirm with --allow-removals, or raise `max_removed_cases` on the target",
            ),
        );
    }
    for path in difference.foreign.iter().filter(|_| !args.allow_overwrites) {
        let problem = Problem::error(
            Kind::Target,
            format!(
                "this would overwrite {path}, which Casebook did not put there; nothing was changed"
            ),
        );
        problems.push(problem.remedy("move it away, or confirm with --allow-overwrites"));
    }
    problems
}

fn summary(difference: &Difference) -> String {
    let [added, changed, removed, unchanged] = [
        difference.added.len(),
        difference.changed.len(),
        difference.removed.len(),
        difference.unchanged,
    ]
    .map(thousands);
    format!("{added} added, {changed} changed, {removed} removed, {unchanged} unchanged")
}

fn list(difference: &Difference) {
    fn paths<'u>(uploads: &[&'u Upload]) -> Vec<&'u str> {
        uploads.iter().map(|upload| upload.path).collect()
    }
    list_paths("add", &paths(&difference.added));
    list_paths("change", &paths(&difference.changed));
    list_paths("remove", &difference.removed);
}

fn list_paths(verb: &str, paths: &[&str]) {
    for path in paths.iter().take(LISTED) {
        console::say(format!("{verb:6} {path}"));
    }
    if paths.len() > LISTED {
        console::say(format!("{verb:6} … and {} more", thousands(paths.len() - LISTED)));
    }
}
