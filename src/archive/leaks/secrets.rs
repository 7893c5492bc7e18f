//! All that the public edition must not hold: gated repairs, those of private cases, hidden checks
//! and members' keys.
//!
//! 100,000 records are too many to read for each build. The index has a few letters of each repair,
//! its clues, and a record is read only once one of them turns up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::checks::{self, HiddenChecks};
use crate::edition::Gates;
use crate::edition::copies::{Excerpt, Giveaway, Passage, Rival, Script, Scripts, plain};
use crate::load;
use crate::load::hidden::HiddenFolder;
use crate::members::Confidences;
use crate::model::{CaseId, Clue, Digest, Entry, Kind, Problem, Problems, Result, Stage, keys};
use crate::solvers::{self, Solver};

pub struct Secrets<'a> {
    entries: &'a [Arc<Entry>],
    gates: &'a Gates,
    confidences: &'a Confidences,
    hidden: &'a HiddenFolder,
    /// Families that leak, and so have no pages.
    left_out: HashSet<String>,
    digests: OnceLock<HashMap<Digest, &'a CaseId>>,
    leads: OnceLock<Result<Leads<'a>>>,
    checks: OnceLock<Result<HiddenChecks<'a>>>,
}

pub enum Leak<'a> {
    /// What some text gives away, and of which case's repair.
    Repair { giveaway: Giveaway, id: &'a CaseId },
    /// The site key, an invitation or the member list.
    Confidence,
    /// A file or a record of them.
    HiddenChecks,
}

struct Leads<'a> {
    /// Pattern for lead.
    clues: AhoCorasick,
    leads: Vec<Lead<'a>>,
    /// For each lead, the public sources that have its clue.
    public: OnceLock<Vec<Vec<Arc<Script>>>>,
}

/// The repairs that share a clue.
struct Lead<'a> {
    clue: Clue,
    holders: Vec<Holder<'a>>,
    telltales: OnceLock<Result<Vec<Telltale<'a>>, Problems>>,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Record(&'a Entry),
    /// The Rust repair of a gated case, which may show Python.
    Solver(&'static Solver, &'a Entry),
}

struct Telltale<'a> {
    passage: Passage,
    id: &'a CaseId,
    /// In its own failing stages, which as a rule are enough.
    own_rivals: Vec<Rival>,
    all_rivals: OnceLock<Vec<Rival>>,
}

impl Leak<'_> {
    /// `place` is the subject of the sentence.
    pub fn problem(&self, place: &str) -> Problem {
        let (message, remedy) = match self {
            Self::Repair { giveaway, id } => (
                format!("{place} holds the {} of the withheld repair of {id}", giveaway.name()),
                "take it out",
            ),
            Self::Confidence => (
                format!("{place} holds a site key, a member's invitation or the member list"),
                "take it out; if others have seen it, run `casebook members rekey` or `relink`",
            ),
            Self::HiddenChecks => (format!("{place} holds hidden checks"), "take them out"),
        };
        Problem::error(Kind::Gating, message).remedy(remedy)
    }
}

impl<'a> Secrets<'a> {
    pub fn new(
        entries: &'a [Arc<Entry>],
        gates: &'a Gates,
        confidences: &'a Confidences,
        hidden: &'a HiddenFolder,
    ) -> Self {
        Self {
            entries,
            gates,
            confidences,
            hidden,
            checks: OnceLock::new(),
            left_out: HashSet::default(),
            digests: OnceLock::new(),
            leads: OnceLock::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        let has_secret = |entry: &Arc<Entry>| {
            self.is_withheld(entry)
                || entry.finding.summary().is_some_and(|summary| summary.has_hidden_checks)
        };
        self.confidences.is_empty()
            && self.hidden.is_empty()
            && !self.entries.iter().any(has_secret)
    }

    pub fn without_pages_of(self, left_out: HashSet<String>) -> Self {
        Self { left_out, ..self }
    }

    /// Only what is on a page excuses a copy, and `--keep-going` leaves some pages out.
    fn has_page(&self, entry: &Entry) -> bool {
        let finding = &entry.finding;
        let is_left_out = |family| self.left_out.contains(family) || self.gates.bars(family);
        finding.is_public()
            && finding.summary().is_some()
            && !finding.has_errors()
            && !finding.family().is_some_and(is_left_out)
    }

    fn is_withheld(&self, entry: &Entry) -> bool {
        !entry.finding.is_public() || self.gates.withholds_repair(&entry.finding)
    }

    /// For 64 hexadecimal digits, which may be a key as well as a digest.
    pub fn spelt_as(&self, digest: &Digest) -> Option<Leak<'a>> {
        if self.confidences.contains(digest) {
            return Some(Leak::Confidence);
        }
        self.with_digest(digest).map(|id| Leak::Repair { giveaway: Giveaway::Digest, id })
    }

    /// The case whose withheld repair has this digest, unless an open one has it too.
    fn with_digest(&self, digest: &Digest) -> Option<&'a CaseId> {
        let digests = self.digests.get_or_init(|| {
            let named = |entry: &'a Arc<Entry>| {
                Some((entry.finding.repair_traces()?.digest, entry.finding.id()?))
            };
            let (withheld, open): (Vec<_>, Vec<_>) =
                self.entries.iter().partition(|entry| self.is_withheld(entry));
            let mut digests: HashMap<_, _> = withheld.into_iter().rev().filter_map(named).collect();
            for (digest, _) in
                open.into_iter().filter(|entry| self.has_page(entry)).filter_map(named)
            {
                digests.remove(&digest);
            }
            digests
        });
        digests.get(digest).copied()
    }

    pub fn find_in_text(&self, text: &str) -> Result<Option<Leak<'a>>, Problems> {
        self.find(Excerpt::whole(text.as_bytes()))
    }

    pub fn find(&self, excerpt: Excerpt) -> Result<Option<Leak<'a>>, Problems> {
        if checks::is_file_of_checks(excerpt.text) {
            return Ok(Some(Leak::HiddenChecks));
        }
        let checks = self.checks.get_or_init(|| HiddenChecks::new(self.entries, self.hidden));
        let checks = checks.as_ref().map_err(Clone::clone)?;
        for text in &plain::readings(excerpt.text) {
            if let Some(id) = self.copied_in(Excerpt { text, ..excerpt })? {
                return Ok(Some(Leak::Repair { giveaway: Giveaway::Source, id }));
            }
            if checks.are_in(text)? {
                return Ok(Some(Leak::HiddenChecks));
            }
            // A build that lacks the key can still tell it, and a link, by their form.
            let key = || keys::are_in(text).then_some(Leak::Confidence);
            if let Some(leak) =
                plain::digests(text).find_map(|digest| self.spelt_as(&digest)).or_else(key)
            {
                return Ok(Some(leak));
            }
        }
        Ok(None)
    }

    fn copied_in(&self, excerpt: Excerpt) -> Result<Option<&'a CaseId>, Problems> {
        let leads =
            self.leads.get_or_init(|| self.gather_leads()).as_ref().map_err(Clone::clone)?;
        for at in leads.found_in(&plain::letters(excerpt.text)) {
            for telltale in leads.leads[at].telltales()? {
                let Telltale { passage, id, own_rivals, all_rivals } = telltale;
                let in_all_sources = || {
                    let public = &leads.public.get_or_init(|| self.read_public(leads))[at];
                    let rivals = public.iter().flat_map(|script| passage.rivals_in(script));
                    Vec::from_iter(rivals.chain(own_rivals.clone()).collect::<BTreeSet<_>>())
                };
                if passage.is_copied_in(excerpt, || own_rivals)
                    && passage.is_copied_in(excerpt, || all_rivals.get_or_init(in_all_sources))
                {
                    return Ok(Some(id));
                }
            }
        }
        Ok(None)
    }

    fn gather_leads(&self) -> Result<Leads<'a>> {
        let mut holders: BTreeMap<Clue, Vec<Holder>> = BTreeMap::new();
        let (mut programs, mut gated_solvers) = (HashSet::default(), HashSet::default());
        for entry in self.entries.iter().filter(|entry| self.is_withheld(entry)) {
            let finding = &entry.finding;
            if let Some(repair) = finding.repair_traces()
                && programs.insert((repair.program, &repair.clues))
            {
                for &clue in repair.clues.iter() {
                    holders.entry(clue).or_default().push(Holder::Record(entry));
                }
            }
            if let Some(name) = finding.kinship().and_then(|kinship| kinship.solver.as_deref())
                && finding.id().is_some()
                && self.gates.withholds_repair(finding)
                && gated_solvers.insert(name)
                && let Some(solver) = solvers::named(name)
            {
                for passage in solver_scripts(solver).telltales() {
                    holders.entry(passage.clue).or_default().push(Holder::Solver(solver, entry));
                }
            }
        }
        let clues =
            AhoCorasick::new(holders.keys()).map_err(|error| Problem::error(Kind::Limit, error))?;
        let lead = |(clue, holders)| Lead { clue, holders, telltales: OnceLock::new() };
        Ok(Leads { clues, leads: holders.into_iter().map(lead).collect(), public: OnceLock::new() })
    }

    /// What any page shows is no secret. A record that cannot be read now excuses nothing.
    fn read_public(&self, leads: &Leads) -> Vec<Vec<Arc<Script>>> {
        let mut mechanisms = HashSet::default();
        let is_first_of_its_kind = |entry: &&'a Arc<Entry>| {
            let program = entry.finding.repair_traces().map(|repair| repair.program);
            self.has_page(entry) && mechanisms.insert((entry.finding.family(), program))
        };
        let firsts: Vec<_> = self.entries.iter().filter(is_first_of_its_kind).collect();
        let shown_scripts = |entry: &Arc<Entry>| {
            let Ok(Some(case)) = load::case_if_whole(entry) else { return Vec::new() };
            let is_shown = |stage: Stage| stage != Stage::Fixed || !self.is_withheld(entry);
            let shown = case.stages.iter().filter(|stage| is_shown(stage.stage)).map(Script::new);
            let with_leads = shown.map(|script| (leads.found_in(&script.letters()), script));
            with_leads.filter(|(found, _)| !found.is_empty()).collect()
        };
        let scripts: Vec<_> = firsts.into_par_iter().flat_map_iter(shown_scripts).collect();

        let (mut public, mut seen) = (vec![Vec::new(); leads.leads.len()], HashSet::default());
        for (found, script) in scripts.into_iter().filter(|(_, script)| seen.insert(script.key())) {
            let script = Arc::new(script);
            found.into_iter().for_each(|at| public[at].push(script.clone()));
        }
        public
    }
}

impl Leads<'_> {
    fn found_in(&self, letters: &[u8]) -> BTreeSet<usize> {
        self.clues.find_overlapping_iter(letters).map(|found| found.pattern().as_usize()).collect()
    }
}

impl<'a> Lead<'a> {
    fn telltales(&self) -> Result<&[Telltale<'a>], Problems> {
        let read = || {
            let held = self.holders.par_iter().map(|holder| holder.telltales(self.clue));
            let mut telltales: Vec<_> =
                held.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            telltales.sort_by(|a, b| (&a.passage, a.id).cmp(&(&b.passage, b.id)));
            telltales.dedup_by(|a, b| a.passage == b.passage);
            Ok(telltales)
        };
        self.telltales.get_or_init(read).as_deref().map_err(Clone::clone)
    }
}

impl<'a> Holder<'a> {
    fn telltales(self, clue: Clue) -> Result<Vec<Telltale<'a>>> {
        let (scripts, entry) = match self {
            Self::Record(entry) => {
                (load::case_if_whole(entry)?.as_ref().and_then(Scripts::new), entry)
            }
            Self::Solver(solver, entry) => (Some(solver_scripts(solver)), entry),
        };
        let (Some(scripts), Some(id)) = (scripts, entry.finding.id()) else {
            return Ok(Vec::new());
        };
        let telltale = |passage| Telltale {
            own_rivals: scripts.rivals(&passage),
            all_rivals: OnceLock::new(),
            passage,
            id,
        };
        Ok(scripts
            .telltales()
            .into_iter()
            .filter(|passage| passage.clue == clue)
            .map(telltale)
            .collect())
    }
}

fn solver_scripts(solver: &Solver) -> Scripts {
    let [broken, attempt, repair] =
        Stage::ALL.map(|stage| Script::from_text(solver.stage(stage).own_part));
    Scripts { repair, failing: [broken, attempt] }
}
