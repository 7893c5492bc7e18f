//! The `[publish.NAME]` tables of the config.

use std::path::PathBuf;

use serde::Deserialize;

use super::BaseUrl;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TargetSettings {
    pub folder: Option<PathBuf>,
    pub s3: Option<String>,
    /// The git remote: a name, a URL or a path.
    pub git: Option<String>,
    pub branch: Option<String>,
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub instance_metadata: bool,
    /// Whether readers must sign in, so that the member edition may go here.
    pub private: bool,
    pub base_url: Option<BaseUrl>,
    pub cache_control: Option<String>,
    pub gzip: bool,
    max_removed_cases: Option<usize>,
    /// The most cases whose repair one publish may make public. `None` is no limit.
    pub max_opened_repairs: Option<usize>,
    pub host: Option<Host>,
    pub max_files: Option<u64>,
    pub max_files_per_folder: Option<u64>,
    pub max_file_mb: Option<u64>,
    pub max_site_mb: Option<u64>,
}

impl TargetSettings {
    pub fn max_removed_cases(&self) -> usize {
        self.max_removed_cases.unwrap_or(25)
    }
}

/// A hosting service whose limits and conventions Casebook knows.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    GithubPages,
    CloudflarePages,
    Netlify,
}
