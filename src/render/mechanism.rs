//! Renders the cases of one mechanism, and seals what they withhold.

use std::borrow::Borrow;

use super::case::{Packing, SourceViews, images};
use super::{Job, Renderer};
use crate::archive::{MOST_VARIANTS, Mechanism, WithErrors};
use crate::edition::{Listing, Published};
use crate::load;
use crate::members::SealPayload;
use crate::model::{Edition, File, Problems, Result, Route};

impl Renderer {
    /// Renders the cases of a [`Job::Cases`] or [`Job::Sealed`], and the latter's sealed file.
    /// `load_mechanism` returns a mechanism that holds the cases that it is given.
    pub(super) fn mechanism_files<M: Borrow<Mechanism>>(
        &self,
        job: &Job,
        load_mechanism: impl Fn(&[Listing]) -> M,
    ) -> Result<WithErrors<Vec<File>>, Problems> {
        let is_sealed = matches!(job, Job::Sealed(_));
        let (mut files, mut member_files, mut all_errors) = (Vec::new(), Vec::new(), Vec::new());
        for cases in job.cases().chunks(MOST_VARIANTS) {
            let mechanism = load_mechanism(cases);
            let mut sources = SourceViews::default();
            for listing in cases {
                let WithErrors { content: split, errors } = mechanism.borrow().split(listing)?;
                let mut render = |case: &Published, packing| {
                    self.case_files(listing, case, errors.is_empty(), packing, &mut sources)
                };
                if let Some(case) = split.edition(self.edition) {
                    files.extend(render(&case, Packing::Deflated)?);
                }
                if is_sealed
                    && listing.can_be_sealed()
                    && let Some(case) = split.edition(Edition::Member)
                {
                    if listing.withholds_note_links() && listing.notes_owner().id == listing.id {
                        member_files.extend(images(listing, &load::note_links(&case.fields))?);
                    }
                    member_files.extend(render(&case, Packing::Stored)?);
                }
                all_errors.extend(errors);
            }
        }
        if is_sealed && let (Some(seals), [first, ..]) = (&self.seals, job.cases()) {
            files.push(seals.seal(Route::sealed(first.family()), SealPayload::new(&member_files))?);
        }
        Ok(WithErrors { content: files, errors: all_errors })
    }
}
