//! What `TARGET` names, and its settings.

use std::path::{Path, PathBuf};

use super::transfer::Transfer;
use super::{Destination, History, folder, git, s3};
use crate::model::{Edition, Kind, Problem, Result, Route};
use crate::output::placement;
use crate::site::{Site, TargetSettings, config};
use crate::system::files;

enum Place {
    Folder(PathBuf),
    S3(String),
    Git(String),
}

pub struct Target {
    /// Safe to print.
    pub name: String,
    pub settings: TargetSettings,
    pub edition: Edition,
    place: Place,
}

impl Target {
    pub fn find(site: &Site, given: &str, edition: Edition) -> Result<Self> {
        let target = match site.config.publish.get(given) {
            Some(settings) => Self::configured(site, given, settings.clone(), edition)?,
            None => Self::spelt_out(site, given, edition)?,
        };
        if edition == Edition::Member && !target.settings.private {
            let problem = Problem::error(
                Kind::Target,
                format!(
                    "the member edition goes only to a private target, and `{}` is not one",
                    target.name
                ),
            );
            return Err(problem.remedy("if readers must sign in there, give it a [publish.NAME] table with `private = true`"));
        }
        if edition == Edition::Member {
            target.refuse_public_targets(site)?;
        }
        if target.settings.gzip && !target.stores_headers() {
            let message = format!("`gzip` is set on `{}`, which is no S3 target", target.name);
            return Err(Problem::error(Kind::Target, message)
                .remedy("take it out: only a bucket can say that a file is compressed"));
        }
        Ok(target)
    }

    /// They count from when they are configured, before anything has been published to them.
    fn refuse_public_targets(&self, site: &Site) -> Result<()> {
        for (name, settings) in site.config.publish.iter().filter(|(_, settings)| !settings.private)
        {
            let Ok(public) = Self::configured(site, name, settings.clone(), Edition::Public) else {
                continue;
            };
            if self.lies_in(&public, site) {
                let message = format!(
                    "`{}` lies in the same place as `{name}`, which holds the public edition",
                    self.name
                );
                return Err(Problem::error(Kind::Target, message)
                    .file(site.path(config::FILE))
                    .remedy(
                        "give the member edition a folder, a bucket or a repository of its own",
                    ));
            }
        }
        Ok(())
    }

    /// Whoever can read one branch of a repository can read them all.
    fn lies_in(&self, other: &Self, site: &Site) -> bool {
        let endpoint = |target: &Self| {
            target.settings.endpoint.as_deref().map(|url| url.trim_end_matches('/').to_lowercase())
        };
        match (&self.place, &other.place) {
            (Place::Folder(own), Place::Folder(other)) => {
                files::resolve(own).starts_with(files::resolve(other))
            }
            (Place::S3(own), Place::S3(url)) => {
                let addresses = s3::Address::parse(own).ok().zip(s3::Address::parse(url).ok());
                endpoint(self) == endpoint(other)
                    && addresses.is_some_and(|(own, other)| own.lies_in(&other))
            }
            (Place::Git(own), Place::Git(other)) => {
                git::Repository::find(site, own) == git::Repository::find(site, other)
            }
            _ => false,
        }
    }

    fn configured(
        site: &Site,
        name: &str,
        settings: TargetSettings,
        edition: Edition,
    ) -> Result<Self> {
        let place = match (&settings.folder, &settings.s3, &settings.git) {
            (Some(folder), None, None) => Place::Folder(site.path(folder)),
            (None, Some(url), None) => Place::S3(url.clone()),
            (None, None, Some(remote)) => Place::Git(remote.clone()),
            _ => {
                return Err(Problem::error(
                    Kind::Target,
                    format!("[publish.{name}] needs exactly one of `folder`, `s3` and `git`"),
                )
                .file(site.path(config::FILE)));
            }
        };
        Ok(Self { name: name.into(), settings, edition, place })
    }

    fn spelt_out(site: &Site, given: &str, edition: Edition) -> Result<Self> {
        let names = &site.config.publish;
        // A mistyped name would otherwise become a folder, and look like success.
        let looks_like_a_name =
            !names.is_empty() && !given.contains(['/', '\\']) && !Path::new(given).is_dir();
        let place = match given.split_once("://") {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("s3") => Place::S3(given.into()),
            Some(_) => {
                return Err(Problem::error(
                    Kind::Target,
                    "only an s3:// URL can be a target by itself",
                )
                .remedy("for git, add a [publish.NAME] table with `git`"));
            }
            None if given.is_empty() || looks_like_a_name => {
                let names: Vec<_> = names.keys().map(String::as_str).collect();
                let problem = Problem::error(
                    Kind::Target,
                    format!(
                        "there is no target `{given}`; {} has: {}",
                        config::FILE,
                        names.join(", ")
                    ),
                );
                return Err(
                    problem.remedy(format!("for a new folder of that name, write ./{given}"))
                );
            }
            None => Place::Folder(given.into()),
        };
        Ok(Self { name: given.into(), settings: TargetSettings::default(), edition, place })
    }

    pub fn is_git(&self) -> bool {
        matches!(self.place, Place::Git(_))
    }

    /// Only an object store keeps headers with each file.
    pub fn stores_headers(&self) -> bool {
        matches!(self.place, Place::S3(_))
    }

    /// In a bucket, `a` and `a/b` can both be files.
    pub fn has_folders(&self) -> bool {
        !matches!(self.place, Place::S3(_))
    }

    pub fn gzips(&self, route: &Route) -> bool {
        self.settings.gzip && route.is_text()
    }

    pub fn cache_control(&self, route: &Route) -> String {
        match &self.settings.cache_control {
            _ if route.is_hashed() => self.cache_for_ever(),
            Some(configured) => configured.clone(),
            None => format!("{}, max-age=0, must-revalidate", self.cache_scope()),
        }
    }

    pub fn cache_for_ever(&self) -> String {
        format!("{}, max-age=31536000, immutable", self.cache_scope())
    }

    /// A shared cache must not keep the member edition.
    fn cache_scope(&self) -> &'static str {
        match self.edition {
            Edition::Public => "public",
            Edition::Member => "private",
        }
    }

    /// Refuses whatever it can without reaching the host, so that no build is wasted.
    pub fn open(&self, site: &Site, history: History) -> Result<Box<dyn Destination>> {
        if history == History::Replace && !self.is_git() {
            return Err(Problem::error(Kind::Target, "--no-history is for a git target"));
        }
        Ok(match &self.place {
            Place::Folder(path) => {
                Box::new(Transfer(folder::Folder::open(site, path, self.edition)?))
            }
            Place::S3(url) => {
                Box::new(Transfer(s3::Bucket::open(url, &self.settings, self.edition)?))
            }
            Place::Git(remote) => {
                if let (Edition::Member, git::Repository::Local(path)) =
                    (self.edition, git::Repository::find(site, remote))
                {
                    placement::refuse_public_place(site, &path)?;
                }
                Box::new(git::Branch::open(site, remote, &self.settings, self.edition, history)?)
            }
        })
    }
}
