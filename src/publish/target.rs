//! Resolves the `TARGET` argument to a location and its settings.

use std::path::{Path, PathBuf};

use super::{Destination, History, folder, git, s3, target_error};
use crate::model::{Edition, Result, Route};
use crate::output::placement;
use crate::site::{Site, TargetSettings, config};
use crate::system::files;

enum TargetLocation {
    Folder(PathBuf),
    S3(String),
    Git(String),
}

pub struct Target {
    /// The name to show in messages. It holds no credentials.
    pub name: String,
    pub settings: TargetSettings,
    pub edition: Edition,
    location: TargetLocation,
}

impl Target {
    /// Resolves a configured target's name, a folder or an `s3://` URL, and checks its settings.
    pub fn find(site: &Site, given: &str, edition: Edition) -> Result<Self> {
        let target = match site.config.publish.get(given) {
            Some(settings) => Self::from_config(site, given, settings.clone(), edition)?,
            None => Self::from_argument(site, given, edition)?,
        };
        if edition == Edition::Member {
            target.refuse_public_targets(site)?;
        }
        if target.settings.gzip && !target.stores_headers() {
            let message = format!("`gzip` is set on `{}`, which is not an S3 target", target.name);
            return Err(target_error(message)
                .remedy("remove it: only a bucket can say that a file is compressed"));
        }
        Ok(target)
    }

    /// Fails unless this target is private and lies outside every configured public one, including
    /// those that nothing has been published to yet.
    fn refuse_public_targets(&self, site: &Site) -> Result<()> {
        if !self.settings.private {
            let message = format!(
                "the member edition goes only to a private target, and `{}` is not one",
                self.name
            );
            let remedy = "if readers must sign in there, give it a [publish.NAME] table with `private = true`";
            return Err(target_error(message).remedy(remedy));
        }
        for (name, settings) in site.config.publish.iter().filter(|(_, other)| !other.private) {
            let Ok(public) = Self::from_config(site, name, settings.clone(), Edition::Public)
            else {
                continue;
            };
            if self.is_inside(&public, site) {
                let message = format!(
                    "`{}` lies in the same place as `{name}`, which holds the public edition",
                    self.name
                );
                let remedy =
                    "give the member edition a folder, a bucket or a repository of its own";
                return Err(target_error(message).file(site.path(config::FILE)).remedy(remedy));
            }
        }
        Ok(())
    }

    /// Tells whether this target is inside `other`. All branches of a repository count as one
    /// place, since whoever can read one can read them all.
    fn is_inside(&self, other: &Self, site: &Site) -> bool {
        let endpoint = |target: &Self| {
            target.settings.endpoint.as_deref().map(|url| url.trim_end_matches('/').to_lowercase())
        };
        match (&self.location, &other.location) {
            (TargetLocation::Folder(own), TargetLocation::Folder(other)) => {
                files::resolve(own).starts_with(files::resolve(other))
            }
            (TargetLocation::S3(own), TargetLocation::S3(url)) => {
                let addresses = s3::Address::parse(own).ok().zip(s3::Address::parse(url).ok());
                endpoint(self) == endpoint(other)
                    && addresses.is_some_and(|(own, other)| own.is_inside(&other))
            }
            (TargetLocation::Git(own), TargetLocation::Git(other)) => {
                git::Repository::find(site, own) == git::Repository::find(site, other)
            }
            _ => false,
        }
    }

    fn from_config(
        site: &Site,
        name: &str,
        settings: TargetSettings,
        edition: Edition,
    ) -> Result<Self> {
        let location = match (&settings.folder, &settings.s3, &settings.git) {
            (Some(folder), None, None) => TargetLocation::Folder(site.path(folder)),
            (None, Some(url), None) => TargetLocation::S3(url.clone()),
            (None, None, Some(remote)) => TargetLocation::Git(remote.clone()),
            _ => {
                let message =
                    format!("[publish.{name}] needs exactly one of `folder`, `s3` and `git`");
                return Err(target_error(message).file(site.path(config::FILE)));
            }
        };
        Ok(Self { name: name.into(), settings, edition, location })
    }

    /// Makes a target from a folder or an `s3://` URL given on the command line.
    fn from_argument(site: &Site, given: &str, edition: Edition) -> Result<Self> {
        let names = &site.config.publish;
        // A mistyped name would otherwise become a folder, and look like success.
        let is_one_word = !given.contains(['/', '\\']);
        let looks_like_a_name = !names.is_empty() && is_one_word && !Path::new(given).is_dir();
        let location = match given.split_once("://") {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("s3") => {
                TargetLocation::S3(given.into())
            }
            Some(_) => {
                return Err(target_error("only an s3:// URL can be a target by itself")
                    .remedy("for git, add a [publish.NAME] table with `git`"));
            }
            None if given.is_empty() || looks_like_a_name => {
                let names: Vec<_> = names.keys().map(String::as_str).collect();
                let (file, names) = (config::FILE, names.join(", "));
                return Err(target_error(format!(
                    "there is no target `{given}`; {file} has: {names}"
                ))
                .remedy(format!("for a new folder of that name, write ./{given}")));
            }
            None => TargetLocation::Folder(given.into()),
        };
        let name = if is_one_word { format!("./{given}") } else { given.into() };
        Ok(Self { name, settings: TargetSettings::default(), edition, location })
    }

    pub fn is_git(&self) -> bool {
        matches!(self.location, TargetLocation::Git(_))
    }

    /// Tells whether the target keeps HTTP headers with each file, as only a bucket does.
    pub fn stores_headers(&self) -> bool {
        matches!(self.location, TargetLocation::S3(_))
    }

    /// Tells whether the target has real folders. In a bucket, `a` and `a/b` can both be files.
    pub fn has_folders(&self) -> bool {
        !matches!(self.location, TargetLocation::S3(_))
    }

    pub fn gzips(&self, route: &Route) -> bool {
        self.settings.gzip && route.is_text()
    }

    pub fn cache_control(&self, route: &Route) -> String {
        match &self.settings.cache_control {
            _ if route.is_hashed() => self.immutable_cache_control(),
            Some(configured) => configured.clone(),
            None => format!("{}, max-age=0, must-revalidate", self.cache_scope()),
        }
    }

    pub fn immutable_cache_control(&self) -> String {
        format!("{}, max-age=31536000, immutable", self.cache_scope())
    }

    /// Returns the `Cache-Control` scope. A shared cache must not keep the member edition.
    fn cache_scope(&self) -> &'static str {
        match self.edition {
            Edition::Public => "public",
            Edition::Member => "private",
        }
    }

    /// Opens the target, making every check that needs no network so that no build is wasted.
    pub fn open(&self, site: &Site, history: History) -> Result<Box<dyn Destination>> {
        if history == History::Replace && !self.is_git() {
            return Err(target_error("--no-history is for a git target"));
        }
        Ok(match &self.location {
            TargetLocation::Folder(path) => {
                Box::new(folder::Folder::open(site, path, self.edition)?)
            }
            TargetLocation::S3(url) => {
                Box::new(s3::Bucket::open(url, &self.settings, self.edition)?)
            }
            TargetLocation::Git(remote) => {
                if let (Edition::Member, git::Repository::Local(path)) =
                    (self.edition, git::Repository::find(site, remote))
                {
                    placement::refuse_public_folder(site, &path)?;
                }
                Box::new(git::Branch::open(site, remote, &self.settings, self.edition, history)?)
            }
        })
    }
}
