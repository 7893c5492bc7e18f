//! Formats the report as text for a terminal, or as Markdown for a CI job's summary.

use std::collections::HashMap;

use super::Report;
use super::changes::{CaseChanges, CaseRef, EditedCase};
use super::parts::PartChange;
use crate::console::printer::{self, Line};
use crate::model::words::{count, markdown_literal, thousands};

/// The size limit of the Markdown. GitHub drops a job's summary that is over 1 MiB.
const MAX_MARKDOWN_BYTES: usize = 900_000;
/// The most IDs that one line lists.
const MAX_IDS: usize = 20;

/// A piece of the report, independent of the output format.
enum Block {
    Heading(String),
    Paragraph(String),
    Item(String),
    Code { language: &'static str, text: String },
}

pub fn text(report: &Report) -> Vec<String> {
    let mut lines = vec![title(report)];
    for block in outline(report) {
        match block {
            Block::Heading(text) => lines.extend([String::new(), text]),
            Block::Paragraph(text) | Block::Item(text) => lines.push(format!("  {text}")),
            Block::Code { text, .. } => {
                lines.extend(text.lines().map(|line| format!("    {}", expand_tabs(line))))
            }
        }
    }
    lines
}

pub fn markdown(report: &Report) -> Vec<String> {
    let (mut lines, mut bytes) = (vec![format!("## {}", markdown_literal(&title(report)))], 0);
    for block in outline(report) {
        let formatted = match block {
            Block::Heading(text) => {
                vec![String::new(), format!("### {}", markdown_literal(&text)), String::new()]
            }
            Block::Paragraph(text) => vec![String::new(), markdown_literal(&text), String::new()],
            Block::Item(text) => vec![format!("- {}", markdown_literal(&text))],
            Block::Code { language, text } => fenced(language, &text),
        };
        bytes += formatted.iter().map(|line| line.len() + 1).sum::<usize>();
        if bytes > MAX_MARKDOWN_BYTES {
            lines.push(String::new());
            let commit = report.commit;
            lines.push(format!(
                "The rest does not fit here: run `casebook diff {commit}` to see it."
            ));
            break;
        }
        lines.extend(formatted);
    }
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines
}

/// Wraps text in a code fence that is longer than any run of backticks in it.
fn fenced(language: &str, text: &str) -> Vec<String> {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let body = text.lines().map(expand_tabs);
    [format!("{fence}{language}")].into_iter().chain(body).chain([fence]).collect()
}

/// Replaces tabs with spaces, since the console would escape them.
fn expand_tabs(line: &str) -> String {
    line.replace('\t', "    ")
}

fn title(Report { revision, commit, .. }: &Report) -> String {
    format!("Cases changed against {revision} ({})", commit.get(..10).unwrap_or(commit))
}

/// Lays out the report. Opened repairs come first, since publishing them cannot be undone.
fn outline(report: &Report) -> Vec<Block> {
    let CaseChanges { opened, gated, added, removed, withdrawn, restored, changed } =
        &report.changes;
    let same_digest = changed.iter().filter(|changed| changed.comparison.same_digest);
    let same_digest = &same_digest.map(|changed| changed.case.clone()).collect();

    let mut blocks = list("Opened, so that their repairs become public", opened);
    blocks.extend(verdict(report));
    for (heading, cases) in [
        ("Gated", gated),
        ("Added", added),
        ("Removed", removed),
        ("Withdrawn", withdrawn),
        ("Restored", restored),
        ("Changed under the same case digest", same_digest),
    ] {
        blocks.extend(list(heading, cases));
    }
    if !changed.is_empty() {
        blocks.push(Block::Heading(format!("Changed: {}", count(changed.len(), "case"))));
        blocks.extend(edits(changed));
    }
    blocks
}

fn list(heading: &str, cases: &[CaseRef]) -> Vec<Block> {
    let item = |CaseRef { id, title }: &CaseRef| {
        Block::Item(title.as_ref().map_or_else(|| id.to_string(), |title| format!("{id}  {title}")))
    };
    let heading = (!cases.is_empty())
        .then(|| Block::Heading(format!("{heading}: {}", count(cases.len(), "case"))));
    heading.into_iter().chain(cases.iter().map(item)).collect()
}

fn verdict(Report { changes, verdict, .. }: &Report) -> Vec<Block> {
    let (cases, problems) =
        (count(verdict.cases, "case"), count(verdict.problems.len(), "problem"));
    let mut blocks = vec![Block::Heading(match verdict.ok {
        true if changes.is_empty() => "No case has changed".into(),
        true => format!("Verdict: no problem in {cases}"),
        false => format!("Verdict: {problems}"),
    })];
    blocks.extend((verdict.cases > 0).then(|| Block::Paragraph(verdict.stages.to_string())));
    let lines = printer::to_lines(&[&verdict.warnings[..], &verdict.problems].concat());
    let lines = lines.iter().flat_map(Line::indented).map(|line| line.replace('\n', " "));
    let text = lines.collect::<Vec<_>>().join("\n");
    blocks.extend((!text.is_empty()).then_some(Block::Code { language: "text", text }));
    blocks
}

/// An edit that one or more cases share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edit<'c> {
    Part(&'c PartChange),
    OtherFields(&'c [String]),
    Unspecified,
}

/// Shows each edit once, with the cases that share it, since variants tend to change alike.
fn edits(changed: &[EditedCase]) -> Vec<Block> {
    let (mut in_order, mut cases) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for EditedCase { case, comparison } in changed {
        let mut case_edits: Vec<_> = comparison.parts.iter().map(Edit::Part).collect();
        if !comparison.other_fields.is_empty() {
            case_edits.push(Edit::OtherFields(&comparison.other_fields));
        }
        if case_edits.is_empty() {
            case_edits.push(Edit::Unspecified);
        }
        for edit in case_edits {
            let ids = cases.entry(edit).or_default();
            if ids.is_empty() {
                in_order.push(edit);
            }
            ids.push(case.id.as_str());
        }
    }
    let mut blocks = Vec::new();
    for edit in in_order {
        let (subject, diff) = match edit {
            Edit::Part(PartChange { part, diff: Some(diff) }) => (part.clone(), Some(diff)),
            Edit::Part(PartChange { part, diff: None }) => {
                (format!("{part} (withheld; --edition member shows it)"), None)
            }
            Edit::OtherFields(fields) => (fields.join(", "), None),
            Edit::Unspecified => ("its record".into(), None),
        };
        blocks.push(Block::Paragraph(format!("{}: {subject}", id_list(&cases[&edit]))));
        blocks.extend(diff.map(|text| Block::Code { language: "diff", text: text.clone() }));
    }
    blocks
}

fn id_list(ids: &[&str]) -> String {
    match ids.split_at_checked(MAX_IDS) {
        Some((first, rest @ [_, ..])) => {
            format!("{} and {} more", first.join(", "), thousands(rest.len()))
        }
        _ => ids.join(", "),
    }
}
