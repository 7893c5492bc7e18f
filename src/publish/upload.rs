//! The files to publish, and the headers to serve them with.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use flate2::Compression;
use flate2::bufread::GzEncoder;

use super::Target;
use super::host::HostFile;
use crate::edition::Catalog;
use crate::model::{CaseFile, Digest, Kind, Problem, Result, Route};
use crate::output::Committed;
use crate::output::receipt::{PublishedFile, UploadState, Withheld};

pub struct Upload<'b> {
    pub path: &'b str,
    pub size: u64,
    /// The file's entry in the next receipt.
    pub(super) delivery: PublishedFile,
    content: Content<'b>,
    target: &'b Target,
}

enum Content<'b> {
    /// A file in this output folder.
    OnDisk(&'b Path),
    /// A host's file, generated in memory.
    InMemory(&'b [u8]),
}

/// Lists the build's files and the host's, in path order.
pub fn uploads<'b>(
    output: &'b Committed,
    catalog: &Catalog,
    host_files: &'b [HostFile],
    target: &'b Target,
) -> Result<Vec<Upload<'b>>> {
    let upload = |path: &'b str, size, digest, content| {
        let route = Route::from_path(path);
        let headers = if target.stores_headers() {
            let encoding = if target.gzips(&route) { "; gzip" } else { "" };
            headers_checksum(&(route.content_type() + encoding), &target.cache_control(&route))?
        } else {
            0
        };
        let state = UploadState::Sent { digest, headers };
        let delivery = PublishedFile { state, withheld: withheld(&route, catalog) };
        Ok(Upload { path, size, delivery, content, target })
    };
    let built = (output.files())
        .map(|line| upload(&line.path, line.size, line.digest, Content::OnDisk(&output.folder)));
    let made = host_files.iter().map(|HostFile { path, bytes }| {
        upload(path, bytes.len() as u64, Digest::sha256(bytes), Content::InMemory(bytes))
    });
    let mut uploads: Vec<_> = built.chain(made).collect::<Result<_>>()?;
    // The sort is stable, so a site's own `static/_headers` wins over the preset's.
    uploads.sort_by_key(|upload| upload.path);
    uploads.dedup_by_key(|upload| upload.path);
    Ok(uploads)
}

/// Returns what a file withholds, which is nothing unless it is a case's page.
fn withheld(route: &Route, catalog: &Catalog) -> Withheld {
    let Route::Case(id, CaseFile::Page) = route else { return Withheld::NOTHING };
    if catalog.withdrawal(id).is_some() {
        return Withheld::Everything;
    }
    let Some(marker) = catalog.case(id).and_then(|case| case.withheld()) else {
        return Withheld::NOTHING;
    };
    let fields = marker.paths().count() as u32;
    if marker.repair { Withheld::Repair { fields } } else { Withheld::Fields(fields) }
}

/// Hashes a file's headers. Receipts store the result, so any change here re-uploads every file.
fn headers_checksum(content_type: &str, cache_control: &str) -> Result<u32> {
    let encoded = postcard::to_stdvec(&(content_type, cache_control));
    Ok(Digest::sha256(encoded.map_err(|error| Problem::error(Kind::System, error))?).number())
}

impl Upload<'_> {
    pub fn route(&self) -> Route {
        Route::from_path(self.path)
    }

    pub fn is_gzipped(&self) -> bool {
        self.target.gzips(&self.route())
    }

    /// Tells whether a remote file of `size` could be this one. Any size could if it is gzipped,
    /// since only compressing it would tell.
    pub(super) fn matches_remote_size(&self, size: u64) -> bool {
        size == self.size || self.is_gzipped()
    }

    /// Returns the bytes to store at the target, gzipped if it asks for that.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        let bytes = self.built_bytes()?;
        if !self.is_gzipped() {
            return Ok(bytes);
        }
        let mut packed = Vec::new();
        let read = GzEncoder::new(&bytes[..], Compression::default()).read_to_end(&mut packed);
        read.map(|_| packed.into())
            .map_err(|error| Problem::io("compress", Path::new(self.path), &error))
    }

    /// Reads the file and checks it against the build's digest, so only verified bytes are sent.
    fn built_bytes(&self) -> Result<Cow<'_, [u8]>> {
        let path = match self.content {
            Content::InMemory(bytes) => return Ok(bytes.into()),
            Content::OnDisk(folder) => folder.join(self.path),
        };
        let bytes = std::fs::read(&path).map_err(|error| Problem::io("read", &path, &error))?;
        match self.delivery.state {
            UploadState::Sent { digest, .. } if digest == Digest::sha256(&bytes) => {
                Ok(bytes.into())
            }
            _ => Err(Problem::error(Kind::Changed, "the file has changed since it was built")
                .file(path)
                .remedy("publish again")),
        }
    }

    pub fn cache_control(&self) -> String {
        self.target.cache_control(&self.route())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_of_headers_is_the_one_that_receipts_hold() {
        let checksum =
            headers_checksum("text/html; charset=utf-8", "public, max-age=0, must-revalidate");
        assert_eq!(checksum, Ok(0x95cb_8c77));
    }
}
