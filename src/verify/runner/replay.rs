//! Runs a case's own program to judge answers that another `solve` gave.

use std::sync::Arc;

use super::Runner;
use super::script::ScriptCall;
use crate::model::{
    Answer, Call, CallResult, Exception, Fixture, Implementation, Observation, Result, Run, Value,
};

/// What `answers.py` prints after a candidate that ran checks of its own.
const OWN_OUTPUT_ENDS: &str = "-- the candidate is loaded --";

/// A program that passes each fixture of one variant to `solve`, with the fixtures cut out.
pub struct ReplayProgram {
    pub source: String,
    pub literal_name: Arc<str>,
    pub variant: usize,
}

impl ReplayProgram {
    pub fn new(stage: &Implementation) -> Option<Self> {
        let (outline, source) = (&stage.outline, &stage.source);
        let (literal, variants) = (outline.literal.as_ref()?, outline.tables.as_ref()?.len());
        let (before, after) = (source.get(..literal.start)?, source.get(literal.end..)?);
        Some(Self {
            source: format!("{before}[[]] * {variants}{after}"),
            literal_name: outline.call_style.as_ref()?.name.clone(),
            variant: stage.variant.unwrap_or(1),
        })
    }
}

/// Encodes a fixture for `replay.py`, with the answer that `solve` is to repeat for it.
pub fn replay_input(fixture: &Fixture, answer: &Answer, call: Call) -> Value {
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

impl Runner<'_> {
    /// Runs a case's program, as this variant, with the `solve` of `source` in place of its own.
    pub fn run_with_solve(&self, case: &str, variant: Option<usize>, source: &str) -> Result<Run> {
        let Some(python) = self.python else { return Ok(Run::default()) };
        let arguments = [case.into(), variant.into(), source.into()];
        let mut output = ScriptCall::new("replay", "run_live", &arguments, 0).run_from(
            0,
            python,
            self.hash_seed,
        )?;
        if let Some(end) = output.stdout.find(OWN_OUTPUT_ENDS) {
            output.stdout.drain(..end);
        }
        Ok(python.parse_run(&output))
    }

    /// Returns the row that the program prints for each [`replay_input`], or `None` if it crashes.
    pub fn replay<'q>(
        &self,
        program: &ReplayProgram,
        inputs: impl Iterator<Item = (&'q Fixture, &'q Value)>,
    ) -> Result<Vec<Option<Observation>>> {
        let (fixtures, inputs): (Vec<_>, Vec<_>) = inputs.unzip();
        let arguments = [
            program.source.as_str().into(),
            (*program.literal_name).into(),
            program.variant.into(),
            inputs.into_iter().cloned().collect(),
        ];
        let script = ScriptCall::new("replay", "replay_each", &arguments, fixtures.len());
        let printed = self.reports(&script)?;
        let row = |(fixture, printed): (&Fixture, Option<String>)| {
            let table = Run::from_stdout(&printed?)?.table;
            let labelled = table.iter().find(|row| fixture.label.could_print_as(&row.check));
            labelled.or(table.first().filter(|_| table.len() == 1)).cloned()
        };
        Ok(fixtures.into_iter().zip(printed).map(row).collect())
    }
}
