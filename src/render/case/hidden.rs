//! The template variables of a mechanism's hidden checks.

use serde::Serialize;

use super::cells;
use crate::edition::Published;
use crate::model::{
    DomainKind, Fixture, Hidden, ObservedValue, SmallestFailing, SmallestFailingStatus, Value,
};

#[derive(Serialize)]
pub struct HiddenView {
    count: usize,
    /// Whether the repair was run on them for this page.
    passed: bool,
    /// `stated` or `inferred`, if it is known where their inputs' domain comes from.
    domain: Option<DomainKind>,
    smallest_failing: Option<SmallestFailingView>,
    /// The checks themselves, which the public edition leaves out.
    checks: Vec<CheckView>,
    /// The name of the checks' format, if there are any checks.
    format: Option<&'static str>,
}

#[derive(Serialize)]
struct SmallestFailingView {
    input: String,
    actual: String,
    expected: String,
    /// The last two as a table's cells have them, each with its differences marked.
    actual_html: String,
    expected_html: String,
    /// Whether the broken stage was run on it for this page.
    ran: bool,
}

#[derive(Serialize)]
struct CheckView {
    label: String,
    input: String,
    expected: String,
}

pub fn hidden(case: &Published) -> Option<HiddenView> {
    let (hidden, evidence) = (case.hidden.as_ref()?, case.hidden_evidence);
    let smallest_failing = |smallest: &SmallestFailing| {
        let actual =
            ObservedValue { json: Value::None, repr: Some(smallest.actual.as_str().into()) };
        let [actual_html, expected_html] =
            cells::compared(&actual, &ObservedValue::new(&smallest.expected));
        SmallestFailingView {
            input: smallest.input.to_string(),
            actual: smallest.actual.clone(),
            expected: smallest.expected.to_string(),
            actual_html,
            expected_html,
            ran: evidence.smallest_failing == SmallestFailingStatus::Run,
        }
    };
    let check = |check: &Fixture| CheckView {
        label: check.label.to_label(),
        input: check.input.to_string(),
        expected: check.expected.to_string(),
    };
    (hidden.count > 0 || hidden.smallest_failing.is_some()).then(|| HiddenView {
        count: hidden.count,
        domain: hidden.domain,
        passed: evidence.repair_passed,
        smallest_failing: hidden.smallest_failing.as_ref().map(smallest_failing),
        checks: hidden.checks.iter().map(check).collect(),
        format: (!hidden.checks.is_empty()).then_some(Hidden::FORMAT),
    })
}
