//! JSON as Python reads and writes it: bare `NaN` and `Infinity`, long integers, ordered keys.

use std::collections::HashSet;
use std::io::Write;

use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};

use super::{DEPTH_LIMIT, Value, repr};
use crate::model::words::clip;
use crate::model::{Kind, Problem, Result};

pub fn parse(bytes: &[u8]) -> Result<Value> {
    let mut parser = Parser {
        json: Jiter::new(bytes).with_allow_inf_nan(),
        items: Vec::new(),
        pairs: Vec::new(),
    };
    let parsed = parser.json.peek().map_err(Fault::from).and_then(|first| {
        let value = parser.value(first, 0)?;
        parser.json.finish()?;
        Ok(value)
    });
    parsed.map_err(|fault| fault.problem(bytes))
}

/// Where each element of a top-level array lies, so that they can be parsed one at a time.
pub fn elements(bytes: &[u8]) -> Result<Vec<std::ops::Range<usize>>> {
    let mut json = Jiter::new(bytes).with_allow_inf_nan();
    let mut split = || {
        let mut spans = Vec::new();
        let mut next = json.next_array()?;
        while let Some(first) = next {
            let start = json.current_index();
            json.known_skip(first)?;
            spans.push(start..json.current_index());
            next = json.array_step()?;
        }
        json.finish().map(|()| spans)
    };
    split().map_err(|error| Fault::from(error).problem(bytes))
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
    json: Jiter<'j>,
    items: Vec<Value>,
    pairs: Vec<(Value, Value)>,
}

impl Parser<'_> {
    fn value(&mut self, first: Peek, depth: usize) -> Result<Value, Fault> {
        Ok(match first {
            Peek::Null => self.json.known_null().map(|()| Value::None)?,
            Peek::True | Peek::False => self.json.known_bool(first)?.into(),
            Peek::String => self.json.known_str()?.into(),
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
        let mut next = self.json.known_object()?.map(Value::from);
        while let Some(key) = next {
            let first = self.json.peek()?;
            let value = self.value(first, depth)?;
            self.pairs.push((key, value));
            next = self.json.next_key()?.map(Value::from);
        }
        // Readers disagree on which of two equal keys counts, and one of them may be a marker.
        if let Some(key) = repeated_key(&self.pairs[start..]) {
            let key = clip(key, 60);
            return Err(
                self.fault(format!("the object that ends here has the key \"{key}\" twice"))
            );
        }
        Ok(Value::Dict(self.pairs.drain(start..).collect()))
    }

    fn fault(&self, cause: String) -> Fault {
        Fault { offset: self.json.current_index(), cause }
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

pub fn to_vec(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    write(value, &mut out);
    out
}

/// Compact JSON. Writes to a `Vec` cannot fail, so their results are dropped.
pub fn write(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::None => out.extend(b"null"),
        Value::Bool(flag) => out.extend(if *flag { &b"true"[..] } else { b"false" }),
        Value::Int(number) => drop(serde_json::to_writer(out, number)),
        Value::Big(number) => drop(write!(out, "{number}")),
        Value::Float(number) if number.is_nan() => out.extend(b"NaN"),
        Value::Float(number) if number.is_infinite() => {
            out.extend(if *number < 0.0 { &b"-Infinity"[..] } else { b"Infinity" });
        }
        Value::Float(number) => {
            out.extend(repr::float(*number, &mut ryu::Buffer::new()).as_bytes())
        }
        Value::Str(text) | Value::Verbatim(text) => drop(serde_json::to_writer(out, &**text)),
        Value::List(items) | Value::Tuple(items) => {
            out.push(b'[');
            for (at, item) in items.iter().enumerate() {
                out.extend((at > 0).then_some(b','));
                write(item, out);
            }
            out.push(b']');
        }
        Value::Dict(pairs) => {
            out.push(b'{');
            for (at, (key, value)) in pairs.iter().enumerate() {
                out.extend((at > 0).then_some(b','));
                match key {
                    Value::Str(_) => write(key, out),
                    _ => write(&String::from_utf8_lossy(&to_vec(key)).as_ref().into(), out),
                }
                out.push(b':');
                write(value, out);
            }
            out.push(b'}');
        }
    }
}
