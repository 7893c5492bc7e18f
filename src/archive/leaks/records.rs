//! Scans the public part of each record for secrets.

use std::sync::Arc;

use foldhash::HashSet;

use super::secrets::{Leak, Secrets};
use crate::edition::copies::{self, Excerpt};
use crate::edition::{self, Gates};
use crate::load;
use crate::load::hidden::HiddenFolder;
use crate::members::MemberSecrets;
use crate::model::words::clip;
use crate::model::{
    Case, Entry, Finding, Fingerprints, Marker, MarkerState, Problem, Problems, Result,
};

/// The leaks in an archive's records, and the families that they keep out of the public edition.
#[derive(Default)]
pub struct Leaks {
    pub errors: Vec<Problem>,
    pub families: HashSet<String>,
}

impl Leaks {
    /// Scans the entries for open copies of gated repairs, and then for secrets in public fields.
    pub fn find(
        entries: &[Arc<Entry>],
        gates: &Gates,
        member_secrets: &MemberSecrets,
        hidden: &HiddenFolder,
    ) -> Self {
        let mut leaks = Self::default();
        for (entry, problem) in edition::open_copies(entries, gates) {
            leaks.add(entry, problem);
        }
        let secrets = Secrets::new(entries, gates, member_secrets, hidden, &leaks);
        for entry in entries {
            for problem in secrets.scan_record(entry).unwrap_or_else(|problems| problems.0) {
                leaks.add(entry, problem);
            }
        }
        leaks
    }

    /// Tells whether a record's family has a leak.
    pub fn affects(&self, finding: &Finding) -> bool {
        finding.family().is_some_and(|family| self.families.contains(family))
    }

    fn add(&mut self, entry: &Entry, problem: Problem) {
        self.errors.push(entry.locate(problem));
        self.families.extend(entry.finding.family().map(String::from));
    }
}

impl Secrets<'_> {
    fn scan_record(&self, entry: &Entry) -> Result<Vec<Problem>, Problems> {
        let finding = &entry.finding;
        match finding.summary().filter(|_| finding.is_public()) {
            Some(summary) => self.scan_case(entry, &summary.fingerprints),
            None => self.scan_notices(entry),
        }
    }

    /// Scans the little that is published of a withdrawn, private or broken record: the reason for
    /// its withdrawal, and its marker's note.
    fn scan_notices(&self, entry: &Entry) -> Result<Vec<Problem>, Problems> {
        let finding = &entry.finding;
        let reason = finding.withdrawal().filter(|_| finding.is_public());
        let reason = reason.map(|withdrawal| ("`withdrawn`", withdrawal.reason.as_str()));
        let note = own_marker(entry).and_then(|marker| marker.note.as_deref());
        let mut problems = Vec::new();
        for (field, text) in reason.into_iter().chain(note.map(|note| ("`member_only.note`", note)))
        {
            problems.extend(self.find_in_text(text)?.map(|leak| leak.problem(field)));
        }
        Ok(problems)
    }

    /// Scans a public case. Its record is read again only if its fingerprints suggest a leak.
    fn scan_case(
        &self,
        entry: &Entry,
        fingerprints: &Fingerprints,
    ) -> Result<Vec<Problem>, Problems> {
        let open = Marker::default();
        let marker = entry.finding.family().and_then(|family| self.exposure.gates.marker(family));
        let marker = marker.unwrap_or(&open);
        let may_hold_its_own = marker.repair
            && fingerprints.repair.as_ref().is_some_and(|repair| repair.is_in_other_fields);
        let may_hold_others = fingerprints.may_quote_repairs
            || fingerprints.digests.iter().any(|digest| self.find_digest(digest).is_some());
        let inherits_paths = marker
            .extra_paths()
            .any(|path| own_marker(entry).is_none_or(|own| !own.fields.contains(path)));

        let mut problems = Vec::new();
        for path in &fingerprints.fields_with_checks {
            if !marker.covers(&path.to_ascii_lowercase()) {
                problems
                    .push(Leak::HiddenChecks.problem(&format!("the field `{}`", clip(path, 100))));
            }
        }
        if inherits_paths {
            problems.extend(load::near_miss_at(entry, marker)?.filter(Problem::is_error));
        }
        if (may_hold_its_own || may_hold_others)
            && let Some(case) = load::case_if_valid(entry)?
        {
            problems.extend(self.scan_fields(&case, marker)?);
        }
        Ok(problems)
    }

    /// Reports each public field that holds a secret, be it the case's own repair or any other.
    fn scan_fields(&self, case: &Case, marker: &Marker) -> Result<Vec<Problem>, Problems> {
        let own = if marker.repair { copies::copies_in(case, marker) } else { Vec::new() };
        let mut found: Vec<_> = (own.into_iter())
            .map(|(path, form)| (path, Leak::Repair { form, id: &case.id }))
            .collect();
        let mut public_part = case.record.redacted(marker);
        public_part.drop_hidden_checks();
        for field in public_part.texts() {
            if !field.belongs_to_stage() && found.iter().all(|(path, _)| *path != field.path) {
                let leak = self.find(Excerpt::whole(&field.text))?;
                found.extend(leak.map(|leak| (field.path, leak)));
            }
        }
        let problem = |(path, leak): (String, Leak)| {
            let shown = clip(&path, 100);
            let problem = leak.problem(&format!("the field `{shown}`"));
            if matches!(leak, Leak::MemberSecret) || !load::can_be_withheld(&path) {
                return problem;
            }
            let remedy =
                format!("remove it, or withhold it: add \"{shown}\" to `member_only.fields`");
            problem.remedy(remedy)
        };
        Ok(found.into_iter().map(problem).collect())
    }
}

fn own_marker(entry: &Entry) -> Option<&Marker> {
    match &entry.finding.family_gating()?.marker_state {
        MarkerState::Marked(marker) => Some(marker),
        MarkerState::Open | MarkerState::Unclear => None,
    }
}
