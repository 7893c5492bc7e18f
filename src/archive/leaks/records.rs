//! Withheld repairs in the public part of a record.

use std::sync::Arc;

use foldhash::HashSet;

use super::secrets::{Leak, Secrets};
use crate::edition::copies::{self, Excerpt};
use crate::edition::{self, Gates};
use crate::load;
use crate::load::hidden::HiddenFolder;
use crate::members::Confidences;
use crate::model::words::clip;
use crate::model::{Case, Entry, Finding, Marker, Marking, Problem, Problems, Result, Traces};

/// Why some mechanisms cannot be in the public edition.
#[derive(Default)]
pub struct Leaks {
    pub errors: Vec<Problem>,
    pub families: HashSet<String>,
}

impl Leaks {
    pub fn find(
        entries: &[Arc<Entry>],
        gates: &Gates,
        confidences: &Confidences,
        hidden: &HiddenFolder,
    ) -> Self {
        let mut leaks = Self::default();
        for (entry, problem) in edition::open_copies(entries, gates) {
            leaks.add(entry, problem);
        }
        let search = Search {
            secrets: Secrets::new(entries, gates, confidences, hidden)
                .without_pages_of(leaks.families.clone()),
            gates,
        };
        for entry in entries {
            for problem in search.in_record(entry).unwrap_or_else(|problems| problems.0) {
                leaks.add(entry, problem);
            }
        }
        leaks
    }

    pub fn taint(&self, finding: &Finding) -> bool {
        finding.family().is_some_and(|family| self.families.contains(family))
    }

    fn add(&mut self, entry: &Entry, problem: Problem) {
        self.errors.push(entry.blame(problem));
        self.families.extend(entry.finding.family().map(String::from));
    }
}

struct Search<'a> {
    secrets: Secrets<'a>,
    gates: &'a Gates,
}

impl Search<'_> {
    fn in_record(&self, entry: &Entry) -> Result<Vec<Problem>, Problems> {
        let finding = &entry.finding;
        match finding.summary().filter(|_| finding.is_public()) {
            Some(summary) => self.in_case(entry, &summary.traces),
            None => self.in_remains(entry),
        }
    }

    /// All that is published of a record that is withdrawn, private or broken.
    fn in_remains(&self, entry: &Entry) -> Result<Vec<Problem>, Problems> {
        let finding = &entry.finding;
        let reason = finding.withdrawal().filter(|_| finding.is_public());
        let reason = reason.map(|withdrawal| ("`withdrawn`", withdrawal.reason.as_str()));
        let note = own_marker(entry).and_then(|marker| marker.note.as_deref());
        let mut problems = Vec::new();
        for (field, text) in reason.into_iter().chain(note.map(|note| ("`member_only.note`", note)))
        {
            problems.extend(self.secrets.find_in_text(text)?.map(|leak| leak.problem(field)));
        }
        Ok(problems)
    }

    /// The record is read again only if its traces give a reason to.
    fn in_case(&self, entry: &Entry, traces: &Traces) -> Result<Vec<Problem>, Problems> {
        let open = Marker::default();
        let marker = entry.finding.family().and_then(|family| self.gates.marker(family));
        let marker = marker.unwrap_or(&open);
        let may_hold_its_own =
            marker.repair && traces.repair.as_ref().is_some_and(|repair| repair.is_in_other_fields);
        let may_hold_others = traces.may_quote_repairs
            || traces.digests.iter().any(|digest| self.secrets.spelt_as(digest).is_some());
        let inherits_paths = marker
            .further_paths()
            .any(|path| own_marker(entry).is_none_or(|own| !own.fields.contains(path)));

        let mut problems = Vec::new();
        let shown = traces
            .fields_with_checks
            .iter()
            .filter(|path| !marker.covers(&path.to_ascii_lowercase()));
        problems.extend(
            shown.map(|path| {
                Leak::HiddenChecks.problem(&format!("the field `{}`", clip(path, 100)))
            }),
        );
        if inherits_paths {
            problems.extend(load::near_miss_at(entry, marker)?.filter(Problem::is_error));
        }
        if (may_hold_its_own || may_hold_others)
            && let Some(case) = load::case_if_whole(entry)?
        {
            problems.extend(self.copies_in(&case, marker)?);
        }
        Ok(problems)
    }

    fn copies_in(&self, case: &Case, marker: &Marker) -> Result<Vec<Problem>, Problems> {
        let own = if marker.repair { copies::copies_in(case, marker) } else { Vec::new() };
        let mut found: Vec<_> = (own.into_iter())
            .map(|(path, giveaway)| (path, Leak::Repair { giveaway, id: &case.id }))
            .collect();
        let mut public_part = case.record.redacted(marker);
        public_part.drop_hidden_checks();
        for field in public_part.texts() {
            if !field.is_of_a_stage() && found.iter().all(|(path, _)| *path != field.path) {
                let leak = self.secrets.find(Excerpt::whole(&field.text))?;
                found.extend(leak.map(|leak| (field.path, leak)));
            }
        }
        let problem = |(path, leak): (String, Leak)| {
            let shown = clip(&path, 100);
            let problem = leak.problem(&format!("the field `{shown}`"));
            if matches!(leak, Leak::Confidence) || !load::can_be_withheld(&path) {
                return problem;
            }
            problem.remedy(format!(
                "take it out, or withhold it: add \"{shown}\" to `member_only.fields`"
            ))
        };
        Ok(found.into_iter().map(problem).collect())
    }
}

fn own_marker(entry: &Entry) -> Option<&Marker> {
    match &entry.finding.kinship()?.marking {
        Marking::Marked(marker) => Some(marker),
        Marking::Open | Marking::Unclear => None,
    }
}
