//! Host presets: the files that a host wants, and the limits that it sets.

use std::collections::HashMap;

use serde::Deserialize;

use super::upload::{FOR_EVER, cache_scope};
use super::{Settings, Target, Upload};
use crate::edition::Edition;
use crate::files::MB;
use crate::output::File;
use crate::problem::{Problem, Problems, Result, thousands};
use crate::render::paths;

const POLICY: &str = include_str!("csp.txt");

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    GithubPages,
    CloudflarePages,
    Netlify,
}

pub fn files(target: &Target, edition: Edition) -> Vec<File> {
    let mut files = Vec::new();
    if target.is_git() || target.settings.host == Some(Host::GithubPages) {
        files.push(File { path: ".nojekyll".into(), bytes: Vec::new() });
    }
    if matches!(target.settings.host, Some(Host::CloudflarePages | Host::Netlify)) {
        files.push(File { path: "_headers".into(), bytes: headers(edition).into() });
    }
    files
}

/// Both hosts revalidate by default, and join the values of all the rules that match a path, so
/// caching is set only where it differs.
fn headers(edition: Edition) -> String {
    let scope = cache_scope(edition);
    let robots = if edition == Edition::Member { "  X-Robots-Tag: noindex\n" } else { "" };
    let hashed = ["css", "js"]
        .map(|kind| format!("/assets/*.{kind}\n  Cache-Control: {scope}, {FOR_EVER}\n"))
        .concat();
    format!(
        "/*\n  Content-Security-Policy: {}\n  X-Content-Type-Options: nosniff\n  Referrer-Policy: strict-origin-when-cross-origin\n{robots}{hashed}",
        POLICY.trim()
    )
}

struct Limit {
    /// The setting that overrides it.
    key: &'static str,
    most: u64,
    /// Bytes to a unit, or 1 for a count.
    unit: u64,
    what: &'static str,
    measure: fn(&[&Upload]) -> u64,
}

fn limits(settings: &Settings) -> impl Iterator<Item = Limit> {
    let preset = |host, value| (settings.host == Some(host)).then_some(value);
    let limit = |key, most: Option<u64>, unit, what, measure| {
        Some(Limit { key, most: most?, unit, what, measure })
    };
    let file_mb = settings
        .max_file_mb
        .or(preset(Host::CloudflarePages, 25))
        .or(preset(Host::GithubPages, 100));
    [
        // The manifest is a file too.
        limit(
            "max_files",
            settings.max_files.or(preset(Host::CloudflarePages, 20_000)),
            1,
            "files",
            |files| files.len() as u64 + 1,
        ),
        limit(
            "max_site_mb",
            settings.max_site_mb.or(preset(Host::GithubPages, 1000)),
            MB,
            "MB",
            |files| files.iter().map(|file| file.size).sum(),
        ),
        limit("max_file_mb", file_mb, MB, "MB in its largest file", |files| {
            files.iter().map(|file| file.size).max().unwrap_or(0)
        }),
        limit(
            "max_files_per_folder",
            settings.max_files_per_folder.or(preset(Host::Netlify, 54_000)),
            1,
            "files in one folder",
            fullest_folder,
        ),
    ]
    .into_iter()
    .flatten()
}

fn fullest_folder(files: &[&Upload]) -> u64 {
    let mut folders: HashMap<&str, u64> = HashMap::new();
    files.iter().for_each(|file| {
        *folders.entry(file.path.rsplit_once('/').map_or("", |(folder, _)| folder)).or_default() +=
            1
    });
    folders.into_values().max().unwrap_or(0)
}

pub fn check_limits(target: &Target, uploads: &[Upload]) -> Result<(), Problems> {
    let exceeded = |limit: Limit| {
        let without = |kinds: &[&str]| {
            let is_kept = |upload: &&Upload| {
                !paths::parse_case(upload.path).is_some_and(|(_, kind)| kinds.contains(&kind))
            };
            (limit.measure)(&uploads.iter().filter(is_kept).collect::<Vec<_>>())
                .div_ceil(limit.unit)
        };
        let (found, shown) = (without(&[]), |number: u64| thousands(number as usize));
        let over = found.checked_sub(limit.most).filter(|over| *over > 0)?;
        let fitting = [&["zip"][..], &["json"], &["zip", "json"]]
            .into_iter()
            .find(|kinds| without(kinds) <= limit.most);
        let cases = uploads
            .iter()
            .filter(|upload| matches!(paths::parse_case(upload.path), Some((_, "html"))))
            .count() as u64;
        let fixed = without(&["zip", "json", "html"]);
        let what_fits = match fitting {
            Some(kinds) => format!(
                "with `{} = false` under [downloads] it would fit, at {}",
                kinds.join(" = false` and `"),
                shown(without(kinds))
            ),
            None if fixed < limit.most && limit.key != "max_file_mb" => {
                format!(
                    "about {} cases would fit as they are; an S3 target takes them all",
                    shown((limit.most - fixed) * cases / (found - fixed))
                )
            }
            None => format!(
                "start with {}, the largest file",
                uploads.iter().max_by_key(|upload| upload.size)?.path
            ),
        };
        let message = format!(
            "the site has {} {}, {} over the limit of {} on `{}`",
            shown(found),
            limit.what,
            shown(over),
            shown(limit.most),
            target.name
        );
        Some(Problem::new(message).remedy(format!(
            "{what_fits}. If the host allows more, set `{}` on the target",
            limit.key
        )))
    };
    Problems(limits(&target.settings).filter_map(exceeded).collect()).or(())
}
