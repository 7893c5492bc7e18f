//! The files of Pagefind 1.6, which does not export their types. Each is gzipped CBOR, in which a
//! struct is an array. A test in `merge.rs` holds these against what Pagefind writes.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use minicbor::{Decode, Decoder, Encode, Encoder};
use serde::{Deserialize, Serialize};

pub type Error = Box<dyn std::error::Error + Send + Sync>;

pub const ENTRY: &str = "pagefind-entry.json";
pub const LANGUAGE: &str = "en";
const SIGNATURE: &[u8] = b"pagefind_dcd";

pub fn packed(content: &[u8]) -> Result<Vec<u8>, Error> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(SIGNATURE)?;
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}

pub fn unpacked(file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut content = Vec::new();
    GzDecoder::new(file).read_to_end(&mut content)?;
    Ok(content.strip_prefix(SIGNATURE).ok_or("a file has no signature")?.into())
}

#[derive(Default, Decode, Encode, Deserialize, Serialize)]
pub struct Meta {
    #[n(0)]
    pub version: String,
    /// In the order of their numbers.
    #[n(1)]
    pub pages: Vec<Page>,
    #[n(2)]
    pub chunks: Vec<Chunk>,
    #[n(3)]
    pub filters: Vec<FilterName>,
    /// There are none.
    #[n(4)]
    pub sorts: Vec<()>,
    #[n(5)]
    pub fields: Vec<String>,
}

#[derive(Decode, Encode, Deserialize, Serialize)]
pub struct Page {
    /// Of its fragment, which has its text.
    #[n(0)]
    pub name: String,
    #[n(1)]
    pub word_count: u32,
    /// The file that holds that.
    #[n(2)]
    pub group: String,
}

/// The file for the words in one range.
#[derive(Decode, Encode, Deserialize, Serialize)]
pub struct Chunk {
    #[n(0)]
    pub from: String,
    #[n(1)]
    pub to: String,
    #[n(2)]
    pub name: String,
}

#[derive(Decode, Encode, Deserialize, Serialize)]
pub struct FilterName {
    #[n(0)]
    pub filter: String,
    #[n(1)]
    pub name: String,
}

#[derive(Decode, Encode, Deserialize, Serialize)]
pub struct Filter {
    #[n(0)]
    pub filter: String,
    /// Each with its pages.
    #[n(1)]
    pub values: Vec<(String, Vec<u32>)>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Word {
    pub text: String,
    pub uses: Uses,
    /// Its spellings with accents.
    pub forms: Vec<(String, Uses)>,
}

/// Where a word stands on each page. A page's number counts on from the one before, so lists can be
/// joined without being decoded.
#[derive(Default, Deserialize, Serialize)]
pub struct Uses {
    pages: u64,
    first_page: u32,
    last_page: u32,
    /// Pages and places together, which is how Pagefind measures a chunk.
    pub weight: u64,
    /// All that follows the first page's number.
    #[serde(with = "serde_bytes")]
    rest: Vec<u8>,
}

impl Word {
    /// Those of one chunk.
    pub fn read_all(chunk: &[u8]) -> Result<Vec<Self>, Error> {
        let mut decoder = Decoder::new(chunk);
        decoder.array()?;
        (0..length(&mut decoder)?).map(|_| Self::read(&mut decoder)).collect()
    }

    fn read(decoder: &mut Decoder) -> Result<Self, Error> {
        decoder.array()?;
        let mut word =
            Self { text: decoder.decode()?, uses: Uses::read(decoder)?, forms: Vec::new() };
        for _ in 0..length(decoder)? {
            decoder.array()?;
            word.forms.push((decoder.decode()?, Uses::read(decoder)?));
        }
        Ok(word)
    }

    pub fn write_all(words: &[Self]) -> Result<Vec<u8>, Error> {
        let mut encoder = Encoder::new(Vec::new());
        encoder.array(1)?.array(words.len() as u64)?;
        for Self { text, uses, forms } in words {
            uses.write(encoder.array(3)?.str(text)?)?;
            encoder.array(forms.len() as u64)?;
            for (form, uses) in forms {
                uses.write(encoder.array(2)?.str(form)?)?;
            }
        }
        Ok(encoder.into_writer())
    }
}

impl Uses {
    fn read(decoder: &mut Decoder) -> Result<Self, Error> {
        let mut uses = Self { pages: length(decoder)?, ..Self::default() };
        let mut rest_start = decoder.position();
        for at in 0..uses.pages {
            decoder.array()?;
            uses.last_page += decoder.u32()?;
            if at == 0 {
                (uses.first_page, rest_start) = (uses.last_page, decoder.position());
            }
            for _text_and_title in 0..2 {
                uses.weight += decoder.array_iter::<i32>()?.count() as u64;
            }
        }
        uses.weight += uses.pages;
        uses.rest = decoder.input()[rest_start..decoder.position()].into();
        Ok(uses)
    }

    /// `later` counts its pages from `first_number`.
    pub fn append(&mut self, later: &Self, first_number: u32) -> Result<(), Error> {
        if later.pages == 0 {
            return Ok(());
        }
        let first_page = first_number + later.first_page;
        match self.pages {
            0 => self.first_page = first_page,
            _ => _ = Encoder::new(&mut self.rest).array(3)?.u32(first_page - self.last_page)?,
        }
        self.rest.extend(&later.rest);
        self.pages += later.pages;
        self.weight += later.weight;
        self.last_page = first_number + later.last_page;
        Ok(())
    }

    fn write(&self, encoder: &mut Encoder<Vec<u8>>) -> Result<(), Error> {
        encoder.array(self.pages)?;
        if self.pages > 0 {
            encoder.array(3)?.u32(self.first_page)?.writer_mut().extend(&self.rest);
        }
        Ok(())
    }
}

fn length(decoder: &mut Decoder) -> Result<u64, Error> {
    Ok(decoder.array()?.ok_or("a list has no length")?)
}
