//! `casebook publish`: build, check, compare, and only then send.

use super::build;
use crate::edition::{Edition, Withheld};
use crate::problem::{Problem, Problems, count, thousands};
use crate::publish::{self, Plan, Target, gate, host};
use crate::site::Site;
use crate::{cli, console, render};

/// Paths of each kind that a dry run lists.
const LISTED: usize = 50;

pub fn run(site: &Site, args: &cli::Publish) -> Result<(), Problems> {
    let target = Target::find(site, &args.target, args.edition)?;
    let mut destination = target.open(site, !args.no_history)?;

    let base_url = args.base_url.clone().or(target.settings.base_url.clone());
    let render = render::Options { edition: args.edition, base_url, search: !args.no_search };
    // The output stays locked until the end, so no other build can change it under the upload.
    let built = build::build(
        site,
        &args.common.verifier(site)?,
        &build::Plan { out: None, render, keep_going: false },
    )?;
    if args.edition == Edition::Public {
        gate::scan(site, &Withheld::of(&built.survey.entries))?;
    }
    let (host_files, cache_control) =
        (host::files(&target, args.edition), target.cache_control(args.edition));
    let uploads =
        publish::uploads((&built.output, &built.catalog), &host_files, &target, &cache_control);
    host::check_limits(&target, &uploads)?;

    let remote = destination.inspect()?;
    let plan = Plan::of(&uploads, &remote, args.edition)?;
    if args.dry_run {
        list(&plan);
        console::say(format!("Would publish to {}: {}", target.name, summary(&plan)));
    }
    unconfirmed(&plan, &target, args).or(())?;
    if !args.dry_run {
        destination.apply(&plan)?;
        console::say(format!("Published to {}: {}", target.name, summary(&plan)));
    }
    if target.is_git() && !args.no_history && plan.exposes() {
        let problem = Problem::new(
            "the branch's history still holds a repair that has since been gated or taken down",
        );
        console::warnings(&[problem.remedy("publish with --no-history to replace it with one commit; clones and forks keep what they have")]);
    }
    Ok(())
}

fn unconfirmed(plan: &Plan, target: &Target, args: &cli::Publish) -> Problems {
    let mut problems = Problems::default();
    let (removed, most) = (plan.removed_cases(), target.settings.max_removed_cases());
    if removed > most && !args.allow_removals {
        let problem = Problem::new(format!(
            "this would remove {}, and the limit is {most}; nothing was changed",
            count(removed, "case")
        ));
        problems.0.push(
            problem.remedy(
                "confirm with --allow-removals, or raise `max_removed_cases` on the target",
            ),
        );
    }
    for path in plan.foreign.iter().filter(|_| !args.allow_overwrites) {
        let problem = Problem::new(format!(
            "this would overwrite {path}, which Casebook did not put there; nothing was changed"
        ));
        problems.0.push(problem.remedy("move it away, or confirm with --allow-overwrites"));
    }
    problems
}

fn summary(plan: &Plan) -> String {
    let [added, changed, removed, unchanged] =
        [plan.added.len(), plan.changed.len(), plan.removed.len(), plan.unchanged].map(thousands);
    format!("{added} added, {changed} changed, {removed} removed, {unchanged} unchanged")
}

fn list(plan: &Plan) {
    let [added, changed] = [&plan.added, &plan.changed]
        .map(|uploads| uploads.iter().map(|upload| upload.path).collect::<Vec<_>>());
    for (verb, paths) in [("add", &added), ("change", &changed), ("remove", &plan.removed)] {
        paths.iter().take(LISTED).for_each(|path| console::say(format!("{verb:6} {path}")));
        if paths.len() > LISTED {
            console::say(format!("{verb:6} … and {} more", thousands(paths.len() - LISTED)));
        }
    }
}
