//! The last gate: files that are published as they are must hold no withheld repair.

use std::io::{Cursor, Read};
use std::path::Path;

use crate::edition::Withheld;
use crate::files::{self, MB};
use crate::problem::{Problem, Problems, Result};
use crate::site::{PAGES, STATIC, Site, TEMPLATES};

/// Per file, unpacked.
const LIMIT_MB: u64 = 256;

pub fn scan(site: &Site, withheld: &Withheld) -> Result<(), Problems> {
    let mut problems = Problems::default();
    for folder in [STATIC, PAGES, TEMPLATES] {
        for path in files::walk(&site.path(folder), &mut problems) {
            problems.keep(scan_file(&path, withheld).map_err(|problem| problem.file(&path)));
        }
    }
    problems.or(())
}

fn scan_file(path: &Path, withheld: &Withheld) -> Result<()> {
    match withheld.find(&unpacked(files::read(path, LIMIT_MB)?)?)? {
        Some((id, what)) => {
            Err(Problem::new(format!("this file holds the {what} of the withheld repair of {id}"))
                .remedy("take it out, and publish again"))
        }
        None => Ok(()),
    }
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
        (0..archive.len())
            .for_each(|at| drop(archive.by_index(at).map(|mut file| append(&mut file))));
    }
    if inner.len() as u64 >= LIMIT_MB * MB {
        return Err(Problem::new(format!("it unpacks to over {LIMIT_MB} MB, too much to scan"))
            .remedy("host it elsewhere"));
    }
    bytes.append(&mut inner);
    Ok(bytes)
}
