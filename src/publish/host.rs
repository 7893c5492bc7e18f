//! Host presets: the files that a host wants, and the limits that it sets.

use std::collections::HashMap;

use super::{Target, Upload};
use crate::model::words::thousands;
use crate::model::{Addresses, CaseFile, Edition, Kind, Problem, Problems, Result, Route};
use crate::site::{Host, TargetSettings};
use crate::system::files::MB;

pub const NO_JEKYLL: &str = ".nojekyll";
const POLICY: &str = include_str!("csp.txt");

/// A file that configures the host, and is no part of the site.
pub struct HostFile {
    pub path: &'static str,
    pub bytes: Vec<u8>,
}

pub fn files(target: &Target) -> Vec<HostFile> {
    let mut files = Vec::new();
    if target.is_git() || target.settings.host == Some(Host::GithubPages) {
        files.push(HostFile { path: NO_JEKYLL, bytes: Vec::new() });
    }
    if matches!(target.settings.host, Some(Host::CloudflarePages | Host::Netlify)) {
        files.push(HostFile { path: "_headers", bytes: headers(target).into() });
    }
    files
}

pub fn addresses(target: &Target) -> Addresses {
    match target.settings.host {
        Some(Host::CloudflarePages) => Addresses::Bare,
        _ => Addresses::Files,
    }
}

/// Both hosts revalidate by default, and join the values of all the rules that match a path, so
/// caching is set only where it differs.
fn headers(target: &Target) -> String {
    let mut rules = format!("/*\n  Content-Security-Policy: {}\n", POLICY.trim());
    rules += "  X-Content-Type-Options: nosniff\n";
    rules += "  Referrer-Policy: strict-origin-when-cross-origin\n";
    if target.edition == Edition::Member {
        rules += "  X-Robots-Tag: noindex\n";
    }
    for kind in ["css", "js"] {
        rules += &format!("/assets/*.{kind}\n  Cache-Control: {}\n", target.cache_for_ever());
    }
    rules
}

/// Something about a site that a host can limit.
#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Files,
    SiteSize,
    LargestFile,
    FullestFolder,
}

impl Measure {
    const ALL: [Self; 4] = [Self::Files, Self::SiteSize, Self::LargestFile, Self::FullestFolder];

    fn setting(self) -> &'static str {
        match self {
            Self::Files => "max_files",
            Self::SiteSize => "max_site_mb",
            Self::LargestFile => "max_file_mb",
            Self::FullestFolder => "max_files_per_folder",
        }
    }

    fn unit(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::SiteSize => "MB",
            Self::LargestFile => "MB in its largest file",
            Self::FullestFolder => "files in one folder",
        }
    }

    /// The target's own, or else its host's.
    fn limit(self, settings: &TargetSettings) -> Option<u64> {
        let own = match self {
            Self::Files => settings.max_files,
            Self::SiteSize => settings.max_site_mb,
            Self::LargestFile => settings.max_file_mb,
            Self::FullestFolder => settings.max_files_per_folder,
        };
        own.or(match (settings.host, self) {
            (Some(Host::CloudflarePages), Self::Files) => Some(20_000),
            (Some(Host::CloudflarePages), Self::LargestFile) => Some(25),
            (Some(Host::GithubPages), Self::SiteSize) => Some(1000),
            (Some(Host::GithubPages), Self::LargestFile) => Some(100),
            (Some(Host::Netlify), Self::FullestFolder) => Some(54_000),
            _ => None,
        })
    }

    /// Of the site less some of each case's files.
    fn without(self, left_out: &[CaseFile], uploads: &[Upload]) -> u64 {
        let is_kept = |upload: &&Upload| !matches!(upload.route(), Route::Case(_, file) if left_out.contains(&file));
        let kept = uploads.iter().filter(is_kept);
        match self {
            // The receipt is a file too.
            Self::Files => kept.count() as u64 + 1,
            Self::SiteSize => kept.map(|file| file.size).sum::<u64>().div_ceil(MB),
            Self::LargestFile => kept.map(|file| file.size).max().unwrap_or(0).div_ceil(MB),
            Self::FullestFolder => {
                let mut folders: HashMap<&str, u64> = HashMap::new();
                for file in kept {
                    let folder = file.path.rsplit_once('/').map_or("", |(folder, _)| folder);
                    *folders.entry(folder).or_default() += 1;
                }
                folders.into_values().max().unwrap_or(0)
            }
        }
    }
}

pub fn check_limits(target: &Target, uploads: &[Upload]) -> Result<(), Problems> {
    let mut problems = Problems::default();
    for measure in Measure::ALL {
        let Some(limit) = measure.limit(&target.settings) else { continue };
        let found = measure.without(&[], uploads);
        if found > limit {
            let (unit, name) = (measure.unit(), &target.name);
            let (found_text, over, most) = (number(found), number(found - limit), number(limit));
            let message = format!(
                "the site has {found_text} {unit}, {over} over the limit of {most} on `{name}`"
            );
            problems.push(Problem::error(Kind::Target, message).remedy(format!(
                "{}. If the host allows more, set `{}` on the target",
                what_would_fit(measure, limit, uploads),
                measure.setting()
            )));
        }
    }
    problems.or(())
}

/// For a site that is over `limit`.
fn what_would_fit(measure: Measure, limit: u64, uploads: &[Upload]) -> String {
    use CaseFile::{Bundle, Json, Page};
    for downloads in [&[Bundle][..], &[Json], &[Bundle, Json]] {
        let slimmed = measure.without(downloads, uploads);
        if slimmed <= limit {
            let settings: Vec<_> =
                downloads.iter().map(|file| format!("`{} = false`", file.extension())).collect();
            let (settings, slimmed) = (settings.join(" and "), number(slimmed));
            return format!("with {settings} under [downloads] it would fit, at {slimmed}");
        }
    }
    let without_cases = measure.without(&[Bundle, Json, Page], uploads);
    if without_cases < limit && measure != Measure::LargestFile {
        let cases = uploads.iter().filter(|upload| upload.route().is_case_page()).count() as u64;
        let taken_by_cases = measure.without(&[], uploads) - without_cases;
        let fitting = number((limit - without_cases) * cases / taken_by_cases);
        return format!("about {fitting} cases would fit as they are; an S3 target takes them all");
    }
    let largest = uploads.iter().max_by_key(|upload| upload.size).map_or("", |upload| upload.path);
    format!("start with {largest}, the largest file")
}

fn number(number: u64) -> String {
    thousands(number as usize)
}
