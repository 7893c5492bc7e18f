//! Reads the fields of a record whose stages Casebook's runner calls.

use std::sync::Arc;

use super::python::{Outliner, entry};
use crate::model::words::clip;
use crate::model::{Call, Kind, Module, Problem, Result, RunnerSettings, Stage, Value};

/// The file names in a bundle that no module can have.
pub const RESERVED_MODULES: [&str; 4] = ["broken", "attempt", "fixed", "rerun"];

/// Returns a record's runner settings, or `None` if its stages hold their own checks.
pub fn settings(record: &Value) -> Result<Option<RunnerSettings>> {
    let Some(fields) = record.get(RunnerSettings::KEY) else { return Ok(None) };
    let error = |cause: &str, remedy: &str| {
        Problem::error(Kind::Shape, format!("`{}` {cause}", RunnerSettings::KEY)).remedy(remedy)
    };
    if fields.get("version").and_then(Value::as_int) != Some(RunnerSettings::VERSION) {
        return Err(error(
            "has a version that this Casebook does not know",
            "use a later Casebook",
        ));
    }
    if record.get("fixtures").and_then(Value::items).is_none_or(<[Value]>::is_empty) {
        return Err(error("has no `fixtures` to run", "list them in the record"));
    }
    let entry = fields.shared_text("entry");
    if entry.as_deref().is_some_and(|entry| !entry::is_well_formed(entry)) {
        return Err(error(
            "has an `entry` that is not a name",
            "write `function` or `Class.method`",
        ));
    }
    let call = Call::ALL.into_iter().find(|call| fields.text("call") == Some(call.name()));
    let call =
        call.ok_or_else(|| error("has no known `call`", "use whole, spread, keywords or mixed"))?;
    let keeps_input = fields.get("keeps_input").and_then(Value::as_bool) == Some(true);
    Ok(Some(RunnerSettings { entry, call, keeps_input }))
}

/// Returns the modules that a record gives for one stage.
pub fn modules(record: &Value, stage: Stage, outliner: &mut Outliner) -> Result<Arc<[Module]>> {
    let listed =
        record.get("implementations").and_then(|all| all.get(stage.name())?.get("modules"));
    let module = |(file, source): (&str, &Value)| {
        let name = file.strip_suffix(".py").filter(|name| is_module_name(name));
        let Some((name, source)) = name.zip(source.as_str()) else {
            return Err(Problem::error(Kind::Shape, format!("`{}` is no module", clip(file, 60)))
                .remedy("in `modules`, map a file name such as `helpers.py` to its source"));
        };
        let source = Arc::from(source);
        Ok(Module { name: name.into(), outline: outliner.outline_module(&source)?, source })
    };
    listed.into_iter().flat_map(Value::fields).map(module).collect()
}

fn is_module_name(name: &str) -> bool {
    entry::is_well_formed(name)
        && !name.contains('.')
        && !RESERVED_MODULES.iter().any(|reserved| name.eq_ignore_ascii_case(reserved))
}
