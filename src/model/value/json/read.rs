//! JSON becomes values.

use std::collections::HashSet;
use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, NumberAny, NumberInt, Peek};

use crate::model::value::{DEPTH_LIMIT, Value};
use crate::model::words::clip;
use crate::model::{Kind, Problem, Result};

pub fn parse(bytes: &[u8]) -> Result<Value> {
    Parser::new(bytes).whole(|parser| parser.next_value(0))
}

/// Parses all but the members with these keys, at any depth, which become `None`.
pub fn parse_without(bytes: &[u8], skipped_keys: &'static [&'static str]) -> Result<Value> {
    Parser { skipped_keys, ..Parser::new(bytes) }.whole(|parser| parser.next_value(0))
}

/// The value that a program's output starts with, whatever follows it. Python prints the keys `1`
/// and `'1'` alike, and reads back the last.
pub fn parse_printed(bytes: &[u8]) -> Option<Value> {
    Parser { repeated_keys: RepeatedKeys::LastCounts, ..Parser::new(bytes) }.next_value(0).ok()
}

/// Where each element of a top-level array lies, so that they can be parsed one at a time.
pub fn elements(bytes: &[u8]) -> Result<Vec<Range<usize>>> {
    Parser::new(bytes).whole(|parser| {
        let mut spans = Vec::new();
        let mut next = parser.json.next_array()?;
        while next.is_some() {
            spans.push(parser.skip_value()?);
            next = parser.json.array_step()?;
        }
        Ok(spans)
    })
}

/// One `"key": value` of an object.
pub(super) struct Member {
    pub key: Value,
    pub value: Range<usize>,
}

pub(super) fn members(bytes: &[u8]) -> Result<Vec<Member>> {
    Parser::new(bytes).whole(|parser| {
        let mut members = Vec::new();
        let mut next = parser.key(Jiter::next_object)?;
        while let Some(key) = next {
            members.push(Member { key, value: parser.skip_value()? });
            next = parser.key(Jiter::next_key)?;
        }
        Ok(members)
    })
}

#[derive(Clone, Copy)]
enum RepeatedKeys {
    /// Readers disagree on which of two equal keys counts, and one of them may be a marker.
    Refused,
    LastCounts,
}

struct Fault {
    offset: usize,
    cause: String,
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self { offset: error.index, cause: error.error_type.to_string() }
    }
}

impl Fault {
    fn problem(self, bytes: &[u8]) -> Problem {
        match std::str::from_utf8(bytes) {
            Err(error) => Problem::not_utf8(bytes, error),
            Ok(_) => Problem::error(Kind::Syntax, format!("malformed JSON: {}", self.cause))
                .at(bytes, self.offset)
                .remedy("correct the JSON at this place"),
        }
    }
}

/// Containers grow on two shared stacks, so each is allocated once, at its final size.
struct Parser<'j> {
    bytes: &'j [u8],
    json: Jiter<'j>,
    /// Where in `bytes` `json` was started.
    skipped: usize,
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
            skipped: 0,
            repeated_keys: RepeatedKeys::Refused,
            skipped_keys: &[],
            items: Vec::new(),
            pairs: Vec::new(),
        }
    }

    fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T> {
        let result = read(&mut self).and_then(|value| Ok(self.json.finish().map(|()| value)?));
        result.map_err(|fault| {
            Fault { offset: self.skipped + fault.offset, ..fault }.problem(self.bytes)
        })
    }

    /// Returns where in `bytes` it was.
    fn skip_value(&mut self) -> Result<Range<usize>, Fault> {
        let first = self.json.peek()?;
        let start = self.skipped + self.json.current_index();
        match self.json.known_skip(first) {
            Err(error) if is_about_a_surrogate(&error) => {
                self.resume_at(&self.bytes[start..]);
                self.next_value(0)?;
            }
            skipped => skipped?,
        }
        Ok(start..self.skipped + self.json.current_index())
    }

    fn next_value(&mut self, depth: usize) -> Result<Value, Fault> {
        let first = self.json.peek()?;
        self.value(first, depth)
    }

    fn value(&mut self, first: Peek, depth: usize) -> Result<Value, Fault> {
        Ok(match first {
            Peek::Null => self.json.known_null().map(|()| Value::None)?,
            Peek::True | Peek::False => self.json.known_bool(first)?.into(),
            Peek::String => {
                let start = self.json.current_index();
                let text = self.json.known_str().map(Value::from);
                text.or_else(|error| self.text_with_surrogates(start, error))?
            }
            Peek::Array | Peek::Object if depth >= DEPTH_LIMIT => {
                return Err(
                    self.fault(format!("nesting is past the limit of {DEPTH_LIMIT} levels"))
                );
            }
            Peek::Array => self.list(depth + 1)?,
            Peek::Object => self.dict(depth + 1)?,
            _ if first.is_num() => match self.json.known_number(first)? {
                NumberAny::Int(NumberInt::Int(number)) => number.into(),
                NumberAny::Int(NumberInt::BigInt(number)) => number.into(),
                NumberAny::Float(number) => Value::Float(number),
            },
            _ => return Err(self.fault("expected a value".into())),
        })
    }

    fn list(&mut self, depth: usize) -> Result<Value, Fault> {
        let start = self.items.len();
        let mut next = self.json.known_array()?;
        while let Some(first) = next {
            let item = self.value(first, depth)?;
            self.items.push(item);
            next = self.json.array_step()?;
        }
        Ok(Value::List(self.items.drain(start..).collect()))
    }

    fn dict(&mut self, depth: usize) -> Result<Value, Fault> {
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
            (Some(_), RepeatedKeys::LastCounts) => {
                Ok(Value::dict_by(self.pairs.drain(start..), Value::to_string))
            }
            (Some(key), RepeatedKeys::Refused) => {
                let key = clip(key, 60);
                Err(self.fault(format!("the object that ends here has the key \"{key}\" twice")))
            }
        }
    }

    fn key(
        &mut self,
        read: for<'a> fn(&'a mut Jiter<'j>) -> Result<Option<&'a str>, JiterError>,
    ) -> Result<Option<Value>, Fault> {
        let start = self.json.current_index();
        let key = read(&mut self.json).map(|key| key.map(Value::from));
        key.or_else(|error| {
            let key = self.text_with_surrogates(start, error)?;
            let rest = self.bytes[self.skipped..].trim_ascii_start().strip_prefix(b":");
            self.resume_at(rest.ok_or_else(|| self.fault("expected `:`".into()))?);
            Ok(Some(key))
        })
    }

    /// Reads the first string from `start` on, if what the parser refused in it is a lone surrogate.
    fn text_with_surrogates(&mut self, start: usize, error: JiterError) -> Result<Value, Fault> {
        if !is_about_a_surrogate(&error) {
            return Err(error.into());
        }
        let rest = &self.bytes[self.skipped + start..];
        let rest = &rest[memchr::memchr(b'"', rest).unwrap_or(0)..];
        let mut texts = serde_json::Deserializer::from_slice(rest).into_iter::<CodePoints>();
        let Some(Ok(CodePoints(points))) = texts.next() else { return Err(error.into()) };
        self.resume_at(&rest[texts.byte_offset()..]);
        Ok(Value::from_code_points(points))
    }

    fn resume_at(&mut self, rest: &'j [u8]) {
        self.skipped = self.bytes.len() - rest.len();
        self.json = Jiter::new(rest).with_allow_inf_nan();
    }

    fn fault(&self, cause: String) -> Fault {
        Fault { offset: self.json.current_index(), cause }
    }
}

fn is_about_a_surrogate(error: &JiterError) -> bool {
    use JsonErrorType::{LoneLeadingSurrogateInHexEscape, UnexpectedEndOfHexEscape};
    matches!(
        error.error_type,
        JiterErrorType::JsonError(LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape)
    )
}

/// Asked for bytes, `serde_json` gives a string as UTF-8 that may encode surrogates too.
struct CodePoints(Vec<u32>);

impl<'de> serde::Deserialize<'de> for CodePoints {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

impl serde::de::Visitor<'_> for CodePoints {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E: serde::de::Error>(mut self, mut bytes: &[u8]) -> Result<Self, E> {
        while let Some(chunk) = bytes.utf8_chunks().next() {
            self.0.extend(chunk.valid().chars().map(u32::from));
            bytes = match bytes[chunk.valid().len()..] {
                [] => &[],
                [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, ref rest @ ..] => {
                    self.0.push(0xd000 | u32::from(high & 0x3f) << 6 | u32::from(low & 0x3f));
                    rest
                }
                _ => return Err(E::custom("not UTF-8")),
            };
        }
        Ok(self)
    }
}

fn repeated_key(pairs: &[(Value, Value)]) -> Option<&str> {
    let keys = || pairs.iter().filter_map(|(key, _)| key.as_str());
    if pairs.len() <= 32 {
        return keys()
            .enumerate()
            .find(|(at, key)| keys().take(*at).any(|earlier| earlier == *key))
            .map(|found| found.1);
    }
    let mut seen = HashSet::with_capacity(pairs.len());
    keys().find(|key| !seen.insert(*key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::json::to_vec;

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
