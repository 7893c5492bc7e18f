//! A snapshot of one edition of the archive, which is all that rendering can ask for.

use std::hash::Hash;
use std::sync::Arc;

use super::leaks::Leaks;
use super::mechanism::{Mechanism, locate};
use super::{Archive, Context, Scope};
use crate::edition::{self, Catalog, Listing, Published, Searchable};
use crate::load;
use crate::model::{Edition, Problem, Problems, Result, Severity, Status};

#[derive(Clone)]
pub struct View {
    pub catalog: Arc<Catalog>,
    /// The errors that keep cases out of the catalog.
    pub errors: Arc<[Problem]>,
    /// The same errors, redacted for this edition.
    pub redacted_errors: Arc<[Problem]>,
    pub(super) context: Context,
}

impl View {
    pub(super) fn new(archive: &Archive, edition: Edition) -> Self {
        let (catalog, leaks) = arrange(archive, edition);
        let leak_errors = leaks.iter().flat_map(|leaks| &leaks.errors);
        let between_records =
            catalog.clashes.iter().chain(leak_errors).chain(&archive.hidden().errors);

        let (mut errors, mut redacted) = (Vec::new(), Vec::new());
        for entry in archive.entries() {
            for error in entry.problems(Severity::Error) {
                errors.push(error.clone());
                let is_open = edition == Edition::Member || archive.is_open(entry);
                redacted.push(if is_open { error } else { edition::redact_problem(error) });
            }
        }
        errors.extend(between_records.clone().cloned());
        redacted.extend(between_records.cloned());
        Self {
            catalog: Arc::new(catalog),
            errors: errors.into(),
            redacted_errors: redacted.into(),
            context: archive.context.clone(),
        }
    }

    /// Loads and verifies cases of one family. Programs that have run before do not run again.
    pub fn mechanism(&self, cases: &[Listing]) -> Mechanism {
        let entries: Vec<_> = cases.iter().map(Listing::entry).collect();
        let mut mechanism = Mechanism::load(&entries, &self.context);
        mechanism.verify(&self.context.verifier);
        mechanism
    }

    /// Returns cases of one family as this edition shows them. It fails if any has an error.
    pub fn published(&self, cases: &[Listing]) -> Result<Vec<Published>, Problems> {
        let (mechanism, mut published) = (self.mechanism(cases), Vec::new());
        for case in cases {
            published.extend(mechanism.split(case)?.into_result()?.edition(self.catalog.edition));
        }
        Ok(published)
    }

    /// Fills in the file, line and ID of a problem about this case.
    pub fn locate_problem(&self, listing: &Listing, problem: Problem) -> Problem {
        listing.entry().locate(locate(problem, &listing.entry().source))
    }

    /// Tells whether the command was to verify the case, and stopped before doing so.
    pub fn awaits_verifying(&self, listing: &Listing) -> bool {
        self.context.scope != Scope::Nothing && !self.is_verified(listing)
    }

    /// Tells whether the case has been verified, so that showing it runs no program again.
    pub fn is_verified(&self, listing: &Listing) -> bool {
        self.context.scope != Scope::Nothing && listing.entry().finding.status > Status::Loaded
    }

    /// Returns a key that changes with all that a case's own files take from its record and its
    /// verification. A case with a provisional time-out has none.
    pub fn case_key<'c>(&self, listing: &Listing<'c>) -> Option<impl Hash + use<'c>> {
        let entry = listing.entry();
        let inputs = (entry.digest, entry.finding.hidden_digest, listing.marker());
        (entry.finding.status != Status::VerifiedForNow)
            .then(|| (inputs, self.context.verifier.key()))
    }

    /// Loads a case again for what search may index of it. It runs nothing.
    pub fn searchable(&self, listing: &Listing) -> Result<Option<Searchable>> {
        Ok(load::case_if_valid(listing.entry())?.map(|case| listing.searchable(case)))
    }

    pub fn notes(&self, listing: &Listing) -> Option<String> {
        listing.notes(&load::fields_at(listing.entry()).ok()?).map(String::from)
    }
}

/// Builds an edition's catalog. For the public edition it also returns the leaks, and leaves their
/// families out.
fn arrange(archive: &Archive, edition: Edition) -> (Catalog, Option<&Leaks>) {
    let arrange_without = |leaks: Option<&Leaks>| {
        let mut clashes = Vec::new();
        let mut entries =
            edition::without_clashes(archive.entries(), &|| archive.next_free_id(), &mut clashes);
        entries.retain(|entry| leaks.is_none_or(|leaks| !leaks.affects(&entry.finding)));
        Catalog::new(&entries, clashes, archive.gates(), edition)
    };
    let find_leaks = || {
        // Caches the warnings while the other thread is busy.
        archive.gating_warnings();
        (edition == Edition::Public).then(|| archive.leaks())
    };
    // As a rule nothing leaks, so the catalog is arranged meanwhile, and again if something does.
    match rayon::join(|| arrange_without(None), find_leaks) {
        (_, Some(leaks)) if !leaks.families.is_empty() => {
            (arrange_without(Some(leaks)), Some(leaks))
        }
        as_arranged => as_arranged,
    }
}
