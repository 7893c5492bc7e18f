//! Recognising a withheld repair in a file that redaction never sees.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use super::gates::Gates;
use crate::digest::Digest;
use crate::load::{Case, CaseId, Language, Stage, literal};
use crate::problem::{Problem, Result};
use crate::solvers;
use crate::survey::Entry;

/// Every repair that the public edition must not hold: gated ones, and those of private cases.
pub struct Withheld<'e> {
    entries: Vec<&'e Entry>,
    digests: HashMap<Digest, &'e CaseId>,
    rust: HashMap<String, &'e CaseId>,
    /// Means reading every gated record again, so it waits for a file with Python in it.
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
        if let Some(id) = self.digests.get(&Digest::of(bytes)) {
            return Ok(Some((id, "source")));
        }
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
            if found.is_none() && defines_something(&text) {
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
        let repairs = |&entry: &&'e Entry| {
            // A withdrawn record may be anything but whole.
            let texts = Case::of(entry.record()?)
                .ok()
                .map(|case| repaired_definitions(&case))
                .unwrap_or_default();
            Ok(texts
                .into_iter()
                .filter_map(|text| Some((text, entry.finding.id.as_ref()?)))
                .collect::<Vec<_>>())
        };
        let mut repairs =
            self.entries.par_iter().map(repairs).collect::<Result<Vec<_>>>()?.concat();
        repairs.sort();
        repairs.dedup_by(|a, b| a.0 == b.0);
        let (texts, ids): (Vec<_>, _) = repairs.into_iter().unzip();
        Ok((AhoCorasick::new(texts).map_err(Problem::new)?, ids))
    }
}

/// The repair's functions and classes that no public stage has: `solve`, or a helper that it calls.
fn repaired_definitions(case: &Case) -> Vec<String> {
    let Some(repair) =
        case.stage(Stage::Fixed).filter(|repair| repair.language == Language::Python)
    else {
        return Vec::new();
    };
    let public: Vec<_> = case.stages.iter().take(2).map(|stage| squeeze(&stage.source)).collect();
    literal::with_module(&repair.source, |parsed| {
        let definitions = parsed
            .syntax()
            .body
            .iter()
            .filter(|statement| matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)));
        let texts = definitions.filter_map(|definition| {
            repair.source.get(std::ops::Range::from(definition.range())).map(squeeze)
        });
        texts.filter(|text| !public.iter().any(|source| source.contains(text))).collect()
    })
}

fn defines_something(text: &str) -> bool {
    let opens = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with(['(', ':'])
    };
    ["def ", "class "].iter().any(|keyword| text.split(keyword).skip(1).any(opens))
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
