//! Parses JSON into values.

use std::collections::HashSet;
use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use num_bigint::BigInt;
use serde_bytes::ByteBuf;

use crate::model::value::{DEPTH_LIMIT, Value};
use crate::model::words::clip;
use crate::model::{Kind, Problem, Result};

pub fn parse(bytes: &[u8]) -> Result<Value> {
    Parser::new(bytes).parse_all(|parser| parser.next_value(0))
}

/// Parses JSON, but gives `None` as the value of any field with one of these keys, at any depth.
pub fn parse_without(bytes: &[u8], skipped_keys: &'static [&'static str]) -> Result<Value> {
    Parser { skipped_keys, ..Parser::new(bytes) }.parse_all(|parser| parser.next_value(0))
}

/// Parses the value at the start of a program's output, and ignores the rest. Of two equal keys the
/// last wins, as in Python, which prints `1` and `'1'` alike.
pub fn parse_printed(bytes: &[u8]) -> Option<Value> {
    Parser { repeated_keys: RepeatedKeys::LastWins, ..Parser::new(bytes) }.next_value(0).ok()
}

/// Returns the byte range of each element of a top-level array, for parsing one at a time.
pub fn elements(bytes: &[u8]) -> Result<Vec<Range<usize>>> {
    Parser::new(bytes).parse_all(|parser| {
        let mut spans = Vec::new();
        let mut next = parser.json.next_array()?;
        while next.is_some() {
            spans.push(parser.skip_value()?);
            next = parser.json.array_step()?;
        }
        Ok(spans)
    })
}

/// An object's key, with the byte range of its value.
pub(super) struct Field {
    pub key: Value,
    pub value: Range<usize>,
}

/// Returns the fields of the object at `object`, with ranges counted from the start of `text`.
pub(super) fn fields(text: &[u8], object: Range<usize>) -> Result<Vec<Field>> {
    let mut parser = Parser::new(&text[..object.end]);
    parser.resume_at(&text[object]);
    parser.parse_all(|parser| {
        let mut fields = Vec::new();
        let mut next = parser.key(Jiter::next_object)?;
        while let Some(key) = next {
            fields.push(Field { key, value: parser.skip_value()? });
            next = parser.key(Jiter::next_key)?;
        }
        Ok(fields)
    })
}

/// Converts a number's text, which the parser has checked already.
fn number(bytes: &[u8]) -> Option<Value> {
    let text = str::from_utf8(bytes).ok()?;
    if let Ok(small) = text.parse() {
        Some(Value::Int(small))
    } else if bytes.iter().all(|byte| matches!(byte, b'-' | b'0'..=b'9')) {
        text.parse::<BigInt>().ok().map(Value::from)
    } else {
        text.parse().ok().map(Value::Float)
    }
}

#[derive(Clone, Copy)]
enum RepeatedKeys {
    /// A repeated key is an error: readers disagree on which one counts, and one may be a marker.
    Refused,
    LastWins,
}

struct Error {
    offset: usize,
    cause: String,
}

impl From<JiterError> for Error {
    fn from(error: JiterError) -> Self {
        Self { offset: error.index, cause: error.error_type.to_string() }
    }
}

impl Error {
    fn problem(self, bytes: &[u8]) -> Problem {
        match std::str::from_utf8(bytes) {
            Err(error) => Problem::not_utf8(bytes, error),
            Ok(_) => Problem::error(Kind::Syntax, format!("malformed JSON: {}", self.cause))
                .at(bytes, self.offset)
                .remedy("correct the JSON at this place"),
        }
    }
}

/// A parser whose containers grow on two shared stacks, so each is allocated once at full size.
struct Parser<'j> {
    bytes: &'j [u8],
    json: Jiter<'j>,
    /// The offset in `bytes` at which `json` was started.
    base: usize,
    repeated_keys: RepeatedKeys,
    skipped_keys: &'static [&'static str],
    items: Vec<Value>,
    pairs: Vec<(Value, Value)>,
}

impl<'j> Parser<'j> {
    fn new(bytes: &'j [u8]) -> Self {
        let json = Jiter::new(bytes).with_allow_inf_nan();
        Self {
            bytes,
            json,
            base: 0,
            repeated_keys: RepeatedKeys::Refused,
            skipped_keys: &[],
            items: Vec::new(),
            pairs: Vec::new(),
        }
    }

    /// Runs `read`, and checks that nothing but whitespace follows.
    fn parse_all<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T> {
        let result = read(&mut self).and_then(|value| Ok(self.json.finish().map(|()| value)?));
        result.map_err(|error| {
            Error { offset: self.base + error.offset, ..error }.problem(self.bytes)
        })
    }

    /// Skips the next value, and returns its range in `bytes`.
    fn skip_value(&mut self) -> Result<Range<usize>, Error> {
        let first = self.json.peek()?;
        let start = self.base + self.json.current_index();
        match self.json.known_skip(first) {
            Err(error) if is_surrogate_error(&error) => {
                self.resume_at(&self.bytes[start..]);
                self.next_value(0)?;
            }
            result => result?,
        }
        Ok(start..self.base + self.json.current_index())
    }

    fn next_value(&mut self, depth: usize) -> Result<Value, Error> {
        let first = self.json.peek()?;
        self.value(first, depth)
    }

    fn value(&mut self, first: Peek, depth: usize) -> Result<Value, Error> {
        Ok(match first {
            Peek::Null => self.json.known_null().map(|()| Value::None)?,
            Peek::True | Peek::False => self.json.known_bool(first)?.into(),
            Peek::String => {
                let start = self.json.current_index();
                let text = self.json.known_str().map(Value::from);
                text.or_else(|error| self.text_with_surrogates(start, error))?
            }
            Peek::Array | Peek::Object if depth >= DEPTH_LIMIT => {
                let cause = format!("nesting is past the limit of {DEPTH_LIMIT} levels");
                return Err(self.error(cause));
            }
            Peek::Array => self.list(depth + 1)?,
            Peek::Object => self.dict(depth + 1)?,
            _ if first.is_num() => number(self.json.known_number_bytes(first)?)
                .ok_or_else(|| self.error("expected a number".into()))?,
            _ => return Err(self.error("expected a value".into())),
        })
    }

    fn list(&mut self, depth: usize) -> Result<Value, Error> {
        let start = self.items.len();
        let mut next = self.json.known_array()?;
        while let Some(first) = next {
            let item = self.value(first, depth)?;
            self.items.push(item);
            next = self.json.array_step()?;
        }
        Ok(Value::List(self.items.drain(start..).collect()))
    }

    fn dict(&mut self, depth: usize) -> Result<Value, Error> {
        let start = self.pairs.len();
        let mut next = self.key(Jiter::known_object)?;
        while let Some(key) = next {
            let is_skipped = key.as_str().is_some_and(|key| self.skipped_keys.contains(&key));
            let value = if is_skipped {
                self.skip_value().map(|_| Value::None)?
            } else {
                self.next_value(depth)?
            };
            self.pairs.push((key, value));
            next = self.key(Jiter::next_key)?;
        }
        match (repeated_key(&self.pairs[start..]), self.repeated_keys) {
            (None, _) => Ok(Value::Dict(self.pairs.drain(start..).collect())),
            (Some(_), RepeatedKeys::LastWins) => {
                Ok(Value::dict_by(self.pairs.drain(start..), Value::to_string))
            }
            (Some(key), RepeatedKeys::Refused) => {
                let key = clip(key, 60);
                Err(self.error(format!("the object that ends here has the key \"{key}\" twice")))
            }
        }
    }

    fn key(
        &mut self,
        read: for<'a> fn(&'a mut Jiter<'j>) -> Result<Option<&'a str>, JiterError>,
    ) -> Result<Option<Value>, Error> {
        let start = self.json.current_index();
        let key = read(&mut self.json).map(|key| key.map(Value::from));
        key.or_else(|error| {
            let key = self.text_with_surrogates(start, error)?;
            let rest = self.bytes[self.base..].trim_ascii_start().strip_prefix(b":");
            self.resume_at(rest.ok_or_else(|| self.error("expected `:`".into()))?);
            Ok(Some(key))
        })
    }

    /// Reads the first string at or after `start`, if `error` is about a lone surrogate in it.
    fn text_with_surrogates(&mut self, start: usize, error: JiterError) -> Result<Value, Error> {
        if !is_surrogate_error(&error) {
            return Err(error.into());
        }
        let rest = &self.bytes[self.base + start..];
        let rest = &rest[memchr::memchr(b'"', rest).unwrap_or(0)..];
        let mut texts = serde_json::Deserializer::from_slice(rest).into_iter::<ByteBuf>();
        // Asked for bytes, `serde_json` gives a string as UTF-8 that may encode surrogates too.
        let points = texts.next().and_then(|text| code_points(&text.ok()?)).ok_or(error)?;
        self.resume_at(&rest[texts.byte_offset()..]);
        Ok(Value::from_code_points(points))
    }

    fn resume_at(&mut self, rest: &'j [u8]) {
        self.base = self.bytes.len() - rest.len();
        self.json = Jiter::new(rest).with_allow_inf_nan();
    }

    fn error(&self, cause: String) -> Error {
        Error { offset: self.json.current_index(), cause }
    }
}

fn is_surrogate_error(error: &JiterError) -> bool {
    use JsonErrorType::{LoneLeadingSurrogateInHexEscape, UnexpectedEndOfHexEscape};
    matches!(
        error.error_type,
        JiterErrorType::JsonError(LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape)
    )
}

/// Decodes UTF-8 in which surrogates are allowed.
fn code_points(mut bytes: &[u8]) -> Option<Vec<u32>> {
    let mut points = Vec::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        points.extend(chunk.valid().chars().map(u32::from));
        bytes = match bytes[chunk.valid().len()..] {
            [] => &[],
            [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, ref rest @ ..] => {
                points.push(0xd000 | u32::from(high & 0x3f) << 6 | u32::from(low & 0x3f));
                rest
            }
            _ => return None,
        };
    }
    Some(points)
}

fn repeated_key(pairs: &[(Value, Value)]) -> Option<&str> {
    let keys = || pairs.iter().filter_map(|(key, _)| key.as_str());
    if pairs.len() <= 32 {
        let is_repeat = |(at, key): &(usize, &str)| keys().take(*at).any(|earlier| earlier == *key);
        return keys().enumerate().find(is_repeat).map(|(_, key)| key);
    }
    let mut seen = HashSet::with_capacity(pairs.len());
    keys().find(|key| !seen.insert(*key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::json::to_vec;

    #[test]
    fn a_number_is_read_as_python_reads_it() {
        for (json, repr) in [
            ("[0, -0, -0.0, 1E2, 1e-7, 0.1]", "[0, 0, -0.0, 100.0, 1e-07, 0.1]"),
            ("[NaN, Infinity, -Infinity, 1e999]", "[nan, inf, -inf, inf]"),
            (
                "[9223372036854775808, -9223372036854775809]",
                "[9223372036854775808, -9223372036854775809]",
            ),
            ("92233720368547758080.5", "9.223372036854776e+19"),
        ] {
            assert_eq!(parse(json.as_bytes()).unwrap().to_string(), repr);
        }
        assert!(parse("9".repeat(4300).as_bytes()).is_ok());
        for bad in ["01", "1.", "-", "+1", "-NaN", "1e", &"9".repeat(4301)] {
            assert!(parse(bad.as_bytes()).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_lone_surrogate_is_read_and_written_back() {
        for (json, repr) in [
            (r#""a\ud83d""#, r"'a\ud83d'"),
            (r#"["\ude00é\u0022",1,"\ud83dx"]"#, r#"['\ude00é"', 1, '\ud83dx']"#),
            (
                r#"{"\ud800":{"a":"😀\udfff","\udc00":2}}"#,
                r"{'\ud800': {'a': '😀\udfff', '\udc00': 2}}",
            ),
        ] {
            let value = parse(json.as_bytes()).unwrap();
            assert_eq!((value.to_string().as_str(), &to_vec(&value)[..]), (repr, json.as_bytes()));
            assert_eq!(elements(format!("[{json}, 1]").as_bytes()).unwrap().len(), 2);
        }
        assert_eq!(parse(b"[\"\\ud83d\",\n ?]").map(drop).unwrap_err().line, Some(2));
    }
}
