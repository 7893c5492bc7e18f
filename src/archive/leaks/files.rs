//! Withheld repairs in the files that a site publishes as they are. Each file is streamed, and so
//! is each file inside it, if it is an archive.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use super::secrets::{Leak, Secrets};
use crate::edition::copies::{Excerpt, plain};
use crate::edition::{Catalog, Listing};
use crate::load::images;
use crate::model::words::clip;
use crate::model::{Kind, Problem, Problems, Result};
use crate::site::{PAGES, STATIC, SignInUrl, Site, TEMPLATES, config};
use crate::system::files::{self, MB};

const PART_BYTES: u64 = 2 * MB;
/// How much of one part the next begins with. A copy that is shorter lies whole in one of them.
const OVERLAP_BYTES: usize = 256 << 10;
/// All that one file unpacks to.
const UNPACKED_LIMIT_MB: u64 = 2048;
/// Archives inside one another. A `.tar.gz` counts as two.
const DEPTH_LIMIT: usize = 6;
/// A tar file names its format furthest in.
const HEAD_BYTES: u64 = 512;
const TAR_SIGNATURE_AT: usize = 257;

/// Formats that hide text and that Casebook cannot open, by the bytes that they start with.
const CLOSED_FORMATS: [(&str, &[u8]); 9] = [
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

/// An error for each file that holds a withheld repair, and a warning for each that may.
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

/// As [`scan_site_files`], for the images that these cases' notes publish.
pub fn scan_images<'c>(cases: impl Iterator<Item = Listing<'c>>, secrets: &Secrets) -> Problems {
    let owners = cases.filter(|case| case.owns_note_links() && !secrets.is_empty());
    let images = owners.flat_map(|case| images::in_notes(&case.entry().source, case.note_links()));
    images
        .flat_map(|image| scan_file(&image.path, secrets).map(|problem| problem.file(&image.path)))
        .collect()
}

/// The settings that pages and the dataset's card show.
pub fn scan_config(site: &Site, secrets: &Secrets) -> Problems {
    let mut problems = Problems::default();
    let config = &site.config;
    let sign_in_url = config.sign_in_url.as_ref().map(SignInUrl::as_str);
    let may_hold_one = |text: &&str| {
        plain::may_hold_code(text.as_bytes()) || plain::digests(text.as_bytes()).next().is_some()
    };
    let links = config.links.iter().flat_map(|link| [&*link.title, &link.url]);
    let shown = [&*config.title, &config.description].into_iter().chain(config.footer.as_deref());
    for text in shown.chain(sign_in_url).chain(links).filter(may_hold_one) {
        let leak = problems.keep(secrets.find_in_text(text)).flatten();
        problems.extend(leak.map(|leak| leak.problem("this file").file(site.path(config::FILE))));
    }
    problems
}

fn scan_file(path: &Path, secrets: &Secrets) -> Problems {
    let mut scan = Scan { secrets, unpacked_bytes: 0, unopened: None };
    // Opening a pipe would wait for ever. Building refuses it.
    let file = if path.is_file() { File::open(path) } else { return Problems::default() };
    let place = Place { name: None, depth: 0 };
    let scanned =
        file.map_err(Stop::Unreadable).and_then(|mut file| scan.anything(&mut file, &place));
    if files::has_extension(path, "br") {
        scan.give_up(&place, "its format is Brotli");
    }
    match scanned {
        Ok(()) => scan.unopened.into_iter().collect(),
        Err(Stop::Unreadable(error)) => Problem::io("read", path, &error).into(),
        Err(Stop::Refused(problems)) => problems,
    }
}

struct Scan<'s, 'a> {
    secrets: &'s Secrets<'a>,
    unpacked_bytes: u64,
    /// About the first part that could not be opened.
    unopened: Option<Problem>,
}

/// Where some bytes are within the file.
struct Place {
    /// Of the innermost member of an archive.
    name: Option<String>,
    depth: usize,
}

enum Stop {
    Unreadable(io::Error),
    Refused(Problems),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

enum Format {
    Gzip,
    Tar,
    Zip,
    Closed(&'static str),
    Other(Encoding),
}

#[derive(Clone, Copy)]
enum Encoding {
    /// Any in which ASCII is itself.
    Bytes,
    /// With the order of its bytes.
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
    fn starting_with(head: &[u8]) -> Self {
        let closed = CLOSED_FORMATS.iter().find(|(_, signature)| head.starts_with(signature));
        match (head, closed) {
            ([0x1f, 0x8b, ..], _) => Self::Gzip,
            ([b'P', b'K', 3, 4, ..], _) => Self::Zip,
            _ if head.get(TAR_SIGNATURE_AT..).is_some_and(|rest| rest.starts_with(b"ustar")) => {
                Self::Tar
            }
            (_, Some((name, _))) => Self::Closed(name),
            ([0xff, 0xfe, ..], _) => Self::Other(Encoding::Utf16(u16::from_le_bytes)),
            ([0xfe, 0xff, ..], _) => Self::Other(Encoding::Utf16(u16::from_be_bytes)),
            (_, None) => Self::Other(Encoding::Bytes),
        }
    }
}

impl Place {
    fn inside(&self, name: Option<&[u8]>) -> Self {
        let name = name.map(|name| clip(&String::from_utf8_lossy(name), 100));
        Self { name: name.or(self.name.clone()), depth: self.depth + 1 }
    }

    fn subject(&self) -> String {
        self.name.as_ref().map_or("this file".into(), |name| format!("`{name}` in this file"))
    }
}

impl Scan<'_, '_> {
    fn anything(&mut self, reader: &mut dyn Read, place: &Place) -> Result<(), Stop> {
        let mut head = Vec::new();
        reader.take(HEAD_BYTES).read_to_end(&mut head)?;
        let reader = &mut head.chain(reader);
        let unpacked = match Format::starting_with(&head) {
            Format::Other(encoding) => return self.text(reader, encoding, place),
            Format::Closed(format) => {
                self.give_up(place, &format!("its format is {format}"));
                return self.text(reader, Encoding::Bytes, place);
            }
            _ if place.depth >= DEPTH_LIMIT => {
                Err(io::Error::other("archives nest too deeply").into())
            }
            Format::Gzip => {
                self.anything(&mut flate2::read::MultiGzDecoder::new(reader), &place.inside(None))
            }
            Format::Tar => self.tar(reader, place),
            Format::Zip => self.zip(reader, place),
        };
        self.unless_damaged(unpacked, place)
    }

    fn tar(&mut self, reader: &mut dyn Read, place: &Place) -> Result<(), Stop> {
        for member in tar::Archive::new(reader).entries()? {
            let mut member = member?;
            let place = place.inside(Some(&member.path_bytes()));
            self.anything(&mut member, &place)?;
        }
        Ok(())
    }

    /// A zip is read from its end, which a stream cannot be.
    fn zip(&mut self, reader: &mut dyn Read, place: &Place) -> Result<(), Stop> {
        let mut copy = tempfile::tempfile()?;
        let copied = io::copy(&mut reader.take(UNPACKED_LIMIT_MB * MB), &mut copy)?;
        self.count(copied)?;
        copy.rewind()?;
        let mut archive = zip::ZipArchive::new(BufReader::new(copy)).map_err(io::Error::from)?;
        for at in 0..archive.len() {
            let scanned = match archive.by_index(at) {
                Ok(mut member) => {
                    let place = place.inside(Some(member.name_raw()));
                    self.anything(&mut member, &place)
                }
                Err(error) => Err(io::Error::from(error).into()),
            };
            self.unless_damaged(scanned, place)?;
        }
        Ok(())
    }

    fn text(
        &mut self,
        reader: &mut dyn Read,
        encoding: Encoding,
        place: &Place,
    ) -> Result<(), Stop> {
        let (mut part, mut text, mut has_start) = (Vec::new(), Vec::new(), true);
        loop {
            part.clear();
            // What unpacks before an error is still worth scanning.
            let read = reader.take(PART_BYTES).read_to_end(&mut part);
            self.count(part.len() as u64)?;
            text.extend(encoding.decode(&part).iter());
            let has_end = (part.len() as u64) < PART_BYTES;
            let leak = self.secrets.find(Excerpt { text: &text, has_start, has_end });
            refuse(leak.map_err(Stop::Refused)?, place)?;
            if has_end {
                return Ok(read.map(drop)?);
            }
            let judged = text.len().saturating_sub(OVERLAP_BYTES);
            text.drain(..judged);
            has_start &= judged == 0;
        }
    }

    fn count(&mut self, bytes: u64) -> Result<(), Stop> {
        self.unpacked_bytes += bytes;
        if self.unpacked_bytes < UNPACKED_LIMIT_MB * MB {
            return Ok(());
        }
        let message = format!("it holds over {UNPACKED_LIMIT_MB} MB, too much to scan");
        Err(Stop::Refused(Problem::error(Kind::Limit, message).remedy("host it elsewhere").into()))
    }

    fn unless_damaged(&mut self, scanned: Result<(), Stop>, place: &Place) -> Result<(), Stop> {
        if let Err(Stop::Unreadable(error)) = &scanned {
            self.give_up(place, &error.to_string());
            return Ok(());
        }
        scanned
    }

    fn give_up(&mut self, place: &Place, cause: &str) {
        let subject = place.subject();
        let message = format!("could not open {subject} to look for withheld repairs: {cause}");
        let remedy = "make sure yourself that it holds none, or pack it as a plain zip or .tar.gz";
        self.unopened.get_or_insert(Problem::warning(Kind::Gating, message).remedy(remedy));
    }
}

fn refuse(leak: Option<Leak>, place: &Place) -> Result<(), Stop> {
    leak.map_or(Ok(()), |leak| Err(Stop::Refused(leak.problem(&place.subject()).into())))
}
