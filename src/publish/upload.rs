//! A file on its way to a host, with the headers that it is to be served with.

use std::borrow::Cow;
use std::path::Path;

use super::Target;
use super::manifest::{Entry, State};
use crate::digest::Digest;
use crate::edition::{Catalog, Edition};
use crate::output::{Committed, File};
use crate::problem::{Problem, Result};
use crate::render::paths;

pub const FOR_EVER: &str = "max-age=31536000, immutable";
pub const REVALIDATE: &str = "max-age=0, must-revalidate";

pub struct Upload<'b> {
    pub path: &'b str,
    pub size: u64,
    pub(super) entry: Entry,
    body: Body<'b>,
    cache_control: &'b CacheControl,
}

enum Body<'b> {
    /// In this output folder.
    Built(&'b Path),
    Made(&'b [u8]),
}

/// For files whose names hold their hash, and for the rest.
pub struct CacheControl {
    hashed: String,
    other: String,
}

/// A shared cache must not keep the member edition.
pub fn cache_scope(edition: Edition) -> &'static str {
    if edition == Edition::Member { "private" } else { "public" }
}

impl Target {
    pub fn cache_control(&self, edition: Edition) -> CacheControl {
        let scope = cache_scope(edition);
        let other =
            self.settings.cache_control.clone().unwrap_or_else(|| format!("{scope}, {REVALIDATE}"));
        CacheControl { hashed: format!("{scope}, {FOR_EVER}"), other }
    }
}

/// The build's files and the host's, in path order.
pub fn uploads<'b>(
    (output, catalog): (&'b Committed, &Catalog),
    host_files: &'b [File],
    target: &Target,
    cache_control: &'b CacheControl,
) -> Vec<Upload<'b>> {
    let built = output
        .files()
        .map(|line| (&*line.path, line.size, line.digest, Body::Built(&output.folder)));
    let made = host_files.iter().map(|file| {
        (&*file.path, file.bytes.len() as u64, Digest::of(&file.bytes), Body::Made(&file.bytes))
    });
    let upload = |(path, size, digest, body)| {
        let case = paths::parse_case(path)
            .filter(|(_, extension)| *extension == "html")
            .and_then(|(id, _)| catalog.find(&id));
        let withheld = case.map_or(0, |case| match case.withdrawn() {
            Some(_) => Entry::ALL_WITHHELD,
            None => {
                case.marker().filter(|_| catalog.edition == Edition::Public).map_or(0, |marker| {
                    marker.paths().count() as u32 + u32::from(marker.repair) * Entry::REPAIR
                })
            }
        });
        let mut upload = Upload {
            path,
            size,
            entry: Entry { state: State::Pending, withheld },
            body,
            cache_control,
        };
        let headers = target
            .stores_headers()
            .then(|| Digest::key(&(upload.content_type(), upload.cache_control())));
        upload.entry.state = State::Sent {
            digest,
            headers: headers
                .map_or(0, |key| u32::from_be_bytes([key.0[0], key.0[1], key.0[2], key.0[3]])),
        };
        upload
    };
    let mut uploads: Vec<_> = built.chain(made).map(upload).collect();
    // The sort is stable, so a site's own `static/_headers` wins over the preset's.
    uploads.sort_by_key(|upload| upload.path);
    uploads.dedup_by_key(|upload| upload.path);
    uploads
}

impl Upload<'_> {
    /// Checked against the build's digest: only what was verified may leave.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        let path = match self.body {
            Body::Made(bytes) => return Ok(bytes.into()),
            Body::Built(folder) => folder.join(self.path),
        };
        let bytes = std::fs::read(&path).map_err(|error| Problem::io("read", &path, &error))?;
        match self.entry.state {
            State::Sent { digest, .. } if digest == Digest::of(&bytes) => Ok(bytes.into()),
            _ => Err(Problem::new("the file has changed since it was built")
                .file(path)
                .remedy("publish again")),
        }
    }

    pub fn content_type(&self) -> String {
        paths::content_type(self.path)
    }

    pub fn cache_control(&self) -> &str {
        if paths::is_hashed(self.path) {
            &self.cache_control.hashed
        } else {
            &self.cache_control.other
        }
    }
}
