//! Writes the text of an imported mechanism's files.

use super::{Bug, Checks};
use crate::load::authored::{CASE_FILE, EXAMPLES_FILE, FIXTURES_FILE, LICENSE_FILE, UNWRITTEN};
use crate::model::{CaseId, Fixture, Stage};

/// Returns the name and the text of each file. `title` is used if the bug has no commit's subject.
pub fn files(bug: &Bug, checks: &Checks, id: &CaseId, title: &str) -> Vec<(String, String)> {
    let stage = |stage: Stage| Some((format!("{stage}.py"), bug.stages.get(stage)?.clone()));
    let modules = bug.modules.iter().map(|(name, source)| (format!("{name}.py"), source.clone()));
    let others = [
        (CASE_FILE, Some(case_file(bug, checks, id, title))),
        (FIXTURES_FILE, checks.table.as_ref().map(|table| fixtures_file(&table.fixtures))),
        (EXAMPLES_FILE, checks.examples.clone()),
        (LICENSE_FILE, bug.origin.license_text.clone()),
    ];
    let others = others.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?)));
    modules.chain(Stage::ALL.into_iter().filter_map(stage)).chain(others).collect()
}

fn fixtures_file(fixtures: &[Fixture]) -> String {
    let rows: String =
        fixtures.iter().map(|row| format!("        {},\n", row.to_tuple())).collect();
    format!(
        "# One list per variant. A fixture is (label, input, expected).\nfixtures = [\n    [\n{rows}    ],\n]\n"
    )
}

fn case_file(bug: &Bug, checks: &Checks, id: &CaseId, title: &str) -> String {
    let origin = &bug.origin;
    let text = |text: &str| Some(toml::Value::from(text));
    let known = |field: &Option<String>| text(field.as_deref()?);
    let unwritten = |what: &str| text(&format!("{UNWRITTEN} {what}"));
    let settings = checks.table.as_ref().map(|table| &table.settings);
    let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date().to_string();
    let fields = [
        ("id", text(id.as_str())),
        ("title", known(&origin.subject).or(text(title))),
        ("category", known(&origin.project).or(text("Imported"))),
        ("date", known(&origin.date).or(text(&today))),
        ("entry", text(&bug.entry)),
        ("call", settings.and_then(|settings| text(settings.call.name()))),
        (
            "keeps_input",
            settings.is_some_and(|settings| settings.keeps_input).then_some(true.into()),
        ),
        ("source", known(&origin.source)),
        ("authors", (!origin.authors.is_empty()).then(|| origin.authors.clone().into())),
        ("license", known(&origin.license_name)),
        (
            "contract",
            known(&bug.docstring().and_then(contract))
                .or(unwritten("say what a correct program does.")),
        ),
        ("root_cause", unwritten("say why the first stage fails.")),
        (
            "failed_approach",
            unwritten("say what was tried, and why it is not enough.")
                .filter(|_| bug.stages.attempt.is_some()),
        ),
        ("repair", unwritten("say what the repair does.")),
    ];
    let lines: String = fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name} = {}\n", value?)))
        .collect();
    format!("+++\n{lines}# abstract = \"The symptom, in one sentence.\"\n# tags = []\n+++\n")
}

/// Returns a docstring up to its first example, without its indentation.
fn contract(docstring: &str) -> Option<String> {
    // A line of `+++` would end the front matter.
    let is_prose = |line: &&str| {
        [">>>", "```", "+++"].iter().all(|start| !line.trim_start().starts_with(start))
    };
    let lines: Vec<_> = docstring.lines().take_while(is_prose).map(str::trim_end).collect();
    let indent_of =
        |line: &&str| line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let indent =
        lines.iter().skip(1).filter(|line| !line.is_empty()).map(indent_of).min().unwrap_or(0);
    let lines: Vec<_> = lines.iter().map(|line| &line[indent.min(indent_of(line))..]).collect();
    let prose = lines.join("\n");
    // A last paragraph such as "Examples:" led up to what was cut off.
    let before_last = prose
        .trim()
        .rsplit_once("\n\n")
        .filter(|(_, last)| last.ends_with(':') && !last.contains('\n'));
    Some(before_last.map_or(&*prose, |(before, _)| before).trim().to_owned())
        .filter(|text| !text.is_empty())
}
