//! What `TARGET` names, and its settings.

use std::path::PathBuf;

use serde::Deserialize;

use super::host::Host;
use super::transfer::Transfer;
use super::{Destination, folder, git, s3};
use crate::config::{self, BaseUrl};
use crate::edition::Edition;
use crate::problem::{Problem, Result};
use crate::site::Site;

/// A `[publish.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    folder: Option<PathBuf>,
    s3: Option<String>,
    /// A remote's name, a URL or a path.
    git: Option<String>,
    pub branch: Option<String>,
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub instance_metadata: bool,
    /// Whether readers must sign in, so that the member edition may go here.
    pub private: bool,
    pub base_url: Option<BaseUrl>,
    pub cache_control: Option<String>,
    max_removed_cases: Option<usize>,
    pub host: Option<Host>,
    pub max_files: Option<u64>,
    pub max_files_per_folder: Option<u64>,
    pub max_file_mb: Option<u64>,
    pub max_site_mb: Option<u64>,
}

impl Settings {
    pub fn max_removed_cases(&self) -> usize {
        self.max_removed_cases.unwrap_or(25)
    }
}

enum Place {
    Folder(PathBuf),
    S3(String),
    Git(String),
}

pub struct Target {
    /// Safe to print.
    pub name: String,
    pub settings: Settings,
    place: Place,
}

impl Target {
    pub fn find(site: &Site, given: &str, edition: Edition) -> Result<Self> {
        let target = match site.config.publish.get(given) {
            Some(settings) => Self::configured(site, given, settings.clone())?,
            None => Self::spelt_out(site, given)?,
        };
        if edition == Edition::Member && !target.settings.private {
            let problem = Problem::new(format!(
                "the member edition goes only to a private target, and `{}` is not one",
                target.name
            ));
            return Err(problem.remedy("if readers must sign in there, give it a [publish.NAME] table with `private = true`"));
        }
        Ok(target)
    }

    fn configured(site: &Site, name: &str, settings: Settings) -> Result<Self> {
        let place = match (&settings.folder, &settings.s3, &settings.git) {
            (Some(folder), None, None) => Place::Folder(site.path(folder)),
            (None, Some(url), None) => Place::S3(url.clone()),
            (None, None, Some(remote)) => Place::Git(remote.clone()),
            _ => {
                return Err(Problem::new(format!(
                    "[publish.{name}] needs exactly one of `folder`, `s3` and `git`"
                ))
                .file(site.path(config::FILE)));
            }
        };
        Ok(Self { name: name.into(), settings, place })
    }

    fn spelt_out(site: &Site, given: &str) -> Result<Self> {
        let names = &site.config.publish;
        let place = match given.split_once("://") {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("s3") => Place::S3(given.into()),
            Some(_) => {
                return Err(Problem::new("only an s3:// URL can be a target by itself")
                    .remedy("for git, add a [publish.NAME] table with `git`"));
            }
            // A mistyped name would otherwise become a folder, and look like success.
            None if given.is_empty()
                || (!names.is_empty()
                    && !given.contains(['/', '\\'])
                    && !std::path::Path::new(given).is_dir()) =>
            {
                let names: Vec<_> = names.keys().map(String::as_str).collect();
                let problem = Problem::new(format!(
                    "there is no target `{given}`; {} has: {}",
                    config::FILE,
                    names.join(", ")
                ));
                return Err(
                    problem.remedy(format!("for a new folder of that name, write ./{given}"))
                );
            }
            None => Place::Folder(given.into()),
        };
        Ok(Self { name: given.into(), settings: Settings::default(), place })
    }

    pub fn is_git(&self) -> bool {
        matches!(self.place, Place::Git(_))
    }

    /// Only an object store keeps headers with each file.
    pub fn stores_headers(&self) -> bool {
        matches!(self.place, Place::S3(_))
    }

    /// Refuses whatever it can without reaching the host, so that no build is wasted.
    pub fn open(&self, site: &Site, keep_history: bool) -> Result<Box<dyn Destination>> {
        if !keep_history && !self.is_git() {
            return Err(Problem::new("--no-history is for a git target"));
        }
        Ok(match &self.place {
            Place::Folder(path) => Box::new(Transfer(folder::Folder::open(site, path)?)),
            Place::S3(url) => Box::new(Transfer(s3::Bucket::open(url, &self.settings)?)),
            Place::Git(remote) => {
                Box::new(git::Branch::open(site, remote, &self.settings, keep_history)?)
            }
        })
    }
}
