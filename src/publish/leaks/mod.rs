//! The last gate: files that are published as they are must hold no withheld repair.

mod repairs;

use std::io::{Cursor, Read};
use std::path::Path;

use crate::archive::Archive;
use crate::model::{Kind, Problem, Problems, Result};
use crate::site::{PAGES, STATIC, Site, TEMPLATES};
use crate::system::files::{self, MB};
use repairs::{Leak, WithheldRepairs};

/// Per file, unpacked.
const LIMIT_MB: u64 = 256;

pub fn scan(site: &Site, archive: &Archive) -> Result<(), Problems> {
    let withheld = WithheldRepairs::new(archive);
    let mut problems = Problems::default();
    for folder in [STATIC, PAGES, TEMPLATES] {
        for path in files::walk(&site.path(folder), &mut problems) {
            let scanned = scan_file(&path, &withheld);
            problems.keep(scanned.map_err(|found| found.map(|problem| problem.file(&path))));
        }
    }
    problems.or(())
}

fn scan_file(path: &Path, withheld: &WithheldRepairs) -> Result<(), Problems> {
    let (what, id) = match withheld.find(&unpacked(files::read(path, LIMIT_MB)?)?)? {
        None => return Ok(()),
        Some(Leak::Source(id)) => ("source", id),
        Some(Leak::Digest(id)) => ("digest", id),
    };
    let message = format!("this file holds the {what} of the withheld repair of {id}");
    Err(Problem::error(Kind::Gating, message).remedy("take it out, and publish again").into())
}

/// The bytes, and after them whatever they hold as a zip or gzip: a member's bundle is a zip.
fn unpacked(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let mut inner = Vec::new();
    let mut append = |reader: &mut dyn Read| {
        // What unpacks before an error is still worth scanning.
        let _ =
            reader.take((LIMIT_MB * MB).saturating_sub(inner.len() as u64)).read_to_end(&mut inner);
    };
    if bytes.starts_with(&[0x1f, 0x8b]) {
        append(&mut flate2::read::MultiGzDecoder::new(&bytes[..]));
    } else if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(&bytes)) {
        for at in 0..archive.len() {
            if let Ok(mut file) = archive.by_index(at) {
                append(&mut file);
            }
        }
    }
    if inner.len() as u64 >= LIMIT_MB * MB {
        return Err(Problem::error(
            Kind::Limit,
            format!("it unpacks to over {LIMIT_MB} MB, too much to scan"),
        )
        .remedy("host it elsewhere"));
    }
    bytes.append(&mut inner);
    Ok(bytes)
}
