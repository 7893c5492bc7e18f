//! Host presets: the extra files that a host needs, and the limits that it sets.

use std::collections::HashMap;

use super::{Target, Upload, target_error};
use crate::model::words::thousands;
use crate::model::{CaseFile, Edition, Problems, Result, Route, UrlStyle};
use crate::site::Host;
use crate::system::files::MB;

pub const NO_JEKYLL: &str = ".nojekyll";
const CONTENT_SECURITY_POLICY: &str = include_str!("csp.txt");

/// A file that configures the host, and is no part of the site.
pub struct HostFile {
    pub path: &'static str,
    pub bytes: Vec<u8>,
}

/// Returns the configuration files that the target's host needs.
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

/// Returns the form of page URL that the target's host serves.
pub fn addresses(target: &Target) -> UrlStyle {
    match target.settings.host {
        Some(Host::CloudflarePages) => UrlStyle::Bare,
        _ => UrlStyle::Files,
    }
}

/// Returns the `_headers` file for Cloudflare Pages or Netlify. Both revalidate by default, and
/// join the values of all rules that match a path, so caching is set only where it differs.
fn headers(target: &Target) -> String {
    let mut rules = format!("/*\n  Content-Security-Policy: {}\n", CONTENT_SECURITY_POLICY.trim());
    rules += "  X-Content-Type-Options: nosniff\n";
    rules += "  Referrer-Policy: strict-origin-when-cross-origin\n";
    if target.edition == Edition::Member {
        rules += "  X-Robots-Tag: noindex\n";
    }
    for hashed in ["assets/*.css", "assets/*.js", &format!("{}*", Route::RUNTIME_FOLDER)] {
        rules += &format!("/{hashed}\n  Cache-Control: {}\n", target.immutable_cache_control());
    }
    rules
}

/// A quantity that a host can limit.
#[derive(Clone, Copy, PartialEq)]
enum Metric {
    Files,
    SiteSize,
    LargestFile,
    FullestFolder,
}

impl Metric {
    /// Returns the limit that `host` sets, if any.
    fn host_limit(self, host: Option<Host>) -> Option<u64> {
        match (host?, self) {
            (Host::CloudflarePages, Self::Files) => Some(20_000),
            (Host::CloudflarePages, Self::LargestFile) => Some(25),
            (Host::GithubPages, Self::SiteSize) => Some(1000),
            (Host::GithubPages, Self::LargestFile) => Some(100),
            (Host::Netlify, Self::FullestFolder) => Some(54_000),
            _ => None,
        }
    }

    /// Measures the site, ignoring the kinds of case file in `left_out`.
    fn measure(self, left_out: &[CaseFile], uploads: &[Upload]) -> u64 {
        let kept = uploads.iter().filter(|upload| match upload.route() {
            Route::Case(_, file) => !left_out.contains(&file),
            _ => true,
        });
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

/// Reports each limit of the target that the site exceeds.
pub fn check_limits(target: &Target, uploads: &[Upload]) -> Result<(), Problems> {
    use Metric::{Files, FullestFolder, LargestFile, SiteSize};
    let Target { name, settings, .. } = target;
    let mut problems = Problems::default();
    for (metric, configured, key, unit) in [
        (Files, settings.max_files, "max_files", "files"),
        (SiteSize, settings.max_site_mb, "max_site_mb", "MB"),
        (LargestFile, settings.max_file_mb, "max_file_mb", "MB in its largest file"),
        (
            FullestFolder,
            settings.max_files_per_folder,
            "max_files_per_folder",
            "files in one folder",
        ),
    ] {
        let Some(limit) = configured.or(metric.host_limit(settings.host)) else { continue };
        let found = metric.measure(&[], uploads);
        if found > limit {
            let advice = shrink_advice(metric, limit, uploads);
            let [found, over, limit] = [found, found - limit, limit].map(number);
            let message = format!(
                "the site has {found} {unit}, {over} over the limit of {limit} on `{name}`"
            );
            let remedy = format!("{advice}. If the host allows more, set `{key}` on the target");
            problems.push(target_error(message).remedy(remedy));
        }
    }
    problems.or(())
}

/// Suggests how to shrink a site that is over `limit`.
fn shrink_advice(metric: Metric, limit: u64, uploads: &[Upload]) -> String {
    use CaseFile::{Bundle, Json, Page};
    for downloads in [&[Bundle][..], &[Json], &[Bundle, Json]] {
        let reduced = metric.measure(downloads, uploads);
        if reduced <= limit {
            let settings: Vec<_> =
                downloads.iter().map(|file| format!("`{} = false`", file.extension())).collect();
            let (settings, reduced) = (settings.join(" and "), number(reduced));
            return format!("with {settings} under [downloads] it would fit, at {reduced}");
        }
    }
    let without_cases = metric.measure(&[Bundle, Json, Page], uploads);
    if without_cases < limit && metric != Metric::LargestFile {
        let cases = uploads.iter().filter(|upload| upload.route().is_case_page()).count() as u64;
        let taken_by_cases = metric.measure(&[], uploads) - without_cases;
        let fitting = number((limit - without_cases) * cases / taken_by_cases);
        return format!("about {fitting} cases would fit as they are; an S3 target takes them all");
    }
    let largest = uploads.iter().max_by_key(|upload| upload.size).map_or("", |upload| upload.path);
    format!("start with {largest}, the largest file")
}

fn number(number: u64) -> String {
    thousands(number as usize)
}
