//! Prints what a publish changes, and its warnings.

use crate::console::{self, notice, say};
use crate::model::words::{count, thousands};
use crate::model::{Edition, Kind, Problem, Route};
use crate::publish::{GateChanges, History, OpenReason, OpenedRepair, PublishPlan, Target, Upload};
use crate::site::{BaseUrl, Host};

/// The most paths of each kind that a dry run lists.
const MAX_PATHS: usize = 50;
const MAX_NEW_CASES: usize = 20;

/// Lists every repair that becomes public, since that cannot be undone, and then the new cases.
pub fn print_openings(GateChanges { opened, new, .. }: &GateChanges) {
    if !opened.is_empty() {
        say(format!("Withheld repairs that become public, in {}:", count(opened.len(), "case")));
    }
    for OpenedRepair { case, cause } in opened {
        let cause = match cause {
            OpenReason::Unmarked => "its `member_only` was removed",
            OpenReason::MarkerLost => "the case that held its marker was deleted or withdrawn",
            OpenReason::Unknown => "no marker gates it any more",
            OpenReason::Restored => "it is no longer withdrawn",
        };
        say(format!("  {}  {} ({cause})", case.id, case.title()));
    }
    if !new.is_empty() {
        let mut ids: Vec<_> = new.iter().take(MAX_NEW_CASES).map(ToString::to_string).collect();
        if new.len() > MAX_NEW_CASES {
            ids.push(format!("and {} more", thousands(new.len() - MAX_NEW_CASES)));
        }
        say(format!("New to the target, and not gated: {}", ids.join(", ")));
    }
}

pub fn totals(difference: &PublishPlan) -> String {
    let PublishPlan { added, changed, removed, unchanged, .. } = difference;
    let [added, changed, removed, unchanged] =
        [added.len(), changed.len(), removed.len(), *unchanged].map(thousands);
    format!("{added} added, {changed} changed, {removed} removed, {unchanged} unchanged")
}

pub fn print_paths(difference: &PublishPlan) {
    fn paths<'u>(uploads: &[&'u Upload]) -> Vec<&'u str> {
        uploads.iter().map(|upload| upload.path).collect()
    }
    list("add", &paths(&difference.added));
    list("change", &paths(&difference.changed));
    list("remove", &difference.removed);
}

fn list(verb: &str, paths: &[&str]) {
    for path in paths.iter().take(MAX_PATHS) {
        say(format!("{verb:6} {path}"));
    }
    if paths.len() > MAX_PATHS {
        say(format!("{verb:6} … and {} more", thousands(paths.len() - MAX_PATHS)));
    }
}

/// Warns if the host keeps old copies of a repair that has since been gated or taken down.
pub fn warn_of_old_copies(difference: &PublishPlan, target: &Target, history: History) {
    let warn = |message, remedy| {
        console::report(&[Problem::warning(Kind::Gating, message).remedy(remedy)])
    };
    if !difference.history_has_withheld() {
        return;
    }
    if target.is_git() && history == History::Keep {
        warn(
            "the branch's history still holds a repair that has since been gated or taken down",
            "publish with --no-history to replace it with one commit; clones and forks keep what they have",
        );
    }
    if target.settings.host == Some(Host::CloudflarePages) {
        warn(
            "Cloudflare Pages can serve a removed file for a week, and keeps earlier deployments",
            "delete those deployments, and purge the cache",
        );
    }
}

/// Notes that crawlers ignore the robots.txt of a public site that is not at its host's root.
pub fn note_ignored_robots(base_url: Option<&BaseUrl>, edition: Edition) {
    if let Some(base_url) = base_url.filter(|url| url.path() != "/" && edition == Edition::Public) {
        let sitemap = format!("{}{}", base_url.as_str(), Route::Sitemap.path());
        notice(format!(
            "crawlers read robots.txt only at a host's root; add \"Sitemap: {sitemap}\" to the one there"
        ));
    }
}
