//! Having a case's own program judge answers that another `solve` gave.

use std::sync::Arc;

use super::Runner;
use super::script::{ScriptCall, Step};
use crate::model::{
    Answer, Call, CallResult, Exception, Fixture, Implementation, Observation, Result, Run, Value,
};

/// What `answers.py` prints after a candidate that ran checks of its own.
const OWN_OUTPUT_ENDS: &str = "-- the candidate is loaded --";

/// A program that plainly runs the fixtures of one variant, less those fixtures.
pub struct Replayed {
    pub source: String,
    pub literal_name: Arc<str>,
    pub variant: usize,
}

impl Replayed {
    pub fn new(stage: &Implementation) -> Option<Self> {
        let (outline, source) = (&stage.outline, &stage.source);
        let (literal, variants) = (outline.literal.as_ref()?, outline.tables.as_ref()?.len());
        let (before, after) = (source.get(..literal.start)?, source.get(literal.end..)?);
        Some(Self {
            source: format!("{before}[[]] * {variants}{after}"),
            literal_name: outline.feed.as_ref()?.name.clone(),
            variant: stage.variant.unwrap_or(1),
        })
    }

    /// A fixture, and what `solve` is to do when it is called on it.
    pub fn question(fixture: &Fixture, answer: &Answer, call: Call) -> Value {
        let row = [&fixture.label, &fixture.input, &fixture.expected].map(Value::clone);
        let mut fields = vec![("fixture", Value::Tuple(row.into())), ("call", call.name().into())];
        fields.extend(answer.returned().map(|value| ("returned", value.clone())));
        if let CallResult::Raised(Exception { classes, arguments, message }) = &answer.result {
            fields.extend([
                ("kinds", classes.iter().map(|class| Value::from(class.to_vec())).collect()),
                ("args", arguments.clone()),
                ("message", message.as_str().into()),
            ]);
        }
        fields.extend(answer.changed_input.clone().map(|input| ("changed_input", input)));
        Value::dict(fields)
    }
}

impl Runner<'_> {
    /// Runs a case's program, as this variant, with the `solve` of `source` in place of its own.
    pub fn run_with_solve(&self, case: &str, variant: Option<usize>, source: &str) -> Result<Run> {
        let Some(python) = self.python else { return Ok(Run::default()) };
        let arguments = [case.into(), variant.into(), source.into()];
        let mut outcome =
            ScriptCall::new("replay", "run_live", &arguments, 0).run_from(0, python)?;
        if let Some(end) = outcome.stdout.find(OWN_OUTPUT_ENDS) {
            outcome.stdout.drain(..end);
        }
        Ok(python.read(&outcome))
    }

    /// The row that the program prints for each question. It has none for one that it crashes on.
    pub fn replay<'q>(
        &self,
        program: &Replayed,
        asked: impl Iterator<Item = (&'q Fixture, &'q Value)>,
    ) -> Result<Vec<Option<Observation>>> {
        let (fixtures, questions): (Vec<_>, Vec<_>) = asked.unzip();
        let arguments = [
            program.source.as_str().into(),
            (*program.literal_name).into(),
            program.variant.into(),
            questions.into_iter().cloned().collect(),
        ];
        let script = ScriptCall::new("replay", "replay_each", &arguments, fixtures.len());
        let mut printed: Vec<Option<String>> =
            self.steps(&script)?.steps.into_iter().map(Step::done).collect();
        printed.resize(fixtures.len(), None);
        let row = |(fixture, printed): (&Fixture, Option<String>)| {
            let table = Run::from_stdout(&printed?)?.table;
            let own = table.iter().find(|row| fixture.label.could_print_as(&row.check));
            own.or(table.first().filter(|_| table.len() == 1)).cloned()
        };
        Ok(fixtures.into_iter().zip(printed).map(row).collect())
    }
}
