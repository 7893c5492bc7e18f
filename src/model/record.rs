//! A record in its original form, unknown fields and key order included.
//!
//! Later steps can complete, redact, search and write a record, but cannot look a field up.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::value::json;
use super::words::clip;
use super::{Digest, Fields, Hidden, Implementation, Marker, Run, Stage, Stages, Value};

/// The fields that a computed case digest covers, followed by the failing stages' digests.
const DIGESTED_FIELDS: [&str; 10] = [
    "id",
    "title",
    "category",
    "family",
    "variant",
    "abstract",
    "contract",
    "root_cause",
    "failed_approach",
    "fixtures",
];

const PER_STAGE_FIELDS: [&str; 2] = ["implementations", "verification"];
/// The most keys in a [`FieldText`]'s path.
const PATH_DEPTH: usize = 3;
/// The most characters that a path keeps of each key.
const KEY_LENGTH: usize = 100;

#[derive(Clone)]
pub struct Record(Value);

/// All the text under one path of a record, with one string per line, since a program can be
/// stored as a list of lines.
pub struct FieldText {
    /// The dotted path, as a marker names it. Empty for the record's top-level keys.
    pub path: String,
    pub text: Vec<u8>,
}

impl FieldText {
    pub fn top_level_name(&self) -> &str {
        self.path.split('.').next().unwrap_or_default()
    }

    /// Tells whether the field is a stage's source or digest, or a part of its run.
    pub fn belongs_to_stage(&self) -> bool {
        let mut keys = self.path.split('.');
        matches!(
            [keys.next(), keys.next(), keys.next(), keys.next()],
            [Some("implementations"), _, Some("source" | "sha256"), None]
                | [Some("verification"), ..]
        )
    }
}

impl Record {
    pub fn new(value: Value) -> Self {
        Self(value)
    }

    pub fn fields(&self) -> Fields {
        Fields::read(&self.0)
    }

    pub fn write_json(&self, out: &mut Vec<u8>) {
        json::write(&self.0, out);
    }

    /// Adds a stage's source (from its solver) and its digest, where the record lacks them.
    pub fn fill_in_source(&mut self, implementation: &Implementation) {
        let from_solver = || {
            Value::dict([
                ("language", implementation.language.name().into()),
                ("source", implementation.source.clone().into()),
            ])
        };
        let stage = implementation.stage;
        let own = self.0.get("implementations").and_then(|sources| sources.get(stage.name()));
        let source = own.cloned().unwrap_or_else(from_solver);
        let source = source.or_with("sha256", || implementation.digest.to_string());
        self.set_for_stage("implementations", stage, source);
    }

    pub fn set_run(&mut self, stage: Stage, run: &Run) {
        self.set_for_stage("verification", stage, run.to_recording());
    }

    fn set_for_stage(&mut self, section: &str, stage: Stage, value: Value) {
        let stages = self.0.get(section).cloned().unwrap_or_default();
        self.0 = self.0.with(section, stages.with(stage.name(), value));
    }

    pub fn fill_in_checks(&mut self, checks: usize) {
        self.0 = self.0.clone().or_with("checks", || checks);
    }

    pub fn set_marker(&mut self, marker: &Marker) {
        self.0 = self.0.with(Marker::KEY, marker.to_value());
    }

    /// Replaces the record's hidden checks and their summary.
    pub fn set_hidden(&mut self, hidden: &Hidden) {
        self.drop_hidden_checks();
        self.0 = self.0.with(Hidden::SUMMARY_KEY, hidden.summary_value());
        if let Some(checks) = hidden.checks_value() {
            self.0 = self.0.with(Hidden::CHECKS_KEY, checks);
        }
    }

    /// Tells whether the record has a hidden checks field, in any format.
    pub fn has_hidden_checks(&self) -> bool {
        self.0.fields().any(|(key, _)| paths_under(key, &[Hidden::CHECKS_KEY]).is_none())
    }

    /// Tells whether the record has a hidden checks field in a format other than Casebook's.
    pub fn has_foreign_hidden_checks(&self) -> bool {
        self.0
            .get(Hidden::CHECKS_KEY)
            .is_some_and(|field| field.text("format") != Some(Hidden::FORMAT))
    }

    pub fn hidden_fields(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let keys = [Hidden::SUMMARY_KEY, Hidden::CHECKS_KEY].into_iter();
        keys.filter_map(|key| Some((key, self.0.get(key)?.clone())))
    }

    pub fn drop_hidden_checks(&mut self) {
        self.0 = without(&self.0, &[Hidden::CHECKS_KEY]);
    }

    /// Adds the case digest if it is missing. It covers only public fields, so both editions agree.
    pub fn fill_in_case_digest(
        &mut self,
        stages: Stages<&Implementation>,
        marker: Option<&Marker>,
    ) {
        let case_digest = || {
            let is_public = |field| !marker.is_some_and(|marker| marker.covers(field));
            let fields =
                DIGESTED_FIELDS.map(|field| self.0.get(field).filter(|_| is_public(field)));
            let fields = fields.into_iter().map(|value| Value::from(value.cloned()));
            let failing = [Some(stages.broken), stages.attempt];
            let sources = failing.map(|stage| stage.map(|stage| stage.digest.to_string()).into());
            let mut parts: Vec<_> = fields.chain(sources).collect();
            if let Some(settings) = &stages.broken.runner {
                parts.push(settings.to_value());
                parts.extend(failing.map(|stage| stage.map(|stage| stage.modules_value()).into()));
            }
            Digest::sha256(json::to_vec(&parts.into())).to_string()
        };
        self.0 = self.0.clone().or_with("sha256", case_digest);
    }

    /// Returns a copy without what the marker withholds. Withholding the repair removes every stage
    /// but the two failing ones, since a `fixed_v2` or a `reference` is a repair too.
    pub fn redacted(&self, marker: &Marker) -> Self {
        let mut record = without(&self.0, &marker.paths().collect::<Vec<_>>());
        if marker.repair {
            let failing_names = [Stage::Broken, Stage::Attempt].map(Stage::name);
            for section in PER_STAGE_FIELDS {
                let Some(stages) = record.get(section) else { continue };
                let failing = stages.fields().filter(|(name, _)| failing_names.contains(name));
                let failing = Value::dict(failing.map(|(name, part)| (name, part.clone())));
                record = record.with(section, failing);
            }
        }
        Self(record)
    }

    /// Returns the top-level fields that differ between two records, in alphabetical order.
    pub fn differing_fields(&self, other: &Self) -> Vec<String> {
        let [own, others] =
            [self, other].map(|record| record.0.fields().collect::<BTreeMap<_, _>>());
        let differs =
            |name: &&str| !own.get(name).zip(others.get(name)).is_some_and(|(a, b)| a.same(b));
        let names: BTreeSet<_> = own.keys().chain(others.keys()).copied().collect();
        names.into_iter().filter(differs).map(|name| clip(name, KEY_LENGTH)).collect()
    }

    /// Returns the text of all keys and values, grouped and sorted by path.
    pub fn texts(&self) -> Vec<FieldText> {
        let mut texts = FieldTexts::default();
        let top = texts.position_of(String::new());
        texts.collect(&self.0, top, PATH_DEPTH);
        let mut fields = texts.fields;
        // Drop each field's final line break, and the fields that have no text.
        fields.retain_mut(|field| field.text.pop().is_some());
        fields.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        fields
    }
}

#[derive(Default)]
struct FieldTexts {
    fields: Vec<FieldText>,
    positions: HashMap<String, usize>,
}

impl FieldTexts {
    fn position_of(&mut self, path: String) -> usize {
        *self.positions.entry(path).or_insert_with_key(|path| {
            self.fields.push(FieldText { path: path.clone(), text: Vec::new() });
            self.fields.len() - 1
        })
    }

    /// Adds a value's texts to the field at this position, and to fields up to `depth` keys below it.
    fn collect(&mut self, value: &Value, field: usize, depth: usize) {
        match value {
            Value::Str(text) => self.add(text.as_bytes(), field),
            Value::Surrogates(_) => self.add(&json::to_vec(value), field),
            Value::List(items) => items.iter().for_each(|item| self.collect(item, field, depth)),
            Value::Dict(pairs) => {
                for (key, inner) in pairs.iter() {
                    self.collect(key, field, depth);
                    let has_text = !matches!(
                        inner,
                        Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_)
                    );
                    match key.as_str() {
                        // A dict with numbered keys is treated as a list.
                        Some(key) if has_text && depth > 0 && key.parse::<u64>().is_err() => {
                            let path = &self.fields[field].path;
                            let dot = if path.is_empty() { "" } else { "." };
                            let path = [path, dot, &clip(key, KEY_LENGTH)].concat();
                            let child = self.position_of(path);
                            self.collect(inner, child, depth - 1);
                        }
                        _ => self.collect(inner, field, depth),
                    }
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, piece: &[u8], field: usize) {
        let text = &mut self.fields[field].text;
        text.reserve(piece.len() + 1);
        text.extend_from_slice(piece);
        text.push(b'\n');
    }
}

/// Returns `value` without the fields at `paths`.
///
/// It errs towards removing: a path matches in any letter case, matches keys that hold dots
/// themselves, and applies to each item of a list unless it names one by number.
fn without(value: &Value, paths: &[&str]) -> Value {
    match value {
        _ if paths.is_empty() => value.clone(),
        Value::Dict(pairs) => {
            let kept = |(key, value): &(Value, Value)| {
                let inner_paths = paths_under(key.as_str().unwrap_or_default(), paths)?;
                Some((key.clone(), without(value, &inner_paths)))
            };
            Value::Dict(pairs.iter().filter_map(kept).collect())
        }
        Value::List(items) => {
            let kept = |(position, item): (usize, &Value)| {
                let mut inner_paths = paths_under(&position.to_string(), paths)?;
                inner_paths.extend(paths);
                inner_paths.sort_unstable();
                inner_paths.dedup();
                Some(without(item, &inner_paths))
            };
            items.iter().enumerate().filter_map(kept).collect()
        }
        _ => value.clone(),
    }
}

/// Returns the rest of each path that starts with `key`, or `None` if a path is `key` itself.
fn paths_under<'p>(key: &str, paths: &[&'p str]) -> Option<Vec<&'p str>> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redaction_removes_each_path_and_nothing_else() {
        for (path, record, left) in [
            ("hint", r#"{"hint":1,"hints":2}"#, r#"{"hints":2}"#),
            ("hint", r#"{"HINT":1," hint ":2,"a":{"hint":3}}"#, r#"{"a":{"hint":3}}"#),
            ("a.b", r#"{"z":0,"a":{"c":1,"b":2},"b":3}"#, r#"{"z":0,"a":{"c":1},"b":3}"#),
            ("a.b", r#"{"a.b":1,"a":"text"}"#, r#"{"a":"text"}"#),
            ("a.b", r#"{"a":[{"b":1,"c":2},[{"b":3}]]}"#, r#"{"a":[{"c":2},[{}]]}"#),
            ("a.1", r#"{"a":[10,11,12]}"#, r#"{"a":[10,12]}"#),
            ("a.0.b", r#"{"a":[{"b":1},{"b":2}]}"#, r#"{"a":[{},{"b":2}]}"#),
            ("é", r#"{"e":null,"é":1}"#, r#"{"e":null}"#),
        ] {
            let redacted = without(&json::parse(record.as_bytes()).unwrap(), &[path]);
            assert_eq!(String::from_utf8(json::to_vec(&redacted)).unwrap(), left, "{path}");
        }
    }
}
