//! One edition of the archive as it stood at one moment: all that rendering can ask for.

use std::hash::Hash;
use std::sync::Arc;

use super::leaks::Leaks;
use super::mechanism::{Mechanism, locate};
use super::{Archive, Context, Scope};
use crate::edition::{self, Catalog, Listing, Published};
use crate::load;
use crate::model::{Edition, Entry, Problem, Problems, Result, Severity, Status};

#[derive(Clone)]
pub struct View {
    pub catalog: Arc<Catalog>,
    /// Why cases are missing from the catalog.
    pub errors: Arc<[Problem]>,
    /// The same, as this edition's reader may see them.
    pub screened_errors: Arc<[Problem]>,
    pub(super) context: Context,
}

impl View {
    pub(super) fn new(archive: &Archive, edition: Edition) -> Self {
        let (catalog, leaks) = arrange(archive, edition);
        let leak_errors = leaks.iter().flat_map(|leaks| &leaks.errors);
        let between_records =
            catalog.clashes.iter().chain(leak_errors).chain(&archive.hidden().errors);

        let (mut errors, mut screened_errors) = (Vec::new(), Vec::new());
        for entry in archive.entries() {
            for error in entry.problems(Severity::Error) {
                let may_be_told = edition == Edition::Member || archive.is_open(entry);
                screened_errors.push(if may_be_told {
                    error.clone()
                } else {
                    edition::screened(error.clone())
                });
                errors.push(error);
            }
        }
        errors.extend(between_records.clone().cloned());
        screened_errors.extend(between_records.cloned());
        Self {
            catalog: Arc::new(catalog),
            errors: errors.into(),
            screened_errors: screened_errors.into(),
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

    /// Gives this edition's part of each of some cases of one family. All of them have to be sound.
    pub fn published(&self, cases: &[Listing]) -> Result<Vec<Published>, Problems> {
        let (mechanism, mut published) = (self.mechanism(cases), Vec::new());
        for case in cases {
            published.extend(mechanism.split(case)?.if_sound()?.edition(self.catalog.edition));
        }
        Ok(published)
    }

    /// Gives a problem with this case its place.
    pub fn blame(&self, listing: &Listing, problem: Problem) -> Problem {
        listing.entry().blame(locate(problem, &listing.entry().source))
    }

    /// Whether a command has stopped short of running its programs.
    pub fn awaits_verifying(&self, listing: &Listing) -> bool {
        self.context.scope != Scope::Nothing && !self.is_verified(listing)
    }

    /// Whether the case has been found sound, so that showing it runs no program anew.
    pub fn is_verified(&self, listing: &Listing) -> bool {
        self.context.scope != Scope::Nothing && listing.entry().finding.status > Status::Loaded
    }

    /// Gives a key that changes with all that a case's own files take from its record and its
    /// verification. A case with a provisional time-out has none.
    pub fn case_key<'c>(&self, listing: &Listing<'c>) -> Option<impl Hash + use<'c>> {
        let entry = listing.entry();
        let inputs = (entry.digest, entry.finding.hidden_file, listing.marker());
        (entry.finding.status != Status::Provisional).then(|| (inputs, self.context.verifier.key()))
    }

    pub fn search_text(&self, listing: &Listing) -> Result<String> {
        load::fields_at(listing.entry()).map(|fields| listing.search_text(&fields))
    }

    pub fn notes(&self, listing: &Listing) -> Option<String> {
        listing.notes(&load::fields_at(listing.entry()).ok()?).map(String::from)
    }
}

/// Arranges the entries that can be shown. For the public edition it gives the leaks too, whose
/// families are left out.
fn arrange(archive: &Archive, edition: Edition) -> (Catalog, Option<&Leaks>) {
    let arrange_without = |leaks: Option<&Leaks>| {
        let mut clashes = Vec::new();
        let mut settled =
            edition::settle(archive.entries(), &|| archive.next_free_id(), &mut clashes);
        let leaks_nothing =
            |entry: &&Arc<Entry>| leaks.is_none_or(|leaks| !leaks.taint(&entry.finding));
        settled.retain(leaks_nothing);
        Catalog::new(&settled, clashes, archive.gates(), edition)
    };
    let find_leaks = || {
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
