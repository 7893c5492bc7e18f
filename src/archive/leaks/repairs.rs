//! Finds copies of the site's withheld repairs in a text.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::keyword_index::{Group, KeywordIndex};
use super::secrets::Exposure;
use crate::edition::copies::{
    Excerpt, LeakPattern, NormalizedSource, NormalizedStages, PublicMatch, plain,
};
use crate::load;
use crate::model::{CaseId, Entry, Keyword, Result, Stage};
use crate::solvers::{self, Solver};

/// The keywords of every withheld repair, each with the origins that its patterns are loaded from.
pub struct WithheldRepairs<'a> {
    index: KeywordIndex<Origin<'a>, Vec<RepairPattern<'a>>>,
    /// The published stages that contain each keyword.
    public_stages: OnceLock<HashMap<Keyword, Vec<Arc<NormalizedSource>>>>,
}

/// Where a withheld repair is read from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Record(&'a Entry),
    /// The Rust repair of a gated case, whose page may show Python.
    Solver(&'static Solver, &'a Entry),
}

/// A leak pattern of one case's repair, with the public code that matches it too.
struct RepairPattern<'a> {
    pattern: LeakPattern,
    id: &'a CaseId,
    /// The matches in the case's own failing stages, which explain most false alarms.
    own_matches: Vec<PublicMatch>,
    /// The matches in every published stage.
    all_matches: OnceLock<Vec<PublicMatch>>,
}

impl<'a> WithheldRepairs<'a> {
    pub fn new(exposure: &Exposure<'a>) -> Result<Self> {
        let mut origins: BTreeMap<Keyword, Vec<Origin>> = BTreeMap::new();
        let (mut programs, mut gated_solvers) = (HashSet::default(), HashSet::default());
        for entry in exposure.entries.iter().filter(|entry| exposure.withholds_repair(entry)) {
            let finding = &entry.finding;
            if let Some(repair) = finding.repair_fingerprint()
                && programs.insert((repair.program, &repair.keywords))
            {
                for &keyword in repair.keywords.iter() {
                    origins.entry(keyword).or_default().push(Origin::Record(entry));
                }
            }
            if let Some(name) = finding.family_gating().and_then(|gating| gating.solver.as_deref())
                && finding.id().is_some()
                && exposure.gates.withholds_repair(finding)
                && gated_solvers.insert(name)
                && let Some(solver) = solvers::by_name(name)
            {
                for pattern in solver_stages(solver).leak_patterns() {
                    origins.entry(pattern.keyword).or_default().push(Origin::Solver(solver, entry));
                }
            }
        }
        Ok(Self { index: KeywordIndex::new(origins)?, public_stages: OnceLock::new() })
    }

    /// Returns the first case whose repair the text holds a copy of.
    pub fn copied_in(&self, excerpt: Excerpt, exposure: &Exposure) -> Result<Option<&'a CaseId>> {
        for group in self.index.found_in(&plain::letters(excerpt.text)) {
            for repair in group.patterns(|| load_patterns(group))? {
                let pattern = &repair.pattern;
                let all_matches = || {
                    repair.all_matches.get_or_init(|| self.find_public_matches(repair, exposure))
                };
                if pattern.is_copied_in(excerpt, || &repair.own_matches)
                    && pattern.is_copied_in(excerpt, all_matches)
                {
                    return Ok(Some(repair.id));
                }
            }
        }
        Ok(None)
    }

    /// Finds a pattern in every published stage. What any page shows is no secret.
    fn find_public_matches(&self, repair: &RepairPattern, exposure: &Exposure) -> Vec<PublicMatch> {
        let by_keyword = self.public_stages.get_or_init(|| self.read_public_stages(exposure));
        let stages = by_keyword.get(&repair.pattern.keyword).into_iter().flatten();
        let matches = stages.flat_map(|stage| repair.pattern.matches_in(stage));
        Vec::from_iter(matches.chain(repair.own_matches.clone()).collect::<BTreeSet<_>>())
    }

    /// Reads the published stages that contain a keyword. An unreadable record excuses no copy.
    fn read_public_stages(
        &self,
        exposure: &Exposure,
    ) -> HashMap<Keyword, Vec<Arc<NormalizedSource>>> {
        let mut mechanisms = HashSet::default();
        let is_first_variant = |entry: &&Arc<Entry>| {
            let program = entry.finding.repair_fingerprint().map(|repair| repair.program);
            let family = entry.finding.family().map(String::from);
            exposure.has_page(entry) && mechanisms.insert((family, program))
        };
        let first_variants: Vec<_> = exposure.entries.iter().filter(is_first_variant).collect();
        let shown_stages = |entry: &Arc<Entry>| {
            let Ok(Some(case)) = load::case_if_valid(entry) else { return Vec::new() };
            let is_shown = |stage| stage != Stage::Fixed || !exposure.withholds_repair(entry);
            let shown =
                case.stages.iter().filter(|stage| is_shown(stage.stage)).map(NormalizedSource::new);
            let with_groups = shown.map(|stage| (self.index.found_in(&stage.letters()), stage));
            with_groups.filter(|(groups, _)| !groups.is_empty()).collect()
        };
        let stages: Vec<_> = first_variants.into_par_iter().flat_map_iter(shown_stages).collect();

        let (mut by_keyword, mut seen) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        for (groups, stage) in stages.into_iter().filter(|(_, stage)| seen.insert(stage.key())) {
            let stage = Arc::new(stage);
            for group in groups {
                by_keyword.entry(group.keyword).or_default().push(stage.clone());
            }
        }
        by_keyword
    }
}

/// Loads the distinct leak patterns that have the group's keyword.
fn load_patterns<'a>(
    group: &Group<Origin<'a>, Vec<RepairPattern<'a>>>,
) -> Result<Vec<RepairPattern<'a>>> {
    let loaded = group.origins.par_iter().map(|origin| origin.patterns_with(group.keyword));
    let mut patterns: Vec<_> = loaded.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    patterns.sort_by(|a, b| (&a.pattern, a.id).cmp(&(&b.pattern, b.id)));
    patterns.dedup_by(|a, b| a.pattern == b.pattern);
    Ok(patterns)
}

impl<'a> Origin<'a> {
    fn patterns_with(self, keyword: Keyword) -> Result<Vec<RepairPattern<'a>>> {
        let (stages, entry) = match self {
            Self::Record(entry) => {
                (load::case_if_valid(entry)?.as_ref().and_then(NormalizedStages::new), entry)
            }
            Self::Solver(solver, entry) => (Some(solver_stages(solver)), entry),
        };
        let (Some(stages), Some(id)) = (stages, entry.finding.id()) else { return Ok(Vec::new()) };
        let of_this_case = |pattern| RepairPattern {
            own_matches: stages.public_matches(&pattern),
            all_matches: OnceLock::new(),
            pattern,
            id,
        };
        let patterns =
            stages.leak_patterns().into_iter().filter(|pattern| pattern.keyword == keyword);
        Ok(patterns.map(of_this_case).collect())
    }
}

fn solver_stages(solver: &Solver) -> NormalizedStages {
    let [broken, attempt, repair] =
        Stage::ALL.map(|stage| NormalizedSource::from_text(solver.stage(stage).own_part));
    NormalizedStages { repair, failing: vec![broken, attempt] }
}
