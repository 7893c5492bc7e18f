//! Scans the files that a site publishes as they are. Each file is streamed, and so is each file
//! inside it, if it is an archive.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use super::secrets::Secrets;
use crate::edition::copies::{Excerpt, plain};
use crate::edition::{Catalog, Listing};
use crate::load::images;
use crate::model::words::clip;
use crate::model::{Kind, Problem, Problems, Result};
use crate::site::{PAGES, STATIC, SignInUrl, Site, TEMPLATES, config};
use crate::system::files::{self, MB};

const PART_BYTES: u64 = 2 * MB;
/// How many bytes consecutive parts share. A shorter copy lies whole in one of them.
const OVERLAP_BYTES: usize = 256 << 10;
/// The most that one file may unpack to.
const UNPACKED_LIMIT_MB: u64 = 2048;
/// How deeply archives may nest. A `.tar.gz` counts as two.
const DEPTH_LIMIT: usize = 6;
/// How many bytes are read to detect a format. Tar's signature lies furthest in.
const HEAD_BYTES: u64 = 512;
const TAR_SIGNATURE_AT: usize = 257;

/// The name and signature of each format that hides text and that Casebook cannot open.
const UNSUPPORTED_FORMATS: [(&str, &[u8]); 9] = [
    ("7z", b"7z\xbc\xaf\x27\x1c"),
    ("bzip2", b"BZh"),
    ("compress", b"\x1f\x9d"),
    ("LZ4", b"\x04\x22\x4d\x18"),
    ("Parquet", b"PAR1"),
    ("PDF", b"%PDF-"),
    ("RAR", b"Rar!\x1a\x07"),
    ("xz", b"\xfd7zXZ\0"),
    ("Zstandard", b"\x28\xb5\x2f\xfd"),
];

/// Returns an error for each file that holds a secret, and a warning for each that cannot be
/// opened.
pub fn scan_site_files(site: &Site, public: &Catalog, secrets: &Secrets) -> Problems {
    let mut problems = Problems::default();
    if secrets.is_empty() {
        return problems;
    }
    for folder in [STATIC, PAGES, TEMPLATES] {
        for path in files::walk(&site.path(folder), &mut problems) {
            problems.extend(scan_file(&path, secrets).map(|problem| problem.file(&path)));
        }
    }
    problems.extend(scan_images(public.cases(), secrets));
    problems.extend(scan_config(site, secrets));
    problems
}

/// Scans the images that these cases' notes publish, as [`scan_site_files`] does other files.
pub fn scan_images<'c>(cases: impl Iterator<Item = Listing<'c>>, secrets: &Secrets) -> Problems {
    let owners = cases.filter(|case| case.owns_note_links() && !secrets.is_empty());
    let images = owners.flat_map(|case| images::in_notes(&case.entry().source, case.note_links()));
    images
        .flat_map(|image| scan_file(&image.path, secrets).map(|problem| problem.file(&image.path)))
        .collect()
}

/// Scans the settings that pages and the dataset's card show.
pub fn scan_config(site: &Site, secrets: &Secrets) -> Problems {
    let mut problems = Problems::default();
    let config = &site.config;
    let sign_in_url = config.sign_in_url.as_ref().map(SignInUrl::as_str);
    let may_hold_secret = |text: &&str| {
        plain::may_hold_code(text.as_bytes()) || plain::digests(text.as_bytes()).next().is_some()
    };
    let titles = config.links.iter().map(|link| &*link.title);
    let links = titles.chain(config.link_targets().map(|link| &*link.url));
    let shown = [&*config.title, &config.description].into_iter().chain(config.footer.as_deref());
    for text in shown.chain(sign_in_url).chain(links).filter(may_hold_secret) {
        let leak = problems.keep(secrets.find_in_text(text)).flatten();
        problems.extend(leak.map(|leak| leak.problem("this file").file(site.path(config::FILE))));
    }
    problems
}

fn scan_file(path: &Path, secrets: &Secrets) -> Problems {
    let mut scan = FileScan { secrets, unpacked_bytes: 0, unopened: None };
    // Opening a pipe would wait for ever. Building refuses it.
    let file = if path.is_file() { File::open(path) } else { return Problems::default() };
    let nesting = Nesting { name: None, depth: 0 };
    let scanned = file
        .map_err(ScanError::Unreadable)
        .and_then(|mut file| scan.scan_stream(&mut file, &nesting));
    if files::has_extension(path, "br") {
        scan.warn_unopened(&nesting, "its format is Brotli");
    }
    match scanned {
        Ok(()) => scan.unopened.into_iter().collect(),
        Err(ScanError::Unreadable(error)) => Problem::io("read", path, &error).into(),
        Err(ScanError::Refused(problems)) => problems,
    }
}

struct FileScan<'s, 'a> {
    secrets: &'s Secrets<'a>,
    unpacked_bytes: u64,
    /// The warning about the first part that could not be opened.
    unopened: Option<Problem>,
}

/// The position of a stream among the archives nested in a file.
struct Nesting {
    /// The name of the innermost archive member.
    name: Option<String>,
    depth: usize,
}

enum ScanError {
    Unreadable(io::Error),
    Refused(Problems),
}

impl From<io::Error> for ScanError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

enum Format {
    Gzip,
    Tar,
    Zip,
    Unsupported(&'static str),
    Other(Encoding),
}

#[derive(Clone, Copy)]
enum Encoding {
    /// Any encoding that is a superset of ASCII.
    Bytes,
    /// UTF-16, with the function that reads a code unit in the right byte order.
    Utf16(fn([u8; 2]) -> u16),
}

impl Encoding {
    fn decode(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let Self::Utf16(unit) = self else { return bytes.into() };
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units).into_bytes().into()
    }
}

impl Format {
    fn detect(head: &[u8]) -> Self {
        let unsupported =
            UNSUPPORTED_FORMATS.iter().find(|(_, signature)| head.starts_with(signature));
        match (head, unsupported) {
            ([0x1f, 0x8b, ..], _) => Self::Gzip,
            ([b'P', b'K', 3, 4, ..], _) => Self::Zip,
            _ if head.get(TAR_SIGNATURE_AT..).is_some_and(|rest| rest.starts_with(b"ustar")) => {
                Self::Tar
            }
            (_, Some((name, _))) => Self::Unsupported(name),
            ([0xff, 0xfe, ..], _) => Self::Other(Encoding::Utf16(u16::from_le_bytes)),
            ([0xfe, 0xff, ..], _) => Self::Other(Encoding::Utf16(u16::from_be_bytes)),
            (_, None) => Self::Other(Encoding::Bytes),
        }
    }
}

impl Nesting {
    fn inside(&self, name: Option<&[u8]>) -> Self {
        let name = name.map(|name| clip(&String::from_utf8_lossy(name), 100));
        Self { name: name.or(self.name.clone()), depth: self.depth + 1 }
    }

    fn subject(&self) -> String {
        self.name.as_ref().map_or("this file".into(), |name| format!("`{name}` in this file"))
    }
}

impl FileScan<'_, '_> {
    /// Detects a stream's format, and scans it.
    fn scan_stream(&mut self, reader: &mut dyn Read, nesting: &Nesting) -> Result<(), ScanError> {
        let mut head = Vec::new();
        reader.take(HEAD_BYTES).read_to_end(&mut head)?;
        let reader = &mut head.chain(reader);
        let unpacked = match Format::detect(&head) {
            Format::Other(encoding) => return self.scan_text(reader, encoding, nesting),
            Format::Unsupported(format) => {
                self.warn_unopened(nesting, &format!("its format is {format}"));
                return self.scan_text(reader, Encoding::Bytes, nesting);
            }
            _ if nesting.depth >= DEPTH_LIMIT => {
                Err(io::Error::other("archives nest too deeply").into())
            }
            Format::Gzip => self
                .scan_stream(&mut flate2::read::MultiGzDecoder::new(reader), &nesting.inside(None)),
            Format::Tar => self.scan_tar(reader, nesting),
            Format::Zip => self.scan_zip(reader, nesting),
        };
        self.warn_if_damaged(unpacked, nesting)
    }

    fn scan_tar(&mut self, reader: &mut dyn Read, nesting: &Nesting) -> Result<(), ScanError> {
        for member in tar::Archive::new(reader).entries()? {
            let mut member = member?;
            let nesting = nesting.inside(Some(&member.path_bytes()));
            self.scan_stream(&mut member, &nesting)?;
        }
        Ok(())
    }

    /// Scans a zip through a temporary file, since a zip is read from its end.
    fn scan_zip(&mut self, reader: &mut dyn Read, nesting: &Nesting) -> Result<(), ScanError> {
        let mut copy = tempfile::tempfile()?;
        let copied = io::copy(&mut reader.take(UNPACKED_LIMIT_MB * MB), &mut copy)?;
        self.count(copied)?;
        copy.rewind()?;
        let mut archive = zip::ZipArchive::new(BufReader::new(copy)).map_err(io::Error::from)?;
        for at in 0..archive.len() {
            let scanned = match archive.by_index(at) {
                Ok(mut member) => {
                    let nesting = nesting.inside(Some(member.name_raw()));
                    self.scan_stream(&mut member, &nesting)
                }
                Err(error) => Err(io::Error::from(error).into()),
            };
            self.warn_if_damaged(scanned, nesting)?;
        }
        Ok(())
    }

    /// Scans a text in overlapping parts.
    fn scan_text(
        &mut self,
        reader: &mut dyn Read,
        encoding: Encoding,
        nesting: &Nesting,
    ) -> Result<(), ScanError> {
        let (mut part, mut text, mut has_start) = (Vec::new(), Vec::new(), true);
        loop {
            part.clear();
            // What unpacks before an error is still worth scanning.
            let read = reader.take(PART_BYTES).read_to_end(&mut part);
            self.count(part.len() as u64)?;
            text.extend(encoding.decode(&part).iter());
            let has_end = (part.len() as u64) < PART_BYTES;
            let leak = self.secrets.find(Excerpt { text: &text, has_start, has_end });
            if let Some(leak) = leak.map_err(ScanError::Refused)? {
                return Err(ScanError::Refused(leak.problem(&nesting.subject()).into()));
            }
            if has_end {
                return Ok(read.map(drop)?);
            }
            let judged = text.len().saturating_sub(OVERLAP_BYTES);
            text.drain(..judged);
            has_start &= judged == 0;
        }
    }

    /// Counts unpacked bytes, and stops the scan at the limit.
    fn count(&mut self, bytes: u64) -> Result<(), ScanError> {
        self.unpacked_bytes += bytes;
        if self.unpacked_bytes < UNPACKED_LIMIT_MB * MB {
            return Ok(());
        }
        let message = format!("it holds over {UNPACKED_LIMIT_MB} MB, too much to scan");
        Err(ScanError::Refused(
            Problem::error(Kind::Limit, message).remedy("host it elsewhere").into(),
        ))
    }

    /// Turns a read error into a warning, so that the scan goes on.
    fn warn_if_damaged(
        &mut self,
        scanned: Result<(), ScanError>,
        nesting: &Nesting,
    ) -> Result<(), ScanError> {
        if let Err(ScanError::Unreadable(error)) = &scanned {
            self.warn_unopened(nesting, &error.to_string());
            return Ok(());
        }
        scanned
    }

    fn warn_unopened(&mut self, nesting: &Nesting, cause: &str) {
        let subject = nesting.subject();
        let message = format!("could not open {subject} to look for withheld repairs: {cause}");
        let remedy = "make sure yourself that it holds none, or pack it as a plain zip or .tar.gz";
        self.unopened.get_or_insert(Problem::warning(Kind::Gating, message).remedy(remedy));
    }
}
