//! One edition of the archive as it stood at one moment: all that rendering can ask for.

use std::hash::Hash;
use std::sync::Arc;

use super::Scope;
use super::examine::{Examiner, locate};
use crate::edition::{Catalog, Listing, Published, Replacement, Sealable, Split};
use crate::load;
use crate::model::{Evidence, Kind, Problem, Problems, Result, Verification};
use crate::verify;

#[derive(Clone)]
pub struct View {
    pub catalog: Arc<Catalog>,
    /// Why cases are missing from the catalog.
    pub errors: Arc<[Problem]>,
    /// The same, as this edition's reader may see them.
    pub screened_errors: Arc<[Problem]>,
    pub(super) examiner: Examiner,
}

/// Something ready to be seen. A preview shows it under its faults; a build stops at them.
pub struct Shown<T> {
    pub content: T,
    pub faults: Vec<Problem>,
}

impl<T> Shown<T> {
    pub fn faultless(content: T) -> Self {
        Self { content, faults: Vec::new() }
    }

    pub fn if_sound(self) -> Result<T, Problems> {
        Problems(self.faults).or(self.content)
    }
}

impl View {
    /// This edition's part of a case.
    pub fn case(&self, listing: &Listing) -> Result<Shown<Published>, Problems> {
        self.part_of(listing, |split| split.into_edition(self.catalog.edition))
    }

    pub fn sealable_case(&self, listing: &Listing) -> Result<Shown<Sealable>, Problems> {
        self.part_of(listing, Split::into_sealable)
    }

    /// Reads the case again, and gathers its evidence.
    fn part_of<T>(
        &self,
        listing: &Listing,
        take: impl Fn(Split) -> Option<T>,
    ) -> Result<Shown<T>, Problems> {
        let entry = listing.entry();
        let tell = |problem| listing.screen(self.blame(listing, problem));
        let verifier = &self.examiner.verifier;
        let case = self.examiner.case(entry).map_err(|problems| problems.map(tell))?;
        let evidence = verifier.gather(&case).map_err(|problems| problems.map(tell))?;

        // A run that the store has lost since the case was judged may have gone differently.
        let ran_anew = evidence.iter().flat_map(Evidence::testimonies).any(|seen| seen.run.fresh);
        let mut problems = if ran_anew || !self.is_verified(listing) {
            verify::judge(&case, &evidence)
        } else {
            Vec::new()
        };
        let (hidden_evidence, hidden_problems) = verifier.try_hidden(&case);
        problems.extend(hidden_problems);
        let faults: Vec<_> = problems.into_iter().filter(Problem::is_error).map(tell).collect();

        // A failing stage that passes may be the repair, saved under the wrong name.
        let withholds_repair = listing.withheld().is_some_and(|marker| marker.repair);
        if withholds_repair
            && evidence.failing().iter().any(|stage| stage.run().passed())
            && !faults.is_empty()
        {
            return Err(faults.into());
        }
        match take(Split::new(&case, evidence, hidden_evidence, listing.marker())) {
            Some(content) => Ok(Shown { content, faults }),
            None => Err(tell(Problem::error(Kind::Gating, "the case is private")).into()),
        }
    }

    /// Gives a problem with this case its place.
    pub fn blame(&self, listing: &Listing, problem: Problem) -> Problem {
        listing.entry().blame(locate(problem, &listing.entry().source))
    }

    /// Every error and warning that a build would find in the case by itself.
    pub fn problems(&self, listing: &Listing) -> Vec<Problem> {
        let problems = self.examiner.verify(listing.entry()).problems.into_iter();
        problems.map(|problem| listing.screen(listing.entry().blame(problem))).collect()
    }

    /// Whether a command has stopped short of running its programs.
    pub fn awaits_verifying(&self, listing: &Listing) -> bool {
        self.examiner.scope != Scope::Nothing && !self.is_verified(listing)
    }

    /// Whether the case has been found sound, so that showing it runs no program anew.
    pub fn is_verified(&self, listing: &Listing) -> bool {
        self.examiner.scope != Scope::Nothing
            && listing.entry().finding.verification != Verification::Pending
    }

    /// Changes whenever [`Self::case`] would give something else. A provisional one has none.
    pub fn case_key<'c>(&self, listing: &Listing<'c>) -> Option<impl Hash + use<'c>> {
        let entry = listing.entry();
        let inputs = (entry.digest, entry.finding.hidden_file, listing.marker());
        (entry.finding.verification == Verification::Done)
            .then(|| (inputs, self.examiner.verifier.key()))
    }

    pub fn search_text(&self, listing: &Listing) -> Result<String> {
        load::fields_at(listing.entry()).map(|fields| listing.search_text(&fields))
    }

    pub fn notes(&self, listing: &Listing) -> Option<String> {
        listing.notes(&load::fields_at(listing.entry()).ok()?).map(String::from)
    }

    /// Takes in edits that move no case. Returns false if it cannot: a request is still reading the
    /// catalog, or a clash names places that may have moved.
    pub(super) fn swap_in(&mut self, edits: &[Replacement]) -> bool {
        match Arc::get_mut(&mut self.catalog) {
            Some(catalog) if catalog.clashes.is_empty() => {
                catalog.swap_in(edits);
                true
            }
            _ => false,
        }
    }
}
