//! Reads a predictions file: candidates to score, one on each line.

mod answer;
mod program;

pub use answer::code;
pub use program::Base;

use std::path::Path;

use super::records::{self, RawRecord};
use crate::model::words::clip;
use crate::model::{CaseId, Kind, Problem, Problems, Result, Source, Value};
use crate::site::Limits;

const FORM: &str = r#"write one {"id": "FA-79866", "solution": "…"} on each line"#;

pub struct Prediction {
    pub line: u32,
    /// The case ID as it is written, if it is text.
    pub id: Option<String>,
    /// The model that gave it. Empty if the line does not say.
    pub model: String,
    /// The solution, or what is wrong with the line.
    pub solution: Result<String, String>,
}

impl Prediction {
    pub fn case_id(&self) -> Option<CaseId> {
        self.id.as_deref()?.trim().parse().ok()
    }
}

/// Reads a prediction per line, bad lines included. Fails if the file is unreadable or all bad.
pub fn read(path: &Path) -> Result<Vec<Prediction>, Problems> {
    let limits = Limits { record_mb: 256, ..Limits::default() };
    let lines = records::read(&Source::Lines(path.into()), &limits, &|raw| match raw {
        Ok(raw) => Ok(prediction(&raw, &limits)),
        Err(failure) => Err(failure.problems.map(|problem| problem.file(path))),
    });
    let predictions: Vec<_> = lines.into_iter().collect::<Result<_, _>>()?;
    if predictions.iter().any(|prediction| prediction.solution.is_ok()) {
        return Ok(predictions);
    }
    let problem = match predictions.first() {
        Some(Prediction { line, solution: Err(fault), .. }) => {
            Problem::error(Kind::Shape, format!("no line is a prediction: {fault}"))
                .offset_line(*line)
        }
        _ => Problem::error(Kind::Shape, "there are no predictions"),
    };
    Err(problem.file(path).remedy(format!("{FORM}, and save the file as UTF-8")).into())
}

fn prediction(raw: &RawRecord, limits: &Limits) -> Prediction {
    let line = raw.span.line;
    let fields = match raw.parse(limits) {
        Ok(fields) => fields,
        Err(problem) => {
            let solution = Err(problem.message.into());
            return Prediction { line, id: None, model: String::new(), solution };
        }
    };
    let id = text(&fields, ["id", "task_id"]).map(|id| clip(&id, 80));
    let model = match field(&fields, "model") {
        Some(Value::Str(name)) => name.trim().into(),
        Some(other) => other.to_string(),
        None => String::new(),
    };
    let solution = id.clone().and_then(|_| text(&fields, ["solution", "completion"]));
    Prediction { line, id: id.ok(), model, solution }
}

/// Returns the value of a key in any letter case, unless it is null.
fn field<'v>(fields: &'v Value, key: &str) -> Option<&'v Value> {
    let found = fields.fields().find(|(name, _)| name.trim().eq_ignore_ascii_case(key));
    found.map(|(_, value)| value).filter(|value| !matches!(value, Value::None))
}

/// Returns the text under the first of two keys that has any, or says what is wrong.
fn text(fields: &Value, keys: [&str; 2]) -> Result<String, String> {
    if fields.pairs().is_none() {
        return Err(format!("it is {}, not an object", fields.kind()));
    }
    let found = keys.into_iter().filter_map(|key| Some((key, field(fields, key)?)));
    match found.min_by_key(|(_, value)| !matches!(value, Value::Str(_))) {
        Some((_, Value::Str(text))) => Ok(text.to_string()),
        Some((key, other)) => Err(format!("`{key}` is {}, not text", other.kind())),
        None => Err(format!("it has no `{}` or `{}`", keys[0], keys[1])),
    }
}
