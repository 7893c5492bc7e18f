//! The report for people: one outline, as text for a terminal or Markdown for a job's summary.

use std::collections::HashMap;

use super::Report;
use super::changes::{Changed, Changes, Mention};
use super::parts::PartChange;
use crate::console::printer::{self, Line};
use crate::model::words::{count, markdown_literal, thousands};

/// GitHub drops a job's summary that is over 1 MiB.
const MARKDOWN_BYTES: usize = 900_000;
/// IDs that one line names.
const NAMED_CASES: usize = 20;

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
                lines.extend(text.lines().map(|line| format!("    {}", untabbed(line))))
            }
        }
    }
    lines
}

pub fn markdown(report: &Report) -> Vec<String> {
    let (mut lines, mut bytes) = (vec![format!("## {}", markdown_literal(&title(report)))], 0);
    for block in outline(report) {
        let drawn = match block {
            Block::Heading(text) => {
                vec![String::new(), format!("### {}", markdown_literal(&text)), String::new()]
            }
            Block::Paragraph(text) => vec![String::new(), markdown_literal(&text), String::new()],
            Block::Item(text) => vec![format!("- {}", markdown_literal(&text))],
            Block::Code { language, text } => fenced(language, &text),
        };
        bytes += drawn.iter().map(|line| line.len() + 1).sum::<usize>();
        if bytes > MARKDOWN_BYTES {
            lines.extend([
                String::new(),
                "The rest does not fit here: run `casebook diff` to see it.".into(),
            ]);
            break;
        }
        lines.extend(drawn);
    }
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines
}

/// Longer than any run of backticks in the text, which so cannot end it.
fn fenced(language: &str, text: &str) -> Vec<String> {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    [format!("{fence}{language}")]
        .into_iter()
        .chain(text.lines().map(untabbed))
        .chain([fence])
        .collect()
}

/// The console would show a tab as an escape.
fn untabbed(line: &str) -> String {
    line.replace('\t', "    ")
}

fn title(Report { revision, commit, .. }: &Report) -> String {
    format!("Cases changed against {revision} ({})", commit.get(..10).unwrap_or(commit))
}

/// What cannot be undone comes first.
fn outline(report: &Report) -> Vec<Block> {
    let Changes { opened, gated, added, removed, withdrawn, restored, changed } = &report.changes;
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
        blocks.extend(differences(changed));
    }
    blocks
}

fn list(heading: &str, cases: &[Mention]) -> Vec<Block> {
    let item = |Mention { id, title }: &Mention| {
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
    let line = |line| match line {
        Line::Headline(text) | Line::More(text) => text.replace('\n', " "),
        Line::Excerpt(text) => format!("    | {}", text.replace('\n', "\n    | ")),
        Line::Help(text) => format!("  {}", text.replace('\n', " ")),
    };
    let drawn = printer::draw(&[&verdict.warnings[..], &verdict.problems].concat());
    let text = drawn.into_iter().map(line).collect::<Vec<_>>().join("\n");
    blocks.extend((!text.is_empty()).then_some(Block::Code { language: "text", text }));
    blocks
}

/// Something that is said of one case or several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Difference<'c> {
    Part(&'c PartChange),
    OtherFields(&'c [String]),
    Untold,
}

/// A mechanism's variants change alike, so each difference is shown once.
fn differences(changed: &[Changed]) -> Vec<Block> {
    let (mut in_order, mut cases) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for Changed { case, comparison } in changed {
        let mut own: Vec<_> = comparison.parts.iter().map(Difference::Part).collect();
        own.extend(
            (!comparison.other_fields.is_empty())
                .then_some(Difference::OtherFields(&comparison.other_fields)),
        );
        own.extend(own.is_empty().then_some(Difference::Untold));
        for difference in own {
            let sharing = cases.entry(difference).or_default();
            in_order.extend(sharing.is_empty().then_some(difference));
            sharing.push(case.id.as_str());
        }
    }
    let mut blocks = Vec::new();
    for difference in in_order {
        let (subject, diff) = match difference {
            Difference::Part(PartChange { part, diff: Some(diff) }) => (part.clone(), Some(diff)),
            Difference::Part(PartChange { part, diff: None }) => {
                (format!("{part} (withheld; --edition member shows it)"), None)
            }
            Difference::OtherFields(fields) => (fields.join(", "), None),
            Difference::Untold => ("its record".into(), None),
        };
        blocks.push(Block::Paragraph(format!("{}: {subject}", named(&cases[&difference]))));
        blocks.extend(diff.map(|text| Block::Code { language: "diff", text: text.clone() }));
    }
    blocks
}

fn named(ids: &[&str]) -> String {
    match ids.split_at_checked(NAMED_CASES) {
        Some((first, rest @ [_, ..])) => {
            format!("{} and {} more", first.join(", "), thousands(rest.len()))
        }
        _ => ids.join(", "),
    }
}
