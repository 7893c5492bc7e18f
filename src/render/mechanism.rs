//! Renders the cases of one mechanism, and seals what they withhold.

use super::case::{Packing, SourceViews, images};
use super::{Job, Renderer};
use crate::archive::{Mechanism, Shown};
use crate::edition::{Listing, Published};
use crate::load;
use crate::members::Parcel;
use crate::model::{Edition, File, Problem, Problems, Result, Route};

/// The files of a mechanism's job so far.
pub struct MechanismFiles<'r> {
    renderer: &'r Renderer,
    /// Where the members' files go, if the job seals them.
    sealed_route: Option<Route>,
    files: Vec<File>,
    member_files: Vec<File>,
    faults: Vec<Problem>,
}

impl<'r> MechanismFiles<'r> {
    pub fn new(renderer: &'r Renderer, job: &Job) -> Self {
        let first = if let Job::Sealed(cases) = job { cases.first() } else { None };
        let sealed_route = first.map(|first| Route::sealed(first.family()));
        Self {
            renderer,
            sealed_route,
            files: Vec::new(),
            member_files: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// Renders these cases, which `mechanism` holds.
    pub fn add(&mut self, cases: &[Listing], mechanism: &Mechanism) -> Result<(), Problems> {
        let mut sources = SourceViews::default();
        for listing in cases {
            let Shown { content: split, faults } = mechanism.split(listing)?;
            let mut render = |case: &Published, packing| {
                self.renderer.case_files(listing, case, faults.is_empty(), packing, &mut sources)
            };
            if let Some(case) = split.edition(self.renderer.edition) {
                self.files.extend(render(&case, Packing::Deflated)?);
            }
            if self.sealed_route.is_some()
                && listing.can_be_sealed()
                && let Some(whole) = split.edition(Edition::Member)
            {
                if listing.withholds_note_links() && listing.notes_owner().id == listing.id {
                    self.member_files.extend(images(listing, &load::note_links(&whole.fields))?);
                }
                self.member_files.extend(render(&whole, Packing::Stored)?);
            }
            self.faults.extend(faults);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Shown<Vec<File>>, Problems> {
        if let Some((seals, route)) = self.renderer.seals.as_ref().zip(self.sealed_route) {
            self.files.push(seals.seal(route, Parcel::new(&self.member_files))?);
        }
        Ok(Shown { content: self.files, faults: self.faults })
    }
}
