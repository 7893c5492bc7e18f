//! What a publish tells its maintainer.

use crate::console;
use crate::model::words::{count, thousands};
use crate::model::{Edition, Kind, Problem, Route};
use crate::publish::{Cause, Difference, History, Opening, Openings, Target, Upload};
use crate::site::{BaseUrl, Host};

/// Paths of each kind that a dry run lists.
const LISTED: usize = 50;
const LISTED_NEW_CASES: usize = 20;

/// Every one of them, since none can be taken back.
pub fn openings(Openings { opened, new, .. }: &Openings) {
    if !opened.is_empty() {
        console::say(format!(
            "Withheld repairs that become public, in {}:",
            count(opened.len(), "case")
        ));
    }
    for Opening { case, cause } in opened {
        let cause = match cause {
            Cause::Unmarked => "its marker was taken out",
            Cause::MarkerLost => "the case that held its marker was deleted or withdrawn",
            Cause::Unknown => "no marker gates it any more",
            Cause::Restored => "it is no longer withdrawn",
        };
        console::say(format!("  {}  {} ({cause})", case.id, case.title()));
    }
    if !new.is_empty() {
        let mut ids: Vec<_> = new.iter().take(LISTED_NEW_CASES).map(ToString::to_string).collect();
        if new.len() > LISTED_NEW_CASES {
            ids.push(format!("and {} more", thousands(new.len() - LISTED_NEW_CASES)));
        }
        console::say(format!("New to the target, and not gated: {}", ids.join(", ")));
    }
}

pub fn totals(difference: &Difference) -> String {
    let Difference { added, changed, removed, unchanged, .. } = difference;
    let [added, changed, removed, unchanged] =
        [added.len(), changed.len(), removed.len(), *unchanged].map(thousands);
    format!("{added} added, {changed} changed, {removed} removed, {unchanged} unchanged")
}

pub fn paths(difference: &Difference) {
    fn paths<'u>(uploads: &[&'u Upload]) -> Vec<&'u str> {
        uploads.iter().map(|upload| upload.path).collect()
    }
    list("add", &paths(&difference.added));
    list("change", &paths(&difference.changed));
    list("remove", &difference.removed);
}

fn list(verb: &str, paths: &[&str]) {
    for path in paths.iter().take(LISTED) {
        console::say(format!("{verb:6} {path}"));
    }
    if paths.len() > LISTED {
        console::say(format!("{verb:6} … and {} more", thousands(paths.len() - LISTED)));
    }
}

/// Where a repair that has been gated or taken down can still be had.
pub fn what_hosts_keep(difference: &Difference, target: &Target, history: History) {
    let warn = |message, remedy| {
        console::report(&[Problem::warning(Kind::Gating, message).remedy(remedy)])
    };
    if !difference.exposes() {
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

pub fn unread_robots(base_url: Option<&BaseUrl>, edition: Edition) {
    if let Some(base_url) = base_url.filter(|url| url.path() != "/" && edition == Edition::Public) {
        let sitemap = format!("{}{}", base_url.as_str(), Route::Sitemap.path());
        console::notice(format!(
            "crawlers read robots.txt only at a host's root; add \"Sitemap: {sitemap}\" to the one there"
        ));
    }
}
