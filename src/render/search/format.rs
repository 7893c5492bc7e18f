//! The file formats of Pagefind 1.6, which does not export their types. Each file is gzipped CBOR,
//! in which a struct is an array. A test in `merge.rs` compares these with what Pagefind writes.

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

pub fn compress(content: &[u8]) -> Result<Vec<u8>, Error> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(SIGNATURE)?;
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}

pub fn decompress(file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut content = Vec::new();
    GzDecoder::new(file).read_to_end(&mut content)?;
    Ok(content.strip_prefix(SIGNATURE).ok_or("a file has no signature")?.into())
}

#[derive(Default, Decode, Encode, Deserialize, Serialize)]
pub struct Meta {
    #[n(0)]
    pub version: String,
    /// The pages, in the order of their numbers.
    #[n(1)]
    pub pages: Vec<Page>,
    #[n(2)]
    pub chunks: Vec<Chunk>,
    #[n(3)]
    pub filters: Vec<FilterName>,
    /// The sort keys, of which this site has none.
    #[n(4)]
    pub sorts: Vec<()>,
    #[n(5)]
    pub fields: Vec<String>,
}

#[derive(Decode, Encode, Deserialize, Serialize)]
pub struct Page {
    /// The name of the page's fragment, which holds its text.
    #[n(0)]
    pub name: String,
    #[n(1)]
    pub word_count: u32,
    /// The name of the file that holds the fragment.
    #[n(2)]
    pub group: String,
}

/// A range of words, and the name of the file that indexes them.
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
    /// Each value of the filter, with the numbers of its pages.
    #[n(1)]
    pub values: Vec<(String, Vec<u32>)>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Word {
    pub text: String,
    pub postings: Postings,
    /// The word's spellings with accents.
    pub forms: Vec<(String, Postings)>,
}

/// The positions of a word on each page. Page numbers are stored as differences, so two lists can
/// be joined without being decoded.
#[derive(Default, Deserialize, Serialize)]
pub struct Postings {
    pages: u64,
    first_page: u32,
    last_page: u32,
    /// The number of pages plus positions, which is how Pagefind measures a chunk.
    pub weight: u64,
    /// The encoded bytes after the first page's number.
    #[serde(with = "serde_bytes")]
    rest: Vec<u8>,
}

impl Word {
    /// Decodes the words of one chunk.
    pub fn read_all(chunk: &[u8]) -> Result<Vec<Self>, Error> {
        let mut decoder = Decoder::new(chunk);
        decoder.array()?;
        (0..array_length(&mut decoder)?).map(|_| Self::read(&mut decoder)).collect()
    }

    fn read(decoder: &mut Decoder) -> Result<Self, Error> {
        decoder.array()?;
        let mut word =
            Self { text: decoder.decode()?, postings: Postings::read(decoder)?, forms: Vec::new() };
        for _ in 0..array_length(decoder)? {
            decoder.array()?;
            word.forms.push((decoder.decode()?, Postings::read(decoder)?));
        }
        Ok(word)
    }

    pub fn write_all(words: &[Self]) -> Result<Vec<u8>, Error> {
        let mut encoder = Encoder::new(Vec::new());
        encoder.array(1)?.array(words.len() as u64)?;
        for Self { text, postings, forms } in words {
            postings.write(encoder.array(3)?.str(text)?)?;
            encoder.array(forms.len() as u64)?;
            for (form, postings) in forms {
                postings.write(encoder.array(2)?.str(form)?)?;
            }
        }
        Ok(encoder.into_writer())
    }
}

impl Postings {
    fn read(decoder: &mut Decoder) -> Result<Self, Error> {
        let mut postings = Self { pages: array_length(decoder)?, ..Self::default() };
        let mut rest_start = decoder.position();
        for at in 0..postings.pages {
            decoder.array()?;
            postings.last_page += decoder.u32()?;
            if at == 0 {
                (postings.first_page, rest_start) = (postings.last_page, decoder.position());
            }
            for _text_and_title in 0..2 {
                postings.weight += decoder.array_iter::<i32>()?.count() as u64;
            }
        }
        postings.weight += postings.pages;
        postings.rest = decoder.input()[rest_start..decoder.position()].into();
        Ok(postings)
    }

    /// Appends `later`, adding `first_number` to its page numbers.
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

fn array_length(decoder: &mut Decoder) -> Result<u64, Error> {
    Ok(decoder.array()?.ok_or("a list has no length")?)
}
