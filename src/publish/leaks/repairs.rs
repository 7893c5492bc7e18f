//! Recognising a withheld repair in a file that redaction never sees.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use crate::archive::Archive;
use crate::load::{self, python};
use crate::model::{Case, CaseId, Digest, Entry, Kind, Language, Problem, Problems, Result, Stage};
use crate::solvers;

/// Every repair that the public edition must not hold: gated ones, and those of private cases.
pub struct WithheldRepairs<'a> {
    entries: Vec<&'a Entry>,
    digests: HashMap<Digest, &'a CaseId>,
    /// By squeezed text.
    rust: HashMap<String, &'a CaseId>,
    /// Means reading every gated record again, so it waits for a file with Python in it.
    python: OnceLock<Result<PythonRepairs<'a>, Problems>>,
}

struct PythonRepairs<'a> {
    squeezed: AhoCorasick,
    /// One per pattern.
    ids: Vec<&'a CaseId>,
}

/// What a file gives away of a case's repair.
pub enum Leak<'a> {
    Source(&'a CaseId),
    Digest(&'a CaseId),
}

impl<'a> WithheldRepairs<'a> {
    pub fn new(archive: &'a Archive) -> Self {
        let all = || archive.entries().iter().map(|entry| &**entry);
        let is_gated = |entry: &Entry| archive.gates().withholds_repair(&entry.finding);
        let open = all().filter(|entry| entry.finding.is_public() && !is_gated(entry));
        let open_families: HashSet<_> = open.map(|entry| entry.finding.family()).collect();
        let entries: Vec<_> =
            all().filter(|entry| !open_families.contains(&entry.finding.family())).collect();

        let (mut digests, mut rust) = (HashMap::new(), HashMap::new());
        for &entry in &entries {
            let finding = &entry.finding;
            let Some(id) = finding.id() else { continue };
            // A private case may use a solver whose repair another family shows openly.
            let may_be_open_elsewhere = !is_gated(entry) && finding.has_rust_repair();
            if let Some(repair) = finding.repair().filter(|_| !may_be_open_elsewhere) {
                digests.entry(repair.digest).or_insert(id);
            }
            let solver = finding.kinship().and_then(|kin| solvers::named(kin.solver.as_deref()?));
            if let Some(solver) = solver.filter(|_| is_gated(entry)) {
                rust.entry(solver.stage(Stage::Fixed).own_part).or_insert(id);
            }
        }
        let rust = rust.into_iter().map(|(text, id)| (squeeze(text), id)).collect();
        Self { entries, digests, rust, python: OnceLock::new() }
    }

    pub fn find(&self, bytes: &[u8]) -> Result<Option<Leak<'a>>, Problems> {
        if let Some(id) = self.digests.get(&Digest::sha256(bytes)) {
            return Ok(Some(Leak::Source(id)));
        }
        let hex_runs = bytes.split(|byte| !byte.is_ascii_hexdigit());
        let mut digests = hex_runs.flat_map(|run| run.windows(64)).filter_map(Digest::parse);
        if let Some(id) = digests.find_map(|digest| self.digests.get(&digest)) {
            return Ok(Some(Leak::Digest(id)));
        }
        let text = String::from_utf8_lossy(bytes);
        let may_hold_python = defines_something(&text);
        // As it stands, and as HTML would have escaped it.
        for squeezed in [squeeze(&text), squeeze(&html_escape::decode_html_entities(&text))] {
            let found = match self.find_rust(&squeezed) {
                None if may_hold_python => self.find_python(&squeezed)?,
                found => found,
            };
            if let Some(id) = found {
                return Ok(Some(Leak::Source(id)));
            }
        }
        Ok(None)
    }

    fn find_rust(&self, squeezed: &str) -> Option<&'a CaseId> {
        self.rust.iter().filter(|(repair, _)| squeezed.contains(*repair)).map(|(_, id)| *id).min()
    }

    fn find_python(&self, squeezed: &str) -> Result<Option<&'a CaseId>, Problems> {
        let repairs =
            self.python.get_or_init(|| self.read_python()).as_ref().map_err(Clone::clone)?;
        let found = repairs.squeezed.find(squeezed);
        Ok(found.and_then(|found| repairs.ids.get(found.pattern().as_usize()).copied()))
    }

    fn read_python(&self) -> Result<PythonRepairs<'a>, Problems> {
        let definitions = |&entry: &&'a Entry| {
            let Some(id) = entry.finding.id() else { return Ok(Vec::new()) };
            let texts = load::case_if_whole(entry)?.as_ref().map(repaired_definitions);
            Ok(texts.into_iter().flatten().map(|text| (text, id)).collect())
        };
        let mut repairs =
            self.entries.par_iter().map(definitions).collect::<Result<Vec<_>>>()?.concat();
        repairs.sort();
        repairs.dedup_by(|(a, _), (b, _)| a == b);
        let (texts, ids): (Vec<_>, _) = repairs.into_iter().unzip();
        let squeezed =
            AhoCorasick::new(texts).map_err(|error| Problem::error(Kind::Limit, error))?;
        Ok(PythonRepairs { squeezed, ids })
    }
}

/// The repair's functions and classes that no public stage has: `solve`, or a helper that it calls.
fn repaired_definitions(case: &Case) -> Vec<String> {
    let Some(repair) =
        case.stages.fixed.as_ref().filter(|fixed| fixed.language == Language::Python)
    else {
        return Vec::new();
    };
    let public = case.stages.failing().map(|stage| squeeze(&stage.source));
    let found = python::with_module(&repair.source, |parsed| {
        let is_definition =
            |statement: &&Stmt| matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_));
        let definitions = parsed.syntax().body.iter().filter(is_definition);
        let texts = definitions.filter_map(|found| repair.source.get(Range::from(found.range())));
        texts
            .map(squeeze)
            .filter(|text| !public.iter().any(|source| source.contains(text)))
            .collect()
    });
    // The case has loaded, so its source is within the parser's limits.
    found.unwrap_or_default()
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
