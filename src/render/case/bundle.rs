//! A case's zip: each published stage's exact source, their digests, and a way to run them again.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::edition::{Published, VerifiedStage};
use crate::model::{Digest, Kind, Language, Problem, Result};
use crate::site::CASES;

const RERUN: &str = include_str!("rerun.py");
/// A smaller file takes longer to set a compressor up for than it is worth.
const COMPRESS_FROM: usize = 2048;

struct Member<'c> {
    name: String,
    bytes: &'c [u8],
}

/// `json` is the published record, which a Rust case needs in order to be checked.
pub fn zip(case: &Published, json: &[u8]) -> Result<Vec<u8>> {
    let mut members = Vec::new();
    let mut sums = String::new();
    let mut add = |name: String, bytes, digest| {
        sums += &format!("{digest}  {name}\n");
        members.push(Member { name, bytes });
    };
    for VerifiedStage { implementation, .. } in case.stages.iter() {
        let name = format!("{}.{}", implementation.stage, implementation.language.extension());
        add(name, implementation.source.as_bytes(), implementation.digest);
    }
    let command = match case.language() {
        Language::Python => {
            add("rerun.py".into(), RERUN.as_bytes(), Digest::sha256(RERUN));
            "python3 rerun.py"
        }
        Language::Rust => {
            add(format!("{CASES}/{}.json", case.id.lower()), json, Digest::sha256(json));
            "casebook check"
        }
    };
    let readme = format!(
        "{}\n\nTo run its stages again, from this folder:\n\n    {command}\n\n\
         To check the files:\n\n    sha256sum -c SHA256SUMS\n",
        case.id
    );
    members.push(Member { name: "SHA256SUMS".into(), bytes: sums.as_bytes() });
    members.push(Member { name: "README.txt".into(), bytes: readme.as_bytes() });
    write(&case.id.lower(), &members)
        .map_err(|error| Problem::error(Kind::System, format!("cannot make the bundle: {error}")))
}

fn write(folder: &str, members: &[Member]) -> zip::result::ZipResult<Vec<u8>> {
    let fixed =
        SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).unix_permissions(0o644);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for Member { name, bytes } in members {
        let options = match bytes.len() {
            COMPRESS_FROM.. => {
                fixed.compression_method(CompressionMethod::Deflated).compression_level(Some(1))
            }
            _ => fixed.compression_method(CompressionMethod::Stored),
        };
        archive.start_file(format!("{folder}/{name}"), options)?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
