//! Writes a summary of scores as text, or as a Markdown page.

use std::collections::BTreeSet;

use super::summary::{Rates, Summary};
use crate::model::words::{clip, count, markdown_literal, thousands};

const NAME_WIDTH: usize = 32;

/// Rows of cells under a caption. The first row is the heading.
struct Table {
    caption: String,
    rows: Vec<Vec<String>>,
}

/// Returns the lines of the report for a terminal.
pub fn text(summary: &Summary) -> Vec<String> {
    let mut lines = vec![totals(summary)];
    if summary.mechanisms == 0 {
        return lines;
    }
    lines.extend(notes(summary).iter().map(|note| format!("  {note}")));
    if summary.by_model.len() > 1 {
        lines.extend(model_tables(summary).iter().flat_map(Table::aligned));
        return lines;
    }
    let answered = match summary.mechanisms_unanswered {
        0 => String::new(),
        unanswered => format!("  with {} unanswered", count(unanswered, "mechanism")),
    };
    lines.push("With hidden checks (and without):".into());
    lines.push(rates_line("Overall", &summary.overall) + &answered);
    lines.extend(summary.by_category.iter().map(|(category, rates)| rates_line(category, rates)));
    lines
}

/// Returns the lines of a page for a site's `content` folder.
pub fn markdown(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::from(["+++", "title = \"Scores\"", "+++", ""].map(String::from));
    lines.extend([totals(summary) + ".", String::new()]);
    lines.extend(notes(summary).iter().map(|note| format!("- {}.", markdown_literal(note))));
    lines.extend(model_tables(summary).iter().flat_map(Table::piped));
    lines
}

fn totals(summary: &Summary) -> String {
    let counts = &summary.verdicts;
    let [repaired, overfit, failed, invalid] =
        [counts.repaired, counts.overfit, counts.failed, counts.invalid].map(thousands);
    let (candidates, mechanisms) =
        (count(summary.candidates, "candidate"), count(summary.mechanisms, "mechanism"));
    format!(
        "Scored {candidates} for {mechanisms}: {repaired} repaired, {overfit} overfit, {failed} failed, {invalid} invalid"
    )
}

/// Returns sentences that say what the scores are of.
fn notes(summary: &Summary) -> Vec<String> {
    let dataset = summary.dataset_version.iter().map(|version| format!(", on dataset {version}"));
    let mut notes = vec![format!("Run by {}{}", summary.interpreter, dataset.collect::<String>())];
    let for_members = match summary.mechanisms_with_withheld_checks {
        0 => String::new(),
        withheld => format!("; the members' copy has them for {}", thousands(withheld)),
    };
    for (mechanisms, remark) in [
        (
            summary.mechanisms_unanswered,
            "had no answer; the figures leave out what was not answered",
        ),
        (summary.mechanisms_with_stated_domain, "had hidden checks from a stated domain"),
        (summary.mechanisms_with_inferred_domain, "had hidden checks from an inferred domain"),
        (summary.mechanisms_without_hidden_checks, &format!("had no hidden checks{for_members}")),
    ] {
        notes.extend(
            (mechanisms > 0).then(|| format!("{} {remark}", count(mechanisms, "mechanism"))),
        );
    }
    notes
}

fn rates_line(name: &str, rates: &Rates) -> String {
    let rates = rates.pass_at_k.iter().zip(rates.visible_pass_at_k.values());
    let rates = rates.map(|((k, rate), visible)| {
        format!("  pass@{k} {:5.1}% ({:.1}%)", rate * 100.0, visible * 100.0)
    });
    let (name, rates) = (clip(name, NAME_WIDTH - 1), rates.collect::<String>());
    format!("  {name:NAME_WIDTH$}{rates}")
}

/// Returns a table of the models, and one for the mechanisms that all answered if that differs.
fn model_tables(summary: &Summary) -> Vec<Table> {
    let all = summary.mechanisms + summary.mechanisms_unanswered;
    let models = || summary.by_model.iter();
    let caption = "Each model on the mechanisms that it answered, with 95% intervals:".into();
    let own = Vec::from_iter(models().map(|(name, model)| (name.as_str(), &model.rates)));
    let mut tables = vec![Table::new(caption, &own, all)];
    let shared = Vec::from_iter(models().map(|(name, model)| (name.as_str(), &model.shared)));
    match shared.first().map_or(0, |(_, rates)| rates.mechanisms) {
        every if every == summary.mechanisms => {}
        0 => {
            let caption = "No mechanism was answered by every model.".into();
            tables.push(Table { caption, rows: Vec::new() });
        }
        _ => {
            let caption = "On the mechanisms that every model answered:".into();
            tables.push(Table::new(caption, &shared, all));
        }
    }
    tables
}

impl Table {
    fn new(caption: String, models: &[(&str, &Rates)], all_mechanisms: usize) -> Self {
        let ks: BTreeSet<_> = models.iter().flat_map(|(_, rates)| rates.pass_at_k.keys()).collect();
        let heading = ["Model", "Mechanisms"].map(String::from).into_iter();
        let mut rows = vec![Vec::from_iter(heading.chain(ks.iter().map(|k| format!("pass@{k}"))))];
        for (model, rates) in models {
            let name = if model.is_empty() { "(unnamed)".into() } else { clip(model, 80) };
            let share = format!("{} of {}", thousands(rates.mechanisms), thousands(all_mechanisms));
            let cells = ks.iter().map(|k| cell(rates, **k).unwrap_or_else(|| "–".into()));
            rows.push([name, share].into_iter().chain(cells).collect());
        }
        Self { caption, rows }
    }

    fn aligned(&self) -> Vec<String> {
        let width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max();
        let columns = self.rows.first().map_or(0, Vec::len);
        let widths: Vec<_> = (0..columns).filter_map(width).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}"));
            cells.collect::<String>().trim_end().to_owned()
        };
        [self.caption.clone()].into_iter().chain(self.rows.iter().map(line)).collect()
    }

    fn piped(&self) -> Vec<String> {
        let mut lines = vec![String::new(), self.caption.clone(), String::new()];
        for (at, row) in self.rows.iter().enumerate() {
            let cells: Vec<_> = row.iter().map(|cell| markdown_literal(cell)).collect();
            lines.push(format!("| {} |", cells.join(" | ")));
            lines.extend((at == 0).then(|| format!("|{}", "---|".repeat(row.len()))));
        }
        lines
    }
}

/// Returns a rate with its interval, unless the model has too few candidates for this k.
fn cell(rates: &Rates, k: usize) -> Option<String> {
    let [low, high] = rates.interval.get(&k)?.map(|end| end * 100.0);
    Some(format!("{:.1}% ({low:.1}–{high:.1})", rates.pass_at_k.get(&k)? * 100.0))
}
