//! The prompt that asks for a case's repair. It holds the contract and `solve`, and no fixture.

use crate::edition::Published;
use crate::load::python::StandaloneSolve;
use crate::model::{Call, Language, Prose};

/// Returns how `solve` is called, or `None` if the program does more than pass each input on.
pub fn call(case: &Published) -> Option<Call> {
    let failure = &case.stages.broken.implementation;
    match failure.language {
        Language::Python => failure.outline.call_style.as_ref().map(|feed| feed.call),
        Language::Rust => Some(Call::Whole),
    }
}

/// Returns the prompt, which is empty if there is no `solve` to show.
pub fn prompt(case: &Published) -> String {
    let Some(StandaloneSolve { text: code, .. }) =
        StandaloneSolve::new(&case.stages.broken.implementation)
    else {
        return String::new();
    };
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    let contract = case.fields.trimmed(Prose::Contract);
    let contract = contract.map(|contract| format!("Its contract:\n{contract}\n\n"));
    let calling = call(case).map(|call| format!(" It is called as `{}`.", call.as_python()));
    format!(
        "This `solve` has a bug.\n\n{}{fence}{}\n{code}{fence}\n\n\
        Write a correct `solve` in Python, with the standard library only.{} \
        Answer with one code block that holds it and all that it needs.\n",
        contract.unwrap_or_default(),
        case.language().name(),
        calling.unwrap_or_default(),
    )
}
