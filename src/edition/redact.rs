//! Taking a marker's fields out of a record.

use crate::load::Marker;
use crate::value::Value;

pub fn redact(record: &Value, marker: &Marker) -> Value {
    without(record, &marker.paths().collect::<Vec<_>>())
}

/// Errs towards removing: a path matches in any letter case, matches keys that hold dots
/// themselves, and passes through a list to each item unless it names one by number.
fn without(value: &Value, paths: &[&str]) -> Value {
    match value {
        _ if paths.is_empty() => value.clone(),
        Value::Dict(pairs) => {
            let kept = |(key, value): &(Value, Value)| {
                Some((
                    key.clone(),
                    without(value, &below(paths, key.as_str().unwrap_or_default())?),
                ))
            };
            Value::Dict(pairs.iter().filter_map(kept).collect())
        }
        Value::List(items) => {
            let kept = |(at, item): (usize, &Value)| {
                let mut paths = [&below(paths, &at.to_string())?, paths].concat();
                paths.sort_unstable();
                paths.dedup();
                Some(without(item, &paths))
            };
            items.iter().enumerate().filter_map(kept).collect()
        }
        _ => value.clone(),
    }
}

/// What remains of each path under `key`, or nothing if `key` is itself withheld.
fn below<'p>(paths: &[&'p str], key: &str) -> Option<Vec<&'p str>> {
    let key = key.trim();
    let mut rests = Vec::new();
    for path in paths {
        match path.split_at_checked(key.len()).filter(|(head, _)| head.eq_ignore_ascii_case(key)) {
            Some((_, "")) => return None,
            Some((_, rest)) => rests.extend(rest.strip_prefix('.')),
            None => {}
        }
    }
    Some(rests)
}
