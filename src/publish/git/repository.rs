//! Identifies the repository that a target's `git` setting names.

use std::path::PathBuf;

use crate::site::Site;
use crate::system::files;
use crate::system::git::Git;

/// A repository's identity, which is equal for every spelling and protocol of its address.
#[derive(PartialEq)]
pub enum Repository {
    Local(PathBuf),
    /// The host and path, in lower case.
    Hosted(String),
}

/// Returns the push URL if `remote` is a remote's name, and otherwise `remote` itself.
pub fn url(site: &Site, remote: &str) -> String {
    let configured =
        Git::at(&site.absolute_root()).run_text(&["remote", "get-url", "--push", "--", remote]);
    configured.unwrap_or_else(|_| remote.into())
}

impl Repository {
    pub fn find(site: &Site, remote: &str) -> Self {
        let url = url(site, remote);
        let local = |path: &str| {
            let path =
                site.absolute_root().join(path.trim_end_matches("/.git").trim_end_matches('/'));
            // Git tries this name too.
            let path = if path.exists() { path } else { path.with_added_extension("git") };
            Self::Local(files::resolve(&path))
        };
        let hosted = |authority: &str, path: &str| {
            let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
            let path = path.trim_matches('/').trim_end_matches(".git");
            Self::Hosted(format!("{}/{path}", host.unwrap_or_default()).to_lowercase())
        };
        match (url.split_once("://"), url.split_once(':')) {
            (Some(("file", path)), _) => local(path),
            (Some((_, rest)), _) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                hosted(authority, path)
            }
            // The scp form, `host:path`. A one-letter host is a Windows drive.
            (None, Some((authority, path))) if authority.len() > 1 && !authority.contains('/') => {
                hosted(authority, path)
            }
            (None, _) => local(&url),
        }
    }
}
