//! Recognising a withheld repair in a file that redaction never sees.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use super::gates::Gates;
use crate::digest::Digest;
use crate::load::{CaseId, Implementation, Stage, literal};
use crate::problem::{Problem, Result};
use crate::solvers;
use crate::survey::Entry;

const PYTHON_SIGN: &str = "defsolve(";

/// Every repair that the public edition must not hold: gated ones, and those of private cases.
pub struct Withheld<'e> {
    entries: Vec<&'e Entry>,
    digests: HashMap<Digest, &'e CaseId>,
    rust: HashMap<String, &'e CaseId>,
    /// Means reading every gated record again, so it waits for a file that defines a `solve`.
    python: OnceLock<Result<(AhoCorasick, Vec<&'e CaseId>)>>,
}

impl<'e> Withheld<'e> {
    pub fn of(all: &'e [Arc<Entry>]) -> Self {
        let gates = Gates::of(all);
        let is_gated = |entry: &Entry| {
            entry.finding.claim.as_ref().is_some_and(|claim| gates.withholds_repair(claim))
        };
        let is_public =
            |entry: &Entry| entry.finding.summary.as_ref().is_some_and(|summary| summary.public);
        let family = |entry: &'e Entry| entry.finding.claim.as_ref().map(|claim| &claim.family);
        let open: HashSet<_> = all
            .iter()
            .filter(|entry| is_public(entry) && !is_gated(entry))
            .map(|entry| family(entry))
            .collect();
        let entries: Vec<&Entry> = all
            .iter()
            .map(|entry| &**entry)
            .filter(|entry| !open.contains(&family(entry)))
            .collect();
        let (mut digests, mut rust) = (HashMap::new(), HashMap::new());
        for &entry in entries.iter().rev() {
            let (Some(id), Some(summary)) = (&entry.finding.id, &entry.finding.summary) else {
                continue;
            };
            // A private case may use a solver whose repair another family shows openly.
            digests.extend(
                summary
                    .repair
                    .filter(|_| is_gated(entry) || !summary.repair_is_rust)
                    .map(|digest| (digest, id)),
            );
            let solver = entry
                .finding
                .claim
                .as_ref()
                .and_then(|claim| solvers::named(claim.solver.as_deref()?));
            if let Some(repair) =
                solver.filter(|_| is_gated(entry)).map(|solver| solver.stage(Stage::Fixed))
            {
                rust.insert(repair.own_part, id);
            }
        }
        let rust = rust.into_iter().map(|(text, id)| (squeeze(text), id)).collect();
        Self { entries, digests, rust, python: OnceLock::new() }
    }

    /// The case whose repair a file gives away, and by what.
    pub fn find(&self, bytes: &[u8]) -> Result<Option<(&'e CaseId, &'static str)>> {
        let hex_runs = bytes.split(|byte| !byte.is_ascii_hexdigit());
        if let Some(id) = hex_runs
            .flat_map(|run| run.windows(64))
            .find_map(|text| self.digests.get(&Digest::parse(text)?))
        {
            return Ok(Some((id, "digest")));
        }
        let text = String::from_utf8_lossy(bytes);
        // As it stands, and as HTML would have escaped it.
        for squeezed in [squeeze(&text), squeeze(&html_escape::decode_html_entities(&text))] {
            let mut found = self
                .rust
                .iter()
                .filter(|(repair, _)| squeezed.contains(*repair))
                .map(|(_, id)| *id)
                .min();
            if found.is_none() && squeezed.contains(PYTHON_SIGN) {
                let (repairs, ids) = self
                    .python
                    .get_or_init(|| self.python_repairs())
                    .as_ref()
                    .map_err(Clone::clone)?;
                found = repairs
                    .find(&squeezed)
                    .and_then(|at| ids.get(at.pattern().as_usize()).copied());
            }
            if let Some(id) = found {
                return Ok(Some((id, "source")));
            }
        }
        Ok(None)
    }

    fn python_repairs(&self) -> Result<(AhoCorasick, Vec<&'e CaseId>)> {
        let repair = |&entry: &&'e Entry| {
            // A withdrawn record may be anything but whole.
            let case = entry.record().map(|record| crate::load::Case::of(record).ok());
            let repair = case.map(|case| {
                let stages = case?.stages;
                let text = solve_text(stages.get(Stage::Fixed as usize)?)?;
                // If the repair lies outside `solve`, or a public stage merely adds to it, this text is public.
                stages[..2]
                    .iter()
                    .all(|public| !squeeze(&public.source).contains(&text))
                    .then_some((text, entry.finding.id.as_ref()?))
            });
            repair.transpose()
        };
        let mut repairs: Vec<_> =
            self.entries.par_iter().filter_map(repair).collect::<Result<_>>()?;
        repairs.sort();
        repairs.dedup_by(|a, b| a.0 == b.0);
        let (texts, ids): (Vec<_>, _) = repairs.into_iter().unzip();
        Ok((AhoCorasick::new(texts).map_err(Problem::new)?, ids))
    }
}

fn solve_text(implementation: &Implementation) -> Option<String> {
    implementation.outline()?;
    literal::with_module(&implementation.source, |parsed| {
        let solve = parsed
            .syntax()
            .body
            .iter()
            .filter_map(Stmt::as_function_def_stmt)
            .rfind(|function| &function.name == "solve")?;
        Some(squeeze(implementation.source.get(std::ops::Range::from(solve.range()))?))
    })
}

/// Less all that indenting, quoting in Markdown or putting in a JSON string would change.
fn squeeze(text: &str) -> String {
    let lines: String = text.lines().map(|line| line.trim_start_matches(['>', ' '])).collect();
    lines
        .replace("\\n", "")
        .replace("\\r", "")
        .replace("\\t", "")
        .replace(|c: char| c.is_whitespace() || c == '\\', "")
}
