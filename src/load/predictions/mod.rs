//! Reads a predictions file: candidates to score, one on each line.

mod answer;

pub use answer::code;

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
    if predictions.iter().any(|prediction| prediction.id.is_some()) {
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
            return Prediction { line, id: None, solution: Err(problem.message.into()) };
        }
    };
    let text = |key: &str| {
        let field = fields.fields().find(|(name, _)| name.trim().eq_ignore_ascii_case(key));
        match field.map(|(_, value)| value) {
            _ if fields.pairs().is_none() => Err(format!("it is {}, not an object", fields.kind())),
            Some(Value::Str(text)) => Ok(text.to_string()),
            Some(other) => Err(format!("`{key}` is {}, not text", other.kind())),
            None => Err(format!("it has no `{key}`")),
        }
    };
    let id = text("id").map(|id| clip(&id, 80));
    Prediction { line, solution: id.clone().and_then(|_| text("solution")), id: id.ok() }
}
