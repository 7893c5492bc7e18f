//! What search may know of a case.

use super::Listing;
use crate::model::{
    Case, Credit, Digest, ExceptionLine, ExceptionOrigin, Implementation, Prose, Stage, Stages,
};

/// The parts of a case that its edition lets search index.
pub struct Searchable {
    pub prose: Vec<(Prose, String)>,
    pub tags: Vec<String>,
    pub stages: Stages<Implementation>,
}

impl<'c> Listing<'c> {
    /// Takes from this listing's `case` what the edition shows.
    pub fn searchable(&self, Case { fields, mut stages, .. }: Case) -> Searchable {
        let shown = Prose::SEARCHED.into_iter().filter(|field| self.shows(field.key()));
        let prose = shown.filter_map(|field| Some((field, fields.text(field)?.into()))).collect();
        stages.fixed.take_if(|_| !self.shows_stage(Stage::Fixed));
        let tags = if self.shows_tags() { fields.credit.tags } else { Vec::new() };
        Searchable { prose, tags, stages }
    }

    /// Returns a key that changes whenever [`Self::searchable`] would give other words.
    pub fn search_key(&self) -> Digest {
        Digest::key(&(self.summary.search_key, self.withheld()))
    }

    /// Returns the exceptions that the case's page names in this edition.
    pub fn exceptions(&self) -> impl Iterator<Item = &'c ExceptionLine> + use<'c> {
        let listing = *self;
        self.summary.exceptions.iter().filter(move |line| {
            let is_withheld = line.origin == ExceptionOrigin::ErrorOutput
                && listing.withheld().is_some_and(|marker| marker.covers_error_output(line.stage));
            listing.shows_stage(line.stage) && !is_withheld
        })
    }

    fn shows_stage(&self, stage: Stage) -> bool {
        stage != Stage::Fixed || !self.withheld().is_some_and(|marker| marker.repair)
    }

    fn shows_tags(&self) -> bool {
        !self.withholds_part_of(Credit::TAGS_KEY)
    }
}
