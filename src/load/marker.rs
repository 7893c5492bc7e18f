//! The `member_only` marker. Anything doubtful here is an error, and never "not gated".

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::problem::{Problem, Result, clip};
use crate::value::Value;

const KEY: &str = "member_only";
/// What withholding the `fixed` stage always covers.
const REPAIR_FIELDS: [&str; 4] =
    ["implementations.fixed", "verification.fixed", "harness", "repair"];
/// No page can be made without these, or without giving them away.
const ALWAYS_PUBLIC: [&str; 13] = [
    "id",
    "title",
    "category",
    "family",
    "variant",
    "checks",
    "solver",
    "fixtures",
    "visibility",
    "withdrawn",
    KEY,
    "implementations",
    "verification",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    /// Whether the `fixed` stage is withheld.
    pub repair: bool,
    /// Dotted paths, beyond those that `repair` implies.
    fields: BTreeSet<String>,
    note: Option<String>,
}

/// What one record says about gating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Marking {
    Open,
    Marked(Marker),
    /// There is a marker, but what it withholds is not known.
    Unclear,
}

impl Marker {
    pub fn for_repair() -> Self {
        Self { repair: true, ..Self::default() }
    }

    pub fn of(record: &Value) -> Result<Option<Self>> {
        for (key, _) in record.fields() {
            if let Some(meant) =
                [KEY, "visibility", "withdrawn"].into_iter().find(|meant| is_slip_for(key, meant))
            {
                let problem = Problem::new(format!(
                    "the field `{key}` looks like `{meant}`, so its marker cannot be honoured"
                ));
                return Err(problem.remedy(format!("spell it `{meant}`")));
            }
        }
        let Some(marker) = record.get(KEY) else { return Ok(None) };
        if let Some((key, _)) =
            marker.fields().find(|(key, _)| !["stages", "fields", "note"].contains(key))
        {
            return Err(unclear(format!("it has the unknown key `{}`", clip(key, 40))));
        }
        let mut parsed = Self { note: marker.text("note").map(str::to_owned), ..Self::default() };
        for stage in names(marker, "stages")? {
            if !stage.eq_ignore_ascii_case("fixed") {
                return Err(unclear(format!(
                    "it names the stage \"{}\", and only `fixed` can be withheld",
                    clip(stage, 40)
                )));
            }
            parsed.repair = true;
        }
        for path in names(marker, "fields")? {
            parsed.withhold(path)?;
        }
        if let Some(path) = parsed.fields.iter().find(|path| !parsed.repair && aims_at_repair(path))
        {
            return Err(unclear(format!(
                "\"{}\" looks like a misspelt path to the repair",
                clip(path, 60)
            )));
        }
        if parsed.paths().next().is_none() {
            return Err(unclear("it names no stage and no field".into()));
        }
        Ok(Some(parsed))
    }

    fn withhold(&mut self, path: &str) -> Result<()> {
        let path = path.to_ascii_lowercase();
        match path.split('.').collect::<Vec<_>>()[..] {
            ["implementations" | "verification", "fixed", ..] => {
                self.repair = true;
                return Ok(());
            }
            ["verification", "broken" | "attempt", "stdout" | "stderr" | "elapsed_ms"] => {}
            [field, ..] if ALWAYS_PUBLIC.contains(&field) => {
                return Err(unclear(format!(
                    "it withholds `{}`, which a public page needs",
                    clip(&path, 60)
                )));
            }
            ref parts if parts.contains(&"") || path.contains(['*', '[', '/', ',']) => {
                return Err(unclear(format!("\"{}\" is not a dotted path", clip(&path, 60))));
            }
            _ => {}
        }
        self.fields.insert(path);
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) {
        self.repair |= other.repair;
        self.fields.extend(other.fields.iter().cloned());
        // The least note, so that the order in which files were read does not show.
        self.note = self.note.take().into_iter().chain(other.note.clone()).min();
    }

    /// Every withheld path, in lower case.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let implied = if self.repair { &REPAIR_FIELDS[..] } else { &[] };
        let further =
            self.fields.iter().map(String::as_str).filter(move |path| !implied.contains(path));
        implied.iter().copied().chain(further)
    }

    /// Whether the field at a dotted path is withheld, itself or as part of its parent.
    pub fn covers(&self, field: &str) -> bool {
        self.paths().any(|path| {
            field.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    pub fn to_value(&self) -> Value {
        let stages = ("stages", self.repair.then_some("fixed").into_iter().collect());
        let note = self.note.as_deref().map(|note| ("note", note.into()));
        Value::dict([stages, ("fields", self.paths().collect())].into_iter().chain(note))
    }
}

fn names<'v>(marker: &'v Value, key: &str) -> Result<Vec<&'v str>> {
    let Some(list) = marker.get(key) else { return Ok(Vec::new()) };
    let names = list
        .items()
        .and_then(|items| items.iter().map(|item| item.as_str().map(str::trim)).collect());
    names.ok_or_else(|| unclear(format!("its `{key}` is not a list of text")))
}

/// Whether a name is another but for letter case and a typing mistake or two.
fn is_slip_for(name: &str, meant: &str) -> bool {
    let slips = if meant.len() > 9 { 2 } else { 1 };
    name != meant
        && name.len().abs_diff(meant.len()) <= slips
        && name
            .trim_start()
            .get(..1)
            .is_some_and(|initial| meant[..1].eq_ignore_ascii_case(initial))
        && strsim::osa_distance(&name.to_ascii_lowercase(), meant) <= slips
}

/// Whether a path that does not withhold the repair was probably meant to.
fn aims_at_repair(path: &str) -> bool {
    let first = path.split('.').next().unwrap_or(path);
    first.ends_with("fixed")
        || ["implementations", "verification", "repair", "harness"]
            .iter()
            .any(|meant| is_slip_for(first, meant))
}

fn unclear(cause: String) -> Problem {
    Problem::new(format!("the `{KEY}` marker cannot be honoured: {cause}"))
        .remedy(r#"write "member_only": {"stages": ["fixed"]}; to keep a whole case private, set `visibility`"#)
}
