//! The prompt that asks for a case's repair. It holds the contract and the code, and no fixture.

use crate::edition::Published;
use crate::load::python::{StandaloneSolve, entry};
use crate::model::{Language, Module, Prose};

/// Returns the prompt, which is empty if there is no code to show.
pub fn prompt(case: &Published) -> String {
    let failure = &case.stages.broken.implementation;
    let Some(StandaloneSolve { text, .. }) = StandaloneSolve::new(failure) else {
        return String::new();
    };
    let contract = case.fields.trimmed(Prose::Contract);
    let contract = contract.map(|contract| format!("Its contract:\n{contract}\n\n"));
    let module = |module: &Module| {
        let code = fenced(&format!("{}\n", module.source.trim_end()), Language::Python);
        format!("It can import this module, `{}`:\n\n{code}", module.name)
    };
    let modules: String = failure.modules.iter().map(module).collect();
    let name = failure.entry().map(|entry| format!("`{}`", entry::top_level_name(entry)));
    let calling = case.called_entry().zip(failure.call()).map(|(entry, call)| {
        let object = ", on a new object unless the method is static";
        let object = if entry.contains('.') { object } else { "" };
        format!(" It is called as `{}`{object}.", call.as_python(entry))
    });
    format!(
        "This {} has a bug.\n\n{}{}{modules}\
        Write a correct {} in Python, with the standard library only.{} \
        Answer with one code block that holds it and all that it needs.\n",
        name.as_deref().unwrap_or("code"),
        contract.unwrap_or_default(),
        fenced(&text, case.language()),
        name.as_deref().unwrap_or("version"),
        calling.unwrap_or_default(),
    )
}

/// Returns a Markdown code block, and a blank line after it.
fn fenced(code: &str, language: Language) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{}\n{code}{fence}\n\n", language.name())
}
